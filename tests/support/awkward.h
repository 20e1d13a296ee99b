/* Samples of the design of Clouth et al., for tests to make awkward. */
#ifndef LCA_TESTS_AWKWARD_H
#define LCA_TESTS_AWKWARD_H

#include "support/stepwise.h"

#define REGRESS "regress " CLOUTH_MODEL "covariates "
#define EACH_ROW(p) for (size_t row = 0; row < (p).rows; row++)

static inline people sample_of(double gamma, size_t rows, uint64_t seed) {
    const world w = clouth_world(gamma);
    return people_draw(&w, rows, seed);
}

/* Answers that leave no doubt about the class. */
static inline people clear_sample(size_t rows, uint64_t seed) {
    people p = sample_of(0, rows, seed);
    const double *k = people_column(&p, "truth");
    EACH_ROW(p)
    for (size_t j = 0; j < 6; j++)
        p.values[j][row] = k[row] == 0 || (k[row] == 1 && j < 3);
    return p;
}

#endif
