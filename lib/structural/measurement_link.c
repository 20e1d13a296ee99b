#include "structural/measurement_link.h"

#include "base/parallel.h"
#include "measure/information.h"
#include "measure/replica.h"
#include "numeric/linear.h"
#include "structural/kernels/class_rows.h"

static size_t sum_width(const class_link *later) {
    return later->t->layout.classes * later->step_three.width;
}

/* The targets' derivatives by each entry of step one's log table. */
static lca_status sum_by_feature(lca_context *ctx, void *shared, size_t first, size_t end,
                                 double *out) {
    const class_link *later = shared;
    const measurement *step_one = later->t->fit->classes->step_one;
    const mixture *m = &step_one->m;
    SCRATCH(scratch);
    feature_sums sums = {.of_feature = matrix_of(out, m->features, sum_width(later))};
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, m->data.states, sum_width(later), &sums.of_state));

    for (size_t count = 0; (count = take_rows(step_one->rows.weight, &first, end, rows)) > 0;) {
        SCRATCH(of_tile);
        link_tile t;
        TRY(link_tile_load(ctx, &of_tile, later, rows, count, &t));
        class_link_pull(later, &t, (row_pulls){.by_feature = sums});
        TRY(checkpoint(ctx));
    }
    feature_sums_finish(sums, m);
    return LCA_OK;
}

static lca_status gradient_in(lca_context *ctx, arena *memory, const coordinates *at,
                              matrix by_feature, size_t width, matrix *out) {
    TRY(matrix_create(ctx, memory, width, at->count, out));
    for (size_t f = 0; f < by_feature.rows; f++)
        EACH_SLOPE(s, at, f) {
            for (size_t j = 0; j < width; j++)
                AT(*out, j, s->coordinate) += s->value * AT(by_feature, f, s->k * width + j);
        }
    return LCA_OK;
}

/* Solves for the first `count` coordinates as if the others were known, and zeroes those. */
static lca_status solve_leading(lca_context *ctx, matrix information, size_t count, matrix rows) {
    SCRATCH(scratch);
    matrix leading;
    solver factored;
    TRY(matrix_clone(ctx, &scratch, matrix_block(information, 0, 0, count, count), &leading));
    TRY(solver_create(ctx, &scratch, leading, &factored));
    matrix_zero(matrix_block(rows, 0, count, rows.rows, rows.columns - count));
    return solver_apply(ctx, &factored, matrix_block(rows, 0, 0, rows.rows, count));
}

/* A saved model holds no rows, so its uncertainty comes from its expected information, for as many
 * people as it was fitted to. The part that lies in the class shares is not inherited, because they
 * were estimated again. */
static lca_status borrow_uncertainty(lca_context *ctx, arena *memory, const measurement *step_one,
                                     matrix by_feature, size_t width, matrix *out) {
    SCRATCH(scratch);
    coordinates at;
    matrix information, gradient, of_all, of_shares;
    TRY(expected_information(ctx, &scratch, step_one, &at, &information));
    TRY(gradient_in(ctx, &scratch, &at, by_feature, width, &gradient));
    TRY(matrix_clone(ctx, &scratch, gradient, &of_all));
    TRY(matrix_clone(ctx, &scratch, gradient, &of_shares));
    TRY(solve_leading(ctx, information, at.count, of_all));
    TRY(solve_leading(ctx, information, at.first[1], of_shares));
    add_scaled(of_all.at, -1, of_shares.at, width * at.count);
    TRY(matrix_create(ctx, memory, width, width, out));
    multiply(*out, 0, 1 / step_one->model->record.size, of_all, AS_IS, gradient, TRANSPOSED);
    return LCA_OK;
}

lca_status measurement_link_create(lca_context *ctx, arena *memory, const class_link *later,
                                   measurement_link *out) {
    const structure *fit = later->t->fit;
    const measurement *step_one = fit->classes->step_one;
    const size_t width = later->step_three.width;
    SCRATCH(scratch);
    const uncertainty *u = NULL;
    matrix by_feature, multiplier;
    TRY(check_pull_table_size(ctx, &step_one->m, width));
    TRY(uncertainty_recall(ctx, memory, step_one, &u));
    TRY(matrix_create(ctx, &scratch, step_one->m.features, sum_width(later), &by_feature));
    TRY(parallel_sum(ctx, step_one->rows.rows, by_feature.rows * by_feature.columns, sum_by_feature,
                     (void *)later, by_feature.at));
    /* The two-step estimator takes only the items from step one, not its class shares. */
    if (fit->how->source == BY_FIXED_ITEMS)
        matrix_zero(matrix_rows(by_feature, 0, step_one->m.component[0].features));

    TRY(gradient_in(ctx, &scratch, &u->at, by_feature, width, &multiplier));
    TRY(inverse_apply(ctx, &u->of_information, multiplier));
    out->step_one = step_one;
    TRY(pull_table_create(ctx, memory, &u->at, multiplier, &out->pulls));
    if (step_one->external && step_one->model->record.size > 0)
        TRY(borrow_uncertainty(ctx, memory, step_one, by_feature, width, &out->borrowed));
    return LCA_OK;
}

void measurement_link_add_influence(const measurement_link *link, const link_tile *t, matrix out) {
    DISPATCH(class_rows_add_scores)(t, link->step_one->rows.weight, link->pulls.of_feature, out);
}
