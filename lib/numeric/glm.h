/* Weighted regression of a category on predictors: logit, probit and multinomial logit. */
#ifndef LCA_NUMERIC_GLM_H
#define LCA_NUMERIC_GLM_H

#include "numeric/panel.h"

/* With more than two categories, LINK_LOGIT is the multinomial logit; LINK_PROBIT takes two. */
typedef enum glm_link { LINK_LOGIT, LINK_PROBIT } glm_link;

/* Column i of the panel `x` becomes the predictors of row rows[i], and category[i] its response.
 * It may be called from several threads at once. Predictors should be standardised, the intercept
 * aside. */
typedef void (*glm_fill)(const void *state, const uint32_t *rows, matrix x, uint8_t *category);

typedef struct glm_problem {
    size_t rows, columns, categories;
    glm_link link;
    const double *weight; /* per row; a row of weight 0 is never asked for. NULL: all 1 */
    glm_fill fill;
    const void *state;
    const double *start; /* NULL, or the coefficients of a similar fit; a poor start is discarded */
    double ridge;        /* the precision of a normal prior on each coefficient; 0 for none */
    double tolerance;    /* with a ridge: a gain in log-likelihood that is too small to pursue */
} glm_problem;

typedef struct glm {
    glm_link link;
    matrix coefficients; /* a row for each category but the first, which is the reference */

    /* Of the observed information, in the order of the coefficients. A column that earlier ones
     * determine in these rows keeps a coefficient of 0, and has zeros here. */
    matrix inverse_information;
    double loglik;

    /* The likelihood has no maximum: it rises for ever along `divergence` (shaped like the
     * coefficients). The fit is then so far along that its probabilities stand for their limits. */
    bool separated;
    matrix divergence;
} glm;

/* Newton's method with step halving. Separation is no failure; a lack of convergence is. */
lca_status glm_fit(lca_context *ctx, arena *memory, const glm_problem *problem, glm *out);

/* Row c of the panel `out` becomes the probability of category c, given the panel `x`. Equal people
 * get equal probabilities, to the bit. Only the link and the coefficients of `model` are read. */
void glm_probabilities(const glm *model, matrix x, matrix out);

/* Whether, under separation, person i's probability of `category` tends to 0. */
bool glm_rules_out(const glm *model, matrix x, matrix probability, size_t i, size_t category);

/* Row c of `out` becomes the derivative of each person's log P(category[i]) by logit c. */
void glm_log_slopes(const glm *model, matrix x, matrix probability, const uint8_t *category,
                    matrix out);

#endif
