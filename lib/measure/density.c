#include "measure/density.h"

#include "base/limits.h"
#include "measure/kernels/moments.h"
#include "numeric/kernels/rows.h"
#include "numeric/linear.h"
#include "numeric/vector.h"
#include <string.h>

lca_status density_create(lca_context *ctx, arena *memory, const mixture *m, density *out) {
    out->m = m;
    ALLOCATE(ctx, memory, out->x, m->parameters);
    TRY(mixture_create_table(ctx, memory, m, m->features, &out->table));
    TRY(mixture_create_table(ctx, memory, m, m->features, &out->log_table));
    TRY(mixture_create_table(ctx, memory, m, m->data.states, &out->state_products));
    return mixture_create_table(ctx, memory, m, m->data.states, &out->state_logs);
}

static void set_parameters(density *d, const double *x, size_t count) {
    memmove(d->x, x, count * sizeof *x);
    const component *c = d->m->component, *end = c + d->m->components;
    for (; c < end && c->first_parameter + c->parameters <= count; c++)
        if (!is_regression(c))
            c->family->fill_table(piece_of(c, d->x, d->table, d->table));
}

void density_set_all(density *d, const double *x) {
    set_parameters(d, x, d->m->parameters);
}

void density_set_free(density *d, const double *x) {
    set_parameters(d, x, d->m->free_parameters);
}

/* The E step's product: each block's state design times its log probabilities. */
void sum_features_by_state(feature_sums values, const mixture *m) {
    for (size_t b = 0; b < m->data.blocks; b++) {
        const pattern_block *block = &m->data.block[b];
        multiply_by_blas(
            matrix_rows(values.of_state, block->first_state, block->design.rows), 0, 1,
            block->design, AS_IS,
            matrix_rows(values.of_feature, block->first_feature, block->design.columns), AS_IS);
    }
}

void density_take_logs(density *d) {
    d->by_products = false;
    memcpy(d->log_table.at, d->table.at, d->table.rows * d->table.stride * sizeof(double));
    vector_log(d->log_table.at, d->m->data.features * d->table.stride);
    sum_features_by_state((feature_sums){d->state_logs, d->log_table}, d->m);
}

static product_pass products_of(const density *d) {
    return (product_pass){&d->m->data, d->m->stride, false, d->state_products.at};
}

void density_prepare(density *d) {
    density_take_logs(d);
    d->by_products = takes_products(d->m);
    const product_pass products = products_of(d);
    if (d->by_products)
        DISPATCH(products_build)(&products, d->table.at);
}

lca_status density_at(lca_context *ctx, arena *memory, const mixture *m, const double *x,
                      density *out) {
    TRY(density_create(ctx, memory, m, out));
    density_set_all(out, x);
    density_prepare(out);
    return LCA_OK;
}

lca_status tile_create(lca_context *ctx, arena *memory, const mixture *m, size_t most_rows,
                       tile **out) {
    const size_t rows = most_rows < TILE_ROWS ? round_up(most_rows, PATTERN_GROUP) : TILE_ROWS;
    tile *t = NULL;
    ALLOCATE(ctx, memory, t, 1);
    ALLOCATE(ctx, memory, t->gathered_state, rows * m->data.pitch);
    TRY(matrix_create(ctx, memory, rows, m->data.values.columns, &t->gathered_values));
    TRY(mixture_create_table(ctx, memory, m, rows, &t->joint));
    TRY(matrix_create(ctx, memory, m->given == CLASS_MISCLASSIFIED ? 2 * rows : 0, m->classes,
                      &t->chance));
    for (size_t j = 0; j < m->regressions; j++) {
        const component *c = m->regression[j];
        TRY(matrix_create(ctx, memory, rows, c->family->memo_width(c), &t->memo[j]));
    }
    *out = t;
    return LCA_OK;
}

static void find_measures(tile *t, const mixture *m) {
    const size_t count = (m->features - m->data.features) / CONTINUOUS_FEATURES;
    t->measures = matrix_block(t->values, 0, t->values.columns - count, t->rows, count);
    t->has_gaps =
        count > 0 && isnan(vector_dot(t->values.at, t->values.at, t->rows * t->values.columns));
}

/* The features of continuous items come last. */
static matrix moment_rows(matrix of_feature, const tile *t) {
    return matrix_rows(of_feature, of_feature.rows - tile_moments(t), tile_moments(t));
}

void tile_add_features(const tile *t, const patterns *blocks, feature_sums values, matrix out) {
    const matrix of_moment = moment_rows(values.of_feature, t);
    if (t->measures.columns > 0)
        DISPATCH(moments_add_rows)(t->measures, t->has_gaps, of_moment, out);
    DISPATCH(blocks_add_rows)
    (blocks, t->state, values.of_state.at, matrix_rows(out, 0, round_up(t->rows, PATTERN_GROUP)));
}

static void compute_joint(tile *t, const density *d) {
    const mixture *m = d->m;
    t->joint.rows = t->rows;
    const matrix padded = matrix_rows(t->joint, 0, round_up(t->rows, PATTERN_GROUP));
    const product_pass products = products_of(d);
    memset(t->log_scale, 0, padded.rows * sizeof *t->log_scale);
    if (d->by_products && DISPATCH(products_posteriors)(&products, t->state, padded, t->total))
        return;
    const family *alone = m->components == 1 ? m->component->family : NULL;
    if (alone != NULL && alone->fill_shares != NULL && m->given != CLASS_KNOWN) {
        alone->fill_shares(tile_regression(t, d, 0), t->joint);
        for (size_t i = 0; i < t->rows; i++)
            t->total[i] = 1;
        return;
    }

    memset(padded.at, 0, padded.rows * padded.stride * sizeof(double));
    for (size_t j = 0; j < m->regressions; j++)
        m->regression[j]->family->add_log_density(tile_regression(t, d, j), t->joint);
    /* With known classes the probabilities have a closed form, and may be negative. */
    if (m->given == CLASS_KNOWN)
        return;
    tile_add_features(t, &m->data, (feature_sums){d->state_logs, d->log_table}, t->joint);
    DISPATCH(rows_normalise)(padded, t->total, t->log_scale);
}

void tile_log_totals(const tile *t, double *out) {
    memcpy(out, t->total, t->rows * sizeof *out);
    vector_log(out, t->rows);
    vector_step(out, out, 1, t->log_scale, t->rows);
}

/* The kernels read a whole group of states, which the patterns have room for from any start. */
void tile_load_range(tile *t, const density *d, size_t first, size_t end) {
    const patterns *p = &d->m->data;
    t->rows = tile_length(first, end);
    for (size_t i = 0; i < t->rows; i++)
        t->pattern[i] = (uint32_t)(first + i);
    t->state = p->state + first * p->pitch;
    t->values = matrix_rows(p->values, first, t->rows);
    find_measures(t, d->m);
    compute_joint(t, d);
}

void tile_load_rows(tile *t, const density *d, const uint32_t *data_rows, size_t rows) {
    const patterns *p = &d->m->data;
    t->rows = rows;
    t->state = t->gathered_state;
    t->values = matrix_rows(t->gathered_values, 0, rows);
    for (size_t i = 0; i < rows; i++) {
        const int32_t pattern = p->of_row[data_rows[i]];
        t->pattern[i] = pattern < 0 ? 0 : (uint32_t)pattern;
        for (size_t at = 0; at < p->pitch; at += sizeof(uint64_t))
            memcpy(t->gathered_state + i * p->pitch + at, p->state + t->pattern[i] * p->pitch + at,
                   sizeof(uint64_t));
        for (size_t j = 0; j < p->values.columns; j++)
            AT(t->values, i, j) = AT(p->values, t->pattern[i], j);
    }
    find_measures(t, d->m);
    compute_joint(t, d);
}

lca_status density_posteriors(lca_context *ctx, const void *state, const uint32_t *rows,
                              matrix out) {
    const density *d = state;
    SCRATCH(scratch);
    tile *t = NULL;
    TRY(tile_create(ctx, &scratch, d->m, out.rows, &t));
    tile_load_rows(t, d, rows, out.rows);
    matrix_copy(out, t->joint);
    return LCA_OK;
}

void feature_sums_add(feature_sums sums, const mixture *m, const tile *t, matrix weight) {
    DISPATCH(blocks_count_rows)
    (&m->data, t->state, matrix_rows(weight, 0, round_up(t->rows, PATTERN_GROUP)),
     sums.of_state.at);
    const matrix of_moment = moment_rows(sums.of_feature, t);
    if (t->measures.columns > 0)
        DISPATCH(moments_count_rows)(t->measures, t->has_gaps, weight, of_moment);
}

/* The M step's product: the transposed state designs turn counts of states into counts of levels.
 */
void feature_sums_finish(feature_sums sums, const mixture *m) {
    for (size_t b = 0; b < m->data.blocks; b++) {
        const pattern_block *block = &m->data.block[b];
        multiply_by_blas(matrix_rows(sums.of_feature, block->first_feature, block->design.columns),
                         0, 1, block->design, TRANSPOSED,
                         matrix_rows(sums.of_state, block->first_state, block->design.rows), AS_IS);
    }
}
