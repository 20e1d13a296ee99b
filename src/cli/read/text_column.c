#include "read/text_column.h"

#include "read/input.h"
#include "read/numeral.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- While reading ------------------------------------------------------------------------- */

bool is_plainly_missing(const char *chars) {
    return *chars == '\0' || strcmp(chars, "NA") == 0 || strcmp(chars, ".") == 0 ||
           strcmp(chars, "NaN") == 0;
}

/* The first number that shows a decimal mark sets the column's. */
static void learn_style(text_column *column, const numeral *n) {
    if (n->kind != NUMERAL_CLEAR)
        return;
    if (column->mark == '\0' && n->mark != '\0') {
        column->mark = n->mark;
        column->mark_row = column->cells.rows;
    }
    column->grouped = column->grouped || (n->grouped && n->mark == column->mark);
}

/* NaN unless what is known of the column settles the value. */
static double value_in(const text_column *column, const numeral *n) {
    if (n->kind == NUMERAL_NONE)
        return NAN;
    if (n->mark == column->mark || n->mark == '\0')
        return n->value;
    return n->kind == NUMERAL_AMBIGUOUS && column->grouped && column->mark != '\0' ? n->thousands
                                                                                   : NAN;
}

static bool is_mostly_numbers(const dictionary *keys, size_t count) {
    size_t numbers = 0;
    size_t words = 0;
    for (size_t code = 0; code < count; code++) {
        const char *key = dictionary_key(keys, code);
        if (numeral_read(key).kind != NUMERAL_NONE)
            numbers++;
        else if (!is_plainly_missing(key))
            words++;
    }
    return numbers >= words;
}

static void outgrow_narrow_codes(text_column *column) {
    cells *c = &column->cells;
    if (column->exact || !is_mostly_numbers(&c->keys, c->keys.count)) {
        cells_widen(c);
        return;
    }
    double number_of_code[NARROW_CODES];
    for (size_t code = 0; code < NARROW_CODES; code++)
        number_of_code[code] = code_as_number(code);
    cells_to_numbers(c, number_of_code);
}

static void note_new_key(text_column *column, const char *chars, size_t length, size_t code) {
    size_t count = code;
    *APPEND(column->first_row, count) = (uint32_t)column->cells.rows;
    if (length <= 1 && code < UINT16_MAX)
        column->code_of_byte[(unsigned char)*chars] = (uint16_t)(code + 1);
    if (column->exact)
        return;
    numeral n = numeral_read(chars);
    learn_style(column, &n);
}

/* Among numbers, only what cannot be read yet is kept as a key, to be settled at the end. */
void text_column_add_slowly(text_column *column, const char *chars, size_t length) {
    cells *c = &column->cells;
    if (c->form == CELLS_NUMBERS) {
        numeral n = numeral_read(chars);
        learn_style(column, &n);
        double value = value_in(column, &n);
        if (!isnan(value)) {
            cells_add_number(c, value);
            return;
        }
    }
    size_t known = c->keys.count;
    size_t code = known;
    if (column->is_id && c->form == CELLS_WIDE)
        dictionary_append(&c->keys, chars, length);
    else
        code = dictionary_code(&c->keys, chars, length);
    if (code == known)
        note_new_key(column, chars, length, code);
    if (code == NARROW_CODES && c->form == CELLS_NARROW)
        outgrow_narrow_codes(column);
    cells_add_code(c, code);
}

bool text_column_ends_in_new_word(const text_column *column) {
    const cells *c = &column->cells;
    if (c->keys.count == 0 || column->first_row[c->keys.count - 1] != c->rows - 1)
        return false;
    const char *key = dictionary_key(&c->keys, c->keys.count - 1);
    return !is_plainly_missing(key) && numeral_read(key).kind == NUMERAL_NONE;
}

/* ---- Handing over -------------------------------------------------------------------------- */

static const char *mark_name(char mark) {
    return mark == '.' ? "point" : "comma";
}

_Noreturn static void refuse_number(const text_column *column, size_t code, number_style style,
                                    const line_map *lines) {
    const char *key = dictionary_key(&column->cells.keys, code);
    line_run at = line_map_find(lines, column->first_row[code]);
    numeral n = numeral_read(key);
    if (n.kind == NUMERAL_AMBIGUOUS)
        die(EXIT_FAILED,
            "%s, line %zu: %s in column \"%s\" could be %.3f or %.0f; give --decimal %s for the "
            "first, or --decimal %s for the second",
            at.file, at.line, key, column->name, n.value, n.thousands, mark_name(n.mark),
            mark_name(n.mark == '.' ? ',' : '.'));
    if (style.given)
        die(EXIT_FAILED, "%s, line %zu: %s in column \"%s\" does not agree with --decimal %s",
            at.file, at.line, key, column->name, mark_name(style.mark));
    die(EXIT_FAILED,
        "%s, line %zu: %s in column \"%s\" implies a decimal %s, but line %zu has a decimal %s",
        at.file, at.line, key, column->name, mark_name(n.mark),
        line_map_find(lines, column->mark_row).line, mark_name(column->mark));
}

/* To the library these are words, so a measurement would become categories unnoticed. */
static void refuse_trimmed_numbers(const text_column *column, size_t count, const line_map *lines) {
    enum { MOST_CATEGORIES = 20 };
    size_t trimmed = 0;
    for (size_t code = 0; code < count && code < NARROW_CODES; code++) {
        const char *key = dictionary_key(&column->cells.keys, code);
        const trimming kind = numeral_trimming(key);
        trimmed += kind != TRIMMING_NONE;
        if (kind == TRIMMING_MINUS || trimmed > MOST_CATEGORIES) {
            line_run at = line_map_find(lines, column->first_row[code]);
            die(EXIT_FAILED,
                "%s, line %zu: %s in column \"%s\" is not a plain number; save the column "
                "without units or brackets, and with any minus sign in front",
                at.file, at.line, key, column->name);
        }
    }
}

/* The number that each key stands for; NaN for words. */
static double *settle_keys(text_column *column, size_t count, number_style style,
                           const line_map *lines) {
    const cells *c = &column->cells;
    refuse_trimmed_numbers(column, count, lines);
    if (column->mark == '\0')
        column->mark = style.mark;
    bool numeric = c->form == CELLS_NUMBERS || is_mostly_numbers(&c->keys, count);
    double *value = zeroed(count, sizeof *value);
    for (size_t code = 0; code < count; code++) {
        numeral n = numeral_read(dictionary_key(&c->keys, code));
        value[code] = value_in(column, &n);
        if (numeric && n.kind != NUMERAL_NONE && isnan(value[code]))
            refuse_number(column, code, style, lines);
    }
    return value;
}

/* Fills in the numbers that waited, and tells whether only numbers and gaps are left. */
static bool settle_numbers(cells *c, const double *value, size_t count) {
    for (size_t row = 0; row < c->rows; row++)
        if (isnan(c->numbers[row]) && !isnan(value[code_in_number(c->numbers[row])]))
            c->numbers[row] = value[code_in_number(c->numbers[row])];
    for (size_t code = 0; code < count; code++)
        if (isnan(value[code]) && !is_plainly_missing(dictionary_key(&c->keys, code)))
            return false;
    return true;
}

/* Only the library knows whether a word among numbers is a missing code or a mistake, so such a
 * column goes to it as text. Each distinct number is written once. */
static void numbers_to_keys(cells *c) {
    int32_t *codes = zeroed(c->rows, sizeof *codes);
    dictionary seen = {0};
    const size_t first_new = c->keys.count;
    for (size_t row = 0; row < c->rows; row++) {
        if (isnan(c->numbers[row])) {
            codes[row] = (int32_t)code_in_number(c->numbers[row]);
            continue;
        }
        size_t at = dictionary_code(&seen, (const char *)&c->numbers[row], sizeof(double));
        if (first_new + at == c->keys.count) {
            char chars[NUMERAL_SIZE];
            numeral_write(c->numbers[row], chars);
            dictionary_append(&c->keys, chars, strlen(chars));
        }
        codes[row] = (int32_t)(first_new + at);
    }
    dictionary_free(&seen);
    free(c->numbers);
    c->wide = codes;
    c->form = CELLS_WIDE;
}

static bool is_plain(const char *key, double value) {
    char *end = NULL;
    return strtod(key, &end) == value && *end == '\0';
}

/* Numbers that the library would not read as they stand are respelled. */
static void add_keys(lca_context *ctx, text_column *column, size_t count, const double *value,
                     size_t value_count, lca_data *data) {
    cells *c = &column->cells;
    const char **labels = (const char **)zeroed(count, sizeof *labels);
    char(*respelled)[NUMERAL_SIZE] = zeroed(value_count, NUMERAL_SIZE);
    for (size_t code = 0; code < count; code++) {
        labels[code] = dictionary_key(&c->keys, code);
        if (code < value_count && !isnan(value[code]) && !is_plain(labels[code], value[code])) {
            numeral_write(value[code], respelled[code]);
            labels[code] = respelled[code];
        }
    }
    cells_widen(c);
    must(ctx, lca_data_add_categories(ctx, data, column->name, c->wide, labels, NULL,
                                      (int32_t)count, LCA_LABELS_TEXT));
    free((void *)respelled);
    free((void *)labels);
}

void text_column_hand_over(lca_context *ctx, text_column *column, number_style style,
                           const line_map *lines, lca_data *data) {
    cells *c = &column->cells;
    size_t count = 0;
    for (; count < c->keys.count && column->first_row[count] < c->rows; count++)
        if (!is_utf8(dictionary_key(&c->keys, count))) {
            line_run at = line_map_find(lines, column->first_row[count]);
            die(EXIT_FAILED, "%s, line %zu, column \"%s\": " NOT_UTF8, at.file, at.line,
                column->name);
        }
    double *value = column->exact ? NULL : settle_keys(column, count, style, lines);
    if (value == NULL || c->form != CELLS_NUMBERS) {
        add_keys(ctx, column, count, value, value != NULL ? count : 0, data);
    } else if (settle_numbers(c, value, count)) {
        for (size_t row = 0; row < c->rows; row++)
            c->numbers[row] = isnan(c->numbers[row]) ? NAN : c->numbers[row];
        must(ctx, lca_data_add_numbers(ctx, data, column->name, c->numbers));
    } else {
        c->keys.count = count;
        numbers_to_keys(c);
        add_keys(ctx, column, c->keys.count, value, count, data);
    }
    free(value);
    free(column->first_row);
    cells_free(c);
}
