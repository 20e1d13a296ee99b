/* Refusing, before step one is fitted, a model that is too large for its standard errors. */
#ifndef LCA_ANALYSIS_EARLY_LIMIT_H
#define LCA_ANALYSIS_EARLY_LIMIT_H

#include "base/options.h"

/* Fails if the options items and classes make more free parameters than an information matrix may
 * have. Other faults of the call may be left for the fit to find. */
lca_status check_information_early(lca_context *ctx, const lca_data *data,
                                   const lca_options *options);

#endif
