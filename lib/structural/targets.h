/* The quantities that step three estimates. Every table is a function of them.
 *
 * First come the means, by class, arm and level: class shares, or an outcome's risks or means.
 * Then, if there are covariates, rows of coefficients in the data's units: of the logit of each
 * class after the first, or of each of the outcome's linear predictors. */
#ifndef LCA_STRUCTURAL_TARGETS_H
#define LCA_STRUCTURAL_TARGETS_H

#include "measure/coordinates.h"
#include "structural/structure.h"

typedef struct target_layout {
    size_t classes, arms, levels;
    size_t means, coefficient_rows, terms, count;
} target_layout;

/* Refuses a question whose covariance matrix would be too large. */
lca_status check_estimate_count(lca_context *ctx, const question *q, size_t classes);

static inline size_t mean_index(const target_layout *l, size_t k, size_t arm, size_t level) {
    return (k * l->arms + arm) * l->levels + level;
}

/* A mean's place. */
typedef struct cell_key {
    size_t k, arm, level;
} cell_key;

static inline cell_key key_of(const target_layout *l, size_t index) {
    return (cell_key){index / l->levels / l->arms, index / l->levels % l->arms, index % l->levels};
}

static inline size_t coefficient_index(const target_layout *l, size_t row, size_t term) {
    return l->means + row * l->terms + term;
}

typedef struct targets {
    target_layout layout;
    const structure *fit;
    coordinates at;
    double *value;
    matrix gradient;        /* targets x coordinates */
    double *plain_variance; /* by the inverse information; a slope's as if standardised */
    double *mass;           /* per class: the weight that adjusted means are averaged over */
    matrix share;           /* arms x classes, for an outcome: how much of each arm the class is */
} targets;

lca_status targets_create(lca_context *ctx, arena *memory, const structure *fit, targets *out);

/* Whether the means are averages over the rows' covariates, and so have an influence of their own.
 */
static inline bool targets_are_averages(const targets *t) {
    return is_adjusted(t->fit->q) && t->layout.means > 0;
}

#endif
