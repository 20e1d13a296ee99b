/* Which rows count, and how much. Every step indexes the same rows, those of the data; a row that a
 * step leaves out has weight 0 there. */
#ifndef LCA_DATA_SAMPLE_H
#define LCA_DATA_SAMPLE_H

#include "base/options.h"
#include "data/variable.h"

typedef enum exclusion {
    INCLUDED,
    ZERO_WEIGHT,
    NO_ANSWER,
    UNSEEN_LEVEL,
    NO_GROUP,
    NO_TREATMENT,
    NO_CONFOUNDER,
    NO_COVARIATE,
    NO_OUTCOME,
    TRIMMED,
    UNMATCHED,
    EXCLUSION_COUNT
} exclusion;

/* "no item answered", and so on; NULL for INCLUDED. */
const char *exclusion_text(exclusion reason);

typedef struct sample {
    const lca_data *data;
    const char *missing;
    size_t rows;
    double *weight;          /* frequency times sampling weight */
    const double *frequency; /* NULL: each row is one person */
    bool sampled;            /* there are sampling weights */
    const int32_t *cluster;  /* numbered from 0; NULL without clusters */
    size_t clusters;
    uint8_t *left_out; /* an exclusion per row */
    double size;       /* N: the people included */
} sample;

static inline source sample_source(const sample *s) {
    return (source){s->data, s->missing, s->weight};
}

static inline double sample_frequency(const sample *s, size_t row) {
    return s->frequency != NULL ? s->frequency[row] : 1;
}

/* From the options frequency, weights, cluster and missing. A negative or missing weight, or a
 * missing cluster, is an error that names the row. */
lca_status sample_create(lca_context *ctx, arena *memory, const lca_data *data,
                         const lca_options *options, sample *out);

/* A copy whose weights and exclusions can be changed. */
lca_status sample_copy(lca_context *ctx, arena *memory, const sample *from, sample *out);

/* The first reason stands. Call sample_count after the last. */
static inline void sample_leave_out(sample *s, size_t row, exclusion reason) {
    if (s->left_out[row] == INCLUDED)
        s->left_out[row] = (uint8_t)reason;
    s->weight[row] = 0;
}

/* Sets the size, scaling sampling weights to sum to it. Fails, with the reasons, if it is 0. */
lca_status sample_count(lca_context *ctx, sample *s);

/* Leaves out the rows in which all the named columns are missing, and counts. */
lca_status sample_require_answer(lca_context *ctx, sample *s, text_list items);

/* Leaves out the rows in which this column is missing, and counts. */
lca_status sample_require_value(lca_context *ctx, sample *s, const char *name, exclusion reason);

/* The clusters that hold a row with weight; 0 without clusters. */
lca_status count_clusters(lca_context *ctx, const sample *rows, size_t *out);

/* The table "rows" (status, rows, n): "used", then each reason for leaving out that occurs. */
void sample_report(const sample *s, lca_result *result);

#endif
