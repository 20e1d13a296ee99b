/* Imputing a number by predictive mean matching (Little 1988). Where the analysis has its square,
 * donors must be alike in the prediction of that too, or the square would lose its relations. */
#include "propensity/impute_chain.h"

#include "base/parallel.h"
#include "numeric/linear.h"
#include "numeric/panel.h"
#include "numeric/sort.h"

enum { DONOR_PEOPLE = 5, MOST_BANDS = 16, FEWEST_IN_BAND = 40 };

static const double LINEAR_RIDGE = 1e-8; /* for each unit of weight */
static const double BAND_GAP = 1e6;      /* between predictions, in standard deviations */

/* Candidates stand in order of prediction, each on a stretch of a line as long as its weight. */
typedef struct donor_pool {
    const chain *c;
    const double *slopes; /* NULL: every row predicts 0 */

    /* The predictions of the square are cut into bands, each of which moves a prediction on. */
    const double *square_slopes;
    double cut[MOST_BANDS];
    size_t cuts;

    keyed_row *candidate;
    double *start; /* of each one's stretch, and last the end of the line */
} donor_pool;

/* The cross-products of the predictors, and then of the variable and any square. */
static lca_status add_products(lca_context *ctx, void *shared, size_t first, size_t end,
                               double *sums) {
    SCRATCH(scratch);
    const chain *c = shared;
    const standardised y = c->target->number;
    matrix x;
    uint32_t rows[TILE_ROWS];
    double weight[TILE_ROWS];
    TRY(panel_create(ctx, &scratch, c->columns + 1 + c->target->curved, end - first, &x));
    while ((x.columns = take_rows(c->weight, &first, end, rows)) > 0) {
        chain_fill_predictors(c, rows, x);
        for (size_t i = 0; i < x.columns; i++) {
            weight[i] = c->weight[rows[i]];
            AT(x, c->columns, i) = (numeric_at(&y.values, rows[i]) - y.centre) / y.scale;
        }
        for (size_t i = 0; c->target->curved && i < x.columns; i++)
            AT(x, c->columns + 1, i) = AT(x, c->columns, i) * AT(x, c->columns, i);
        PANEL_ADD_SQUARES(matrix_of(sums, x.rows, x.rows), x, weight);
    }
    return checkpoint(ctx);
}

static lca_status fit_linear(lca_context *ctx, arena *memory, chain *c, donor_pool *pool) {
    const size_t p = c->columns, responses = 1 + (size_t)c->target->curved, width = p + responses;
    matrix sums;
    TRY(matrix_create(ctx, memory, width, width, &sums));
    TRY(parallel_sum(ctx, c->plan->rows.rows, width * width, add_products, c, sums.at));
    for (size_t k = 1; k < p; k++)
        AT(sums, k, k) += LINEAR_RIDGE * AT(sums, 0, 0);
    if (!cholesky(matrix_block(sums, 0, 0, p, p)))
        return FAIL(ctx, LCA_ERROR_NUMERIC, "the model that imputes '%s' could not be fitted",
                    c->target->name);
    cholesky_solve(matrix_block(sums, 0, 0, p, p), matrix_block(sums, p, 0, responses, p));
    pool->slopes = ROW(sums, p);
    pool->square_slopes = c->target->curved ? ROW(sums, p + 1) : NULL;
    return LCA_OK;
}

/* Leaves `out` alone without slopes. */
static void predict(const donor_pool *pool, const uint32_t *rows, matrix x, double *out) {
    if (pool->slopes == NULL)
        return;
    chain_fill_predictors(pool->c, rows, x);
    PANEL_COMBINE(out, x, pool->slopes);
    if (pool->cuts == 0)
        return;
    double square[TILE_ROWS];
    PANEL_COMBINE(square, x, pool->square_slopes);
    for (size_t i = 0; i < x.columns; i++) {
        int band = 0;
        for (size_t k = 0; k < pool->cuts; k++)
            band += square[i] >= pool->cut[k];
        out[i] += band * BAND_GAP;
    }
}

/* Rows that cannot give a value sort last. */
static lca_status list_candidates(lca_context *ctx, void *shared, size_t first, size_t end,
                                  double *sums) {
    (void)sums;
    const donor_pool *pool = shared;
    SCRATCH(scratch);
    matrix x;
    uint32_t rows[TILE_ROWS];
    double prediction[TILE_ROWS] = {0};
    TRY(panel_create(ctx, &scratch, pool->c->columns, end - first, &x));
    for (size_t row = first; row < end; row++)
        pool->candidate[row] = (keyed_row){.key = INFINITY, .row = (uint32_t)row};
    while ((x.columns = take_rows(pool->c->weight, &first, end, rows)) > 0) {
        predict(pool, rows, x, prediction);
        for (size_t i = 0; i < x.columns; i++)
            pool->candidate[rows[i]].key = prediction[i];
    }
    return checkpoint(ctx);
}

static lca_status measure_stretches(lca_context *ctx, void *shared, size_t first, size_t end,
                                    double *sums) {
    (void)sums;
    const donor_pool *pool = shared;
    for (size_t i = first; i < end; i++)
        pool->start[i + 1] = pool->c->weight[pool->candidate[i].row];
    return checkpoint(ctx);
}

static lca_status rank_candidates(lca_context *ctx, donor_pool *pool) {
    TRY(parallel_rows(ctx, pool->c->plan->rows.rows, list_candidates, pool));
    return sort_rows(ctx, pool->candidate, pool->c->plan->rows.rows);
}

/* The cuts are candidates' own predictions, so that no band is empty. */
static lca_status cut_bands(lca_context *ctx, donor_pool *pool) {
    const size_t known = pool->c->known, bands = size_min(known / FEWEST_IN_BAND, MOST_BANDS);
    donor_pool by_square = {
        .c = pool->c, .slopes = pool->square_slopes, .candidate = pool->candidate};
    TRY(rank_candidates(ctx, &by_square));
    double last = pool->candidate[0].key;
    for (size_t band = 1; band < bands; band++) {
        const double cut = pool->candidate[known * band / bands].key;
        if (cut > last)
            last = pool->cut[pool->cuts++] = cut;
    }
    return LCA_OK;
}

static lca_status gather_pool(lca_context *ctx, arena *memory, donor_pool *pool) {
    const size_t rows = pool->c->plan->rows.rows, known = pool->c->known;
    if (known == 0)
        return FAIL(ctx, LCA_ERROR_NUMERIC, "the weights are too small to impute '%s'",
                    pool->c->target->name);
    ALLOCATE(ctx, memory, pool->candidate, rows);
    ALLOCATE(ctx, memory, pool->start, known + 1);
    if (pool->square_slopes != NULL)
        TRY(cut_bands(ctx, pool));
    TRY(rank_candidates(ctx, pool));
    TRY(parallel_rows(ctx, known, measure_stretches, pool));
    double total = 0;
    for (size_t i = 1; i <= known; i++)
        pool->start[i] = total += pool->start[i];
    return LCA_OK;
}

/* How many candidates predict less than each of the `limit`. The searches advance together, so
 * that their reads from memory overlap. */
static void count_below(const donor_pool *pool, const double *limit, size_t count, size_t *below) {
    for (size_t i = 0; i < count; i++)
        below[i] = 0;
    for (size_t length = pool->c->known; length > 1; length -= length / 2)
        for (size_t i = 0; i < count; i++)
            below[i] += length / 2 * (pool->candidate[below[i] + length / 2].key < limit[i]);
    for (size_t i = 0; i < count; i++)
        below[i] += pool->candidate[below[i]].key < limit[i];
}

typedef struct tie {
    size_t first, end;
} tie;

/* The candidates that predict the same as this one. */
static tie tie_around(const donor_pool *pool, size_t index) {
    const keyed_row *at = &pool->candidate[index];
    if ((index == 0 || at[-1].key < at->key) &&
        (index + 1 == pool->c->known || at[1].key > at->key))
        return (tie){index, index + 1};
    size_t below[2];
    count_below(pool, (const double[]){at->key, nextafter(at->key, INFINITY)}, 2, below);
    return (tie){below[0], below[1]};
}

static size_t draw_by_weight(const donor_pool *pool, tie among, random_stream *stream) {
    const double from = pool->start[among.first];
    const double point = from + random_uniform(stream) * (pool->start[among.end] - from);
    while (among.end - among.first > 1) {
        const size_t middle = among.first + (among.end - among.first) / 2;
        *(pool->start[middle] <= point ? &among.first : &among.end) = middle;
    }
    return among.first;
}

/* One of the DONOR_PEOPLE nearest. Candidates with equal predictions are equally near, so the draw
 * picks a group of those first, and then any of its members by weight. */
static uint32_t draw_donor(const donor_pool *pool, double prediction, size_t below,
                           random_stream *stream) {
    const keyed_row *candidate = pool->candidate;
    const size_t known = pool->c->known;
    double reach = random_uniform(stream) * fmin(DONOR_PEOPLE, pool->start[known]);
    tie passed = {below, below}, nearest;
    do {
        const bool downwards = passed.end == known ||
                               (passed.first > 0 && prediction - candidate[passed.first - 1].key <
                                                        candidate[passed.end].key - prediction);
        nearest = tie_around(pool, downwards ? passed.first - 1 : passed.end);
        passed = (tie){size_min(passed.first, nearest.first), size_max(passed.end, nearest.end)};
        reach -= pool->start[nearest.end] - pool->start[nearest.first];
    } while (reach > 0 && passed.end - passed.first < known);
    return candidate[draw_by_weight(pool, nearest, stream)].row;
}

static lca_status draw_donors(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sums) {
    (void)sums;
    const donor_pool *pool = shared;
    const chain *c = pool->c;
    uint32_t *donor = c->donor[c->target - c->plan->variable];
    random_stream stream = random_open(c->seed, RANDOM_IMPUTATION, first);
    SCRATCH(scratch);
    matrix x;
    double prediction[TILE_ROWS] = {0};
    size_t below[TILE_ROWS];
    TRY(panel_create(ctx, &scratch, c->columns, end - first, &x));
    for (; first < end; first += TILE_ROWS) {
        const uint32_t *gap = c->target->gap + first;
        x.columns = tile_length(first, end);
        predict(pool, gap, x, prediction);
        count_below(pool, prediction, x.columns, below);
        for (size_t i = 0; i < x.columns; i++)
            __builtin_prefetch(pool->start + below[i]);
        for (size_t i = 0; i < x.columns; i++)
            donor[gap[i]] = draw_donor(pool, prediction[i], below[i], &stream);
    }
    return checkpoint(ctx);
}

lca_status chain_draw_donors(lca_context *ctx, chain *c, bool modelled) {
    SCRATCH(scratch);
    donor_pool pool = {.c = c};
    if (modelled)
        TRY(fit_linear(ctx, &scratch, c, &pool));
    TRY(gather_pool(ctx, &scratch, &pool));
    return parallel_rows(ctx, c->target->gaps, draw_donors, &pool);
}
