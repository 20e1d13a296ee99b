/* Solving with an information matrix that may be singular. */
#ifndef LCA_NUMERIC_SOLVER_H
#define LCA_NUMERIC_SOLVER_H

#include "numeric/matrix.h"

typedef struct solver {
    double *scale;    /* brings the diagonal to 1 or -1 */
    matrix factor;    /* Cholesky's, or else the eigenvectors */
    double *spectrum; /* NULL if the matrix is positive definite */
    size_t flat;      /* directions without information */
    size_t rising;    /* directions of negative information, as at a saddle */
} solver;

/* Takes the symmetric matrix over. */
lca_status solver_create(lca_context *ctx, arena *memory, matrix information, solver *out);

/* Multiplies each row, a gradient, by the inverse. A row that leans on a flat direction is not
 * estimable, and becomes NaN. */
lca_status solver_apply(lca_context *ctx, const solver *s, matrix rows);

/* A square matrix R for which R' R is the inverse, unless there are flat or rising directions. */
lca_status solver_inverse_root(lca_context *ctx, arena *memory, const solver *s, matrix *out);

#endif
