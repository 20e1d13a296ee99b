#include "measure/sandwich.h"

#include "base/parallel.h"
#include "numeric/linear.h"
#include "numeric/tile.h"
#include <string.h>

typedef struct covariance_job {
    const sample *units;
    influence_function influence;
    const void *state;
    size_t width;
    uint32_t *order; /* with clusters: the rows that count, cluster by cluster */
    size_t count;
} covariance_job;

/* A row of frequency f is f people, each with an f-th of its influence. */
static lca_status sum_people(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    const covariance_job *job = shared;
    const sample *s = job->units;
    SCRATCH(scratch);
    matrix pull;
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, job->width, &pull));
    while ((pull.rows = take_rows(s->weight, &first, end, rows)) > 0) {
        TRY(job->influence(ctx, job->state, rows, pull));
        for (size_t i = 0; s->frequency != NULL && i < pull.rows; i++) {
            const double scale = 1 / sqrt(s->frequency[rows[i]]);
            for (size_t j = 0; j < pull.columns; j++)
                AT(pull, i, j) *= scale;
        }
        add_symmetric_product(matrix_of(sums, job->width, job->width), pull, pull);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status order_rows(lca_context *ctx, arena *memory, covariance_job *job) {
    const sample *s = job->units;
    size_t *next = NULL;
    ALLOCATE(ctx, memory, job->order, s->rows);
    ALLOCATE(ctx, memory, next, s->clusters + 1);
    for (size_t row = 0; row < s->rows; row++)
        if (s->weight[row] > 0)
            next[s->cluster[row] + 1]++;
    for (size_t g = 0; g < s->clusters; g++)
        next[g + 1] += next[g];
    job->count = next[s->clusters];
    for (size_t row = 0; row < s->rows; row++)
        if (s->weight[row] > 0)
            job->order[next[s->cluster[row]]++] = (uint32_t)row;
    return LCA_OK;
}

static bool starts_cluster(const covariance_job *job, size_t at) {
    const int32_t *cluster = job->units->cluster;
    return at == 0 || at == job->count || cluster[job->order[at]] != cluster[job->order[at - 1]];
}

/* Rewrites a tile of rows as the clusters that end in it, and gives their number. */
static size_t close_clusters(const covariance_job *job, size_t first, matrix rows, double *open) {
    size_t closed = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        add_scaled(open, 1, ROW(rows, i), rows.columns);
        if (starts_cluster(job, first + i + 1)) {
            memcpy(ROW(rows, closed++), open, rows.columns * sizeof *open);
            memset(open, 0, rows.columns * sizeof *open);
        }
    }
    return closed;
}

/* A chunk takes the clusters that start in it. */
static lca_status sum_clusters(lca_context *ctx, void *shared, size_t first, size_t end,
                               double *sums) {
    const covariance_job *job = shared;
    while (!starts_cluster(job, first))
        first++;
    while (!starts_cluster(job, end))
        end++;
    SCRATCH(scratch);
    matrix rows;
    double *open = NULL;
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, job->width, &rows));
    ALLOCATE(ctx, &scratch, open, job->width);
    for (; first < end; first += TILE_ROWS) {
        rows.rows = tile_length(first, end);
        TRY(job->influence(ctx, job->state, job->order + first, rows));
        const matrix units = matrix_rows(rows, 0, close_clusters(job, first, rows, open));
        add_symmetric_product(matrix_of(sums, job->width, job->width), units, units);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status influence_covariance(lca_context *ctx, const sample *units, influence_function influence,
                                const void *state, matrix covariance) {
    covariance_job job = {units, influence, state, covariance.rows, NULL, 0};
    const size_t cells = job.width * job.width;
    if (units->cluster == NULL)
        return parallel_sum(ctx, units->rows, cells, sum_people, &job, covariance.at);
    SCRATCH(scratch);
    TRY(order_rows(ctx, &scratch, &job));
    return parallel_sum(ctx, job.count, cells, sum_clusters, &job, covariance.at);
}
