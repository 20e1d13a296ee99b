/* What the files of this folder share. */
#ifndef LCA_PROPENSITY_DETAILS_H
#define LCA_PROPENSITY_DETAILS_H

#include "base/limits.h"
#include "base/parallel.h"
#include "base/result.h"
#include "numeric/glm.h"
#include "propensity/propensity.h"

typedef enum weight_origin { UNWEIGHTED, FROM_MODEL, FROM_SCORES, FROM_WEIGHTS } weight_origin;

/* What the options ask for. */
typedef struct propensity_plan {
    weight_origin origin;
    glm_link link;
    bool stabilize, match;
    double trim, truncate, caliper;
    exclusion on_missing;
    const numeric *outside; /* the scores of each arm but the control, or the weights */
} propensity_plan;

typedef struct propensity_details {
    propensity_plan plan;
    glm model;
    double cap;                   /* on the weights; infinite without truncation */
    double capped;                /* the people whose weight it lowered */
    double separated;             /* the people who could not have been in every arm */
    const char *separating_terms; /* what makes them so */
    double kept_by_chance;        /* those of them who merely lack a confounder, and are kept */
    const char *chance_terms;
} propensity_details;

/* plan.c */
lca_status plan_read(lca_context *ctx, const lca_options *options, propensity *p);
lca_status plan_check_arms(lca_context *ctx, const propensity *p);

/* scores.c */
lca_status scores_fit(lca_context *ctx, arena *memory, const double *start, propensity *p);

/* A walk over the rows of positive weight, with their scores. */
typedef struct score_tile {
    uint32_t rows[TILE_ROWS];
    uint8_t arm[TILE_ROWS];
    size_t count;
    matrix x;     /* a panel of the standardised design, if there is a model */
    matrix score; /* a panel with a row for each arm */
} score_tile;

/* For a walk over at most so many rows. */
lca_status score_tile_create(lca_context *ctx, arena *memory, const propensity *p, size_t rows,
                             score_tile *out);

/* Scores the tile's `rows`, of which there are `count`. */
void score_tile_fill(const propensity *p, score_tile *tile);

/* Scores the next tile of `fitted` from `*next` up to `end`; false when none is left. */
bool score_tile_next(const propensity *p, size_t *next, size_t end, score_tile *tile);

/* The positions in a tile, arm by arm: those of an arm run from its start to the next one's. */
typedef struct arm_order {
    uint16_t position[TILE_ROWS + 1];
    size_t start[MOST_ARMS + 1];
} arm_order;

void order_by_arm(const factor *arms, const uint32_t *rows, size_t count, arm_order *out);

/* Fills a row of a panel with one column of the design. */
void design_fill_row(const design *d, size_t index, const uint32_t *rows, size_t count,
                     double *out);

/* outside.c */
lca_status outside_read(lca_context *ctx, arena *memory, const lca_options *options, propensity *p);

static inline bool has_scores(const propensity *p) {
    return p->details->plan.origin == FROM_MODEL || p->details->plan.origin == FROM_SCORES;
}

/* An arm of which the model gives row i of the tile no chance; NO_LEVEL if there is none. */
size_t score_tile_arm_ruled_out(const propensity *p, const score_tile *tile, size_t i);

static inline bool score_tile_is_separated(const propensity *p, const score_tile *tile, size_t i) {
    return p->details->model.separated && score_tile_arm_ruled_out(p, tile, i) != NO_LEVEL;
}

/* separation.c: fails unless what separates the arms is harmless to the estimand. */
lca_status separation_judge(lca_context *ctx, arena *memory, propensity *p);

/* weighting.c and matching.c: each fills `weight` and leaves rows out of `rows`. */
lca_status weights_compute(lca_context *ctx, propensity *p);
lca_status match_rows(lca_context *ctx, arena *memory, propensity *p);

/* How much each row of the tile counts in the estimand's population. */
void score_tile_tilts(const propensity *p, const score_tile *tile, double *tilt);
bool weight_is_capped(const propensity *p, size_t row);

/* Whether trimming leaves out row i of the tile. */
bool score_tile_is_trimmed(const propensity *p, const score_tile *tile, size_t i);

/* The weight of each arm in a sample. */
lca_status arm_totals(lca_context *ctx, const factor *arms, const sample *rows,
                      double total[MOST_ARMS]);

/* balance.c and coefficients.c */
lca_status balance_report(lca_context *ctx, const propensity *p, bool with_table,
                          lca_result *result);
lca_status coefficients_report(lca_context *ctx, const propensity *p, lca_result *result);

/* Whether a coefficient runs off to infinity under separation. */
bool coefficient_diverges(const glm *model, size_t logit, size_t index);

#endif
