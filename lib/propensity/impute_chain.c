/* One chain of imputations. Each model is fitted to a Bayesian bootstrap (Rubin 1981) of the rows
 * that have the variable: that draws its parameters, and, unlike a normal approximation, stays
 * sound under perfect prediction. */
#include "propensity/impute_chain.h"

#include "base/parallel.h"
#include "numeric/glm.h"
#include "numeric/vector.h"
#include <string.h>

enum { SWEEPS = 10 };

static const double LOGISTIC_RIDGE = 0.01; /* a prior standard deviation of 10 */

/* The draw itself moves the log-likelihood by about a half for each coefficient. Before the last
 * sweep this much is allowed for each row, so that on large data one of Newton's steps will do. */
static const double LOGISTIC_TOLERANCE = 1e-3;

/* ---- Predictors ---------------------------------------------------------------------------- */

static void fill_variable(const chain_variable *v, const uint32_t *donor, const uint32_t *rows,
                          matrix x) {
    uint32_t given[TILE_ROWS];
    for (size_t i = 0; donor != NULL && i < x.columns; i++)
        given[i] = donor[rows[i]];
    const uint32_t *from = donor != NULL ? given : rows;
    if (!v->categorical) {
        const numeric values = v->number.values;
        const double centre = v->number.centre, multiplier = 1 / v->number.scale;
        for (size_t i = 0; i < x.columns; i++)
            x.at[i] = (numeric_at(&values, from[i]) - centre) * multiplier;
        return;
    }
    uint8_t level[TILE_ROWS];
    for (size_t i = 0; i < x.columns; i++)
        level[i] = factor_level(&v->levels, from[i]);
    for (size_t k = 0; k < x.rows; k++)
        for (size_t i = 0; i < x.columns; i++)
            AT(x, k, i) = level[i] == (uint8_t)(k + 1);
}

/* Where a main column stands in a model, which lacks the target's own. */
static size_t place_of(const chain *c, size_t index) {
    return index >= c->target->first_column + c->target->width ? index - c->target->width : index;
}

static void fill_product(const chain *c, const product *p, matrix x, double *out) {
    memcpy(out, ROW(x, place_of(c, p->column[0])), x.columns * sizeof *out);
    for (size_t k = 1; k < p->parts; k++) {
        const double *part = ROW(x, place_of(c, p->column[k]));
        for (size_t i = 0; i < x.columns; i++)
            out[i] *= part[i];
    }
}

void chain_fill_predictors(const chain *c, const uint32_t *rows, matrix x) {
    const imputation *plan = c->plan;
    for (size_t i = 0; i < x.columns; i++)
        AT(x, 0, i) = 1;
    for (size_t k = 0; k < plan->membership.rows; k++)
        for (size_t i = 0; i < x.columns; i++)
            AT(x, 1 + k, i) = AT(plan->membership, k, rows[i]);
    for (size_t j = 0; j < plan->variables; j++) {
        const chain_variable *v = &plan->variable[j];
        if (v != c->target && v->width > 0)
            fill_variable(v, c->donor[j], rows,
                          matrix_rows(x, place_of(c, v->first_column), v->width));
    }
    for (size_t k = 0; k < c->target->products; k++)
        fill_product(c, &c->target->product[k], x, ROW(x, place_of(c, plan->columns) + k));
}

/* ---- The Bayesian bootstrap ---------------------------------------------------------------- */

/* A cluster's rows share one weight. Otherwise a row of f people gets a gamma(f) weight, the sum of
 * what they would get one by one. */
static lca_status draw_weights(lca_context *ctx, void *shared, size_t first, size_t end,
                               double *known) {
    const chain *c = shared;
    const sample *s = &c->plan->rows;
    random_stream stream = random_open(c->seed, RANDOM_IMPUTATION, first);
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        c->weight[i] = random_uniform(&stream);
    vector_log(c->weight + first, end - first);
    for (size_t i = first; i < end; i++) {
        const double people = sample_frequency(s, i);
        const double gamma = s->cluster != NULL ? c->cluster_weight[s->cluster[i]]
                             : people <= 1      ? -c->weight[i]
                                           : random_chi_square(&stream, 2 * people) / (2 * people);
        c->weight[i] = s->weight[i] * gamma * !variable_lacks(c->target, i);
        count += c->weight[i] > 0;
    }
    *known = (double)count;
    return checkpoint(ctx);
}

/* ---- Categories: a draw from a multinomial logit -------------------------------------------- */

static void fill_logistic(const void *state, const uint32_t *rows, matrix x, uint8_t *category) {
    const chain *c = state;
    chain_fill_predictors(c, rows, x);
    for (size_t i = 0; i < x.columns; i++)
        category[i] = factor_level(&c->target->levels, rows[i]);
}

typedef struct logistic_draw {
    const chain *c;
    glm model;
} logistic_draw;

static lca_status draw_categories(lca_context *ctx, void *shared, size_t first, size_t end,
                                  double *sums) {
    (void)sums;
    const logistic_draw *draw = shared;
    const chain *c = draw->c;
    const chain_variable *v = c->target;
    uint32_t *donor = c->donor[v - c->plan->variable];
    random_stream stream = random_open(c->seed, RANDOM_IMPUTATION, first);
    SCRATCH(scratch);
    matrix x, chance;
    TRY(panel_create(ctx, &scratch, c->columns, end - first, &x));
    TRY(panel_create(ctx, &scratch, v->levels.levels, end - first, &chance));
    for (; first < end; first += TILE_ROWS) {
        x.columns = chance.columns = tile_length(first, end);
        chain_fill_predictors(c, v->gap + first, x);
        glm_probabilities(&draw->model, x, chance);
        for (size_t i = 0; i < x.columns; i++)
            donor[v->gap[first + i]] =
                v->example[random_category(&stream, chance.at + i, chance.rows, chance.stride)];
    }
    return checkpoint(ctx);
}

static lca_status impute_categories(lca_context *ctx, chain *c, bool last) {
    SCRATCH(scratch);
    const chain_variable *v = c->target;
    double **start = &c->start[v - c->plan->variable];
    const glm_problem problem = {.rows = c->plan->rows.rows,
                                 .columns = c->columns,
                                 .categories = v->levels.levels,
                                 .link = LINK_LOGIT,
                                 .weight = c->weight,
                                 .fill = fill_logistic,
                                 .state = c,
                                 .start = *start,
                                 .ridge = LOGISTIC_RIDGE,
                                 .tolerance = LOGISTIC_TOLERANCE * (last ? 1 : (double)c->known)};
    logistic_draw draw = {.c = c};
    TRY(glm_fit(ctx, &scratch, &problem, &draw.model));
    if (*start == NULL)
        ALLOCATE(ctx, c->memory, *start, v->width * c->columns);
    matrix_copy(matrix_of(*start, v->width, c->columns), draw.model.coefficients);
    return parallel_rows(ctx, v->gaps, draw_categories, &draw);
}

/* ---- The chain ------------------------------------------------------------------------------ */

/* Sweep 0 draws at random, which is how a chain starts. */
static lca_status sweep(lca_context *ctx, chain *c, size_t number) {
    const bool modelled = number > 0;
    const imputation *plan = c->plan;
    for (const chain_variable *v = plan->variable; v < plan->variable + plan->variables; v++) {
        if (v->gaps == 0)
            continue;
        double known;
        c->target = v;
        c->columns = model_columns(plan, v);
        c->seed = random_bits(&c->stream);
        for (size_t g = 0; g < plan->rows.clusters; g++)
            c->cluster_weight[g] = -log(random_uniform(&c->stream));
        TRY(parallel_sum(ctx, plan->rows.rows, 1, draw_weights, c, &known));
        c->known = (size_t)known;
        c->seed = random_bits(&c->stream);
        if (modelled && v->categorical && v->width > 0)
            TRY(impute_categories(ctx, c, number == SWEEPS));
        else
            TRY(chain_draw_donors(ctx, c, modelled && !v->categorical));
    }
    return LCA_OK;
}

static lca_status number_rows(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sums) {
    (void)sums;
    uint32_t *donor = shared;
    for (size_t i = first; i < end; i++)
        donor[i] = (uint32_t)i;
    return checkpoint(ctx);
}

static lca_status run_chain(lca_context *ctx, chain *c) {
    const imputation *plan = c->plan;
    ALLOCATE(ctx, c->memory, c->weight, plan->rows.rows);
    ALLOCATE(ctx, c->memory, c->cluster_weight, plan->rows.clusters);
    ALLOCATE(ctx, c->memory, c->donor, plan->variables);
    ALLOCATE(ctx, c->memory, c->start, plan->variables);
    for (size_t j = 0; j < plan->variables; j++) {
        if (plan->variable[j].gaps == 0)
            continue;
        ALLOCATE(ctx, c->memory, c->donor[j], plan->rows.rows);
        TRY(parallel_rows(ctx, plan->rows.rows, number_rows, c->donor[j]));
    }
    /* A lone incomplete variable depends on no imputed value, so one sweep is exact. */
    if (plan->incomplete == 1)
        return sweep(ctx, c, SWEEPS);
    for (size_t number = 0; number <= SWEEPS; number++)
        TRY(sweep(ctx, c, number));
    return LCA_OK;
}

lca_status imputation_draw(lca_context *ctx, const imputation *prepared, uint64_t seed,
                           size_t index, lca_data **out) {
    SCRATCH(scratch);
    RELEASED lca_data *completed = NULL;
    chain c = {.plan = prepared,
               .stream = random_open(seed, RANDOM_IMPUTATION, index),
               .memory = &scratch};
    *out = NULL;
    TRY(data_overlay(ctx, prepared->rows.data, &completed));
    if (imputation_needed(prepared))
        TRY(run_chain(ctx, &c));
    for (size_t j = 0; c.donor != NULL && j < prepared->variables; j++) {
        const chain_variable *v = &prepared->variable[j];
        const column *original;
        TRY(data_column(ctx, prepared->rows.data, v->name, &original));
        if (v->confounder && v->gaps > 0)
            TRY(data_add_rows_of(ctx, completed, original, c.donor[j]));
    }
    *out = handle_retain(completed);
    return LCA_OK;
}
