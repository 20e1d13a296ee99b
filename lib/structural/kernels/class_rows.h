/* The arithmetic of class_link.h, row by row. A row of targets is padded to whole vectors. */
#ifndef LCA_STRUCTURAL_KERNELS_CLASS_ROWS_H
#define LCA_STRUCTURAL_KERNELS_CLASS_ROWS_H

#include "numeric/simd.h"
#include "structural/class_link.h"

DECLARE_KERNEL(void, class_rows_pull, const class_link *link, const link_tile *t, row_pulls out);

/* Adds to each row of `out` that of `pulls` (classes x targets), averaged by step one's posteriors
 * and multiplied by the data row's weight. */
DECLARE_KERNEL(void, class_rows_average, const link_tile *t, const double *weight, matrix pulls,
               matrix out);

#endif
