/* The covariance of a sum of per-row influences, made a tile at a time. */
#ifndef LCA_MEASURE_SANDWICH_H
#define LCA_MEASURE_SANDWICH_H

#include "data/sample.h"
#include "numeric/matrix.h"

/* Fills row i of `out` for data row rows[i], its frequency and sampling weight included. */
typedef lca_status (*influence_function)(lca_context *ctx, const void *state, const uint32_t *rows,
                                         matrix out);

/* Overwrites `covariance` with the sum of squares and products over independent units: clusters if
 * the sample has them, and otherwise people. */
lca_status influence_covariance(lca_context *ctx, const sample *units, influence_function influence,
                                const void *state, matrix covariance);

#endif
