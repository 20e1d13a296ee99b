/* The small-sample correction of the full variance. A unit that carries a share h of its arm's
 * weight draws the estimate towards itself, so its influence is divided by 1 - h, as a jackknife
 * would. Unequal shares also make the variance itself uncertain: the t reference takes
 * Satterthwaite's degrees of freedom for them. */
#ifndef LCA_STRUCTURAL_LEVERAGE_H
#define LCA_STRUCTURAL_LEVERAGE_H

#include "structural/structure.h"

typedef struct leverage {
    const structure *fit;
    const sample *units;

    matrix cluster_weight; /* clusters x arms */
    double df;
} leverage;

lca_status leverage_create(lca_context *ctx, arena *memory, const structure *fit,
                           const sample *units, leverage *out);
double leverage_inflation(const leverage *l, size_t row);

#endif
