/* The logits of class membership, and the tests that they are 0. */
#include "structural/tables.h"

#include <string.h>

/* Where they were not estimated, the logits follow from the shares. */
static contrast coefficient_of(const estimates *e, size_t k, size_t term) {
    if (e->layout.coefficient_rows > 0)
        return contrast_of(e, coefficient_index(&e->layout, k - 1, term));
    if (term > 0)
        return contrast_difference(effect_on(e, (cell_key){k, term, 0}, LOG_OF),
                                   effect_on(e, (cell_key){0, term, 0}, LOG_OF));
    contrast intercept = {0};
    contrast_add(&intercept, e, mean_index(&e->layout, k, 0, 0), LOG_OF, 1);
    contrast_add(&intercept, e, mean_index(&e->layout, 0, 0, 0), LOG_OF, -1);
    return intercept;
}

void add_coefficient_rows(const estimates *e, const char *method_name, lca_table *table) {
    const question *q = e->q;
    const size_t columns = e->layout.coefficient_rows > 0 ? q->covariates.columns : 1;
    for (size_t k = 1; k < e->layout.classes; k++)
        for (size_t term = 0; term < columns + q->arms - 1; term++) {
            if (method_name != NULL)
                table_text(table, method_name);
            table_number(table, (double)k + 1);
            if (term >= columns)
                table_textf(table, "%s=%s", q->weights->arms.name,
                            q->weights->arms.label[term - columns + 1]);
            else
                table_text(table, term > 0 ? q->covariates.column[term].name : "(intercept)");
            table_inference(table, infer(e, coefficient_of(e, k, term), -INFINITY, INFINITY), true);
        }
}

/* The class whose smallest share is the largest. */
static size_t fullest_class(const estimates *e) {
    size_t fullest = 0;
    double most = -INFINITY;
    for (size_t k = 0; k < e->layout.classes; k++) {
        double least = INFINITY;
        for (size_t arm = 0; arm < e->layout.arms; arm++)
            least = fmin(least, e->value[mean_index(&e->layout, k, arm, 0)]);
        fullest = least > most ? k : fullest;
        most = fmax(most, least);
    }
    return fullest;
}

/* On the shares, where it also holds on the boundary. They sum to 1, so one class is left out: not
 * a sparse one, whose least variance the test would miss. */
static lca_status test_treatment(lca_context *ctx, const estimates *e, contrast *room,
                                 lca_result *result) {
    const size_t left_out = fullest_class(e);
    size_t count = 0;
    for (size_t k = 0; k < e->layout.classes; k++)
        for (size_t arm = 1; k != left_out && arm < e->layout.arms; arm++)
            room[count++] = effect_on(e, (cell_key){k, arm, 0}, AS_ESTIMATED);
    return report_wald_test(ctx, e, room, count, "no effect on any class", result);
}

static lca_status test_columns(lca_context *ctx, const estimates *e, size_t first, size_t end,
                               const char *name, contrast *room, lca_result *result) {
    size_t count = 0;
    for (size_t k = 1; k < e->layout.classes; k++)
        for (size_t term = first; term < end; term++)
            room[count++] = coefficient_of(e, k, term);
    return report_wald_test(ctx, e, room, count, name, result);
}

lca_status report_coefficients(lca_context *ctx, const estimates *e, lca_result *result) {
    const design *d = &e->q->covariates;
    add_coefficient_rows(
        e, NULL, result_table(result, "coefficients", "class:i,term:t,estimate,se,lower,upper,p"));
    SCRATCH(scratch);
    contrast *room = NULL;
    ALLOCATE(ctx, &scratch, room, e->layout.classes * question_predictors(e->q));
    if (e->q->kind == ASK_EFFECT)
        return test_treatment(ctx, e, room, result);
    TRY(test_columns(ctx, e, 1, d->columns, "all covariates", room, result));
    for (size_t first = 1, end = 1; first < d->columns; first = end) {
        while (end < d->columns && strcmp(d->column[end].term, d->column[first].term) == 0)
            end++;
        if (end - first < d->columns - 1)
            TRY(test_columns(ctx, e, first, end, d->column[first].term, room, result));
    }
    return LCA_OK;
}
