/* A class's pull on some targets: a multiplier times the derivatives of its log density by the
 * coordinates. It is a sum over a pattern's features, so the derivatives are never formed. */
#ifndef LCA_MEASURE_PULLS_H
#define LCA_MEASURE_PULLS_H

#include "measure/coordinates.h"

typedef struct pull_table {
    const coordinates *at;
    size_t width;            /* the targets, in whole vectors */
    feature_sums of_feature; /* and of each state: classes x targets */
    matrix of_parameter[MOST_REGRESSIONS];
} pull_table;

lca_status check_pull_table_size(lca_context *ctx, const mixture *m, size_t targets);

/* `multiplier` is targets x coordinates. */
lca_status pull_table_create(lca_context *ctx, arena *memory, const coordinates *at,
                             matrix multiplier, pull_table *out);

/* A row of classes x targets for each pattern of a tile that was loaded under the coordinates. */
lca_status pulls_of_tile(lca_context *ctx, arena *memory, const pull_table *table, const tile *t,
                         matrix *out);

#endif
