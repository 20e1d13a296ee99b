/* Items, bound to the columns of some data. */
#ifndef LCA_MEASURE_INDICATORS_H
#define LCA_MEASURE_INDICATORS_H

#include "data/sample.h"
#include "measure/model.h"

/* A numeric column, read as (y - centre) / scale. */
typedef struct standardised {
    numeric values;
    double centre, scale;
} standardised;

/* Centres and scales by the rows of `from` that have a value. A constant gets scale 0. */
lca_status standardise(lca_context *ctx, const sample *rows, numeric values, standardised *out);

typedef struct indicators {
    size_t count;
    const item *item;
    coded_column *coded;    /* per item, unless it is continuous */
    standardised *measured; /* per item, if it is */
} indicators;

/* Reads a column list by the options ordinal, continuous, levels and item-variances. Both this and
 * indicators_match leave out the rows that answer no item. */
lca_status indicators_read(lca_context *ctx, arena *memory, sample *rows, const char *items,
                           const lca_options *options, indicators *out);

/* Reads a model's items. A level that it does not know is an error; or, if there are `notes` to
 * name it in, leaves the row out. */
lca_status indicators_match(lca_context *ctx, arena *memory, sample *rows, const lca_model *model,
                            lca_result *notes, indicators *out);

void plan_add_indicators(mixture_plan *plan, const indicators *items);

#endif
