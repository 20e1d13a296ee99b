/* The one-step model with covariates on class membership, as the analysis "fit" reports it. */
#include "analysis/covariate_fit.h"

#include "analysis/measurement_report.h"
#include "analysis/stepwise.h"
#include "base/limits.h"
#include "structural/tables.h"

/* The joint fit as a measurement: its items, with the class shares averaged over its rows. */
static lca_status measure_jointly(lca_context *ctx, const answer *a, measurement *joint,
                                  lca_model **model) {
    SCRATCH(scratch);
    pass p;
    joint->rows = a->q.rows;
    joint->items = a->fit->classes->step_one->items;
    joint->m = a->fit->m;
    TRY(pass_at(ctx, &scratch, &a->fit->m, a->fit->x, &p));
    joint->loglik = p.loglik;
    TRY(density_at(ctx, &joint->base.memory, &a->fit->m, a->fit->x, &joint->d));
    return model_from_density(ctx, &joint->d, a->e.value, model);
}

/* An average varies with the covariates too, which only step three's sandwich allows for. */
static void fill_share_errors(const estimates *e, lca_result *result) {
    if (lca_result_table(result, "shares") == NULL)
        return;
    enum { SE = 2, LOWER, UPPER };
    lca_table *table = result_table(result, "shares", NULL);
    for (size_t k = 0; table != NULL && k < e->layout.classes; k++) {
        const inference share = infer(e, contrast_of(e, k), 0, 1);
        table_number_cells(table, SE)[k] = share.se;
        table_number_cells(table, LOWER)[k] = share.lower;
        table_number_cells(table, UPPER)[k] = share.upper;
    }
}

static lca_status report(lca_context *ctx, const answer *a, measurement *joint, lca_model *model,
                         const lca_options *options, lca_result *result) {
    double entropy = 0;
    TRY(posterior_entropy(ctx, &joint->d, &entropy));
    model->record = a->fit->classes->step_one->model->record;
    model->record.size = joint->rows.size;
    model->record.loglik = joint->loglik;
    model->record.entropy = relative_entropy(entropy, joint->m.size, model->classes);
    model->record.converged = a->fit->converged;
    model->record.collapsed = a->fit->collapsed;
    model->record.with_covariates = true;
    TRY(model_finish(ctx, model));
    joint->model = model;
    TRY(report_measurement(ctx, joint, options, result));
    fill_share_errors(&a->e, result);
    design_report(&a->q.covariates, "covariate", result);
    support_report(&a->units, &a->q, result);
    return report_step_three(ctx, &a->e, options, result);
}

/* Reports the fit unless its classes have left the order of their shares; then gives step one's
 * model in the order that they need. */
static lca_status fit_from(lca_context *ctx, const measurement *step_one,
                           const lca_options *options, bool may_reorder, lca_result *result,
                           lca_model **reordered) {
    method how = methods[METHOD_ONE_STEP];
    how.redefines = true;
    const method_choice one_step = {.count = 1, .how = {&how}};
    RELEASED stepwise *run = NULL;
    RELEASED lca_model *model = NULL;
    TRY(stepwise_run(ctx, ASK_REGRESSION, step_one, options, &one_step, result, &run));
    const answer *a = &run->found->of[0];

    RELEASED measurement *joint = NULL;
    CREATE_HANDLE(ctx, joint, NULL);
    TRY(measure_jointly(ctx, a, joint, &model));
    size_t order[MOST_CLASSES];
    order_by_share(model->share, model->classes, order);
    for (size_t k = 0; may_reorder && k < model->classes; k++)
        if (order[k] != k) {
            TRY(model_pick_classes(ctx, step_one->model, order, model->classes, reordered));
            return model_finish(ctx, *reordered);
        }
    return report(ctx, a, joint, model, options, result);
}

lca_status report_covariate_fit(lca_context *ctx, const measurement *step_one,
                                const lca_options *options, lca_result *result) {
    RELEASED lca_model *reordered = NULL;
    RELEASED measurement *again = NULL;
    RELEASED lca_options *robust = NULL;
    if (option_is(options, OPTION_INFORMATION, "observed"))
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "with covariates all standard errors are robust, so the option information "
                    "cannot be observed");
    TRY(options_copy(ctx, options, &robust));
    TRY(options_set(ctx, robust, OPTION_INFORMATION, "robust"));
    TRY(fit_from(ctx, step_one, robust, true, result, &reordered));
    if (reordered == NULL)
        return LCA_OK;
    TRY(measurement_of_model(ctx, step_one->rows.data, reordered, options, NULL, &again));
    return fit_from(ctx, again, robust, false, result, NULL);
}
