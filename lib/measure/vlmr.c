/* The likelihood ratio tends to a sum of chi-squares weighted by the eigenvalues of B D (Vuong
 * 1989), where B is the covariance of both models' scores and D holds, block by block, the larger
 * model's covariance and minus the smaller's. With B = R R' they are those of the symmetric R' D R.
 */
#include "measure/vlmr.h"

#include "measure/fit_statistics.h"
#include "measure/score_covariance.h"
#include "numeric/distribution.h"
#include "numeric/linear.h"

/* The two models share directions, so B is singular or nearly so. */
#define RIDGE 1e-10

static bool take_root(matrix products) {
    for (size_t i = 0; i < products.rows; i++)
        AT(products, i, i) = AT(products, i, i) * (1 + RIDGE) + 1e-300;
    if (!cholesky(products))
        return false;
    for (size_t i = 0; i < products.rows; i++)
        for (size_t j = i + 1; j < products.rows; j++)
            AT(products, i, j) = 0;
    return true;
}

/* Adds one model's part of R' D R, given its rows of R. Its robust covariance is V R R' V, and
 * `*effect` the mean design effect of its parameters. */
static lca_status add_part(lca_context *ctx, const uncertainty *u, matrix root, double sign,
                           matrix out, double *effect) {
    SCRATCH(scratch);
    matrix turned, solved, part, square;
    TRY(matrix_create(ctx, &scratch, root.columns, root.rows, &turned));
    TRY(matrix_create(ctx, &scratch, root.rows, root.columns, &solved));
    TRY(matrix_create(ctx, &scratch, root.columns, root.columns, &part));
    matrix_transpose(turned, root);
    TRY(inverse_apply(ctx, &u->of_information, turned));
    matrix_transpose(solved, turned);
    add_symmetric_product(part, root, solved);
    TRY(matrix_create(ctx, &scratch, root.columns, root.columns, &square));
    add_symmetric_product(square, part, part);
    *effect = 0;
    for (size_t i = 0; i < part.rows; i++) {
        add_scaled(ROW(out, i), sign, ROW(square, i), part.columns);
        *effect += AT(part, i, i) / (double)root.rows;
    }
    return LCA_OK;
}

/* Mplus takes the robust covariances. They count the effect of a sampling design twice, so it is
 * divided out once, as the smaller model measures it. The ordinary covariances of Vuong's theorem
 * would reject a true model about twice as often. */
static lca_status find_weights(lca_context *ctx, const sample *rows, const uncertainty *larger,
                               const uncertainty *smaller, double *weight, bool *found) {
    SCRATCH(scratch);
    const size_t first = larger->at.count, width = first + smaller->at.count;
    matrix root, symmetric;
    TRY(score_covariance(ctx, &scratch, rows, (mixture_stack){{&larger->at, &smaller->at}, 2},
                         &root));
    *found = take_root(root);
    if (!*found)
        return LCA_OK;
    TRY(matrix_create(ctx, &scratch, width, width, &symmetric));
    double effect = 0;
    TRY(add_part(ctx, larger, matrix_block(root, 0, 0, first, first), 1, symmetric, &effect));
    TRY(add_part(ctx, smaller, matrix_rows(root, first, width - first), -1, symmetric, &effect));
    TRY(symmetric_eigen(ctx, symmetric, false, weight));
    *found = !has_design(rows) || effect > 0;
    for (size_t i = 0; has_design(rows) && *found && i < width; i++)
        weight[i] /= effect;
    return LCA_OK;
}

lca_status vlmr_compute(lca_context *ctx, const measurement *smaller, const uncertainty *of_smaller,
                        const measurement *larger, const uncertainty *of_larger, vlmr_test *out) {
    const double ratio = likelihood_ratio(smaller, larger);
    const double added =
        (double)(measurement_free_parameters(larger) - measurement_free_parameters(smaller));
    /* Lo, Mendell and Rubin 2001. */
    *out = (vlmr_test){NAN, NAN, NAN, ratio / (1 + 1 / (added * log(larger->rows.size))), NAN};
    if (of_smaller == NULL || of_larger == NULL)
        return LCA_OK;

    SCRATCH(scratch);
    const size_t count = of_smaller->at.count + of_larger->at.count;
    double *weight = NULL;
    bool found = false;
    ALLOCATE(ctx, &scratch, weight, count);
    TRY(find_weights(ctx, &larger->rows, of_larger, of_smaller, weight, &found));
    if (!found)
        return LCA_OK;
    out->mean = 0;
    for (size_t i = 0; i < count; i++)
        out->mean += weight[i];
    out->sd = sqrt(2 * dot(weight, weight, count));
    out->p = weighted_chi_square_above(ratio, weight, count);
    out->adjusted_p = weighted_chi_square_above(out->adjusted, weight, count);
    return LCA_OK;
}
