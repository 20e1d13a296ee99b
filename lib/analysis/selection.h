/* Models of the same rows with each number of classes in a range. */
#ifndef LCA_ANALYSIS_SELECTION_H
#define LCA_ANALYSIS_SELECTION_H

#include "analysis/blrt.h"
#include "base/limits.h"
#include "measure/vlmr.h"

/* The arrays are indexed by the number of classes. The model before `first` is fitted too. */
typedef struct selection {
    size_t first, last;
    const measurement *fitted[MOST_CLASSES + 1];
    vlmr_test vlmr[MOST_CLASSES + 1];
    blrt_test blrt[MOST_CLASSES + 1];
    bool tested;    /* or else every p is NaN */
    size_t samples; /* of the bootstrap test; 0 if it was not run */
} selection;

/* Adds the advice to the settings and diagnostics, and the table "criteria". Gives the number of
 * classes in `recommended`. */
lca_status recommend(lca_context *ctx, const selection *s, lca_result *result, size_t *recommended);

#endif
