/* The covariance of a latent mixture's estimates, in its coordinates. */
#ifndef LCA_MEASURE_UNCERTAINTY_H
#define LCA_MEASURE_UNCERTAINTY_H

#include "measure/inverse.h"
#include "measure/measurement.h"

typedef struct uncertainty {
    coordinates at;
    inverse of_information;
    bool singular;      /* the information is not positive definite, and there is no covariance */
    matrix *covariance; /* within each component, once it has been asked for */
} uncertainty;

/* Whether people are not a simple random sample, so that the log-likelihood is not a true one. */
static inline bool has_design(const sample *s) {
    return s->sampled || s->cluster != NULL;
}

/* The items of a model from other data are taken as known. `out` must stay where it is. */
lca_status uncertainty_create(lca_context *ctx, arena *memory, const measurement *me,
                              uncertainty *out);

/* Lets the methods and imputed sets of one analysis share step one's information. */
typedef struct uncertainty_memo {
    arena *memory;
    const uncertainty *kept;
} uncertainty_memo;

/* From the measurement's memo, or else made: into the memo if there is one, otherwise in `memory`.
 */
lca_status uncertainty_recall(lca_context *ctx, arena *memory, const measurement *me,
                              const uncertainty **out);

/* The inverse information; or, given the `robust` rows, its sandwich around their scores. */
lca_status uncertainty_find_covariance(lca_context *ctx, arena *memory, const sample *robust,
                                       uncertainty *u);

/* The sum of the design effects: the trace of the inverse information times the scores' covariance.
 */
lca_status uncertainty_design_trace(lca_context *ctx, const sample *rows, const uncertainty *u,
                                    double *out);

#endif
