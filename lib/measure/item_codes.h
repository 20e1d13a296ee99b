/* A model remembers the codes for "no answer" of its continuous items. Scored as a measurement, -9
 * would give a wrong class unnoticed, whereas an unknown level is always reported. */
#ifndef LCA_MEASURE_ITEM_CODES_H
#define LCA_MEASURE_ITEM_CODES_H

#include "data/sample.h"
#include "measure/model.h"

/* Gives the item the numbers among the sample's missing codes that apply to its column. */
lca_status item_take_codes(lca_context *ctx, arena *memory, const sample *rows, item *it);

static inline bool item_has_code(const item *it, double value) {
    for (size_t i = 0; i < it->missing_codes; i++)
        if (number_is_code(value, it->missing[i]))
            return true;
    return false;
}

/* Adds the codes of the model's items to the sample's, and leaves out rows that answer no item. */
lca_status model_require_answer(lca_context *ctx, arena *memory, const lca_model *model,
                                sample *rows);

#endif
