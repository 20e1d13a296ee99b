/* The propensity model, and its scores. They are recomputed a tile at a time, never stored. */
#include "propensity/details.h"

#include "data/recipe.h"

void design_fill_row(const design *d, size_t index, const uint32_t *rows, size_t count,
                     double *out) {
    const design alone = {.columns = 1, .column = d->column + index};
    design_fill(&alone, rows, matrix_of(out, count, 1));
}

static bool are_consecutive(const uint32_t *rows, size_t count) {
    uint32_t differ = 0;
    for (uint32_t i = 0; i < count; i++)
        differ |= rows[i] - i - rows[0];
    return differ == 0;
}

static bool is_plain_number(const design_column *c) {
    const design_part *part = &c->recipe->part[0];
    return c->recipe->parts == 1 && part->code == NULL && !part->marks_gap;
}

/* The usual case of design_fill, which needs no look-ups and so runs in vectors. */
static void fill_consecutive(const design_column *c, size_t first, size_t count, size_t rows_left,
                             double *restrict out) {
    const double *numbers = c->recipe->part[0].numbers + first;
    const double if_gap = c->recipe->part[0].if_gap, centre = c->centre, multiplier = 1 / c->scale;
    for (size_t i = 0; i < count; i++)
        out[i] = isnan(numbers[i]) ? if_gap : numbers[i];
    /* The processor does not foresee so many columns, each read a little at a time. */
    for (size_t i = count; i < size_min(2 * count, rows_left); i += 8)
        __builtin_prefetch(numbers + i, 0, 2);
    for (size_t i = 0; i < count; i++)
        out[i] = (out[i] - centre) * multiplier;
}

static void fill_confounders(const propensity *p, const uint32_t *rows, matrix x) {
    const bool consecutive = are_consecutive(rows, x.columns);
    for (size_t i = 0; i < x.columns; i++)
        AT(x, 0, i) = 1;
    for (size_t j = 1; j < x.rows; j++)
        if (consecutive && is_plain_number(&p->confounders.column[j]))
            fill_consecutive(&p->confounders.column[j], rows[0], x.columns,
                             p->fitted.rows - rows[0], ROW(x, j));
        else
            design_fill_row(&p->confounders, j, rows, x.columns, ROW(x, j));
}

static void fill_arms(const factor *arms, const uint32_t *rows, size_t count,
                      uint8_t *restrict arm) {
    for (size_t i = 0; i < count; i++)
        arm[i] = factor_level(arms, rows[i]);
}

static void fill_model_rows(const void *state, const uint32_t *rows, matrix x, uint8_t *arm) {
    const propensity *p = state;
    fill_confounders(p, rows, x);
    fill_arms(&p->arms, rows, x.columns, arm);
}

lca_status scores_fit(lca_context *ctx, arena *memory, const double *start, propensity *p) {
    propensity_details *details = p->details;
    if (details->plan.origin != FROM_MODEL)
        return LCA_OK;
    const glm_problem problem = {.rows = p->fitted.rows,
                                 .columns = p->confounders.columns,
                                 .categories = p->arms.levels,
                                 .link = details->plan.link,
                                 .weight = p->fitted.weight,
                                 .fill = fill_model_rows,
                                 .state = p,
                                 .start = start};
    const size_t parameters = (problem.categories - 1) * problem.columns;
    if (parameters > (size_t)2 * MOST_PREDICTORS)
        return FAIL(ctx, LCA_ERROR_LIMIT,
                    "the propensity model has %zu coefficients, and the limit is %d", parameters,
                    2 * MOST_PREDICTORS);
    TRY(glm_fit(ctx, memory, &problem, &details->model));
    if (!details->plan.match) {
        p->parameters = parameters;
        p->inverse_information = details->model.inverse_information;
    }
    return LCA_OK;
}

/* ---- Tiles of scores ----------------------------------------------------------------------- */

lca_status score_tile_create(lca_context *ctx, arena *memory, const propensity *p, size_t rows,
                             score_tile *out) {
    const bool modelled = p->details->plan.origin == FROM_MODEL;
    TRY(panel_create(ctx, memory, modelled ? p->confounders.columns : 0, rows, &out->x));
    return panel_create(ctx, memory, p->arms.levels, rows, &out->score);
}

void score_tile_fill(const propensity *p, score_tile *tile) {
    const propensity_plan *plan = &p->details->plan;
    tile->x.columns = tile->score.columns = tile->count;
    fill_arms(&p->arms, tile->rows, tile->count, tile->arm);
    if (plan->origin == FROM_MODEL) {
        fill_confounders(p, tile->rows, tile->x);
        glm_probabilities(&p->details->model, tile->x, tile->score);
    }
    for (size_t i = 0; plan->origin == FROM_SCORES && i < tile->count; i++) {
        AT(tile->score, 0, i) = 1;
        for (size_t arm = 1; arm < p->arms.levels; arm++) {
            AT(tile->score, arm, i) = numeric_at(&plan->outside[arm - 1], tile->rows[i]);
            AT(tile->score, 0, i) -= AT(tile->score, arm, i);
        }
    }
}

bool score_tile_next(const propensity *p, size_t *next, size_t end, score_tile *tile) {
    tile->count = take_rows(p->fitted.weight, next, end, tile->rows);
    if (tile->count > 0)
        score_tile_fill(p, tile);
    return tile->count > 0;
}

void order_by_arm(const factor *arms, const uint32_t *rows, size_t count, arm_order *out) {
    uint8_t own[TILE_ROWS];
    fill_arms(arms, rows, count, own);
    size_t placed = out->start[0] = 0;
    for (size_t arm = 0; arm < arms->levels; out->start[++arm] = placed)
        for (size_t i = 0; i < count; i++) {
            out->position[placed] = (uint16_t)i;
            placed += own[i] == arm;
        }
}

size_t score_tile_arm_ruled_out(const propensity *p, const score_tile *tile, size_t i) {
    for (size_t arm = 0; arm < p->arms.levels; arm++)
        if (glm_rules_out(&p->details->model, tile->x, tile->score, i, arm))
            return arm;
    return NO_LEVEL;
}
