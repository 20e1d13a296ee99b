#include "analysis/method_choice.h"

#include "base/limits.h"
#include "base/parallel.h"

/* In simulations, a difference of 60 points in missing answers biased an effect by up to 3.6 points
 * under a single error matrix. Below this, the bias is then under a tenth of a point. */
#define NEGLIGIBLE_GAPS 0.01

/* With fewer effective people for each class, the weighted one-step model's 95% interval covered
 * down to 88% in the design of Clouth et al. */
#define FEWEST_FOR_ONE_STEP 100

static bool may_lack_answers(const indicators *items, size_t j) {
    return items->item[j].kind == ITEM_CONTINUOUS || items->coded[j].has_missing;
}

static bool lacks_answer(const indicators *items, size_t j, size_t row) {
    const coded_column *coded = &items->coded[j];
    return items->item[j].kind == ITEM_CONTINUOUS
               ? isnan(numeric_at(&items->measured[j].values, row))
               : coded->level_of[coded->code[row]] == NO_LEVEL;
}

typedef struct gap_survey {
    const indicators *items;
    const sample *rows;
    const factor *arms; /* NULL: all rows are in one */
} gap_survey;

/* A row of sums for each item's gaps, and a last one for everyone; a column for each arm. */
static lca_status add_gaps(lca_context *ctx, void *shared, size_t first, size_t end, double *sums) {
    const gap_survey *s = shared;
    for (size_t j = 0; j <= s->items->count; j++) {
        const bool everyone = j == s->items->count;
        if (!everyone && !may_lack_answers(s->items, j))
            continue;
        for (size_t row = first; row < end; row++)
            if ((everyone || lacks_answer(s->items, j, row)) && s->rows->weight[row] > 0)
                sums[j * MOST_ARMS + (s->arms != NULL ? factor_level(s->arms, row) : 0)] +=
                    s->rows->weight[row];
    }
    return checkpoint(ctx);
}

/* The mean over items of how far the arms' shares of missing answers lie apart. Without arms, of
 * the share itself: any covariate may go with it. */
static lca_status find_gap_difference(lca_context *ctx, const measurement *me,
                                      const propensity *weights, double *out) {
    gap_survey s = {&me->items, weights != NULL ? &weights->rows : &me->rows,
                    weights != NULL ? &weights->arms : NULL};
    const size_t arms = weights != NULL ? weights->arms.levels : 1, items = me->items.count;
    bool any = false;
    for (size_t j = 0; j < items; j++)
        any |= may_lack_answers(&me->items, j);
    *out = 0;
    if (!any)
        return LCA_OK;
    SCRATCH(scratch);
    matrix gaps;
    TRY(matrix_create(ctx, &scratch, items + 1, MOST_ARMS, &gaps));
    TRY(parallel_sum(ctx, s.rows->rows, gaps.rows * gaps.columns, add_gaps, &s, gaps.at));
    for (size_t j = 0; j < items; j++) {
        double least = arms > 1 ? 1 : 0, most = 0;
        for (size_t arm = 0; arm < arms; arm++) {
            least = fmin(least, AT(gaps, j, arm) / AT(gaps, items, arm));
            most = fmax(most, AT(gaps, j, arm) / AT(gaps, items, arm));
        }
        *out += (most - least) / (double)items;
    }
    return LCA_OK;
}

typedef struct situation {
    question_kind kind;
    bool has_items, has_confounders, numeric_outcome, unequal_gaps, assignment_given;
} situation;

/* NULL if the method applies, or else why not. */
static const char *objection(const situation *s, const method *how) {
    if (how->adjusts && s->kind != ASK_EFFECT)
        return "is for effects on class membership";
    if (how->adjusts && !s->has_confounders)
        return "needs confounders";
    if (how->id == METHOD_CLASSIFY_ANALYZE && s->kind != ASK_OUTCOME)
        return "is for outcomes; here it is the method uncorrected with modal assignment";
    if (uses_items(how) && !s->has_items)
        return "needs the items and their model, not only posteriors";
    return NULL;
}

/* BCH assumes nothing about how a number is distributed, where a likelihood would reshape the
 * classes to fit a skewed outcome. */
static method_id default_method(const situation *s) {
    if (s->numeric_outcome)
        return METHOD_BCH;
    return s->unequal_gaps && !s->assignment_given ? METHOD_TWO_STEP : METHOD_ML;
}

static void add_method(method_choice *choice, const method *how) {
    for (size_t i = 0; i < choice->count; i++)
        if (choice->how[i] == how)
            return;
    choice->how[choice->count++] = how;
}

static lca_status add_named(lca_context *ctx, const situation *s, text_span name,
                            method_choice *out) {
    const bool all = span_same(name, "all");
    if (all || span_same(name, "auto"))
        add_method(out, &methods[default_method(s)]);
    for (const method *how = methods; how < methods + METHOD_COUNT; how++) {
        const char *why = objection(s, how);
        if (span_same(name, how->name) && why != NULL)
            return FAIL(ctx, LCA_ERROR_ARGUMENT, "the method %s %s", how->name, why);
        if (span_same(name, how->name) || (all && why == NULL))
            add_method(out, how);
    }
    return LCA_OK;
}

static void explain_gaps(const method_choice *choice, bool has_arms, lca_result *notes) {
    const method *first = choice->how[0];
    if (has_arms && (first->source == BY_FIXED_ITEMS || first->source == BY_INVERSE_ERRORS))
        result_note(notes, "unequal-gaps",
                    "The arms differ in which answers are missing, so one error matrix would bias "
                    "the estimates. Step one gives each arm its own class shares, and %s.",
                    first->source == BY_FIXED_ITEMS ? "the two-step estimator is used"
                                                    : "each arm has its own error matrix");
    else if (first->source == BY_FIXED_ITEMS)
        result_note(notes, "unequal-gaps",
                    "Some answers are missing, so one error matrix does not hold for everyone. The "
                    "two-step estimator, which needs none, is used.");
    else if (uses_errors(first))
        (has_arms ? result_warn : result_note)(
            notes, "unequal-gaps",
            "The method %s takes one error matrix for everyone. It is biased as far as the missing "
            "answers go with %s; the method two-step is not.",
            first->name, has_arms ? "the treatment, and here they do" : "the other variables");
}

static lca_status diagnose_one_step(lca_context *ctx, const method_choice *choice, size_t classes,
                                    const propensity *weights, lca_result *notes) {
    for (size_t i = 0; i < choice->count; i++) {
        double size = NAN;
        if (choice->how[i]->id == METHOD_ONE_STEP)
            TRY(propensity_effective_size(ctx, weights, &size));
        if (size < FEWEST_FOR_ONE_STEP * (double)classes)
            result_warn(notes, "few-units",
                        "The method one-step estimates the items under weights that leave an "
                        "effective size of %.0f, so its intervals can be too narrow. Those of the "
                        "method ml hold their level better.",
                        size);
    }
    return LCA_OK;
}

lca_status choose_methods(lca_context *ctx, question_kind kind, const classification *classes,
                          const propensity *weights, const lca_options *options, lca_result *notes,
                          method_choice *out) {
    const measurement *step_one = classes->step_one;
    double gap_difference = 0;
    if (step_one != NULL)
        TRY(find_gap_difference(ctx, step_one, weights, &gap_difference));
    situation s = {.kind = kind,
                   .has_items = step_one != NULL,
                   .has_confounders = option_given(options, OPTION_CONFOUNDERS),
                   .unequal_gaps = gap_difference > NEGLIGIBLE_GAPS,
                   .assignment_given = option_given(options, OPTION_ASSIGNMENT) || classes->modal};
    if (kind == ASK_OUTCOME) {
        outcome_kind family_of_outcome = OUTCOME_BINARY;
        TRY(outcome_kind_of(ctx, weights != NULL ? &weights->rows : &classes->rows, options,
                            &family_of_outcome));
        s.numeric_outcome = family_of_outcome >= OUTCOME_CONTINUOUS;
    }
    *out = (method_choice){.unequal_gaps = s.unequal_gaps && weights != NULL, .from_options = true};
    for (const char *rest = option_text(options, OPTION_METHOD); rest != NULL;)
        TRY(add_named(ctx, &s, text_next(&rest, ','), out));
    if (s.unequal_gaps)
        explain_gaps(out, weights != NULL, notes);
    return weights != NULL ? diagnose_one_step(ctx, out, classes->classes, weights, notes) : LCA_OK;
}
