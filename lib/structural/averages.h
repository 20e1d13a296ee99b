/* Standardisation: a regression's predictions under each arm, averaged over the population of the
 * estimand. An outcome is averaged within each class, so each row counts by its chance of being in
 * it. */
#ifndef LCA_STRUCTURAL_AVERAGES_H
#define LCA_STRUCTURAL_AVERAGES_H

#include "structural/targets.h"

/* Fills the means, their gradients, the masses and the shares. */
lca_status averages_take(lca_context *ctx, arena *memory, targets *t);

/* Row i of `out` becomes the pull of data row rows[i] on the means, at fixed parameters. */
lca_status averages_influence(lca_context *ctx, const targets *t, const uint32_t *rows, matrix out);

#endif
