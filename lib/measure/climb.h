/* Takes one start uphill: EM steps, which are safe far from a maximum, then quasi-Newton steps in
 * the metric of the complete-data information, which are fast near one. */
#ifndef LCA_MEASURE_CLIMB_H
#define LCA_MEASURE_CLIMB_H

#include "measure/pass.h"
#include "numeric/quasi_newton.h"

typedef struct climber {
    pass pass;
    quasi_newton steps;
    double *scale;  /* the metric of probabilities */
    matrix *factor; /* that of each other free component */
    size_t passes;
} climber;

typedef struct climb_goal {
    arithmetic way;
    size_t em_steps;
    double tolerance; /* stop once the steps promise less than this */
    size_t most_passes;
    double same;  /* values this close are the same maximum */
    double rival; /* give up on coming near this value; -INFINITY never to */
    bool hasty;   /* give up sooner, at the cost of some climbs that would have won */
} climb_goal;

typedef struct climb_outcome {
    double value;
    size_t passes;
    bool converged, collapsed;
} climb_outcome;

lca_status climber_create(lca_context *ctx, arena *memory, const mixture *m, size_t workers,
                          climber **out);

/* The M step, from the counts and the density of the climber's pass. */
void climber_maximise(const climber *c, double *x);

/* Each of these moves `x`. */
lca_status take_em_steps(lca_context *ctx, climber *c, double *x, size_t steps);
lca_status climb(lca_context *ctx, climber *c, double *x, climb_goal goal, climb_outcome *out);

/* Climbs as far as double precision allows, and makes sure that no probability is held at 0 against
 * the pull of the data. */
lca_status climb_to_summit(lca_context *ctx, climber *c, double *x, size_t most_passes,
                           bool polishes, climb_outcome *out);

/* The same for a caller with one start and no climber. */
lca_status mixture_refine(lca_context *ctx, const mixture *m, double *x, climb_outcome *out);

/* Only far enough to start another climb from. */
lca_status mixture_approach(lca_context *ctx, const mixture *m, double *x);

#endif
