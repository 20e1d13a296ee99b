/* Data made from other data or from a result table, and the way back to a table. */
#include "base/result.h"
#include "data/data.h"

#include <math.h>

lca_status data_add_rows_of(lca_context *ctx, lca_data *into, const column *from,
                            const uint32_t *rows) {
    SCRATCH(scratch);
    arena *memory = &into->base.memory;
    column c = {.name = from->name, .rows = into->rows, .meaning = from->meaning};
    if (from->numbers != NULL) {
        double *values;
        ALLOCATE(ctx, &scratch, values, c.rows);
        for (size_t i = 0; i < c.rows; i++)
            values[i] = from->numbers[rows[i]];
        TRY(column_store_numbers(ctx, memory, values, &c));
    } else {
        int32_t *codes;
        ALLOCATE(ctx, &scratch, codes, c.rows);
        for (size_t i = 0; i < c.rows; i++)
            codes[i] = column_entry(from, rows[i]);
        c.entries = from->entries;
        c.label = from->label;
        c.value = from->value;
        TRY(column_store_codes(ctx, memory, codes, &c));
    }
    return data_attach(ctx, into, c, NULL);
}

lca_status data_select_rows(lca_context *ctx, const lca_data *data, const uint32_t *rows,
                            size_t count, lca_data **out) {
    RELEASED lca_data *selected = NULL;
    *out = NULL;
    TRY(lca_data_create(ctx, (int64_t)count, &selected));
    TRY(handle_keep(ctx, selected, data)); /* for its labels */
    for (size_t j = 0; j < data->count; j++)
        TRY(data_add_rows_of(ctx, selected, data->columns[j], rows));
    *out = handle_retain(selected);
    return LCA_OK;
}

lca_status data_overlay(lca_context *ctx, const lca_data *data, lca_data **out) {
    RELEASED lca_data *overlay = NULL;
    *out = NULL;
    TRY(lca_data_create(ctx, (int64_t)data->rows, &overlay));
    TRY(handle_keep(ctx, overlay, data));
    overlay->overlay = true;
    for (size_t j = 0; j < data->count; j++)
        TRY(data_attach(ctx, overlay, *data->columns[j], NULL));
    *out = handle_retain(overlay);
    return LCA_OK;
}

static lca_status add_table_column(lca_context *ctx, lca_data *data, const lca_table *table,
                                   int32_t j) {
    const char *name = lca_table_column_name(table, j);
    if (lca_table_column_type(table, j) != LCA_COLUMN_TEXT)
        return lca_data_add_numbers(ctx, data, name, lca_table_numbers(table, j));
    const char *const *labels = NULL;
    int32_t count = 0;
    const int32_t *codes = lca_table_codes(table, j, &labels, &count);
    return lca_data_add_categories(ctx, data, name, codes, labels, NULL, count, LCA_LABELS_TEXT);
}

lca_status data_from_table(lca_context *ctx, const lca_table *table, lca_data **out) {
    RELEASED lca_data *data = NULL;
    *out = NULL;
    TRY(lca_data_create(ctx, lca_table_rows(table), &data));
    for (int32_t j = 0; j < lca_table_columns(table); j++)
        TRY(add_table_column(ctx, data, table, j));
    *out = handle_retain(data);
    return LCA_OK;
}

/* NULL for an empty cell. */
static const char *cell_text(const column *c, size_t row, char digits[NUMBER_TEXT_SIZE]) {
    double value = NAN;
    if (c->numbers != NULL) {
        value = c->numbers[row];
    } else {
        const int32_t e = column_entry(c, row);
        if (e >= 0 && c->label != NULL && c->label[e][0] != '\0')
            return c->label[e];
        if (e >= 0 && c->value != NULL)
            value = c->value[e];
    }
    if (isnan(value))
        return NULL;
    number_to_text(value, digits);
    return digits;
}

void column_copy_to_table(const column *source, lca_table *table, size_t table_column) {
    table_expect_labels(table, table_column,
                        source->numbers != NULL ? source->rows : source->entries);
    int32_t *cells = table_code_cells(table, table_column);
    for (size_t i = 0; cells != NULL && i < source->rows; i++) {
        char digits[NUMBER_TEXT_SIZE];
        const char *chars = cell_text(source, i, digits);
        cells[i] = chars != NULL ? table_code_of(table, table_column, chars) : -1;
    }
}
