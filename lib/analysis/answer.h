/* Step three with its variance, by one method or several, on one set of data. */
#ifndef LCA_ANALYSIS_ANSWER_H
#define LCA_ANALYSIS_ANSWER_H

#include "analysis/method_choice.h"
#include "structural/estimates.h"
#include "structural/support.h"

/* What the earlier steps hand to step three. */
typedef struct groundwork {
    question_kind kind;
    const classification *classes;
    const sample *rows;        /* those of step three, where there are no weights */
    const propensity *weights; /* NULL without a treatment */
    const lca_options *options;
    method_choice choice;
} groundwork;

typedef struct answer {
    question q;
    structure *fit; /* NULL if a method that is only being compared has failed */
    estimates e;
    const char *failure;
    const char *variance;
    bool converged, borrows_variance;
    double fewest_units; /* people or clusters, in any arm */
    support units;
    size_t resamples, failed_resamples;
} answer;

/* A handle (memory.h). The groundwork must outlive it. */
typedef struct answers {
    handle base;
    method_choice choice;
    answer of[METHOD_COUNT];
    const char *weighted_item; /* an item among the confounders, or NULL */
} answers;

lca_status answers_find(lca_context *ctx, const groundwork *given, answers **out);

/* Step two as a method needs it. The result lives as long as `owner`. */
lca_status answers_classify(lca_context *ctx, answers *owner, const groundwork *given,
                            const method *how, const classification **out);

/* Step three's tables, settings and diagnostics. */
lca_status answers_report(lca_context *ctx, const answers *found, const lca_options *options,
                          lca_result *result);

#endif
