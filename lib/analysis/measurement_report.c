#include "analysis/measurement_report.h"

#include "classify/classification.h"
#include "classify/posterior_table.h"
#include "measure/fit_statistics.h"
#include "measure/residuals.h"

bool wants_any(const lca_options *options, const char *const *tables, bool usual) {
    while (*tables != NULL && !option_wants(options, *tables, usual))
        tables++;
    return *tables != NULL;
}

static void add_estimates(const measurement *me, const standard_errors *errors,
                          const lca_options *options, lca_result *result) {
    const lca_model *model = me->model;
    const text_list no_keys = {0};
    for (size_t k = 0; option_wants(options, "shares", true) && k < model->classes; k++) {
        lca_table *table = result_table(result, "shares", "class:i,share,se,lower,upper");
        table_number(table, (double)k + 1);
        add_share_estimate(table, errors, 0, k, measurement_share(me, k));
    }
    result_copy_table(result, lca_result_table(model->result, "items"));
    const bool profiles = option_wants(options, "profiles", true);
    const bool means = option_wants(options, "means", true);
    const bool parameters = option_wants(options, "item_parameters", true);
    for (size_t j = 0; j < model->items; j++) {
        if (profiles)
            add_profiles(result_table(result, "profiles", PROFILE_COLUMNS), no_keys, model, j,
                         errors);
        if (means)
            add_means(result_table(result, "means", MEAN_COLUMNS), no_keys, model, j, errors);
        if (parameters)
            add_item_parameters(result_table(result, "item_parameters", ITEM_PARAMETER_COLUMNS),
                                model, j, errors);
    }
}

static lca_status add_classification(lca_context *ctx, const measurement *me,
                                     const lca_options *options, lca_result *result) {
    RELEASED classification *assigned = NULL;
    TRY(classification_create(ctx, me, option_is(options, OPTION_ASSIGNMENT, "modal"), &assigned));
    return classification_report(ctx, assigned, options, result);
}

static lca_status report_with_errors(lca_context *ctx, const measurement *me,
                                     const standard_errors *errors, const lca_options *options,
                                     lca_result *result) {
    static const char *const step_two[] = {"error_matrix", "classification", NULL};
    result_set_model(result, me->model);
    result_copy_table(result, lca_result_table(me->model->result, "diagnostics"));
    sample_report(&me->rows, result);
    if (me->external)
        result_note(result, "external-model",
                    "The model comes from other data. The fit statistics describe these rows, and "
                    "count only the class shares as parameters; the items are taken as known.");
    if (count_infinite_effects(me->model) > 0)
        result_note(
            result, "infinite-coefficient",
            "In the %zu-class model, some classes hardly overlap on an ordinal item, so that class "
            "effects (%zu in all) are infinite and left empty. Standard errors take "
            "probabilities of 0 as known; the option prior keeps estimates off the boundary.",
            me->m.classes, count_infinite_effects(me->model));
    add_estimates(me, errors, options, result);
    if (option_wants(options, "residuals", true))
        TRY(report_residuals(ctx, me, option_wants(options, "residuals", false), result));
    if (wants_any(options, step_two, true))
        TRY(add_classification(ctx, me, options, result));
    if (option_wants(options, "posterior", false))
        TRY(report_posteriors(ctx, &me->d, &me->rows, &me->rows, options, result));
    return LCA_OK;
}

static const char *const with_errors[] = {"shares", "profiles", "means", "item_parameters", NULL};

bool names_standard_errors(const lca_options *options) {
    return wants_any(options, with_errors, false);
}

/* Errors that nobody asked for by name must not cost the fit. */
static lca_status find_errors(lca_context *ctx, arena *memory, const measurement *me,
                              const lca_options *options, lca_result *result,
                              standard_errors *out) {
    const bool named = names_standard_errors(options);
    const lca_status status = standard_errors_create(ctx, memory, me, options, named, result, out);
    if (named || status != LCA_ERROR_LIMIT)
        return status;
    *out = (standard_errors){0};
    result_note(result, "table-skipped", "Standard errors were skipped, since %s.",
                lca_context_message(ctx));
    return LCA_OK;
}

lca_status report_step_one_tables(lca_context *ctx, const measurement *me,
                                  const lca_options *options, lca_result *result) {
    SCRATCH(scratch);
    standard_errors errors = {0};
    if (wants_any(options, with_errors, true))
        TRY(find_errors(ctx, &scratch, me, options, result, &errors));
    return report_with_errors(ctx, me, &errors, options, result);
}

lca_status report_measurement(lca_context *ctx, const measurement *me, const lca_options *options,
                              lca_result *result) {
    if (option_wants(options, "fit", true))
        TRY(report_fit(ctx, me, result));
    return report_step_one_tables(ctx, me, options, result);
}
