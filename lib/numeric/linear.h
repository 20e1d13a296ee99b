/* The one seam to BLAS and LAPACK. Safe to call from any thread, whichever OpenBLAS is installed.
 * A matrix that is not finite never reaches LAPACK: it counts as singular, or fails. */
#ifndef LCA_NUMERIC_LINEAR_H
#define LCA_NUMERIC_LINEAR_H

#include "numeric/matrix.h"

typedef enum orientation { AS_IS, TRANSPOSED } orientation;

/* c = scale * a * b + keep * c, tiled so that BLAS stays on this thread. */
void multiply(matrix c, double keep, double scale, matrix a, orientation of_a, matrix b,
              orientation of_b);

/* The same by BLAS, for matrices that are not empty. `multiply` has its own loops for few columns.
 */
void multiply_by_blas(matrix c, double keep, double scale, matrix a, orientation of_a, matrix b,
                      orientation of_b);

/* c += a' * b where the product is known to be symmetric, at half the work. Fills all of c. */
void add_symmetric_product(matrix c, matrix a, matrix b);

/* Overwrites the lower triangle with L, where a = L L'. False unless a is positive definite. */
bool cholesky(matrix a);

/* Overwrites each row x of `rows` with the solution of L L' y = x. */
void cholesky_solve(matrix factor, matrix rows);

/* Overwrites a factor of `cholesky` with its inverse, zeros above the diagonal included. */
void invert_lower_triangle(matrix factor);

/* `*singular` is set, and `a` is left undefined, if a general square matrix has no inverse. */
lca_status invert(lca_context *ctx, matrix a, bool *singular);

/* Eigenvalues of a symmetric matrix in rising order. If `vectors`, row i of `a` becomes the i-th
 * eigenvector; otherwise `a` is destroyed. */
lca_status symmetric_eigen(lca_context *ctx, matrix a, bool vectors, double *values);

/* In falling order; `a` is destroyed. */
lca_status singular_values(lca_context *ctx, matrix a, double *values);

#endif
