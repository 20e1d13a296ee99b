/* The means by class and arm, and the effects on them. */
#include "structural/tables.h"

#include "base/parallel.h"

contrast effect_on(const estimates *e, cell_key at, transform by) {
    contrast c = {0};
    contrast_add(&c, e, mean_index(&e->layout, at.k, at.arm, at.level), by, 1);
    contrast_add(&c, e, mean_index(&e->layout, at.k, 0, at.level), by, -1);
    return c;
}

void table_contrast_name(lca_table *table, const question *q, size_t arm) {
    if (arm == 0)
        table_text(table, NULL);
    else
        table_textf(table, "%s vs %s", q->weights->arms.label[arm], q->weights->arms.label[0]);
}

const char *level_label(const question *q, size_t level) {
    if (!is_categorical(&q->response))
        return NULL;
    return q->response.levels.label[q->response.kind == OUTCOME_BINARY ? 1 : level];
}

static double lowest_mean(const question *q) {
    return means_are_probabilities(q) || q->response.kind == OUTCOME_COUNT ? 0 : -INFINITY;
}

static double highest_mean(const question *q) {
    return means_are_probabilities(q) ? 1 : INFINITY;
}

static inference infer_difference(const estimates *e, cell_key at) {
    return infer(e, effect_on(e, at, AS_ESTIMATED), -highest_mean(e->q), highest_mean(e->q));
}

static void add_mean(lca_table *table, const estimates *e, size_t index) {
    const question *q = e->q;
    const cell_key at = key_of(&e->layout, index);
    table_number(table, (double)at.k + 1);
    table_text(table, q->weights != NULL ? q->weights->arms.label[at.arm] : NULL);
    if (q->kind == ASK_OUTCOME)
        table_text(table, level_label(q, at.level));
    table_inference(table, infer(e, contrast_of(e, index), lowest_mean(q), highest_mean(q)), false);
}

static inference add_ratio(lca_table *table, const estimates *e, cell_key at, transform by,
                           bool meaningful) {
    const inference i =
        infer(e, meaningful ? effect_on(e, at, by) : (contrast){.value = NAN}, -INFINITY, INFINITY);
    const double upper = exp(i.upper);
    table_numbers(table,
                  (const double[]){exp(i.estimate), exp(i.lower), isinf(upper) ? NAN : upper}, 3);
    return i;
}

#define EFFECT_COLUMNS                                                                             \
    "estimate,se,lower,upper,p,ratio,ratio_lower,ratio_upper,odds_ratio,odds_ratio_lower,"         \
    "odds_ratio_upper,log_odds_ratio,log_odds_ratio_se"

static void report_effects(const estimates *e, lca_result *result) {
    const question *q = e->q;
    lca_table *table =
        result_table(result, "effects",
                     q->kind == ASK_OUTCOME ? "class:i,contrast:t,level:t," EFFECT_COLUMNS
                                            : "class:i,contrast:t," EFFECT_COLUMNS);
    for (size_t index = 0; index < e->layout.means; index++) {
        const cell_key at = key_of(&e->layout, index);
        if (at.arm == 0)
            continue;
        table_number(table, (double)at.k + 1);
        table_contrast_name(table, q, at.arm);
        if (q->kind == ASK_OUTCOME)
            table_text(table, level_label(q, at.level));
        table_inference(table, infer_difference(e, at), true);
        add_ratio(table, e, at, LOG_OF, true);
        const inference odds = add_ratio(table, e, at, LOGIT_OF, means_are_probabilities(q));
        table_numbers(table, (const double[]){odds.estimate, odds.se}, 2);
    }
}

static bool is_impossible(const estimates *e, size_t index) {
    return e->value[index] < lowest_mean(e->q) || e->value[index] > highest_mean(e->q) + 1e-12;
}

#define COMPARED_COLUMNS                                                                           \
    "estimate,se,lower,upper,effect,effect_se,effect_lower,effect_upper,effect_p"

void report_comparison(const estimates *e, const char *method_name, lca_result *result) {
    if (e->q->kind == ASK_REGRESSION) {
        add_coefficient_rows(e, method_name,
                             result_table(result, "comparison",
                                          "method:t,class:i,term:t,estimate,se,lower,upper,p"));
        return;
    }
    lca_table *table =
        result_table(result, "comparison",
                     e->q->kind == ASK_OUTCOME ? "method:t,class:i,arm:t,level:t," COMPARED_COLUMNS
                                               : "method:t,class:i,arm:t," COMPARED_COLUMNS);
    for (size_t index = 0; index < e->layout.means; index++) {
        const cell_key at = key_of(&e->layout, index);
        const inference none = {NAN, NAN, NAN, NAN, NAN};
        table_text(table, method_name);
        add_mean(table, e, index);
        table_inference(table, at.arm > 0 ? infer_difference(e, at) : none, true);
        if (is_impossible(e, index))
            result_warn(
                result, "out-of-range",
                "In the comparison, the method %s gives a value outside the possible range.",
                method_name);
    }
}

static lca_status diagnose_means(lca_context *ctx, const estimates *e, lca_result *result) {
    const question *q = e->q;
    const char *what = q->kind != ASK_OUTCOME       ? "share"
                       : means_are_probabilities(q) ? "risk"
                                                    : "mean";
    for (size_t index = 0; index < e->layout.means; index++) {
        const cell_key at = key_of(&e->layout, index);
        const double value = e->value[index];
        TEXT(where);
        text_printf(&where, "class %zu", at.k + 1);
        if (q->weights != NULL)
            text_printf(&where, " in arm '%s'", q->weights->arms.label[at.arm]);
        if (where.failed)
            return OUT_OF_MEMORY(ctx);
        const char *place = where.chars;
        if (isnan(value))
            result_warn(result, "empty-class",
                        "There is no %s for %s, because the class is estimated to be empty there.",
                        what, place);
        else if (is_impossible(e, index))
            result_warn(
                result, "out-of-range",
                "The %s of %s is %.3g, outside the possible range. A correction has overshot; the "
                "method ml without bias correction stays inside.",
                what, place, value);
        else if (value == lowest_mean(q) || (q->kind == ASK_OUTCOME && value == highest_mean(q)))
            result_warn(result, "boundary-estimate",
                        "The %s of %s is estimated at the boundary, %.0f. Its interval is "
                        "approximate, and some ratios are unavailable.",
                        what, place, value);
    }
    return LCA_OK;
}

/* An outcome's intercepts are left to the diagnosis of their means. */
static void diagnose_coefficients(const estimates *e, lca_result *result) {
    const target_layout *l = &e->layout;
    const bool of_outcome = e->q->kind == ASK_OUTCOME;
    const size_t intercepts = of_outcome ? l->classes * l->arms : 1;
    for (size_t j = l->means; j < l->count; j++) {
        const size_t term = (j - l->means) % l->terms;
        if (!isnan(e->value[j]) || (of_outcome && term < intercepts))
            continue;
        const design *d = &e->q->covariates;
        const size_t at = term + 1 - intercepts;
        result_warn(result, "infinite-coefficient",
                    "The term '%s' has a coefficient with no finite estimate, which is left empty: "
                    "%s is estimated not to occur at some values of the covariates. Other "
                    "intervals can then be too narrow. Merge rare levels, or leave a term out.",
                    at < d->columns ? d->column[at].name : e->q->weights->arms.name,
                    of_outcome ? "an outcome" : "a class");
    }
}

static bool an_effect_lacks_its_error(const estimates *e) {
    for (size_t index = 0; index < e->layout.means; index++) {
        const cell_key at = key_of(&e->layout, index);
        const inference effect = at.arm > 0 ? infer_difference(e, at) : (inference){0};
        if (!isnan(effect.estimate) && isnan(effect.se))
            return true;
    }
    return false;
}

static void diagnose_errors(const estimates *e, lca_result *result) {
    size_t unsettled = 0;
    for (size_t j = 0; j < e->layout.count; j++)
        unsettled += !isnan(e->value[j]) && !(AT(e->error.covariance, j, j) > 0);
    if (unsettled > 0)
        result_warn(
            result, "no-standard-error",
            "%zu of %zu estimates have no standard error, and should not be relied on: the "
            "data do not settle them. Common causes are a model that is not identified, and "
            "a class with next to nobody in an arm.",
            unsettled, e->layout.count);
    else if (an_effect_lacks_its_error(e))
        result_warn(result, "no-standard-error",
                    "An effect has no standard error, because its variance was not estimated to be "
                    "positive. With the bias correction, more resamples may help.");
}

/* Trimming and matching have diagnostics of their own, and a row without answers has no class. */
static lca_status count_lost(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *lost) {
    const sample *rows = shared;
    for (size_t row = first; row < end; row++) {
        const exclusion why = rows->left_out[row];
        if (why == NO_TREATMENT || why == NO_CONFOUNDER || why == NO_COVARIATE || why == NO_OUTCOME)
            *lost += sample_frequency(rows, row);
    }
    return checkpoint(ctx);
}

static lca_status diagnose_rows(lca_context *ctx, const sample *rows, lca_result *result) {
    double lost = 0;
    if (rows->frequency != NULL || rows->size < (double)rows->rows)
        TRY(parallel_sum(ctx, rows->rows, 1, count_lost, (void *)rows, &lost));
    if (lost > NOTABLE_MISSING * (lost + rows->size))
        result_warn(result, "rows-left-out",
                    "For lack of a treatment, confounder, covariate or outcome, n = %.10g are left "
                    "out beside the %.10g used. If they differ from the rest, the estimates are "
                    "biased, even in a trial.",
                    lost, rows->size);
    return LCA_OK;
}

lca_status report_step_three(lca_context *ctx, const estimates *e, const lca_options *options,
                             lca_result *result) {
    const bool of_outcome = e->q->kind == ASK_OUTCOME;
    const char *means = of_outcome ? "outcomes" : "arm_shares";
    if (e->q->kind != ASK_REGRESSION && option_wants(options, means, true)) {
        lca_table *table = result_table(result, means,
                                        of_outcome ? "class:i,arm:t,level:t,estimate,se,lower,upper"
                                                   : "class:i,arm:t,estimate,se,lower,upper");
        for (size_t index = 0; index < e->layout.means; index++)
            add_mean(table, e, index);
    }
    if (e->layout.arms > 1 && option_wants(options, "effects", true))
        report_effects(e, result);
    TRY(diagnose_means(ctx, e, result));
    diagnose_coefficients(e, result);
    diagnose_errors(e, result);
    TRY(diagnose_rows(ctx, &e->q->rows, result));
    static const char *const others[] = {"tests", "coefficients", "contrasts", "interaction"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (option_wants(options, others[i], true))
            return (of_outcome ? report_heterogeneity : report_coefficients)(ctx, e, result);
    return LCA_OK;
}
