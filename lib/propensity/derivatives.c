/* The propensity model's part in the sandwich: its scores, and the slopes of the log weights. */
#include "propensity/details.h"

#include <string.h>

/* A tile of a caller's list of rows; position[i] is where row i of the tile stands in it. */
typedef struct listed_tile {
    score_tile of;
    uint32_t position[TILE_ROWS];
    matrix by_logit, spare; /* panels with a row for each arm but the control */
} listed_tile;

static bool next_listed(const propensity *p, const uint32_t *rows, size_t *next, size_t end,
                        listed_tile *tile) {
    size_t count = 0, at = *next;
    for (; at < end && count < TILE_ROWS; at++) {
        tile->position[count] = (uint32_t)at;
        tile->of.rows[count] = rows[at];
        count += p->fitted.weight[rows[at]] > 0;
    }
    *next = at;
    tile->of.count = tile->by_logit.columns = tile->spare.columns = count;
    if (count > 0)
        score_tile_fill(p, &tile->of);
    return count > 0;
}

/* A weight is tilt / score[own arm] (weighting.c). This takes the derivative of the log tilt from
 * that of the log score. */
static void subtract_tilt_slopes(const propensity *p, listed_tile *tile) {
    const score_tile *t = &tile->of;
    double tilt[TILE_ROWS], share[TILE_ROWS];
    uint8_t taken[TILE_ROWS];
    score_tile_tilts(p, t, tilt);
    for (size_t arm = p->target == ESTIMAND_ATT; arm < p->arms.levels; arm++) {
        memset(taken, (int)arm, t->count);
        glm_log_slopes(&p->details->model, t->x, t->score, taken, tile->spare);
        for (size_t i = 0; i < t->count; i++)
            share[i] = AT(t->score, arm, i) > 0 ? tilt[i] / AT(t->score, arm, i) : 0;
        for (size_t c = 0; c < tile->spare.rows; c++)
            for (size_t i = 0; i < t->count; i++)
                AT(tile->by_logit, c, i) -= share[i] * AT(tile->spare, c, i);
    }
}

/* From the slopes of the log score of each row's own arm to those of its log weight. */
static void turn_to_weights(const propensity *p, listed_tile *tile) {
    const bool all_smooth = p->details->plan.trim == 0 && isinf(p->details->cap);
    if (p->target != ESTIMAND_ATE)
        subtract_tilt_slopes(p, tile);
    for (size_t c = 0; c < tile->by_logit.rows; c++)
        for (size_t i = 0; i < tile->of.count; i++)
            AT(tile->by_logit, c, i) *= -1;
    for (size_t i = 0; !all_smooth && i < tile->of.count; i++)
        if (p->rows.weight[tile->of.rows[i]] == 0 || weight_is_capped(p, tile->of.rows[i]))
            matrix_zero(matrix_block(tile->by_logit, 0, i, tile->by_logit.rows, 1));
}

/* From derivatives by linear predictor to derivatives by coefficient. */
static void spread(const listed_tile *tile, matrix out) {
    const matrix x = tile->of.x;
    for (size_t c = 0; c < tile->by_logit.rows; c++)
        for (size_t i = 0; i < x.columns; i++) {
            const double slope = AT(tile->by_logit, c, i);
            double *into = &AT(out, (size_t)tile->position[i], c * x.rows);
            for (size_t j = 0; j < x.rows; j++)
                into[j] = slope * AT(x, j, i);
        }
}

lca_status propensity_derivatives(lca_context *ctx, const propensity *p, const uint32_t *rows,
                                  matrix scores, matrix slopes) {
    if (p->parameters == 0 || (scores.at == NULL && slopes.at == NULL))
        return LCA_OK;
    const size_t count = scores.at != NULL ? scores.rows : slopes.rows;
    SCRATCH(scratch);
    listed_tile tile;
    TRY(score_tile_create(ctx, &scratch, p, count, &tile.of));
    TRY(panel_create(ctx, &scratch, p->arms.levels - 1, count, &tile.by_logit));
    TRY(panel_create(ctx, &scratch, p->arms.levels - 1, count, &tile.spare));
    if (scores.at != NULL)
        matrix_zero(scores);
    if (slopes.at != NULL)
        matrix_zero(slopes);
    for (size_t next = 0; next_listed(p, rows, &next, count, &tile);) {
        glm_log_slopes(&p->details->model, tile.of.x, tile.of.score, tile.of.arm, tile.by_logit);
        if (scores.at != NULL)
            spread(&tile, scores);
        if (slopes.at != NULL) {
            turn_to_weights(p, &tile);
            spread(&tile, slopes);
        }
    }
    return LCA_OK;
}
