/* Scores and weights that were estimated elsewhere. */
#include "propensity/details.h"

static lca_status check_scores(lca_context *ctx, void *shared, size_t first, size_t end,
                               double *sums) {
    (void)sums;
    const propensity *p = shared;
    const numeric *score = p->details->plan.outside;
    for (size_t row = first; row < end; row++) {
        if (p->fitted.weight[row] == 0)
            continue;
        double sum = 0;
        for (size_t c = 0; c + 1 < p->arms.levels; c++) {
            const double value = numeric_at(&score[c], row);
            if (!(value > 0 && value < 1))
                return FAIL(ctx, LCA_ERROR_DATA,
                            "the score '%s' is %s in row %zu; scores must lie strictly between 0 "
                            "and 1",
                            score[c].name, isnan(value) ? "missing" : "out of range", row + 1);
            sum += value;
        }
        if (sum >= 1)
            return FAIL(ctx, LCA_ERROR_DATA,
                        "the scores in row %zu sum to 1 or more, which leaves none for the control",
                        row + 1);
    }
    return LCA_OK;
}

static lca_status check_weights(lca_context *ctx, void *shared, size_t first, size_t end,
                                double *sums) {
    (void)sums;
    propensity *p = shared;
    const numeric *weight = p->details->plan.outside;
    for (size_t row = first; row < end; row++) {
        if (p->fitted.weight[row] == 0)
            continue;
        const double value = numeric_at(weight, row);
        if (!(value >= 0))
            return FAIL(ctx, LCA_ERROR_DATA, "the propensity weight '%s' is %s in row %zu",
                        weight->name, isnan(value) ? "missing" : "negative", row + 1);
        if (value == 0)
            sample_leave_out(&p->fitted, row, ZERO_WEIGHT);
    }
    return LCA_OK;
}

lca_status outside_read(lca_context *ctx, arena *memory, const lca_options *options,
                        propensity *p) {
    propensity_plan *plan = &p->details->plan;
    /* Codes for missing answers do not apply: 9 is a fine weight. */
    const source from = {.data = p->fitted.data, .weight = p->fitted.weight};
    if (plan->origin != FROM_SCORES && plan->origin != FROM_WEIGHTS)
        return LCA_OK;
    numeric *outside;
    ALLOCATE(ctx, memory, outside, p->arms.levels);
    plan->outside = outside;
    if (plan->origin == FROM_WEIGHTS) {
        TRY(numeric_read(ctx, memory, from, option_text(options, OPTION_IPW), "propensity weight",
                         outside));
        return parallel_rows(ctx, p->fitted.rows, check_weights, p);
    }
    text_list names;
    TRY(column_list_expand(ctx, memory, option_text(options, OPTION_SCORES), from.data->names,
                           from.data->count, &names));
    if (names.count + 1 != p->arms.levels)
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "the option 'scores' needs one column for each arm but the control '%s', which "
                    "makes %zu, not %zu",
                    p->arms.label[0], p->arms.levels - 1, names.count);
    for (size_t c = 0; c < names.count; c++)
        TRY(numeric_read(ctx, memory, from, names.item[c], "score", &outside[c]));
    return parallel_rows(ctx, p->fitted.rows, check_scores, p);
}
