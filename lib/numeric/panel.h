/* A panel is a tile of data stored a variable to a row, so that loops run along the people. */
#ifndef LCA_NUMERIC_PANEL_H
#define LCA_NUMERIC_PANEL_H

#include "numeric/matrix.h"
#include "numeric/simd.h"
#include "numeric/tile.h"

/* For up to a tile of people; set `columns` to those in use. The rows are padded, so that they do
 * not compete for the same lines of the cache. */
static inline lca_status panel_create(lca_context *ctx, arena *memory, size_t variables,
                                      size_t people, matrix *out) {
    return matrix_create(ctx, memory, variables, round_up(size_min(people, TILE_ROWS), 8) + 8, out);
}

/* out[i] = the sum over j of coefficient[j] x[j][i]. A person's place never changes a bit. */
DECLARE_KERNEL(void, panel_combine, double *out, matrix x, const double *coefficient);
#define PANEL_COMBINE DISPATCH(panel_combine)

/* sums += a b' */
DECLARE_KERNEL(void, panel_add_products, matrix sums, matrix a, matrix b);
#define PANEL_ADD_PRODUCTS DISPATCH(panel_add_products)

/* sums += x diag(weight) x' */
DECLARE_KERNEL(void, panel_add_squares, matrix sums, matrix x, const double *weight);
#define PANEL_ADD_SQUARES DISPATCH(panel_add_squares)

#endif
