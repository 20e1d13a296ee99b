/* Step one on some data: the rows, the items, and a model of them. A handle (memory.h). */
#ifndef LCA_MEASURE_MEASUREMENT_H
#define LCA_MEASURE_MEASUREMENT_H

#include "measure/indicators.h"
#include "measure/search.h"

typedef struct measurement {
    handle base;
    sample rows;
    indicators items;
    mixture m;            /* class shares, then the items */
    const factor *groups; /* whose levels have their own shares; usually NULL */

    /* Once it is fitted, or has adopted a model. */
    const lca_model *model;
    density d;
    double loglik;
    /* The model comes from other data. Only the class shares were estimated on these rows. */
    bool external;
    /* NULL unless one thread of one call has the measurement to itself, or the memo is full. */
    struct uncertainty_memo *memo;
} measurement;

/* Reads the rows and the items, and fits nothing. */
lca_status measurement_open(lca_context *ctx, const lca_data *data, const char *items,
                            size_t classes, const lca_options *options, measurement **out);

/* An unfitted measurement of the same items with `classes` classes, on `rows`: the same rows under
 * other weights, or NULL to keep them. */
lca_status measurement_vary(lca_context *ctx, const measurement *from, const sample *rows,
                            size_t classes, measurement **out);

/* Fits from many starts, and numbers the classes by falling share. */
lca_status measurement_search(lca_context *ctx, measurement *me, search_plan plan);

/* Takes a model as it stands. With `notes`, rows with unseen levels are left out and named there,
 * and the model's own shares are kept, as scoring needs. */
lca_status measurement_of_model(lca_context *ctx, const lca_data *data, const lca_model *model,
                                const lca_options *options, lca_result *notes, measurement **out);

/* From the option model, or else fitted by the options items, classes and start. */
lca_status measurement_obtain(lca_context *ctx, const lca_data *data, const lca_options *options,
                              measurement **out);

/* The same fit, for data with the same rows in which other columns than the items have changed. */
lca_status measurement_beside(lca_context *ctx, const measurement *from, const lca_data *data,
                              measurement **out);

/* The same classes, fitted again on other weights for the same rows. It has no model of its own. */
lca_status measurement_refit(lca_context *ctx, const measurement *from, const sample *rows,
                             measurement **out);

/* The same classes, fitted again with their own shares in each level of `groups`; rows that lack
 * one form a further group. It has no model of its own. */
lca_status measurement_by_group(lca_context *ctx, const measurement *from, const factor *groups,
                                measurement **out);

/* Those two climb from one start. This searches from many, and moves to any higher maximum, whose
 * classes it matches to the present ones. `*doubtful` says that a yet higher one may exist. */
lca_status measurement_search_on(lca_context *ctx, measurement *me, search_plan plan,
                                 bool *doubtful);

/* The sum over people of -sum_k p_k log p_k, for the posteriors p. */
lca_status posterior_entropy(lca_context *ctx, const density *d, double *out);

/* 1 for a perfect separation, and 0 for none; NaN for one class. */
double relative_entropy(double entropy, double size, size_t classes);

lca_status check_class_count(lca_context *ctx, int32_t classes);

/* Class numbers by falling share; ties keep their order. */
void order_by_share(const double *share, size_t classes, size_t *order);

#endif
