/* One sample of a study, analysed through the same call that a user makes. */
#include "analysis/study.h"

#include "measure/scorer.h"
#include "numeric/assignment.h"
#include <math.h>
#include <string.h>

/* A small sample may lack a level, whose fitted probability is then 0. */
static double profile_distance(const lca_model *truth, size_t k, const lca_model *fitted,
                               size_t l) {
    double sum = 0;
    for (size_t j = 0; j < truth->items; j++)
        for (size_t r = 0; r < truth->item[j].levels; r++) {
            const int level = item_find_level(&fitted->item[j], truth->item[j].label[r]);
            const double estimate = level >= 0 ? AT(fitted->probability[j], (size_t)level, l) : 0;
            sum += pow(estimate - AT(truth->probability[j], r, k), 2);
        }
    return sum;
}

/* fitted_as[k] becomes the class of `fitted` that stands for class k of `truth`: the permutation
 * with the least sum of squared differences between response probabilities. */
static void match_true_classes(const lca_model *truth, const lca_model *fitted,
                               size_t fitted_as[DESIGN_CLASSES]) {
    double cells[DESIGN_CLASSES * DESIGN_CLASSES];
    const matrix distance = matrix_of(cells, DESIGN_CLASSES, DESIGN_CLASSES);
    for (size_t k = 0; k < DESIGN_CLASSES; k++)
        for (size_t l = 0; l < DESIGN_CLASSES; l++)
            AT(distance, k, l) = profile_distance(truth, k, fitted, l);
    cheapest_assignment(distance, fitted_as);
}

/* From the table "comparison" if `method` is given, else from "effects". */
static finding read_finding(const lca_result *result, const char *method, size_t k) {
    static const char *const columns[][4] = {
        {"estimate", "se", "lower", "upper"},
        {"effect", "effect_se", "effect_lower", "effect_upper"}};
    const char *name = method != NULL ? "comparison" : "effects";
    const char *const *of = columns[method != NULL];
    const lca_table *table = lca_result_table(result, name);
    const int32_t method_column = lca_table_column_index(table, "method");
    for (int64_t row = 0; row < lca_table_rows(table); row++) {
        const finding f = {lca_result_number(result, name, of[0], row),
                           lca_result_number(result, name, of[1], row),
                           lca_result_number(result, name, of[2], row),
                           lca_result_number(result, name, of[3], row),
                           lca_result_number(result, "tests", "p", 0)};
        if (!isnan(f.estimate) && lca_result_number(result, name, "class", row) == (double)k + 1 &&
            (method == NULL || strcmp(lca_table_text(table, method_column, row), method) == 0))
            return f;
    }
    return (finding){NAN, NAN, NAN, NAN, NAN};
}

typedef struct replicate {
    const protocol *plan;
    const population *from;
    const lca_data *data;
    lca_options *options;
    lca_result *notes;
} replicate;

/* Runs either one method or all of them. `*failed` tells that the analysis gave nothing. */
static lca_status analyse(lca_context *ctx, const replicate *r, text_list methods, finding *found,
                          bool *failed) {
    const bool outcome = r->from->outcome != NULL, several = methods.count > 1;
    const char *method = several ? r->plan->method_list : methods.item[0];
    TRY(options_set(ctx, r->options, OPTION_METHOD, method));
    TRY(options_set(ctx, r->options, OPTION_TABLES,
                    several   ? "comparison"
                    : outcome ? "effects,tests"
                              : "effects"));
    RELEASED lca_result *result = NULL;
    RELEASED lca_model *fitted = NULL;
    size_t fitted_as[DESIGN_CLASSES] = {0};
    const lca_status status =
        lca_analysis_run(ctx, outcome ? "outcome" : "effect", r->data, r->options, &result);
    *failed = status == LCA_ERROR_DATA || status == LCA_ERROR_NUMERIC;
    if (*failed && r->notes != NULL && !several)
        result_note(r->notes, "failed-samples", "In the first sample with a failure, %s said: %s.",
                    method, lca_context_message(ctx));
    if (!*failed) {
        TRY(status);
        TRY(lca_result_model(ctx, result, &fitted));
        match_true_classes(r->from->model, fitted, fitted_as);
    }
    for (size_t m = 0; m < methods.count; m++)
        for (size_t k = 0; k < r->plan->classes; k++)
            *found++ = read_finding(result, several ? methods.item[m] : NULL,
                                    fitted_as[r->plan->first_class + k]);
    return LCA_OK;
}

lca_status study_replicate(lca_context *ctx, const protocol *plan, const population *p,
                           uint64_t seed, size_t rows, finding *found, lca_result *notes) {
    RELEASED lca_data *data = NULL;
    RELEASED lca_options *options = NULL;
    char digits[NUMBER_TEXT_SIZE];
    number_to_text((double)seed, digits);
    TRY(population_draw(ctx, p, seed, rows, &data));
    TRY(options_copy(ctx, plan->options, &options));
    TRY(options_set(ctx, options, OPTION_SEED, digits));
    const replicate r = {plan, p, data, options, notes};

    /* A comparison shares step one. But it has a heterogeneity test for its first method only, and
     * one method's failure must not count against the others. */
    bool failed = false;
    if (plan->methods.count > 1 && p->outcome == NULL && notes == NULL) {
        TRY(analyse(ctx, &r, plan->methods, found, &failed));
        if (!failed)
            return LCA_OK;
    }
    for (size_t m = 0; m < plan->methods.count; m++)
        TRY(analyse(ctx, &r, (text_list){plan->methods.item + m, 1}, found + m * plan->classes,
                    &failed));
    return LCA_OK;
}
