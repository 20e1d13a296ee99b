#include "structural/outcome_model.h"

#include "numeric/linear.h"
#include "numeric/vector.h"
#include <string.h>

/* A pattern's values. The design's intercept is overwritten by the arm. */
enum { RESPONSE, ARM, COVARIATES = OUTCOME_KEYS };

#define VARIANCE_FLOOR 1e-6

static void fill_values(const void *state, const uint32_t *rows, matrix out) {
    const outcome_model *model = state;
    const question *q = model->q;
    const standardised *y = &q->response.value;
    if (is_adjusted(q))
        design_fill(&q->covariates, rows, matrix_block(out, 0, ARM, out.rows, out.columns - ARM));
    for (size_t i = 0; i < out.rows; i++) {
        AT(out, i, ARM) = (double)question_arm(q, rows[i]);
        if (model->link == LINK_LOGIT)
            AT(out, i, RESPONSE) = factor_level(&q->response.levels, rows[i]);
        else if (model->link == LINK_LOG)
            AT(out, i, RESPONSE) = numeric_at(&y->values, rows[i]);
        else
            AT(out, i, RESPONSE) = (numeric_at(&y->values, rows[i]) - y->centre) / y->scale;
    }
}

component *plan_add_outcome(mixture_plan *plan, const outcome_model *model) {
    const measured_columns columns = {ARM + model->q->covariates.columns, fill_values, model};
    component *c = plan_add_measured(plan, &outcome_family, columns);
    c->details = model;
    return c;
}

static const outcome_model *model_of(const component *c) {
    return c->details;
}

static size_t slope_count(const component *c) {
    return c->values - COVARIATES;
}

static size_t intercept_index(const component *c, size_t j, size_t k, size_t arm) {
    return j * outcome_coefficients(model_of(c), c->classes) + k * model_of(c)->q->arms + arm;
}

static size_t slope_index(const component *c, size_t j) {
    return intercept_index(c, j, c->classes, 0);
}

static size_t variance_index(const component *c, size_t k) {
    return intercept_index(c, model_of(c)->predictors, 0, 0) + k;
}

static size_t parameter_count(const component *c) {
    return variance_index(c, model_of(c)->variances ? c->classes : 0);
}

static void draw(const component *c, const double *totals, random_stream *stream, double *x) {
    (void)totals, (void)stream;
    memset(x, 0, c->parameters * sizeof *x);
    for (size_t i = 0; model_of(c)->link == LINK_LOG && i < slope_index(c, 0); i++)
        x[i] = log(model_of(c)->q->response.value.centre);
}

/* The memo has, for each pattern and class, a cell of means and then a variance. After all the
 * cells comes a number for each. */
static size_t cell_width(const component *c) {
    return model_of(c)->predictors + 1;
}

static size_t memo_width(const component *c) {
    return c->classes * (cell_width(c) + 1);
}

const double *outcome_fitted(regression_tile t, size_t i, size_t k) {
    return t.memo.at + (i * t.of->classes + k) * cell_width(t.of);
}

static matrix cells_of(regression_tile t) {
    return matrix_of(t.memo.at, t.values.rows * t.of->classes, cell_width(t.of));
}

static size_t arm_of(regression_tile t, size_t i) {
    return (size_t)AT(t.values, i, ARM);
}

/* The cells become linear predictors, and a 0, which is that of a logit's first level. */
static void predict(regression_tile t) {
    const size_t classes = t.of->classes, predictors = model_of(t.of)->predictors;
    const size_t arms = model_of(t.of)->q->arms;
    const matrix cells = cells_of(t);
    for (size_t j = 0; j < predictors; j++) {
        const double *slope = t.x + slope_index(t.of, j);
        const double *intercept = t.x + intercept_index(t.of, j, 0, 0);
        for (size_t i = 0; i < t.values.rows; i++) {
            const double offset = dot(slope, &AT(t.values, i, COVARIATES), slope_count(t.of));
            for (size_t k = 0, arm = arm_of(t, i); k < classes; k++) {
                AT(cells, i * classes + k, j) = intercept[k * arms + arm] + offset;
                AT(cells, i * classes + k, predictors) = 0;
            }
        }
    }
}

/* Each of these turns the cells into means and variances, and adds the log densities to as many
 * rows as `log_joint` has. */
static void finish_logit(regression_tile t, matrix log_joint) {
    const matrix cells = cells_of(t);
    const size_t classes = t.of->classes, last = cells.columns - 1;
    double *total = ROW(cells, cells.rows);
    for (size_t cell = 0; cell < cells.rows; cell++) {
        double *linear = ROW(cells, cell), top = 0;
        for (size_t j = 0; j < last; j++)
            top = linear[j] > top ? linear[j] : top;
        for (size_t j = 0; j <= last; j++)
            linear[j] -= top;
    }
    for (size_t i = 0; i < log_joint.rows; i++) {
        const size_t level = (size_t)AT(t.values, i, RESPONSE);
        for (size_t k = 0; k < classes; k++)
            AT(log_joint, i, k) += AT(cells, i * classes + k, level > 0 ? level - 1 : last);
    }
    vector_exp(cells.at, cells.rows * cells.columns);
    for (size_t cell = 0; cell < cells.rows; cell++) {
        double *mean = ROW(cells, cell), sum = mean[last];
        for (size_t j = 0; j < last; j++)
            sum += mean[j];
        for (size_t j = 0; j < last; j++)
            mean[j] /= sum;
        mean[last] = 1;
        total[cell] = sum;
    }
    vector_log(total, log_joint.rows * classes);
    for (size_t i = 0; i < log_joint.rows; i++)
        add_scaled(ROW(log_joint, i), -1, total + i * classes, classes);
}

static void finish_count(regression_tile t, matrix log_joint) {
    const matrix cells = cells_of(t);
    for (size_t i = 0; i < log_joint.rows; i++)
        for (size_t k = 0; k < log_joint.columns; k++)
            AT(log_joint, i, k) += AT(t.values, i, RESPONSE) * *outcome_fitted(t, i, k);
    vector_exp(cells.at, cells.rows * cells.columns);
    for (size_t i = 0; i < log_joint.rows; i++)
        for (size_t k = 0; k < log_joint.columns; k++)
            AT(log_joint, i, k) -= *outcome_fitted(t, i, k);
}

static void finish_normal(regression_tile t, matrix log_joint) {
    const matrix cells = cells_of(t);
    for (size_t k = 0, classes = t.of->classes; k < classes; k++) {
        const double variance =
            model_of(t.of)->variances ? VARIANCE_FLOOR + exp(t.x[variance_index(t.of, k)]) : 1;
        const double log_variance = log(variance), precision = 1 / variance;
        for (size_t i = 0; i < t.values.rows; i++)
            AT(cells, i * classes + k, 1) = variance;
        for (size_t i = 0; i < log_joint.rows; i++) {
            const double residual = AT(t.values, i, RESPONSE) - AT(cells, i * classes + k, 0);
            AT(log_joint, i, k) -= 0.5 * (log_variance + residual * residual * precision);
        }
    }
}

static void add_log_density(regression_tile t, matrix log_joint) {
    const outcome_link link = model_of(t.of)->link;
    predict(t);
    (link == LINK_LOGIT ? finish_logit
     : link == LINK_LOG ? finish_count
                        : finish_normal)(t, log_joint);
}

void outcome_predict(regression_tile t, matrix covariates, size_t arm) {
    for (size_t i = 0; i < t.values.rows; i++) {
        AT(t.values, i, ARM) = (double)arm;
        for (size_t s = 0; s < slope_count(t.of); s++)
            AT(t.values, i, COVARIATES + s) = AT(covariates, i, 1 + s);
    }
    add_log_density(t, (matrix){0});
}

/* The derivative of mean j by linear predictor l. */
static double mean_slope(const outcome_model *model, const double *mean, size_t j, size_t l) {
    if (model->link == LINK_LOGIT)
        return mean[j] * ((j == l) - mean[l]);
    return model->link == LINK_LOG ? mean[0] : 1;
}

static void add_predictor(const component *c, const double *covariates, size_t j, size_t k,
                          size_t arm, double scale, double *gradient) {
    gradient[intercept_index(c, j, k, arm)] += scale;
    add_scaled(gradient + slope_index(c, j), scale, covariates, slope_count(c));
}

void outcome_add_mean_slopes(const component *c, const double *covariates, size_t k, size_t arm,
                             const double *mean, size_t j, double scale, double *gradient) {
    for (size_t l = 0; l < model_of(c)->predictors; l++)
        add_predictor(c, covariates, l, k, arm, scale * mean_slope(model_of(c), mean, j, l),
                      gradient);
}

/* One pattern in one class. */
typedef struct cell {
    const component *of;
    const outcome_model *model;
    const double *covariates;
    const double *mean;
    double response, variance;
    size_t k, arm;
} cell;

static inline cell cell_of(regression_tile t, size_t i, size_t k) {
    const outcome_model *model = model_of(t.of);
    const double *memo = outcome_fitted(t, i, k);
    return (cell){.of = t.of,
                  .model = model,
                  .covariates = &AT(t.values, i, COVARIATES),
                  .response = AT(t.values, i, RESPONSE),
                  .mean = memo,
                  .variance = memo[model->predictors],
                  .k = k,
                  .arm = arm_of(t, i)};
}

static double residual_of(cell c, size_t j) {
    return (c.model->link == LINK_LOGIT ? c.response == (double)(j + 1) : c.response) - c.mean[j];
}

static double variance_slope(cell c) {
    return 1 - VARIANCE_FLOOR / c.variance;
}

/* The derivatives of a cell's log density by its j-th linear predictor, and by its variance. */
static inline double predictor_score(cell c, size_t j) {
    return residual_of(c, j) / c.variance;
}

static inline double variance_score(cell c) {
    return 0.5 * (residual_of(c, 0) * predictor_score(c, 0) - 1) * variance_slope(c);
}

/* The classes share their slopes, so a pattern's covariates are visited once. */
static void add_gradient(regression_tile t, matrix weight, double *gradient) {
    const outcome_model *model = model_of(t.of);
    for (size_t j = 0; j < model->predictors; j++) {
        double *intercept = gradient + intercept_index(t.of, j, 0, 0);
        for (size_t i = 0; i < weight.rows; i++) {
            double total = 0;
            for (size_t k = 0; k < weight.columns; k++) {
                const double score = AT(weight, i, k) * predictor_score(cell_of(t, i, k), j);
                intercept[k * model->q->arms + arm_of(t, i)] += score;
                total += score;
            }
            add_scaled(gradient + slope_index(t.of, j), total, &AT(t.values, i, COVARIATES),
                       slope_count(t.of));
        }
    }
    for (size_t k = 0; model->variances && k < weight.columns; k++)
        for (size_t i = 0; i < weight.rows; i++)
            gradient[variance_index(t.of, k)] +=
                AT(weight, i, k) * variance_score(cell_of(t, i, k));
}

static void pattern_slopes(regression_tile t, size_t i, matrix slopes) {
    matrix_zero(slopes);
    for (size_t k = 0; k < slopes.rows; k++) {
        const cell c = cell_of(t, i, k);
        for (size_t j = 0; j < c.model->predictors; j++)
            add_predictor(c.of, c.covariates, j, k, c.arm, predictor_score(c, j), ROW(slopes, k));
        if (c.model->variances)
            AT(slopes, k, variance_index(c.of, k)) = variance_score(c);
    }
}

static matrix covariates_of(regression_tile t) {
    return matrix_block(t.values, 0, COVARIATES, t.values.rows, slope_count(t.of));
}

static lca_status add_pulls(lca_context *ctx, regression_tile t, matrix multiplier, matrix pulls) {
    const size_t width = multiplier.columns;
    SCRATCH(scratch);
    matrix of_slopes;
    TRY(matrix_create(ctx, &scratch, t.values.rows, width, &of_slopes));
    for (size_t j = 0; j < model_of(t.of)->predictors; j++) {
        multiply(of_slopes, 0, 1, covariates_of(t), AS_IS,
                 matrix_rows(multiplier, slope_index(t.of, j), slope_count(t.of)), AS_IS);
        for (size_t i = 0; i < t.values.rows; i++)
            for (size_t k = 0; k < t.of->classes; k++) {
                const cell c = cell_of(t, i, k);
                const double score = predictor_score(c, j);
                const double *of_intercept = ROW(multiplier, intercept_index(c.of, j, k, c.arm));
                double *restrict pull = &AT(pulls, i, k * width);
                for (size_t target = 0; target < width; target++)
                    pull[target] += score * (of_intercept[target] + AT(of_slopes, i, target));
                if (c.model->variances)
                    add_scaled(pull, variance_score(c), ROW(multiplier, variance_index(c.of, k)),
                               width);
            }
    }
    return LCA_OK;
}

static void add_variance_curvature(cell c, double weight, matrix information) {
    const size_t v = variance_index(c.of, c.k);
    const double pull = weight * predictor_score(c, 0) * variance_slope(c);
    add_predictor(c.of, c.covariates, 0, c.k, c.arm, pull, ROW(information, v));
    AT(information, v, v) += 0.5 * pull * residual_of(c, 0) * variance_slope(c);
}

/* Between linear predictors j and l, in the rows of j's intercepts. `weighted` becomes the
 * covariates times the curvature of all classes. */
static void add_intercept_curvature(regression_tile t, matrix weight, size_t j, size_t l,
                                    matrix information, matrix weighted) {
    for (size_t i = 0; i < weight.rows; i++) {
        double total = 0;
        for (size_t k = 0; k < weight.columns; k++) {
            const cell c = cell_of(t, i, k);
            const double bend = AT(weight, i, k) * mean_slope(c.model, c.mean, j, l) / c.variance;
            add_predictor(c.of, c.covariates, l, k, c.arm, bend,
                          ROW(information, intercept_index(c.of, j, k, c.arm)));
            if (c.model->variances)
                add_variance_curvature(c, AT(weight, i, k), information);
            total += bend;
        }
        for (size_t s = 0; s < weighted.columns; s++)
            AT(weighted, i, s) = total * AT(t.values, i, COVARIATES + s);
    }
}

/* Slopes copy their entries from the rows of intercepts, and both from those of variances. */
static void mirror_curvature(const component *c, matrix information) {
    const size_t width = outcome_coefficients(model_of(c), c->classes);
    const size_t intercepts = slope_index(c, 0), coefficients = variance_index(c, 0);
    for (size_t p = 0; p < coefficients; p++)
        for (size_t q = 0; q < c->parameters; q++)
            if (q >= coefficients || (p % width >= intercepts && q % width < intercepts))
                AT(information, p, q) = AT(information, q, p);
}

static lca_status add_curvature(lca_context *ctx, regression_tile t, matrix weight,
                                matrix information) {
    const size_t predictors = model_of(t.of)->predictors, slopes = slope_count(t.of);
    SCRATCH(scratch);
    matrix weighted;
    TRY(matrix_create(ctx, &scratch, weight.rows, slopes, &weighted));
    for (size_t j = 0; j < predictors; j++)
        for (size_t l = 0; l < predictors; l++) {
            add_intercept_curvature(t, weight, j, l, information, weighted);
            multiply(matrix_block(information, slope_index(t.of, j), slope_index(t.of, l), slopes,
                                  slopes),
                     1, 1, weighted, TRANSPOSED, covariates_of(t), AS_IS);
        }
    mirror_curvature(t.of, information);
    return LCA_OK;
}

static bool collapsed(piece p) {
    for (size_t k = 0; model_of(p.of)->variances && k < p.of->classes; k++)
        if (exp(p.x[variance_index(p.of, k)]) < VARIANCE_FLOOR)
            return true;
    return false;
}

const family outcome_family = {
    .parameter_count = parameter_count,
    .draw = draw,
    .collapsed = collapsed,
    .memo_width = memo_width,
    .add_log_density = add_log_density,
    .add_gradient = add_gradient,
    .add_curvature = add_curvature,
    .pattern_slopes = pattern_slopes,
    .add_pulls = add_pulls,
};
