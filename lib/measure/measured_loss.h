/* The part of the lost information (doubts.h) that involves continuous items or regressions, whose
 * slopes differ from row to row. */
#ifndef LCA_MEASURE_MEASURED_LOSS_H
#define LCA_MEASURE_MEASURED_LOSS_H

#include "measure/coordinates.h"

/* `half` plus its transpose falls by that part. */
lca_status subtract_measured_loss(lca_context *ctx, const coordinates *at, matrix half);

#endif
