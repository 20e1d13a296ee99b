#include "structural/row_weights.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "numeric/linear.h"
#include <string.h>

static lca_status multiply_weights(lca_context *ctx, void *shared, size_t first, size_t end,
                                   double *sum) {
    const structure *s = shared;
    double total = 0;
    for (size_t row = first; row < end; row++)
        total += s->weight[row] = s->q->rows.weight[row] * s->q->weights->weight[row];
    *sum = total;
    return checkpoint(ctx);
}

typedef struct tally_job {
    const structure *s;
    double scale; /* still to be applied to the weights */
} tally_job;

static lca_status tally_arms(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    const tally_job *job = shared;
    const question *q = job->s->q;
    double *weight = job->s->weight;
    for (size_t row = first; job->scale != 1 && row < end; row++)
        weight[row] *= job->scale;
    for (size_t row = first; row < end; row++) {
        if (weight[row] == 0)
            continue;
        double *of_arm = sums + question_arm(q, row) * ARM_SUMS;
        const double people = sample_frequency(&q->rows, row), each = weight[row] / people;
        of_arm[ARM_PEOPLE] += people;
        of_arm[ARM_WEIGHT] += weight[row];
        of_arm[ARM_SQUARES] += weight[row] * each;
        of_arm[ARM_FOURTH_POWERS] += weight[row] * each * each * each;
    }
    return checkpoint(ctx);
}

lca_status weigh_rows(lca_context *ctx, arena *memory, structure *s) {
    const question *q = s->q;
    tally_job job = {s, 1};
    s->weight = q->rows.weight;
    if (q->weights != NULL && s->how->weighted) {
        double total = 0;
        ALLOCATE(ctx, memory, s->weight, q->rows.rows);
        TRY(parallel_sum(ctx, q->rows.rows, 1, multiply_weights, s, &total));
        job.scale = q->rows.size / total;
    }
    TRY(matrix_create(ctx, memory, q->arms, ARM_SUMS, &s->of_arm));
    return parallel_sum(ctx, q->rows.rows, q->arms * ARM_SUMS, tally_arms, &job, s->of_arm.at);
}

static lca_status invert_errors(lca_context *ctx, arena *memory, structure *s) {
    const size_t classes = s->classes->classes;
    TRY(matrix_clone(ctx, memory, s->classes->errors, &s->inverse_errors));
    for (size_t first = 0; first < classification_groups(s->classes) * classes; first += classes) {
        const matrix inverse = matrix_rows(s->inverse_errors, first, classes);
        bool singular = false;
        TRY(invert(ctx, inverse, &singular));
        if (singular || !(dot(inverse.at, inverse.at, classes * classes) < 1e16))
            return FAIL(ctx, LCA_ERROR_DATA,
                        "the classification-error matrix is singular: the items do not tell %zu "
                        "classes apart",
                        classes);
    }
    return LCA_OK;
}

/* How much a row counts for each class, or assigned class, per unit of its weight. */
static void assign_row(const structure *s, size_t row, const double *posterior, double *out) {
    const size_t classes = s->classes->classes;
    double assigned[MOST_CLASSES];
    assign(posterior, classes, s->classes->modal, assigned);
    if (s->how->source != BY_INVERSE_ERRORS) {
        memcpy(out, assigned, classes * sizeof *out);
        return;
    }
    const size_t first = classification_stratum(s->classes, row) * classes;
    memset(out, 0, classes * sizeof *out);
    for (size_t a = 0; a < classes; a++)
        add_scaled(out, assigned[a], ROW(s->inverse_errors, first + a), classes);
}

/* The weights of equation 8, for these rows. */
static lca_status add_assignments(lca_context *ctx, const structure *s, const uint32_t *rows,
                                  size_t count, double *sums) {
    const size_t classes = s->m.classes;
    SCRATCH(scratch);
    matrix posterior;
    TRY(matrix_create(ctx, &scratch, count, classes, &posterior));
    TRY(classification_posteriors(ctx, s->classes, rows, posterior));
    for (size_t i = 0; i < count; i++) {
        double assigned[MOST_CLASSES];
        assign_row(s, rows[i], ROW(posterior, i), assigned);
        add_scaled(sums + (size_t)s->m.data.of_row[rows[i]] * classes, s->weight[rows[i]], assigned,
                   classes);
    }
    return checkpoint(ctx);
}

static lca_status assign_rows(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sums) {
    const structure *s = shared;
    uint32_t rows[TILE_ROWS];
    for (size_t count = 0; (count = take_rows(s->weight, &first, end, rows)) > 0;)
        TRY(add_assignments(ctx, s, rows, count, sums));
    return LCA_OK;
}

typedef struct assignment_job {
    const structure *s;
    size_t patterns_each;
} assignment_job;

static lca_status assign_patterns(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    const assignment_job *job = shared;
    const structure *s = job->s;
    uint32_t rows[TILE_ROWS];
    for (size_t row = 0, count = 0; row < s->q->rows.rows; row++) {
        const int32_t pattern = s->m.data.of_row[row];
        rows[count] = (uint32_t)row;
        count += pattern >= 0 && (size_t)pattern - task * job->patterns_each < job->patterns_each;
        if (count == TILE_ROWS || (count > 0 && row + 1 == s->q->rows.rows)) {
            TRY(add_assignments(ctx, s, rows, count, s->m.assigned.at));
            count = 0;
        }
    }
    return LCA_OK;
}

/* While the patterns are few, each chunk of rows can have its own sums. Otherwise each task looks
 * for the rows of its own patterns. */
lca_status sum_assignments(lca_context *ctx, arena *memory, structure *s) {
    enum { PATTERNS_PER_TASK = 1 << 15, MOST_TASKS = 8 };
    const size_t count = s->m.data.count;
    if (s->how->source == BY_INVERSE_ERRORS)
        TRY(invert_errors(ctx, memory, s));
    TRY(matrix_create(ctx, memory, count, s->m.classes, &s->m.assigned));
    if (count <= TILE_ROWS)
        return parallel_sum(ctx, s->q->rows.rows, count * s->m.classes, assign_rows, s,
                            s->m.assigned.at);
    const size_t tasks = size_min(divide_up(count, PATTERNS_PER_TASK), MOST_TASKS);
    return parallel_for(ctx, NULL, tasks, assign_patterns,
                        &(assignment_job){s, divide_up(count, tasks)});
}
