/* The tables that describe a fitted measurement model.
 *
 * These take any latent mixture whose items come last. Where a regression stands in place of the
 * shares, `me` needs rows, m, d, loglik, and a finished model with the classes in the same order,
 * the average shares and the record's entropy; the shares then get no standard errors. */
#ifndef LCA_ANALYSIS_MEASUREMENT_REPORT_H
#define LCA_ANALYSIS_MEASUREMENT_REPORT_H

#include "measure/standard_errors.h"

/* The table "fit" (fit_statistics.h), and then report_step_one_tables. */
lca_status report_measurement(lca_context *ctx, const measurement *me, const lca_options *options,
                              lca_result *result);

/* The model and its diagnostics; "rows" and "items"; and, as far as they are wanted, "shares",
 * "profiles", "means", "item_parameters", "residuals", step two's tables and "posterior". */
lca_status report_step_one_tables(lca_context *ctx, const measurement *me,
                                  const lca_options *options, lca_result *result);

/* Whether the option tables names a table that holds step one's standard errors. */
bool names_standard_errors(const lca_options *options);

/* Whether any of the tables, a list that ends in NULL, is wanted. */
bool wants_any(const lca_options *options, const char *const *tables, bool usual);

#endif
