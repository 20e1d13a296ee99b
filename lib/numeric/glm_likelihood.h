/* The passes over the rows that glm_fit makes. */
#ifndef LCA_NUMERIC_GLM_LIKELIHOOD_H
#define LCA_NUMERIC_GLM_LIKELIHOOD_H

#include "numeric/glm.h"

/* Under separation each of Newton's steps adds 1 or more to a logit, and about 0.15 to a probit. */
#define VISIBLE_SHIFT 0.02

/* normal_density(z) / below, where `below` is normal_below(z); sound even where both underflow. */
double inverse_mills_ratio(double z, double below);

/* Fills the rows of `linear` after the first, which stands for the reference category's 0. */
void glm_predict(matrix coefficients, matrix x, matrix linear);

/* Each turns such linear predictors into probabilities. `log_total` may be NULL, or becomes the
 * logarithm of the sum of their exponentials. */
DECLARE_KERNEL(void, logit_probabilities, matrix out);
void multinomial_probabilities(matrix out, double *log_total);

void multinomial_slopes(matrix probability, const uint8_t *category, matrix out);

/* Rows of positive weight, as a panel. */
typedef struct glm_tile {
    matrix x;
    double *weight;
    uint8_t *category;
} glm_tile;

/* For two categories: the weighted first and negated second derivatives of log P(own category) with
 * respect to the linear predictor. */
typedef struct binary_terms {
    double residual[TILE_ROWS], curvature[TILE_ROWS];
} binary_terms;

/* Gives the tile's log-likelihood. */
DECLARE_KERNEL(double, logit_terms, glm_tile tile, const double *linear, bool equal_weights,
               binary_terms *out);

typedef struct glm_rows {
    const glm_problem *problem;
    size_t count;
    double total_weight, least_weight;
    bool equal_weights;
    glm_tile stored; /* all of them, where they are few; else x.at is NULL */
} glm_rows;

lca_status glm_rows_create(lca_context *ctx, arena *memory, const glm_problem *problem,
                           glm_rows *out);

typedef struct glm_likelihood {
    double *loglik, *gradient;
    matrix information; /* the lower triangle */
} glm_likelihood;

lca_status glm_likelihood_create(lca_context *ctx, arena *memory, size_t parameters,
                                 glm_likelihood *out);
lca_status glm_likelihood_at(lca_context *ctx, const glm_rows *rows, matrix coefficients,
                             glm_likelihood out);

/* Whether a step of Newton's still shifts some row's linear predictor by a visible amount. */
lca_status glm_step_is_visible(lca_context *ctx, const glm_rows *rows, matrix step, bool *out);

#endif
