/* The steps from options to weights, for the data and for a resample. */
#include "propensity/details.h"

#include <string.h>

typedef struct armed_rows {
    const factor *arms;
    const sample *rows;
} armed_rows;

/* Four totals for each arm, so that an addition seldom waits for the one before. */
static lca_status add_to_arms(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sums) {
    const armed_rows *of = shared;
    double total[4][NO_LEVEL + 1] = {{0}};
    for (size_t row = first; row < end; row++)
        total[row % 4][factor_level(of->arms, row)] += of->rows->weight[row];
    for (size_t part = 0; part < 4; part++)
        add_scaled(sums, 1, total[part], of->arms->levels);
    return checkpoint(ctx);
}

lca_status arm_totals(lca_context *ctx, const factor *arms, const sample *rows,
                      double total[MOST_ARMS]) {
    return parallel_sum(ctx, rows->rows, MOST_ARMS, add_to_arms, &(armed_rows){arms, rows}, total);
}

static lca_status require_every_arm(lca_context *ctx, const factor *arms, const sample *rows,
                                    const char *circumstance) {
    uint32_t absent = (1U << arms->levels) - 1;
    for (size_t row = 0; absent != 0 && row < rows->rows; row++)
        if (rows->weight[row] > 0)
            absent &= ~(1U << factor_level(arms, row));
    if (absent != 0)
        return FAIL(ctx, LCA_ERROR_DATA, "no row of the arm '%s' of '%s' is left %s",
                    arms->label[__builtin_ctz(absent)], arms->name, circumstance);
    return LCA_OK;
}

static lca_status leave_out_armless(lca_context *ctx, void *shared, size_t first, size_t end,
                                    double *sums) {
    (void)sums;
    propensity *p = shared;
    for (size_t row = first; row < end; row++)
        if (factor_level(&p->arms, row) == NO_LEVEL)
            sample_leave_out(&p->fitted, row, NO_TREATMENT);
    return checkpoint(ctx);
}

static lca_status read_confounders(lca_context *ctx, arena *memory, const lca_options *options,
                                   propensity *p) {
    const design_request request = {option_text(options, OPTION_CONFOUNDERS),
                                    option_text(options, OPTION_CATEGORICAL), "confounder",
                                    p->details->plan.on_missing};
    TRY(design_create(ctx, memory, &p->fitted, request, &p->confounders));
    for (size_t j = 0; j < p->confounders.predictors; j++)
        if (strcmp(p->confounders.predictor[j].name, p->arms.name) == 0)
            return FAIL(ctx, LCA_ERROR_ARGUMENT, "the treatment '%s' is among its own confounders",
                        p->arms.name);
    return LCA_OK;
}

/* From `fitted` and the scores to `rows` and `weight`. */
static lca_status weigh(lca_context *ctx, arena *memory, propensity *p) {
    const propensity_plan *plan = &p->details->plan;
    ALLOCATE(ctx, memory, p->weight, p->fitted.rows);
    p->details->cap = INFINITY;
    p->rows = p->fitted;
    if (!plan->match && plan->trim == 0)
        return weights_compute(ctx, p);
    TRY(sample_copy(ctx, memory, &p->fitted, &p->rows));
    TRY(plan->match ? match_rows(ctx, memory, p) : weights_compute(ctx, p));
    TRY(require_every_arm(ctx, &p->arms, &p->rows,
                          plan->match ? "after matching; widen 'caliper', or lower 'trim'"
                                      : "after trimming; lower 'trim'"));
    return sample_count(ctx, &p->rows);
}

/* Reads the variables, and leaves the rows that lack one out of a copy of the sample. */
static lca_status read_variables(lca_context *ctx, arena *memory, const lca_options *options,
                                 propensity *p) {
    const propensity_plan *plan = &p->details->plan;
    const sample given = p->fitted;
    TRY(arms_read(ctx, memory, sample_source(&given), option_text(options, OPTION_TREATMENT),
                  option_text(options, OPTION_CONTROL), &p->arms));
    TRY(plan_check_arms(ctx, p));
    const bool loses_rows =
        p->arms.has_missing || plan->on_missing != INCLUDED || plan->origin == FROM_WEIGHTS;
    if (loses_rows)
        TRY(sample_copy(ctx, memory, &given, &p->fitted));
    if (p->arms.has_missing)
        TRY(parallel_rows(ctx, given.rows, leave_out_armless, p));
    TRY(read_confounders(ctx, memory, options, p));
    TRY(outside_read(ctx, memory, options, p));
    return loses_rows ? sample_count(ctx, &p->fitted) : LCA_OK;
}

lca_status propensity_estimate(lca_context *ctx, arena *memory, const sample *rows,
                               const lca_options *options, propensity *out) {
    *out = (propensity){.fitted = *rows};
    TRY(option_require(ctx, options, OPTION_TREATMENT));
    ALLOCATE(ctx, memory, out->details, 1);
    TRY(plan_read(ctx, options, out));
    TRY(read_variables(ctx, memory, options, out));
    TRY(require_every_arm(ctx, &out->arms, &out->fitted,
                          "once the rows that lack a confounder or a weight are left out"));
    TRY(scores_fit(ctx, memory, NULL, out));
    if (out->details->model.separated)
        TRY(separation_judge(ctx, memory, out));
    return weigh(ctx, memory, out);
}

lca_status propensity_refit(lca_context *ctx, arena *memory, const propensity *original,
                            const sample *resample, propensity *out) {
    *out = (propensity){
        .arms = original->arms, .confounders = original->confounders, .target = original->target};
    ALLOCATE(ctx, memory, out->details, 1);
    out->details->plan = original->details->plan;
    TRY(sample_copy(ctx, memory, resample, &out->fitted));
    for (size_t row = 0; row < resample->rows; row++)
        if (original->fitted.left_out[row] != INCLUDED)
            sample_leave_out(&out->fitted, row, original->fitted.left_out[row]);
    TRY(sample_count(ctx, &out->fitted));
    TRY(require_every_arm(ctx, &out->arms, &out->fitted, "in the resample"));
    const glm *start = &original->details->model, *model = &out->details->model;
    TRY(scores_fit(ctx, memory, start->separated ? NULL : start->coefficients.at, out));
    if (model->separated && model->loglik > -1e-6 * out->fitted.size)
        return FAIL(ctx, LCA_ERROR_DATA, "the confounders separate the arms of the resample");
    return weigh(ctx, memory, out);
}

double propensity_population_weight(const propensity *p, size_t row) {
    if (p->rows.weight[row] == 0)
        return 0;
    if (p->target == ESTIMAND_OVERLAP)
        return p->weight[row];
    return p->target == ESTIMAND_ATE || factor_level(&p->arms, row) != 0;
}
