/* Starts made from a maximum. Where there are more classes than the data call for, the best fit is
 * one of very many ways to place the spare ones, and changing a good fit a little finds it far
 * sooner than drawing all afresh. Each function moves `x`, the parameters of a mixture of one set
 * of shares and items. */
#ifndef LCA_MEASURE_PERTURB_H
#define LCA_MEASURE_PERTURB_H

#include "measure/climb.h"

/* Replaces one class by a new one that leans towards a random pattern. */
lca_status reseed_class(lca_context *ctx, climber *c, random_stream *stream, double *x);

/* Replaces one class by a class of the maximum `donor`. */
lca_status borrow_class(lca_context *ctx, climber *c, random_stream *stream, const double *donor,
                        double *x);

/* Keeps the classes, but lets their members change: EM steps on counts with fading noise. At a
 * `heat` of 1 the noise begins as large as the counts' own sampling error. */
lca_status shake_classes(lca_context *ctx, climber *c, random_stream *stream, double heat,
                         double *x);

#endif
