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
    uint32_t *order; /* the rows that count, cluster by cluster */
    size_t count;
} covariance_job;

static lca_status order_rows(lca_context *ctx, arena *memory, covariance_job *job) {
    const sample *s = job->units;
    size_t *next = NULL;
    ALLOCATE(ctx, memory, job->order, s->rows);
    ALLOCATE(ctx, memory, next, s->clusters + 2);
    for (size_t row = 0; s->cluster != NULL && row < s->rows; row++)
        if (s->weight[row] > 0)
            next[s->cluster[row] + 1]++;
    for (size_t g = 0; g < s->clusters; g++)
        next[g + 1] += next[g];
    for (size_t row = 0; row < s->rows; row++)
        if (s->weight[row] > 0) {
            job->order[next[s->cluster != NULL ? s->cluster[row] : 0]++] = (uint32_t)row;
            job->count++;
        }
    return LCA_OK;
}

static bool starts_unit(const covariance_job *job, size_t at) {
    const int32_t *cluster = job->units->cluster;
    return cluster == NULL || at == 0 || at == job->count ||
           cluster[job->order[at]] != cluster[job->order[at - 1]];
}

/* Rewrites a tile of rows as the units that end in it, and gives their number. A row of frequency f
 * is f people, each with an f-th of its influence. */
static size_t close_units(const covariance_job *job, size_t first, matrix rows, double *open) {
    const sample *s = job->units;
    if (s->cluster == NULL) {
        for (size_t i = 0; s->frequency != NULL && i < rows.rows; i++) {
            const double scale = 1 / sqrt(s->frequency[job->order[first + i]]);
            for (size_t j = 0; j < rows.columns; j++)
                AT(rows, i, j) *= scale;
        }
        return rows.rows;
    }
    size_t closed = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        add_scaled(open, 1, ROW(rows, i), rows.columns);
        if (starts_unit(job, first + i + 1)) {
            memcpy(ROW(rows, closed++), open, rows.columns * sizeof *open);
            memset(open, 0, rows.columns * sizeof *open);
        }
    }
    return closed;
}

/* A chunk takes the units that start in it. */
static lca_status sum_units(lca_context *ctx, void *shared, size_t first, size_t end,
                            double *sums) {
    const covariance_job *job = shared;
    while (!starts_unit(job, first))
        first++;
    while (!starts_unit(job, end))
        end++;
    SCRATCH(scratch);
    matrix rows;
    double *open = NULL;
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, job->width, &rows));
    ALLOCATE(ctx, &scratch, open, job->width);
    for (; first < end; first += TILE_ROWS) {
        rows.rows = tile_length(first, end);
        TRY(job->influence(ctx, job->state, job->order + first, rows));
        const matrix units = matrix_rows(rows, 0, close_units(job, first, rows, open));
        add_symmetric_product(matrix_of(sums, job->width, job->width), units, units);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status influence_covariance(lca_context *ctx, const sample *units, influence_function influence,
                                const void *state, matrix covariance) {
    SCRATCH(scratch);
    covariance_job job = {units, influence, state, covariance.rows, NULL, 0};
    TRY(order_rows(ctx, &scratch, &job));
    return parallel_sum(ctx, job.count, job.width * job.width, sum_units, &job, covariance.at);
}
