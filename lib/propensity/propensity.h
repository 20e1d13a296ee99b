/* Propensity scores and weights (Clouth et al. 2022, section 2.2). */
#ifndef LCA_PROPENSITY_PROPENSITY_H
#define LCA_PROPENSITY_PROPENSITY_H

#include "data/design.h"

/* The share of people with a missing value from which its handling can change an answer. */
#define NOTABLE_MISSING 0.1

typedef enum estimand { ESTIMAND_ATE, ESTIMAND_ATT, ESTIMAND_OVERLAP } estimand;

/* `rows` and `fitted` may share their arrays, also with the sample that they were made from: take a
 * copy to change any. */
typedef struct propensity {
    sample rows;         /* those of the analysis: after trimming and matching too */
    factor arms;         /* the control first */
    design confounders;  /* the intercept alone if there are none */
    estimand target;     /* matching gives ESTIMAND_ATT */
    double *weight;      /* per row, apart from its weight in the sample; 0 if left out */
    const int32_t *pair; /* after matching, each row's matched set (-1: none); else NULL */
    size_t pairs;

    /* The estimating equation. It has no parameters when nothing was estimated, or when the
     * weights are no smooth function of the estimate, as after matching. */
    size_t parameters;
    sample fitted; /* the rows that the model was fitted to */
    matrix inverse_information;

    struct propensity_details *details;
} propensity;

/* Whether the options ask for any weighting or matching. */
bool propensity_requested(const lca_options *options);

/* Reads the options treatment, confounders and those of propensity models. Without confounders,
 * scores or weights from outside, every weight is 1, as in a trial. Fails, naming the term, on
 * separation. The arrays of `rows` must outlive the result. */
lca_status propensity_estimate(lca_context *ctx, arena *memory, const sample *rows,
                               const lca_options *options, propensity *out);

/* The same model on a resample of the same rows, starting from `original`. Not after matching:
 * there the pairs are resampled. */
lca_status propensity_refit(lca_context *ctx, arena *memory, const propensity *original,
                            const sample *resample, propensity *out);

/* The population that the estimand averages over, as a weight on a row of any arm: 1 for the ATE,
 * 1 on the treated and 0 on the others for the ATT, and the row's own weight for overlap. */
double propensity_population_weight(const propensity *p, size_t row);

/* Kish's effective number of people, summed over the arms; NaN where nothing is weighted. */
lca_status propensity_effective_size(lca_context *ctx, const propensity *p, double *out);

/* For data row rows[i], row i of `scores` becomes its score for one unit of weight in `fitted`, and
 * row i of `slopes` the derivative of its log weight. The score is zero for a row left out of
 * `fitted`, and the slope for one left out of `rows` or capped. Either matrix may have `at` NULL.
 */
lca_status propensity_derivatives(lca_context *ctx, const propensity *p, const uint32_t *rows,
                                  matrix scores, matrix slopes);

/* The tables "arms", "propensity", "balance" and "overlap", as far as the options want them, with
 * diagnostics and settings. */
lca_status propensity_report(lca_context *ctx, const propensity *p, const lca_options *options,
                             lca_result *result);

/* The table "class_balance". `membership` fills row i of `out` with the class probabilities of
 * data row rows[i]. */
typedef lca_status (*membership_function)(lca_context *ctx, const void *state, const uint32_t *rows,
                                          matrix out);
lca_status propensity_report_by_class(lca_context *ctx, const propensity *p, size_t classes,
                                      membership_function membership, const void *state,
                                      lca_result *result);

#endif
