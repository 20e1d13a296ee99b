#include "data/moments.h"

#include "base/parallel.h"

enum { WEIGHT, DEVIATIONS, SQUARES, MISSING, SUMS };

typedef struct deviation_job {
    const sample *rows;
    numeric values;
    double centre;
} deviation_job;

static lca_status sum_deviations(lca_context *ctx, void *shared, size_t first, size_t end,
                                 double *out) {
    const deviation_job job = *(const deviation_job *)shared;
    const double *weight = job.rows->weight;
    double sums[SUMS] = {0};
    for (size_t row = first; row < end; row++) {
        const double deviation = numeric_at(&job.values, row) - job.centre;
        if (weight[row] == 0)
            continue;
        if (isnan(deviation)) {
            sums[MISSING] += sample_frequency(job.rows, row);
            continue;
        }
        sums[WEIGHT] += weight[row];
        sums[DEVIATIONS] += weight[row] * deviation;
        sums[SQUARES] += weight[row] * deviation * deviation;
    }
    for (size_t i = 0; i < SUMS; i++)
        out[i] = sums[i];
    return checkpoint(ctx);
}

/* Taken about one of the values, so that a constant's mean is that constant. */
lca_status numeric_mean(lca_context *ctx, const sample *rows, const numeric *v, column_mean *out) {
    size_t row = 0;
    while (row < rows->rows && (rows->weight[row] == 0 || isnan(numeric_at(v, row))))
        row++;
    deviation_job job = {rows, *v, row < rows->rows ? numeric_at(v, row) : 0};
    double sums[SUMS];
    TRY(parallel_sum(ctx, rows->rows, SUMS, sum_deviations, &job, sums));
    *out = (column_mean){sums[WEIGHT] > 0 ? job.centre + sums[DEVIATIONS] / sums[WEIGHT] : 0,
                         sums[WEIGHT], sums[MISSING]};
    return LCA_OK;
}

lca_status numeric_spread(lca_context *ctx, const sample *rows, const numeric *v, column_mean mean,
                          double *out) {
    deviation_job job = {rows, *v, mean.value};
    double sums[SUMS];
    TRY(parallel_sum(ctx, rows->rows, SUMS, sum_deviations, &job, sums));
    *out = mean.weight > 0 ? sqrt(sums[SQUARES] / mean.weight) : 0;
    return LCA_OK;
}

bool numeric_has_third_value(const sample *rows, const numeric *v) {
    double seen[2] = {NAN, NAN};
    for (size_t row = 0; row < rows->rows; row++) {
        const double value = numeric_at(v, row);
        if (rows->weight[row] == 0 || isnan(value) || value == seen[0] || value == seen[1])
            continue;
        if (!isnan(seen[1]))
            return true;
        seen[isnan(seen[0]) ? 0 : 1] = value;
    }
    return false;
}
