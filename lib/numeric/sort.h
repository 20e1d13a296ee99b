/* Sorting rows by a number. */
#ifndef LCA_NUMERIC_SORT_H
#define LCA_NUMERIC_SORT_H

#include "base/context.h"

typedef struct keyed_row {
    double key; /* not NaN; -0 comes before 0 */
    uint32_t row, tag;
} keyed_row;

/* By rising key. Equal keys keep their order. */
lca_status sort_rows(lca_context *ctx, keyed_row *rows, size_t count);

#endif
