#include "measure/information.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "measure/doubts.h"
#include "measure/measured_loss.h"
#include "measure/slope_products.h"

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
        TRY(subtract_measured_loss(ctx, at, *out));
        matrix_add_transpose(*out);
    }
    for (size_t j = 0; j < m->components && !m->component[j].fixed; j++)
        add_complete_information(at, j, component_block(at, j, *out));
    return LCA_OK;
}
