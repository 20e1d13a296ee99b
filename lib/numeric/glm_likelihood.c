#include "numeric/glm_likelihood.h"

#include "base/parallel.h"
#include "numeric/distribution.h"
#include "numeric/extremes.h"
#include "numeric/vector.h"
#include <math.h>

enum { MOST_STORED_CELLS = 1 << 18 }; /* more would leave the cache, and be no faster */

/* ---- Tiles --------------------------------------------------------------------------------- */

static lca_status tile_create(lca_context *ctx, arena *memory, size_t columns, size_t count,
                              glm_tile *out) {
    ALLOCATE(ctx, memory, out->weight, count);
    ALLOCATE(ctx, memory, out->category, count);
    return matrix_create(ctx, memory, columns, round_up(count, 8) + 8, &out->x);
}

static glm_tile tile_part(glm_tile whole, size_t first, size_t count) {
    return (glm_tile){matrix_block(whole.x, 0, first, whole.x.rows, count), whole.weight + first,
                      whole.category + first};
}

/* Reads the next tile into `room`, from its column `at`. */
static glm_tile tile_read(const glm_problem *problem, size_t *next, size_t end, glm_tile room,
                          size_t at) {
    uint32_t rows[TILE_ROWS];
    const glm_tile tile = tile_part(room, at, take_rows(problem->weight, next, end, rows));
    if (tile.x.columns > 0)
        problem->fill(problem->state, rows, tile.x, tile.category);
    for (size_t i = 0; i < tile.x.columns; i++)
        tile.weight[i] = problem->weight != NULL ? problem->weight[rows[i]] : 1;
    return tile;
}

typedef struct weight_range {
    const double *weight;
    _Atomic double least, most;
} weight_range;

/* Sums the rows of positive weight, and their weights. */
static lca_status survey_weights(lca_context *ctx, void *shared, size_t first, size_t end,
                                 double *sums) {
    weight_range *range = shared;
    double least = INFINITY, most = 0, total = 0;
    size_t count = 0;
    for (size_t row = first; row < end; row++) {
        const double weight = range->weight != NULL ? range->weight[row] : 1;
        count += weight > 0;
        total += weight;
        least = smaller(weight > 0 ? weight : INFINITY, least);
        most = larger(weight, most);
    }
    sums[0] = (double)count;
    sums[1] = total;
    extreme_lower(&range->least, least);
    extreme_raise(&range->most, most);
    return checkpoint(ctx);
}

lca_status glm_rows_create(lca_context *ctx, arena *memory, const glm_problem *problem,
                           glm_rows *out) {
    weight_range range = {problem->weight, INFINITY, 0};
    double sums[2];
    TRY(parallel_sum(ctx, problem->rows, 2, survey_weights, &range, sums));
    *out = (glm_rows){.problem = problem,
                      .count = (size_t)sums[0],
                      .total_weight = sums[1],
                      .least_weight = range.least,
                      .equal_weights = range.least == range.most};
    if (out->count * problem->columns > MOST_STORED_CELLS)
        return LCA_OK;
    TRY(tile_create(ctx, memory, problem->columns, out->count, &out->stored));
    for (size_t next = 0, done = 0; done < out->count;)
        done += tile_read(problem, &next, problem->rows, out->stored, done).x.columns;
    return LCA_OK;
}

/* `linear` has a row for each category, and then as many again to work in. */
typedef struct pass pass;
struct pass {
    const glm_rows *rows;
    matrix coefficients;
    void (*add_tile)(const pass *self, glm_tile tile, matrix linear, double *sums);
};

static lca_status add_rows(lca_context *ctx, void *shared, size_t first, size_t end, double *sums) {
    const pass *self = shared;
    const glm_problem *problem = self->rows->problem;
    const bool stored = self->rows->stored.x.at != NULL;
    SCRATCH(scratch);
    matrix linear;
    glm_tile buffer = {0};
    TRY(panel_create(ctx, &scratch, 2 * problem->categories, end - first, &linear));
    if (!stored)
        TRY(tile_create(ctx, &scratch, problem->columns, TILE_ROWS, &buffer));
    for (size_t next = first; next < end;) {
        const glm_tile tile = stored ? tile_part(self->rows->stored, next, tile_length(next, end))
                                     : tile_read(problem, &next, end, buffer, 0);
        next += stored ? tile.x.columns : 0;
        linear.columns = tile.x.columns;
        if (tile.x.columns == 0)
            break;
        glm_predict(self->coefficients, tile.x, linear);
        self->add_tile(self, tile, linear, sums);
    }
    return checkpoint(ctx);
}

static lca_status run_pass(lca_context *ctx, pass *self, size_t width, double *total) {
    const glm_rows *rows = self->rows;
    return parallel_sum(ctx, rows->stored.x.at != NULL ? rows->count : rows->problem->rows, width,
                        add_rows, self, total);
}

/* ---- The likelihood and its derivatives ---------------------------------------------------- */

static glm_likelihood likelihood_in(double *sums, size_t parameters) {
    return (glm_likelihood){sums, sums + 1,
                            matrix_of(sums + 1 + parameters, parameters, parameters)};
}

static size_t likelihood_width(size_t parameters) {
    return 1 + parameters + parameters * parameters;
}

lca_status glm_likelihood_create(lca_context *ctx, arena *memory, size_t parameters,
                                 glm_likelihood *out) {
    double *sums;
    ALLOCATE(ctx, memory, sums, likelihood_width(parameters));
    *out = likelihood_in(sums, parameters);
    return LCA_OK;
}

static void add_gradient(double *gradient, matrix x, const double *residual) {
    for (size_t j = 0; j < x.rows; j++)
        gradient[j] += vector_dot(ROW(x, j), residual, x.columns);
}

static double probit_terms(glm_tile tile, const double *linear, binary_terms *out) {
    double loglik = 0;
    for (size_t i = 0; i < tile.x.columns; i++) {
        const double sign = 2 * tile.category[i] - 1, z = sign * linear[i];
        const double below = normal_below(z), ratio = inverse_mills_ratio(z, below);
        loglik += tile.weight[i] *
                  (below > 1e-200 ? log(below) : log(normal_density(0) / ratio) - z * z / 2);
        out->residual[i] = tile.weight[i] * sign * ratio;
        out->curvature[i] = tile.weight[i] * ratio * (ratio + z);
    }
    return loglik;
}

static void add_binary_tile(const pass *self, glm_tile tile, matrix linear, double *sums) {
    const glm_likelihood total = likelihood_in(sums, tile.x.rows);
    const glm_rows *rows = self->rows;
    binary_terms terms;
    *total.loglik += rows->problem->link == LINK_LOGIT
                         ? DISPATCH(logit_terms)(tile, ROW(linear, 1), rows->equal_weights, &terms)
                         : probit_terms(tile, ROW(linear, 1), &terms);
    add_gradient(total.gradient, tile.x, terms.residual);
    PANEL_ADD_SQUARES(total.information, tile.x, terms.curvature);
}

/* Turns linear predictors into probabilities, and gives the tile's log-likelihood. */
static double multinomial_terms(glm_tile tile, matrix linear) {
    double own[TILE_ROWS], log_total[TILE_ROWS];
    matrix_zero(matrix_rows(linear, 0, 1));
    for (size_t i = 0; i < linear.columns; i++)
        own[i] = AT(linear, tile.category[i], i);
    multinomial_probabilities(linear, log_total);
    add_scaled(own, -1, log_total, linear.columns);
    return vector_dot(tile.weight, own, linear.columns);
}

static void add_multinomial_tile(const pass *self, glm_tile tile, matrix linear, double *sums) {
    const size_t columns = tile.x.rows, count = tile.x.columns, logits = self->coefficients.rows;
    const glm_likelihood total = likelihood_in(sums, logits * columns);
    const matrix p = matrix_rows(linear, 0, logits + 1);
    const matrix slope = matrix_rows(linear, p.rows, logits);
    *total.loglik += multinomial_terms(tile, p);
    multinomial_slopes(p, tile.category, slope);
    for (size_t a = 1; a < p.rows; a++) {
        double others[TILE_ROWS] = {0}, term[TILE_ROWS];
        for (size_t b = 0; b < p.rows; b++)
            add_scaled(others, a != b, ROW(p, b), count);
        for (size_t i = 0; i < count; i++)
            term[i] = tile.weight[i] * AT(slope, a - 1, i);
        add_gradient(total.gradient + (a - 1) * columns, tile.x, term);
        for (size_t b = 1; b <= a; b++) {
            for (size_t i = 0; i < count; i++)
                term[i] = tile.weight[i] * AT(p, a, i) * (a == b ? others[i] : -AT(p, b, i));
            const matrix block = matrix_block(total.information, (a - 1) * columns,
                                              (b - 1) * columns, columns, columns);
            PANEL_ADD_SQUARES(block, tile.x, term);
        }
    }
}

lca_status glm_likelihood_at(lca_context *ctx, const glm_rows *rows, matrix coefficients,
                             glm_likelihood out) {
    const size_t parameters = out.information.rows;
    const double ridge = rows->problem->ridge;
    pass likelihood = {rows, coefficients,
                       coefficients.rows == 1 ? add_binary_tile : add_multinomial_tile};
    TRY(run_pass(ctx, &likelihood, likelihood_width(parameters), out.loglik));
    for (size_t j = 0; j < parameters; j++) {
        *out.loglik -= ridge * coefficients.at[j] * coefficients.at[j] / 2;
        out.gradient[j] -= ridge * coefficients.at[j];
        AT(out.information, j, j) += ridge;
    }
    return LCA_OK;
}

static void count_visible_shifts(const pass *self, glm_tile tile, matrix linear, double *sums) {
    for (size_t c = 1; c <= self->coefficients.rows; c++)
        for (size_t i = 0; i < tile.x.columns; i++)
            *sums += fabs(AT(linear, c, i)) > VISIBLE_SHIFT;
}

lca_status glm_step_is_visible(lca_context *ctx, const glm_rows *rows, matrix step, bool *out) {
    /* No standardised predictor exceeds `reach`, so a small step needs no pass. */
    const double reach = sqrt(rows->total_weight / rows->least_weight);
    double bound = 0, visible = 0;
    for (size_t j = 0; j < step.rows * step.columns; j++)
        bound += reach * fabs(step.at[j]);
    pass shifts = {rows, step, count_visible_shifts};
    if (bound > VISIBLE_SHIFT)
        TRY(run_pass(ctx, &shifts, 1, &visible));
    *out = visible > 0;
    return LCA_OK;
}
