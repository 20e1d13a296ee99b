/* The table "propensity": the model's coefficients in the data's own units. */
#include "propensity/details.h"

#include "measure/sandwich.h"
#include "numeric/linear.h"

static lca_status weighted_scores(lca_context *ctx, const void *state, const uint32_t *rows,
                                  matrix out) {
    const propensity *p = state;
    TRY(propensity_derivatives(ctx, p, rows, out, (matrix){0}));
    for (size_t i = 0; i < out.rows; i++)
        for (size_t j = 0; j < out.columns; j++)
            AT(out, i, j) *= p->fitted.weight[rows[i]];
    return LCA_OK;
}

/* The inverse information; with sampling weights or clusters, the sandwich times m / (m - 1). */
static lca_status covariance_of(lca_context *ctx, arena *memory, const propensity *p, matrix *out) {
    const matrix bread = p->details->model.inverse_information;
    *out = bread;
    if (!p->fitted.sampled && p->fitted.cluster == NULL)
        return LCA_OK;
    propensity smooth = *p; /* a model keeps its scores even where matching has no use for them */
    smooth.parameters = bread.rows;
    matrix meat, half;
    TRY(matrix_create(ctx, memory, bread.rows, bread.rows, &meat));
    TRY(matrix_create(ctx, memory, bread.rows, bread.rows, &half));
    TRY(matrix_create(ctx, memory, bread.rows, bread.rows, out));
    TRY(influence_covariance(ctx, &p->fitted, weighted_scores, &smooth, meat));
    size_t clusters = 0;
    TRY(count_clusters(ctx, &p->fitted, &clusters));
    const double units = p->fitted.cluster != NULL ? (double)clusters : p->fitted.size;
    multiply(half, 0, 1, bread, AS_IS, meat, AS_IS);
    multiply(*out, 0, units > 1 ? units / (units - 1) : NAN, half, AS_IS, bread, AS_IS);
    return LCA_OK;
}

/* Whether a combination of one arm's coefficients runs off to infinity. */
static bool combination_diverges(const glm *model, size_t logit, const double *combination) {
    double shift = 0, size = 0;
    for (size_t j = 0; j < model->divergence.columns; j++)
        if (coefficient_diverges(model, logit, j)) {
            shift += combination[j] * AT(model->divergence, logit, j);
            size += fabs(combination[j] * AT(model->divergence, logit, j));
        }
    return fabs(shift) > 1e-5 * size;
}

lca_status coefficients_report(lca_context *ctx, const propensity *p, lca_result *result) {
    const glm *model = &p->details->model;
    const size_t columns = p->confounders.columns;
    SCRATCH(scratch);
    matrix covariance, unscale, half;
    TRY(covariance_of(ctx, &scratch, p, &covariance));
    TRY(matrix_create(ctx, &scratch, columns, columns, &unscale));
    TRY(matrix_create(ctx, &scratch, columns, columns, &half));
    design_unscale(&p->confounders, unscale);
    lca_table *table = result_table(result, "propensity", "arm:t,term:t,estimate,se");
    for (size_t logit = 0; logit + 1 < p->arms.levels; logit++) {
        const size_t first = logit * columns;
        multiply(half, 0, 1, unscale, AS_IS,
                 matrix_block(covariance, first, first, columns, columns), AS_IS);
        for (size_t j = 0; j < columns; j++) {
            const double *combination = ROW(unscale, j);
            const bool finite = !combination_diverges(model, logit, combination) &&
                                AT(model->inverse_information, first + j, first + j) > 0;
            table_text(table, p->arms.label[logit + 1]);
            table_text(table, p->confounders.column[j].name);
            table_number(table,
                         finite ? dot(combination, ROW(model->coefficients, logit), columns) : NAN);
            table_number(table, finite ? sqrt(dot(combination, ROW(half, j), columns)) : NAN);
        }
    }
    return result_status(ctx, result);
}
