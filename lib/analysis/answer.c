#include "analysis/answer.h"

#include "analysis/answer_variance.h"
#include "analysis/roles.h"
#include "structural/tables.h"

enum { FEW_UNITS = 10 };

lca_status answers_classify(lca_context *ctx, answers *owner, const groundwork *given,
                            const method *how, const classification **out) {
    const classification *classes = given->classes;
    const bool by_arm = given->choice.unequal_gaps &&
                        (how->source == BY_FIXED_ITEMS || how->source == BY_INVERSE_ERRORS);
    const bool modal = classes->modal || how->id == METHOD_CLASSIFY_ANALYZE;
    RELEASED classification *own = NULL;
    if (by_arm) {
        RELEASED measurement *step_one = NULL;
        TRY(measurement_by_group(ctx, classes->step_one, &given->weights->arms, &step_one));
        TRY(classification_create(ctx, step_one, modal, &own));
    } else if (modal != classes->modal) {
        TRY(classification_vary(ctx, classes, NULL, modal, &own));
    }
    *out = own != NULL ? own : classes;
    return handle_keep(ctx, owner, own);
}

/* Negative weights can leave a regression without a maximum, and where it stops means nothing. */
static lca_status refuse_divergence(lca_context *ctx, const structure *fit) {
    if (fit->converged || fit->how->source != BY_INVERSE_ERRORS)
        return LCA_OK;
    return FAIL(ctx, LCA_ERROR_NUMERIC,
                "the method %s has no finite solution: its correction makes a class or an outcome "
                "negative at some values of the %s; merge rare levels, or use the method ml",
                fit->how->name, fit->how->adjusts ? "confounders" : "covariates");
}

static lca_status find_answer(lca_context *ctx, answers *owner, const groundwork *given,
                              const method *how, answer *a) {
    const lca_options *options = given->options;
    arena *memory = &owner->base.memory;
    const classification *classes = NULL;
    targets t;
    TRY(question_create(ctx, memory, given->kind, given->rows, given->weights, how, options,
                        &a->q));
    TRY(check_estimate_count(ctx, &a->q, given->classes->classes));
    TRY(answers_classify(ctx, owner, given, how, &classes));
    TRY(structure_fit(ctx, memory, how, &a->q, classes, search_plan_of(options), NULL, &a->fit));
    TRY(refuse_divergence(ctx, a->fit));
    TRY(targets_create(ctx, memory, a->fit, &t));
    a->e = (estimates){.q = &a->q,
                       .layout = t.layout,
                       .value = t.value,
                       .confidence = option_number(options, OPTION_CONFIDENCE)};
    a->converged = a->fit->converged && !a->fit->collapsed;
    return answer_find_variance(ctx, owner, given, &t, a);
}

/* A failed method keeps its rows in the comparison, empty. */
static lca_status record_failure(lca_context *ctx, answers *owner, answer *a) {
    arena *memory = &owner->base.memory;
    *a = (answer){.e = owner->of[0].e};
    TRY(text_copy(ctx, memory, lca_context_message(ctx), &a->failure));
    ALLOCATE(ctx, memory, a->e.value, a->e.layout.count);
    for (size_t j = 0; j < a->e.layout.count; j++)
        a->e.value[j] = NAN;
    return spread_unknown(ctx, memory, a->e.layout.count, &a->e.error);
}

lca_status answers_find(lca_context *ctx, const groundwork *given, answers **out) {
    TRY(check_options_apply(ctx, given));
    RELEASED answers *found = NULL;
    CREATE_HANDLE(ctx, found, NULL);
    TRY(check_roles(ctx, given, &found->weighted_item));
    found->choice = given->choice;
    for (size_t i = 0; i < given->choice.count; i++) {
        const lca_status status =
            find_answer(ctx, found, given, given->choice.how[i], &found->of[i]);
        const bool of_method = status == LCA_ERROR_DATA || status == LCA_ERROR_NUMERIC;
        TRY(i > 0 && of_method ? record_failure(ctx, found, &found->of[i]) : status);
    }
    *out = handle_retain(found);
    return LCA_OK;
}

static void diagnose(const answer *a, const char *name, lca_result *result) {
    if (a->failure != NULL)
        result_warn(result, "method-failed", "The comparison lacks %s: %s.", name, a->failure);
    else if (a->fit->collapsed)
        result_warn(
            result, "collapsed",
            "With the method %s, a variance collapsed in a class; the estimates are unsound.",
            name);
    else if (!a->converged)
        result_warn(result, "not-converged",
                    "The method %s did not converge, so its estimates are unsound. A covariate may "
                    "predict a class or the outcome perfectly.",
                    name);
    if (a->failure == NULL && a->fit->other_classes)
        result_warn(result, "other-classes",
                    "The method %s estimates the items again, and arrives at other classes than "
                    "the profiles show. Its estimates are not about the same classes.",
                    name);
    else if (a->failure == NULL && a->fit->passed_over)
        result_note(result, "other-classes",
                    "The method %s has a higher maximum, but with other classes. The one with step "
                    "one's classes is reported.",
                    name);
    if (a->failure == NULL && a->fit->linear_shares && a->q.kind == ASK_EFFECT)
        result_note(
            result, "linear-shares",
            "The class logit of the method %s has no finite solution, so a linear model stands in "
            "for it. The estimates hold if that or the propensity model is right.",
            name);
    if (a->failed_resamples > 0)
        (20 * a->failed_resamples > a->resamples ? result_warn : result_note)(
            result, "failed-samples",
            "With the method %s, %zu of %zu resamples failed and are left out.", name,
            a->failed_resamples, a->resamples);
}

static void diagnose_design(const answers *found, lca_result *result) {
    const answer *first = &found->of[0];
    const question *q = &first->q;
    const char *units = q->rows.cluster != NULL ? "clusters" : "people";
    const char *where = q->arms > 1 ? "An arm has" : "There are";
    if (first->fewest_units < FEW_UNITS)
        result_warn(result, "few-units", "%s fewer than %d %s, so %s.", where,
                    first->fewest_units < 2 ? 2 : FEW_UNITS, units,
                    first->fewest_units < 2 ? "there are no standard errors"
                                            : "the standard errors are unreliable");
    if (first->fewest_units >= FEW_UNITS || q->rows.cluster == NULL)
        support_report(&first->units, q, result);
    if (found->weighted_item != NULL && q->weights->target == ESTIMAND_ATE)
        result_note(result, "item-confounder",
                    "The confounder '%s' is also an item. That is sound if it precedes the "
                    "treatment, and bears on the outcome only through the class.",
                    found->weighted_item);
    else if (found->weighted_item != NULL)
        result_warn(result, "item-confounder",
                    "The confounder '%s' is also an item. This estimand then selects people by "
                    "their answers, which biases the correction for classification errors; the "
                    "estimand ate does not.",
                    found->weighted_item);
}

static void record_settings(const answer *a, const lca_options *options, lca_result *result) {
    const method *how = a->fit->how;
    const outcome *y = &a->q.response;
    result_setting(result, "method", "%s", how->name);
    result_setting(result, "assignment",
                   uses_items(how)          ? "none"
                   : a->fit->classes->modal ? "modal"
                                            : "proportional");
    result_setting(result, "variance", "%s", a->variance);
    result_setting(result, "confidence", "%g", a->e.confidence);
    if (isfinite(a->e.error.df))
        result_setting(result, "degrees_of_freedom", "%.1f", a->e.error.df);
    if (a->resamples > 0) {
        result_setting(result, "resamples", "%zu", a->resamples);
        result_setting(result, "failed_resamples", "%zu", a->failed_resamples);
        result_setting(result, "bias_correction",
                       option_flag(options, OPTION_BIAS_CORRECTION) ? "true" : "false");
    }
    if (a->q.kind != ASK_OUTCOME)
        return;
    result_setting(result, "outcome", "%s", y->name);
    result_setting(result, "family", "%s", outcome_kind_name(y->kind));
    if (y->kind == OUTCOME_BINARY)
        result_setting(result, "event", "%s", y->levels.label[1]);
}

lca_status answers_report(lca_context *ctx, const answers *found, const lca_options *options,
                          lca_result *result) {
    const answer *first = &found->of[0];
    const method *how = first->fit->how;
    sample_report(&first->q.rows, result);
    if (option_given(options, OPTION_COVARIATES))
        design_report(&first->q.covariates, "covariate", result);
    record_settings(first, options, result);
    TRY(report_step_three(ctx, &first->e, options, result));
    for (size_t i = 0; i < found->choice.count; i++) {
        diagnose(&found->of[i], found->choice.how[i]->name, result);
        if (option_wants(options, "comparison", found->choice.count > 1))
            report_comparison(&found->of[i].e, found->choice.how[i]->name, result);
    }
    diagnose_design(found, result);
    if (has_outcome_regression(first->fit) && !is_categorical(&first->q.response) &&
        first->fit->m.given != CLASS_KNOWN)
        result_warn(result, "assumed-distribution",
                    "The method %s takes the outcome to be %s within each class and arm, and is "
                    "biased if it is not. The method bch assumes no distribution.",
                    how->name, first->q.response.kind == OUTCOME_COUNT ? "Poisson" : "normal");
    if (how->source == BY_FREE_ITEMS)
        result_note(result, "items-refitted",
                    "The method %s estimates the item parameters again. The profiles and "
                    "posteriors shown are step one's, to which its classes are matched.",
                    how->name);
    if (first->borrows_variance)
        result_note(result, "boundary-estimate",
                    "An estimate lies on the boundary, so the standard errors of shares, risks and "
                    "means are those of the BCH "
                    "estimator without covariates, which does not stop there.");
    if (how->source == BY_ASSIGNMENT)
        result_warn(result, "uncorrected-method",
                    "The method %s ignores classification errors, which pulls the classes' results "
                    "towards each other.",
                    how->name);
    if (!text_same(first->variance, "fixed") && first->fit->classes->step_one == NULL)
        result_note(result, "outside-posteriors",
                    "The posteriors came from outside, so the standard errors leave out the "
                    "uncertainty of their model.");
    return LCA_OK;
}
