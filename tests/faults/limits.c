/* Input past a stated limit is refused, in a child process whose memory and CPU time are capped. */
#include "base/limits.h"
#include "base/text.h"
#include "faults/support/fixture.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPARE_BYTES = 1 << 30, CPU_SECONDS = 20 };

typedef struct excess {
    const char *name;
    lca_status (*attempt)(const struct excess *);
    const char *words; /* of the refusal; NULL if the input is within the limits */
    struct {
        size_t rows, columns, levels;
    } size;
    const char *analysis, *settings;
} excess;

/* The columns v1, v2, ... of this many levels; z has 2, and arm as many as are allowed. */
static lca_status add_columns(const excess *e, lca_data *data, double *values) {
    static const char *const others[] = {"z", "arm"};
    static const size_t other_levels[] = {2, MOST_ARMS};
    uint64_t random = 1;
    for (size_t j = 0; j < e->size.columns + COUNT(others); j++) {
        const bool other = j < COUNT(others);
        const size_t levels = other ? other_levels[j] : e->size.levels;
        char name[32];
        (void)snprintf(name, sizeof name, "v%zu", j + 1 - COUNT(others));
        for (size_t row = 0; row < e->size.rows; row++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            const bool follows_class = !other && levels == 2 && random >> 62 == 0;
            values[row] = (double)(row < levels    ? row
                                   : follows_class ? row % 2
                                                   : (random >> 33) % levels);
        }
        TRY(lca_data_add_numbers(context(), data, other ? others[j] : name, values));
    }
    return LCA_OK;
}

static lca_status add_too_many_arms(lca_data *data, size_t rows) {
    static const char letters[MOST_ARMS + 2] = "abcdefghijklmnopqrstu";
    const char **words = calloc(rows, sizeof *words);
    for (size_t row = 0; row < rows; row++)
        words[row] = letters + row % (MOST_ARMS + 1);
    return lca_data_add_text(context(), data, "many", words);
}

static lca_status analyse(const excess *e) {
    lca_data *data = NULL;
    lca_result *result = NULL;
    TRY(lca_data_create(context(), (int64_t)e->size.rows, &data));
    TRY(add_too_many_arms(data, e->size.rows));
    TRY(add_columns(e, data, calloc(e->size.rows, sizeof(double))));
    char settings[256];
    (void)snprintf(settings, sizeof settings, "items=v1:v%zu classes=2 starts=1 iterations=2 %s",
                   e->size.columns, e->settings);
    return lca_analysis_run(context(), e->analysis, data, options_from(context(), settings),
                            &result);
}

static lca_status fit_many_classes(UNUSED const excess *e) {
    lca_model *model = NULL;
    return lca_model_fit(context(), shared_fixture()->data, "a:d", MOST_CLASSES + 1, NULL, &model);
}

static lca_status run_long_study(const excess *e) {
    lca_result *result = NULL;
    return lca_analysis_run(context(), "study", NULL, options_from(context(), e->settings),
                            &result);
}

static lca_status load_long_file(UNUSED const excess *e) {
    lca_model *model = NULL;
    char path[32];
    const int file = fileno(tmpfile());
    (void)snprintf(path, sizeof path, "/dev/fd/%d", file);
    return ftruncate(file, (off_t)1 << 32) == 0 ? lca_model_load(context(), path, &model) : LCA_OK;
}

static lca_status open_long_text(UNUSED const excess *e) {
    lca_model *model = NULL;
    char *json = memset(calloc(MOST_MODEL_BYTES + 2, 1), ' ', MOST_MODEL_BYTES + 1);
    return lca_model_from_json(context(), json, &model);
}

static void add_numbers(text *json, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_printf(json, "%s%zu", i > 0 ? "," : "", i);
}

/* With `rows` classes and `columns` items, but none of the parameters that they promise. */
static lca_status open_large_model(const excess *e) {
    lca_model *model = NULL;
    TEXT(json);
    text_add(&json, "{\"format\": \"lca-model\", \"version\": 1, \"shares\": [");
    add_numbers(&json, e->size.rows);
    text_add(&json, "], \"items\": [");
    for (size_t j = 0; j < e->size.columns; j++) {
        text_printf(&json, "%s{\"name\": \"v%zu\", \"kind\": \"nominal\", \"levels\": [",
                    j > 0 ? "," : "", j);
        add_numbers(&json, e->size.levels);
        text_add(&json, "]}");
    }
    text_add(&json, "]}");
    return lca_model_from_json(context(), json.chars, &model);
}

static const excess excesses[] = {
    {"rows", analyse, "at most 2000000000 rows", {MOST_ROWS + 1, 1, 2}, "fit", ""},
    {"columns", analyse, "at most 100000 columns", {2, MOST_COLUMNS, 2}, "fit", ""},
    {"items", analyse, "limit of 10000", {20, MOST_ITEMS + 1, 2}, "fit", ""},
    {"as many items as allowed", analyse, NULL, {20, MOST_ITEMS, 2}, "fit", "tables=fit"},
    {"levels", analyse, "more than 254 levels", {600, 3, MOST_LEVELS + 1}, "fit", ""},
    {"classes", fit_many_classes, "from 1 to 64", {0}, NULL, NULL},
    {"parameters", analyse, "1000000 parameters", {200, 1000, 20}, "fit", "classes=64"},
    {"arms", analyse, "the most is 20", {200, 4, 2}, "effect", "treatment=many"},
    {"terms",
     analyse,
     "at most 1000 terms",
     {40, 1005, 2},
     "regress",
     "items=v1:v4 covariates=v5:v1005"},
    {"predictors",
     analyse,
     "more than 1000 columns",
     {400, 6, 20},
     "regress",
     "items=v1:v3 covariates=v4*v5*v6 categorical=v4:v6"},
    {"propensity coefficients",
     analyse,
     "the limit is 2000",
     {400, 120, 2},
     "effect",
     "items=v1:v4 treatment=arm confounders=v5:v120"},
    {"estimates",
     analyse,
     "limit of 5000",
     {400, 140, 2},
     "regress",
     "items=v1:v40 classes=64 covariates=v41:v140"},
    {"full variance", analyse, "limit of 12000; use", {200, 7000, 2}, "effect", "treatment=z"},
    {"full variance, before a long search",
     analyse,
     "limit of 12000; use",
     {200, 7000, 2},
     "effect",
     "treatment=z starts=100000 iterations=5000"},
    {"classify-analyze, whose variance is fixed",
     analyse,
     NULL,
     {200, 7000, 2},
     "outcome",
     "outcome=z method=classify-analyze"},
    {"fixed variance in its place",
     analyse,
     NULL,
     {200, 7000, 2},
     "effect",
     "treatment=z variance=fixed"},
    {"standard errors", analyse, "limit of 12000; use", {200, 7000, 2}, "fit", "tables=profiles"},
    {"standard errors, before a long search",
     analyse,
     "limit of 12000; use",
     {200, 7000, 2},
     "fit",
     "tables=profiles starts=100000 iterations=5000"},
    {"standard errors unasked", analyse, NULL, {200, 7000, 2}, "fit", ""},
    {"pairs of levels",
     analyse,
     "limit of 250000000",
     {200, 200, 20},
     "fit",
     "classes=12 ordinal=v1:v200 tables=profiles"},
    {"pairs of levels unasked", analyse, NULL, {2500, 60, 50}, "fit", "classes=12 ordinal=v1:v60"},
    {"residuals",
     analyse,
     "limit of 250000000",
     {100, 1500, 20},
     "fit",
     "classes=1 tables=residuals"},
    {"study", run_long_study, "limit of 20000000", {0}, NULL, "replicates=10000000"},
    {"model file", load_long_file, "limit of 67108864 bytes", {0}, NULL, NULL},
    {"model text", open_long_text, "limit of 67108864 bytes", {0}, NULL, NULL},
    {"saved classes", open_large_model, "limit of 64", {MOST_CLASSES + 1, 1, 2}, NULL, NULL},
    {"saved items", open_large_model, "limit of 10000", {2, MOST_ITEMS + 1, 2}, NULL, NULL},
    {"saved levels", open_large_model, "limit of 254", {2, 1, MOST_LEVELS + 1}, NULL, NULL},
    {"saved parameters", open_large_model, "1000000 parameters", {64, 200, 100}, NULL, NULL},
};

/* On top of what the process has mapped, which under a sanitizer is terabytes. */
static bool cap_resources(void) {
    char pages[32];
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (sizes == NULL || fgets(pages, sizeof pages, sizes) == NULL)
        return false;
    const rlim_t bytes = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + SPARE_BYTES;
    return setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0 &&
           setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}) == 0;
}

static bool goes_as_stated(const excess *e) {
    const lca_status status = e->attempt(e);
    const char *message = lca_context_message(context());
    /* A column of that many values is a mistake about the data, more than a large model. */
    const lca_status refusal = strcmp(e->name, "levels") == 0 ? LCA_ERROR_DATA : LCA_ERROR_LIMIT;
    if (e->words == NULL ? status == LCA_OK
                         : status == refusal && strstr(message, e->words) != NULL)
        return true;
    print_error("got status %d \"%s\"\n", status, message);
    return false;
}

TEST(is_met_within_the_caps) {
    const pid_t child = fork();
    if (child == 0)
        _exit(cap_resources() && goes_as_stated(*state) ? EXIT_SUCCESS : EXIT_FAILURE);
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
}

int main(void) {
    struct CMUnitTest tests[COUNT(excesses)];
    for (size_t i = 0; i < COUNT(excesses); i++)
        tests[i] = (struct CMUnitTest){excesses[i].name, is_met_within_the_caps,
                                       .initial_state = (void *)&excesses[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
