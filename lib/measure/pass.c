#include "measure/pass.h"

#include "base/parallel.h"
#include "numeric/kernels/rows.h"
#include "numeric/linear.h"
#include "numeric/vector.h"
#include <string.h>

enum { CHUNK_PATTERNS = 8192, MOST_CHUNKS = 512 };

struct pass_worker {
    matrix scratch; /* counts of states, then a tile of class weights */
    tile *t;
};

/* A chunk's sums: the counts, the regressions' gradient, then these. */
enum { SUM_LOGLIK, SUM_UNDERFLOWS, SUM_EXTRAS };

static size_t gradient_size(const mixture *m) {
    return m->regressions > 0 ? m->parameters : 0;
}

size_t pass_chunks(const mixture *m) {
    const size_t pairs = m->data.count / CHUNK_PATTERNS / 2;
    return pairs == 0 ? 1 : 2 * pairs < MOST_CHUNKS ? 2 * pairs : MOST_CHUNKS;
}

void pass_choose(pass *p, arithmetic wish) {
    const mixture *m = p->d.m;
    /* Four classes fill one vector of doubles, so floats would gain nothing. */
    if (wish == SINGLE_PRODUCTS && m->stride < 8)
        wish = DOUBLE_PRODUCTS;
    p->way = takes_products(m) ? wish : LOGARITHMS;
}

lca_status pass_create(lca_context *ctx, arena *memory, const mixture *m, size_t workers,
                       pass *out) {
    *out = (pass){.chunks = pass_chunks(m)};
    TRY(density_create(ctx, memory, m, &out->d));
    out->width = round_up(m->features * m->stride + gradient_size(m) + SUM_EXTRAS, 8);
    ALLOCATE(ctx, memory, out->chunk_sums, out->chunks * out->width);
    out->counts = (matrix){out->chunk_sums, m->features, m->classes, m->stride};
    out->gradient = out->chunk_sums + m->features * m->stride;

    workers = out->chunks > 1 ? workers : 1;
    const size_t tile_rows = m->data.count < TILE_ROWS ? m->data.count + PATTERN_GROUP : TILE_ROWS;
    ALLOCATE(ctx, memory, out->worker, workers);
    for (size_t w = 0; w < workers; w++) {
        TRY(mixture_create_table(ctx, memory, m, m->data.states + tile_rows,
                                 &out->worker[w].scratch));
        TRY(tile_create(ctx, memory, m, m->data.count, &out->worker[w].t));
    }
    double *state_table = NULL;
    ALLOCATE(ctx, memory, state_table, m->data.states * m->stride);
    out->products = (product_pass){.p = &m->data, .stride = m->stride, .state_table = state_table};
    pass_choose(out, DOUBLE_PRODUCTS);
    return LCA_OK;
}

/* Clouth et al. 2022, equations 5 and 8. */
static void weigh_misclassified(const tile *t, const mixture *m, matrix assigned, matrix weight) {
    const matrix chance = matrix_rows(t->chance, 0, t->rows);
    const matrix ratio = matrix_rows(t->chance, t->rows, t->rows);
    multiply(chance, 0, 1, t->joint, AS_IS, m->errors, AS_IS);
    for (size_t cell = 0; cell < t->rows * m->classes; cell++) {
        chance.at[cell] += SMALLEST_PROBABILITY;
        ratio.at[cell] = assigned.at[cell] / chance.at[cell];
    }
    multiply(weight, 0, 1, ratio, AS_IS, m->errors, TRANSPOSED);
    for (size_t cell = 0; cell < t->rows * weight.stride; cell++)
        weight.at[cell] *= t->joint.at[cell];
}

void weigh_patterns(tile *t, const density *d, size_t first, size_t end, matrix weight) {
    const mixture *m = d->m;
    tile_load_range(t, d, first, end);
    weight.rows = t->rows;
    memset(weight.at, 0, round_up(t->rows, PATTERN_GROUP) * weight.stride * sizeof(double));
    if (m->given == CLASS_KNOWN)
        matrix_copy(weight, matrix_rows(m->assigned, first, t->rows));
    else if (m->given == CLASS_MISCLASSIFIED)
        weigh_misclassified(t, m, matrix_rows(m->assigned, first, t->rows), weight);
    else
        DISPATCH(rows_scale)(weight, m->data.weight + first, t->joint);
}

/* Of the patterns that were last weighed. */
static double tile_loglik(const tile *t, const mixture *m, size_t first) {
    double loglik = 0, log_total[TILE_ROWS];
    if (m->given == CLASS_KNOWN) {
        for (size_t i = 0; i < t->rows; i++)
            loglik += dot(ROW(m->assigned, first + i), ROW(t->joint, i), m->classes);
        return loglik;
    }
    /* Assignments add up to the pattern's weight. */
    tile_log_totals(t, log_total);
    for (size_t i = 0; i < t->rows; i++)
        log_total[i] = m->data.weight[first + i] != 0 ? log_total[i] : 0;
    loglik = vector_dot(m->data.weight + first, log_total, t->rows);
    if (m->given == CLASS_LATENT)
        return loglik;
    vector_log(t->chance.at, t->rows * m->classes);
    return loglik + vector_dot(ROW(m->assigned, first), t->chance.at, t->rows * m->classes);
}

static double sum_in_logs(const pass *p, struct pass_worker *w, size_t first, size_t end,
                          double *out) {
    const mixture *m = p->d.m;
    const feature_sums sums = {matrix_rows(w->scratch, 0, m->data.states),
                               {out, m->features, m->classes, m->stride}};
    double *gradient = out + m->features * m->stride, loglik = 0;
    memset(out, 0, p->width * sizeof *out);
    memset(sums.of_state.at, 0, m->data.states * m->stride * sizeof(double));
    for (; first < end; first += TILE_ROWS) {
        matrix weight = matrix_rows(w->scratch, m->data.states, 0);
        weigh_patterns(w->t, &p->d, first, end, weight);
        if (p->with_loglik)
            loglik += tile_loglik(w->t, m, first);
        weight.rows = w->t->rows;
        feature_sums_add(sums, m, w->t, weight);
        for (size_t j = 0; j < m->regressions; j++) {
            const component *c = m->regression[j];
            c->family->add_gradient(tile_regression(w->t, &p->d, j), weight,
                                    gradient + c->first_parameter);
        }
    }
    feature_sums_finish(sums, m);
    return loglik;
}

static size_t chunk_start(const pass *p, size_t chunk) {
    const size_t count = p->d.m->data.count;
    return chunk == p->chunks ? count : count * chunk / p->chunks / PATTERN_GROUP * PATTERN_GROUP;
}

static lca_status sum_chunk(lca_context *ctx, void *shared, size_t chunk, size_t worker) {
    const pass *p = shared;
    struct pass_worker *w = &p->worker[worker];
    const size_t first = chunk_start(p, chunk), end = chunk_start(p, chunk + 1);
    double *sums = p->chunk_sums + chunk * p->width, *extra = sums + p->width - SUM_EXTRAS;
    if (p->way == LOGARITHMS) {
        extra[SUM_LOGLIK] = sum_in_logs(p, w, first, end, sums);
    } else {
        const bool sound = DISPATCH(products_run)(&p->products, first, end, w->scratch.at, sums,
                                                  p->with_loglik ? &extra[SUM_LOGLIK] : NULL);
        extra[SUM_UNDERFLOWS] = !sound;
    }
    return p->chunks > 1 ? checkpoint(ctx) : LCA_OK;
}

static void add_prior(pass *p) {
    const matrix pseudo = p->d.m->pseudo_counts;
    for (size_t f = 0; f < pseudo.rows; f++) {
        add_scaled(ROW(p->counts, f), 1, ROW(pseudo, f), pseudo.columns);
        for (size_t k = 0; p->with_loglik && k < pseudo.columns; k++) {
            const double entry = AT(p->d.table, f, k);
            p->objective += AT(pseudo, f, k) * (f < p->d.m->data.features ? log(entry) : entry);
        }
    }
}

lca_status pass_run(lca_context *ctx, pass *p, bool with_loglik) {
    const double *extra = p->chunk_sums + p->width - SUM_EXTRAS;
    p->with_loglik = with_loglik;
    for (;; p->way++) { /* an underflow moves on to the next arithmetic, for good */
        p->products.single = p->way == SINGLE_PRODUCTS;
        if (p->way == LOGARITHMS)
            density_take_logs(&p->d);
        else
            DISPATCH(products_build)(&p->products, p->d.table.at);
        TRY(p->chunks > 1 ? parallel_for(ctx, NULL, p->chunks, sum_chunk, p)
                          : sum_chunk(ctx, p, 0, 0));
        for (size_t chunk = 1; chunk < p->chunks; chunk++)
            vector_step(p->chunk_sums, p->chunk_sums, 1, p->chunk_sums + chunk * p->width,
                        p->width);
        if (extra[SUM_UNDERFLOWS] == 0)
            break;
    }
    p->objective = p->loglik = extra[SUM_LOGLIK];
    add_prior(p);
    return LCA_OK;
}

lca_status pass_at(lca_context *ctx, arena *memory, const mixture *m, const double *x, pass *out) {
    TRY(pass_create(ctx, memory, m, parallel_width(ctx), out));
    density_set_all(&out->d, x);
    TRY(pass_run(ctx, out, true));
    if (out->way != LOGARITHMS)
        density_prepare(&out->d);
    return LCA_OK;
}

typedef struct curvature_job {
    const density *d;
    size_t index;
} curvature_job;

static lca_status sum_curvature(lca_context *ctx, void *shared, size_t first, size_t end,
                                double *sums) {
    const curvature_job *job = shared;
    const mixture *m = job->d->m;
    const component *c = m->regression[job->index];
    SCRATCH(scratch);
    tile *t = NULL;
    matrix weight;
    TRY(tile_create(ctx, &scratch, m, end - first, &t));
    TRY(mixture_create_table(ctx, &scratch, m, t->joint.rows, &weight));
    for (; first < end; first += TILE_ROWS) {
        weigh_patterns(t, job->d, first, end, weight);
        TRY(c->family->add_curvature(ctx, tile_regression(t, job->d, job->index),
                                     matrix_rows(weight, 0, t->rows),
                                     matrix_of(sums, c->parameters, c->parameters)));
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status pass_add_curvature(lca_context *ctx, const density *d, size_t index,
                              matrix information) {
    SCRATCH(scratch);
    matrix sum;
    TRY(matrix_create(ctx, &scratch, information.rows, information.rows, &sum));
    curvature_job job = {d, index};
    TRY(parallel_sum(ctx, d->m->data.count, sum.rows * sum.rows, sum_curvature, &job, sum.at));
    for (size_t i = 0; i < sum.rows; i++)
        add_scaled(ROW(information, i), 1, ROW(sum, i), sum.rows);
    return LCA_OK;
}
