#include "structural/targets.h"

#include "base/limits.h"
#include "structural/averages.h"
#include "structural/boundary.h"

static target_layout layout_of(const question *q, size_t classes, const method *how) {
    /* The doubly robust estimator's regression need not be right, so its logits mean nothing. */
    const bool with_logits = how == NULL || how->id != METHOD_DOUBLY_ROBUST;
    const bool with_means = q->kind != ASK_REGRESSION || (how != NULL && how->redefines);
    const bool nominal = q->kind == ASK_OUTCOME && q->response.kind == OUTCOME_NOMINAL;
    target_layout l = {
        .classes = classes, .arms = q->arms, .levels = nominal ? q->response.levels.levels : 1};
    l.means = with_means ? classes * l.arms * l.levels : 0;
    if (is_adjusted(q) && q->kind == ASK_OUTCOME) {
        l.coefficient_rows = nominal ? l.levels - 1 : 1;
        l.terms = classes * l.arms + q->covariates.columns - 1;
    } else if (is_adjusted(q) && with_logits) {
        l.coefficient_rows = classes - 1;
        l.terms = question_predictors(q);
    }
    l.count = l.means + l.coefficient_rows * l.terms;
    return l;
}

lca_status check_estimate_count(lca_context *ctx, const question *q, size_t classes) {
    const size_t count = layout_of(q, classes, NULL).count;
    if (count <= MOST_ESTIMATES)
        return LCA_OK;
    return FAIL(ctx, LCA_ERROR_LIMIT,
                "the analysis has %zu shares, means and coefficients, past the limit of %d; use "
                "fewer classes, arms, covariates or levels of the outcome",
                count, MOST_ESTIMATES);
}

static void take_probability(targets *t, size_t index, size_t feature, size_t k) {
    const double probability = AT(t->at.d.table, feature, k);
    t->value[index] = probability;
    coordinates_add_entry(&t->at, feature, k, probability, ROW(t->gradient, index));
}

static void take_cell_mean(targets *t, size_t index, size_t k, size_t arm, double *own) {
    const structure *s = t->fit;
    const component *c = &s->m.component[FIRST_OUTCOME_COMPONENT];
    const standardised *y = &s->q->response.value;
    const bool identity = s->outcome_regression.link == LINK_IDENTITY;
    double values[OUTCOME_KEYS], memo[3 * MOST_CLASSES];
    const regression_tile one = {c, s->x + c->first_parameter, matrix_of(values, 1, c->values),
                                 matrix_of(memo, 1, c->family->memo_width(c))};
    outcome_predict(one, (matrix){0}, arm);
    const double mean = *outcome_fitted(one, 0, k);
    t->value[index] = identity ? y->centre + y->scale * mean : mean;
    matrix_zero(matrix_of(own, 1, c->parameters));
    outcome_add_mean_slopes(c, NULL, k, arm, &mean, 0, identity ? y->scale : 1, own);
    coordinates_add_own(&t->at, c, own, 1, ROW(t->gradient, index));
}

static void take_plain_means(targets *t, double *own) {
    const structure *s = t->fit;
    const target_layout *l = &t->layout;
    t->share = matrix_rows(t->at.d.table, 0, l->arms);
    for (size_t index = 0; index < l->means; index++) {
        const cell_key at = key_of(l, index);
        const size_t k = at.k, arm = at.arm, level = at.level;
        if (s->q->kind == ASK_EFFECT)
            take_probability(t, index, s->m.component[MEMBERSHIP_COMPONENT].first_feature + arm, k);
        else if (has_outcome_regression(s))
            take_cell_mean(t, index, k, arm, own);
        else
            take_probability(t, index,
                             s->m.component[FIRST_OUTCOME_COMPONENT + arm].first_feature +
                                 (l->levels > 1 ? level : 1),
                             k);
    }
}

/* How one term's coefficient in the data's units combines a row of fitted parameters. An outcome
 * has many intercepts, each of which takes the design's one. */
static void unscale_term(const targets *t, matrix unscale, size_t term, double *weight) {
    const size_t slopes = unscale.rows - 1;
    const bool of_outcome = t->fit->q->kind == ASK_OUTCOME;
    const size_t first_slope = of_outcome ? t->layout.terms - slopes : 1;
    if (term >= first_slope + slopes) {
        weight[term] = 1;
        return;
    }
    const size_t row = term < first_slope ? 0 : 1 + term - first_slope;
    if (row == 0)
        weight[term] = AT(unscale, 0, 0);
    add_scaled(weight + first_slope, 1, &AT(unscale, row, 1), slopes);
}

static lca_status take_coefficients(lca_context *ctx, targets *t, double *own) {
    const structure *s = t->fit;
    const target_layout *l = &t->layout;
    const bool of_outcome = s->q->kind == ASK_OUTCOME;
    const component *c =
        &s->m.component[of_outcome ? FIRST_OUTCOME_COMPONENT : MEMBERSHIP_COMPONENT];
    const bool identity = of_outcome && s->outcome_regression.link == LINK_IDENTITY;
    const standardised y = identity ? s->q->response.value : (standardised){.scale = 1};
    SCRATCH(scratch);
    matrix unscale;
    TRY(matrix_create(ctx, &scratch, s->q->covariates.columns, s->q->covariates.columns, &unscale));
    design_unscale(&s->q->covariates, unscale);
    for (size_t row = 0; row < l->coefficient_rows; row++)
        for (size_t term = 0; term < l->terms; term++) {
            const size_t index = coefficient_index(l, row, term);
            matrix_zero(matrix_of(own, 1, c->parameters));
            unscale_term(t, unscale, term, own + row * l->terms);
            t->value[index] = y.scale * dot(own, s->x + c->first_parameter, c->parameters) +
                              (term < l->classes * l->arms ? y.centre : 0);
            coordinates_add_own(&t->at, c, own, y.scale, ROW(t->gradient, index));
        }
    return LCA_OK;
}

lca_status targets_create(lca_context *ctx, arena *memory, const structure *fit, targets *out) {
    *out = (targets){.layout = layout_of(fit->q, fit->m.classes, fit->how), .fit = fit};
    SCRATCH(scratch);
    double *own = NULL;
    TRY(coordinates_create(ctx, memory, &fit->m, fit->x, &out->at));
    ALLOCATE(ctx, memory, out->value, out->layout.count);
    ALLOCATE(ctx, memory, out->plain_variance, out->layout.count);
    ALLOCATE(ctx, &scratch, own, fit->m.parameters);
    TRY(matrix_create(ctx, memory, out->layout.count, out->at.count, &out->gradient));
    if (!is_adjusted(fit->q))
        take_plain_means(out, own);
    else
        TRY(take_coefficients(ctx, out, own));
    if (targets_are_averages(out))
        TRY(averages_take(ctx, memory, out));
    drop_empty_cells(out);
    round_boundary_means(out);
    return LCA_OK;
}
