#include "propensity/balance_sums.h"

#include "data/recipe.h"

/* A class has a row of weights for each stage, and then one of their squares. */
enum { WEIGHTINGS = 2 * STAGES };

static double first_value(const propensity *p, const numeric *values) {
    for (size_t row = 0; row < p->fitted.rows; row++)
        if (p->fitted.weight[row] > 0 && !isnan(numeric_at(values, row)))
            return numeric_at(values, row);
    return 0;
}

static void add_number(balance *b, feature *f) {
    const bool has_gaps = f->confounder != NULL && f->confounder->missing > 0;
    f->first_cell = b->cells;
    b->cells += 2;
    f->present_cell = has_gaps ? b->cells++ : EVERYONE;
    f->missing_cell = has_gaps ? b->cells++ : EVERYONE;
}

static bool is_categorical(const feature *f) {
    return f->confounder != NULL && f->confounder->categorical;
}

static lca_status list_features(lca_context *ctx, arena *memory, balance *b) {
    const design *d = &b->p->confounders;
    ALLOCATE(ctx, memory, b->feature, d->predictors + d->columns);
    for (const predictor *x = d->predictor; x < d->predictor + d->predictors; x++)
        b->feature[b->features++] = (feature){
            .confounder = x, .centre = x->categorical ? 0 : first_value(b->p, &x->values)};
    for (size_t j = 1; j < d->columns; j++)
        if (d->column[j].recipe->parts > 1)
            b->feature[b->features++] = (feature){.column = j, .centre = d->column[j].centre};
    b->cells = EVERYONE + 1;
    for (feature *f = b->feature; f < b->feature + b->features; f++)
        if (!is_categorical(f))
            add_number(b, f);
    b->number_cells = b->cells;
    for (feature *f = b->feature; f < b->feature + b->features; f++)
        if (is_categorical(f)) {
            f->first_cell = b->cells;
            f->missing_cell = f->first_cell + f->confounder->levels.levels;
            b->cells = f->missing_cell + 1;
        }
    return LCA_OK;
}

static void fill_number(const balance *b, const feature *f, const uint32_t *rows, matrix cells) {
    const size_t count = cells.columns;
    double *value = ROW(cells, f->first_cell), *square = ROW(cells, f->first_cell + 1);
    if (f->confounder == NULL) {
        const double scale = b->p->confounders.column[f->column].scale;
        design_fill_row(&b->p->confounders, f->column, rows, count, value);
        for (size_t i = 0; i < count; i++)
            value[i] *= scale;
    } else {
        const numeric values = f->confounder->values;
        const double centre = f->centre;
        for (size_t i = 0; i < count; i++)
            value[i] = numeric_at(&values, rows[i]) - centre;
    }
    for (size_t i = 0; f->present_cell != EVERYONE && i < count; i++) {
        const bool gap = isnan(value[i]);
        AT(cells, f->present_cell, i) = !gap;
        AT(cells, f->missing_cell, i) = gap;
        value[i] = gap ? 0 : value[i];
    }
    for (size_t i = 0; i < count; i++)
        square[i] = value[i] * value[i];
}

static void fill_weights(const balance *b, const uint32_t *rows, matrix membership, matrix out) {
    const propensity *p = b->p;
    for (size_t k = 0; k < b->classes; k++) {
        const matrix w = matrix_rows(out, k * WEIGHTINGS, WEIGHTINGS);
        for (size_t i = 0; i < out.columns; i++) {
            const double given = b->membership != NULL ? AT(membership, i, k) : 1;
            const double share = isnan(given) ? 0 : given;
            const double before = share * p->fitted.weight[rows[i]];
            const double after = share * p->rows.weight[rows[i]] * p->weight[rows[i]];
            const double each = p->fitted.frequency != NULL ? 1 / p->fitted.frequency[rows[i]] : 1;
            AT(w, BEFORE, i) = before;
            AT(w, AFTER, i) = after;
            AT(w, STAGES + BEFORE, i) = before * each * before;
            AT(w, STAGES + AFTER, i) = after * each * after;
        }
    }
}

static void add_levels(const feature *f, const uint32_t *rows, matrix weights, matrix sums) {
    const factor *levels = &f->confounder->levels;
    for (size_t w = 0; w < weights.rows; w += WEIGHTINGS)
        for (size_t i = 0; i < weights.columns; i++) {
            const size_t cell =
                f->first_cell + size_min(factor_level(levels, rows[i]), levels->levels);
            for (size_t s = 0; s < STAGES; s++)
                AT(sums, w + s, cell) += AT(weights, w + s, i);
        }
}

static matrix sums_of_arm(const balance *b, double *sums, size_t arm) {
    const size_t weightings = b->classes * WEIGHTINGS;
    return matrix_of(sums + arm * weightings * b->cells, weightings, b->cells);
}

static void add_arm(const balance *b, const uint32_t *rows, matrix weights, matrix cells,
                    matrix sums) {
    PANEL_ADD_PRODUCTS(sums, weights, cells);
    for (const feature *f = b->feature; f < b->feature + b->features; f++)
        if (is_categorical(f))
            add_levels(f, rows, weights, sums);
}

static lca_status add_rows(lca_context *ctx, void *shared, size_t first, size_t end, double *sums) {
    const balance *b = shared;
    SCRATCH(scratch);
    uint32_t mixed[TILE_ROWS], rows[TILE_ROWS] = {0};
    arm_order order;
    matrix cells, weights, membership;
    TRY(panel_create(ctx, &scratch, b->number_cells, end - first, &cells));
    TRY(panel_create(ctx, &scratch, b->classes * WEIGHTINGS, end - first, &weights));
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, b->classes, &membership));
    for (size_t i = 0; i < cells.columns; i++)
        AT(cells, EVERYONE, i) = 1;
    while ((cells.columns = take_rows(b->p->fitted.weight, &first, end, mixed)) > 0) {
        order_by_arm(&b->p->arms, mixed, cells.columns, &order);
        for (size_t i = 0; i < cells.columns; i++)
            rows[i] = mixed[order.position[i]];
        weights.columns = membership.rows = cells.columns;
        if (b->membership != NULL)
            TRY(b->membership(ctx, b->state, rows, membership));
        fill_weights(b, rows, membership, weights);
        for (const feature *f = b->feature; f < b->feature + b->features; f++)
            if (!is_categorical(f))
                fill_number(b, f, rows, cells);
        for (size_t arm = 0; arm < b->p->arms.levels; arm++) {
            const size_t at = order.start[arm], count = order.start[arm + 1] - at;
            add_arm(b, rows + at, matrix_block(weights, 0, at, weights.rows, count),
                    matrix_block(cells, 0, at, cells.rows, count), sums_of_arm(b, sums, arm));
        }
    }
    return checkpoint(ctx);
}

lca_status balance_sum(lca_context *ctx, arena *memory, balance *b) {
    TRY(list_features(ctx, memory, b));
    const size_t width = b->p->arms.levels * b->classes * WEIGHTINGS * b->cells;
    ALLOCATE(ctx, memory, b->total, width);
    return parallel_sum(ctx, b->p->fitted.rows, width, add_rows, b, b->total);
}

cell_sums balance_cells(const balance *b, size_t class_index, size_t arm, stage when) {
    const matrix sums = sums_of_arm(b, b->total, arm);
    const size_t row = class_index * WEIGHTINGS + when;
    return (cell_sums){ROW(sums, row), ROW(sums, row + STAGES)};
}
