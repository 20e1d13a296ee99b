/* Two-way tables of every pair of categorical columns. Each cell sums a row of weights over the
 * patterns that hold both its levels; a gap falls in no cell. */
#ifndef LCA_MEASURE_PAIR_TABLES_H
#define LCA_MEASURE_PAIR_TABLES_H

#include "data/patterns.h"

/* Overwrites `weights` with those of up to TILE_ROWS patterns from `first`, and leaves any columns
 * that it has no use for. A row of zeros costs nothing later. */
typedef lca_status (*pattern_weights)(lca_context *ctx, const void *state, size_t first,
                                      matrix weights);

typedef struct pair_request {
    const patterns *data;
    size_t columns; /* the first so many */
    size_t weights;
    pattern_weights weigh;
    const void *state;
} pair_request;

typedef struct pair_tables {
    size_t columns;
    matrix cells; /* the lower triangle of features x features, by rows */
} pair_tables;

/* How many sums the tables would hold. */
size_t pair_tables_size(pair_request request);

lca_status pair_tables_create(lca_context *ctx, arena *memory, pair_request request,
                              pair_tables *out);

/* For features g <= f. */
static inline double *pair_cell(const pair_tables *t, size_t f, size_t g) {
    return ROW(t->cells, f * (f + 1) / 2 + g);
}

#endif
