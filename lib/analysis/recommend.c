/* Advice on the number of classes. */
#include "analysis/selection.h"
#include "measure/fit_statistics.h"

#define TEST_LEVEL 0.05
#define SMALL_CLASS 0.05
#define CLOSE_BIC 2.0

enum { BY_VLMR = CRITERIA, BY_LMR, BY_BLRT, JUDGES };

static const char *judge_name(size_t judge) {
    static const char *const tests[] = {"VLMR", "LMR", "BLRT"};
    return judge < CRITERIA ? criterion_name((criterion)judge) : tests[judge - CRITERIA];
}

static bool is_unidentified(const selection *s, size_t classes) {
    return s->fitted[classes]->model->unidentified > 0;
}

static bool has_failed(const selection *s, size_t classes) {
    const fit_record *record = &s->fitted[classes]->model->record;
    return !record->converged || record->collapsed;
}

static bool is_sound(const selection *s, size_t classes) {
    return !is_unidentified(s, classes) && !has_failed(s, classes);
}

static bool is_unreplicated(const selection *s, size_t classes) {
    const fit_record *record = &s->fitted[classes]->model->record;
    return record->starts > 1 && record->replicated < 2;
}

static bool lacks_vlmr(const selection *s, size_t classes) {
    return s->tested && classes > 1 && is_sound(s, classes) && isnan(s->vlmr[classes].p);
}

static double criterion_of(const selection *s, size_t classes, size_t which) {
    const measurement *me = s->fitted[classes];
    double values[CRITERIA];
    information_criteria(me->loglik, (double)measurement_free_parameters(me), me->rows.size,
                         values);
    return values[which];
}

/* The sound model, other than `except`, where a criterion is lowest; 0 if there is none. */
static size_t lowest_by(const selection *s, size_t which, size_t except) {
    size_t best = 0;
    double lowest = INFINITY;
    for (size_t classes = s->first; classes <= s->last; classes++)
        if (classes != except && is_sound(s, classes) && criterion_of(s, classes, which) < lowest) {
            lowest = criterion_of(s, classes, which);
            best = classes;
        }
    return best;
}

/* Some criteria need more people than parameters, and cannot speak against a model with fewer. */
static size_t choice_by(const selection *s, size_t which) {
    const size_t best = lowest_by(s, which, 0);
    const bool has_next = best > 0 && best < s->last && is_sound(s, best + 1);
    return has_next && isnan(criterion_of(s, best + 1, which)) ? 0 : best;
}

/* Classes are added until a test fails to reject; 0 if a test is missing before then. */
static size_t last_significant(const selection *s, size_t judge) {
    for (size_t classes = s->first > 1 ? s->first : 2; classes <= s->last; classes++) {
        const double p = judge == BY_VLMR  ? s->vlmr[classes].p
                         : judge == BY_LMR ? s->vlmr[classes].adjusted_p
                                           : s->blrt[classes].p;
        const bool can_reject = judge != BY_BLRT || (double)(s->samples + 1) * TEST_LEVEL >= 1;
        if (!can_reject || (isnan(p) && (is_sound(s, classes) || classes <= s->first + 1)))
            return 0;
        if (p > TEST_LEVEL || !is_sound(s, classes))
            return classes - 1;
    }
    return s->last > 1 ? s->last : 0;
}

/* "a", "a and b", "a, b and c". */
static const char *separator(size_t index, size_t count) {
    return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

static void list_dissent(const size_t choice[JUDGES], size_t recommended, text *out) {
    for (size_t classes = 1; classes <= MOST_CLASSES; classes++) {
        size_t count = 0, index = 0;
        for (size_t judge = 0; classes != recommended && judge < JUDGES; judge++)
            count += choice[judge] == classes;
        if (count == 0)
            continue;
        text_add(out, out->length > 0 ? "; " : "");
        for (size_t judge = 0; judge < JUDGES; judge++)
            if (choice[judge] == classes)
                text_printf(out, "%s%s", separator(index++, count), judge_name(judge));
        text_printf(out, " %s %zu", count > 1 ? "prefer" : "prefers", classes);
    }
}

static void give_reason(const selection *s, const size_t choice[JUDGES], size_t recommended,
                        text *out) {
    const size_t rival = lowest_by(s, BIC, recommended);
    if (choice[BIC] == 0 || rival == 0) {
        text_add(out, choice[BIC] == 0 ? "No model in the range is identified and converged; this "
                                         "is the smallest."
                                       : "It is the only model in the range that is identified and "
                                         "converged.");
        return;
    }
    const double margin = criterion_of(s, rival, BIC) - criterion_of(s, recommended, BIC);
    size_t agreeing = 0, others = 0;
    for (size_t judge = 0; judge < JUDGES; judge++) {
        others += judge != BIC && choice[judge] > 0;
        agreeing += judge != BIC && choice[judge] == recommended;
    }
    text_printf(out,
                "It has the lowest BIC, %.1f below that of %zu %s%s. Of the %zu other criteria and "
                "tests, %zu %s.",
                margin, rival, rival == 1 ? "class" : "classes",
                margin < CLOSE_BIC ? ", which is too close to call" : "", others, agreeing,
                agreeing == 1 ? "agrees" : "agree");
}

/* One note for all the models, other than `except`, that have a fault. */
static lca_status note_models(lca_context *ctx, const selection *s, size_t except,
                              bool (*has_fault)(const selection *, size_t), const char *code,
                              const char *fault, lca_result *result) {
    TEXT(list);
    size_t count = 0, index = 0;
    for (size_t classes = s->first; classes <= s->last; classes++)
        count += classes != except && has_fault(s, classes);
    for (size_t classes = s->first; classes <= s->last; classes++)
        if (classes != except && has_fault(s, classes))
            text_printf(&list, "%s%zu", separator(index++, count), classes);
    if (list.failed)
        return OUT_OF_MEMORY(ctx);
    if (count > 0)
        result_note(result, code, "With %s classes, %s.", list.chars, fault);
    return LCA_OK;
}

static lca_status diagnose(lca_context *ctx, const selection *s, size_t recommended,
                           lca_result *result) {
    const double smallest = s->fitted[recommended]->model->share[recommended - 1];
    if (s->first < s->last && (recommended == s->last || (recommended == s->first && s->first > 1)))
        result_warn(
            result, "edge-of-range",
            "The recommended model is the %s that was compared. Widen the range of classes.%s",
            recommended == s->last ? "largest" : "smallest",
            recommended == s->last ? " If BIC keeps falling, classes may be standing in for "
                                     "a continuous trait; then choose by meaning and size."
                                   : "");
    if (recommended < s->last && is_sound(s, recommended + 1) &&
        is_unreplicated(s, recommended + 1))
        result_warn(result, "not-replicated",
                    "The best %zu-class fit was reached only once, and a better one could change "
                    "the recommendation. Use more starts.",
                    recommended + 1);
    if (smallest < SMALL_CLASS)
        result_note(result, "small-class",
                    "The smallest class of the recommended model holds %.1f%% of the sample, about "
                    "%.0f people. Check that it is meaningful.",
                    100 * smallest, smallest * s->fitted[recommended]->rows.size);
    TRY(note_models(ctx, s, recommended, is_unidentified, "passed-over",
                    "the model is not identified, and is passed over", result));
    TRY(note_models(ctx, s, recommended, has_failed, "passed-over",
                    "the fit did not converge or a variance collapsed, and it is passed over",
                    result));
    TRY(note_models(ctx, s, recommended, is_unreplicated, "not-replicated",
                    "only one start reached the best fit, so a better one may exist", result));
    return note_models(
        ctx, s, 0, lacks_vlmr, "no-test",
        "there is no VLMR or LMR test: that model or the one before it has a singular "
        "information matrix, or too many parameters",
        result);
}

lca_status recommend(lca_context *ctx, const selection *s, lca_result *result,
                     size_t *recommended) {
    size_t choice[JUDGES];
    for (size_t judge = 0; judge < JUDGES; judge++) {
        choice[judge] = judge < CRITERIA ? choice_by(s, judge) : last_significant(s, judge);
        lca_table *table = result_table(result, "criteria", "criterion:t,classes:i");
        if (choice[judge] > 0) {
            table_text(table, judge_name(judge));
            table_number(table, (double)choice[judge]);
        }
    }
    *recommended = choice[BIC] > 0 ? choice[BIC] : s->first;

    TEXT(reason);
    TEXT(dissent);
    give_reason(s, choice, *recommended, &reason);
    list_dissent(choice, *recommended, &dissent);
    if (reason.failed || dissent.failed)
        return OUT_OF_MEMORY(ctx);
    result_setting(result, "recommended", "%zu", *recommended);
    result_setting(result, "reason", "%s", reason.chars);
    if (dissent.length > 0)
        result_setting(result, "disagreement", "%s.", dissent.chars);
    return diagnose(ctx, s, *recommended, result);
}
