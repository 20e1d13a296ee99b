/* Sums over patterns of J' C J, where row k of J holds the derivatives of the log density in class
 * k, and C is symmetric. Categorical columns give such slopes by their levels alone, so their part
 * follows from two-way tables of C. */
#ifndef LCA_MEASURE_SLOPE_PRODUCTS_H
#define LCA_MEASURE_SLOPE_PRODUCTS_H

#include "measure/coordinates.h"
#include "measure/pair_tables.h"

/* Mixtures on the same patterns; their classes, and their coordinates, follow each other. */
typedef struct mixture_stack {
    const coordinates *at[2];
    size_t mixtures;
} mixture_stack;

static inline size_t stack_classes(mixture_stack s) {
    return s.at[0]->d.m->classes + (s.mixtures > 1 ? s.at[1]->d.m->classes : 0);
}

static inline size_t stack_coordinates(mixture_stack s) {
    return s.at[0]->count + (s.mixtures > 1 ? s.at[1]->count : 0);
}

/* Overwrites `c` with the matrix that a cell of the tables stands for. */
typedef void (*cell_reader)(const double *cell, matrix c);

/* Adds to `half` a matrix that makes the sum together with its transpose. */
lca_status add_slope_products(lca_context *ctx, mixture_stack stack, const pair_tables *tables,
                              cell_reader read, matrix half);

#endif
