/* The search for the highest maximum, from many starts. */
#ifndef LCA_MEASURE_SEARCH_H
#define LCA_MEASURE_SEARCH_H

#include "base/options.h"
#include "measure/climb.h"

typedef struct search_plan {
    size_t starts; /* 0: the default, and more until the best is replicated */
    size_t most_passes;
    uint64_t seed;
    matrix given; /* a row of parameters for each start that is not random; these come first */
    bool has_rival;
    double rival;    /* a value known already; starts that cannot beat it give up */
    bool value_only; /* only the maximum matters, not the last digits of where it lies */
    bool brief;      /* the default search, ended after brief_starts */
} search_plan;

/* From the options starts, iterations and seed. */
search_plan search_plan_of(const lca_options *options);

/* A small part of the starts that the default search may take. */
size_t brief_starts(const mixture *m);

typedef struct search_outcome {
    double *x;
    double value;
    size_t starts;
    size_t replicated; /* the independent starts that reached the best value */
    size_t discarded;  /* those in which a variance collapsed */
    bool converged, collapsed;
} search_outcome;

lca_status search_maximum(lca_context *ctx, arena *memory, const mixture *m, search_plan plan,
                          search_outcome *out);

#endif
