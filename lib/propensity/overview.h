/* One pass over the weights and scores, for the tables "arms" and "overlap" and the diagnostics. */
#ifndef LCA_PROPENSITY_OVERVIEW_H
#define LCA_PROPENSITY_OVERVIEW_H

#include "propensity/details.h"

enum { SCORE_BINS = 20 };

/* Sums over the rows of one arm. */
typedef struct arm_summary {
    double people, weight, squared_weight;
    double sample_weight, squared_sample_weight;
    double trimmed, unmatched, poorly_overlapping;
} arm_summary;

typedef struct arm_extremes {
    _Atomic double largest_weight; /* propensity weight */
    _Atomic double heaviest;       /* person, with any sampling weight */
    _Atomic double lowest_score, highest_score;
} arm_extremes;

typedef struct score_histogram {
    double before[SCORE_BINS], after[SCORE_BINS];
} score_histogram;

typedef struct overview {
    arm_summary *arm;
    score_histogram *histogram; /* by the arm that the rows are in, then that the score is for */
    arm_extremes extremes[MOST_ARMS];
} overview;

/* With two arms, the control's score says nothing more, and has no histogram. */
static inline size_t first_charted_score(const propensity *p) {
    return p->arms.levels == 2;
}

lca_status overview_create(lca_context *ctx, arena *memory, const propensity *p, overview *out);

#endif
