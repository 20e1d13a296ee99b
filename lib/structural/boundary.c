#include "structural/boundary.h"

/* Of the outcome's standard deviation. With less, all in a cell agree and the rest is rounding. */
#define NO_SPREAD 1e-6

/* A slope that rests on fewer events is finite only by a trace of misclassification. */
#define FEWEST_EVENTS 0.1

static bool is_count(const question *q) {
    return q->kind == ASK_OUTCOME && q->response.kind == OUTCOME_COUNT;
}

static bool mean_is_on_boundary(const targets *t, size_t index) {
    const question *q = t->fit->q;
    const double value = t->value[index];
    if (q->kind == ASK_REGRESSION)
        return false; /* an average of logistic shares lies inside */
    if (is_count(q))
        return fabs(value) < BOUNDARY_PROBABILITY * q->response.value.centre;
    return means_are_probabilities(q) && fmin(fabs(value), fabs(1 - value)) < BOUNDARY_PROBABILITY;
}

void drop_empty_cells(targets *t) {
    const target_layout *l = &t->layout;
    for (size_t index = 0; t->fit->q->kind == ASK_OUTCOME && index < l->means; index++) {
        const cell_key at = key_of(l, index);
        if (AT(t->share, at.arm, at.k) >= BOUNDARY_PROBABILITY)
            continue;
        t->value[index] = NAN;
        matrix_zero(matrix_rows(t->gradient, index, 1));
        for (size_t row = 0; row < l->coefficient_rows; row++)
            t->value[coefficient_index(l, row, index / l->levels)] = NAN;
    }
}

void round_boundary_means(targets *t) {
    for (size_t index = 0; index < t->layout.means; index++)
        if (mean_is_on_boundary(t, index))
            t->value[index] = !is_count(t->fit->q) && t->value[index] > 0.5;
}

bool is_on_boundary(const targets *t) {
    const mixture *m = &t->fit->m;
    for (size_t index = 0; index < t->layout.means; index++)
        if (mean_is_on_boundary(t, index))
            return true;
    for (const component *c = m->component; c < m->component + mixture_first_item(m); c++)
        for (size_t f = c->first_feature; f < c->first_feature + c->features; f++)
            for (size_t k = 0; k < m->classes; k++)
                if (AT(t->at.d.table, f, k) < BOUNDARY_PROBABILITY)
                    return true;
    return false;
}

static void withhold(matrix covariance, size_t index) {
    for (size_t j = 0; j < covariance.rows; j++)
        AT(covariance, index, j) = AT(covariance, j, index) = NAN;
}

/* A mean, and the intercepts of its class and arm. */
static void withhold_cell(const target_layout *l, size_t index, matrix covariance) {
    withhold(covariance, index);
    for (size_t row = 0; row < l->coefficient_rows; row++)
        withhold(covariance, coefficient_index(l, row, index / l->levels));
}

static void withhold_columns(const targets *t, const support *units, matrix covariance) {
    const target_layout *l = &t->layout;
    const question *q = t->fit->q;
    const size_t intercepts = q->kind == ASK_OUTCOME ? l->classes * l->arms : 1;
    const bool has_events = means_are_probabilities(q) || is_count(q);
    for (size_t row = 0; row < l->coefficient_rows; row++)
        for (size_t j = 1; j < q->covariates.columns; j++) {
            const size_t index = coefficient_index(l, row, intercepts + j - 1);
            const double plain = t->plain_variance[index];
            const double found =
                AT(covariance, index, index) * pow(q->covariates.column[j].scale, 2);
            const bool hides_doubt =
                has_events && found < plain / 4 && units->of_one_event[j] < FEWEST_EVENTS * plain;
            if (units->of_column[j] <= FEWEST_UNITS || hides_doubt)
                withhold(covariance, index);
        }
}

static void raise_variance(matrix covariance, size_t index, double least) {
    if (AT(covariance, index, index) < least)
        AT(covariance, index, index) = least;
}

/* A nominal outcome's risks sum to 1, so the other levels lose what one gains. Without that, a test
 * that leaves this level out would not see its variance. */
static void raise_level(const targets *t, size_t index, double least, matrix covariance) {
    const size_t levels = t->layout.levels, first = index - index % levels;
    const double lack = least - AT(covariance, index, index), rest = 1 - t->value[index];
    if (!(lack > 0) || rest < 0.5)
        return; /* a risk near 1 takes its variance from those near 0 */
    for (size_t i = first; i < first + levels; i++)
        for (size_t j = first; j < first + levels; j++)
            AT(covariance, i, j) += lack * (i == index ? 1 : -t->value[i] / rest) *
                                    (j == index ? 1 : -t->value[j] / rest);
}

/* The logits of the arms that compare this share. The first class and arm are in them all. */
static void raise_arm_logits(const targets *t, cell_key at, double least, matrix covariance) {
    const target_layout *l = &t->layout;
    for (size_t row = 0; row < l->coefficient_rows; row++)
        for (size_t arm = 1; arm < l->arms; arm++)
            if ((at.k == 0 || at.k == row + 1) && (at.arm == 0 || at.arm == arm))
                raise_variance(covariance, coefficient_index(l, row, l->terms - l->arms + arm),
                               least);
}

/* A mean, and by the delta method the coefficients that depend on it. A nominal outcome's first
 * level is the reference of them all. */
static void raise_cell(const targets *t, size_t index, double least, matrix covariance) {
    const target_layout *l = &t->layout;
    const size_t level = key_of(l, index).level;
    const double value = t->value[index];
    const double by_link = is_count(t->fit->q) ? value : value * (1 - value);
    if (l->levels > 1)
        raise_level(t, index, least, covariance);
    else
        raise_variance(covariance, index, least);
    if (by_link == 0)
        return;
    if (t->fit->q->kind == ASK_EFFECT)
        raise_arm_logits(t, key_of(l, index), least / (value * value), covariance);
    for (size_t row = 0; t->fit->q->kind == ASK_OUTCOME && row < l->coefficient_rows; row++)
        if (level == 0 || level == row + 1)
            raise_variance(covariance, coefficient_index(l, row, index / l->levels),
                           least / (by_link * by_link));
}

void guard_sparse_cells(const targets *t, const support *units, matrix covariance) {
    const question *q = t->fit->q;
    withhold_columns(t, units, covariance);
    for (size_t index = 0; index < t->layout.means; index++) {
        const cell_key at = key_of(&t->layout, index);
        const double value = t->value[index];
        const double people = effective_size(t->fit, at.arm) *
                              (q->kind == ASK_OUTCOME ? AT(t->share, at.arm, at.k) : 1);
        const double events = people * fmin(fabs(value), is_count(q) ? INFINITY : fabs(1 - value));
        const double size = people + 4, least = 2 / size * (1 - 2 / size) / size;
        const bool sparse = (means_are_probabilities(q) || is_count(q)) && events < 0.5;
        const bool all_agree =
            !sparse && !means_are_probabilities(q) &&
            AT(covariance, index, index) * people < pow(NO_SPREAD * q->response.value.scale, 2);
        if (all_agree ||
            (q->kind == ASK_OUTCOME && !(AT(units->of_cell, at.arm, at.k) > FEWEST_UNITS)))
            withhold_cell(&t->layout, index, covariance);
        else if (sparse)
            raise_cell(t, index, least, covariance);
    }
}
