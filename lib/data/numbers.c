/* Reads a column as numbers. Errors give the row and never the cell, which could be an id. */
#include "data/reading.h"

enum { CODES = 256, MOST_BANDED_NUMBERS = 10 };

static lca_status not_a_number(lca_context *ctx, const reading *r, const char *role, size_t row,
                               double value) {
    if (isinf(value))
        return FAIL(ctx, LCA_ERROR_DATA, "row %zu of %s '%s' is infinite", row, role,
                    r->column->name);
    return FAIL(ctx, LCA_ERROR_DATA,
                "row %zu of %s '%s' is not a number; correct it, or list it under 'missing' if it "
                "means no value",
                row, role, r->column->name);
}

static lca_status read_stored_numbers(lca_context *ctx, arena *memory, const reading *r,
                                      const char *role, numeric *out) {
    const column *c = r->column;
    out->numbers = c->numbers;
    if (!c->has_infinity && r->missing.count == 0)
        return LCA_OK;
    double *copy = NULL;
    for (size_t i = 0; i < c->rows; i++) {
        const double value = c->numbers[i];
        if (isinf(value) && row_counts(r, i))
            return not_a_number(ctx, r, role, i + 1, value);
        if (isnan(value) || (!isinf(value) && !number_is_missing(r, value)))
            continue;
        if (copy == NULL) {
            ALLOCATE(ctx, memory, copy, c->rows);
            for (size_t k = 0; k < c->rows; k++)
                copy[k] = c->numbers[k];
            out->numbers = copy;
        }
        copy[i] = NAN;
    }
    return LCA_OK;
}

static lca_status read_entries(lca_context *ctx, arena *scratch, const reading *r, const char *role,
                               double *value_of) {
    const bool *used = NULL;
    for (size_t index = 0; index < r->column->entries; index++) {
        const entry e = entry_read(r, index);
        value_of[index] = !e.missing && isfinite(e.value) ? e.value : NAN;
        if (e.missing || isfinite(e.value))
            continue;
        if (used == NULL)
            TRY(entries_in_use(ctx, scratch, r, &used));
        if (used[index])
            return not_a_number(ctx, r, role, first_row_with(r, index), e.value);
    }
    return LCA_OK;
}

lca_status numeric_read(lca_context *ctx, arena *memory, source from, const char *name,
                        const char *role, numeric *out) {
    SCRATCH(scratch);
    reading r;
    TRY(reading_open(ctx, &scratch, from, name, &r));
    const column *c = r.column;
    *out = (numeric){.name = c->name};
    if (c->numbers != NULL)
        return read_stored_numbers(ctx, memory, &r, role, out);
    double *value_of;
    if (c->narrow != NULL) {
        ALLOCATE(ctx, memory, value_of, CODES);
        for (size_t code = c->entries; code < CODES; code++)
            value_of[code] = NAN;
        out->code = c->narrow;
        out->value_of = value_of;
        return read_entries(ctx, &scratch, &r, role, value_of);
    }
    double *numbers;
    ALLOCATE(ctx, &scratch, value_of, c->entries);
    TRY(read_entries(ctx, &scratch, &r, role, value_of));
    ALLOCATE(ctx, memory, numbers, c->rows);
    for (size_t i = 0; i < c->rows; i++)
        numbers[i] = c->wide[i] < 0 ? NAN : value_of[c->wide[i]];
    out->numbers = numbers;
    return LCA_OK;
}

lca_status column_is_numeric(lca_context *ctx, source from, const char *name, bool *out) {
    SCRATCH(scratch);
    reading r;
    TRY(reading_open(ctx, &scratch, from, name, &r));
    const column *c = r.column;
    *out = c->meaning == LCA_LABELS_TEXT;
    if (!*out || c->label == NULL)
        return LCA_OK;
    const bool *used;
    entry_tally tally = {0};
    TRY(entries_in_use(ctx, &scratch, &r, &used));
    for (size_t e = 0; e < c->entries; e++)
        if (used[e])
            tally_add(&tally, entry_read(&r, e));
    /* 0, 1, 2, "3+" are categories; a laboratory value with some "<0.1" is a faulty number, and
     * so is one with decimal commas. */
    const size_t others = tally.words + tally.bands;
    *out = others == tally.commas || tally_has_strays(tally) ||
           (tally.numbers > MOST_BANDED_NUMBERS && tally.numbers >= others);
    return LCA_OK;
}
