#include "measure/inverse.h"

#include "base/limits.h"
#include "measure/doubts.h"
#include "measure/information.h"
#include "numeric/linear.h"

enum { FEW_COORDINATES = 128 }; /* whose whole matrix is factored in no time */

static matrix component_columns(const coordinates *at, size_t index, matrix rows) {
    return matrix_block(rows, 0, at->first[index], rows.rows, component_coordinates(at, index));
}

static matrix component_rows(const coordinates *at, size_t index, matrix columns) {
    return matrix_rows(columns, at->first[index], component_coordinates(at, index));
}

/* The covariance of a pattern's class indicators is a sum of squares: each class against the mean
 * of those before it, the likeliest first. Adds a row of U for each that counts, as far as `room`
 * has space, and counts them in `*rank`. A `room` without cells only counts. */
static lca_status add_roots(lca_context *ctx, const coordinates *at, const tile *t, size_t i,
                            matrix room, size_t *rank) {
    const size_t classes = at->d.m->classes;
    const double *p = ROW(t->joint, i), weight = at->d.m->data.weight[t->pattern[i]];
    size_t top = 0;
    for (size_t k = 1; k < classes; k++)
        top = p[k] > p[top] ? k : top;
    SCRATCH(scratch);
    matrix slopes = {0};
    double before = p[top], *work = NULL;
    for (size_t k = 0; k < classes; k++) {
        if (k == top || weight == 0 || p[k] <= NEGLIGIBLE_DOUBT)
            continue;
        const size_t row = (*rank)++;
        if (row >= room.rows)
            continue;
        if (slopes.at == NULL) {
            ALLOCATE(ctx, &scratch, work, coordinates_room(at));
            TRY(matrix_create(ctx, &scratch, classes, at->count, &slopes));
            coordinates_class_slopes(at, t, i, FROM_ALL, work, slopes);
        }
        const double share = p[k] / (before + p[k]), root = sqrt(weight * before * share);
        add_scaled(ROW(slopes, k), -1, ROW(slopes, top), at->count);
        add_scaled(ROW(room, row), root, ROW(slopes, k), at->count);
        add_scaled(ROW(slopes, top), share, ROW(slopes, k), at->count);
        before += p[k];
    }
    return LCA_OK;
}

/* Stops counting past `most`. */
static lca_status find_roots(lca_context *ctx, const coordinates *at, matrix room, size_t most,
                             size_t *rank) {
    const mixture *m = at->d.m;
    SCRATCH(scratch);
    tile *t = NULL;
    TRY(tile_create(ctx, &scratch, m, m->data.count, &t));
    *rank = 0;
    for (size_t first = 0; first < m->data.count && *rank <= most; first += TILE_ROWS) {
        tile_load_range(t, &at->d, first, m->data.count);
        for (size_t i = 0; i < t->rows; i++)
            TRY(add_roots(ctx, at, t, i, room, rank));
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status invert_complete(lca_context *ctx, arena *memory, inverse *v, bool *regular) {
    const mixture *m = v->at->d.m;
    ALLOCATE(ctx, memory, v->block, m->components);
    for (size_t j = 0; j < m->components && !m->component[j].fixed && *regular; j++) {
        const size_t count = component_coordinates(v->at, j);
        SCRATCH(scratch);
        matrix complete;
        solver own;
        TRY(matrix_create(ctx, &scratch, count, count, &complete));
        TRY(matrix_create(ctx, memory, count, count, &v->block[j]));
        add_complete_information(v->at, j, complete);
        TRY(solver_create(ctx, &scratch, complete, &own));
        *regular = own.spectrum == NULL;
        for (size_t i = 0; i < count; i++)
            AT(v->block[j], i, i) = 1;
        TRY(solver_apply(ctx, &own, v->block[j]));
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

/* Anything near a singularity is left to the whole matrix, which can say where it lies. */
static lca_status try_low_rank(lca_context *ctx, arena *memory, inverse *v, bool *done) {
    const coordinates *at = v->at;
    SCRATCH(scratch);
    size_t rank = 0;
    TRY(find_roots(ctx, at, (matrix){0}, at->count / 2, &rank));
    *done = rank <= at->count / 2;
    if (*done)
        TRY(invert_complete(ctx, memory, v, done));
    if (!*done)
        return LCA_OK;
    matrix roots, rest;
    TRY(matrix_create(ctx, &scratch, rank, at->count, &roots));
    TRY(matrix_create(ctx, memory, at->count, rank, &v->reach));
    TRY(matrix_create(ctx, memory, rank, rank, &rest));
    if (rank > 0)
        TRY(find_roots(ctx, at, roots, rank - 1, &rank));
    for (size_t j = 0; j < at->d.m->components; j++)
        multiply(component_rows(at, j, v->reach), 0, 1, v->block[j], AS_IS,
                 component_columns(at, j, roots), TRANSPOSED);
    multiply(rest, 0, -1, roots, AS_IS, v->reach, AS_IS);
    for (size_t i = 0; i < rank; i++) {
        AT(rest, i, i) += 1;
        *done &= AT(rest, i, i) > 1e-3;
    }
    TRY(solver_create(ctx, memory, rest, &v->factored));
    *done &= v->factored.spectrum == NULL;
    return LCA_OK;
}

lca_status inverse_create(lca_context *ctx, arena *memory, const coordinates *at, inverse *out) {
    TRY(check_information_size(ctx, at->count, 0));
    bool done = false;
    *out = (inverse){.at = at};
    if (at->count > FEW_COORDINATES)
        TRY(try_low_rank(ctx, memory, out, &done));
    if (done)
        return LCA_OK;
    matrix information;
    *out = (inverse){.at = at};
    TRY(observed_information(ctx, memory, at, &information));
    return solver_create(ctx, memory, information, &out->factored);
}

lca_status inverse_apply(lca_context *ctx, const inverse *v, matrix rows) {
    if (v->block == NULL)
        return solver_apply(ctx, &v->factored, rows);
    SCRATCH(scratch);
    matrix given, along;
    TRY(matrix_clone(ctx, &scratch, rows, &given));
    TRY(matrix_create(ctx, &scratch, rows.rows, v->reach.columns, &along));
    multiply(along, 0, 1, given, AS_IS, v->reach, AS_IS);
    TRY(solver_apply(ctx, &v->factored, along));
    multiply(rows, 0, 1, along, AS_IS, v->reach, TRANSPOSED);
    for (size_t j = 0; j < v->at->d.m->components; j++)
        multiply(component_columns(v->at, j, rows), 1, 1, component_columns(v->at, j, given), AS_IS,
                 v->block[j], AS_IS);
    return LCA_OK;
}

lca_status inverse_add_blocks(lca_context *ctx, const inverse *v, const matrix *blocks) {
    const coordinates *at = v->at;
    SCRATCH(scratch);
    matrix root;
    TRY(solver_inverse_root(ctx, &scratch, &v->factored, &root));
    if (v->block != NULL) {
        const matrix inner = root;
        TRY(matrix_create(ctx, &scratch, inner.rows, at->count, &root));
        multiply(root, 0, 1, inner, AS_IS, v->reach, TRANSPOSED);
    }
    for (size_t j = 0; j < at->d.m->components; j++) {
        if (v->block != NULL)
            add_scaled(blocks[j].at, 1, v->block[j].at, blocks[j].rows * blocks[j].rows);
        add_symmetric_product(blocks[j], component_columns(at, j, root),
                              component_columns(at, j, root));
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}
