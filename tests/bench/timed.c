/* Times one call, once for each seed, and prints seconds, log-likelihood and peak megabytes.
 *
 *   timed SOURCE ANALYSIS SEEDS [NAME VALUE]...
 *
 * SOURCE is a CSV file or a shape, ROWS:ITEMS:LEVELS:CLASSES:CONFOUNDERS. ANALYSIS is a whole
 * analysis; "model", for lca_model_fit; or "columns", which writes a shape's columns to standard
 * output, each as a line with its name and then its doubles. */
#include "cohort.h"
#include "support/check.h"
#include "support/csv.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(lca_status status) {
    if (status == LCA_OK)
        return;
    (void)fprintf(stderr, "%s\n", lca_context_message(context()));
    exit(1);
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* getrusage would give the parent's peak, if that is higher. */
static double peak_megabytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    double kilobytes = 0;
    for (char line[256]; status != NULL && fgets(line, sizeof line, status) != NULL;)
        if (strncmp(line, "VmHWM:", 6) == 0)
            kilobytes = strtod(line + 6, NULL);
    if (status != NULL)
        (void)fclose(status);
    return kilobytes / 1024;
}

static void add_column(void *data, const char *name, const double *values) {
    require(lca_data_add_numbers(context(), data, name, values));
}

static void write_column(void *of, const char *name, const double *values) {
    puts(name);
    (void)fwrite(values, sizeof *values, ((const shape *)of)->rows, stdout);
}

static shape shape_of(char *text) {
    size_t part[5];
    for (size_t i = 0; i < COUNT(part); i++)
        part[i] = strtoul(text + (i > 0), &text, 10);
    return (shape){part[0], part[1], part[2], part[3], part[4]};
}

static lca_data *load(char *source) {
    if (strchr(source, ':') == NULL)
        return load_csv(source);
    lca_data *data = NULL;
    require(lca_data_create(context(), (int64_t)shape_of(source).rows, &data));
    draw_cohort(shape_of(source), add_column, data);
    return data;
}

typedef struct call {
    const char *analysis, *items;
    int32_t classes;
    lca_data *data;
    lca_options *options;
} call;

/* Of several models, the largest. */
static void time_call(const call *c) {
    lca_model *model = NULL;
    lca_result *result = NULL;
    const double start = now();
    require(strcmp(c->analysis, "model") == 0
                ? lca_model_fit(context(), c->data, c->items, c->classes, c->options, &model)
                : lca_analysis_run(context(), c->analysis, c->data, c->options, &result));
    const double seconds = now() - start;
    const lca_result *tables = model != NULL ? lca_model_result(model) : result;
    const int64_t last = lca_table_rows(lca_result_table(tables, "fit")) - 1;
    printf("%.6g %.4f %.0f\n", seconds, lca_result_number(tables, "fit", "loglik", last),
           peak_megabytes());
    (void)fflush(stdout); /* the seeds that ended still count if the job is stopped */
    lca_model_free(model);
    lca_result_free(result);
}

int main(int count, char **words) {
    if (count < 3)
        return 2;
    if (strcmp(words[2], "columns") == 0) {
        shape of = shape_of(words[1]);
        draw_cohort(of, write_column, &of);
        return 0;
    }
    call c = {.analysis = words[2], .data = load(words[1])};
    const int own_arguments = strcmp(c.analysis, "model") == 0;
    require(lca_options_create(context(), &c.options));
    for (int i = 4; i + 1 < count; i += 2) {
        if (own_arguments && strcmp(words[i], "items") == 0)
            c.items = words[i + 1];
        else if (own_arguments && strcmp(words[i], "classes") == 0)
            c.classes = (int32_t)strtol(words[i + 1], NULL, 10);
        else
            require(lca_options_set(context(), c.options, words[i], words[i + 1]));
    }
    for (long seed = 1; count > 3 && seed <= strtol(words[3], NULL, 10); seed++) {
        char text[32];
        (void)snprintf(text, sizeof text, "%ld", seed);
        require(lca_options_set(context(), c.options, "seed", text));
        time_call(&c);
    }
    lca_options_free(c.options);
    lca_data_free(c.data);
    return 0;
}
