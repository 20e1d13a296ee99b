#include "structural/variance.h"

#include "base/parallel.h"
#include "measure/information.h"
#include "measure/sandwich.h"
#include "numeric/linear.h"
#include "numeric/solver.h"
#include "structural/averages.h"
#include "structural/class_link.h"
#include "structural/leverage.h"
#include "structural/measurement_link.h"
#include <string.h>

typedef struct chain {
    const targets *t;
    const sample *units;
    size_t width; /* the targets, in whole vectors */
    class_link classes;
    bool corrects; /* for leverage */
    leverage reach;

    /* The earlier steps that count; a multiplier has no columns where one does not. */
    const propensity *weights;
    matrix weight_multiplier;
    measurement_link step_one;
    bool through_errors, through_step_one;
} chain;

/* The pull of the class link and of averaging. `weighted` becomes the part that is proportional to
 * the propensity weight. */
static lca_status pull_last_steps(lca_context *ctx, const chain *c, const link_tile *t,
                                  row_pulls pulls, matrix weighted) {
    const structure *fit = c->t->fit;
    const matrix out = pulls.pull;
    SCRATCH(scratch);
    class_link_pull(&c->classes, t, pulls);
    if (weighted.at != NULL && fit->how->weighted)
        matrix_copy(weighted, out);
    if (!targets_are_averages(c->t))
        return LCA_OK;
    matrix averaging;
    TRY(matrix_create(ctx, &scratch, out.rows, c->t->layout.means, &averaging));
    TRY(averages_influence(ctx, c->t, t->rows, averaging));
    for (size_t i = 0; i < out.rows; i++) {
        add_scaled(ROW(out, i), 1, ROW(averaging, i), averaging.columns);
        if (weighted.at != NULL && c->weights->target == ESTIMAND_OVERLAP)
            add_scaled(ROW(weighted, i), 1, ROW(averaging, i), averaging.columns);
    }
    return LCA_OK;
}

/* Gradients by the error matrix, then by the propensity model's parameters. */
static lca_status sum_near_gradients(lca_context *ctx, void *shared, size_t first, size_t end,
                                     double *sums) {
    const chain *c = shared;
    const matrix errors = c->t->fit->classes->errors;
    const size_t entries = c->through_errors ? errors.rows * errors.columns : 0;
    const matrix by_weights =
        matrix_of(sums + entries * c->width, c->width, c->weight_multiplier.columns);
    row_pulls pulls = {.by_errors = matrix_of(entries > 0 ? sums : NULL, entries, c->width)};
    SCRATCH(scratch);
    matrix weighted = {0}, slopes = {0};
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, c->width, &pulls.pull));
    if (by_weights.columns > 0) {
        TRY(matrix_create(ctx, &scratch, TILE_ROWS, c->width, &weighted));
        TRY(matrix_create(ctx, &scratch, TILE_ROWS, by_weights.columns, &slopes));
    }
    while ((pulls.pull.rows = take_rows(c->t->fit->weight, &first, end, rows)) > 0) {
        weighted.rows = slopes.rows = by_weights.columns > 0 ? pulls.pull.rows : 0;
        matrix_zero(weighted);
        SCRATCH(of_tile);
        link_tile t;
        TRY(link_tile_load(ctx, &of_tile, &c->classes, rows, pulls.pull.rows, &t));
        TRY(pull_last_steps(ctx, c, &t, pulls, weighted));
        if (by_weights.columns > 0) {
            TRY(propensity_derivatives(ctx, c->weights, rows, (matrix){0}, slopes));
            multiply(by_weights, 1, 1, weighted, TRANSPOSED, slopes, AS_IS);
        }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status link_errors_and_weights(lca_context *ctx, arena *memory, chain *c) {
    const classification *classes = c->t->fit->classes;
    const size_t entries = c->through_errors ? classes->errors.rows * classes->classes : 0;
    const size_t parameters = c->weight_multiplier.columns;
    double *sums = NULL;
    if (entries + parameters == 0)
        return LCA_OK;
    ALLOCATE(ctx, memory, sums, (entries + parameters) * c->width);
    TRY(parallel_sum(ctx, c->units->rows, (entries + parameters) * c->width, sum_near_gradients, c,
                     sums));
    if (entries > 0)
        TRY(class_link_add_step_two(ctx, memory, matrix_of(sums, entries, c->width), &c->classes));
    if (parameters > 0)
        multiply(c->weight_multiplier, 0, 1,
                 matrix_of(sums + entries * c->width, c->width, parameters), AS_IS,
                 c->weights->inverse_information, AS_IS);
    return LCA_OK;
}

static lca_status add_weight_influence(lca_context *ctx, const chain *c, const uint32_t *rows,
                                       matrix out) {
    SCRATCH(scratch);
    matrix scores;
    TRY(matrix_create(ctx, &scratch, out.rows, c->weight_multiplier.columns, &scores));
    TRY(propensity_derivatives(ctx, c->weights, rows, scores, (matrix){0}));
    for (size_t i = 0; i < scores.rows; i++)
        for (size_t j = 0; j < scores.columns; j++)
            AT(scores, i, j) *= c->weights->fitted.weight[rows[i]];
    multiply(out, 1, 1, scores, AS_IS, c->weight_multiplier, TRANSPOSED);
    return LCA_OK;
}

static lca_status influence(lca_context *ctx, const void *state, const uint32_t *rows, matrix out) {
    const chain *c = state;
    SCRATCH(scratch);
    link_tile t;
    TRY(link_tile_load(ctx, &scratch, &c->classes, rows, out.rows, &t));
    TRY(pull_last_steps(ctx, c, &t, (row_pulls){.pull = out}, (matrix){0}));
    if (c->weight_multiplier.columns > 0)
        TRY(add_weight_influence(ctx, c, rows, out));
    if (c->through_step_one)
        measurement_link_add_influence(&c->step_one, &t, out);
    for (size_t i = 0; c->corrects && i < out.rows; i++) {
        const double inflation = leverage_inflation(&c->reach, rows[i]);
        for (size_t j = 0; j < c->width; j++)
            AT(out, i, j) *= inflation;
    }
    return LCA_OK;
}

/* A logit that has run off to infinity, like the outcome of a class without members, has next to
 * no information and next to no score, which a sandwich would take for precision. */
static bool is_unbounded(targets *t, matrix multiplier, size_t index) {
    const question *q = t->fit->q;
    const double *gradient = ROW(t->gradient, index);
    const double model_variance = dot(gradient, ROW(multiplier, index), multiplier.columns);
    const double unit = index >= t->layout.means     ? dot(gradient, gradient, multiplier.columns)
                        : means_are_probabilities(q) ? 1
                                                     : pow(q->response.value.scale, 2);
    t->plain_variance[index] = model_variance / unit;
    if (index < t->layout.means && (q->kind != ASK_OUTCOME || !is_adjusted(q)))
        return false;
    /* BCH gives a cell negative information if it gives it a negative size. */
    if (index < t->layout.means && t->fit->m.given == CLASS_KNOWN && model_variance < 0)
        return true;
    return !(fabs(model_variance) * fmin(t->fit->m.size, 1e5) <= 1e7 * unit);
}

/* A nominal outcome's first level has what the others leave. Where that is nothing, their logits
 * run off together, and its own gradient lies along that flat direction. */
static void settle_first_levels(const targets *t, matrix multiplier) {
    const target_layout *l = &t->layout;
    for (size_t first = 0; l->levels > 1 && first < l->means; first += l->levels) {
        const matrix own = matrix_rows(multiplier, first, 1);
        if (matrix_is_finite(own))
            continue;
        matrix_zero(own);
        for (size_t level = 1; level < l->levels; level++)
            add_scaled(own.at, -1, ROW(multiplier, first + level), own.columns);
    }
}

/* Gradient times inverse information, for `width` targets. */
static lca_status find_multiplier(lca_context *ctx, arena *memory, targets *t, size_t width,
                                  matrix *out) {
    SCRATCH(scratch);
    matrix information;
    solver factored;
    TRY(observed_information(ctx, &scratch, &t->at, &information));
    TRY(solver_create(ctx, &scratch, information, &factored));
    TRY(matrix_create(ctx, memory, width, t->at.count, out));
    matrix_copy(matrix_rows(*out, 0, t->layout.count), t->gradient);
    TRY(solver_apply(ctx, &factored, *out));
    settle_first_levels(t, *out);
    for (size_t j = 0; j < t->layout.count; j++)
        if (is_unbounded(t, *out, j))
            t->value[j] = NAN;
    return LCA_OK;
}

lca_status drop_unbounded_targets(lca_context *ctx, targets *t) {
    SCRATCH(scratch);
    matrix unused;
    return is_adjusted(t->fit->q) ? find_multiplier(ctx, &scratch, t, t->layout.count, &unused)
                                  : LCA_OK;
}

static void mark_unsettled(const double *value, matrix covariance) {
    for (size_t i = 0; i < covariance.rows; i++)
        for (size_t j = 0; j < covariance.rows; j++)
            if (isnan(value[i]) || isnan(value[j]))
                AT(covariance, i, j) = NAN;
}

lca_status sandwich_variance(lca_context *ctx, arena *memory, targets *t, const sample *units,
                             bool full, spread *out) {
    const structure *fit = t->fit;
    SCRATCH(scratch);
    chain c = {.t = t,
               .units = units,
               .width = round_up(t->layout.count, 4),
               .classes = {.t = t},
               .corrects = full,
               .weights = fit->q->weights,
               .through_errors = full && uses_errors(fit->how) && !fit->classes->errors_known,
               .through_step_one =
                   full && fit->how->source != BY_FREE_ITEMS && fit->classes->step_one != NULL};
    matrix multiplier;
    TRY(find_multiplier(ctx, &scratch, t, c.width, &multiplier));
    TRY(pull_table_create(ctx, &scratch, &t->at, multiplier, &c.classes.step_three));
    TRY(matrix_create(ctx, &scratch, c.width, full && c.weights != NULL ? c.weights->parameters : 0,
                      &c.weight_multiplier));
    TRY(link_errors_and_weights(ctx, &scratch, &c));
    if (c.through_step_one)
        TRY(measurement_link_create(ctx, &scratch, &c.classes, &c.step_one));
    if (full)
        TRY(leverage_create(ctx, &scratch, fit, units, &c.reach));

    out->df = full ? c.reach.df : INFINITY;
    TRY(matrix_create(ctx, memory, c.width, c.width, &out->covariance));
    TRY(influence_covariance(ctx, units, influence, &c, out->covariance));
    TRY(matrix_clone(ctx, memory, c.step_one.borrowed, &out->inherited));
    add_scaled(out->covariance.at, 1, c.step_one.borrowed.at, c.step_one.borrowed.rows * c.width);
    out->covariance = matrix_block(out->covariance, 0, 0, t->layout.count, t->layout.count);
    if (out->inherited.rows > 0)
        out->inherited = matrix_block(out->inherited, 0, 0, t->layout.count, t->layout.count);
    mark_unsettled(t->value, out->covariance);
    return LCA_OK;
}

lca_status spread_unknown(lca_context *ctx, arena *memory, size_t count, spread *out) {
    *out = (spread){.df = INFINITY};
    TRY(matrix_create(ctx, memory, count, count, &out->covariance));
    for (size_t i = 0; i < count * count; i++)
        out->covariance.at[i] = NAN;
    return LCA_OK;
}
