/* Step two's tables and diagnostics. */
#include "classify/classification.h"

#include "base/limits.h"
#include "numeric/linear.h"

static void add_error_matrix(const classification *c, lca_result *result) {
    lca_table *table = result_table(result, "error_matrix", "class:i,assigned:i,probability");
    for (size_t k = 0; k < c->classes; k++)
        for (size_t s = 0; s < c->classes; s++)
            table_numbers(table,
                          (const double[]){(double)k + 1, (double)s + 1, AT(c->errors, k, s)}, 3);
}

static void add_average_posteriors(const classification *c, lca_result *result) {
    lca_table *table =
        result_table(result, "classification", "assigned:i,n,class:i,average_posterior");
    for (size_t s = 0; s < c->classes; s++) {
        double size = 0;
        for (size_t k = 0; k < c->classes; k++)
            size += AT(c->by_mode, s, k);
        const bool whole = fabs(size - round(size)) < 1e-11 * size;
        for (size_t k = 0; k < c->classes; k++) {
            const double row[] = {(double)s + 1, whole ? round(size) : size, (double)k + 1,
                                  AT(c->by_mode, s, k) / size};
            table_numbers(table, row, 4);
        }
    }
}

static lca_status diagnose(lca_context *ctx, const classification *c, lca_result *result) {
    SCRATCH(scratch);
    matrix copy;
    double singular[MOST_CLASSES];
    TRY(matrix_clone(ctx, &scratch, c->errors, &copy));
    TRY(singular_values(ctx, copy, singular));
    const measurement *one = c->step_one;
    double entropy = one != NULL ? one->model->record.entropy : NAN;
    if (one != NULL && one->external) {
        TRY(posterior_entropy(ctx, &one->d, &entropy));
        entropy = relative_entropy(entropy, one->m.size, c->classes);
    }
    if (entropy < 0.3 || singular[c->classes - 1] < 0.1)
        result_warn(result, "indistinct-classes",
                    "The items barely tell the classes apart: the classification-error matrix is "
                    "nearly singular (smallest singular value %.2g). Estimates that relate the "
                    "classes to other variables are unstable. Use better items or fewer classes.",
                    singular[c->classes - 1]);
    else if (entropy < 0.5)
        result_note(result, "indistinct-classes",
                    "The classes overlap much (entropy %.2f). In small samples, their relations to "
                    "other variables then tend to be underestimated.",
                    entropy);
    if (one != NULL && one->external)
        result_note(result, "external-model",
                    "The model was not fitted to exactly these rows. Its item parameters are kept, "
                    "and its class shares are estimated again.");
    return LCA_OK;
}

lca_status classification_report(lca_context *ctx, const classification *c,
                                 const lca_options *options, lca_result *result) {
    if (option_wants(options, "error_matrix", true))
        add_error_matrix(c, result);
    if (option_wants(options, "classification", true))
        add_average_posteriors(c, result);
    result_setting(result, "assignment", c->modal ? "modal" : "proportional");
    return diagnose(ctx, c, result);
}
