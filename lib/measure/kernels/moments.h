/* The row loops of continuous items. Each has the features 1, y and y^2, or none where y is NaN.
 * `y` is patterns x items; the other matrices have the same stride, in whole vectors. */
#ifndef LCA_MEASURE_KERNELS_MOMENTS_H
#define LCA_MEASURE_KERNELS_MOMENTS_H

#include "numeric/matrix.h"
#include "numeric/simd.h"

/* out += features * table. `out` has room for a multiple of 4 rows. */
DECLARE_KERNEL(void, moments_add_rows, matrix y, bool has_gaps, matrix table, matrix out);

/* counts += features' * weight. */
DECLARE_KERNEL(void, moments_count_rows, matrix y, bool has_gaps, matrix weight, matrix counts);

#endif
