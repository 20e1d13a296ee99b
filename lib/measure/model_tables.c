#include "measure/model_tables.h"

void model_item_moments(const lca_model *model, size_t j, size_t k, double *mean, double *sd) {
    const item *it = &model->item[j];
    if (it->kind == ITEM_CONTINUOUS) {
        *mean = model_means(model, j)[k];
        *sd = sqrt(model_variances(model, j)[k]);
        return;
    }
    double centre = 0, variance = 0;
    for (size_t r = 0; r < it->levels; r++)
        centre += AT(model->probability[j], r, k) * it->value[r];
    for (size_t r = 0; r < it->levels; r++)
        variance += AT(model->probability[j], r, k) * pow(it->value[r] - centre, 2);
    *mean = centre;
    *sd = sqrt(variance);
}

static void describe_fit(const lca_model *model, lca_result *result) {
    const fit_record *r = &model->record;
    const double parameters = (double)model_free_parameters(model);
    const double loglik = r->size > 0 ? r->loglik : NAN;
    const double row[] = {(double)model->classes,
                          r->size,
                          parameters,
                          loglik,
                          -2 * loglik + 2 * parameters,
                          -2 * loglik + log(r->size) * parameters,
                          r->size > 0 ? r->entropy : NAN,
                          (double)r->starts,
                          (double)r->replicated,
                          r->converged};
    table_numbers(result_table(result, "fit",
                               "classes:i,n,parameters:i,loglik,aic,bic,entropy,starts:i,"
                               "replicated:i,converged:i"),
                  row, sizeof row / sizeof *row);

    lca_table *shares = result_table(result, "shares", "class:i,share");
    for (size_t k = 0; k < model->classes; k++)
        table_numbers(shares, (const double[]){(double)k + 1, model->share[k]}, 2);
}

static void describe_items(const lca_model *model, lca_result *result) {
    lca_table *items = result_table(result, "items", "item:t,kind:t,levels:i");
    lca_table *profiles = result_table(result, "profiles", "item:t,level:t,class:i,probability");
    lca_table *means = result_table(result, "means", "item:t,class:i,mean,sd");
    for (size_t j = 0; j < model->items; j++) {
        const item *it = &model->item[j];
        table_text(items, it->name);
        table_text(items, item_kind_name(it->kind));
        table_number(items, it->kind == ITEM_CONTINUOUS ? NAN : (double)it->levels);
        for (size_t r = 0; r < it->levels; r++)
            for (size_t k = 0; k < model->classes; k++) {
                table_text(profiles, it->name);
                table_text(profiles, it->label[r]);
                table_number(profiles, (double)k + 1);
                table_number(profiles, AT(model->probability[j], r, k));
            }
        for (size_t k = 0; it->kind != ITEM_NOMINAL && k < model->classes; k++) {
            double row[3] = {(double)k + 1};
            model_item_moments(model, j, k, &row[1], &row[2]);
            table_text(means, it->name);
            table_numbers(means, row, 3);
        }
    }
}

static void diagnose_search(const lca_model *model, lca_result *result) {
    const fit_record *r = &model->record;
    const size_t classes = model->classes;
    if (!r->converged)
        result_warn(result, "not-converged",
                    "The %zu-class model did not converge. Allow more iterations, or fit fewer "
                    "classes.",
                    classes);
    if (classes > 1 && r->starts > 1 && r->replicated < 2)
        result_warn(result, "not-replicated",
                    "Only 1 of %zu starts reached the best %zu-class fit, so a better one may "
                    "exist. Use more starts, or fewer classes.",
                    r->starts, classes);
    if (r->collapsed)
        result_warn(result, "collapsed",
                    "In every start of the %zu-class model, the variance of a continuous item "
                    "collapsed in a class. Use equal variances or fewer classes, or treat items "
                    "with many ties as ordinal.",
                    classes);
    else if (r->discarded > 0)
        result_note(result, "starts-discarded",
                    "%zu of %zu starts of the %zu-class model were discarded because a variance "
                    "collapsed.",
                    r->discarded, r->starts, classes);
    if (r->with_covariates)
        result_note(
            result, "covariates-not-saved",
            "The model was fitted with covariates, which enter that fit's own posteriors. Once "
            "saved, it keeps the items and the average class shares, and scores rows from their "
            "items alone.");
}

static void diagnose_estimates(const lca_model *model, lca_result *result) {
    if (model->unidentified > 0)
        result_warn(result, "not-identified",
                    "The %zu-class model is not identified: these items settle only %zu of its %zu "
                    "parameters, so other estimates fit equally well. Use fewer classes or more "
                    "items.",
                    model->classes, model_free_parameters(model) - model->unidentified,
                    model_free_parameters(model));
    size_t at_zero = 0;
    for (size_t j = 0; j < model->items; j++)
        for (size_t i = 0; i < model->probability[j].rows * model->classes; i++)
            at_zero += model->item[j].kind == ITEM_NOMINAL &&
                       model->probability[j].at[i] < BOUNDARY_PROBABILITY;
    if (at_zero > 0)
        result_note(result, "boundary-items",
                    "In the %zu-class model, %zu item %s estimated as 0. Standard errors take such "
                    "values as known; the option prior keeps estimates off the boundary.",
                    model->classes, at_zero, at_zero == 1 ? "probability is" : "probabilities are");
}

void model_describe(const lca_model *model, lca_result *result) {
    describe_fit(model, result);
    describe_items(model, result);
    if (model->record.size > 0)
        diagnose_search(model, result);
    diagnose_estimates(model, result);
}
