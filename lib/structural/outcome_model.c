#include "structural/outcome_model.h"

#include "base/limits.h"
#include <string.h>

/* A pattern's values. The design's intercept is overwritten by the arm. */
enum { RESPONSE, ARM, COVARIATES };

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

/* Turns linear predictors into means, and gives the log of the normalising constant. */
static double invert_link(const outcome_model *model, const double *linear, double *mean) {
    if (model->link != LINK_LOGIT) {
        *mean = model->link == LINK_LOG ? exp(*linear) : *linear;
        return *mean;
    }
    double top = 0;
    for (size_t j = 0; j < model->predictors; j++)
        top = fmax(top, linear[j]);
    double total = exp(-top);
    for (size_t j = 0; j < model->predictors; j++)
        total += mean[j] = exp(linear[j] - top);
    for (size_t j = 0; j < model->predictors; j++)
        mean[j] /= total;
    return top + log(total);
}

static void predict(const component *c, const double *x, const double *covariates, size_t k,
                    size_t arm, double *linear) {
    for (size_t j = 0; j < model_of(c)->predictors; j++)
        linear[j] = x[intercept_index(c, j, k, arm)] +
                    dot(x + slope_index(c, j), covariates, slope_count(c));
}

void outcome_means(const component *c, const double *x, const double *covariates, size_t k,
                   size_t arm, double *mean) {
    double linear[MOST_LEVELS] = {0};
    predict(c, x, covariates, k, arm, linear);
    invert_link(model_of(c), linear, mean);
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

/* For each class, its means and then its variance. */
static size_t memo_width(const component *c) {
    return c->classes * (model_of(c)->predictors + 1);
}

/* One pattern in one class. */
typedef struct cell {
    const component *of;
    const outcome_model *model;
    const double *covariates;
    double response, *mean, *variance;
    size_t k, arm;
} cell;

static cell cell_of(regression_tile t, size_t i, size_t k) {
    const outcome_model *model = model_of(t.of);
    double *memo = &AT(t.memo, i, k * (model->predictors + 1));
    return (cell){.of = t.of,
                  .model = model,
                  .covariates = &AT(t.values, i, COVARIATES),
                  .response = AT(t.values, i, RESPONSE),
                  .mean = memo,
                  .variance = memo + model->predictors,
                  .k = k,
                  .arm = (size_t)AT(t.values, i, ARM)};
}

static double residual_of(cell c, size_t j) {
    return (c.model->link == LINK_LOGIT ? c.response == (double)(j + 1) : c.response) - c.mean[j];
}

static void add_log_density(regression_tile t, matrix log_joint) {
    const outcome_model *model = model_of(t.of);
    double linear[MOST_LEVELS] = {0};
    for (size_t k = 0; k < t.of->classes; k++) {
        const double variance =
            model->variances ? VARIANCE_FLOOR + exp(t.x[variance_index(t.of, k)]) : 1;
        const double log_variance = log(variance);
        for (size_t i = 0; i < t.values.rows; i++) {
            const cell c = cell_of(t, i, k);
            predict(t.of, t.x, c.covariates, k, c.arm, linear);
            const double constant = invert_link(model, linear, c.mean), y = c.response;
            *c.variance = variance;
            if (model->link == LINK_LOGIT)
                AT(log_joint, i, k) += (y > 0 ? linear[(size_t)y - 1] : 0) - constant;
            else if (model->link == LINK_LOG)
                AT(log_joint, i, k) += y * linear[0] - constant;
            else
                AT(log_joint, i, k) -= 0.5 * (log_variance + pow(y - *c.mean, 2) / variance);
        }
    }
}

static double variance_slope(cell c) {
    return 1 - VARIANCE_FLOOR / *c.variance;
}

static void add_score(cell c, double weight, double *gradient) {
    for (size_t j = 0; j < c.model->predictors; j++)
        add_predictor(c.of, c.covariates, j, c.k, c.arm, weight * residual_of(c, j) / *c.variance,
                      gradient);
    if (c.model->variances)
        gradient[variance_index(c.of, c.k)] +=
            0.5 * weight * (pow(residual_of(c, 0), 2) / *c.variance - 1) * variance_slope(c);
}

static void add_gradient(regression_tile t, matrix weight, double *gradient) {
    for (size_t i = 0; i < weight.rows; i++)
        for (size_t k = 0; k < weight.columns; k++)
            add_score(cell_of(t, i, k), AT(weight, i, k), gradient);
}

static void pattern_slopes(regression_tile t, size_t i, matrix slopes) {
    matrix_zero(slopes);
    for (size_t k = 0; k < slopes.rows; k++)
        add_score(cell_of(t, i, k), 1, ROW(slopes, k));
}

/* A score touches few parameters, so the rest are passed over. */
static lca_status add_pulls(lca_context *ctx, regression_tile t, matrix multiplier, matrix pulls) {
    const size_t width = multiplier.columns;
    SCRATCH(scratch);
    double *score = NULL;
    ALLOCATE(ctx, &scratch, score, t.of->parameters);
    for (size_t i = 0; i < t.values.rows; i++)
        for (size_t k = 0; k < t.of->classes; k++) {
            add_score(cell_of(t, i, k), 1, score);
            for (size_t p = 0; p < t.of->parameters; p++) {
                if (score[p] != 0)
                    add_scaled(&AT(pulls, i, k * width), score[p], ROW(multiplier, p), width);
                score[p] = 0;
            }
        }
    return LCA_OK;
}

/* One row of the information: the derivatives of the score of predictor j's `scale`d column. */
static void add_curvature_row(cell c, size_t j, double scale, double *row) {
    outcome_add_mean_slopes(c.of, c.covariates, c.k, c.arm, c.mean, j, scale / *c.variance, row);
    if (c.model->variances)
        row[variance_index(c.of, c.k)] +=
            scale * residual_of(c, 0) / *c.variance * variance_slope(c);
}

static void add_cell_curvature(cell c, double weight, matrix information) {
    for (size_t j = 0; j < c.model->predictors; j++) {
        add_curvature_row(c, j, weight, ROW(information, intercept_index(c.of, j, c.k, c.arm)));
        for (size_t s = 0; s < slope_count(c.of); s++)
            add_curvature_row(c, j, weight * c.covariates[s],
                              ROW(information, slope_index(c.of, j) + s));
    }
    if (!c.model->variances)
        return;
    const size_t v = variance_index(c.of, c.k);
    const double pull = weight * residual_of(c, 0) / *c.variance * variance_slope(c);
    add_predictor(c.of, c.covariates, 0, c.k, c.arm, pull, ROW(information, v));
    AT(information, v, v) += 0.5 * pull * residual_of(c, 0) * variance_slope(c);
}

static lca_status add_curvature(lca_context *ctx, regression_tile t, matrix weight,
                                matrix information) {
    (void)ctx;
    for (size_t i = 0; i < weight.rows; i++)
        for (size_t k = 0; k < weight.columns; k++)
            add_cell_curvature(cell_of(t, i, k), AT(weight, i, k), information);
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
