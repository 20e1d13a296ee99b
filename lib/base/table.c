#include "base/table.h"

#include "base/size.h"
#include "base/text.h"
#include <math.h>
#include <string.h>

enum { FIRST_CAPACITY = 8, LABEL_BYTES = 32 };

static bool usable(const lca_table *table) {
    return table != NULL && !table->owner->failed;
}

/* A larger array that starts as the old one; NULL on failure. */
static void *grown(lca_result *owner, const void *old, size_t used, size_t capacity, size_t size) {
    void *larger = result_take(owner, capacity, size);
    return larger != NULL && used > 0 ? memcpy(larger, old, used * size) : larger;
}

/* ---- Labels -------------------------------------------------------------------------------- */

static int32_t *slot_of(const label_set *labels, const char *label) {
    const size_t mask = 2 * labels->capacity - 1;
    size_t at = text_hash(label, strlen(label)) & mask;
    while (labels->slot[at] != 0 && strcmp(labels->label[labels->slot[at] - 1], label) != 0)
        at = (at + 1) & mask;
    return &labels->slot[at];
}

static bool grow_labels(lca_result *owner, label_set *labels, size_t count) {
    label_set larger = *labels;
    for (larger.capacity = FIRST_CAPACITY; larger.capacity < count;)
        larger.capacity *= 2;
    larger.label = grown(owner, labels->label, labels->count, larger.capacity, sizeof(char *));
    larger.slot = result_take(owner, 2 * larger.capacity, sizeof *larger.slot);
    if (larger.label == NULL || larger.slot == NULL)
        return false;
    for (size_t code = 0; code < larger.count; code++)
        *slot_of(&larger, larger.label[code]) = (int32_t)code + 1;
    *labels = larger;
    return true;
}

static const char *pack_label(lca_result *owner, label_set *labels, const char *label) {
    const size_t bytes = strlen(label) + 1;
    if (bytes > labels->spare_bytes) {
        const size_t room = bytes + (labels->count / 4 + 4) * LABEL_BYTES;
        char *spare = result_take(owner, room, 1);
        if (spare == NULL)
            return NULL;
        labels->spare = spare;
        labels->spare_bytes = room;
    }
    const char *packed = memcpy(labels->spare, label, bytes);
    labels->spare += bytes;
    labels->spare_bytes -= bytes;
    return packed;
}

void table_expect_labels(lca_table *table, size_t column, size_t count) {
    if (usable(table) && count > table->column[column].labels.capacity)
        (void)grow_labels(table->owner, &table->column[column].labels, count);
}

int32_t table_code_of(lca_table *table, size_t column, const char *label) {
    if (!usable(table) || label == NULL)
        return -1;
    label_set *labels = &table->column[column].labels;
    if (labels->count == labels->capacity && !grow_labels(table->owner, labels, labels->count + 1))
        return -1;
    int32_t *slot = slot_of(labels, label);
    if (*slot == 0) {
        labels->label[labels->count] = pack_label(table->owner, labels, label);
        if (table->owner->failed)
            return -1;
        *slot = (int32_t)++labels->count;
    }
    return *slot - 1;
}

/* ---- Shape --------------------------------------------------------------------------------- */

/* Cells beyond the `used` ones start empty. */
static bool grow_cells(lca_result *owner, table_column *column, size_t used, size_t capacity) {
    if (column->type == LCA_COLUMN_TEXT) {
        int32_t *codes = grown(owner, column->codes, used, capacity, sizeof *codes);
        if (codes == NULL)
            return false;
        column->codes = codes;
        memset(codes + used, 0xFF, (capacity - used) * sizeof *codes);
    } else {
        double *numbers = grown(owner, column->numbers, used, capacity, sizeof *numbers);
        if (numbers == NULL)
            return false;
        column->numbers = numbers;
        for (size_t row = used; row < capacity; row++)
            numbers[row] = NAN;
    }
    return true;
}

static bool reserve_rows(lca_table *table, size_t rows) {
    if (rows <= table->row_capacity)
        return true;
    const size_t doubled = table->row_capacity > 0 ? 2 * table->row_capacity : FIRST_CAPACITY;
    const size_t capacity = size_max(rows, doubled);
    for (size_t j = 0; j < table->columns; j++)
        if (!grow_cells(table->owner, &table->column[j], table->row_capacity, capacity))
            return false;
    table->row_capacity = capacity;
    return true;
}

void table_add_span_column(lca_table *table, text_span name, int32_t type) {
    if (!usable(table))
        return;
    if (table->columns == table->column_capacity) {
        const size_t capacity = 2 * table->columns + 4;
        table_column *larger =
            grown(table->owner, table->column, table->columns, capacity, sizeof *larger);
        if (larger == NULL)
            return;
        table->column = larger;
        table->column_capacity = capacity;
    }
    table_column added = {.name = result_keep_text(table->owner, name), .type = type};
    if (grow_cells(table->owner, &added, 0, table->row_capacity))
        table->column[table->columns++] = added;
}

void table_add_column(lca_table *table, const char *name, int32_t type) {
    table_add_span_column(table, (text_span){name, strlen(name)}, type);
}

void table_set_rows(lca_table *table, size_t rows) {
    if (usable(table) && reserve_rows(table, rows))
        table->rows = rows;
}

double *table_number_cells(lca_table *table, size_t column) {
    return usable(table) ? table->column[column].numbers : NULL;
}

int32_t *table_code_cells(lca_table *table, size_t column) {
    return usable(table) ? table->column[column].codes : NULL;
}

/* ---- Filling ------------------------------------------------------------------------------- */

/* A number that goes to a text column is spelt out, and text that goes to a number column is read.
 */
static void put_text(lca_table *table, size_t column, size_t row, const char *value) {
    if (table->column[column].type == LCA_COLUMN_TEXT)
        table->column[column].codes[row] = table_code_of(table, column, value);
    else if (value != NULL)
        text_to_number(value, &table->column[column].numbers[row]);
}

static void put_number(lca_table *table, size_t column, size_t row, double value) {
    if (table->column[column].type != LCA_COLUMN_TEXT) {
        table->column[column].numbers[row] = value;
    } else if (!isnan(value)) {
        char spelt[NUMBER_TEXT_SIZE];
        number_to_text(value, spelt);
        put_text(table, column, row, spelt);
    }
}

static bool open_cell(lca_table *table) {
    return usable(table) && table->columns > 0 && reserve_rows(table, table->rows + 1);
}

static void close_cell(lca_table *table) {
    if (++table->filled == table->columns) {
        table->filled = 0;
        table->rows++;
    }
}

void table_number(lca_table *table, double value) {
    if (!open_cell(table))
        return;
    put_number(table, table->filled, table->rows, value);
    close_cell(table);
}

void table_numbers(lca_table *table, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        table_number(table, values[i]);
}

void table_text(lca_table *table, const char *value) {
    if (!open_cell(table))
        return;
    put_text(table, table->filled, table->rows, value);
    close_cell(table);
}

void table_textf(lca_table *table, const char *format, ...) {
    if (!usable(table))
        return;
    TEXT(value);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&value, format, arguments);
    va_end(arguments);
    table->owner->failed |= value.failed;
    table_text(table, value.chars);
}

void table_append(lca_table *into, const lca_table *from) {
    if (!usable(into) || !reserve_rows(into, into->rows + from->rows))
        return;
    for (size_t j = 0; j < from->columns; j++) {
        const table_column *source = &from->column[j];
        if (lca_table_column_index(into, source->name) < 0)
            table_add_column(into, source->name, source->type);
        if (!usable(into))
            return;
        const size_t target = (size_t)lca_table_column_index(into, source->name);
        for (size_t i = 0; i < from->rows; i++) {
            if (source->type == LCA_COLUMN_TEXT)
                put_text(into, target, into->rows + i,
                         lca_table_text(from, (int32_t)j, (int64_t)i));
            else
                put_number(into, target, into->rows + i, source->numbers[i]);
        }
    }
    into->rows += from->rows;
}

/* ---- Reading ------------------------------------------------------------------------------- */

static const table_column *column_at(const lca_table *table, int32_t column) {
    return column >= 0 && column < lca_table_columns(table) ? &table->column[column] : NULL;
}

const char *lca_table_name(const lca_table *table) {
    return table != NULL ? table->name : NULL;
}

int64_t lca_table_rows(const lca_table *table) {
    return table != NULL ? (int64_t)table->rows : 0;
}

int32_t lca_table_columns(const lca_table *table) {
    return table != NULL ? (int32_t)table->columns : 0;
}

int32_t lca_table_column_index(const lca_table *table, const char *name) {
    for (int32_t j = 0; name != NULL && j < lca_table_columns(table); j++)
        if (strcmp(table->column[j].name, name) == 0)
            return j;
    return -1;
}

const char *lca_table_column_name(const lca_table *table, int32_t column) {
    const table_column *found = column_at(table, column);
    return found != NULL ? found->name : NULL;
}

int32_t lca_table_column_type(const lca_table *table, int32_t column) {
    const table_column *found = column_at(table, column);
    return found != NULL ? found->type : -1;
}

const double *lca_table_numbers(const lca_table *table, int32_t column) {
    const table_column *found = column_at(table, column);
    return found != NULL ? found->numbers : NULL;
}

const char *lca_table_text(const lca_table *table, int32_t column, int64_t row) {
    const table_column *found = column_at(table, column);
    if (found == NULL || found->codes == NULL || row < 0 || row >= lca_table_rows(table))
        return NULL;
    return found->codes[row] >= 0 ? found->labels.label[found->codes[row]] : NULL;
}

const int32_t *lca_table_codes(const lca_table *table, int32_t column, const char *const **labels,
                               int32_t *label_count) {
    const table_column *found = column_at(table, column);
    if (labels != NULL)
        *labels = found != NULL ? found->labels.label : NULL;
    if (label_count != NULL)
        *label_count = found != NULL ? (int32_t)found->labels.count : 0;
    return found != NULL ? found->codes : NULL;
}
