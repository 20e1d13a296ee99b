#include "measure/information.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "measure/slope_products.h"
#include "numeric/linear.h"
#include <string.h>

lca_status check_information_size(lca_context *ctx, size_t parameters, size_t sums) {
    static const char remedy[] = "use fewer items, levels or classes, or, in a three-step "
                                 "analysis, the variance fixed or bootstrap";
    if (parameters > MOST_INFORMATION_ORDER)
        return FAIL(ctx, LCA_ERROR_LIMIT,
                    "standard errors that rest on %zu parameters are past the limit of %d; %s",
                    parameters, MOST_INFORMATION_ORDER, remedy);
    if (sums > MOST_SUMS)
        return FAIL(ctx, LCA_ERROR_LIMIT,
                    "the standard errors need a table of %zu sums, past the limit of %d; %s", sums,
                    MOST_SUMS, remedy);
    return LCA_OK;
}

/* What is lost is the sum over patterns of J' C J (slope_products.h), where C is the covariance of
 * the class indicators. */

/* False, and all zeros, if the pattern's class is as good as certain. */
static bool find_doubts(const mixture *m, const tile *t, size_t i, double *doubt) {
    const double *joint = ROW(t->joint, i), weight = m->data.weight[t->pattern[i]];
    const size_t pairs = class_pairs(m->classes);
    memset(doubt, 0, pairs * sizeof *doubt);
    if (m->given == CLASS_LATENT)
        add_class_doubts(joint, weight, m->classes, doubt);
    for (size_t s = 0; m->given == CLASS_MISCLASSIFIED && s < m->classes; s++) {
        double posterior[MOST_CLASSES];
        posterior_given_assignment(m->errors, m->classes, joint, s, posterior);
        add_class_doubts(posterior, AT(m->assigned, t->pattern[i], s), m->classes, doubt);
    }
    for (size_t pair = 0; pair < pairs; pair++)
        if (doubt[pair] > NEGLIGIBLE_DOUBT * weight)
            return true;
    memset(doubt, 0, pairs * sizeof *doubt);
    return false;
}

/* Minus C, since it is to be subtracted. */
static void read_doubts(const double *doubt, matrix c) {
    for (size_t k = 0; k < c.rows; k++) {
        AT(c, k, k) = 0;
        for (size_t l = 0; l < k; l++, doubt++) {
            AT(c, k, l) = AT(c, l, k) = *doubt;
            AT(c, k, k) -= *doubt;
            AT(c, l, l) -= *doubt;
        }
    }
}

/* ---- Between categorical columns ----------------------------------------------------------- */

static lca_status weigh_by_doubt(lca_context *ctx, const void *state, size_t first, matrix doubts) {
    const density *d = state;
    SCRATCH(scratch);
    tile *t = NULL;
    TRY(tile_create(ctx, &scratch, d->m, doubts.rows, &t));
    tile_load_range(t, d, first, first + doubts.rows);
    for (size_t i = 0; i < t->rows; i++)
        find_doubts(d->m, t, i, ROW(doubts, i));
    return LCA_OK;
}

static lca_status subtract_categorical(lca_context *ctx, const coordinates *at, matrix half) {
    const mixture *m = at->d.m;
    const pair_request request = {&m->data, free_columns(m), class_pairs(m->classes),
                                  weigh_by_doubt, &at->d};
    SCRATCH(scratch);
    pair_tables tables;
    TRY(check_information_size(ctx, 0, pair_tables_size(request)));
    TRY(pair_tables_create(ctx, &scratch, request, &tables));
    return add_slope_products(ctx, (mixture_stack){{at}, 1}, &tables, read_doubts, half);
}

/* ---- With measured columns, whose slopes are dense ----------------------------------------- */

typedef struct dense_loss {
    const coordinates *at;
    size_t *dense; /* the coordinates that measured columns move */
    size_t count;
    patterns categorical; /* the columns that have coordinates */
} dense_loss;

typedef struct dense_sums {
    feature_sums cross; /* minus C J, by feature */
    matrix products;
} dense_sums;

static size_t cross_width(const dense_loss *job) {
    return round_up(job->at->d.m->classes * job->count, 4);
}

static size_t dense_size(const dense_loss *job) {
    return job->at->d.m->data.features * cross_width(job) + job->count * job->count;
}

static dense_sums lay_out_sums(const dense_loss *job, double *sums) {
    const matrix cross = matrix_of(sums, job->at->d.m->data.features, cross_width(job));
    return (dense_sums){{.of_feature = cross},
                        matrix_of(ROW(cross, cross.rows), job->count, job->count)};
}

typedef struct dense_tile {
    tile *t;
    double *doubt, *room;
    matrix c, all_slopes, slopes, weighted, cross;
} dense_tile;

/* The rows of C sum to 0, so J can be taken as its differences from the last class. `slopes` and
 * `weighted` become the other classes' rows of that, and of minus C J. */
static void find_dense_rows(const dense_loss *job, const dense_tile *w, size_t i, matrix slopes,
                            matrix weighted) {
    const size_t last = slopes.rows;
    coordinates_class_slopes(job->at, w->t, i, FROM_MEASURED, w->room, w->all_slopes);
    for (size_t k = 0; k < last; k++)
        for (size_t q = 0; q < job->count; q++)
            AT(slopes, k, q) =
                AT(w->all_slopes, k, job->dense[q]) - AT(w->all_slopes, last, job->dense[q]);
    read_doubts(w->doubt, w->c);
    const matrix cross = matrix_of(ROW(w->cross, i), last + 1, job->count);
    for (size_t k = 0; k <= last; k++)
        for (size_t l = 0; l < last; l++)
            add_scaled(ROW(cross, k), AT(w->c, k, l), ROW(slopes, l), job->count);
    matrix_copy(weighted, matrix_rows(cross, 0, last));
}

static void add_tile(const dense_loss *job, const dense_tile *w, dense_sums sums) {
    const mixture *m = job->at->d.m;
    const size_t others = m->classes - 1;
    size_t used = 0;
    matrix_zero(w->cross);
    for (size_t i = 0; i < w->t->rows; i++)
        if (find_doubts(m, w->t, i, w->doubt)) {
            find_dense_rows(job, w, i, matrix_rows(w->slopes, used, others),
                            matrix_rows(w->weighted, used, others));
            used += others;
        }
    DISPATCH(blocks_count_rows)
    (&job->categorical, w->t->state, matrix_rows(w->cross, 0, round_up(w->t->rows, PATTERN_GROUP)),
     sums.cross.of_state.at);
    add_symmetric_product(sums.products, matrix_rows(w->slopes, 0, used),
                          matrix_rows(w->weighted, 0, used));
}

static lca_status sum_dense(lca_context *ctx, void *shared, size_t first, size_t end, double *out) {
    const dense_loss *job = shared;
    const mixture *m = job->at->d.m;
    SCRATCH(scratch);
    dense_sums sums = lay_out_sums(job, out);
    dense_tile w;
    TRY(tile_create(ctx, &scratch, m, end - first, &w.t));
    const size_t rows = w.t->joint.rows;
    TRY(matrix_create(ctx, &scratch, m->data.states, cross_width(job), &sums.cross.of_state));
    TRY(matrix_create(ctx, &scratch, m->classes, m->classes, &w.c));
    TRY(matrix_create(ctx, &scratch, m->classes, job->at->count, &w.all_slopes));
    TRY(matrix_create(ctx, &scratch, rows * (m->classes - 1), job->count, &w.slopes));
    TRY(matrix_create(ctx, &scratch, rows * (m->classes - 1), job->count, &w.weighted));
    TRY(matrix_create(ctx, &scratch, rows, cross_width(job), &w.cross));
    ALLOCATE(ctx, &scratch, w.doubt, class_pairs(m->classes));
    ALLOCATE(ctx, &scratch, w.room, coordinates_room(job->at));
    for (; first < end; first += TILE_ROWS) {
        tile_load_range(w.t, &job->at->d, first, end);
        add_tile(job, &w, sums);
        TRY(checkpoint(ctx));
    }
    feature_sums_finish(sums.cross, m);
    return LCA_OK;
}

static lca_status subtract_measured(lca_context *ctx, const coordinates *at, matrix half) {
    const mixture *m = at->d.m;
    SCRATCH(scratch);
    dense_loss job = {.at = at, .categorical = patterns_leading(&m->data, free_columns(m))};
    ALLOCATE(ctx, &scratch, job.dense, at->count);
    for (size_t j = 0; j < m->components; j++)
        for (size_t q = at->first[j]; m->component[j].values > 0 && q < at->first[j + 1]; q++)
            job.dense[job.count++] = q;
    if (job.count == 0)
        return LCA_OK;
    double *total = NULL;
    TRY(check_information_size(ctx, 0, dense_size(&job)));
    ALLOCATE(ctx, &scratch, total, dense_size(&job));
    TRY(parallel_sum(ctx, m->data.count, dense_size(&job), sum_dense, &job, total));
    const dense_sums sums = lay_out_sums(&job, total);
    for (size_t f = 0; f < m->data.features; f++)
        EACH_SLOPE(s, at, f) {
            for (size_t q = 0; q < job.count; q++)
                AT(half, s->coordinate, job.dense[q]) +=
                    s->value * AT(sums.cross.of_feature, f, s->k * job.count + q);
        }
    for (size_t p = 0; p < job.count; p++)
        for (size_t q = 0; q < job.count; q++)
            AT(half, job.dense[p], job.dense[q]) += AT(sums.products, p, q) / 2;
    return LCA_OK;
}

/* ---- With a regression alone --------------------------------------------------------------- */

static bool has_short_cut(const mixture *m) {
    return m->component->family->add_doubts != NULL &&
           m->component->parameters == m->free_parameters;
}

static lca_status sum_doubts(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    const density *d = shared;
    const component *c = d->m->component;
    SCRATCH(scratch);
    tile *t = NULL;
    matrix doubts;
    TRY(tile_create(ctx, &scratch, d->m, end - first, &t));
    TRY(matrix_create(ctx, &scratch, t->joint.rows, class_pairs(c->classes), &doubts));
    for (; first < end; first += TILE_ROWS) {
        tile_load_range(t, d, first, end);
        for (size_t i = 0; i < t->rows; i++)
            find_doubts(d->m, t, i, ROW(doubts, i));
        TRY(c->family->add_doubts(ctx, tile_regression(t, d, 0), doubts,
                                  matrix_of(sums, c->parameters, c->parameters)));
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

/* ---- The whole ----------------------------------------------------------------------------- */

/* A probability is linear in its coordinates, so its logarithm bends by the square of its slope. */
void add_complete_information(const coordinates *at, size_t index, matrix block) {
    const component *c = &at->d.m->component[index];
    const size_t first = at->first[index];
    const int32_t *own = at->of_parameter + c->first_parameter;
    if (c->family->sums == NO_SIMPLEX) {
        for (size_t i = 0; i < c->parameters; i++)
            for (size_t j = 0; own[i] >= 0 && j < c->parameters; j++)
                if (own[j] >= 0)
                    AT(block, (size_t)own[i] - first, (size_t)own[j] - first) +=
                        AT(at->complete[index], i, j);
        return;
    }
    for (size_t f = c->first_feature; f < c->first_feature + c->features; f++)
        EACH_SLOPE(one, at, f) {
            EACH_SLOPE(other, at, f) {
                if (other->k == one->k)
                    AT(block, one->coordinate - first, other->coordinate - first) +=
                        AT(at->counts, f, one->k) * one->value * other->value;
            }
        }
}

lca_status observed_information(lca_context *ctx, arena *memory, const coordinates *at,
                                matrix *out) {
    const mixture *m = at->d.m;
    TRY(check_information_size(ctx, at->count, 0));
    TRY(matrix_create(ctx, memory, at->count, at->count, out));
    const bool loses = m->given != CLASS_KNOWN && m->classes > 1;
    if (loses && has_short_cut(m)) {
        const size_t cells = at->count * at->count;
        TRY(parallel_sum(ctx, m->data.count, cells, sum_doubts, (void *)&at->d, out->at));
        for (size_t cell = 0; cell < cells; cell++)
            out->at[cell] = -out->at[cell];
    } else if (loses) {
        TRY(subtract_categorical(ctx, at, *out));
        TRY(subtract_measured(ctx, at, *out));
        matrix_add_transpose(*out);
    }
    for (size_t j = 0; j < m->components && !m->component[j].fixed; j++)
        add_complete_information(at, j, component_block(at, j, *out));
    return LCA_OK;
}
