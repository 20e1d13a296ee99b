#include "measure/pulls.h"

#include "measure/information.h"

lca_status check_pull_table_size(lca_context *ctx, const mixture *m, size_t targets) {
    return check_information_size(ctx, 0,
                                  size_max(m->features, m->data.states) * m->classes * targets);
}

lca_status pull_table_create(lca_context *ctx, arena *memory, const coordinates *at,
                             matrix multiplier, pull_table *out) {
    const mixture *m = at->d.m;
    const size_t width = multiplier.rows;
    TRY(check_pull_table_size(ctx, m, width));
    *out = (pull_table){.at = at, .width = width};
    SCRATCH(scratch);
    matrix of_coordinate;
    TRY(matrix_create(ctx, &scratch, at->count, width, &of_coordinate));
    matrix_transpose(of_coordinate, multiplier);

    feature_sums *sums = &out->of_feature;
    TRY(matrix_create(ctx, memory, m->features, m->classes * width, &sums->of_feature));
    TRY(matrix_create(ctx, memory, m->data.states, m->classes * width, &sums->of_state));
    for (size_t f = 0; f < m->features; f++)
        EACH_SLOPE(s, at, f) {
            add_scaled(&AT(sums->of_feature, f, s->k * width), s->value,
                       ROW(of_coordinate, s->coordinate), width);
        }
    sum_features_by_state(*sums, m);

    for (size_t j = 0; j < m->regressions; j++) {
        const component *c = m->regression[j];
        const size_t index = (size_t)(c - m->component);
        TRY(matrix_create(ctx, memory, c->parameters, width, &out->of_parameter[j]));
        matrix_copy(out->of_parameter[j],
                    matrix_rows(of_coordinate, at->first[index], component_coordinates(at, index)));
    }
    return LCA_OK;
}

lca_status pulls_of_tile(lca_context *ctx, arena *memory, const pull_table *table, const tile *t,
                         matrix *out) {
    const density *d = &table->at->d;
    TRY(matrix_create(ctx, memory, round_up(t->rows, PATTERN_GROUP), d->m->classes * table->width,
                      out));
    for (size_t j = 0; j < d->m->regressions; j++)
        TRY(d->m->regression[j]->family->add_pulls(ctx, tile_regression(t, d, j),
                                                   table->of_parameter[j], *out));
    const patterns moving = patterns_leading(&d->m->data, free_columns(d->m));
    tile_add_features(t, &moving, table->of_feature, *out);
    return LCA_OK;
}
