#include "structural/averages.h"

#include "base/parallel.h"
#include "numeric/linear.h"
#include "structural/membership.h"

static double population_weight(const question *q, size_t row) {
    if (q->rows.weight[row] == 0 || q->weights == NULL)
        return q->rows.weight[row];
    return q->rows.weight[row] * propensity_population_weight(q->weights, row);
}

/* A tile of rows' predictions. The gradients are by the mixture's structural parameters. */
typedef struct predictor_tile {
    const targets *t;
    regression_tile membership, outcome;
    matrix by_shares; /* rows x (classes - 1): derivatives by the linear predictors of membership */
    matrix mean, mass;                   /* rows x means, and rows x classes */
    matrix mean_gradient, mass_gradient; /* sums of mass * mean, and of mass; `at` may be NULL */
} predictor_tile;

static size_t structural_parameters(const structure *s) {
    const component *last = &s->m.component[mixture_first_item(&s->m) - 1];
    return last->first_parameter + last->parameters;
}

static lca_status tile_room(lca_context *ctx, arena *memory, const targets *t, size_t rows,
                            predictor_tile *out) {
    const component *c = &t->fit->m.component[MEMBERSHIP_COMPONENT];
    *out = (predictor_tile){.t = t, .membership = {.of = c, .x = t->fit->x}};
    TRY(matrix_create(ctx, memory, rows, c->values, &out->membership.values));
    TRY(matrix_create(ctx, memory, round_up(rows, PATTERN_GROUP), c->family->memo_width(c),
                      &out->membership.memo));
    TRY(matrix_create(ctx, memory, rows, c->classes - 1, &out->by_shares));
    if (t->fit->q->kind == ASK_OUTCOME) {
        const component *y = &t->fit->m.component[FIRST_OUTCOME_COMPONENT];
        out->outcome = (regression_tile){.of = y, .x = t->fit->x + y->first_parameter};
        TRY(matrix_create(ctx, memory, rows, y->values, &out->outcome.values));
        TRY(matrix_create(ctx, memory, rows, y->family->memo_width(y), &out->outcome.memo));
    }
    TRY(matrix_create(ctx, memory, rows, t->layout.means, &out->mean));
    return matrix_create(ctx, memory, rows, c->classes, &out->mass);
}

static matrix predict_shares(predictor_tile *p, const uint32_t *rows, size_t count, size_t arm) {
    p->membership.values.rows = p->membership.memo.rows = count;
    question_fill_predictors(p->t->fit->q, rows, arm, p->membership.values);
    membership_predict(p->membership);
    return membership_shares(p->membership);
}

/* Adds to `gradient` that of the sum over the rows of scale[i] times their share of class k. */
static void add_share_gradient(const predictor_tile *p, const double *scale, size_t k,
                               double *gradient) {
    const matrix x = p->membership.values, by_shares = matrix_rows(p->by_shares, 0, x.rows);
    membership_share_slopes(p->membership, k, scale, by_shares);
    multiply(matrix_of(gradient, by_shares.columns, x.columns), 1, 1, by_shares, TRANSPOSED, x,
             AS_IS);
}

static void predict_effect(predictor_tile *p, const uint32_t *rows, size_t count,
                           const double *weight) {
    const target_layout *l = &p->t->layout;
    for (size_t arm = 0; arm < l->arms; arm++) {
        const matrix share = predict_shares(p, rows, count, arm);
        for (size_t k = 0; k < l->classes; k++) {
            const size_t index = mean_index(l, k, arm, 0);
            for (size_t i = 0; i < count; i++) {
                AT(p->mass, i, k) = weight[i];
                AT(p->mean, i, index) = AT(share, i, k);
            }
            if (p->mean_gradient.at != NULL)
                add_share_gradient(p, weight, k, ROW(p->mean_gradient, index));
        }
    }
}

/* The model leaves out a nominal outcome's first level, which has what the others leave. */
static void predict_cell(predictor_tile *p, size_t i, size_t k, size_t arm) {
    const structure *s = p->t->fit;
    const target_layout *l = &p->t->layout;
    const component *c = p->outcome.of;
    const bool identity = s->outcome_regression.link == LINK_IDENTITY, nominal = l->levels > 1;
    const double centre = identity ? s->q->response.value.centre : 0;
    const double scale = identity ? s->q->response.value.scale : 1;
    const double *covariates = &AT(p->membership.values, i, 1), mass = AT(p->mass, i, k);
    const double *mean = outcome_fitted(p->outcome, i, k);
    const size_t first = mean_index(l, k, arm, 0);
    double *out = &AT(p->mean, i, first);
    out[0] = 1;
    for (size_t j = 0; j < s->outcome_regression.predictors; j++) {
        out[j + nominal] = centre + scale * mean[j];
        if (nominal)
            out[0] -= mean[j];
        if (p->mean_gradient.at == NULL)
            continue;
        outcome_add_mean_slopes(c, covariates, k, arm, mean, j, mass * scale,
                                &AT(p->mean_gradient, first + j + nominal, c->first_parameter));
        if (nominal)
            outcome_add_mean_slopes(c, covariates, k, arm, mean, j, -mass,
                                    &AT(p->mean_gradient, first, c->first_parameter));
    }
}

static void predict_outcome(predictor_tile *p, const uint32_t *rows, size_t count,
                            const double *weight) {
    const target_layout *l = &p->t->layout;
    const matrix share = predict_shares(p, rows, count, OWN_ARM);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < l->classes; k++)
            AT(p->mass, i, k) = weight[i] * AT(share, i, k);
    p->outcome.values.rows = p->outcome.memo.rows = count;
    for (size_t arm = 0; arm < l->arms; arm++) {
        outcome_predict(p->outcome, p->membership.values, arm);
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0; k < l->classes; k++)
                predict_cell(p, i, k, arm);
    }
    for (size_t k = 0, index = 0; p->mean_gradient.at != NULL && k < l->classes; k++) {
        add_share_gradient(p, weight, k, ROW(p->mass_gradient, k));
        for (; index < mean_index(l, k + 1, 0, 0); index++) {
            double weighted_mean[TILE_ROWS];
            for (size_t i = 0; i < count; i++)
                weighted_mean[i] = weight[i] * AT(p->mean, i, index);
            add_share_gradient(p, weighted_mean, k, ROW(p->mean_gradient, index));
        }
    }
}

static void predict(predictor_tile *p, const uint32_t *rows, size_t count) {
    double weight[TILE_ROWS];
    for (size_t i = 0; i < count; i++)
        weight[i] = population_weight(p->t->fit->q, rows[i]);
    (p->t->fit->q->kind == ASK_OUTCOME ? predict_outcome : predict_effect)(p, rows, count, weight);
}

/* A row for each mean and then each class's mass: the gradient, and last the sum itself. */
static matrix sums_of(const targets *t, double *sums) {
    return matrix_of(sums, t->layout.means + t->layout.classes, structural_parameters(t->fit) + 1);
}

/* After those come the classes' shares in each arm. */
static matrix shares_after(const targets *t, matrix sums) {
    return matrix_of(ROW(sums, sums.rows), t->layout.arms, t->layout.classes);
}

static void add_own_shares(const predictor_tile *p, const uint32_t *rows, matrix out) {
    const structure *s = p->t->fit;
    const matrix share = membership_shares(p->membership);
    for (size_t i = 0; i < p->membership.values.rows; i++) {
        const size_t arm = question_arm(s->q, rows[i]);
        add_scaled(ROW(out, arm), s->weight[rows[i]] / AT(s->of_arm, arm, ARM_WEIGHT),
                   ROW(share, i), out.columns);
    }
}

static lca_status sum_predictions(lca_context *ctx, void *shared, size_t first, size_t end,
                                  double *out) {
    const targets *t = shared;
    const target_layout *l = &t->layout;
    const matrix sums = sums_of(t, out);
    SCRATCH(scratch);
    predictor_tile p;
    uint32_t rows[TILE_ROWS];
    TRY(tile_room(ctx, &scratch, t, TILE_ROWS, &p));
    p.mean_gradient = matrix_rows(sums, 0, l->means);
    p.mass_gradient = matrix_rows(sums, l->means, l->classes);
    for (size_t count = 0; (count = take_rows(t->fit->q->rows.weight, &first, end, rows)) > 0;) {
        predict(&p, rows, count);
        if (t->fit->q->kind == ASK_OUTCOME)
            add_own_shares(&p, rows, shares_after(t, sums));
        for (size_t i = 0; i < count; i++)
            for (size_t k = 0, index = 0; k < l->classes; k++) {
                AT(p.mass_gradient, k, sums.columns - 1) += AT(p.mass, i, k);
                for (; index < mean_index(l, k + 1, 0, 0); index++)
                    AT(sums, index, sums.columns - 1) += AT(p.mass, i, k) * AT(p.mean, i, index);
            }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status averages_take(lca_context *ctx, arena *memory, targets *t) {
    const target_layout *l = &t->layout;
    const mixture *m = &t->fit->m;
    SCRATCH(scratch);
    matrix sums = sums_of(t, NULL);
    const size_t count = sums.rows * sums.columns + l->arms * l->classes;
    ALLOCATE(ctx, &scratch, sums.at, count);
    ALLOCATE(ctx, memory, t->mass, l->classes);
    TRY(parallel_sum(ctx, t->fit->q->rows.rows, count, sum_predictions, t, sums.at));
    TRY(matrix_clone(ctx, memory, shares_after(t, sums), &t->share));
    for (size_t index = 0; index < l->means; index++) {
        const size_t k = key_of(l, index).k, last = sums.columns - 1;
        t->mass[k] = AT(sums, l->means + k, last);
        t->value[index] = AT(sums, index, last) / t->mass[k];
        add_scaled(ROW(sums, index), -t->value[index], ROW(sums, l->means + k), last);
        for (size_t j = 0; j < m->regressions; j++)
            coordinates_add_own(&t->at, m->regression[j],
                                &AT(sums, index, m->regression[j]->first_parameter), 1 / t->mass[k],
                                ROW(t->gradient, index));
    }
    return LCA_OK;
}

lca_status averages_influence(lca_context *ctx, const targets *t, const uint32_t *rows,
                              matrix out) {
    const target_layout *l = &t->layout;
    uint32_t included[TILE_ROWS] = {0}, place[TILE_ROWS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < out.rows; i++) {
        included[count] = rows[i];
        place[count] = (uint32_t)i;
        count += t->fit->q->rows.weight[rows[i]] > 0;
    }
    SCRATCH(scratch);
    predictor_tile p;
    TRY(tile_room(ctx, &scratch, t, count, &p));
    predict(&p, included, count);
    matrix_zero(out);
    for (size_t index = 0; index < l->means; index++) {
        const size_t k = key_of(l, index).k;
        for (size_t i = 0; i < count; i++)
            AT(out, place[i], index) =
                AT(p.mass, i, k) * (AT(p.mean, i, index) - t->value[index]) / t->mass[k];
    }
    return LCA_OK;
}
