/* Summaries of a numeric variable, over the rows that count and have it. */
#ifndef LCA_DATA_MOMENTS_H
#define LCA_DATA_MOMENTS_H

#include "data/sample.h"

typedef struct column_mean {
    double value;          /* 0 without any weight */
    double weight;         /* of the rows that have the variable */
    double people_missing; /* in those that lack it */
} column_mean;

lca_status numeric_mean(lca_context *ctx, const sample *rows, const numeric *v, column_mean *out);

/* The standard deviation, with the divisor N. It is exactly 0 for a constant. */
lca_status numeric_spread(lca_context *ctx, const sample *rows, const numeric *v, column_mean mean,
                          double *out);

bool numeric_has_third_value(const sample *rows, const numeric *v);

#endif
