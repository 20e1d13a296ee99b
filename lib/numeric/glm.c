/* Newton's method for glm.h. Where the maximum exists, the steps and their gains vanish together.
 * Under separation, complete or not, the gains vanish while each step still moves some rows as far
 * as the last: that, and no threshold on a coefficient or a probability, is how it is told. */
#include "numeric/glm.h"

#include "numeric/glm_likelihood.h"
#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 200,
    MOST_WARM_STEPS = 10,
    MOST_HALVINGS = 40,
    IDLE_STEPS = 2, /* one may move a far outlier and still be the last */
    PILOT_FROM_ROWS = 50000,
    PILOT_SPACING = 31
};

static const double NEGLIGIBLE_GAIN = 1e-10, ROUNDING = 1e-12, NEGLIGIBLE_PIVOT = 1e-12;

typedef struct newton {
    glm_rows rows;
    glm_likelihood at;
    matrix step;
    glm *fit;
} newton;

/* Cholesky's factorisation in place, passing over each column that the earlier ones determine to
 * within rounding, which is left as zeros. Gives the rank. */
static size_t factorise(matrix a) {
    size_t rank = 0;
    for (size_t j = 0; j < a.rows; j++) {
        const double pivot = AT(a, j, j) - dot(ROW(a, j), ROW(a, j), j);
        const bool kept = pivot > NEGLIGIBLE_PIVOT * AT(a, j, j);
        AT(a, j, j) = kept ? sqrt(pivot) : 0;
        for (size_t i = j + 1; i < a.rows; i++)
            AT(a, i, j) = kept ? (AT(a, i, j) - dot(ROW(a, i), ROW(a, j), j)) / AT(a, j, j) : 0;
        rank += kept;
    }
    return rank;
}

static void solve(matrix factor, double *x) {
    for (size_t j = 0; j < factor.rows; j++)
        x[j] = AT(factor, j, j) > 0 ? (x[j] - dot(ROW(factor, j), x, j)) / AT(factor, j, j) : 0;
    for (size_t j = factor.rows; j-- > 0;) {
        x[j] = AT(factor, j, j) > 0 ? x[j] / AT(factor, j, j) : 0;
        add_scaled(x, -x[j], ROW(factor, j), j);
    }
}

/* Takes the step, or as much of it as does not lower the likelihood. */
static lca_status advance(lca_context *ctx, newton *n, size_t most_halvings, bool *taken) {
    const size_t parameters = n->at.information.rows;
    const double floor = *n->at.loglik - ROUNDING * (n->rows.total_weight - *n->at.loglik);
    double length = 1;
    add_scaled(n->fit->coefficients.at, length, n->step.at, parameters);
    for (size_t halvings = 0;; halvings++) {
        TRY(glm_likelihood_at(ctx, &n->rows, n->fit->coefficients, n->at));
        *taken = *n->at.loglik >= floor;
        if (*taken || halvings == most_halvings)
            return LCA_OK;
        length /= 2;
        add_scaled(n->fit->coefficients.at, -length, n->step.at, parameters);
    }
}

/* The last step is taken all the same, and leaves an error of about its own square. */
static double negligible_gain(const glm_rows *rows) {
    const double count = (double)rows->count;
    const double unit = fmax(rows->least_weight, 1e-6 * rows->total_weight / count);
    return fmax(rows->problem->tolerance, unit * fmax(NEGLIGIBLE_GAIN, 1e-13 * count));
}

/* From the fit's coefficients. A warm start is given up at the first sign of trouble, since only
 * from 0 does a lost rank tell a redundant column from separation. */
static lca_status climb(lca_context *ctx, newton *n, bool warm, bool *converged) {
    glm *fit = n->fit;
    const size_t parameters = n->at.information.rows;
    const double negligible = negligible_gain(&n->rows);
    size_t full_rank = parameters, idle_steps = 0;
    bool moving = true;
    *converged = false;
    TRY(glm_likelihood_at(ctx, &n->rows, fit->coefficients, n->at));
    for (size_t steps = 0; moving && steps < (warm ? MOST_WARM_STEPS : MOST_STEPS); steps++) {
        const size_t rank = factorise(n->at.information);
        if (!isfinite(*n->at.loglik) || (warm && rank < full_rank))
            return LCA_OK;
        if (steps == 0)
            full_rank = rank;
        memcpy(n->step.at, n->at.gradient, parameters * sizeof(double));
        solve(n->at.information, n->step.at);
        if (rank >= full_rank)
            matrix_copy(fit->divergence, n->step);
        if (dot(n->step.at, n->at.gradient, parameters) < negligible) {
            if (n->rows.problem->ridge == 0)
                TRY(glm_step_is_visible(ctx, &n->rows, fit->divergence, &fit->separated));
            if (!fit->separated)
                add_scaled(fit->coefficients.at, 1, n->step.at, parameters);
            *converged = !fit->separated || ++idle_steps == IDLE_STEPS;
            if (*converged)
                return LCA_OK;
        }
        TRY(advance(ctx, n, warm ? 0 : MOST_HALVINGS, &moving));
    }
    return LCA_OK;
}

static void fill_pilot(const void *state, const uint32_t *rows, matrix x, uint8_t *category) {
    const glm_problem *whole = state;
    uint32_t spaced[TILE_ROWS];
    for (size_t i = 0; i < x.columns; i++)
        spaced[i] = rows[i] * PILOT_SPACING;
    whole->fill(whole->state, spaced, x, category);
}

static lca_status fit_from(lca_context *ctx, arena *memory, const glm_problem *problem,
                           const double *start, glm *out, bool *converged) {
    const size_t logits = problem->categories - 1, parameters = logits * problem->columns;
    SCRATCH(scratch);
    newton n = {.fit = out};
    *out = (glm){.link = problem->link};
    *converged = false;
    TRY(matrix_create(ctx, memory, logits, problem->columns, &out->coefficients));
    TRY(matrix_create(ctx, memory, logits, problem->columns, &out->divergence));
    TRY(matrix_create(ctx, memory, parameters, parameters, &out->inverse_information));
    TRY(matrix_create(ctx, &scratch, logits, problem->columns, &n.step));
    TRY(glm_likelihood_create(ctx, &scratch, parameters, &n.at));
    TRY(glm_rows_create(ctx, &scratch, problem, &n.rows));
    if (n.rows.count == 0)
        return LCA_OK;
    if (start != NULL) {
        memcpy(out->coefficients.at, start, parameters * sizeof(double));
        TRY(climb(ctx, &n, true, converged));
    }
    if (!*converged || out->separated) {
        matrix_zero(out->coefficients);
        TRY(climb(ctx, &n, false, converged));
    }
    out->loglik = *n.at.loglik;
    for (size_t j = 0; j < parameters; j++) {
        AT(out->inverse_information, j, j) = 1;
        solve(n.at.information, ROW(out->inverse_information, j));
    }
    return LCA_OK;
}

/* A fit to a few of very many rows spares most of the passes over them all. */
static lca_status pilot_start(lca_context *ctx, arena *memory, const glm_problem *problem,
                              const double **start) {
    glm_problem pilot = *problem;
    pilot.rows = problem->rows / PILOT_SPACING;
    pilot.fill = fill_pilot;
    pilot.state = problem;
    if (problem->weight != NULL) {
        double *weight;
        ALLOCATE(ctx, memory, weight, pilot.rows);
        for (size_t i = 0; i < pilot.rows; i++)
            weight[i] = problem->weight[i * PILOT_SPACING];
        pilot.weight = weight;
    }
    glm fit;
    bool converged;
    TRY(fit_from(ctx, memory, &pilot, NULL, &fit, &converged));
    if (!converged)
        return LCA_OK;
    /* A rare level separates a few rows more often than all, so its run to infinity is undone. */
    const size_t count = fit.coefficients.rows * fit.coefficients.columns;
    const double *away = fit.divergence.at;
    if (fit.separated)
        add_scaled(fit.coefficients.at,
                   -dot(fit.coefficients.at, away, count) / dot(away, away, count), away, count);
    *start = fit.coefficients.at;
    return LCA_OK;
}

lca_status glm_fit(lca_context *ctx, arena *memory, const glm_problem *problem, glm *out) {
    SCRATCH(scratch);
    const double *start = problem->start;
    if (start == NULL && problem->rows >= PILOT_FROM_ROWS)
        TRY(pilot_start(ctx, &scratch, problem, &start));
    bool converged;
    TRY(fit_from(ctx, memory, problem, start, out, &converged));
    if (!converged)
        return FAIL(ctx, LCA_ERROR_NUMERIC,
                    "a %s regression did not converge; look for extreme values among its "
                    "predictors, or use fewer of them",
                    problem->link == LINK_PROBIT ? "probit" : "logistic");
    return LCA_OK;
}
