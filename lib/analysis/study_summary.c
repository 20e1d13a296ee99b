/* Bias, spread and coverage from the replicates of a study. */
#include "analysis/study.h"

#include "data/variable.h"
#include <stdlib.h>
#include <string.h>

/* Rows are sorted by the fields up to REPLICATE; those before it make a cell of the summary. */
typedef enum field {
    N,
    EFFECT,
    CONFOUNDING,
    METHOD,
    CLASS,
    REPLICATE,
    TRUTH,
    ESTIMATE,
    SE,
    LOWER,
    UPPER,
    HETEROGENEITY_P,
    FIELDS
} field;

static const char *const field_name[FIELDS] = {
    "n",     "effect",   "confounding", "method", "class", "replicate",
    "truth", "estimate", "se",          "lower",  "upper", "heterogeneity_p"};

typedef struct record {
    double of[FIELDS]; /* a method is its level */
} record;

typedef struct replicate_set {
    record *record;
    size_t count;
    factor methods;
    bool by_class;
    double confidence;
} replicate_set;

static bool has_column(const lca_data *data, const char *name) {
    return dictionary_find(&data->index, name, strlen(name)) >= 0;
}

static lca_status read_field(lca_context *ctx, const lca_data *data, field f, replicate_set *set) {
    SCRATCH(scratch);
    numeric values = {0};
    if (!has_column(data, field_name[f]))
        return FAIL(ctx, LCA_ERROR_DATA,
                    "the data lack the column '%s', so they are no table 'replicates' of a study",
                    field_name[f]);
    if (f != METHOD)
        TRY(numeric_read(ctx, &scratch, (source){.data = data}, field_name[f], "column", &values));
    for (size_t row = 0; row < set->count; row++) {
        const uint8_t method = factor_level(&set->methods, row);
        const double value = f != METHOD          ? numeric_at(&values, row)
                             : method != NO_LEVEL ? (double)method
                                                  : NAN;
        if (isnan(value) && f <= TRUTH && f != CONFOUNDING)
            return FAIL(ctx, LCA_ERROR_DATA, "row %zu of column '%s' is missing", row + 1,
                        field_name[f]);
        set->record[row].of[f] = value;
    }
    return LCA_OK;
}

/* The setup reads "design option=value ...", with the options that differ from their defaults. */
static lca_status read_setup(lca_context *ctx, const lca_data *data, replicate_set *set,
                             lca_result *result) {
    SCRATCH(scratch);
    factor setup;
    set->confidence = option_number(NULL, OPTION_CONFIDENCE);
    TRY(factor_read_as_given(ctx, &scratch, (source){.data = data}, "setup", "column", &setup));
    if (setup.levels != 1 || setup.has_missing)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "the replicates come from runs with different designs or options; their column "
                    "'setup' must be the same throughout");
    text_list words;
    TRY(text_split(ctx, &scratch, setup.label[0], ' ', &words));
    result_setting(result, "design", "%s", words.item[0]);
    static const option_id always[] = {OPTION_ASSIGNMENT, OPTION_VARIANCE, OPTION_CONFIDENCE};
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        result_setting(result, option_name(always[i]), "%s", option_text(NULL, always[i]));
    for (size_t i = 1; i < words.count; i++) {
        text_list pair;
        TRY(text_split(ctx, &scratch, words.item[i], '=', &pair));
        if (pair.count != 2 || (strcmp(pair.item[0], "confidence") == 0 &&
                                !text_to_number(pair.item[1], &set->confidence)))
            return FAIL(ctx, LCA_ERROR_DATA, "the column 'setup' is not as a study writes it");
        /* Settings are named with underscores, and options with hyphens. */
        const bool corrects = strcmp(pair.item[0], option_name(OPTION_BIAS_CORRECTION)) == 0;
        result_setting(result, corrects ? "bias_correction" : pair.item[0], "%s", pair.item[1]);
    }
    return LCA_OK;
}

static lca_status read_replicates(lca_context *ctx, arena *memory, const lca_data *data,
                                  replicate_set *set, lca_result *result) {
    static const char listing_order[] =
        "auto,ml,bch,uncorrected,classify-analyze,two-step,one-step,"
        "regression,doubly-robust";
    if (data->rows == 0 || !has_column(data, "method") || !has_column(data, "setup"))
        return FAIL(ctx, LCA_ERROR_DATA,
                    "the data are no table 'replicates' of a study, or it has no rows");
    *set = (replicate_set){.count = data->rows, .by_class = has_column(data, "class")};
    TRY(read_setup(ctx, data, set, result));
    TRY(factor_read_ranked(ctx, memory, (source){.data = data}, "method", "column", listing_order,
                           &set->methods));
    ALLOCATE(ctx, memory, set->record, set->count);
    for (field f = 0; f < FIELDS; f++)
        if (set->by_class || (f != CLASS && f != HETEROGENEITY_P))
            TRY(read_field(ctx, data, f, set));
    return LCA_OK;
}

/* By the fields before `end`; NaN comes last. */
static int compare_up_to(const record *a, const record *b, field end) {
    for (field f = 0; f < end; f++) {
        const double x = isnan(a->of[f]) ? INFINITY : a->of[f];
        const double y = isnan(b->of[f]) ? INFINITY : b->of[f];
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

static int compare_records(const void *a, const void *b) {
    return compare_up_to(a, b, TRUTH);
}

static bool succeeded(const record *r) {
    return !isnan(r->of[ESTIMATE] + r->of[SE] + r->of[LOWER] + r->of[UPPER]);
}

/* Adds the row of one cell, and gives its number of failures. */
static double summarise_cell(const replicate_set *set, const record *first, const record *end,
                             lca_table *table) {
    double used = 0, error = 0, se = 0, covered = 0, tests = 0, rejected = 0, squares = 0;
    for (const record *r = first; r < end; r++) {
        tests += !isnan(r->of[HETEROGENEITY_P]);
        rejected += r->of[HETEROGENEITY_P] < 1 - set->confidence;
        if (!succeeded(r))
            continue;
        used++;
        error += r->of[ESTIMATE] - r->of[TRUTH];
        se += r->of[SE];
        covered += r->of[LOWER] <= r->of[TRUTH] && r->of[TRUTH] <= r->of[UPPER];
    }
    const double bias = error / used, count = (double)(end - first);
    for (const record *r = first; r < end; r++)
        if (succeeded(r))
            squares += pow(r->of[ESTIMATE] - r->of[TRUTH] - bias, 2);
    const double row[] = {first->of[TRUTH],
                          count,
                          count - used,
                          bias,
                          used > 1 ? sqrt(squares / (used - 1)) : NAN,
                          se / used,
                          covered / used,
                          rejected / tests};
    table_numbers(table, first->of, METHOD);
    table_text(table, set->methods.label[(size_t)first->of[METHOD]]);
    if (set->by_class)
        table_number(table, first->of[CLASS]);
    table_numbers(table, row, set->by_class ? 8 : 7);
    return count - used;
}

static lca_status refuse_duplicates(lca_context *ctx, const replicate_set *set) {
    for (const record *r = set->record + 1; r < set->record + set->count; r++)
        if (compare_records(r - 1, r) == 0)
            return FAIL(ctx, LCA_ERROR_DATA,
                        "replicate %.0f of method %.40s at n %.0f and effect %g occurs twice; the "
                        "parts of a study must not overlap",
                        r->of[REPLICATE], set->methods.label[(size_t)r->of[METHOD]], r->of[N],
                        r->of[EFFECT]);
    return LCA_OK;
}

lca_status study_summarise(lca_context *ctx, const lca_data *replicates, lca_result *result) {
    SCRATCH(scratch);
    replicate_set set;
    TRY(read_replicates(ctx, &scratch, replicates, &set, result));
    qsort(set.record, set.count, sizeof *set.record, compare_records);
    TRY(refuse_duplicates(ctx, &set));

    lca_table *table = result_table(
        result, "study",
        set.by_class ? "n:i,effect,confounding,method:t,class:i,truth,replicates:i,failures:i,bias,"
                       "sd,mean_se,coverage,rejection"
                     : "n:i,effect,confounding,method:t,truth,replicates:i,failures:i,bias,sd,"
                       "mean_se,coverage");
    const record *last = set.record + set.count;
    double worst = 0;
    for (const record *first = set.record, *end = first; first < last; first = end) {
        while (end < last && compare_up_to(first, end, REPLICATE) == 0)
            end++;
        worst = fmax(worst, summarise_cell(&set, first, end, table) / (double)(end - first));
    }
    if (worst > 0)
        (worst > 0.05 ? result_warn : result_note)(
            result, "failed-samples",
            "A method gave no estimate or no interval in up to %.3g%% of a condition's samples. "
            "Its bias and coverage describe the other samples only.",
            100 * worst);
    return LCA_OK;
}
