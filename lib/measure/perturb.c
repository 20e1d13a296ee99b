#include "measure/perturb.h"

#include "base/limits.h"

enum { M_STEPS = 4, SHAKEN_STEPS = 10 };

static double log_uniform(random_stream *stream, double low, double high) {
    return low * pow(high / low, random_uniform(stream));
}

static lca_status count_at(lca_context *ctx, climber *c, const double *x) {
    pass_choose(&c->pass, SINGLE_PRODUCTS);
    density_set_all(&c->pass.d, x);
    return pass_run(ctx, &c->pass, false);
}

/* Small classes are the likelier to be misplaced. */
static size_t choose_class(const climber *c, random_stream *stream) {
    const mixture *m = c->pass.d.m;
    double chance[MOST_CLASSES], total = 0;
    for (size_t k = 0; k < m->classes; k++)
        total += chance[k] = 1 / (AT(c->pass.counts, 0, k) + 0.01 * m->size);
    for (size_t k = 0; k < m->classes; k++)
        chance[k] /= total;
    return random_category(stream, chance, m->classes, 1);
}

/* A touch of the margins frees the probabilities that had settled at 0. */
static void fit_counts(climber *c, double *x) {
    const mixture *m = c->pass.d.m;
    for (size_t k = 0; k < m->classes; k++) {
        const double touch = 0.01 * AT(c->pass.counts, 0, k) / m->size;
        for (size_t f = 0; f < m->data.features; f++)
            AT(c->pass.counts, f, k) += touch * m->totals[f];
    }
    for (size_t step = 0; step < M_STEPS; step++) {
        climber_maximise(c, x);
        density_set_all(&c->pass.d, x);
    }
}

static void add_pattern(const mixture *m, const tile *t, double weight, matrix counts, size_t k) {
    const patterns *p = &m->data;
    for (size_t j = 0; j < p->columns; j++) {
        const size_t level = pattern_level(p, t->pattern[0], j);
        if (level < p->column[j].levels)
            AT(counts, p->column[j].first_feature + level, k) += weight;
    }
    for (size_t f = 0; f < tile_moments(t); f++)
        AT(counts, p->features + f, k) += weight * tile_moment(t, 0, f);
}

lca_status reseed_class(lca_context *ctx, climber *c, random_stream *stream, double *x) {
    const mixture *m = c->pass.d.m;
    const matrix counts = c->pass.counts;
    SCRATCH(scratch);
    tile *t = NULL;
    TRY(tile_create(ctx, &scratch, m, 1, &t));
    TRY(count_at(ctx, c, x));
    density_take_logs(&c->pass.d);
    const size_t seed = random_below(stream, m->data.count);
    tile_load_range(t, &c->pass.d, seed, seed + 1);

    const size_t replaced = choose_class(c, stream);
    const size_t parent = random_category(stream, t->joint.at, m->classes, 1);
    const double parent_size = AT(counts, 0, parent) + 1e-9 * m->size;
    /* With continuous items, a spare class is often a handful of people far from the rest. */
    const bool has_outliers = m->features > m->data.features;
    const double size = parent_size * log_uniform(stream, has_outliers ? 0.01 : 0.05, 0.5);
    const double lean = log_uniform(stream, 0.07, has_outliers ? 0.9 : 0.4);
    for (size_t f = 0; f < counts.rows; f++)
        AT(counts, f, replaced) = AT(counts, f, parent) * (1 - lean) * size / parent_size;
    add_pattern(m, t, lean * size, counts, replaced);
    fit_counts(c, x);
    return LCA_OK;
}

lca_status borrow_class(lca_context *ctx, climber *c, random_stream *stream, const double *donor,
                        double *x) {
    const matrix counts = c->pass.counts;
    SCRATCH(scratch);
    matrix borrowed;
    TRY(matrix_create(ctx, &scratch, counts.rows, 1, &borrowed));
    TRY(count_at(ctx, c, donor));
    matrix_copy(borrowed, matrix_block(counts, 0, choose_class(c, stream), counts.rows, 1));
    TRY(count_at(ctx, c, x));
    matrix_copy(matrix_block(counts, 0, choose_class(c, stream), counts.rows, 1), borrowed);
    fit_counts(c, x);
    return LCA_OK;
}

/* Each count of a level moves up or down by `heat` Poisson standard errors, and is lifted enough to
 * stay positive. */
static void add_noise(matrix counts, random_stream *stream, double heat) {
    for (size_t f = 0; f < counts.rows; f++) {
        uint64_t signs = random_bits(stream);
        for (size_t k = 0; k < counts.columns; k++, signs >>= 1) {
            const double sign = 2 * (double)(signs & 1) - 1;
            AT(counts, f, k) += heat * (0.5 * heat + sign * sqrt(AT(counts, f, k)));
        }
    }
}

lca_status shake_classes(lca_context *ctx, climber *c, random_stream *stream, double heat,
                         double *x) {
    const mixture *m = c->pass.d.m;
    const matrix counts = c->pass.counts;
    /* Noise costs a small class the most, and would empty it unless its share were held up. */
    const double smallest = fmin(0.8 * (double)m->features, 0.5 * m->size / (double)m->classes);
    for (size_t step = 0; step < SHAKEN_STEPS; step++) {
        TRY(count_at(ctx, c, x));
        add_noise(matrix_rows(counts, 1, m->data.features - 1), stream,
                  heat * (1 - 0.5 * (double)step / SHAKEN_STEPS));
        for (size_t k = 0; k < m->classes; k++)
            AT(counts, 0, k) = fmax(AT(counts, 0, k), smallest);
        climber_maximise(c, x);
    }
    return LCA_OK;
}
