#include "measure/score_covariance.h"

#include "base/limits.h"
#include "measure/sandwich.h"

typedef struct score_job {
    mixture_stack stack;
    const double *weight; /* per row; for the tables, per pattern the sum of their squares */
} score_job;

/* ---- Row by row ---------------------------------------------------------------------------- */

static lca_status row_scores(lca_context *ctx, const void *state, const uint32_t *rows,
                             matrix out) {
    const score_job *job = state;
    for (size_t which = 0, first = 0; which < job->stack.mixtures; which++) {
        const coordinates *at = job->stack.at[which];
        SCRATCH(scratch);
        tile *t = NULL;
        TRY(tile_create(ctx, &scratch, at->d.m, out.rows, &t));
        tile_load_rows(t, &at->d, rows, out.rows);
        for (size_t i = 0; i < out.rows; i++)
            for (size_t k = 0; k < t->joint.columns; k++)
                AT(t->joint, i, k) *= job->weight[rows[i]];
        TRY(coordinates_scores(ctx, at, t, t->joint,
                               matrix_block(out, 0, first, out.rows, at->count)));
        first += at->count;
    }
    return LCA_OK;
}

static lca_status cover_units(lca_context *ctx, const sample *rows, const score_job *job,
                              matrix out) {
    size_t clusters = 0;
    TRY(count_clusters(ctx, rows, &clusters));
    TRY(influence_covariance(ctx, rows, row_scores, job, out));
    for (size_t i = 0; rows->cluster != NULL && i < out.rows * out.rows; i++)
        out.at[i] *= clusters > 1 ? (double)clusters / (double)(clusters - 1) : NAN;
    return LCA_OK;
}

/* ---- From two-way tables: a score is J' p, so its square is J' (p p') J -------------------- */

static lca_status weigh_by_products(lca_context *ctx, const void *state, size_t first,
                                    matrix weights) {
    const score_job *job = state;
    SCRATCH(scratch);
    matrix posterior;
    TRY(matrix_create(ctx, &scratch, weights.rows, stack_classes(job->stack), &posterior));
    for (size_t which = 0, k = 0; which < job->stack.mixtures; which++) {
        const density *d = &job->stack.at[which]->d;
        tile *t = NULL;
        TRY(tile_create(ctx, &scratch, d->m, weights.rows, &t));
        tile_load_range(t, d, first, first + weights.rows);
        matrix_copy(matrix_block(posterior, 0, k, t->rows, d->m->classes), t->joint);
        k += d->m->classes;
    }
    /* Products of the smallest would be subnormal, and slow. */
    for (size_t cell = 0; cell < posterior.rows * posterior.columns; cell++)
        posterior.at[cell] = posterior.at[cell] < 1e-100 ? 0 : posterior.at[cell];
    matrix_zero(weights);
    for (size_t i = 0; i < weights.rows; i++) {
        const double *p = ROW(posterior, i);
        double *product = ROW(weights, i);
        for (size_t k = 0; k < posterior.columns; product += ++k)
            add_scaled(product, job->weight[first + i] * p[k], p, k + 1);
    }
    return LCA_OK;
}

static void read_products(const double *product, matrix c) {
    for (size_t k = 0; k < c.rows; k++)
        for (size_t l = 0; l <= k; l++)
            AT(c, k, l) = AT(c, l, k) = *product++;
}

/* People with the same answers have the same scores, so patterns can stand for them. */
static lca_status cover_patterns(lca_context *ctx, const sample *rows, pair_request request,
                                 score_job *job, matrix out) {
    const patterns *p = request.data;
    SCRATCH(scratch);
    job->weight = p->weight;
    if (rows->sampled) {
        double *squares = NULL;
        ALLOCATE(ctx, &scratch, squares, p->count);
        for (size_t row = 0; row < rows->rows; row++)
            if (rows->weight[row] > 0)
                squares[p->of_row[row]] +=
                    rows->weight[row] * rows->weight[row] / sample_frequency(rows, row);
        job->weight = squares;
    }
    pair_tables tables;
    TRY(pair_tables_create(ctx, &scratch, request, &tables));
    TRY(add_slope_products(ctx, job->stack, &tables, read_products, out));
    matrix_add_transpose(out);
    return LCA_OK;
}

lca_status score_covariance(lca_context *ctx, arena *memory, const sample *rows,
                            mixture_stack stack, matrix *out) {
    const mixture *m = stack.at[0]->d.m;
    const size_t classes = stack_classes(stack), count = stack_coordinates(stack);
    score_job job = {stack, rows->weight};
    const pair_request request = {&m->data, free_columns(m), classes * (classes + 1) / 2,
                                  weigh_by_products, &job};
    TRY(matrix_create(ctx, memory, count, count, out));
    /* Ordinal items with many levels can have tables far larger than the result. */
    const bool by_tables = rows->cluster == NULL && m->data.values.columns == 0 &&
                           pair_tables_size(request) <= size_min(16 * count * count, MOST_SUMS);
    return by_tables ? cover_patterns(ctx, rows, request, &job, *out)
                     : cover_units(ctx, rows, &job, *out);
}
