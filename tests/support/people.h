/* People from the population of Clouth et al. (2022), as columns that a test can alter.
 *
 * The confounders c1 (-0.5, 0.5) and c2 (-2 to 2) are uniform. The treatment z has the logit
 * c1 + c2, and a third arm 0.5 c2 - c1. Classes 2 and 3 have the logit 0.5 + c1 + c2 against class
 * 1, plus the arm's effect. An item y1, y2, ... is 1 with probability 0.8 in class 1 and, in the
 * first half, in class 2; else with 0.2. `event` is a binary outcome, and e the true score. */
#ifndef LCA_TESTS_PEOPLE_H
#define LCA_TESTS_PEOPLE_H

#include <lca/lca.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct world {
    size_t items, arms;
    double effect[3][3]; /* arm x class, on the logit */
    bool treated_skip;   /* they answer 4, 5 or 6 of 12 items */
} world;

/* With the paper's gamma; 0 for no effect on any class. */
world clouth_world(double gamma);

double world_arm(const world *w, size_t cell, size_t arm);
double world_share(const world *w, size_t cell, size_t arm, size_t k);
double world_risk(size_t cell, size_t arm, size_t k);

/* The equally likely pairs of confounders. */
enum { CELLS = 10 };
static inline double cell_c1(size_t cell) {
    return cell % 2 != 0 ? 0.5 : -0.5;
}
static inline double cell_c2(size_t cell) {
    return (double)(cell >> 1) - 2;
}

enum { MOST_PEOPLE_COLUMNS = 32 };
typedef struct people {
    size_t rows, columns;
    char name[MOST_PEOPLE_COLUMNS][16];
    double *values[MOST_PEOPLE_COLUMNS];
} people;

/* Every possible row, with frequencies f that sum to `size`. */
people people_exact(const world *w, double size, bool with_event);

/* A sample. It also has the true class `truth` (from 0), a normal covariate x, and the outcomes
 * `score` (skewed), `visits` (a count) and `grade` (three levels). */
people people_draw(const world *w, size_t rows, uint64_t seed);

/* Row i is row origin[i] of `from`. */
people people_select(const people *from, const size_t *origin, size_t rows);

/* The same rows in another order. */
people people_shuffled(const people *from);

/* Each row as often as the column says. */
people people_repeated(people *from, const char *frequency);

/* Added, as zeros, if there is none. */
double *people_column(people *p, const char *name);
lca_data *people_data(const people *p);
void people_free(people *p);

/* Uniform on (0, 1). */
double next_uniform(uint64_t *state);

/* The fitted class, from 0, that stands for the true class k. */
size_t fitted_class(const lca_result *result, size_t k);

#endif
