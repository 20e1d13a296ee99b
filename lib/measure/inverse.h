/* The inverse of a latent mixture's observed information, held in a form that is cheap to apply. */
#ifndef LCA_MEASURE_INVERSE_H
#define LCA_MEASURE_INVERSE_H

#include "measure/coordinates.h"
#include "numeric/solver.h"

/* With many items few patterns are in doubt, and the information is that of complete data less U' U
 * for a U of few rows. Its inverse is then B + B U' (1 - U B U')^-1 U B (Woodbury), where B has one
 * block for each component. Otherwise the whole matrix is factored. */
typedef struct inverse {
    const coordinates *at;
    solver factored; /* the information, or else 1 - U B U' */
    matrix *block;   /* of B; NULL if the whole matrix is factored */
    matrix reach;    /* B U' */
} inverse;

/* `at` must outlive it. */
lca_status inverse_create(lca_context *ctx, arena *memory, const coordinates *at, inverse *out);

/* Whether the information is not positive definite. */
static inline bool inverse_is_singular(const inverse *v) {
    return v->factored.flat > 0 || v->factored.rising > 0;
}

/* As solver_apply. */
lca_status inverse_apply(lca_context *ctx, const inverse *v, matrix rows);

/* Adds each component's own rows and columns of a regular inverse to its matrix in `blocks`. */
lca_status inverse_add_blocks(lca_context *ctx, const inverse *v, const matrix *blocks);

#endif
