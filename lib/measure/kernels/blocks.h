/* The row loop of the E and M steps. A pattern combines one row of a state x class table for each
 * block, and adds its posterior into a table of counts with the same shape. Rows come in whole
 * groups of PATTERN_GROUP, and strides in whole vectors. */
#ifndef LCA_MEASURE_KERNELS_BLOCKS_H
#define LCA_MEASURE_KERNELS_BLOCKS_H

#include "data/patterns.h"
#include "numeric/simd.h"
#include "numeric/tile.h"

/* In logarithms, for any model. `state` points at the first pattern's states. */
DECLARE_KERNEL(void, blocks_add_rows, const patterns *p, const uint8_t *state, const double *table,
               matrix log_joint);
DECLARE_KERNEL(void, blocks_count_rows, const patterns *p, const uint8_t *state, matrix weight,
               double *state_counts);

/* Overwrites `counts` (features x the columns of `weight`, at most COUNTED_AT_ONCE) with the sums
 * over the listed patterns. `state_counts` is room for as many columns. */
enum { COUNTED_AT_ONCE = 16 };
DECLARE_KERNEL(void, blocks_count_listed, const patterns *p, const uint32_t *listed, size_t count,
               matrix weight, double *state_counts, double *counts);

/* In products of probabilities, which needs no exponential. Single precision takes a stride of 8 or
 * more, and is good enough to compare starts. */
typedef struct product_pass {
    const patterns *p;
    size_t stride;
    bool single;
    void *state_table;
} product_pass;

DECLARE_KERNEL(void, products_build, const product_pass *pass, const double *table);

/* Overwrites `counts` (features x stride) and, unless it is NULL, `loglik` with the sums over
 * patterns first to end - 1. `scratch` holds states + TILE_ROWS rows of doubles. False if a
 * pattern's probability is too small for the precision. */
DECLARE_KERNEL(bool, products_run, const product_pass *pass, size_t first, size_t end,
               void *scratch, double *counts, double *loglik);

/* Each pattern's posteriors, and its probability in `total`. False if one is near underflow. */
DECLARE_KERNEL(bool, products_posteriors, const product_pass *pass, const uint8_t *state,
               matrix joint, double *total);

#endif
