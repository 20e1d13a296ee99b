/* Step one's place in the sandwich. */
#ifndef LCA_STRUCTURAL_MEASUREMENT_LINK_H
#define LCA_STRUCTURAL_MEASUREMENT_LINK_H

#include "measure/uncertainty.h"
#include "structural/class_link.h"

typedef struct measurement_link {
    const measurement *step_one;
    pull_table pulls;
    /* The covariance that the targets inherit from a model fitted to other data; else no rows. */
    matrix borrowed;
} measurement_link;

lca_status measurement_link_create(lca_context *ctx, arena *memory, const class_link *later,
                                   measurement_link *out);

void measurement_link_add_influence(const measurement_link *link, const link_tile *t, matrix out);

#endif
