#include "propensity/weights.h"

#include "base/result.h"
#include "measure/item_codes.h"

static lca_status read_options(lca_context *ctx, const char *treatment, const char *confounders,
                               const lca_options *options, lca_weights *weights) {
    TRY(options_accept(ctx, options, IN_WEIGHTS));
    TRY(option_exclude(ctx, options, OPTION_ITEMS, OPTION_MODEL));
    if (option_is(options, OPTION_MISSING_CONFOUNDERS, "impute"))
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "imputation gives a set of weights for each imputed set; run the analysis "
                    "\"effect\" or \"outcome\" with lca_analysis_run, which pools them");
    RELEASED lca_options *own = NULL;
    TRY(options_copy(ctx, options, &own));
    TRY(options_set(ctx, own, OPTION_TREATMENT, treatment));
    TRY(options_set(ctx, own, OPTION_CONFOUNDERS, confounders));
    weights->options = own;
    return handle_keep(ctx, weights, own);
}

/* The rows of the other steps: those that answer some item, where the items are known. */
static lca_status read_rows(lca_context *ctx, arena *memory, const lca_data *data,
                            const lca_options *options, sample *rows) {
    text_list items = {0};
    TRY(sample_create(ctx, memory, data, options, rows));
    if (option_given(options, OPTION_MODEL))
        return model_require_answer(ctx, memory, option_model(options, OPTION_MODEL), rows);
    if (option_given(options, OPTION_ITEMS))
        TRY(column_list_expand(ctx, memory, option_text(options, OPTION_ITEMS), data->names,
                               data->count, &items));
    return items.count > 0 ? sample_require_answer(ctx, rows, items) : LCA_OK;
}

static lca_status report(lca_context *ctx, lca_weights *weights) {
    lca_result *result = NULL;
    TRY(result_create_in(ctx, weights, &result));
    weights->result = result;
    sample_report(&weights->fit.rows, result);
    return propensity_report(ctx, &weights->fit, weights->options, result);
}

static lca_status estimate(lca_context *ctx, const lca_data *data, const char *treatment,
                           const char *confounders, const lca_options *options, lca_weights **out) {
    REQUIRE(ctx, out);
    REQUIRE(ctx, data);
    REQUIRE(ctx, treatment);
    RELEASED lca_weights *weights = NULL;
    CREATE_HANDLE(ctx, weights, data);
    TRY(read_options(ctx, treatment, confounders, options, weights));
    sample rows;
    TRY(read_rows(ctx, &weights->base.memory, data, weights->options, &rows));
    TRY(propensity_estimate(ctx, &weights->base.memory, &rows, weights->options, &weights->fit));
    TRY(report(ctx, weights));
    *out = handle_retain(weights);
    return LCA_OK;
}

lca_status lca_weights_estimate(lca_context *ctx, const lca_data *data, const char *treatment,
                                const char *confounders, const lca_options *options,
                                lca_weights **out) {
    if (out != NULL)
        *out = NULL;
    TRY(call_begin(ctx));
    return call_end(ctx, estimate(ctx, data, treatment, confounders, options, out));
}

void lca_weights_free(lca_weights *weights) {
    handle_release(weights);
}

const lca_result *lca_weights_result(const lca_weights *weights) {
    return weights != NULL ? weights->result : NULL;
}

const double *lca_weights_values(const lca_weights *weights) {
    return weights != NULL ? weights->fit.weight : NULL;
}
