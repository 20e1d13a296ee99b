#include "structural/membership.h"

#include "numeric/kernels/rows.h"
#include "numeric/linear.h"
#include "numeric/tile.h"
#include "numeric/vector.h"
#include <string.h>

static size_t parameter_count(const component *c) {
    return (c->classes - 1) * c->values;
}

static void draw(const component *c, const double *totals, random_stream *stream, double *x) {
    (void)totals, (void)stream;
    memset(x, 0, c->parameters * sizeof *x);
}

/* The probabilities, then room for the logits or the residuals. */
static size_t memo_width(const component *c) {
    return 2 * c->stride;
}

static matrix coefficients_of(const component *c, const double *x) {
    return matrix_of((double *)x, c->classes - 1, c->values);
}

/* The memo is used as two matrices, one after the other, so that each is contiguous. */
static matrix spare_half(regression_tile t) {
    matrix half = membership_shares(t);
    half.at += round_up(half.rows, 4) * half.stride;
    return half;
}

static void find_predictors(regression_tile t, matrix logit) {
    multiply(matrix_block(logit, 0, 1, t.values.rows, t.of->classes - 1), 0, 1, t.values, AS_IS,
             coefficients_of(t.of, t.x), TRANSPOSED);
}

static void predict_by_logits(regression_tile t, matrix log_joint) {
    const size_t padded = round_up(t.values.rows, 4);
    const matrix share = membership_shares(t), logit = spare_half(t);
    double total[TILE_ROWS], top[TILE_ROWS];
    memset(share.at, 0, padded * share.stride * sizeof(double));
    find_predictors(t, share);
    memcpy(logit.at, share.at, log_joint.rows * share.stride * sizeof(double));
    DISPATCH(rows_normalise)(matrix_rows(share, 0, padded), total, top);
    vector_log(total, log_joint.rows);
    for (size_t i = 0; i < log_joint.rows; i++)
        for (size_t k = 0; k < log_joint.columns; k++)
            AT(log_joint, i, k) += AT(logit, i, k) - top[i] - total[i];
}

static void fill_shares(regression_tile t, matrix joint) {
    predict_by_logits(t, (matrix){0});
    memcpy(joint.at, t.memo.at, joint.rows * joint.stride * sizeof(double));
}

/* Least squares on the class indicators. */
static void predict_linearly(regression_tile t, matrix log_joint) {
    const size_t rows = t.values.rows, classes = t.of->classes;
    const matrix share = membership_shares(t);
    find_predictors(t, share);
    for (size_t i = 0; i < rows; i++) {
        double *p = ROW(share, i);
        const double squares = dot(p + 1, p + 1, classes - 1);
        p[0] = 1;
        for (size_t k = 1; k < classes; k++)
            p[0] -= p[k];
        for (size_t k = 0; i < log_joint.rows && k < classes; k++)
            AT(log_joint, i, k) += (k > 0 ? p[k] : 0) - 0.5 * squares;
    }
}

static double row_total(matrix weight, size_t i) {
    double total = 0;
    for (size_t k = 0; k < weight.columns; k++)
        total += AT(weight, i, k);
    return total;
}

static void add_gradient(regression_tile t, matrix weight, double *gradient) {
    const matrix share = membership_shares(t), residual = spare_half(t);
    for (size_t i = 0; i < weight.rows; i++) {
        const double total = row_total(weight, i);
        for (size_t k = 0; k < weight.columns; k++)
            AT(residual, i, k) = AT(weight, i, k) - total * AT(share, i, k);
    }
    multiply(coefficients_of(t.of, gradient), 1, 1,
             matrix_block(residual, 0, 1, weight.rows, weight.columns - 1), TRANSPOSED, t.values,
             AS_IS);
}

static void add_block(matrix information, size_t k, size_t l, double sign, matrix part) {
    for (size_t i = 0; k > 0 && l > 0 && i < part.rows; i++)
        add_scaled(&AT(information, (k - 1) * part.rows + i, (l - 1) * part.rows), sign,
                   ROW(part, i), part.rows);
}

/* The slopes of two classes differ by x in the coefficients of each. */
static lca_status add_doubts(lca_context *ctx, regression_tile t, matrix doubts,
                             matrix information) {
    const size_t width = t.values.columns, rows = t.values.rows;
    SCRATCH(scratch);
    matrix weighted, products;
    TRY(matrix_create(ctx, &scratch, rows, t.of->parameters, &weighted));
    TRY(matrix_create(ctx, &scratch, t.of->parameters, width, &products));
    for (size_t k = 1, first = 0; k < t.of->classes; first += k++) {
        weighted.columns = products.rows = k * width;
        for (size_t i = 0; i < rows; i++)
            for (size_t l = 0; l < k; l++)
                for (size_t j = 0; j < width; j++)
                    AT(weighted, i, l * width + j) = AT(doubts, i, first + l) * AT(t.values, i, j);
        multiply(products, 0, 1, weighted, TRANSPOSED, t.values, AS_IS);
        for (size_t l = 0; l < k; l++) {
            const matrix part = matrix_rows(products, l * width, width);
            add_block(information, k, k, 1, part);
            add_block(information, l, l, 1, part);
            add_block(information, k, l, -1, part);
            add_block(information, l, k, -1, part);
        }
    }
    return LCA_OK;
}

/* What is known with the classes seen is what would be lost with nothing seen. */
static lca_status add_curvature(lca_context *ctx, regression_tile t, matrix weight,
                                matrix information) {
    const size_t classes = t.of->classes;
    SCRATCH(scratch);
    matrix doubts;
    TRY(matrix_create(ctx, &scratch, weight.rows, class_pairs(classes), &doubts));
    for (size_t i = 0; i < weight.rows; i++)
        add_class_doubts(ROW(membership_shares(t), i), row_total(weight, i), classes,
                         ROW(doubts, i));
    return add_doubts(ctx, t, doubts, information);
}

static lca_status add_linear_curvature(lca_context *ctx, regression_tile t, matrix weight,
                                       matrix information) {
    const size_t width = t.values.columns;
    SCRATCH(scratch);
    matrix weighted;
    TRY(matrix_create(ctx, &scratch, weight.rows, width, &weighted));
    for (size_t i = 0; i < weight.rows; i++)
        add_scaled(ROW(weighted, i), row_total(weight, i), ROW(t.values, i), width);
    for (size_t at = 0; at < information.rows; at += width)
        multiply(matrix_block(information, at, at, width, width), 1, 1, t.values, TRANSPOSED,
                 weighted, AS_IS);
    return LCA_OK;
}

static void pattern_slopes(regression_tile t, size_t i, matrix slopes) {
    const size_t width = t.values.columns;
    const double *share = ROW(membership_shares(t), i), *x = ROW(t.values, i);
    for (size_t k = 0; k < slopes.rows; k++)
        for (size_t l = 1; l < slopes.rows; l++) {
            const double residual = (k == l) - share[l];
            double *out = &AT(slopes, k, (l - 1) * width);
            for (size_t j = 0; j < width; j++)
                out[j] = residual * x[j];
        }
}

/* Class k pulls by its own coefficients, less the mean of all classes' under their shares. */
static lca_status add_pulls(lca_context *ctx, regression_tile t, matrix multiplier, matrix pulls) {
    const size_t classes = t.of->classes, width = multiplier.columns, rows = t.values.rows;
    SCRATCH(scratch);
    matrix own;
    TRY(matrix_create(ctx, &scratch, rows, classes * width, &own));
    for (size_t k = 1; k < classes; k++)
        multiply(matrix_block(own, 0, k * width, rows, width), 1, 1, t.values, AS_IS,
                 matrix_rows(multiplier, (k - 1) * t.values.columns, t.values.columns), AS_IS);
    for (size_t i = 0; i < rows; i++) {
        double *of_first = ROW(own, i);
        for (size_t k = 1; k < classes; k++)
            add_scaled(of_first, -AT(membership_shares(t), i, k), of_first + k * width, width);
        for (size_t k = 1; k < classes; k++)
            add_scaled(of_first + k * width, 1, of_first, width);
    }
    vector_step(pulls.at, pulls.at, 1, own.at, rows * own.columns);
    return LCA_OK;
}

void membership_share_slopes(regression_tile t, size_t k, const double *scale, matrix slopes) {
    const bool linear = t.of->family == &linear_membership_family;
    for (size_t i = 0; i < slopes.rows; i++) {
        const double *share = ROW(membership_shares(t), i);
        for (size_t l = 1; l < t.of->classes; l++)
            AT(slopes, i, l - 1) =
                scale[i] * (linear ? (k == l) - (k == 0) : share[k] * ((k == l) - share[l]));
    }
}

const family linear_membership_family = {
    .parameter_count = parameter_count,
    .draw = draw,
    .memo_width = memo_width,
    .add_log_density = predict_linearly,
    .add_gradient = add_gradient,
    .add_curvature = add_linear_curvature,
    .pattern_slopes = pattern_slopes,
    .add_pulls = add_pulls,
};

const family membership_family = {
    .parameter_count = parameter_count,
    .draw = draw,
    .memo_width = memo_width,
    .add_log_density = predict_by_logits,
    .fill_shares = fill_shares,
    .add_gradient = add_gradient,
    .add_curvature = add_curvature,
    .add_doubts = add_doubts,
    .pattern_slopes = pattern_slopes,
    .add_pulls = add_pulls,
};
