#include "structural/support.h"

#include "base/parallel.h"
#include "numeric/linear.h"
#include "numeric/solver.h"
#include "numeric/tile.h"

/* In standard deviations. A logit levels off, so a far value weighs less than in least squares. */
#define FARTHEST_IN_LOGIT 3

/* Effective numbers that round to under 10, and to under 5. */
#define FEW_PEOPLE 9.5
#define FEW_CLUSTERS 4.5

/* Kish's effective number of clusters, by their masses in column j. */
static double count_units(matrix mass, size_t j) {
    double sum = 0, squares = 0;
    for (size_t g = 0; g < mass.rows; g++) {
        sum += AT(mass, g, j);
        squares += pow(AT(mass, g, j), 2);
    }
    return sum * sum / squares;
}

static lca_status weigh_clusters(lca_context *ctx, const structure *fit, size_t arm, matrix mass) {
    const sample *s = &fit->q->rows;
    SCRATCH(scratch);
    matrix posterior;
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, mass.columns, &posterior));
    matrix_zero(mass);
    for (size_t next = 0, count = 0; (count = take_rows(fit->weight, &next, s->rows, rows)) > 0;) {
        posterior.rows = 0;
        for (size_t i = 0; i < count; i++)
            if (question_arm(fit->q, rows[i]) == arm)
                rows[posterior.rows++] = rows[i];
        if (posterior.rows > 0)
            TRY(classification_posteriors(ctx, fit->classes, rows, posterior));
        for (size_t i = 0; i < posterior.rows; i++)
            add_scaled(ROW(mass, (size_t)s->cluster[rows[i]]), fit->weight[rows[i]],
                       ROW(posterior, i), mass.columns);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status count_cells(lca_context *ctx, const targets *t, matrix out) {
    const sample *s = &t->fit->q->rows;
    SCRATCH(scratch);
    matrix mass;
    TRY(matrix_create(ctx, &scratch, s->clusters, out.columns, &mass));
    for (size_t arm = 0; arm < out.rows; arm++) {
        if (s->cluster != NULL)
            TRY(weigh_clusters(ctx, t->fit, arm, mass));
        for (size_t k = 0; k < out.columns; k++) {
            const double people = effective_size(t->fit, arm) * AT(t->share, arm, k);
            AT(out, arm, k) = s->cluster != NULL ? fmin(people, count_units(mass, k)) : people;
        }
    }
    return LCA_OK;
}

/* A unit's mass in a column is its part of the variance of that least-squares coefficient. */
typedef struct column_job {
    const structure *fit;
    bool cuts;      /* far values */
    matrix inverse; /* of the design's weighted products */
    matrix mass;    /* clusters x columns */
} column_job;

static void fill_design(const column_job *job, const uint32_t *rows, matrix x) {
    design_fill(&job->fit->q->covariates, rows, x);
    for (size_t i = 0; job->cuts && i < x.rows * x.columns; i++)
        x.at[i] =
            fabs(x.at[i]) > FARTHEST_IN_LOGIT ? copysign(FARTHEST_IN_LOGIT, x.at[i]) : x.at[i];
}

static lca_status sum_products(lca_context *ctx, void *shared, size_t first, size_t end,
                               double *sums) {
    const column_job *job = shared;
    const structure *fit = job->fit;
    const size_t width = fit->q->covariates.columns;
    SCRATCH(scratch);
    matrix x, weighted;
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, width, &x));
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, width, &weighted));
    while ((x.rows = weighted.rows = take_rows(fit->weight, &first, end, rows)) > 0) {
        fill_design(job, rows, x);
        for (size_t i = 0; i < x.rows; i++)
            for (size_t j = 0; j < width; j++)
                AT(weighted, i, j) = fit->weight[rows[i]] * AT(x, i, j);
        add_symmetric_product(matrix_of(sums, width, width), weighted, x);
    }
    return checkpoint(ctx);
}

/* People's masses and then their squares go to `sums`, and clusters' masses to the job. */
static lca_status sum_masses(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    const column_job *job = shared;
    const structure *fit = job->fit;
    const sample *s = &fit->q->rows;
    const size_t width = job->inverse.rows;
    SCRATCH(scratch);
    matrix x, pull;
    uint32_t rows[TILE_ROWS];
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, width, &x));
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, width, &pull));
    while ((x.rows = pull.rows = take_rows(fit->weight, &first, end, rows)) > 0) {
        fill_design(job, rows, x);
        multiply(pull, 0, 1, x, AS_IS, job->inverse, TRANSPOSED);
        for (size_t i = 0; i < x.rows; i++) {
            const double people = sample_frequency(s, rows[i]);
            const double each = fit->weight[rows[i]] / people;
            for (size_t j = 0; j < width; j++) {
                const double mass = each * each * AT(pull, i, j) * AT(pull, i, j);
                if (s->cluster != NULL)
                    AT(job->mass, (size_t)s->cluster[rows[i]], j) += people * mass;
                sums[j] += people * mass;
                sums[width + j] += people * mass * mass;
            }
        }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status invert_products(lca_context *ctx, column_job *job) {
    const size_t width = job->inverse.rows;
    SCRATCH(scratch);
    matrix products;
    solver factored;
    TRY(matrix_create(ctx, &scratch, width, width, &products));
    TRY(parallel_sum(ctx, job->fit->q->rows.rows, width * width, sum_products, job, products.at));
    TRY(solver_create(ctx, &scratch, products, &factored));
    matrix_zero(job->inverse);
    for (size_t j = 0; j < width; j++)
        AT(job->inverse, j, j) = 1;
    return solver_apply(ctx, &factored, job->inverse);
}

static lca_status count_columns(lca_context *ctx, const structure *fit, support *out) {
    const sample *s = &fit->q->rows;
    const size_t width = fit->q->covariates.columns;
    SCRATCH(scratch);
    column_job job = {.fit = fit};
    double *sums = NULL;
    ALLOCATE(ctx, &scratch, sums, 2 * width);
    TRY(matrix_create(ctx, &scratch, width, width, &job.inverse));
    TRY(matrix_create(ctx, &scratch, s->clusters, width, &job.mass));
    TRY(invert_products(ctx, &job));
    for (size_t j = 0; j < width; j++)
        out->of_one_event[j] = AT(job.inverse, j, j);
    job.cuts = means_are_probabilities(fit->q);
    if (job.cuts)
        TRY(invert_products(ctx, &job));
    /* A cluster's rows may lie in any chunk, so one thread sums them. */
    TRY(s->cluster != NULL ? sum_masses(ctx, &job, 0, s->rows, sums)
                           : parallel_sum(ctx, s->rows, 2 * width, sum_masses, &job, sums));
    for (size_t j = 0; j < width; j++) {
        const double people = sums[j] * sums[j] / sums[width + j];
        out->of_column[j] = s->cluster != NULL ? count_units(job.mass, j) : people;
        out->of_one_event[j] *= people;
    }
    return LCA_OK;
}

lca_status support_find(lca_context *ctx, arena *memory, const targets *t, support *out) {
    const question *q = t->fit->q;
    *out = (support){0};
    if (q->kind == ASK_OUTCOME) {
        TRY(matrix_create(ctx, memory, q->arms, t->layout.classes, &out->of_cell));
        TRY(count_cells(ctx, t, out->of_cell));
    }
    if (t->layout.coefficient_rows == 0)
        return LCA_OK;
    ALLOCATE(ctx, memory, out->of_column, q->covariates.columns);
    ALLOCATE(ctx, memory, out->of_one_event, q->covariates.columns);
    return count_columns(ctx, t->fit, out);
}

void support_report(const support *s, const question *q, lca_result *result) {
    const bool clustered = q->rows.cluster != NULL;
    const char *units = clustered ? "clusters" : "people";
    /* A person's pull on a probability is bounded, and its intervals hold with fewer. The degrees
     * of freedom allow for a sample with few clusters, but not for a part with fewer still. */
    const double few = clustered                    ? FEW_CLUSTERS
                       : means_are_probabilities(q) ? FEWEST_UNITS
                                                    : FEW_PEOPLE;
    for (size_t arm = 0; arm < s->of_cell.rows; arm++)
        for (size_t k = 0; k < s->of_cell.columns; k++) {
            const double count = AT(s->of_cell, arm, k);
            if (count >= 0.5 && count < few)
                result_warn(result, "few-units",
                            "The outcome of class %zu%s%s%s rests on the equivalent of %.1f %s, "
                            "too few for a reliable standard error.",
                            k + 1, q->weights != NULL ? " in arm '" : "",
                            q->weights != NULL ? q->weights->arms.label[arm] : "",
                            q->weights != NULL ? "'" : "", count, units);
        }
    for (size_t j = 1; s->of_column != NULL && j < q->covariates.columns; j++)
        if (s->of_column[j] < few)
            result_warn(result, "few-units",
                        "The coefficient of '%s' rests on the equivalent of %.1f %s, too few for a "
                        "reliable standard error. Merge rare levels, or transform a skewed number.",
                        q->covariates.column[j].name, s->of_column[j], units);
}
