/* The data handle, and the calls that add columns to it. */
#include "data/data.h"

#include "base/limits.h"
#include "data/column_list.h"
#include <string.h>

static lca_status create(lca_context *ctx, int64_t rows, lca_data **out) {
    REQUIRE(ctx, out);
    if (rows < 0)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "the number of rows must not be negative");
    if (rows > MOST_ROWS)
        return FAIL(ctx, LCA_ERROR_LIMIT, "data can have at most %d rows", MOST_ROWS);
    lca_data *data = handle_create(sizeof *data);
    if (data == NULL)
        return OUT_OF_MEMORY(ctx);
    data->rows = (size_t)rows;
    data->index.keys = data->index.index = &data->base.memory;
    *out = data;
    return LCA_OK;
}

lca_status lca_data_create(lca_context *ctx, int64_t rows, lca_data **out) {
    if (out != NULL)
        *out = NULL;
    TRY(call_begin(ctx));
    return call_end(ctx, create(ctx, rows, out));
}

void lca_data_free(lca_data *data) {
    handle_release(data);
}

lca_status data_column(lca_context *ctx, const lca_data *data, const char *name,
                       const column **out) {
    REQUIRE(ctx, name);
    if (data->rows == 0 && data->count == 0)
        return FAIL(ctx, LCA_ERROR_DATA, "the data are empty");
    const int32_t at = dictionary_find(&data->index, name, strlen(name));
    if (at < 0) {
        explain_unknown_column(ctx, name, data->names, data->count);
        return LCA_ERROR_ARGUMENT;
    }
    *out = data->columns[at];
    return LCA_OK;
}

static lca_status check_new_column(lca_context *ctx, const lca_data *data, const char *name) {
    REQUIRE(ctx, data);
    REQUIRE(ctx, name);
    if (!is_utf8(name, strlen(name)))
        return FAIL(ctx, LCA_ERROR_DATA, "the name of column %zu is not valid UTF-8 text",
                    data->count + 1);
    if (!data->overlay && dictionary_find(&data->index, name, strlen(name)) >= 0)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "two columns are named '%s'", name);
    if (data->count >= MOST_COLUMNS)
        return FAIL(ctx, LCA_ERROR_LIMIT, "data can have at most %d columns", MOST_COLUMNS);
    return LCA_OK;
}

lca_status data_attach(lca_context *ctx, lca_data *data, column contents, arena *storage) {
    arena *memory = &data->base.memory;
    if (data->count == data->capacity) {
        const size_t capacity = 2 * data->capacity + 16;
        const column **columns;
        ALLOCATE(ctx, memory, columns, capacity);
        for (size_t j = 0; j < data->count; j++)
            columns[j] = data->columns[j];
        data->columns = columns;
        data->capacity = capacity;
    }
    column *kept;
    int32_t at;
    ALLOCATE(ctx, memory, kept, 1);
    TRY(dictionary_add(ctx, &data->index, contents.name, strlen(contents.name), &at));
    *kept = contents;
    kept->name = data->index.key[at];
    data->columns[at] = kept;
    data->names = data->index.key;
    data->count = data->index.count;
    if (storage != NULL)
        arena_adopt(memory, storage);
    return LCA_OK;
}

static lca_status add_numbers(lca_context *ctx, lca_data *data, const char *name,
                              const double *values) {
    TRY(check_new_column(ctx, data, name));
    if (data->rows > 0)
        REQUIRE(ctx, values);
    SCRATCH(storage);
    column c = {.name = name, .rows = data->rows};
    TRY(column_store_numbers(ctx, &storage, values, &c));
    return data_attach(ctx, data, c, &storage);
}

lca_status lca_data_add_numbers(lca_context *ctx, lca_data *data, const char *name,
                                const double *values) {
    TRY(call_begin(ctx));
    return call_end(ctx, add_numbers(ctx, data, name, values));
}

lca_status data_add_dictionary(lca_context *ctx, lca_data *data, const char *name,
                               const int32_t *codes, const dictionary *labels, int32_t meaning) {
    TRY(check_new_column(ctx, data, name));
    const char **label;
    ALLOCATE(ctx, labels->keys, label, labels->count);
    for (size_t e = 0; e < labels->count; e++)
        label[e] = labels->key[e];
    column c = {.name = name,
                .rows = data->rows,
                .entries = labels->count,
                .label = label,
                .meaning = meaning};
    TRY(column_store_codes(ctx, labels->keys, codes, &c));
    return data_attach(ctx, data, c, labels->keys);
}

static lca_status add_text(lca_context *ctx, lca_data *data, const char *name,
                           const char *const *values) {
    TRY(check_new_column(ctx, data, name));
    if (data->rows > 0)
        REQUIRE(ctx, values);
    SCRATCH(storage);
    SCRATCH(scratch);
    dictionary labels = {.keys = &storage, .index = &scratch};
    int32_t *codes;
    ALLOCATE(ctx, &scratch, codes, data->rows);
    for (size_t i = 0; i < data->rows; i++) {
        codes[i] = -1;
        if (values[i] != NULL)
            TRY(dictionary_add_cell(ctx, &labels, values[i], strlen(values[i]), name, i,
                                    &codes[i]));
    }
    return data_add_dictionary(ctx, data, name, codes, &labels, LCA_LABELS_TEXT);
}

lca_status lca_data_add_text(lca_context *ctx, lca_data *data, const char *name,
                             const char *const *values) {
    TRY(call_begin(ctx));
    return call_end(ctx, add_text(ctx, data, name, values));
}

/* A NULL label becomes a blank one. */
static lca_status store_labels(lca_context *ctx, arena *storage, const char *const *labels,
                               const double *values, column *c) {
    size_t bytes = 0;
    for (size_t e = 0; e < c->entries; e++) {
        const size_t length = labels[e] != NULL ? strlen(labels[e]) : 0;
        if (!is_utf8(labels[e], length))
            return FAIL(ctx, LCA_ERROR_DATA,
                        "label %zu of column '%s' is not valid UTF-8 text; convert the data to "
                        "UTF-8",
                        e + 1, c->name);
        bytes += length + 1;
    }
    char *chars;
    const char **label;
    ALLOCATE(ctx, storage, chars, bytes);
    ALLOCATE(ctx, storage, label, c->entries);
    for (size_t e = 0; e < c->entries; e++) {
        label[e] = chars;
        chars = stpcpy(chars, labels[e] != NULL ? labels[e] : "") + 1;
    }
    c->label = label;
    if (values != NULL) {
        double *value;
        ALLOCATE(ctx, storage, value, c->entries);
        c->value = memcpy(value, values, c->entries * sizeof *value);
    }
    return LCA_OK;
}

static lca_status add_categories(lca_context *ctx, lca_data *data, const char *name,
                                 const int32_t *codes, const char *const *labels,
                                 const double *values, int32_t label_count, int32_t meaning) {
    TRY(check_new_column(ctx, data, name));
    if (data->rows > 0)
        REQUIRE(ctx, codes);
    if (label_count > 0)
        REQUIRE(ctx, labels);
    if (label_count < 0)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "column '%s' has a negative number of labels", name);
    if (meaning < LCA_LABELS_TEXT || meaning > LCA_LABELS_ORDERED)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "the meaning of column '%s' is no LCA_LABELS_ value",
                    name);
    for (size_t i = 0; i < data->rows; i++)
        if (codes[i] >= label_count)
            return FAIL(ctx, LCA_ERROR_ARGUMENT,
                        "row %zu of column '%s' has a code past its %d labels", i + 1, name,
                        label_count);
    SCRATCH(storage);
    column c = {
        .name = name, .rows = data->rows, .entries = (size_t)label_count, .meaning = meaning};
    TRY(store_labels(ctx, &storage, labels, values, &c));
    TRY(column_store_codes(ctx, &storage, codes, &c));
    return data_attach(ctx, data, c, &storage);
}

lca_status lca_data_add_categories(lca_context *ctx, lca_data *data, const char *name,
                                   const int32_t *codes, const char *const *labels,
                                   const double *values, int32_t label_count, int32_t meaning) {
    TRY(call_begin(ctx));
    return call_end(ctx,
                    add_categories(ctx, data, name, codes, labels, values, label_count, meaning));
}
