/* Scoring one patient at a time, from the model alone. */
#ifndef LCA_MEASURE_SCORER_H
#define LCA_MEASURE_SCORER_H

#include "data/variable.h"
#include "measure/model.h"

lca_status scorer_create(lca_context *ctx, arena *memory, const lca_model *model,
                         struct scorer **out);

/* The level with this label; -1 if none. */
int item_find_level(const item *it, const char *label);

/* For each level of a column, the item's level with that label or number; -1 if there is none.
 * Where a number is one level's label and another's value, the rest of the column must show which.
 */
lca_status item_match_levels(lca_context *ctx, const item *it, const factor *f, int *level);

#endif
