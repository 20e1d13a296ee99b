/* The covariance of the summed scores of one or two latent mixtures. */
#ifndef LCA_MEASURE_SCORE_COVARIANCE_H
#define LCA_MEASURE_SCORE_COVARIANCE_H

#include "data/sample.h"
#include "measure/slope_products.h"

/* With G clusters it is multiplied by G / (G - 1). */
lca_status score_covariance(lca_context *ctx, arena *memory, const sample *rows,
                            mixture_stack stack, matrix *out);

#endif
