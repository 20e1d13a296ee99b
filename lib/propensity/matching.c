/* Greedy nearest-neighbour matching on the score, without replacement. The treated choose in order
 * of falling score, and every tie goes to the earlier row. */
#include "propensity/details.h"

#include "numeric/sort.h"
#include "numeric/vector.h"

/* A candidate's tag. The treated and the controls have their arm's; pair n has PAIRED + n. */
enum { CONTROL, TREATED, NO_CANDIDATE, PAIRED };

typedef struct matching {
    propensity *p;
    keyed_row *row; /* the key is minus the score, so that they sort by falling score */
    size_t count;
    double widest_odds_ratio;
    int32_t *pair;

    /* Free controls that score at least as much as the treated row in hand are on a stack, the
     * nearest on top. The nearest that scores less is the first control from `below` on. */
    uint32_t *stack;
    size_t stacked, below;
} matching;

/* Sums of the candidates' logits. */
enum { COUNTED, SUM, SQUARES, SUMS };

/* A row that could only have been in its own arm has no counterpart, and no finite logit. */
static void list_tile(const matching *m, const score_tile *tile, double *sums) {
    double logit[TILE_ROWS] = {0};
    for (size_t i = 0; i < tile->count; i++)
        logit[i] = AT(tile->score, 1, i) / AT(tile->score, 0, i);
    vector_log(logit, tile->count);
    for (size_t i = 0; i < tile->count; i++) {
        const uint32_t row = tile->rows[i];
        if (score_tile_is_trimmed(m->p, tile, i)) {
            sample_leave_out(&m->p->rows, row, TRIMMED);
        } else if (isfinite(logit[i]) && !score_tile_is_separated(m->p, tile, i)) {
            m->row[row] = (keyed_row){-AT(tile->score, 1, i), row, tile->arm[i]};
            sums[COUNTED]++;
            sums[SUM] += logit[i];
            sums[SQUARES] += logit[i] * logit[i];
        }
    }
}

static lca_status list_candidates(lca_context *ctx, void *shared, size_t first, size_t end,
                                  double *sums) {
    const matching *m = shared;
    SCRATCH(scratch);
    score_tile tile;
    TRY(score_tile_create(ctx, &scratch, m->p, end - first, &tile));
    for (size_t row = first; row < end; row++)
        m->row[row] = (keyed_row){-1, (uint32_t)row, NO_CANDIDATE};
    while (score_tile_next(m->p, &first, end, &tile))
        list_tile(m, &tile, sums);
    return checkpoint(ctx);
}

/* The caliper is in standard deviations of the logit, over both arms together. */
static double widest_odds_ratio(double caliper, const double sums[SUMS]) {
    const double squares = sums[SQUARES] - sums[SUM] * sums[SUM] / sums[COUNTED];
    const double deviation = squares > 0 ? sqrt(squares / fmax(sums[COUNTED] - 1, 1)) : 0;
    return caliper > 0 ? exp(caliper * deviation) : INFINITY;
}

static bool is_too_far(const matching *m, const keyed_row *higher, const keyed_row *lower) {
    return -higher->key * (1 + lower->key) >
           m->widest_odds_ratio * (-lower->key * (1 + higher->key));
}

/* Stacks the controls that score at least as much as row `at`, the earliest of a tie on top. */
static void descend_to(matching *m, size_t at) {
    const keyed_row *row = m->row;
    while (m->below < m->count && row[m->below].key <= row[at].key) {
        const size_t first = m->below;
        while (m->below < m->count && row[m->below].key == row[first].key)
            m->below++;
        for (size_t i = m->below; i-- > first;) {
            m->stack[m->stacked] = (uint32_t)i;
            m->stacked += row[i].tag == CONTROL;
        }
    }
    while (m->below < m->count && row[m->below].tag != CONTROL)
        m->below++;
}

/* Whether the lower control is the better of two that are both within the caliper. */
static bool is_nearer_below(const keyed_row *higher, const keyed_row *treated,
                            const keyed_row *lower) {
    const double up = treated->key - higher->key, down = lower->key - treated->key;
    return down < up || (down == up && lower->row < higher->row);
}

/* The place of the control that the treated row at this place takes; `count` if there is none. */
static size_t take_nearest(matching *m, size_t at) {
    descend_to(m, at);
    const keyed_row *row = m->row;
    const size_t above = m->stacked > 0 ? m->stack[m->stacked - 1] : m->count, below = m->below;
    const bool may_rise = above < m->count && !is_too_far(m, &row[above], &row[at]);
    const bool may_fall = below < m->count && !is_too_far(m, &row[at], &row[below]);
    if (may_fall && (!may_rise || is_nearer_below(&row[above], &row[at], &row[below])))
        return below;
    m->stacked -= may_rise;
    return may_rise ? above : m->count;
}

static lca_status record_pairs(lca_context *ctx, void *shared, size_t first, size_t end,
                               double *sums) {
    (void)sums;
    const matching *m = shared;
    for (const keyed_row *r = m->row + first; r < m->row + end; r++)
        m->pair[r->row] = r->tag >= PAIRED ? (int32_t)(r->tag - PAIRED) : -1;
    return checkpoint(ctx);
}

static lca_status keep_paired(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sums) {
    (void)sums;
    const matching *m = shared;
    for (size_t row = first; row < end; row++) {
        m->p->weight[row] = m->pair[row] >= 0;
        if (m->pair[row] < 0)
            sample_leave_out(&m->p->rows, row, UNMATCHED);
    }
    return checkpoint(ctx);
}

lca_status match_rows(lca_context *ctx, arena *memory, propensity *p) {
    SCRATCH(scratch);
    matching m = {.p = p, .count = p->rows.rows};
    double sums[SUMS];
    ALLOCATE(ctx, memory, m.pair, m.count);
    ALLOCATE(ctx, &scratch, m.row, m.count);
    ALLOCATE(ctx, &scratch, m.stack, m.count + 1);
    TRY(parallel_sum(ctx, m.count, SUMS, list_candidates, &m, sums));
    m.widest_odds_ratio = widest_odds_ratio(p->details->plan.caliper, sums);
    TRY(sort_rows(ctx, m.row, m.count));
    for (size_t at = 0; at < m.count; at++) {
        const size_t control = m.row[at].tag == TREATED ? take_nearest(&m, at) : m.count;
        if (control < m.count)
            m.row[at].tag = m.row[control].tag = PAIRED + (uint32_t)p->pairs++;
    }
    p->pair = m.pair;
    TRY(parallel_rows(ctx, m.count, record_pairs, &m));
    return parallel_rows(ctx, m.count, keep_paired, &m);
}
