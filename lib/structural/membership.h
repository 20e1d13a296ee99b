/* The multinomial logit of class membership (Clouth et al. 2022, equation 4). Its parameters are a
 * row of coefficients for each class after the first, and its memo holds the class probabilities.
 */
#ifndef LCA_STRUCTURAL_MEMBERSHIP_H
#define LCA_STRUCTURAL_MEMBERSHIP_H

#include "measure/family.h"

extern const family membership_family;

/* Shares that are linear in the predictors, for known classes only. Like the logit it reproduces
 * each class's mean covariates, and it has a solution even where weights are negative. */
extern const family linear_membership_family;

/* Patterns x classes. */
static inline matrix membership_shares(regression_tile t) {
    return (matrix){t.memo.at, t.memo.rows, t.of->classes, t.of->stride};
}

/* Fills the memo. */
static inline void membership_predict(regression_tile t) {
    t.of->family->add_log_density(t, (matrix){0});
}

/* Row i becomes scale[i] times the derivatives of pattern i's share of class k, by the linear
 * predictor of each class after the first. */
void membership_share_slopes(regression_tile t, size_t k, const double *scale, matrix slopes);

#endif
