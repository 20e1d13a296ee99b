#include "propensity/overview.h"

#include "numeric/extremes.h"

/* A score is poor below this times its arm's share of the sample. */
static const double POOR_SCORE = 0.05;

typedef struct survey {
    const propensity *p;
    overview *out;
    double poor_score[MOST_ARMS]; /* 0 for an arm that the estimand needs no counterpart in */
} survey;

/* The rows of one arm within a tile. */
typedef struct stretch {
    const score_tile *tile;
    size_t arm;
    const uint16_t *first, *end; /* their positions */
} stretch;

static void add_weights(const survey *s, stretch of, arm_summary *into) {
    const propensity *p = s->p;
    arm_summary sum = *into;
    double largest = 0, heaviest = 0;
    for (const uint16_t *at = of.first; at < of.end; at++) {
        const size_t i = *at, row = of.tile->rows[i];
        const double people = sample_frequency(&p->rows, row), sampled = p->rows.weight[row];
        const double each_sampled = p->rows.frequency != NULL ? sampled / people : sampled;
        const double each = each_sampled * p->weight[row];
        const double trimmed = people * (p->rows.left_out[row] == TRIMMED);
        const double kept = people * (sampled > 0);
        sum.people += kept;
        sum.trimmed += trimmed;
        sum.unmatched += people - kept - trimmed;
        sum.weight += people * each;
        sum.squared_weight += people * each * each;
        sum.sample_weight += sampled;
        sum.squared_sample_weight += sampled * each_sampled;
        largest = larger(p->weight[row], largest);
        heaviest = larger(each, heaviest);
    }
    *into = sum;
    extreme_raise(&s->out->extremes[of.arm].largest_weight, largest);
    extreme_raise(&s->out->extremes[of.arm].heaviest, heaviest);
}

static void add_histogram(const propensity *p, stretch of, const double *score,
                          score_histogram *into) {
    for (const uint16_t *at = of.first; at < of.end; at++) {
        const size_t i = *at, row = of.tile->rows[i];
        const int bin = (int)smaller(score[i] * SCORE_BINS, SCORE_BINS - 1);
        into->before[bin] += sample_frequency(&p->fitted, row);
        into->after[bin] += p->rows.weight[row] * p->weight[row];
    }
}

/* With two arms, the range is that of the treatment's score; with more, of the row's own arm's. */
static void add_scores(const survey *s, stretch of, arm_summary *into) {
    const propensity *p = s->p;
    const matrix score = of.tile->score;
    const double *shown = ROW(score, score.rows == 2 ? 1 : of.arm);
    double lowest = 1, highest = 0;
    for (const uint16_t *at = of.first; at < of.end; at++) {
        const size_t i = *at, row = of.tile->rows[i];
        const double absent = p->rows.weight[row] == 0;
        bool poor = false;
        for (size_t arm = 0; arm < score.rows; arm++)
            poor |= AT(score, arm, i) < s->poor_score[arm];
        if (poor && propensity_population_weight(p, row) > 0)
            into->poorly_overlapping += sample_frequency(&p->rows, row);
        lowest = smaller(shown[i] + absent, lowest);
        highest = larger(shown[i] - absent, highest);
    }
    extreme_lower(&s->out->extremes[of.arm].lowest_score, lowest);
    extreme_raise(&s->out->extremes[of.arm].highest_score, highest);
}

static score_histogram *histograms_in(const propensity *p, double *sums) {
    return (score_histogram *)((arm_summary *)sums + p->arms.levels);
}

static lca_status add_rows(lca_context *ctx, void *shared, size_t first, size_t end, double *sums) {
    const survey *s = shared;
    const propensity *p = s->p;
    const size_t arms = p->arms.levels;
    SCRATCH(scratch);
    score_tile tile;
    arm_order order;
    TRY(score_tile_create(ctx, &scratch, p, end - first, &tile));
    while (score_tile_next(p, &first, end, &tile)) {
        order_by_arm(&p->arms, tile.rows, tile.count, &order);
        for (size_t arm = 0; arm < arms; arm++) {
            const stretch of = {&tile, arm, order.position + order.start[arm],
                                order.position + order.start[arm + 1]};
            add_weights(s, of, (arm_summary *)sums + arm);
            if (!has_scores(p))
                continue;
            add_scores(s, of, (arm_summary *)sums + arm);
            for (size_t scored = first_charted_score(p); scored < arms; scored++)
                add_histogram(p, of, ROW(tile.score, scored),
                              histograms_in(p, sums) + arm * arms + scored);
        }
    }
    return checkpoint(ctx);
}

lca_status overview_create(lca_context *ctx, arena *memory, const propensity *p, overview *out) {
    const size_t arms = p->arms.levels;
    const size_t width =
        arms * (sizeof(arm_summary) + arms * sizeof(score_histogram)) / sizeof(double);
    survey s = {.p = p, .out = out};
    double *sums;
    ALLOCATE(ctx, memory, sums, width);
    *out = (overview){.arm = (arm_summary *)sums, .histogram = histograms_in(p, sums)};
    if (has_scores(p))
        TRY(arm_totals(ctx, &p->arms, &p->fitted, s.poor_score));
    for (size_t arm = 0; arm < arms; arm++) {
        s.poor_score[arm] *=
            p->target == ESTIMAND_ATE || arm == 0 ? POOR_SCORE / p->fitted.size : 0;
        out->extremes[arm].lowest_score = has_scores(p) ? 1 : NAN;
        out->extremes[arm].highest_score = has_scores(p) ? 0 : NAN;
    }
    return parallel_sum(ctx, p->fitted.rows, width, add_rows, &s, sums);
}
