/* Prepares an imputation: the variables, their gaps and the class information. */
#include "base/limits.h"
#include "base/parallel.h"
#include "base/result.h"
#include "data/moments.h"
#include "numeric/tile.h"
#include "propensity/impute_chain.h"

#include <string.h>

enum { MOST_COEFFICIENTS = 2000 }; /* of the model for one categorical variable */

static lca_status read_levels(lca_context *ctx, arena *memory, const sample *s, const char *role,
                              chain_variable *v) {
    TRY(factor_read_as_given(ctx, memory, sample_source(s), v->name, role, &v->levels));
    if (v->levels.levels == 0)
        return FAIL(ctx, LCA_ERROR_DATA, "%s '%s' is missing in every row", role, v->name);
    TRY(factor_check_not_id(ctx, &v->levels, s->size, role));
    uint32_t *example;
    ALLOCATE(ctx, memory, example, v->levels.levels);
    bool seen[NO_LEVEL + 1] = {[NO_LEVEL] = true};
    for (size_t i = 0, found = 0; i < s->rows && found < v->levels.levels; i++) {
        const size_t level = factor_level(&v->levels, i);
        if (s->weight[i] > 0 && !seen[level]) {
            seen[level] = true;
            example[level] = (uint32_t)i;
            found++;
        }
    }
    v->example = example;
    v->width = v->levels.levels - 1;
    return LCA_OK;
}

typedef struct sampled_variable {
    const sample *rows;
    const chain_variable *v;
} sampled_variable;

static lca_status count_gaps(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    const sampled_variable *of = shared;
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += variable_lacks(of->v, i) & (of->rows->weight[i] > 0);
    *sums = (double)count;
    return checkpoint(ctx);
}

static lca_status list_gaps(lca_context *ctx, arena *memory, const sample *s, chain_variable *v) {
    double counted = 0;
    if (!v->categorical || v->levels.has_missing)
        TRY(parallel_sum(ctx, s->rows, 1, count_gaps, &(sampled_variable){s, v}, &counted));
    const size_t count = (size_t)counted;
    uint32_t *gap;
    ALLOCATE(ctx, memory, gap, count);
    for (size_t i = 0; v->gaps < count; i++)
        if (s->weight[i] > 0 && variable_lacks(v, i)) {
            gap[v->gaps++] = (uint32_t)i;
            v->missing += sample_frequency(s, i);
        }
    v->gap = gap;
    return LCA_OK;
}

static bool is_listed(text_list list, const char *name) {
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.item[i], name) == 0)
            return true;
    return false;
}

chain_variable *imputation_variable(const imputation *plan, const char *name) {
    for (size_t j = 0; name != NULL && j < plan->variables; j++)
        if (strcmp(plan->variable[j].name, name) == 0)
            return &plan->variable[j];
    return NULL;
}

static lca_status add_variable(lca_context *ctx, arena *memory, imputation *plan, const char *name,
                               const char *role, bool categorical) {
    if (name == NULL || imputation_variable(plan, name) != NULL)
        return LCA_OK;
    const sample *s = &plan->rows;
    chain_variable *v = &plan->variable[plan->variables++];
    bool is_numeric = false;
    TRY(text_copy(ctx, memory, name, &v->name));
    if (!categorical)
        TRY(column_is_numeric(ctx, sample_source(s), name, &is_numeric));
    if (is_numeric)
        TRY(numeric_read(ctx, memory, sample_source(s), name, role, &v->number.values));
    /* A number with two values gets a logistic model. */
    v->categorical = !is_numeric || !numeric_has_third_value(s, &v->number.values);
    v->width = 1;
    if (v->categorical)
        TRY(read_levels(ctx, memory, s, role, v));
    else
        TRY(standardise(ctx, s, v->number.values, &v->number));
    if (!v->categorical && !isnormal(v->number.scale))
        return FAIL(ctx, LCA_ERROR_DATA, "the values of %s '%s' are too extreme; rescale them",
                    role, name);
    TRY(list_gaps(ctx, memory, s, v));
    v->first_column = plan->columns;
    plan->columns += v->width;
    plan->incomplete += v->gaps > 0;
    return LCA_OK;
}

/* `terms` become the confounders' and then the covariates'. */
static lca_status add_variables(lca_context *ctx, arena *memory, imputation_request request,
                                imputation *plan, term_list *terms) {
    const lca_data *data = plan->rows.data;
    const column_names names = {data->names, data->count};
    term_list confounders, covariates;
    text_list categorical;
    TRY(terms_expand(ctx, memory, request.confounders, names, &confounders));
    TRY(terms_expand(ctx, memory, request.covariates, names, &covariates));
    TRY(column_list_expand(ctx, memory, request.categorical, data->names, data->count,
                           &categorical));
    terms->count = confounders.count + covariates.count;
    ALLOCATE(ctx, memory, terms->item, terms->count);
    ALLOCATE(ctx, memory, plan->variable, terms->count + 2);
    for (size_t i = 0; i < terms->count; i++) {
        const bool confounder = i < confounders.count;
        terms->item[i] = confounder ? confounders.item[i] : covariates.item[i - confounders.count];
        const char *name = data->names[terms->item[i].column[0]];
        TRY(add_variable(ctx, memory, plan, name, confounder ? "confounder" : "covariate",
                         is_listed(categorical, name)));
        plan->variable[plan->variables - 1].confounder |= confounder;
    }
    TRY(add_variable(ctx, memory, plan, request.treatment, "treatment", true));
    return add_variable(ctx, memory, plan, request.outcome, "outcome",
                        request.outcome != NULL && is_listed(categorical, request.outcome));
}

typedef struct membership_job {
    imputation_request request;
    const imputation *plan;
} membership_job;

static lca_status store_membership(lca_context *ctx, void *shared, size_t first, size_t end,
                                   double *sums) {
    (void)sums;
    const membership_job *job = shared;
    SCRATCH(scratch);
    matrix shares;
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, job->request.classes, &shares));
    while ((shares.rows = take_rows(job->plan->rows.weight, &first, end, rows)) > 0) {
        TRY(job->request.membership(ctx, job->request.state, rows, shares));
        if (!matrix_is_finite(shares))
            return FAIL(ctx, LCA_ERROR_NUMERIC, "a row to be imputed has no class probabilities");
        for (size_t k = 1; k < shares.columns; k++)
            for (size_t i = 0; i < shares.rows; i++)
                AT(job->plan->membership, k - 1, rows[i]) = AT(shares, i, k);
    }
    return checkpoint(ctx);
}

static lca_status check_feasible(lca_context *ctx, const imputation *plan) {
    const sample *s = &plan->rows;
    for (size_t i = 0; s->frequency != NULL && i < s->rows; i++)
        if (s->weight[i] > 0 && s->frequency[i] < 1)
            return FAIL(ctx, LCA_ERROR_DATA,
                        "imputing needs frequencies that count people, but row %zu has less than 1",
                        i + 1);
    for (const chain_variable *v = plan->variable; v < plan->variable + plan->variables; v++) {
        const size_t predictors = model_columns(plan, v);
        if (plan->columns + v->products > MOST_PREDICTORS)
            return FAIL(ctx, LCA_ERROR_LIMIT, "the imputation models have more than %d columns",
                        MOST_PREDICTORS);
        if (v->gaps > 0 && v->width * predictors > MOST_COEFFICIENTS)
            return FAIL(ctx, LCA_ERROR_LIMIT, "'%s' has too many levels to be imputed", v->name);
        if (v->gaps > 0 && s->size - v->missing <= (double)predictors)
            return FAIL(ctx, LCA_ERROR_DATA,
                        "'%s' is known for only %.0f people, too few to impute it from %zu terms",
                        v->name, s->size - v->missing, predictors);
    }
    return LCA_OK;
}

lca_status imputation_prepare(lca_context *ctx, arena *memory, const sample *rows,
                              imputation_request request, const imputation **out) {
    imputation *plan;
    ALLOCATE(ctx, memory, plan, 1);
    const size_t later_classes = size_max(request.classes, 1) - 1;
    term_list terms;
    *plan = (imputation){.rows = *rows, .columns = 1 + later_classes};
    TRY(add_variables(ctx, memory, request, plan, &terms));
    if (imputation_needed(plan)) {
        TRY(matrix_create(ctx, memory, later_classes, rows->rows, &plan->membership));
        if (later_classes > 0)
            TRY(parallel_rows(ctx, rows->rows, store_membership, &(membership_job){request, plan}));
        TRY(imputation_add_products(ctx, memory, request, terms, plan));
        TRY(check_feasible(ctx, plan));
    }
    *out = plan;
    return LCA_OK;
}

bool imputation_needed(const imputation *prepared) {
    for (size_t j = 0; j < prepared->variables; j++)
        if (prepared->variable[j].confounder && prepared->variable[j].gaps > 0)
            return true;
    return false;
}

void imputation_report(const imputation *prepared, lca_result *result) {
    bool grouped = false;
    for (size_t j = 0; j < prepared->variables; j++) {
        const chain_variable *v = &prepared->variable[j];
        if (!v->confounder || v->gaps == 0)
            continue;
        grouped |= v->missing > (double)v->gaps;
        result_note(result, "imputed", "The confounder '%s' is imputed for n = %.10g, by %s.",
                    v->name, v->missing,
                    v->categorical ? "logistic regression" : "predictive mean matching");
    }
    if (grouped)
        result_note(result, "imputed-frequencies",
                    "The people in one row share each imputed value, which widens the intervals. "
                    "Give each person a row to avoid that.");
}
