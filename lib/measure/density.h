/* A mixture's class densities at one value of its parameters, and tiles of patterns under them. */
#ifndef LCA_MEASURE_DENSITY_H
#define LCA_MEASURE_DENSITY_H

#include "measure/kernels/blocks.h"
#include "measure/mixture.h"

typedef struct density {
    const mixture *m;
    double *x;
    matrix table;     /* features x classes */
    matrix log_table; /* the same, levels in logarithms */
    matrix state_logs;
    matrix state_products; /* which spare tiles of categorical columns their exponentials */
    bool by_products;
} density;

lca_status density_create(lca_context *ctx, arena *memory, const mixture *m, density *out);

/* Sets every parameter, or only the free ones, and fills the table. */
void density_set_all(density *d, const double *x);
void density_set_free(density *d, const double *x);

/* Tiles need one of these. The second lets them take products where they can. */
void density_take_logs(density *d);
void density_prepare(density *d);

/* Creates, sets and prepares. */
lca_status density_at(lca_context *ctx, arena *memory, const mixture *m, const double *x,
                      density *out);

/* Row i of `out` becomes the posterior class probabilities of data row rows[i], for up to TILE_ROWS
 * rows. `state` is a density. */
lca_status density_posteriors(lca_context *ctx, const void *state, const uint32_t *rows,
                              matrix out);

/* Up to TILE_ROWS patterns. The matrices have room to fill up the last group, and zeros there. */
typedef struct tile {
    size_t rows;
    uint32_t pattern[TILE_ROWS];
    const uint8_t *state;
    matrix values;
    matrix measures; /* the values of the continuous items, which are the last */
    bool has_gaps;   /* among those */
    matrix memo[MOST_REGRESSIONS];
    matrix joint; /* the classes' densities over their sum; their logarithms if CLASS_KNOWN */
    double total[TILE_ROWS], log_scale[TILE_ROWS]; /* that sum is total * exp(log_scale) */

    matrix chance; /* room for the assignments of CLASS_MISCLASSIFIED, twice over */
    uint8_t *gathered_state;
    matrix gathered_values;
} tile;

lca_status tile_create(lca_context *ctx, arena *memory, const mixture *m, size_t most_rows,
                       tile **out);

/* Each loads patterns and computes `joint`. A range stops at `end` or when the tile is full. A data
 * row without a pattern borrows the first. */
void tile_load_range(tile *t, const density *d, size_t first, size_t end);
void tile_load_rows(tile *t, const density *d, const uint32_t *data_rows, size_t rows);

static inline size_t tile_moments(const tile *t) {
    return t->measures.columns * CONTINUOUS_FEATURES;
}

/* One of the features of pattern i's continuous items: 1, y or y^2, or 0 for a gap. */
static inline double tile_moment(const tile *t, size_t i, size_t feature) {
    const double y = AT(t->measures, i, feature / CONTINUOUS_FEATURES);
    const double moment[CONTINUOUS_FEATURES] = {1, y, y * y};
    return isnan(y) ? 0 : moment[feature % CONTINUOUS_FEATURES];
}

/* The logarithm of each pattern's density. */
void tile_log_totals(const tile *t, double *out);

static inline regression_tile tile_regression(const tile *t, const density *d, size_t index) {
    const component *c = d->m->regression[index];
    return (regression_tile){c, d->x + c->first_parameter,
                             matrix_block(t->values, 0, c->first_value, t->rows, c->values),
                             matrix_rows(t->memo[index], 0, t->rows)};
}

/* P(class | pattern, assigned to s), from a row of `joint` (Clouth et al. 2022, equation 5). Gives
 * P(assigned to s | pattern). */
static inline double posterior_given_assignment(matrix errors, size_t classes, const double *joint,
                                                size_t s, double *out) {
    double chance = SMALLEST_PROBABILITY;
    for (size_t k = 0; k < classes; k++)
        chance += out[k] = joint[k] * AT(errors, k, s);
    const double inverse = 1 / chance;
    for (size_t k = 0; k < classes; k++)
        out[k] *= inverse;
    return chance;
}

/* Sums of columns of weights over the patterns that hold each feature. */
typedef struct feature_sums {
    matrix of_state, of_feature;
} feature_sums;

/* `weight` has a row for each pattern of the tile, zeros to the end of the last group, and the same
 * stride as the sums, a multiple of 4. feature_sums_finish completes `of_feature`. */
void feature_sums_add(feature_sums sums, const mixture *m, const tile *t, matrix weight);
void feature_sums_finish(feature_sums sums, const mixture *m);

/* The other way: from values of features to their sums over each state, and from those to their
 * sums over each pattern of a tile, which are added to `out`. `blocks` may be only the leading. */
void sum_features_by_state(feature_sums values, const mixture *m);
void tile_add_features(const tile *t, const patterns *blocks, feature_sums values, matrix out);

#endif
