#include "measure/slope_products.h"

#include "base/parallel.h"

typedef struct product_job {
    mixture_stack stack;
    const pair_tables *tables;
    cell_reader read;
    matrix half;
} product_job;

/* Where a mixture's classes and coordinates start in the stack. */
static size_t first_class(mixture_stack s, size_t which) {
    return which * s.at[0]->d.m->classes;
}

static size_t first_coordinate(mixture_stack s, size_t which) {
    return which * s.at[0]->count;
}

/* `right` becomes C J, transposed, summed over the features up to f. Feature f itself counts half,
 * as the transpose brings it again. */
static void multiply_right(const product_job *job, size_t f, matrix c, matrix right) {
    const mixture_stack stack = job->stack;
    matrix_zero(right);
    for (size_t g = 0; g <= f; g++) {
        job->read(pair_cell(job->tables, f, g), c);
        for (size_t which = 0; which < stack.mixtures; which++)
            EACH_SLOPE(s, stack.at[which], g) {
                add_scaled(ROW(right, first_coordinate(stack, which) + s->coordinate),
                           g == f ? s->value / 2 : s->value,
                           ROW(c, first_class(stack, which) + s->k), c.columns);
            }
    }
}

/* A column's coordinates are its own, so tasks write to different rows. */
static lca_status add_column(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    const product_job *job = shared;
    const mixture_stack stack = job->stack;
    const pattern_column *own = &stack.at[0]->d.m->data.column[job->tables->columns - 1 - task];
    SCRATCH(scratch);
    matrix c, right, by_class;
    TRY(matrix_create(ctx, &scratch, stack_classes(stack), stack_classes(stack), &c));
    TRY(matrix_create(ctx, &scratch, job->half.columns, c.columns, &right));
    TRY(matrix_create(ctx, &scratch, c.columns, job->half.columns, &by_class));
    for (size_t f = own->first_feature; f < own->first_feature + own->levels; f++) {
        multiply_right(job, f, c, right);
        matrix_transpose(by_class, right);
        for (size_t which = 0; which < stack.mixtures; which++)
            EACH_SLOPE(s, stack.at[which], f) {
                add_scaled(ROW(job->half, first_coordinate(stack, which) + s->coordinate), s->value,
                           ROW(by_class, first_class(stack, which) + s->k), by_class.columns);
            }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status add_slope_products(lca_context *ctx, mixture_stack stack, const pair_tables *tables,
                              cell_reader read, matrix half) {
    product_job job = {stack, tables, read, half};
    return parallel_for(ctx, NULL, tables->columns, add_column, &job);
}
