#include "structural/question.h"

#include "base/parallel.h"
#include "data/moments.h"
#include "numeric/linear.h"
#include "numeric/solver.h"
#include <string.h>

static const char *const outcome_kinds[] = {"binary", "nominal", "continuous", "count"};

const char *outcome_kind_name(outcome_kind kind) {
    return outcome_kinds[kind];
}

lca_status outcome_kind_of(lca_context *ctx, const sample *rows, const lca_options *options,
                           outcome_kind *out) {
    const char *name = option_text(options, OPTION_OUTCOME);
    for (*out = OUTCOME_BINARY; *out <= OUTCOME_COUNT; ++*out)
        if (option_is(options, OPTION_FAMILY, outcome_kinds[*out]))
            return LCA_OK;
    SCRATCH(scratch);
    bool is_numeric = false;
    TRY(column_is_numeric(ctx, sample_source(rows), name, &is_numeric));
    if (is_numeric) {
        numeric values;
        TRY(numeric_read(ctx, &scratch, sample_source(rows), name, "outcome", &values));
        *out = numeric_has_third_value(rows, &values) ? OUTCOME_CONTINUOUS : OUTCOME_BINARY;
    } else {
        factor levels;
        TRY(factor_read(ctx, &scratch, sample_source(rows), name, "outcome", &levels));
        *out = levels.levels > 2 ? OUTCOME_NOMINAL : OUTCOME_BINARY;
    }
    return LCA_OK;
}

static lca_status read_numbers(lca_context *ctx, arena *memory, sample *rows, outcome *y) {
    numeric values;
    TRY(numeric_read(ctx, memory, sample_source(rows), y->name, "outcome", &values));
    for (size_t row = 0; row < rows->rows; row++) {
        const double value = numeric_at(&values, row);
        if (isnan(value))
            sample_leave_out(rows, row, NO_OUTCOME);
        else if (y->kind == OUTCOME_COUNT && rows->weight[row] > 0 && value < 0)
            return FAIL(ctx, LCA_ERROR_DATA, "the count '%s' is negative in row %zu", y->name,
                        row + 1);
    }
    TRY(standardise(ctx, rows, values, &y->value));
    if (!(y->value.scale > 1e-100 && y->value.scale < 1e100))
        return FAIL(ctx, LCA_ERROR_DATA, "outcome '%s' is %s", y->name,
                    y->value.scale == 0 ? "constant or empty" : "on too extreme a scale");
    return LCA_OK;
}

static lca_status read_levels(lca_context *ctx, arena *memory, sample *rows, const char *event,
                              outcome *y) {
    if (y->kind == OUTCOME_BINARY) {
        TRY(event_read(ctx, memory, sample_source(rows), y->name, event, &y->levels));
    } else {
        TRY(factor_read(ctx, memory, sample_source(rows), y->name, "outcome", &y->levels));
        TRY(factor_check_categorical(ctx, &y->levels, rows->size, "outcome"));
    }
    for (size_t row = 0; y->levels.has_missing && row < rows->rows; row++)
        if (factor_level(&y->levels, row) == NO_LEVEL)
            sample_leave_out(rows, row, NO_OUTCOME);
    return LCA_OK;
}

lca_status outcome_read(lca_context *ctx, arena *memory, sample *rows, const lca_options *options,
                        outcome *out) {
    TRY(option_require(ctx, options, OPTION_OUTCOME));
    *out = (outcome){0};
    TRY(text_copy(ctx, memory, option_text(options, OPTION_OUTCOME), &out->name));
    TRY(outcome_kind_of(ctx, rows, options, &out->kind));
    if (out->kind != OUTCOME_BINARY && option_given(options, OPTION_EVENT))
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "the option event is for a binary outcome; '%s' is %s",
                    out->name, outcome_kinds[out->kind]);
    TRY(is_categorical(out)
            ? read_levels(ctx, memory, rows, option_text(options, OPTION_EVENT), out)
            : read_numbers(ctx, memory, rows, out));
    return sample_count(ctx, rows);
}

void question_fill_predictors(const question *q, const uint32_t *rows, size_t arm, matrix out) {
    const size_t columns = q->covariates.columns;
    design_fill(&q->covariates, rows, matrix_block(out, 0, 0, out.rows, columns));
    for (size_t i = 0; i < out.rows; i++) {
        const size_t taken = arm == OWN_ARM ? question_arm(q, rows[i]) : arm;
        for (size_t a = 1; a < q->arms; a++)
            AT(out, i, columns + a - 1) = a == taken;
    }
}

static lca_status sum_squares(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sums) {
    const question *q = shared;
    const size_t width = question_predictors(q);
    SCRATCH(scratch);
    matrix x;
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, width, &x));
    while ((x.rows = take_rows(q->rows.weight, &first, end, rows)) > 0) {
        question_fill_predictors(q, rows, OWN_ARM, x);
        add_symmetric_product(matrix_of(sums, width, width), x, x);
    }
    return checkpoint(ctx);
}

static lca_status check_arms_vary(lca_context *ctx, const question *q) {
    SCRATCH(scratch);
    const size_t width = question_predictors(q);
    matrix squares;
    solver s;
    TRY(matrix_create(ctx, &scratch, width, width, &squares));
    TRY(parallel_sum(ctx, q->rows.rows, width * width, sum_squares, (void *)q, squares.at));
    TRY(solver_create(ctx, &scratch, squares, &s));
    if (s.flat > 0)
        return FAIL(
            ctx, LCA_ERROR_DATA,
            "the covariates determine the treatment '%s', so its effect cannot be told from "
            "theirs; leave out the covariate that repeats it",
            q->weights->arms.name);
    return LCA_OK;
}

static lca_status read_covariates(lca_context *ctx, arena *memory, const method *how,
                                  const lca_options *options, question *q) {
    design_request request = {
        .terms = option_text(options, OPTION_COVARIATES),
        .categorical = option_text(options, OPTION_CATEGORICAL),
        .role = "covariate",
        /* Beside a treatment, covariates only adjust, and a gap in one should not cost the row. */
        .on_missing = q->kind == ASK_REGRESSION ? NO_COVARIATE : INCLUDED};
    const char *confounders = how->adjusts ? option_text(options, OPTION_CONFOUNDERS) : NULL;
    if (confounders != NULL && request.terms != NULL)
        TRY(text_format(ctx, memory, &request.terms, "%s,%s", confounders, request.terms));
    else if (confounders != NULL)
        request.terms = confounders;
    if (request.terms == NULL) {
        q->covariates.columns = 1;
        return LCA_OK;
    }
    TRY(design_create(ctx, memory, &q->rows, request, &q->covariates));
    return q->arms > 1 && is_adjusted(q) ? check_arms_vary(ctx, q) : LCA_OK;
}

lca_status question_create(lca_context *ctx, arena *memory, question_kind kind, const sample *rows,
                           const propensity *weights, const method *how, const lca_options *options,
                           question *out) {
    *out = (question){.kind = kind,
                      .rows = weights != NULL ? weights->rows : *rows,
                      .weights = weights,
                      .arms = weights != NULL ? weights->arms.levels : 1};
    if (kind != ASK_EFFECT) {
        const sample shared = out->rows;
        TRY(sample_copy(ctx, memory, &shared, &out->rows));
    }
    if (kind == ASK_OUTCOME)
        TRY(outcome_read(ctx, memory, &out->rows, options, &out->response));
    if (kind == ASK_REGRESSION)
        TRY(option_require(ctx, options, OPTION_COVARIATES));
    TRY(read_covariates(ctx, memory, how, options, out));
    if (kind == ASK_REGRESSION && !is_adjusted(out))
        return FAIL(ctx, LCA_ERROR_DATA, "every covariate is constant");
    return LCA_OK;
}
