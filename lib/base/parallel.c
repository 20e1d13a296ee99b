#include "base/parallel.h"

#include "base/context_state.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/team.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

static size_t available_cores(void) {
    cpu_set_t allowed[8]; /* the kernel refuses a mask smaller than its own */
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return (size_t)CPU_COUNT_S(sizeof allowed, allowed);
}

void parallel_set_threads(lca_context *ctx, size_t threads) {
    if (ctx->in_task)
        return;
    threads = size_min(threads == 0 ? available_cores() : threads, MOST_THREADS);
    if (threads < ctx->threads)
        team_disband(ctx);
    ctx->threads = threads;
}

size_t parallel_width(const lca_context *ctx) {
    return ctx->in_task ? 1 : ctx->threads;
}

/* ---- Loops --------------------------------------------------------------------------------- */

typedef struct loop {
    size_t count;
    task_function run;
    void *shared;
    _Atomic size_t next, done;

    pthread_mutex_t lock; /* over the failure */
    size_t failed_task;
    lca_status status;
    char *message;
} loop;

static lca_status run_task(lca_context *ctx, loop *work, size_t task, size_t worker) {
    TRY(checkpoint(ctx));
    TRY(work->run(ctx, work->shared, task, worker));
    atomic_fetch_add_explicit(&work->done, 1, memory_order_relaxed);
    return LCA_OK;
}

/* Tasks are claimed in order, so every task below a failed one has been claimed and will finish. */
static void record_failure(const lca_context *ctx, loop *work, size_t task, lca_status status) {
    work->next = work->count;
    pthread_mutex_lock(&work->lock);
    if (task < work->failed_task) {
        work->failed_task = task;
        work->status = status;
        memcpy(work->message, ctx->message, MESSAGE_SIZE);
    }
    pthread_mutex_unlock(&work->lock);
}

static void claim_tasks(lca_context *ctx, void *shared, size_t worker) {
    loop *work = shared;
    ctx->in_task = true;
    for (size_t task = work->next++; task < work->count; task = work->next++) {
        const lca_status status = run_task(ctx, work, task, worker);
        if (status != LCA_OK)
            record_failure(ctx, work, task, status);
    }
}

static lca_status run_loop(lca_context *ctx, loop *work) {
    const size_t workers = size_min(parallel_width(ctx), work->count);
    if (workers <= 1) {
        ctx->in_task |= work->count > 1;
        for (size_t task = 0; task < work->count; task++)
            TRY(run_task(ctx, work, task, 0));
        return LCA_OK;
    }
    TRY(team_run(ctx, workers, claim_tasks, work));
    if (work->status != LCA_OK)
        return FAIL(ctx, work->status, "%s", work->message);
    return checkpoint(ctx);
}

lca_status parallel_for(lca_context *ctx, const char *stage, size_t count, task_function run,
                        void *shared) {
    char message[MESSAGE_SIZE];
    loop work = {.count = count,
                 .run = run,
                 .shared = shared,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .failed_task = count,
                 .message = message};
    const stage_progress outer_stage = ctx->stage;
    const bool was_in_task = ctx->in_task;
    if (stage != NULL && !was_in_task) {
        ctx->stage = (stage_progress){stage, &work.done, count};
        context_report(ctx);
    }
    const lca_status status = run_loop(ctx, &work);
    ctx->stage = outer_stage;
    ctx->in_task = was_in_task;
    return status;
}

/* ---- Sums ---------------------------------------------------------------------------------- */

enum {
    FEWEST_CHUNK_ROWS = 4096,
    MOST_CHUNKS = 128,
    CHUNK_ALIGNMENT = 64,     /* rows, so that chunks start on whole vectors and tiles */
    LINE_DOUBLES = 8,         /* workers never share a cache line */
    WAVE_DOUBLES = 128 * 1024 /* of partial sums held at once, unless each worker needs more */
};

/* The chunks that are summed side by side before they are added to the total. */
typedef struct wave {
    size_t rows, chunk_rows, first_chunk, stride;
    double *partial;
    sum_function accumulate;
    void *shared;
} wave;

static lca_status sum_chunk(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    const wave *chunks = shared;
    const size_t first = (chunks->first_chunk + task) * chunks->chunk_rows;
    double *sums = chunks->partial + task * chunks->stride;
    memset(sums, 0, chunks->stride * sizeof *sums);
    return chunks->accumulate(ctx, chunks->shared, first,
                              size_min(first + chunks->chunk_rows, chunks->rows), sums);
}

static void clear(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = 0;
}

lca_status parallel_sum(lca_context *ctx, size_t rows, size_t width, sum_function accumulate,
                        void *shared, double *total) {
    clear(total, width);
    if (rows <= FEWEST_CHUNK_ROWS) {
        TRY(checkpoint(ctx));
        return accumulate(ctx, shared, 0, rows, total);
    }
    const size_t wanted = size_min(divide_up(rows, FEWEST_CHUNK_ROWS), MOST_CHUNKS);
    wave chunks = {.rows = rows,
                   .chunk_rows = divide_up(rows, wanted * CHUNK_ALIGNMENT) * CHUNK_ALIGNMENT,
                   .stride = (width / LINE_DOUBLES + 1) * LINE_DOUBLES,
                   .accumulate = accumulate,
                   .shared = shared};
    const size_t count = divide_up(rows, chunks.chunk_rows), workers = parallel_width(ctx);
    const size_t rounds = workers == 1 ? 1 : divide_up(WAVE_DOUBLES, workers * chunks.stride);
    const size_t at_once = size_min(count, rounds * workers);
    SCRATCH(memory);
    ALLOCATE(ctx, &memory, chunks.partial, at_once * chunks.stride);
    for (; chunks.first_chunk < count; chunks.first_chunk += at_once) {
        const size_t tasks = size_min(at_once, count - chunks.first_chunk);
        TRY(parallel_for(ctx, NULL, tasks, sum_chunk, &chunks));
        for (size_t task = 0; task < tasks; task++)
            for (size_t i = 0; i < width; i++)
                total[i] += chunks.partial[task * chunks.stride + i];
    }
    return LCA_OK;
}

typedef struct filling {
    double *values, value;
    size_t count;
} filling;

enum { FILLED_AT_ONCE = 1 << 18 }; /* a huge page */

static lca_status fill_part(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)ctx, (void)worker;
    const filling job = *(const filling *)shared;
    for (size_t i = task * FILLED_AT_ONCE; i < size_min((task + 1) * FILLED_AT_ONCE, job.count);
         i++)
        job.values[i] = job.value;
    return LCA_OK;
}

lca_status parallel_fill(lca_context *ctx, double *values, size_t count, double value) {
    return parallel_for(ctx, NULL, divide_up(count, FILLED_AT_ONCE), fill_part,
                        &(filling){values, value, count});
}
