#include "structural/structure.h"

#include "measure/align.h"
#include "numeric/solver.h"
#include "structural/membership.h"
#include "structural/row_weights.h"
#include <string.h>

/* Step one's classes are by far the best start, so a joint model needs few others. */
enum { JOINT_STARTS = 2, STARTS_PER_JOINT_START = 10 };

static void fill_predictors(const void *state, const uint32_t *rows, matrix out) {
    question_fill_predictors(state, rows, OWN_ARM, out);
}

/* An arm's outcome is an item that the other arms leave unanswered. */
static lca_status plan_outcome_items(lca_context *ctx, arena *memory, const question *q,
                                     mixture_plan *plan) {
    for (size_t arm = 0; arm < q->arms; arm++) {
        uint8_t *code = NULL;
        ALLOCATE(ctx, memory, code, q->rows.rows);
        for (size_t row = 0; row < q->rows.rows; row++)
            code[row] =
                question_arm(q, row) == arm ? factor_level(&q->response.levels, row) : NO_LEVEL;
        const coded_column coded = coded_from_levels(code, q->response.levels.levels, true);
        plan_add_coded(plan, &nominal_family, &coded);
    }
    return LCA_OK;
}

static outcome_model choose_outcome_model(const question *q, evidence given) {
    if (is_categorical(&q->response))
        return (outcome_model){q, LINK_LOGIT, q->response.levels.levels - 1, false};
    /* With known classes and no covariates, either link gives the weighted means; the identity also
     * does where they are 0 or below. */
    if (q->response.kind == OUTCOME_COUNT && (given != CLASS_KNOWN || is_adjusted(q)))
        return (outcome_model){q, LINK_LOG, 1, false};
    return (outcome_model){q, LINK_IDENTITY, 1, given != CLASS_KNOWN};
}

static lca_status build_mixture(lca_context *ctx, arena *memory, structure *s) {
    const question *q = s->q;
    const measurement *items = uses_items(s->how) ? s->classes->step_one : NULL;
    const evidence given = items != NULL                       ? CLASS_LATENT
                           : s->how->source == BY_ERROR_MATRIX ? CLASS_MISCLASSIFIED
                                                               : CLASS_KNOWN;
    SCRATCH(scratch);
    mixture_plan plan;
    TRY(plan_create(ctx, &scratch, 1 + q->arms + (items != NULL ? items->items.count : 0), &plan));
    if (is_adjusted(q))
        plan_add_measured(&plan, s->linear_shares ? &linear_membership_family : &membership_family,
                          (measured_columns){question_predictors(q), fill_predictors, q});
    else
        plan_add_shares(&plan, q->weights != NULL ? &q->weights->arms : NULL);
    if (q->kind == ASK_OUTCOME && is_categorical(&q->response) && !is_adjusted(q)) {
        TRY(plan_outcome_items(ctx, &scratch, q, &plan));
    } else if (q->kind == ASK_OUTCOME) {
        s->outcome_regression = choose_outcome_model(q, given);
        plan_add_outcome(&plan, &s->outcome_regression);
    }
    if (items != NULL)
        plan_add_indicators(&plan, &items->items);
    const double prior = items != NULL && s->how->source == BY_FREE_ITEMS ? items->m.prior : 0;
    TRY(plan_finish(ctx, memory, &plan, q->rows.rows, s->weight, s->classes->classes, prior,
                    &s->m));
    s->m.given = given;
    s->m.errors = s->classes->errors;
    return LCA_OK;
}

static void start_parameters(structure *s, const structure *like) {
    mixture_fix_from(&s->m, mixture_first_item(&s->m));
    const size_t own = s->m.free_parameters, of_items = s->m.parameters - own;
    mixture_draw(&s->m, NULL, s->x);
    /* A warm start near 0 or infinity would hold the fit there, so only the items take one. */
    if (of_items > 0) {
        const density *step_one = &s->classes->step_one->d;
        const double *items = like != NULL && s->how->source == BY_FREE_ITEMS
                                  ? like->x + own
                                  : step_one->x + step_one->m->parameters - of_items;
        memcpy(s->x + own, items, of_items * sizeof *s->x);
    }
}

static lca_status try_random_starts(lca_context *ctx, structure *s, search_plan plan,
                                    climb_outcome *reached) {
    SCRATCH(scratch);
    search_outcome found;
    plan.starts = plan.starts == 0 ? JOINT_STARTS : plan.starts / STARTS_PER_JOINT_START;
    plan.has_rival = true;
    plan.rival = reached->collapsed ? -INFINITY : reached->value;
    if (plan.starts == 0)
        return LCA_OK;
    TRY(search_maximum(ctx, &scratch, &s->m, plan, &found));
    if (found.collapsed || !(found.value > plan.rival + 1e-7 * s->m.size))
        return LCA_OK;
    bool same = true;
    if (!s->how->redefines)
        TRY(has_same_classes(ctx, &s->m, found.x, &s->classes->step_one->d, &same));
    s->passed_over = !same;
    if (!same)
        return LCA_OK;
    memcpy(s->x, found.x, s->m.parameters * sizeof *s->x);
    *reached = (climb_outcome){.value = found.value, .converged = found.converged};
    return LCA_OK;
}

static bool is_least_squares(const structure *s) {
    return s->m.given == CLASS_KNOWN && has_outcome_regression(s) &&
           s->outcome_regression.link == LINK_IDENTITY && (s->linear_shares || !is_adjusted(s->q));
}

/* One Newton step from 0 solves the normal equations. Unlike a climb, it also does where a class
 * has a negative size in one arm, and so spares the other classes' answers. */
static lca_status solve_least_squares(lca_context *ctx, structure *s, climb_outcome *reached) {
    SCRATCH(scratch);
    pass p;
    TRY(pass_at(ctx, &scratch, &s->m, s->x, &p));
    *reached = (climb_outcome){.value = NAN, .converged = true};
    for (size_t j = 0; j < s->m.regressions; j++) {
        const component *c = s->m.regression[j];
        const matrix step = matrix_of(s->x + c->first_parameter, 1, c->parameters);
        matrix information;
        solver inverse;
        TRY(matrix_create(ctx, &scratch, c->parameters, c->parameters, &information));
        TRY(pass_add_curvature(ctx, &p.d, j, information));
        for (size_t i = 0; i < c->parameters; i++)
            AT(information, i, i) += 1e-14 * s->m.size;
        TRY(solver_create(ctx, &scratch, information, &inverse));
        memcpy(step.at, p.gradient + c->first_parameter, c->parameters * sizeof *step.at);
        TRY(solver_apply(ctx, &inverse, step));
        reached->converged &= matrix_is_finite(step);
    }
    return LCA_OK;
}

static lca_status maximise(lca_context *ctx, arena *memory, structure *s, search_plan plan,
                           const structure *like) {
    const method *how = s->how;
    TRY(weigh_rows(ctx, memory, s));
    TRY(build_mixture(ctx, memory, s));

    if (!uses_items(how))
        TRY(sum_assignments(ctx, memory, s));

    climb_outcome reached;
    ALLOCATE(ctx, memory, s->x, s->m.parameters);
    start_parameters(s, like);
    if (how->source == BY_FREE_ITEMS) {
        TRY(mixture_approach(ctx, &s->m, s->x));
        mixture_fix_from(&s->m, s->m.components);
    }
    TRY(is_least_squares(s) ? solve_least_squares(ctx, s, &reached)
                            : mixture_refine(ctx, &s->m, s->x, &reached));
    if (how->source == BY_FREE_ITEMS) {
        if (like == NULL)
            TRY(try_random_starts(ctx, s, plan, &reached));
        const density *step_one = &s->classes->step_one->d;
        bool same = true;
        TRY(align_classes(ctx, &s->m, s->x, step_one, &reached));
        TRY(has_same_classes(ctx, &s->m, s->x, step_one, &same));
        s->other_classes = !same;
    }
    s->loglik = reached.value;
    s->converged = reached.converged;
    s->collapsed = reached.collapsed;
    return LCA_OK;
}

lca_status structure_fit(lca_context *ctx, arena *memory, const method *how, const question *q,
                         const classification *classes, search_plan plan, const structure *like,
                         structure **out) {
    /* Here the shares serve only to average over covariates, and must not cost the answer. A linear
     * outcome needs no more of them than the linear model gives. */
    const bool may_be_linear = (q->kind == ASK_OUTCOME || how->id == METHOD_DOUBLY_ROBUST) &&
                               is_adjusted(q) && how->source == BY_INVERSE_ERRORS;
    structure begun = {.how = how,
                       .q = q,
                       .classes = classes,
                       .linear_shares = may_be_linear && (q->response.kind == OUTCOME_CONTINUOUS ||
                                                          (like != NULL && like->linear_shares))};
    ALLOCATE(ctx, memory, *out, 1);
    **out = begun;
    TRY(maximise(ctx, memory, *out, plan, like));
    if ((*out)->converged || !may_be_linear || begun.linear_shares)
        return LCA_OK;
    begun.linear_shares = true;
    **out = begun;
    return maximise(ctx, memory, *out, plan, like);
}
