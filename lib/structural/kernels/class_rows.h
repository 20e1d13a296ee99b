/* The arithmetic of class_link.h, row by row. A row of targets is padded to whole vectors. */
#ifndef LCA_STRUCTURAL_KERNELS_CLASS_ROWS_H
#define LCA_STRUCTURAL_KERNELS_CLASS_ROWS_H

#include "numeric/simd.h"
#include "structural/class_link.h"

DECLARE_KERNEL(void, class_rows_pull, const class_link *link, const link_tile *t, row_pulls out);

/* Adds to each row of `out` the pull of step one's score: those of the row's features in each
 * class, averaged by its posteriors, and multiplied by its `weight`. */
DECLARE_KERNEL(void, class_rows_add_scores, const link_tile *t, const double *weight,
               feature_sums pulls, matrix out);

#endif
