/* From scores to weights: trimmed, then stabilised, then truncated. */
#include "propensity/details.h"

#include <string.h>

/* Li, Morgan and Zaslavsky (2018); for three or more arms, Li and Li (2019). */
void score_tile_tilts(const propensity *p, const score_tile *tile, double *tilt) {
    for (size_t i = 0; i < tile->count; i++)
        tilt[i] = p->target == ESTIMAND_ATT ? AT(tile->score, 1, i) : p->target == ESTIMAND_ATE;
    if (p->target != ESTIMAND_OVERLAP)
        return;
    for (size_t arm = 0; arm < p->arms.levels; arm++)
        for (size_t i = 0; i < tile->count; i++)
            tilt[i] += 1 / AT(tile->score, arm, i);
    for (size_t i = 0; i < tile->count; i++)
        tilt[i] = 1 / tilt[i];
}

bool score_tile_is_trimmed(const propensity *p, const score_tile *tile, size_t i) {
    const double trim = p->details->plan.trim;
    if (trim == 0)
        return false;
    for (size_t arm = 0; arm < p->arms.levels; arm++)
        if (AT(tile->score, arm, i) < trim)
            return true;
    return score_tile_is_separated(p, tile, i);
}

/* Clouth et al. (2022), section 2.2: the inverse of the score of the arm that the row is in. */
static void tile_weights(const propensity *p, const score_tile *tile, double *weight) {
    const propensity_plan *plan = &p->details->plan;
    if (!has_scores(p)) {
        for (size_t i = 0; i < tile->count; i++)
            weight[i] = plan->origin == FROM_WEIGHTS ? numeric_at(plan->outside, tile->rows[i]) : 1;
        return;
    }
    score_tile_tilts(p, tile, weight);
    for (size_t i = 0; i < tile->count; i++)
        weight[i] /= AT(tile->score, tile->arm[i], i);
}

static lca_status weigh_rows(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    (void)sums;
    propensity *p = shared;
    const bool trims = p->details->plan.trim > 0;
    SCRATCH(scratch);
    score_tile tile;
    double weight[TILE_ROWS] = {0};
    TRY(score_tile_create(ctx, &scratch, p, end - first, &tile));
    while (score_tile_next(p, &first, end, &tile)) {
        tile_weights(p, &tile, weight);
        for (size_t i = 0; i < tile.count; i++) {
            const size_t row = tile.rows[i];
            if (trims && score_tile_is_trimmed(p, &tile, i))
                sample_leave_out(&p->rows, row, TRIMMED);
            else if (weight[i] < 1e100)
                p->weight[row] = weight[i];
            else
                return FAIL(ctx, LCA_ERROR_DATA,
                            "row %zu has next to no chance of the arm that it is in, and so an "
                            "infinite weight; check its values, or set 'trim'",
                            row + 1);
        }
    }
    return checkpoint(ctx);
}

/* ---- Stabilising --------------------------------------------------------------------------- */

typedef struct arm_shares {
    propensity *p;
    double share[MOST_ARMS];
} arm_shares;

static lca_status scale_rows(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    (void)sums;
    const arm_shares *by = shared;
    for (size_t row = first; row < end; row++)
        if (by->p->rows.weight[row] > 0)
            by->p->weight[row] *= by->share[factor_level(&by->p->arms, row)];
    return checkpoint(ctx);
}

static lca_status stabilize(lca_context *ctx, propensity *p) {
    arm_shares by = {.p = p};
    double all = 0;
    TRY(arm_totals(ctx, &p->arms, &p->rows, by.share));
    for (size_t arm = 0; arm < p->arms.levels; arm++)
        all += by.share[arm];
    for (size_t arm = 0; arm < p->arms.levels; arm++)
        by.share[arm] /= all;
    return parallel_rows(ctx, p->rows.rows, scale_rows, &by);
}

/* ---- Truncating ---------------------------------------------------------------------------- */

/* Under the ATT the treated are the population itself, so only controls are capped. */
static bool may_be_capped(const propensity *p, size_t row) {
    return p->rows.weight[row] > 0 &&
           (p->target != ESTIMAND_ATT || factor_level(&p->arms, row) == 0);
}

bool weight_is_capped(const propensity *p, size_t row) {
    return p->weight[row] >= p->details->cap && may_be_capped(p, row);
}

/* The leading bits of a weight that are `known`, and the place of the next byte. */
typedef struct weight_prefix {
    const propensity *p;
    uint64_t found, known;
    int shift;
} weight_prefix;

static lca_status add_by_next_byte(lca_context *ctx, void *shared, size_t first, size_t end,
                                   double *mass) {
    const weight_prefix at = *(const weight_prefix *)shared;
    for (size_t row = first; row < end; row++) {
        uint64_t bits;
        memcpy(&bits, &at.p->weight[row], sizeof bits);
        if ((bits & at.known) == at.found && may_be_capped(at.p, row))
            mass[(bits >> at.shift) & 255] += at.p->rows.weight[row];
    }
    return checkpoint(ctx);
}

/* The smallest weight that at least this share of the sample does not exceed. The bits of positive
 * numbers sort as the numbers do, so it is found a byte at a time, with no copy to sort. */
static lca_status weight_quantile(lca_context *ctx, const propensity *p, double share,
                                  double *out) {
    weight_prefix at = {.p = p};
    double wanted = 0;
    for (at.shift = 56; at.shift >= 0; at.shift -= 8) {
        double mass[256];
        TRY(parallel_sum(ctx, p->rows.rows, 256, add_by_next_byte, &at, mass));
        size_t byte = 0, last = 0;
        for (size_t b = 0; b < 256; b++) {
            wanted += at.known == 0 ? share * (1 - 1e-12) * mass[b] : 0;
            last = mass[b] > 0 ? b : last;
        }
        while (byte < last && mass[byte] < wanted)
            wanted -= mass[byte++];
        at.found |= (uint64_t)byte << at.shift;
        at.known |= (uint64_t)255 << at.shift;
    }
    memcpy(out, &at.found, sizeof *out);
    return LCA_OK;
}

static lca_status cap_rows(lca_context *ctx, void *shared, size_t first, size_t end,
                           double *capped) {
    propensity *p = shared;
    for (size_t row = first; row < end; row++)
        if (p->weight[row] > p->details->cap && may_be_capped(p, row)) {
            p->weight[row] = p->details->cap;
            *capped += sample_frequency(&p->rows, row);
        }
    return checkpoint(ctx);
}

lca_status weights_compute(lca_context *ctx, propensity *p) {
    propensity_details *details = p->details;
    TRY(parallel_rows(ctx, p->rows.rows, weigh_rows, p));
    if (details->plan.stabilize)
        TRY(stabilize(ctx, p));
    if (details->plan.truncate == 1)
        return LCA_OK;
    TRY(weight_quantile(ctx, p, details->plan.truncate, &details->cap));
    return parallel_sum(ctx, p->rows.rows, 1, cap_rows, p, &details->capped);
}
