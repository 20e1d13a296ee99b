/* How many equal units a sample is worth, where weights or clusters are unequal (Kish). */
#ifndef LCA_MEASURE_EFFECTIVE_H
#define LCA_MEASURE_EFFECTIVE_H

#include "measure/measurement.h"

/* With fewer people or clusters, a sandwich has too little to tell a variance from. */
enum { HANDFUL = 10 };

/* The factor by which sampling weights inflate a variance or a chi-square; 1 without them. */
double weighting_effect(const sample *rows);

/* The effective number of clusters, or without them of people. */
lca_status effective_units(lca_context *ctx, const sample *rows, double *out);

/* The weighting effect within each class, and within each of the measurement's groups. */
lca_status weighting_effects(lca_context *ctx, const measurement *me, const density *d,
                             double *of_class, double *of_group);

#endif
