#include "analysis/answer_variance.h"

#include "analysis/bootstrap.h"
#include "base/limits.h"
#include "structural/boundary.h"

/* Matched rows are not independent of each other. */
static lca_status find_units(lca_context *ctx, arena *memory, const groundwork *given,
                             sample *out) {
    const propensity *weights = given->weights;
    *out = given->classes->rows;
    if (weights == NULL || weights->pair == NULL || out->cluster != NULL)
        return LCA_OK;
    int32_t *cluster = NULL;
    ALLOCATE(ctx, memory, cluster, out->rows);
    out->clusters = weights->pairs;
    for (size_t row = 0; row < out->rows; row++)
        cluster[row] = weights->pair[row] >= 0 ? weights->pair[row] : (int32_t)out->clusters++;
    out->cluster = cluster;
    return LCA_OK;
}

/* The people, or clusters, in the arm that has the fewest. */
static lca_status count_fewest_units(lca_context *ctx, const structure *fit, const sample *units,
                                     double *out) {
    SCRATCH(scratch);
    uint32_t *arms_seen = NULL;
    double count[MOST_ARMS] = {0};
    ALLOCATE(ctx, &scratch, arms_seen, units->clusters);
    for (size_t arm = 0; units->cluster == NULL && arm < fit->q->arms; arm++)
        count[arm] = AT(fit->of_arm, arm, ARM_PEOPLE);
    for (size_t row = 0; units->cluster != NULL && row < units->rows; row++) {
        if (fit->weight[row] == 0)
            continue;
        const size_t arm = question_arm(fit->q, row);
        count[arm] += (arms_seen[units->cluster[row]] >> arm & 1) == 0;
        arms_seen[units->cluster[row]] |= 1U << arm;
    }
    *out = count[0];
    for (size_t arm = 1; arm < fit->q->arms; arm++)
        *out = fmin(*out, count[arm]);
    return LCA_OK;
}

/* At a boundary the likelihood's curvature says nothing about sampling variation. BCH without
 * covariates estimates the same means and does not stop there, so its variance serves for them. */
static lca_status borrow_variance(lca_context *ctx, arena *memory, answers *owner,
                                  const groundwork *given, const sample *units, bool full,
                                  const answer *a, spread *out) {
    SCRATCH(scratch);
    question plain = a->q;
    const classification *classes = NULL;
    structure *bch = NULL;
    targets unbounded;
    plain.covariates = (design){.columns = 1};
    TRY(answers_classify(ctx, owner, given, &methods[METHOD_BCH], &classes));
    /* A step one with shares for each arm can stop at the boundary too. */
    if (classes->has_empty_class)
        classes = given->classes;
    const lca_status status = structure_fit(ctx, &scratch, &methods[METHOD_BCH], &plain, classes,
                                            (search_plan){0}, NULL, &bch);
    if (status == LCA_ERROR_DATA)
        return spread_unknown(ctx, memory, a->e.layout.means, out);
    TRY(status);
    TRY(targets_create(ctx, &scratch, bch, &unbounded));
    return sandwich_variance(ctx, memory, &unbounded, units, full, out);
}

static lca_status find_sandwich(lca_context *ctx, answers *owner, const groundwork *given,
                                targets *t, const sample *units, bool full, answer *a) {
    const class_source known = a->fit->how->source;
    const size_t means = t->layout.means;
    TRY(sandwich_variance(ctx, &owner->base.memory, t, units, full, &a->e.error));
    a->borrows_variance =
        known != BY_ASSIGNMENT &&
        (known != BY_INVERSE_ERRORS || is_adjusted(&a->q) || a->fit->classes->has_empty_class) &&
        is_on_boundary(t);
    if (!a->borrows_variance)
        return LCA_OK;
    SCRATCH(scratch);
    spread of_bch;
    TRY(borrow_variance(ctx, &scratch, owner, given, units, full, a, &of_bch));
    /* No contrast mixes means and coefficients, so their covariances can stay. */
    matrix_copy(matrix_block(a->e.error.covariance, 0, 0, means, means), of_bch.covariance);
    a->e.error.df = fmin(a->e.error.df, of_bch.df);
    return LCA_OK;
}

/* Resamples cannot show the uncertainty of a model that was fitted to other data. */
static lca_status find_bootstrap(lca_context *ctx, arena *memory, targets *t, const sample *units,
                                 const lca_options *options, answer *a) {
    const measurement *step_one = a->fit->classes->step_one;
    SCRATCH(scratch);
    spread sandwich = {0};
    TRY(step_one != NULL && step_one->external
            ? sandwich_variance(ctx, &scratch, t, units, true, &sandwich)
            : drop_unbounded_targets(ctx, t));
    TRY(bootstrap_variance(ctx, memory, units, options, a));
    for (size_t j = 0; j < sandwich.inherited.rows; j++)
        add_scaled(ROW(a->e.error.covariance, j), 1, ROW(sandwich.inherited, j),
                   sandwich.inherited.columns);
    return LCA_OK;
}

static const char *variance_for(const method *how, const lca_options *options) {
    const bool as_published =
        how->id == METHOD_CLASSIFY_ANALYZE && !option_given(options, OPTION_VARIANCE);
    if (as_published || option_is(options, OPTION_VARIANCE, "fixed"))
        return "fixed";
    return option_is(options, OPTION_VARIANCE, "full") ? "full" : "bootstrap";
}

lca_status answer_find_variance(lca_context *ctx, answers *owner, const groundwork *given,
                                targets *t, answer *a) {
    arena *memory = &owner->base.memory;
    const measurement *step_one = given->classes->step_one;
    SCRATCH(scratch);
    sample units;
    TRY(find_units(ctx, &scratch, given, &units));
    TRY(count_fewest_units(ctx, a->fit, &units, &a->fewest_units));
    a->variance = variance_for(a->fit->how, given->options);
    const bool identified = step_one == NULL || step_one->model->unidentified == 0;
    if (!identified || !a->converged || a->fewest_units < 2)
        return spread_unknown(ctx, memory, t->layout.count, &a->e.error);
    if (text_same(a->variance, "bootstrap"))
        TRY(find_bootstrap(ctx, memory, t, &units, given->options, a));
    else
        TRY(find_sandwich(ctx, owner, given, t, &units, text_same(a->variance, "full"), a));
    TRY(support_find(ctx, memory, t, &a->units));
    guard_sparse_cells(t, &a->units, a->e.error.covariance);
    return LCA_OK;
}
