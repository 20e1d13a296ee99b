/* The weighted sums of the confounders by class and arm, from which balance is judged. */
#ifndef LCA_PROPENSITY_BALANCE_SUMS_H
#define LCA_PROPENSITY_BALANCE_SUMS_H

#include "propensity/details.h"

typedef enum stage { BEFORE, AFTER, STAGES } stage;

/* A confounder, or the square or interaction in a column of the design. A number has a cell for its
 * values and the next for their squares; categories have one for each level. */
typedef struct feature {
    const predictor *confounder;
    size_t column;
    size_t first_cell, present_cell, missing_cell;
    double centre; /* a typical value, taken off so that the squares keep their digits */
} feature;

enum { EVERYONE }; /* the first cell */

typedef struct balance {
    const propensity *p;
    size_t classes;
    membership_function membership; /* NULL: everyone is in one class */
    const void *state;

    feature *feature;
    size_t features, cells, number_cells; /* those of numbers come before those of levels */
    double *total;
} balance;

/* Fills what follows `state`. */
lca_status balance_sum(lca_context *ctx, arena *memory, balance *b);

/* The cells summed over people by their weight, and those of numbers also by its square. */
typedef struct cell_sums {
    const double *by_weight, *by_square;
} cell_sums;

cell_sums balance_cells(const balance *b, size_t class_index, size_t arm, stage when);

#endif
