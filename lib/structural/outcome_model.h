/* A generalised linear model of an outcome, with an intercept for each class and arm, and slopes
 * that the classes share. A nominal outcome has such a predictor for each level after the first. */
#ifndef LCA_STRUCTURAL_OUTCOME_MODEL_H
#define LCA_STRUCTURAL_OUTCOME_MODEL_H

#include "structural/question.h"

typedef enum outcome_link { LINK_LOGIT, LINK_LOG, LINK_IDENTITY } outcome_link;

typedef struct outcome_model {
    const question *q;
    outcome_link link;
    size_t predictors; /* linear predictors per class */
    bool variances;    /* one for each class, after the coefficients; or else least squares */
} outcome_model;

extern const family outcome_family;

component *plan_add_outcome(mixture_plan *plan, const outcome_model *model);

/* The parameters of one linear predictor: intercepts by class and arm, then slopes. */
static inline size_t outcome_coefficients(const outcome_model *model, size_t classes) {
    return classes * model->q->arms + model->q->covariates.columns - 1;
}

enum { OUTCOME_KEYS = 2 }; /* a pattern's values before its covariates: its response and its arm */

/* Fills a tile's values from rows of the covariates' design, as if all were in one arm, and its
 * memo with their means. */
void outcome_predict(regression_tile t, matrix covariates, size_t arm);

/* From the memo: a mean for each linear predictor. */
const double *outcome_fitted(regression_tile t, size_t i, size_t k);

/* Adds `scale` times the derivatives of mean[j] to `gradient`. */
void outcome_add_mean_slopes(const component *c, const double *covariates, size_t k, size_t arm,
                             const double *mean, size_t j, double scale, double *gradient);

#endif
