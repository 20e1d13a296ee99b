/* Short rows side by side. Strides are whole vectors. */
#ifndef LCA_NUMERIC_KERNELS_ROWS_H
#define LCA_NUMERIC_KERNELS_ROWS_H

#include "numeric/matrix.h"
#include "numeric/simd.h"

/* Turns rows of logarithms, a multiple of 4 of them, into probabilities, with zeros to the end of
 * the stride. Each summed to total * exp(log_scale). */
DECLARE_KERNEL(void, rows_normalise, matrix rows, double *total, double *log_scale);

/* Row i of `out` becomes scale[i] times that of `rows`, to the end of the stride, unless that is 0.
 */
DECLARE_KERNEL(void, rows_scale, matrix out, const double *scale, matrix rows);

/* A matrix as it enters a product. */
typedef struct operand {
    const double *at;
    size_t down, across;
} operand;

/* c = scale * a * b + keep * c, where c has few columns. BLAS would spend longer copying `a`. */
enum { NARROW_COLUMNS = 8 };
DECLARE_KERNEL(void, rows_multiply, matrix c, double keep, double scale, operand a, operand b,
               size_t depth);

#endif
