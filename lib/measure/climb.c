#include "measure/climb.h"

#include "base/parallel.h"
#include "numeric/linear.h"
#include <string.h>

#define EACH_FREE(part, m)                                                                         \
    for (const component *(part) = (m)->component;                                                 \
         (part) < (m)->component + (m)->components && !(part)->fixed; (part)++)

enum {
    METRIC_STEPS = 16,
    PACE_STEPS = 8,
    HASTY_PACE_STEPS = 2,
    POLISH_PASSES = 40,
    MOST_RELEASES = 3
};
enum { USUAL_PASSES = 5000 };

static piece piece_now(const climber *c, const component *part) {
    return piece_of(part, c->pass.d.x, c->pass.d.table, c->pass.counts);
}

static void gather_gradient(climber *c, double *gradient) {
    const mixture *m = c->pass.d.m;
    EACH_FREE(part, m) {
        const size_t at = part->first_parameter;
        if (is_regression(part))
            memcpy(gradient + at, c->pass.gradient + at, part->parameters * sizeof *gradient);
        else if (m->given == CLASS_KNOWN)
            memset(gradient + at, 0, part->parameters * sizeof *gradient);
        else
            part->family->gradient(piece_now(c, part), gradient + at, c->scale + at);
    }
}

static lca_status evaluate(lca_context *ctx, void *state, const double *x, double *value,
                           double *gradient) {
    climber *c = state;
    density_set_free(&c->pass.d, x);
    TRY(pass_run(ctx, &c->pass, true));
    c->passes++;
    *value = c->pass.objective;
    gather_gradient(c, gradient);
    return LCA_OK;
}

static void precondition(void *state, double *v) {
    const climber *c = state;
    const mixture *m = c->pass.d.m;
    for (size_t i = 0; i < m->free_parameters; i++)
        v[i] *= c->scale[i];
    EACH_FREE(part, m) {
        if (part->family->sums == NO_SIMPLEX)
            cholesky_solve(c->factor[part - m->component],
                           matrix_of(v + part->first_parameter, 1, part->parameters));
    }
}

/* A ridge bounds the steps along which the data say nothing. Negative weights can make the
 * information indefinite; the metric is then plain. */
static lca_status factor_information(lca_context *ctx, climber *c, const component *part) {
    const mixture *m = c->pass.d.m;
    const matrix metric = c->factor[part - m->component];
    matrix_zero(metric);
    if (is_regression(part))
        TRY(pass_add_curvature(ctx, &c->pass.d, part != m->regression[0], metric));
    else
        part->family->add_information(piece_now(c, part), metric);
    for (size_t i = 0; i < metric.rows; i++)
        AT(metric, i, i) += 1e-8 * m->size;
    if (!cholesky(metric)) {
        matrix_zero(metric);
        for (size_t i = 0; i < metric.rows; i++)
            AT(metric, i, i) = sqrt(m->size);
    }
    return LCA_OK;
}

static lca_status renew_metric(lca_context *ctx, climber *c) {
    EACH_FREE(part, c->pass.d.m) {
        if (part->family->sums == NO_SIMPLEX)
            TRY(factor_information(ctx, c, part));
    }
    return LCA_OK;
}

lca_status climber_create(lca_context *ctx, arena *memory, const mixture *m, size_t workers,
                          climber **out) {
    climber *c = NULL;
    ALLOCATE(ctx, memory, c, 1);
    TRY(pass_create(ctx, memory, m, workers, &c->pass));
    TRY(quasi_newton_create(ctx, memory, (objective){evaluate, precondition, c}, m->free_parameters,
                            &c->steps));
    ALLOCATE(ctx, memory, c->scale, m->free_parameters);
    for (size_t i = 0; i < m->free_parameters; i++)
        c->scale[i] = 1;
    ALLOCATE(ctx, memory, c->factor, m->components);
    EACH_FREE(part, m) {
        if (part->family->sums == NO_SIMPLEX)
            TRY(matrix_create(ctx, memory, part->parameters, part->parameters,
                              &c->factor[part - m->component]));
    }
    *out = c;
    return LCA_OK;
}

/* Regressions wait for the quasi-Newton steps. */
void climber_maximise(const climber *c, double *x) {
    EACH_FREE(part, c->pass.d.m) {
        if (!is_regression(part))
            part->family->maximise(piece_now(c, part), x + part->first_parameter);
    }
}

static lca_status begin(lca_context *ctx, climber *c, double *x, arithmetic way, size_t em_steps) {
    const mixture *m = c->pass.d.m;
    pass_choose(&c->pass, way);
    if (m->free_parameters < m->parameters)
        density_set_all(&c->pass.d, x);
    for (c->passes = 0; m->given != CLASS_KNOWN && c->passes < em_steps; c->passes++) {
        density_set_free(&c->pass.d, x);
        TRY(pass_run(ctx, &c->pass, false));
        climber_maximise(c, x);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status take_em_steps(lca_context *ctx, climber *c, double *x, size_t steps) {
    return begin(ctx, c, x, SINGLE_PRODUCTS, steps);
}

static bool has_collapsed(const climber *c) {
    EACH_FREE(part, c->pass.d.m) {
        if (part->family->collapsed != NULL && part->family->collapsed(piece_now(c, part)))
            return true;
    }
    return false;
}

static double rounding_error(const climber *c) {
    const double size = fabs(c->steps.value) + c->pass.d.m->size;
    return size * (c->pass.way == SINGLE_PRODUCTS ? 5e-8 : 2e-15);
}

/* A climb gives up if it would stay below its rival even after many more steps at its recent pace.
 */
static bool is_hopeless(double value, double recent_gain, double rival) {
    return value + 25 * recent_gain + 0.5 < rival;
}

/* Carries on from where the quasi-Newton steps stand. */
static lca_status ascend(lca_context *ctx, climber *c, climb_goal goal, climb_outcome *out) {
    quasi_newton *q = &c->steps;
    const size_t span = goal.hasty ? HASTY_PACE_STEPS : PACE_STEPS;
    double earlier[PACE_STEPS];
    size_t quiet = 0;
    for (size_t step = 0; quiet < 2 && !q->stuck && c->passes < goal.most_passes; step++) {
        if (step % METRIC_STEPS == 0)
            TRY(renew_metric(ctx, c));
        const size_t back = size_min(step, span);
        const double recent_gain =
            step < HASTY_PACE_STEPS
                ? INFINITY
                : (q->value - earlier[(step - back) % span]) * (double)span / (double)back;
        if (is_hopeless(q->value, recent_gain, goal.rival))
            break;
        earlier[step % span] = q->value;
        TRY(quasi_newton_step(ctx, q, rounding_error(c)));
        quiet = q->expected_gain < goal.tolerance ? quiet + 1 : 0;
        if (fabs(q->value - goal.rival) + q->expected_gain < goal.same)
            quiet = 2; /* it has come to the rival's own maximum */
        TRY(checkpoint(ctx));
    }
    *out = (climb_outcome){.value = isfinite(q->value) ? q->value : -INFINITY,
                           .passes = c->passes,
                           .converged = quiet >= 2 ||
                                        (q->stuck && q->expected_gain < 100 * rounding_error(c)),
                           .collapsed = has_collapsed(c)};
    return LCA_OK;
}

lca_status climb(lca_context *ctx, climber *c, double *x, climb_goal goal, climb_outcome *out) {
    const mixture *m = c->pass.d.m;
    TRY(begin(ctx, c, x, goal.way,
              goal.em_steps < goal.most_passes ? goal.em_steps : goal.most_passes));
    TRY(quasi_newton_start(ctx, &c->steps, x));
    TRY(ascend(ctx, c, goal, out));
    memcpy(x, c->steps.x, m->free_parameters * sizeof *x);
    return LCA_OK;
}

/* A square root at 0 has no gradient, even where the likelihood rises with the probability. */
static bool release_boundary(climber *c, const component *part, double *x) {
    const piece p = piece_now(c, part);
    const bool by_class = part->family->sums == SIMPLEX_OF_CLASSES;
    const matrix root = {x + part->first_parameter, part->features, part->classes,
                         by_class ? part->classes : part->stride};
    bool released = false;
    for (size_t f = 0; f < part->features; f++)
        for (size_t k = 0; k < part->classes; k++) {
            if (AT(p.table, f, k) > 1e-7)
                continue;
            double total = 0, norm = 0;
            for (size_t i = 0; i < (by_class ? part->classes : part->features); i++) {
                total += by_class ? AT(p.counts, f, i) : AT(p.counts, i, k);
                norm += pow(by_class ? AT(root, f, i) : AT(root, i, k), 2);
            }
            if (AT(p.counts, f, k) > 1.001 * total * AT(p.table, f, k)) {
                AT(root, f, k) = sqrt(1e-4 * norm);
                released = true;
            }
        }
    return released;
}

lca_status climb_to_summit(lca_context *ctx, climber *c, double *x, size_t most_passes,
                           bool polishes, climb_outcome *out) {
    const mixture *m = c->pass.d.m;
    climb_goal goal = {.way = DOUBLE_PRODUCTS,
                       .tolerance = 1e-12 * m->size,
                       .most_passes = most_passes,
                       .rival = -INFINITY};
    for (size_t round = 0;; round++) {
        TRY(climb(ctx, c, x, goal, out));
        bool released = false;
        EACH_FREE(part, m) {
            if (part->family->sums != NO_SIMPLEX && m->given != CLASS_KNOWN && out->converged &&
                round < MOST_RELEASES)
                released |= release_boundary(c, part, x);
        }
        if (!released)
            break;
    }
    if (!out->converged || !polishes)
        return LCA_OK;
    /* The last digits of the estimates, which the log-likelihood no longer shows. */
    goal.tolerance = 1e-18 * m->size;
    goal.most_passes = c->passes + POLISH_PASSES;
    climb_outcome polished;
    TRY(ascend(ctx, c, goal, &polished));
    /* A negative weight, however slight, lets a logit gain without end on its way to infinity, and
     * steps that never settle drag the other estimates from their maximum. */
    if (m->given == CLASS_KNOWN && !polished.converged)
        return LCA_OK;
    *out = polished;
    out->converged = true;
    memcpy(x, c->steps.x, m->free_parameters * sizeof *x);
    return LCA_OK;
}

lca_status mixture_refine(lca_context *ctx, const mixture *m, double *x, climb_outcome *out) {
    SCRATCH(scratch);
    climber *c = NULL;
    TRY(climber_create(ctx, &scratch, m, parallel_width(ctx), &c));
    return climb_to_summit(ctx, c, x, USUAL_PASSES, true, out);
}

lca_status mixture_approach(lca_context *ctx, const mixture *m, double *x) {
    const climb_goal goal = {
        .tolerance = 1e-3 * m->size, .most_passes = USUAL_PASSES, .rival = -INFINITY};
    SCRATCH(scratch);
    climber *c = NULL;
    climb_outcome reached;
    TRY(climber_create(ctx, &scratch, m, parallel_width(ctx), &c));
    return climb(ctx, c, x, goal, &reached);
}
