/* The parameters in which a fitted mixture's uncertainty is stated, and the derivatives of its log
 * densities by them. Probabilities are their own coordinates, all but the largest of each set,
 * which keeps the information sound as they near 0. Fixed components have no coordinates. */
#ifndef LCA_MEASURE_COORDINATES_H
#define LCA_MEASURE_COORDINATES_H

#include "measure/pass.h"

/* The derivative of one entry of the log table by one coordinate. */
typedef struct slope {
    uint32_t k, coordinate;
    double value;
} slope;

typedef struct coordinates {
    density d;
    matrix counts;
    size_t count;
    size_t *first;         /* per component, and one past the last */
    int32_t *of_parameter; /* outside the simplexes; -1 where the data say nothing of it */
    size_t *first_slope, *end_slope; /* per feature */
    slope *slopes;
    matrix *complete; /* per component outside the simplexes: its complete-data information */

} coordinates;

/* A probability on the boundary is held there and gets no coordinate, unless the classes are known.
 */
lca_status coordinates_create(lca_context *ctx, arena *memory, const mixture *m, const double *x,
                              coordinates *out);

static inline size_t component_coordinates(const coordinates *at, size_t index) {
    return at->first[index + 1] - at->first[index];
}

/* The index-th component's own rows and columns, in a matrix of all coordinates. */
static inline matrix component_block(const coordinates *at, size_t index, matrix all) {
    const size_t count = component_coordinates(at, index);
    return matrix_block(all, at->first[index], at->first[index], count, count);
}

#define EACH_SLOPE(s, at, feature)                                                                 \
    for (const slope *(s) = (at)->slopes + (at)->first_slope[feature],                             \
                     *s##_end = (at)->slopes + (at)->end_slope[feature];                           \
         (s) < s##_end; (s)++)

/* Adds `scale` times the derivatives of log table[feature][k] to `gradient`. */
void coordinates_add_entry(const coordinates *at, size_t feature, size_t k, double scale,
                           double *gradient);

/* Adds `scale` times derivatives by a component's own parameters to `gradient`. */
void coordinates_add_own(const coordinates *at, const component *c, const double *by_parameter,
                         double scale, double *gradient);

/* Row i of `scores` becomes the sum over k of weight[i][k] times the derivatives of pattern i's log
 * density in class k. */
lca_status coordinates_scores(lca_context *ctx, const coordinates *at, const tile *t, matrix weight,
                              matrix scores);

/* Row k of `out` becomes those derivatives for pattern i, from the components chosen. `room` has
 * space for classes x parameters of any regression. */
typedef enum slope_source { FROM_ALL, FROM_MEASURED } slope_source;
void coordinates_class_slopes(const coordinates *at, const tile *t, size_t i, slope_source from,
                              double *room, matrix out);
size_t coordinates_room(const coordinates *at);

#endif
