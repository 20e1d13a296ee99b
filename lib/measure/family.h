/* The factors of a class's density. A mixture is a product of components, each of some family.
 *
 * A table family owns some features, and turns its parameters `x` into their rows of a feature x
 * class table: probabilities of levels, or the coefficients of 1, y and y^2 in a log density. The
 * pass hands back the same rows of expected counts. A regression works on tiles of patterns. */
#ifndef LCA_MEASURE_FAMILY_H
#define LCA_MEASURE_FAMILY_H

#include "measure/item.h"
#include "numeric/matrix.h"
#include "numeric/random.h"

typedef struct component {
    const struct family *family;
    const item *item;     /* NULL unless it is an indicator */
    const void *details;  /* a regression's own */
    double centre, scale; /* of a continuous item */
    bool fixed;           /* held at its value; such components come last */

    size_t classes, stride;
    size_t first_feature, features;
    size_t first_value, values; /* its measured columns */
    size_t first_parameter, parameters;
} component;

/* Where probabilities sum to 1. Their parameters are square roots, which reach 0 smoothly. */
typedef enum simplex { NO_SIMPLEX, SIMPLEX_OF_LEVELS, SIMPLEX_OF_CLASSES } simplex;

/* A component's parameters, and its rows of the table and of the counts. */
typedef struct piece {
    const component *of;
    const double *x;
    matrix table, counts;
} piece;

/* A tile of patterns as a regression sees it. `memo` carries its fitted values between calls. */
typedef struct regression_tile {
    const component *of;
    const double *x;
    matrix values, memo;
} regression_tile;

typedef struct family {
    size_t (*parameter_count)(const component *c);
    /* `totals` has the weight of each feature; `stream` is NULL for a start with equal classes. */
    void (*draw)(const component *c, const double *totals, random_stream *stream, double *x);

    /* Table families. */
    simplex sums;
    void (*fill_table)(piece p);
    /* A simplex also fills `scale`, the inverse of each parameter's complete-data information. */
    void (*gradient)(piece p, double *gradient, double *scale);
    void (*maximise)(piece p, double *x); /* the M step, or a step towards it */
    void (*to_natural)(piece p, double *natural);
    void (*from_natural)(const component *c, const double *natural, double *x);
    /* Of the others: complete-data information, and the derivatives of one entry of the log table.
     */
    void (*add_information)(piece p, matrix information);
    void (*entry_slopes)(piece p, size_t feature, size_t k, double *slopes);
    bool (*collapsed)(piece p); /* may be NULL */

    /* Regressions. `weight` is patterns x classes. */
    size_t (*memo_width)(const component *c);
    void (*add_log_density)(regression_tile t, matrix log_joint);
    /* NULL, or its class probabilities as they stand, for a mixture with no other component. */
    void (*fill_shares)(regression_tile t, matrix joint);
    void (*add_gradient)(regression_tile t, matrix weight, double *gradient);
    lca_status (*add_curvature)(lca_context *ctx, regression_tile t, matrix weight,
                                matrix information);
    /* NULL, or a short cut to the information that a row of doubts for each pattern takes away. */
    lca_status (*add_doubts)(lca_context *ctx, regression_tile t, matrix doubts,
                             matrix information);
    /* Row k of `slopes` becomes the derivatives of pattern i's log density in class k. */
    void (*pattern_slopes)(regression_tile t, size_t i, matrix slopes);
    /* Adds those derivatives times `multiplier` to each pattern's row of classes x targets. */
    lca_status (*add_pulls)(lca_context *ctx, regression_tile t, matrix multiplier, matrix pulls);
} family;

static inline bool is_regression(const component *c) {
    return c->family->add_log_density != NULL;
}

/* The covariance of class indicators is the sum over pairs l < k of doubt_kl (e_k - e_l)(e_k -
 * e_l)'. Doubts are listed by k and then by l. */
static inline size_t class_pairs(size_t classes) {
    return classes * (classes - 1) / 2;
}

static inline void add_class_doubts(const double *probability, double weight, size_t classes,
                                    double *doubt) {
    for (size_t k = 1; k < classes; doubt += k++)
        add_scaled(doubt, weight * probability[k], probability, k);
}

/* Keeps logarithms finite, and a row that no class explains scorable. */
#define SMALLEST_PROBABILITY 1e-30

/* Class shares, a set for each level of a grouping column. */
extern const family shares_family;
extern const family nominal_family, ordinal_family, continuous_family;

enum { CONTINUOUS_FEATURES = 3 };

#endif
