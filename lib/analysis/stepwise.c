#include "analysis/stepwise.h"

#include "analysis/analysis.h"
#include "analysis/early_limit.h"
#include "classify/posterior_table.h"
#include "measure/uncertainty.h"

static lca_status weigh(lca_context *ctx, arena *memory, groundwork *given) {
    if (given->kind != ASK_EFFECT && !option_given(given->options, OPTION_TREATMENT)) {
        if (propensity_requested(given->options) || option_given(given->options, OPTION_CONTROL))
            return option_require(ctx, given->options, OPTION_TREATMENT);
        return LCA_OK;
    }
    /* The weights must balance the rows that the outcome is known for. */
    if (given->kind == ASK_OUTCOME) {
        sample *rows = NULL;
        ALLOCATE(ctx, memory, rows, 1);
        TRY(sample_copy(ctx, memory, given->rows, rows));
        TRY(sample_require_value(ctx, rows, option_text(given->options, OPTION_OUTCOME),
                                 NO_OUTCOME));
        given->rows = rows;
    }
    propensity *weights = NULL;
    ALLOCATE(ctx, memory, weights, 1);
    given->weights = weights;
    return propensity_estimate(ctx, memory, given->rows, given->options, weights);
}

lca_status stepwise_run(lca_context *ctx, question_kind kind, const measurement *step_one,
                        const lca_options *options, const method_choice *choice, lca_result *notes,
                        stepwise **out) {
    RELEASED stepwise *run = NULL;
    RELEASED classification *classes = NULL;
    RELEASED answers *found = NULL;
    CREATE_HANDLE(ctx, run, NULL);
    TRY(classification_create(ctx, step_one, option_is(options, OPTION_ASSIGNMENT, "modal"),
                              &classes));
    TRY(handle_keep(ctx, run, classes));
    groundwork *given = &run->given;
    *given =
        (groundwork){.kind = kind, .classes = classes, .rows = &classes->rows, .options = options};
    TRY(weigh(ctx, &run->base.memory, given));
    if (choice != NULL)
        given->choice = *choice;
    else
        TRY(choose_methods(ctx, kind, classes, given->weights, options, notes, &given->choice));
    TRY(answers_find(ctx, given, &found));
    TRY(handle_keep(ctx, run, found));
    run->found = found;
    *out = handle_retain(run);
    return LCA_OK;
}

static lca_status report(lca_context *ctx, const stepwise *run, lca_result *result) {
    const groundwork *given = &run->given;
    const lca_options *options = given->options;
    const measurement *step_one = given->classes->step_one;
    result_set_model(result, step_one->model);
    result_copy(result, step_one->model->result);
    /* Classify-analyze makes its own, modal, assignment. */
    const structure *fit = run->found->of[0].fit;
    TRY(classification_report(
        ctx, fit->how->source == BY_ASSIGNMENT ? fit->classes : given->classes, options, result));
    if (given->weights != NULL)
        TRY(propensity_report(ctx, given->weights, options, result));
    if (given->kind == ASK_OUTCOME && option_given(options, OPTION_CONFOUNDERS) &&
        option_wants(options, "class_balance", true))
        TRY(propensity_report_by_class(ctx, given->weights, given->classes->classes,
                                       classification_posteriors, given->classes, result));
    TRY(answers_report(ctx, run->found, options, result));
    if (option_wants(options, "posterior", false))
        TRY(report_posteriors(ctx, &step_one->d, &step_one->rows, &run->found->of[0].q.rows,
                              options, result));
    return LCA_OK;
}

/* Classify-analyze has the variance fixed unless one is given. */
static bool needs_step_one_information(const lca_options *options) {
    return option_is(options, OPTION_VARIANCE, "full") &&
           (option_given(options, OPTION_VARIANCE) ||
            !text_same(option_text(options, OPTION_METHOD), "classify-analyze"));
}

static lca_status analyse(lca_context *ctx, question_kind kind, option_id required,
                          const lca_data *data, const lca_options *options, lca_result *result) {
    RELEASED stepwise *run = NULL;
    TRY(option_require(ctx, options, required));
    if (needs_step_one_information(options))
        TRY(check_information_early(ctx, data, options));
    if (wants_imputation(options)) {
        TRY(stepwise_run_imputed(ctx, kind, data, options, result, &run));
    } else {
        RELEASED measurement *step_one = NULL;
        SCRATCH(scratch);
        uncertainty_memo memo = {&scratch, NULL};
        TRY(measurement_obtain(ctx, data, options, &step_one));
        step_one->memo = &memo;
        TRY(stepwise_run(ctx, kind, step_one, options, NULL, result, &run));
        step_one->memo = NULL;
    }
    return report(ctx, run, result);
}

lca_status analyse_effect(lca_context *ctx, const lca_data *data, const lca_options *options,
                          lca_result *result) {
    return analyse(ctx, ASK_EFFECT, OPTION_TREATMENT, data, options, result);
}

lca_status analyse_regress(lca_context *ctx, const lca_data *data, const lca_options *options,
                           lca_result *result) {
    return analyse(ctx, ASK_REGRESSION, OPTION_COVARIATES, data, options, result);
}

lca_status analyse_outcome(lca_context *ctx, const lca_data *data, const lca_options *options,
                           lca_result *result) {
    return analyse(ctx, ASK_OUTCOME, OPTION_OUTCOME, data, options, result);
}
