/* The analysis "fit". */
#include "analysis/analysis.h"
#include "analysis/covariate_fit.h"
#include "analysis/early_limit.h"
#include "analysis/groups.h"
#include "analysis/measurement_report.h"

lca_status analyse_fit(lca_context *ctx, const lca_data *data, const lca_options *options,
                       lca_result *result) {
    RELEASED measurement *me = NULL;
    TRY(option_exclude(ctx, options, OPTION_GROUP, OPTION_COVARIATES));
    TRY(option_exclude(ctx, options, OPTION_GROUP, OPTION_MODEL));
    if (option_given(options, OPTION_COVARIATES) || names_standard_errors(options))
        TRY(check_information_early(ctx, data, options));
    TRY(measurement_obtain(ctx, data, options, &me));
    if (has_design(&me->rows))
        result_note(result, "design-tests",
                    "With sampling weights or clusters, the log-likelihood is not a true one. The "
                    "criteria, G2 and X2 do not allow for the design, and overstate any misfit.");
    if (option_given(options, OPTION_COVARIATES))
        return report_covariate_fit(ctx, me, options, result);
    TRY(report_measurement(ctx, me, options, result));
    return option_given(options, OPTION_GROUP) ? report_groups(ctx, me, options, result) : LCA_OK;
}
