/* A finite mixture on patterns: the one likelihood behind step one and all of step three. */
#ifndef LCA_MEASURE_MIXTURE_H
#define LCA_MEASURE_MIXTURE_H

#include "data/patterns.h"
#include "measure/family.h"

/* What is known of a pattern's class, beside its own density g_k. */
typedef enum evidence {
    CLASS_LATENT,        /* nothing: weight * log sum_k g_k */
    CLASS_MISCLASSIFIED, /* sum_s assigned_s * log sum_k g_k errors_ks (Clouth et al., eq. 8) */
    CLASS_KNOWN          /* sum_k assigned_k * log g_k; the weights may be negative */
} evidence;

enum { MOST_REGRESSIONS = 2 };

typedef struct mixture {
    size_t classes;
    size_t stride; /* the classes, rounded up to whole vectors */
    component *component;
    size_t components;
    const component *regression[MOST_REGRESSIONS];
    size_t regressions;
    size_t features; /* the levels of the patterns, then those of continuous items */
    size_t parameters, free_parameters;

    patterns data;
    double size;    /* the total weight */
    double *totals; /* the weight of each feature */
    double prior;
    matrix pseudo_counts; /* of the prior; no rows without one */

    evidence given;
    matrix assigned; /* patterns x classes, weights included */
    matrix errors;   /* true x assigned */
} mixture;

/* Components and their columns, gathered before the patterns are. */
typedef struct mixture_plan {
    component *component;
    coded_column *coded;
    measured_columns *measured;
    size_t components, coded_count, measured_count, features, values;
} mixture_plan;

lca_status plan_create(lca_context *ctx, arena *memory, size_t capacity, mixture_plan *out);
component *plan_add_coded(mixture_plan *plan, const family *kind, const coded_column *coded);
component *plan_add_measured(mixture_plan *plan, const family *kind, measured_columns measured);

/* Class shares for each level of `groups`, or one set if it is NULL. */
component *plan_add_shares(mixture_plan *plan, const factor *groups);

/* `weight` is per row. */
lca_status plan_finish(lca_context *ctx, arena *memory, const mixture_plan *plan, size_t rows,
                       const double *weight, size_t classes, double prior, mixture *out);

/* The same components on like patterns, perhaps with another number of classes. */
lca_status mixture_vary(lca_context *ctx, arena *memory, const mixture *from, const patterns *data,
                        size_t classes, mixture *out);

/* The indicators come last, from one array of items; the components before them are structure. */
size_t mixture_first_item(const mixture *m);

/* Whether every density is a product of probabilities from the table. */
static inline bool takes_products(const mixture *m) {
    return m->data.values.columns == 0 && m->given == CLASS_LATENT;
}

/* How many categorical columns belong to free components. They come first. */
size_t free_columns(const mixture *m);

/* Holds the components from `first` on at their values, and frees those before it. */
void mixture_fix_from(mixture *m, size_t first);

/* Features x classes, with the mixture's stride. */
lca_status mixture_create_table(lca_context *ctx, arena *memory, const mixture *m, size_t rows,
                                matrix *out);

/* A random start, or with a NULL stream one whose classes are equal. Sets free components only. */
void mixture_draw(const mixture *m, random_stream *stream, double *x);

static inline piece piece_of(const component *c, const double *x, matrix table, matrix counts) {
    return (piece){c, x + c->first_parameter, matrix_rows(table, c->first_feature, c->features),
                   matrix_rows(counts, c->first_feature, c->features)};
}

#endif
