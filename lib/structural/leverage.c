#include "structural/leverage.h"

static double share_of_arm(const leverage *l, size_t row) {
    const size_t arm = question_arm(l->fit->q, row);
    const double weight = l->units->cluster != NULL
                              ? AT(l->cluster_weight, (size_t)l->units->cluster[row], arm)
                              : l->fit->weight[row] / sample_frequency(l->units, row);
    return weight / AT(l->fit->of_arm, arm, ARM_WEIGHT);
}

double leverage_inflation(const leverage *l, size_t row) {
    return l->fit->weight[row] > 0 ? 1 / (1 - fmin(share_of_arm(l, row), 0.75)) : 1;
}

lca_status leverage_create(lca_context *ctx, arena *memory, const structure *fit,
                           const sample *units, leverage *out) {
    const size_t arms = fit->q->arms;
    *out = (leverage){.fit = fit, .units = units};
    TRY(matrix_create(ctx, memory, units->clusters, arms, &out->cluster_weight));
    for (size_t row = 0; units->cluster != NULL && row < units->rows; row++)
        if (fit->weight[row] > 0)
            AT(out->cluster_weight, (size_t)units->cluster[row], question_arm(fit->q, row)) +=
                fit->weight[row];

    double squares = 0, fourths = 0;
    for (size_t g = 0; g < units->clusters; g++) {
        double square = 0;
        for (size_t arm = 0; arm < arms; arm++)
            square += pow(AT(out->cluster_weight, g, arm) / AT(fit->of_arm, arm, ARM_WEIGHT), 2);
        squares += square;
        fourths += square * square;
    }
    for (size_t arm = 0; units->cluster == NULL && arm < arms; arm++) {
        const double *sums = ROW(fit->of_arm, arm);
        squares += sums[ARM_SQUARES] / pow(sums[ARM_WEIGHT], 2);
        fourths += sums[ARM_FOURTH_POWERS] / pow(sums[ARM_WEIGHT], 4);
    }
    /* The squares of normal influences vary twice as much as those of a person's pull on a
     * probability, which is bounded: its kurtosis is near 2, not 3. */
    const bool bounded =
        units->cluster == NULL && fit->q->kind != ASK_REGRESSION && means_are_probabilities(fit->q);
    const double count = (bounded ? 2 : 1) * squares * squares / fourths;
    out->df = fmax(fmin(count, fit->q->rows.size) - 1, 1);
    return LCA_OK;
}
