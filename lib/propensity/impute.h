/* Multiple imputation of confounders by chained equations (docs/imputation.md). */
#ifndef LCA_PROPENSITY_IMPUTE_H
#define LCA_PROPENSITY_IMPUTE_H

#include "propensity/propensity.h"

typedef struct imputation_request {
    const char *confounders; /* the terms; their columns are imputed */
    const char *covariates;  /* the terms of step three, or NULL */
    const char *categorical; /* the option of that name */
    const char *treatment;   /* or NULL */
    const char *outcome;     /* or NULL */
    size_t classes;          /* 0 without class information */
    membership_function membership;
    const void *state;
} imputation_request;

typedef struct imputation imputation;

/* Only the rows included in the sample are used and completed. The sample's arrays must outlive the
 * result, unchanged; `membership` is not called again after this returns. */
lca_status imputation_prepare(lca_context *ctx, arena *memory, const sample *rows,
                              imputation_request request, const imputation **out);

/* Whether any confounder has a gap. If none has, every set is the data itself. */
bool imputation_needed(const imputation *prepared);

/* Set number `index`: the data with the confounders completed, each keeping its labels and kind.
 * Gaps in the other columns stay. Several threads may draw at once. */
lca_status imputation_draw(lca_context *ctx, const imputation *prepared, uint64_t seed,
                           size_t index, lca_data **out);

/* Notes how many values of each confounder were imputed, and how. */
void imputation_report(const imputation *prepared, lca_result *result);

#endif
