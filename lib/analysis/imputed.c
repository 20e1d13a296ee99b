/* Missing confounders by multiple imputation. The measurement model is fitted once; the weights and
 * step three are fitted in each set, and pooled by Rubin's rules (Clouth et al. 2022, section 5).
 */
#include "analysis/stepwise.h"

#include "base/parallel.h"
#include "measure/uncertainty.h"
#include "propensity/impute.h"
#include "propensity/pool.h"
#include <string.h>

typedef struct imputed_sets {
    question_kind kind;
    const lca_data *data;
    const lca_options *options;
    size_t count;
    const imputation *built_in; /* or else the user's: */
    factor number;
    size_t first_level;

    const measurement *step_one;
    uncertainty_memo *memo; /* filled by the first set, if at all */
    stepwise *first;
    matrix values[METHOD_COUNT]; /* sets x targets */
    matrix *covariances[METHOD_COUNT];
    matrix df;             /* sets x methods */
    lca_result **findings; /* per set: its diagnostics */
} imputed_sets;

bool wants_imputation(const lca_options *options) {
    return option_is(options, OPTION_MISSING_CONFOUNDERS, "impute") ||
           option_given(options, OPTION_IMPUTED) || option_given(options, OPTION_IMPUTATIONS);
}

static lca_status take_set(lca_context *ctx, const imputed_sets *sets, size_t index,
                           lca_data **out) {
    if (sets->built_in != NULL)
        return imputation_draw(ctx, sets->built_in,
                               (uint64_t)option_number(sets->options, OPTION_SEED), index, out);
    SCRATCH(scratch);
    uint32_t *rows = NULL;
    size_t count = 0;
    ALLOCATE(ctx, &scratch, rows, sets->data->rows);
    for (size_t row = 0; row < sets->data->rows; row++)
        if (factor_level(&sets->number, row) == sets->first_level + index)
            rows[count++] = (uint32_t)row;
    return data_select_rows(ctx, sets->data, rows, count, out);
}

static lca_status measure_set(lca_context *ctx, const imputed_sets *sets, const lca_data *data,
                              measurement **out) {
    if (sets->built_in != NULL)
        return measurement_beside(ctx, sets->step_one, data, out);
    TRY(measurement_of_model(ctx, data, sets->step_one->model, sets->options, NULL, out));
    if ((*out)->external != sets->step_one->external ||
        fabs((*out)->loglik / sets->step_one->loglik - 1) > 1e-9)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "it differs from the first in its rows or its items; impute only the "
                    "confounders, and leave the items' gaps as they are");
    return LCA_OK;
}

static lca_status run_set(lca_context *ctx, const imputed_sets *sets, size_t index,
                          lca_result *notes, stepwise **out) {
    RELEASED lca_data *data = NULL;
    RELEASED measurement *step_one = NULL;
    TRY(take_set(ctx, sets, index, &data));
    TRY(measure_set(ctx, sets, data, &step_one));
    /* The user's own sets may order their rows differently, and so lay out other patterns. */
    const bool shares = sets->built_in != NULL && (index == 0 || sets->memo->kept != NULL);
    step_one->memo = shares ? sets->memo : NULL;
    const lca_status status =
        stepwise_run(ctx, sets->kind, step_one, sets->options,
                     index > 0 ? &sets->first->given.choice : NULL, notes, out);
    step_one->memo = NULL;
    return status;
}

static bool same_levels(const factor *a, const factor *b) {
    bool same = a->levels == b->levels;
    for (size_t level = 0; same && level < a->levels; level++)
        same = spelling_same(a->label[level], b->label[level]);
    return same;
}

static bool same_means(const question *a, const question *b) {
    return (a->weights == NULL || same_levels(&a->weights->arms, &b->weights->arms)) &&
           a->response.kind == b->response.kind &&
           same_levels(&a->response.levels, &b->response.levels);
}

static bool same_terms(const design *a, const design *b) {
    bool same = a->columns == b->columns;
    for (size_t j = 1; same && j < a->columns; j++)
        same = text_same(a->column[j].name, b->column[j].name);
    return same;
}

static lca_status keep_estimates(lca_context *ctx, imputed_sets *sets, size_t index,
                                 const answers *found) {
    for (size_t i = 0; i < found->choice.count; i++) {
        const estimates *e = &found->of[i].e, *first = &sets->first->found->of[i].e;
        const matrix values = sets->values[i];
        if (!same_means(e->q, first->q))
            return FAIL(ctx, LCA_ERROR_DATA,
                        "it has other arms, or other values of the outcome, than the first");
        const bool comparable = same_terms(&e->q->covariates, &first->q->covariates);
        const size_t shared = comparable ? values.columns : e->layout.means;
        if (!comparable && found->of[i].failure == NULL)
            result_warn(sets->findings[index], "terms-differ",
                        "The covariates or confounders have other levels than in the first set, so "
                        "their coefficients are not pooled.");
        for (size_t j = 0; j < values.columns; j++)
            AT(values, index, j) = j < shared ? e->value[j] : NAN;
        matrix_copy(matrix_block(sets->covariances[i][index], 0, 0, shared, shared),
                    matrix_block(e->error.covariance, 0, 0, shared, shared));
        AT(sets->df, index, i) = e->error.df;
    }
    return LCA_OK;
}

static lca_status keep_set(lca_context *ctx, imputed_sets *sets, size_t index,
                           const stepwise *run) {
    lca_result *findings = sets->findings[index];
    RELEASED lca_options *no_tables = NULL;
    TRY(options_copy(ctx, sets->options, &no_tables));
    TRY(options_set(ctx, no_tables, OPTION_TABLES, "diagnostics"));
    if (run->given.weights != NULL)
        TRY(propensity_report(ctx, run->given.weights, no_tables, findings));
    TRY(answers_report(ctx, run->found, no_tables, findings));
    TRY(keep_estimates(ctx, sets, index, run->found));
    return result_status(ctx, findings);
}

static lca_status run_later_set(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    RELEASED stepwise *run = NULL;
    lca_status status = run_set(ctx, shared, task + 1, NULL, &run);
    if (status == LCA_OK)
        status = keep_set(ctx, shared, task + 1, run);
    if (status != LCA_ERROR_DATA && status != LCA_ERROR_NUMERIC)
        return status;
    SCRATCH(scratch);
    const char *cause = NULL;
    TRY(text_copy(ctx, &scratch, lca_context_message(ctx), &cause));
    return FAIL(ctx, status, "in imputed set %zu: %s", task + 2, cause);
}

enum { SEVERITY, CODE, MESSAGE };

static const lca_table *findings_of(const imputed_sets *sets, size_t index) {
    return lca_result_table(sets->findings[index], "diagnostics");
}

/* Whether two messages differ in their figures only. */
static bool same_words(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789.-");
        b += strspn(b, "0123456789.-");
        if (*a != *b || *a == 0)
            return *a == *b;
    }
}

static bool is_known(const imputed_sets *sets, size_t index, size_t row) {
    const char *message = lca_table_text(findings_of(sets, index), MESSAGE, (int64_t)row);
    for (size_t earlier = 0; earlier < index; earlier++) {
        const lca_table *t = findings_of(sets, earlier);
        for (int64_t r = 0; r < lca_table_rows(t); r++)
            if (text_same(lca_table_text(t, SEVERITY, r), "warning") &&
                same_words(lca_table_text(t, MESSAGE, r), message))
                return true;
    }
    return false;
}

/* The first set's warnings come with its report. */
static void pass_on_warnings(const imputed_sets *sets, lca_result *notes) {
    for (size_t index = 1; index < sets->count; index++) {
        const lca_table *t = findings_of(sets, index);
        for (int64_t r = 0; r < lca_table_rows(t); r++)
            if (text_same(lca_table_text(t, SEVERITY, r), "warning") &&
                !is_known(sets, index, (size_t)r))
                result_warn(notes, lca_table_text(t, CODE, r), "In imputed set %zu: %s", index + 1,
                            lca_table_text(t, MESSAGE, r));
    }
}

static lca_status make_room(lca_context *ctx, arena *memory, imputed_sets *sets) {
    const answers *found = sets->first->found;
    ALLOCATE(ctx, memory, sets->findings, sets->count);
    for (size_t index = 0; index < sets->count; index++)
        TRY(result_create_in(ctx, sets->first, &sets->findings[index]));
    for (size_t i = 0; i < found->choice.count; i++) {
        const size_t width = found->of[i].e.layout.count;
        TRY(matrix_create(ctx, memory, sets->count, width, &sets->values[i]));
        ALLOCATE(ctx, memory, sets->covariances[i], sets->count);
        for (size_t index = 0; index < sets->count; index++)
            TRY(matrix_create(ctx, memory, width, width, &sets->covariances[i][index]));
    }
    return matrix_create(ctx, memory, sets->count, found->choice.count, &sets->df);
}

static lca_status pool(lca_context *ctx, const imputed_sets *sets, lca_result *notes) {
    answers *found = sets->first->found;
    for (size_t i = 0; i < found->choice.count; i++) {
        estimates *e = &found->of[i].e;
        double inverse_df = 0, most_missing = 0;
        pooled all;
        for (size_t index = 0; index < sets->count; index++)
            inverse_df += 1 / AT(sets->df, index, i) / (double)sets->count;
        TRY(pool_estimates(ctx, &found->base.memory, sets->values[i], sets->covariances[i],
                           1 / inverse_df, &all));
        e->value = all.estimate;
        e->error = (spread){.covariance = all.covariance, .df = 1 / inverse_df};
        e->between = all.between;
        e->sets = sets->count;
        for (size_t j = 0; j < e->layout.means; j++)
            most_missing = fmax(most_missing, all.missing_information[j]);
        if (i == 0)
            result_setting(notes, "missing_information", "%.3f", most_missing);
    }
    result_setting(notes, "imputations", "%zu", sets->count);
    result_note(notes, "imputed",
                "The estimates are pooled over %zu imputed sets. The weights, balance and overlap "
                "shown are those of the first.",
                sets->count);
    return LCA_OK;
}

static lca_status prepare_built_in(lca_context *ctx, arena *memory, imputed_sets *sets,
                                   measurement **step_one) {
    const lca_options *options = sets->options;
    if (!option_is(options, OPTION_MISSING_CONFOUNDERS, "impute"))
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "the option imputations needs missing-confounders to be impute");
    TRY(option_require(ctx, options, OPTION_CONFOUNDERS));
    TRY(measurement_obtain(ctx, sets->data, options, step_one));
    const imputation_request request = {.confounders = option_text(options, OPTION_CONFOUNDERS),
                                        .categorical = option_text(options, OPTION_CATEGORICAL),
                                        .treatment = option_text(options, OPTION_TREATMENT),
                                        .outcome = option_text(options, OPTION_OUTCOME),
                                        .covariates = option_text(options, OPTION_COVARIATES),
                                        .classes = (*step_one)->m.classes,
                                        .membership = density_posteriors,
                                        .state = &(*step_one)->d};
    sets->count = option_count(options, OPTION_IMPUTATIONS);
    return imputation_prepare(ctx, memory, &(*step_one)->rows, request, &sets->built_in);
}

static lca_status prepare_users(lca_context *ctx, arena *memory, imputed_sets *sets,
                                lca_result *notes, measurement **step_one) {
    const char *name = option_text(sets->options, OPTION_IMPUTED);
    factor *number = &sets->number;
    TRY(option_exclude(ctx, sets->options, OPTION_IMPUTED, OPTION_IMPUTATIONS));
    TRY(option_exclude(ctx, sets->options, OPTION_IMPUTED, OPTION_MISSING_CONFOUNDERS));
    TRY(factor_read(ctx, memory, (source){.data = sets->data}, name, "set number", number));
    sets->first_level = number->levels > 0 && number->value != NULL && number->value[0] == 0;
    sets->count = number->levels - sets->first_level;
    if (sets->count < 2 || number->has_missing)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "'%s' must give every row the number of its imputed set, from 1 to at least 2",
                    name);
    if (sets->first_level > 0)
        result_note(notes, "imputed",
                    "Set 0 is taken to be the data before imputation, and is not used.");
    RELEASED lca_data *first = NULL;
    TRY(take_set(ctx, sets, 0, &first));
    return measurement_obtain(ctx, first, sets->options, step_one);
}

lca_status stepwise_run_imputed(lca_context *ctx, question_kind kind, const lca_data *data,
                                const lca_options *options, lca_result *notes, stepwise **out) {
    SCRATCH(scratch);
    RELEASED measurement *step_one = NULL;
    RELEASED stepwise *first = NULL;
    uncertainty_memo memo = {&scratch, NULL};
    imputed_sets sets = {.kind = kind, .data = data, .options = options, .memo = &memo};
    TRY(option_given(options, OPTION_IMPUTED)
            ? prepare_users(ctx, &scratch, &sets, notes, &step_one)
            : prepare_built_in(ctx, &scratch, &sets, &step_one));
    if (sets.built_in != NULL && !imputation_needed(sets.built_in)) {
        result_note(notes, "nothing-to-impute", "No confounder is missing, so nothing is imputed.");
        return stepwise_run(ctx, kind, step_one, options, NULL, notes, out);
    }
    if (sets.built_in != NULL)
        imputation_report(sets.built_in, notes);
    sets.step_one = step_one;
    TRY(run_set(ctx, &sets, 0, notes, &first));
    sets.first = first;
    TRY(make_room(ctx, &scratch, &sets));
    TRY(keep_set(ctx, &sets, 0, first));
    TRY(parallel_for(ctx, "analysing imputed sets", sets.count - 1, run_later_set, &sets));
    pass_on_warnings(&sets, notes);
    TRY(pool(ctx, &sets, notes));
    *out = handle_retain(first);
    return LCA_OK;
}
