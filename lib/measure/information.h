/* The observed information of a fitted mixture. */
#ifndef LCA_MEASURE_INFORMATION_H
#define LCA_MEASURE_INFORMATION_H

#include "measure/coordinates.h"

/* Refuses an information matrix, or a table of sums on the way to it, that is past the limits. */
lca_status check_information_size(lca_context *ctx, size_t parameters, size_t sums);

/* What would be known of the index-th component's coordinates if the classes were seen. */
void add_complete_information(const coordinates *at, size_t index, matrix block);

/* Minus the Hessian of the log-likelihood (and log prior) in the coordinates: the complete-data
 * information less what not knowing the classes takes away (Louis 1982). */
lca_status observed_information(lca_context *ctx, arena *memory, const coordinates *at,
                                matrix *out);

#endif
