/* The fit of step three: a mixture of class membership and, if asked, an outcome. */
#ifndef LCA_STRUCTURAL_STRUCTURE_H
#define LCA_STRUCTURAL_STRUCTURE_H

#include "classify/classification.h"
#include "structural/outcome_model.h"

/* Sums over the people of an arm: of 1, and of powers of their weights. */
enum { ARM_PEOPLE, ARM_WEIGHT, ARM_SQUARES, ARM_FOURTH_POWERS, ARM_SUMS };

typedef struct structure {
    const method *how;
    const question *q;
    const classification *classes;
    double *weight;        /* per row: the sample's times the propensity weight, summing to N */
    matrix of_arm;         /* arms x ARM_SUMS */
    matrix inverse_errors; /* stacked like the errors, for BY_INVERSE_ERRORS */

    /* Membership; then the outcome, as one regression or as a nominal item for each arm; then the
     * items, if the method uses them. */
    mixture m;
    bool linear_shares; /* in the covariates, and not a logit */
    outcome_model outcome_regression;
    double *x;
    double loglik;
    bool converged, collapsed;
    bool other_classes; /* estimating the items again has changed what the classes are */
    bool passed_over;   /* a higher maximum was found, but with other classes */
} structure;

enum { MEMBERSHIP_COMPONENT, FIRST_OUTCOME_COMPONENT };

/* `like` is NULL, or the same model on the original rows, to start from. Without it, a method that
 * estimates the items again also tries random starts by `plan`. */
lca_status structure_fit(lca_context *ctx, arena *memory, const method *how, const question *q,
                         const classification *classes, search_plan plan, const structure *like,
                         structure **out);

/* Kish's effective number of people in an arm. */
static inline double effective_size(const structure *s, size_t arm) {
    return pow(AT(s->of_arm, arm, ARM_WEIGHT), 2) / AT(s->of_arm, arm, ARM_SQUARES);
}

static inline bool has_outcome_regression(const structure *s) {
    return s->outcome_regression.q != NULL;
}

#endif
