/* How much each row counts in step three, and for which classes. */
#ifndef LCA_STRUCTURAL_ROW_WEIGHTS_H
#define LCA_STRUCTURAL_ROW_WEIGHTS_H

#include "structural/structure.h"

/* Fills the structure's `weight` and `of_arm`. */
lca_status weigh_rows(lca_context *ctx, arena *memory, structure *s);

/* Fills the `assigned` of its mixture, and `inverse_errors` if the method needs them. */
lca_status sum_assignments(lca_context *ctx, arena *memory, structure *s);

#endif
