#include "read/labelled_column.h"

#include "read/input.h"
#include "read/numeral.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

void labelled_add_text(labelled_column *column, const char *chars) {
    size_t code = dictionary_code(&column->cells.keys, chars, strlen(chars));
    if (code == NARROW_CODES)
        cells_widen(&column->cells);
    cells_add_code(&column->cells, code);
}

static double number_of(const cells *c, size_t code) {
    double number = 0;
    memcpy(&number, dictionary_key(&c->keys, code), sizeof number);
    return number;
}

static void expand_numbers(cells *c) {
    double number_of_code[NARROW_CODES];
    for (size_t code = 0; code < c->keys.count && code < NARROW_CODES; code++)
        number_of_code[code] = number_of(c, code);
    cells_to_numbers(c, number_of_code);
}

void labelled_add_number(labelled_column *column, double number) {
    cells *c = &column->cells;
    if (c->form == CELLS_NARROW) {
        number += 0.0; /* makes -0 the same key as 0 */
        size_t code = dictionary_code(&c->keys, (const char *)&number, sizeof number);
        if (code < NARROW_CODES) {
            cells_add_code(c, code);
            return;
        }
        expand_numbers(c);
    }
    cells_add_number(c, number);
}

/* A value that occurs in the column. */
typedef struct level {
    size_t code;
    const char *text; /* NULL in a numeric column */
    double number;
    const char *label; /* NULL if it has none */
} level;

static int compare_levels(const void *left, const void *right) {
    const level *a = left;
    const level *b = right;
    if (a->text != NULL)
        return strcmp(a->text, b->text);
    return (a->number > b->number) - (a->number < b->number);
}

static const char *label_of(const labelled_column *column, const level *l,
                            const value_label *labels, size_t count) {
    for (size_t i = 0; column->label_set != NULL && i < count; i++) {
        const value_label *v = &labels[i];
        if ((l->text != NULL ? v->text != NULL && strcmp(v->text, l->text) == 0
                             : v->number == l->number) &&
            strcasecmp(v->set, column->label_set) == 0)
            return v->label;
    }
    return NULL;
}

/* The values that are not missing, in order, among the first that occur. Returns how many. */
static size_t list_levels(const labelled_column *column, const value_label *labels,
                          size_t label_count, level *levels) {
    const cells *c = &column->cells;
    size_t count = 0;
    for (size_t code = 0; code < c->keys.count && code < NARROW_CODES; code++) {
        level l = {.code = code};
        if (column->is_text)
            l.text = dictionary_key(&c->keys, code);
        else
            l.number = number_of(c, code);
        l.label = label_of(column, &l, labels, label_count);
        if (column->is_text ? *l.text != '\0' : !isnan(l.number))
            levels[count++] = l;
    }
    qsort(levels, count, sizeof *levels, compare_levels);
    return count;
}

/* The library merges levels with one name, so values that share a label also show their code. */
static char *name_of(const level *l, const level *levels, size_t count) {
    char digits[NUMERAL_SIZE];
    numeral_write(l->number, digits);
    const char *value = l->text != NULL ? l->text : digits;
    if (l->label == NULL)
        return printed("%s", value);
    for (const level *other = levels; other < levels + count; other++)
        if (other != l && other->label != NULL && strcasecmp(other->label, l->label) == 0)
            return printed("%s (%s)", l->label, value);
    return printed("%s", l->label);
}

static void require_utf8(const labelled_column *column, const char *chars) {
    if (!is_utf8(chars))
        die(EXIT_FAILED, "column \"%s\": " NOT_UTF8, column->name);
}

static void add_levels(lca_context *ctx, labelled_column *column, const level *levels, size_t count,
                       lca_data *data) {
    cells *c = &column->cells;
    int32_t position[NARROW_CODES];
    char *names[NARROW_CODES];
    double values[NARROW_CODES];
    memset(position, -1, sizeof position);
    for (size_t i = 0; i < count; i++) {
        position[levels[i].code] = (int32_t)i;
        names[i] = name_of(&levels[i], levels, count);
        values[i] = levels[i].number;
        require_utf8(column, names[i]);
    }
    cells_widen(c);
    for (size_t row = 0; row < c->rows; row++)
        c->wide[row] = position[c->wide[row]];
    bool ranked = !column->is_text && !column->is_nominal;
    must(ctx, lca_data_add_categories(ctx, data, column->name, c->wide, (const char *const *)names,
                                      column->is_text ? NULL : values, (int32_t)count,
                                      ranked ? LCA_LABELS_ORDERED : LCA_LABELS_LISTED));
    for (size_t i = 0; i < count; i++)
        free(names[i]);
}

static void add_text(lca_context *ctx, labelled_column *column, lca_data *data) {
    cells *c = &column->cells;
    const char **keys = (const char **)zeroed(c->keys.count, sizeof *keys);
    for (size_t code = 0; code < c->keys.count; code++) {
        keys[code] = dictionary_key(&c->keys, code);
        require_utf8(column, keys[code]);
    }
    cells_widen(c);
    must(ctx, lca_data_add_categories(ctx, data, column->name, c->wide, keys, NULL,
                                      (int32_t)c->keys.count, LCA_LABELS_TEXT));
    free((void *)keys);
}

void labelled_hand_over(lca_context *ctx, labelled_column *column, const value_label *labels,
                        size_t label_count, lca_data *data) {
    cells *c = &column->cells;
    level levels[NARROW_CODES];
    size_t count = list_levels(column, labels, label_count, levels);
    size_t labelled = 0;
    for (size_t i = 0; i < count; i++)
        labelled += levels[i].label != NULL;
    if (2 * labelled > count) {
        if (c->form != CELLS_NARROW)
            die(EXIT_FAILED, "column \"%s\" has too many labelled categories: over %d",
                column->name, NARROW_CODES - 1);
        add_levels(ctx, column, levels, count, data);
    } else if (column->is_text) {
        add_text(ctx, column, data);
    } else {
        expand_numbers(c);
        must(ctx, lca_data_add_numbers(ctx, data, column->name, c->numbers));
    }
    free(column->label_set);
    cells_free(c);
}
