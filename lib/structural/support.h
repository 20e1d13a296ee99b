/* How many independent units an estimate rests on. The fit passes through one or two of them, so
 * that a sandwich or a bootstrap sees no variance there, however large the whole sample is. */
#ifndef LCA_STRUCTURAL_SUPPORT_H
#define LCA_STRUCTURAL_SUPPORT_H

#include "structural/targets.h"

/* One or two units can agree exactly, and so show no variance at all. */
#define FEWEST_UNITS 2.5

/* Effective numbers of clusters if there are any, and otherwise of people. */
typedef struct support {
    matrix of_cell;    /* arms x classes; no rows without an outcome */
    double *of_column; /* of the covariates' design; NULL without coefficients */
    /* Per column: the plain variance that its slope on a logit or log would have from one event. */
    double *of_one_event;
} support;

lca_status support_find(lca_context *ctx, arena *memory, const targets *t, support *out);

/* Warns of each cell and covariate whose units are too few for the intervals. */
void support_report(const support *s, const question *q, lca_result *result);

#endif
