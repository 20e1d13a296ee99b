/* The analysis "select". */
#include "analysis/analysis.h"
#include "analysis/measurement_report.h"
#include "analysis/selection.h"
#include "base/parallel.h"
#include "base/size.h"
#include "measure/fit_statistics.h"
#include "measure/split.h"

enum { STARTS_PER_SPLIT = 3, USUAL_SPLITS = 6 };

/* Searches from splits of the smaller model, perhaps the exact split, and random starts. */
static lca_status search_above(lca_context *ctx, const measurement *smaller, search_plan plan,
                               size_t splits, bool exact, measurement **out) {
    SCRATCH(scratch);
    handle_release(*out);
    *out = NULL;
    TRY(measurement_vary(ctx, smaller, NULL, smaller->m.classes + 1, out));
    const mixture *m = &(*out)->m;
    TRY(matrix_create(ctx, &scratch, splits + exact, m->parameters, &plan.given));
    TRY(split_starts(ctx, smaller->model, m, plan.seed, matrix_rows(plan.given, 0, splits)));
    if (exact)
        TRY(split_exactly(ctx, smaller->model, m, ROW(plan.given, splits)));
    return measurement_search(ctx, *out, plan);
}

static bool falls_below(const measurement *larger, const measurement *smaller) {
    return larger->loglik < smaller->loglik - 1e-9 * (fabs(smaller->loglik) + smaller->m.size);
}

/* A prior may rightly give up likelihood, and a collapsed variance has no maximum to be matched. */
static lca_status fit_next(lca_context *ctx, const measurement *smaller, search_plan plan,
                           measurement **out) {
    const size_t classes = smaller->m.classes;
    const size_t allowed = plan.starts > 0 ? plan.starts / STARTS_PER_SPLIT : USUAL_SPLITS;
    TRY(search_above(ctx, smaller, plan, size_min(allowed, classes), false, out));
    if (smaller->m.prior > 0 || smaller->model->record.collapsed)
        return LCA_OK;

    plan.starts = 1;
    if (falls_below(*out, smaller))
        TRY(search_above(ctx, smaller, plan, classes, true, out));
    if (falls_below(*out, smaller))
        TRY(search_above(ctx, smaller, plan, 0, true, out));
    if (!falls_below(*out, smaller))
        (*out)->loglik = fmax((*out)->loglik, smaller->loglik);
    return LCA_OK;
}

static size_t first_tested(const selection *s) {
    return s->first > 1 ? s->first : 2;
}

/* By so much that BIC has no doubt: the gain is several times what it charges. */
static bool outclasses(const measurement *larger, const measurement *smaller) {
    const size_t added = measurement_free_parameters(larger) - measurement_free_parameters(smaller);
    return likelihood_ratio(smaller, larger) > 4 * (double)added * log(larger->rows.size);
}

static bool was_cut_short(const measurement *me) {
    return me->model->record.starts >= brief_starts(&me->m);
}

/* With far too few classes, the ways to merge the real ones are endless, and the best is of no use.
 * So searches are brief while each model outclasses the one before. Where that ends, the last three
 * models are searched in full, since a missed maximum there could change the choice.
 *
 * Each measurement keeps the one before it alive, so `largest` holds them all. */
static lca_status fit_range(lca_context *ctx, const lca_data *data, const lca_options *options,
                            selection *s, measurement **largest) {
    const size_t lowest = first_tested(s) - 1;
    search_plan plan = search_plan_of(options);
    TRY(measurement_open(ctx, data, option_text(options, OPTION_ITEMS), lowest, options, largest));
    TRY(measurement_search(ctx, *largest, plan));
    s->fitted[lowest] = *largest;
    size_t in_full_from = plan.starts > 0 ? 0 : s->last - 1;
    for (size_t classes = lowest + 1; classes <= s->last; classes++) {
        RELEASED measurement *next = NULL;
        plan.brief = classes < in_full_from;
        TRY(fit_next(ctx, s->fitted[classes - 1], plan, &next));
        handle_release(*largest);
        s->fitted[classes] = *largest = handle_retain(next);
        if (outclasses(next, s->fitted[classes - 1]))
            continue;
        const size_t latest = classes;
        while (in_full_from > lowest + 1 && in_full_from + 2 > latest) {
            in_full_from--;
            if (in_full_from <= latest && was_cut_short(s->fitted[in_full_from]))
                classes = in_full_from - 1; /* go back and fit it again */
        }
    }
    return LCA_OK;
}

typedef struct vlmr_job {
    selection *s;
    arena memory[MOST_CLASSES + 1];
    uncertainty of[MOST_CLASSES + 1];
    const uncertainty *usable[MOST_CLASSES + 1];
} vlmr_job;

/* Tasks count down from the largest model, which takes longest. */
static lca_status find_uncertainty(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    vlmr_job *job = shared;
    const size_t classes = job->s->last - task;
    const measurement *me = job->s->fitted[classes];
    if (me->model->unidentified > 0 || me->model->record.collapsed ||
        2 * measurement_free_parameters(me) > MOST_VLMR_PARAMETERS ||
        (double)measurement_free_parameters(me) >= me->rows.size)
        return LCA_OK;
    TRY(uncertainty_create(ctx, &job->memory[classes], me, &job->of[classes]));
    job->usable[classes] = job->of[classes].singular ? NULL : &job->of[classes];
    return LCA_OK;
}

static lca_status test_pair(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    const vlmr_job *job = shared;
    const size_t classes = job->s->last - task;
    return vlmr_compute(ctx, job->s->fitted[classes - 1], job->usable[classes - 1],
                        job->s->fitted[classes], job->usable[classes], &job->s->vlmr[classes]);
}

static lca_status run_vlmr(lca_context *ctx, selection *s, lca_result *result) {
    const size_t tests = s->last + 1 - first_tested(s);
    if (tests == 0)
        return LCA_OK;
    SCRATCH(scratch);
    vlmr_job *job = NULL;
    ALLOCATE(ctx, &scratch, job, 1);
    job->s = s;
    const lca_status status =
        parallel_for(ctx, "testing classes", tests + 1, find_uncertainty, job);
    for (size_t classes = 1; classes <= s->last; classes++)
        arena_adopt(&scratch, &job->memory[classes]);
    TRY(status);
    if (has_design(&s->fitted[s->last]->rows))
        result_note(result, "design-tests",
                    "With sampling weights or clusters, the log-likelihood is not a true one. The "
                    "VLMR and LMR tests allow for the design; the criteria, G2 and X2 do not, and "
                    "tend to favour too many classes.");
    return parallel_for(ctx, "testing classes", tests, test_pair, job);
}

static lca_status run_blrt(lca_context *ctx, const lca_options *options, selection *s,
                           lca_result *result) {
    const size_t samples = option_count(options, OPTION_BLRT);
    const char *obstacle = samples > 0 ? blrt_obstacle(s->fitted[s->last]) : NULL;
    if (obstacle != NULL)
        result_warn(result, "no-test", "The bootstrap test was not run: %s.", obstacle);
    s->samples = obstacle == NULL ? samples : 0;
    for (size_t classes = first_tested(s); s->samples > 0 && classes <= s->last; classes++) {
        blrt_test *test = &s->blrt[classes];
        TRY(blrt_run(ctx, s->fitted[classes - 1], s->fitted[classes], search_plan_of(options),
                     samples, test));
        if (test->failed > 0)
            (20 * test->failed > samples ? result_warn : result_note)(
                result, "failed-samples",
                "In the bootstrap test of %zu classes, %zu of %zu samples could not be fitted, and "
                "do not count.",
                classes, test->failed, samples);
    }
    return LCA_OK;
}

static void add_tests(const selection *s, lca_result *result) {
    static const char *const names[] = {"lr",    "vlmr_mean", "vlmr_sd",      "vlmr_p",     "lmr",
                                        "lmr_p", "blrt_p",    "blrt_samples", "blrt_failed"};
    enum { COLUMNS = sizeof names / sizeof *names, COUNTS = 2 };
    lca_table *table = result_table(result, "fit", NULL);
    const size_t before = (size_t)lca_table_columns(table);
    for (size_t i = 0; i < COLUMNS; i++)
        table_add_column(table, names[i],
                         i < COLUMNS - COUNTS ? LCA_COLUMN_NUMBER : LCA_COLUMN_INTEGER);
    for (size_t classes = first_tested(s); classes <= s->last; classes++) {
        const vlmr_test *v = &s->vlmr[classes];
        const bool drawn = s->samples > 0;
        const double row[COLUMNS] = {likelihood_ratio(s->fitted[classes - 1], s->fitted[classes]),
                                     v->mean,
                                     v->sd,
                                     v->p,
                                     v->adjusted,
                                     v->adjusted_p,
                                     s->blrt[classes].p,
                                     drawn ? (double)s->samples : NAN,
                                     drawn ? (double)s->blrt[classes].failed : NAN};
        for (size_t i = 0; i < COLUMNS; i++) {
            double *cells = table_number_cells(table, before + i);
            if (cells != NULL)
                cells[classes - s->first] = row[i];
        }
    }
}

lca_status analyse_select(lca_context *ctx, const lca_data *data, const lca_options *options,
                          lca_result *result) {
    static const char *const comparisons[] = {"fit", "criteria", "settings", "diagnostics", NULL};
    TRY(option_require(ctx, options, OPTION_ITEMS));
    TRY(option_require(ctx, options, OPTION_CLASSES));
    RELEASED measurement *largest = NULL;
    selection s = {0};
    option_range(options, OPTION_CLASSES, &s.first, &s.last);
    TRY(fit_range(ctx, data, options, &s, &largest));

    for (size_t classes = s.first; classes <= s.last; classes++)
        s.vlmr[classes].p = s.vlmr[classes].adjusted_p = s.blrt[classes].p = NAN;
    s.tested = wants_any(options, comparisons, true);
    if (s.tested) {
        TRY(run_vlmr(ctx, &s, result));
        TRY(run_blrt(ctx, options, &s, result));
        for (size_t classes = s.first; classes <= s.last; classes++)
            TRY(report_fit(ctx, s.fitted[classes], result));
        TRY(result_status(ctx, result));
        add_tests(&s, result);
    }
    size_t recommended = 0;
    TRY(recommend(ctx, &s, result, &recommended));
    return report_step_one_tables(ctx, s.fitted[recommended], options, result);
}
