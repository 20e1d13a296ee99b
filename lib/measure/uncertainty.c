#include "measure/uncertainty.h"

#include "measure/score_covariance.h"

lca_status uncertainty_create(lca_context *ctx, arena *memory, const measurement *me,
                              uncertainty *out) {
    const mixture *m = &me->m;
    if (me->external) {
        mixture *held = NULL;
        ALLOCATE(ctx, memory, held, 1);
        TRY(mixture_vary(ctx, memory, m, &m->data, m->classes, held));
        mixture_fix_from(held, mixture_first_item(m));
        m = held;
    }
    *out = (uncertainty){0};
    TRY(coordinates_create(ctx, memory, m, me->d.x, &out->at));
    TRY(inverse_create(ctx, memory, &out->at, &out->of_information));
    out->singular = inverse_is_singular(&out->of_information);
    return LCA_OK;
}

lca_status uncertainty_recall(lca_context *ctx, arena *memory, const measurement *me,
                              const uncertainty **out) {
    uncertainty_memo *memo = me->memo != NULL ? me->memo : &(uncertainty_memo){memory, NULL};
    if (memo->kept == NULL) {
        uncertainty *made = NULL;
        ALLOCATE(ctx, memo->memory, made, 1);
        TRY(uncertainty_create(ctx, memo->memory, me, made));
        memo->kept = made;
    }
    *out = memo->kept;
    return LCA_OK;
}

static lca_status multiply_scores(lca_context *ctx, arena *memory, const sample *rows,
                                  const uncertainty *u, matrix *out) {
    TRY(score_covariance(ctx, memory, rows, (mixture_stack){{&u->at}, 1}, out));
    return inverse_apply(ctx, &u->of_information, *out);
}

lca_status uncertainty_find_covariance(lca_context *ctx, arena *memory, const sample *robust,
                                       uncertainty *u) {
    const size_t components = u->at.d.m->components;
    ALLOCATE(ctx, memory, u->covariance, components);
    for (size_t j = 0; j < components; j++) {
        const size_t count = component_coordinates(&u->at, j);
        TRY(matrix_create(ctx, memory, count, count, &u->covariance[j]));
    }
    if (robust == NULL)
        return inverse_add_blocks(ctx, &u->of_information, u->covariance);
    SCRATCH(scratch);
    matrix half, sandwich;
    TRY(multiply_scores(ctx, &scratch, robust, u, &half));
    TRY(matrix_create(ctx, &scratch, half.rows, half.rows, &sandwich));
    matrix_transpose(sandwich, half);
    TRY(inverse_apply(ctx, &u->of_information, sandwich));
    for (size_t j = 0; j < components; j++)
        matrix_copy(u->covariance[j], component_block(&u->at, j, sandwich));
    return LCA_OK;
}

lca_status uncertainty_design_trace(lca_context *ctx, const sample *rows, const uncertainty *u,
                                    double *out) {
    SCRATCH(scratch);
    matrix effects;
    TRY(multiply_scores(ctx, &scratch, rows, u, &effects));
    *out = u->singular ? NAN : 0;
    for (size_t i = 0; i < effects.rows; i++)
        *out += AT(effects, i, i);
    return LCA_OK;
}
