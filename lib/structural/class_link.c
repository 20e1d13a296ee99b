#include "structural/class_link.h"

#include "structural/kernels/class_rows.h"

/* Equation 3 as an estimating equation: posterior_k * (assigned_s - errors_ks) sums to 0. A row's
 * assignments add up to 1, so its pull is bilinear in its posteriors and its assignments. Under
 * proportional assignment those are the same, and the derivative has a term for each. */
lca_status class_link_add_step_two(lca_context *ctx, arena *memory, matrix by_errors,
                                   class_link *link) {
    const classification *c = link->t->fit->classes;
    const size_t classes = c->classes, width = by_errors.columns;
    TRY(matrix_create(ctx, memory, c->errors.rows, classes * width, &link->step_two));
    SCRATCH(scratch);
    matrix pull;
    TRY(matrix_create(ctx, &scratch, 1, width, &pull));
    for (size_t row = 0; row < c->errors.rows; row++) {
        const size_t k = row % classes, stratum = row - k;
        for (size_t s = 0; c->class_size[row] > 0 && s < classes; s++) {
            matrix_zero(pull);
            for (size_t other = 0; other < classes; other++)
                add_scaled(pull.at, ((other == s) - AT(c->errors, row, other)) / c->class_size[row],
                           ROW(by_errors, row * classes + other), width);
            add_scaled(&AT(link->step_two, stratum + s, k * width), 1, pull.at, width);
            if (!c->modal)
                add_scaled(&AT(link->step_two, row, s * width), 1, pull.at, width);
        }
    }
    return LCA_OK;
}

static void order_by_place(link_tile *t, size_t places) {
    uint16_t next[TILE_ROWS + 1] = {0};
    for (size_t i = 0; i < t->count; i++)
        next[t->place[i] + 1]++;
    for (size_t place = 0; place < places; place++)
        next[place + 1] = (uint16_t)(next[place + 1] + next[place]);
    for (size_t i = 0; i < t->count; i++)
        t->order[next[t->place[i]]++] = (uint16_t)i;
}

static lca_status load_posteriors(lca_context *ctx, arena *memory, const classification *classes,
                                  link_tile *t) {
    const measurement *step_one = classes->step_one;
    if (step_one == NULL) {
        TRY(matrix_create(ctx, memory, t->count, classes->classes, &t->posterior));
        return classification_posteriors(ctx, classes, t->rows, t->posterior);
    }
    TRY(tile_create(ctx, memory, &step_one->m, t->count, &t->step_one));
    tile_load_rows(t->step_one, &step_one->d, t->rows, t->count);
    t->step_one_patterns = &step_one->m.data;
    t->posterior = t->step_one->joint;
    return LCA_OK;
}

lca_status link_tile_load(lca_context *ctx, arena *memory, const class_link *link,
                          const uint32_t *rows, size_t count, link_tile *out) {
    const structure *fit = link->t->fit;
    tile *t = NULL;
    *out = (link_tile){.rows = rows, .count = count};
    /* Where there are fewer patterns than rows, as with arms alone, each is worked out once. */
    const bool by_pattern = fit->m.data.count <= count;
    TRY(tile_create(ctx, memory, &fit->m, by_pattern ? fit->m.data.count : count, &t));
    if (by_pattern)
        tile_load_range(t, &link->t->at.d, 0, fit->m.data.count);
    else
        tile_load_rows(t, &link->t->at.d, rows, count);
    for (size_t i = 0; i < count; i++) {
        const int32_t pattern = fit->m.data.of_row[rows[i]];
        out->place[i] = (uint16_t)(!by_pattern ? i : pattern >= 0 ? (size_t)pattern : 0);
    }
    order_by_place(out, t->rows);
    out->joint = t->joint;
    TRY(pulls_of_tile(ctx, memory, &link->step_three, t, &out->pulls));
    TRY(matrix_create(ctx, memory, ROOMS, out->pulls.columns, &out->room));
    return fit->how->source == BY_FREE_ITEMS ? LCA_OK
                                             : load_posteriors(ctx, memory, fit->classes, out);
}

void class_link_pull(const class_link *link, const link_tile *t, row_pulls out) {
    DISPATCH(class_rows_pull)(link, t, out);
}
