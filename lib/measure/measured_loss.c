/* A coordinate such as a class's mean moves that class alone, so its column of J has one entry. The
 * coordinates that are shared come first here, and then each class's own. */
#include "measure/measured_loss.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "measure/doubts.h"
#include "measure/information.h"
#include "measure/kernels/blocks.h"
#include "numeric/linear.h"

enum { CACHED_SUMS = 1 << 16, FEWEST_ROWS = 32 };

typedef struct loss_job {
    const coordinates *at;
    size_t *coordinate; /* those that measured columns move */
    size_t shared, count;
    size_t first_own[MOST_CLASSES + 1];
    patterns categorical; /* the columns that have coordinates */
} loss_job;

/* ---- The coordinates ----------------------------------------------------------------------- */

/* A bit for each class that a coordinate moves. A regression's move them all. */
static lca_status find_moved_classes(lca_context *ctx, arena *memory, const coordinates *at,
                                     uint64_t **moved) {
    _Static_assert(MOST_CLASSES <= 64, "a class for each bit");
    const mixture *m = at->d.m;
    ALLOCATE(ctx, memory, *moved, at->count);
    for (size_t f = m->data.features; f < m->features; f++)
        EACH_SLOPE(s, at, f) {
            (*moved)[s->coordinate] |= (uint64_t)1 << s->k;
        }
    for (size_t j = 0; j < m->components; j++)
        for (size_t q = at->first[j]; is_regression(&m->component[j]) && q < at->first[j + 1]; q++)
            (*moved)[q] = UINT64_MAX;
    return LCA_OK;
}

static lca_status list_coordinates(lca_context *ctx, arena *memory, loss_job *job) {
    const coordinates *at = job->at;
    uint64_t *moved = NULL;
    TRY(find_moved_classes(ctx, memory, at, &moved));
    ALLOCATE(ctx, memory, job->coordinate, at->count);
    for (size_t q = 0; q < at->count; q++)
        if ((moved[q] & (moved[q] - 1)) != 0)
            job->coordinate[job->count++] = q;
    job->first_own[0] = job->shared = job->count;
    for (size_t k = 0; k < at->d.m->classes; k++) {
        for (size_t q = 0; q < at->count; q++)
            if (moved[q] == (uint64_t)1 << k)
                job->coordinate[job->count++] = q;
        job->first_own[k + 1] = job->count;
    }
    return LCA_OK;
}

/* ---- The sums ------------------------------------------------------------------------------ */

typedef struct loss_sums {
    feature_sums cross; /* minus C J, by feature */
    matrix products;    /* minus J' C J; only its lower triangle is whole */
} loss_sums;

static size_t cross_width(const loss_job *job) {
    return round_up(job->at->d.m->classes * job->count, 4);
}

static size_t sum_count(const loss_job *job) {
    return job->at->d.m->data.features * cross_width(job) + job->count * job->count;
}

static loss_sums lay_out_sums(const loss_job *job, double *sums) {
    const matrix cross = matrix_of(sums, job->at->d.m->data.features, cross_width(job));
    return (loss_sums){{.of_feature = cross},
                       matrix_of(ROW(cross, cross.rows), job->count, job->count)};
}

typedef struct loss_tile {
    tile *t;
    double *doubt, *room;
    matrix c, all_slopes;
    matrix own, cross;       /* for each pattern: the one entry of each own column; minus C J */
    matrix shared, weighted; /* for each pattern in doubt, and each class but the last */
} loss_tile;

static void weigh_own(const loss_job *job, const loss_tile *w, double *own, matrix cross) {
    for (size_t l = 0; l < cross.rows; l++) {
        const size_t first = job->first_own[l], end = job->first_own[l + 1];
        for (size_t q = first; q < end; q++)
            own[q] = AT(w->all_slopes, l, job->coordinate[q]);
        for (size_t k = 0; k < cross.rows; k++)
            add_scaled(&AT(cross, k, first), AT(w->c, k, l), own + first, end - first);
    }
}

/* The rows of C sum to 0, so J can be taken as its differences from the last class. `slopes` and
 * `weighted` become the other classes' rows of that, and of minus C J. */
static void weigh_shared(const loss_job *job, const loss_tile *w, matrix slopes, matrix weighted,
                         matrix cross) {
    const size_t last = slopes.rows;
    for (size_t k = 0; k < last; k++)
        for (size_t q = 0; q < job->shared; q++)
            AT(slopes, k, q) = AT(w->all_slopes, k, job->coordinate[q]) -
                               AT(w->all_slopes, last, job->coordinate[q]);
    for (size_t k = 0; k <= last; k++)
        for (size_t l = 0; l < last; l++)
            add_scaled(ROW(cross, k), AT(w->c, k, l), ROW(slopes, l), job->shared);
    matrix_copy(weighted, matrix_block(cross, 0, 0, last, job->shared));
}

static void add_tile(const loss_job *job, const loss_tile *w, loss_sums sums) {
    const mixture *m = job->at->d.m;
    const size_t others = m->classes - 1, rows = w->t->rows;
    size_t used = 0;
    matrix_zero(w->cross);
    for (size_t i = 0; i < rows; i++) {
        if (!find_doubts(m, w->t, i, w->doubt))
            continue;
        const matrix cross = matrix_of(ROW(w->cross, i), m->classes, job->count);
        read_doubts(w->doubt, w->c);
        coordinates_class_slopes(job->at, w->t, i, FROM_MEASURED, w->room, w->all_slopes);
        weigh_own(job, w, ROW(w->own, i), cross);
        weigh_shared(job, w, matrix_rows(w->shared, used, others),
                     matrix_rows(w->weighted, used, others), cross);
        used += others;
    }
    if (used == 0)
        return;
    const matrix padded = matrix_rows(w->cross, 0, round_up(rows, PATTERN_GROUP));
    DISPATCH(blocks_count_rows)(&job->categorical, w->t->state, padded, sums.cross.of_state.at);
    add_symmetric_product(matrix_block(sums.products, 0, 0, job->shared, job->shared),
                          matrix_rows(w->shared, 0, used), matrix_rows(w->weighted, 0, used));
    for (size_t k = 0; k < m->classes; k++) {
        const size_t first = job->first_own[k], end = job->first_own[k + 1];
        multiply(matrix_block(sums.products, first, 0, end - first, end), 1, 1,
                 matrix_block(w->own, 0, first, rows, end - first), TRANSPOSED,
                 matrix_block(w->cross, 0, k * job->count, rows, end), AS_IS);
    }
}

static lca_status create_tile(lca_context *ctx, arena *memory, const loss_job *job,
                              size_t most_rows, loss_tile *w) {
    const mixture *m = job->at->d.m;
    const size_t cached = size_max(CACHED_SUMS / cross_width(job), FEWEST_ROWS);
    TRY(tile_create(ctx, memory, m, size_min(most_rows, cached), &w->t));
    const size_t rows = w->t->joint.rows;
    TRY(matrix_create(ctx, memory, m->classes, m->classes, &w->c));
    TRY(matrix_create(ctx, memory, m->classes, job->at->count, &w->all_slopes));
    TRY(matrix_create(ctx, memory, rows, job->count, &w->own));
    TRY(matrix_create(ctx, memory, rows, cross_width(job), &w->cross));
    TRY(matrix_create(ctx, memory, rows * (m->classes - 1), job->shared, &w->shared));
    TRY(matrix_create(ctx, memory, rows * (m->classes - 1), job->shared, &w->weighted));
    ALLOCATE(ctx, memory, w->doubt, class_pairs(m->classes));
    ALLOCATE(ctx, memory, w->room, coordinates_room(job->at));
    return LCA_OK;
}

static lca_status sum_loss(lca_context *ctx, void *shared, size_t first, size_t end, double *out) {
    const loss_job *job = shared;
    const mixture *m = job->at->d.m;
    SCRATCH(scratch);
    loss_sums sums = lay_out_sums(job, out);
    loss_tile w;
    TRY(create_tile(ctx, &scratch, job, end - first, &w));
    TRY(matrix_create(ctx, &scratch, m->data.states, cross_width(job), &sums.cross.of_state));
    for (; first < end; first += w.cross.rows) {
        tile_load_range(w.t, &job->at->d, first, size_min(first + w.cross.rows, end));
        add_tile(job, &w, sums);
        TRY(checkpoint(ctx));
    }
    feature_sums_finish(sums.cross, m);
    return LCA_OK;
}

lca_status subtract_measured_loss(lca_context *ctx, const coordinates *at, matrix half) {
    const mixture *m = at->d.m;
    SCRATCH(scratch);
    loss_job job = {.at = at, .categorical = patterns_leading(&m->data, free_columns(m))};
    TRY(list_coordinates(ctx, &scratch, &job));
    if (job.count == 0)
        return LCA_OK;
    double *total = NULL;
    TRY(check_information_size(ctx, 0, sum_count(&job)));
    ALLOCATE(ctx, &scratch, total, sum_count(&job));
    TRY(parallel_sum(ctx, m->data.count, sum_count(&job), sum_loss, &job, total));
    const loss_sums sums = lay_out_sums(&job, total);
    for (size_t f = 0; f < m->data.features; f++)
        EACH_SLOPE(s, at, f) {
            for (size_t q = 0; q < job.count; q++)
                AT(half, s->coordinate, job.coordinate[q]) +=
                    s->value * AT(sums.cross.of_feature, f, s->k * job.count + q);
        }
    for (size_t p = 0; p < job.count; p++)
        for (size_t q = 0; q <= p; q++)
            AT(half, job.coordinate[p], job.coordinate[q]) +=
                AT(sums.products, p, q) / (q == p ? 2 : 1);
    return LCA_OK;
}
