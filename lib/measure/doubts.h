/* What not knowing the classes takes from the information is the sum over patterns of J' C J
 * (slope_products.h), where C is the covariance of the class indicators. A pattern's doubts are
 * minus the entries of C below its diagonal. */
#ifndef LCA_MEASURE_DOUBTS_H
#define LCA_MEASURE_DOUBTS_H

#include "measure/density.h"

/* A doubt about a pattern's class counts as none below this, per unit of its weight. */
#define NEGLIGIBLE_DOUBT 1e-13

/* Of the tile's i-th pattern. False, and all zeros, if its class is as good as certain. */
bool find_doubts(const mixture *m, const tile *t, size_t i, double *doubt);

/* Minus C, since it is to be subtracted. */
void read_doubts(const double *doubt, matrix c);

#endif
