#include "measure/effective.h"

#include "base/parallel.h"
#include "numeric/tile.h"

double weighting_effect(const sample *rows) {
    double total = 0, squares = 0;
    for (size_t row = 0; rows->sampled && row < rows->rows; row++)
        if (rows->weight[row] > 0) {
            total += rows->weight[row];
            squares += rows->weight[row] * rows->weight[row] / sample_frequency(rows, row);
        }
    return total > 0 ? squares / total : 1;
}

lca_status effective_units(lca_context *ctx, const sample *rows, double *out) {
    SCRATCH(scratch);
    double total = 0, *of_cluster = NULL;
    ALLOCATE(ctx, &scratch, of_cluster, rows->clusters);
    for (size_t row = 0; row < rows->rows; row++) {
        total += rows->weight[row];
        if (rows->cluster != NULL && rows->weight[row] > 0)
            of_cluster[rows->cluster[row]] += rows->weight[row];
    }
    *out = rows->cluster != NULL ? total * total / dot(of_cluster, of_cluster, rows->clusters)
                                 : total / weighting_effect(rows);
    return LCA_OK;
}

lca_status weighting_effects(lca_context *ctx, const measurement *me, const density *d,
                             double *of_class, double *of_group) {
    const sample *s = &me->rows;
    const size_t classes = d->m->classes, groups = me->groups != NULL ? me->groups->levels : 1;
    SCRATCH(scratch);
    tile *t = NULL;
    matrix by_class, by_group; /* the weights, and their squares */
    uint32_t rows[TILE_ROWS];
    TRY(tile_create(ctx, &scratch, d->m, TILE_ROWS, &t));
    TRY(matrix_create(ctx, &scratch, classes, 2, &by_class));
    TRY(matrix_create(ctx, &scratch, groups, 2, &by_group));
    for (size_t first = 0, count = 0;
         s->sampled && (count = take_rows(s->weight, &first, s->rows, rows)) > 0;) {
        tile_load_rows(t, d, rows, count);
        for (size_t i = 0; i < count; i++) {
            const double w = s->weight[rows[i]];
            const double sums[] = {w, w * w / sample_frequency(s, rows[i])};
            add_scaled(ROW(by_group, groups > 1 ? factor_level(me->groups, rows[i]) : 0), 1, sums,
                       2);
            for (size_t k = 0; k < classes; k++)
                add_scaled(ROW(by_class, k), AT(t->joint, i, k), sums, 2);
        }
        TRY(checkpoint(ctx));
    }
    for (size_t k = 0; k < classes; k++)
        of_class[k] = AT(by_class, k, 1) > 0 ? AT(by_class, k, 1) / AT(by_class, k, 0) : 1;
    for (size_t g = 0; g < groups; g++)
        of_group[g] = AT(by_group, g, 1) > 0 ? AT(by_group, g, 1) / AT(by_group, g, 0) : 1;
    return LCA_OK;
}
