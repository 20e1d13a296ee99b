/* Patterns are sorted by their joint state in a bundle of neighbouring columns. Those of one state
 * are then counted block by block, as in the pass. A pattern so costs one addition for each bundle
 * and block, and not for each pair of columns. */
#include "measure/pair_tables.h"

#include "base/parallel.h"
#include "measure/kernels/blocks.h"
#include <string.h>

enum {
    BATCH_WEIGHTS = 2 << 20,
    LARGEST_BATCH = 1 << 16,
    MOST_STATES = 256,
    PATTERNS_PER_STATE = 6 /* of a block: with fewer, folding the counts costs more than counting */
};

typedef struct bundle {
    size_t first, end, states;
} bundle;

typedef struct workspace {
    uint8_t *key;
    uint32_t *sorted;
    double *of_state, *of_feature;
} workspace;

typedef struct tabulation {
    pair_request request;
    const pair_tables *tables;
    bundle *bundles;
    size_t bundle_count;
    workspace *room;

    size_t first; /* the batch's first pattern */
    matrix weights;
    bool *counts;
    uint32_t *listed; /* the rows of the batch that count */
    size_t listed_count;
} tabulation;

static size_t cell_count(pair_request request) {
    const size_t features = patterns_leading(request.data, request.columns).features;
    return features * (features + 1) / 2;
}

size_t pair_tables_size(pair_request request) {
    return cell_count(request) * round_up(request.weights, 4);
}

static void form_bundles(tabulation *job) {
    const patterns *p = job->request.data;
    const size_t limit =
        size_min(job->weights.rows * p->blocks / (PATTERNS_PER_STATE * p->states), MOST_STATES);
    for (size_t j = 0; j < job->request.columns; j++) {
        if (j == 0 || job->bundles[job->bundle_count - 1].states * p->column[j].radix > limit)
            job->bundles[job->bundle_count++] = (bundle){.first = j, .states = 1};
        job->bundles[job->bundle_count - 1].end = j + 1;
        job->bundles[job->bundle_count - 1].states *= p->column[j].radix;
    }
}

static lca_status weigh_tile(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    const tabulation *job = shared;
    const size_t row = task * TILE_ROWS;
    const matrix weights = matrix_rows(job->weights, row, tile_length(row, job->weights.rows));
    TRY(job->request.weigh(ctx, job->request.state, job->first + row, weights));
    for (size_t i = 0; i < weights.rows; i++) {
        size_t zeros = 0;
        while (zeros < weights.columns && AT(weights, i, zeros) == 0)
            zeros++;
        job->counts[row + i] = zeros < weights.columns;
    }
    return LCA_OK;
}

/* The rows of each state start at its entry in `start`. */
static void sort_by_state(const tabulation *job, bundle by, workspace w, uint32_t *start) {
    const patterns *p = job->request.data;
    const size_t count = job->listed_count, pitch = p->pitch;
    const uint32_t *listed = job->listed;
    memset(w.key, 0, count);
    for (size_t j = by.first; j < by.end; j++) {
        const pattern_column c = p->column[j];
        const uint8_t *state = p->state + job->first * pitch + c.block;
        for (size_t i = 0; i < count; i++)
            w.key[i] = (uint8_t)(w.key[i] * c.radix + c.level_of_state[state[listed[i] * pitch]]);
    }
    for (size_t i = 0; i < count; i++)
        start[w.key[i] + 2]++;
    for (size_t state = 0; state < by.states; state++)
        start[state + 2] += start[state + 1];
    for (size_t i = 0; i < count; i++)
        w.sorted[start[w.key[i] + 1]++] = listed[i];
}

/* The patterns of a state hold one level of each of the bundle's columns. */
static void credit_levels(const tabulation *job, bundle by, size_t state, size_t first_weight,
                          matrix counts) {
    for (size_t j = by.end; j-- > by.first;) {
        const pattern_column *c = &job->request.data->column[j];
        const size_t level = state % c->radix, f = c->first_feature + level;
        state /= c->radix;
        for (size_t g = 0; level < c->levels && g <= f; g++)
            add_scaled(pair_cell(job->tables, f, g) + first_weight, 1, ROW(counts, g),
                       counts.columns);
    }
}

/* Tasks count down from the last bundle, which has the most blocks before it. */
static lca_status count_bundle(lca_context *ctx, void *shared, size_t task, size_t worker) {
    const tabulation *job = shared;
    const bundle by = job->bundles[job->bundle_count - 1 - task];
    const workspace w = job->room[worker];
    patterns before = patterns_leading(job->request.data, by.end);
    before.state += job->first * before.pitch;
    uint32_t start[MOST_STATES + 2] = {0};
    sort_by_state(job, by, w, start);
    for (size_t state = 0; state < by.states; state++) {
        const size_t count = start[state + 1] - start[state];
        for (size_t first = 0; count > 0 && first < job->weights.columns;
             first += COUNTED_AT_ONCE) {
            const size_t width = size_min(COUNTED_AT_ONCE, job->weights.columns - first);
            const matrix strip = matrix_block(job->weights, 0, first, job->weights.rows, width);
            DISPATCH(blocks_count_listed)
            (&before, w.sorted + start[state], count, strip, w.of_state, w.of_feature);
            credit_levels(job, by, state, first, matrix_of(w.of_feature, before.features, width));
        }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status make_room(lca_context *ctx, arena *memory, tabulation *job) {
    const patterns *p = job->request.data;
    const size_t width = job->tables->cells.columns;
    const size_t rows = size_min(p->count, size_min(BATCH_WEIGHTS / width, LARGEST_BATCH));
    TRY(matrix_create(ctx, memory, rows, width > 4 ? round_up(width, 8) : width, &job->weights));
    job->weights.columns = width; /* longer rows start on cache lines */
    ALLOCATE(ctx, memory, job->counts, rows);
    ALLOCATE(ctx, memory, job->listed, rows);
    ALLOCATE(ctx, memory, job->bundles, job->request.columns);
    ALLOCATE(ctx, memory, job->room, parallel_width(ctx));
    for (workspace *w = job->room; w < job->room + parallel_width(ctx); w++) {
        ALLOCATE(ctx, memory, w->key, rows);
        ALLOCATE(ctx, memory, w->sorted, rows);
        ALLOCATE(ctx, memory, w->of_state, p->states * size_min(width, COUNTED_AT_ONCE));
        ALLOCATE(ctx, memory, w->of_feature, p->features * size_min(width, COUNTED_AT_ONCE));
    }
    return LCA_OK;
}

lca_status pair_tables_create(lca_context *ctx, arena *memory, pair_request request,
                              pair_tables *out) {
    out->columns = request.columns;
    TRY(matrix_create(ctx, memory, cell_count(request), round_up(request.weights, 4), &out->cells));
    if (request.columns == 0)
        return LCA_OK;
    SCRATCH(scratch);
    tabulation job = {.request = request, .tables = out};
    TRY(make_room(ctx, &scratch, &job));
    form_bundles(&job);
    for (; job.first < request.data->count; job.first += job.weights.rows) {
        job.weights.rows = size_min(job.weights.rows, request.data->count - job.first);
        TRY(parallel_for(ctx, NULL, divide_up(job.weights.rows, TILE_ROWS), weigh_tile, &job));
        job.listed_count = 0;
        for (size_t i = 0; i < job.weights.rows; i++) {
            job.listed[job.listed_count] = (uint32_t)i;
            job.listed_count += job.counts[i];
        }
        TRY(parallel_for(ctx, NULL, job.bundle_count, count_bundle, &job));
    }
    return LCA_OK;
}
