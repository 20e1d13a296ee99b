/* A team of threads that lasts for one public call. */
#ifndef LCA_BASE_PARALLEL_H
#define LCA_BASE_PARALLEL_H

#include "base/context.h"

/* `worker` is below parallel_width, and no two tasks with the same one run at once. */
typedef lca_status (*task_function)(lca_context *ctx, void *shared, size_t task, size_t worker);

/* 0 asks for every core. Holds until the outermost call ends; the default is 1. */
void parallel_set_threads(lca_context *ctx, size_t threads);

/* How many workers parallel_for may use: 1 inside a task. */
size_t parallel_width(const lca_context *ctx);

/* Runs tasks 0 to count - 1, the calling thread among the workers. A single task runs as a plain
 * call, so the loops inside it may still use the team. The lowest failing task gives the status
 * and message. `stage` names the work for the progress callback, or is NULL for brief loops. */
lca_status parallel_for(lca_context *ctx, const char *stage, size_t count, task_function run,
                        void *shared);

/* Sums over rows are split into chunks that depend on the row count alone, and added in order, so
 * that the number of threads never changes a result. `accumulate` adds rows first to end - 1 into
 * `sums`, which starts as `width` zeros; the total overwrites `total`. */
typedef lca_status (*sum_function)(lca_context *ctx, void *shared, size_t first, size_t end,
                                   double *sums);
lca_status parallel_sum(lca_context *ctx, size_t rows, size_t width, sum_function accumulate,
                        void *shared, double *total);

/* The same chunks, for a loop over rows that sums nothing. */
static inline lca_status parallel_rows(lca_context *ctx, size_t rows, sum_function visit,
                                       void *shared) {
    return parallel_sum(ctx, rows, 0, visit, shared, NULL);
}

/* Sets every value. Fresh pages cost more to map than to write, and threads share that. */
lca_status parallel_fill(lca_context *ctx, double *values, size_t count, double value);

#endif
