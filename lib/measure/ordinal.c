/* The restricted adjacent-category logit: log P(r | k) = intercept_r + effect_k * score_r - const.
 * The parameters are the intercepts after the first and the effects after the first, for scores
 * that start at 0 and span 1. */
#include "base/limits.h"
#include "measure/family.h"
#include "numeric/vector.h"

#include <math.h>
#include <string.h>

/* Keeps the M step's logits finite. */
#define TRACE 1e-8

enum { MOST_SHIFTS = 8 };

static size_t parameter_count(const component *c) {
    return item_free_parameters(c->item, c->classes);
}

static double score_span(const component *c) {
    return c->item->value[c->features - 1] - c->item->value[0];
}

static double score_of(const component *c, size_t r) {
    return (c->item->value[r] - c->item->value[0]) / score_span(c);
}

static size_t effect_index(const component *c, size_t k) {
    return c->features - 1 + k - 1;
}

static double intercept_of(piece p, size_t r) {
    return r > 0 ? p.x[r - 1] : 0;
}

static double effect_of(piece p, size_t k) {
    return k > 0 ? p.x[effect_index(p.of, k)] : 0;
}

static void draw(const component *c, const double *totals, random_stream *stream, double *x) {
    const double spread = 1.5 * sqrt((double)c->features);
    const double first = stream != NULL ? spread * (random_uniform(stream) - 0.5) : 0;
    for (size_t r = 1; r < c->features; r++)
        x[r - 1] = log((totals[r] + 1e-9) / (totals[0] + 1e-9)) + first * score_of(c, r);
    for (size_t k = 1; k < c->classes; k++)
        x[effect_index(c, k)] =
            stream != NULL ? spread * (random_uniform(stream) - 0.5) - first : 0;
}

static void fill_table(piece p) {
    const size_t classes = p.of->classes;
    double effect[MOST_CLASSES], top[MOST_CLASSES], sum[MOST_CLASSES];
    for (size_t k = 0; k < classes; k++) {
        effect[k] = effect_of(p, k);
        top[k] = sum[k] = 0;
    }
    matrix_zero((matrix){p.table.at, p.table.rows, p.table.stride, p.table.stride});
    for (size_t r = 1; r < p.table.rows; r++) {
        const double intercept = intercept_of(p, r), score = score_of(p.of, r);
        double *logit = ROW(p.table, r);
        for (size_t k = 0; k < classes; k++) {
            logit[k] = intercept + effect[k] * score;
            top[k] = logit[k] > top[k] ? logit[k] : top[k];
        }
    }
    for (size_t r = 0; r < p.table.rows; r++)
        add_scaled(ROW(p.table, r), -1, top, classes);
    vector_exp(p.table.at, p.table.rows * p.table.stride);
    for (size_t r = 0; r < p.table.rows; r++)
        add_scaled(sum, 1, ROW(p.table, r), classes);
    for (size_t r = 0; r < p.table.rows; r++)
        for (size_t k = 0; k < classes; k++)
            AT(p.table, r, k) = AT(p.table, r, k) / sum[k] + SMALLEST_PROBABILITY;
}

static double class_size(piece p, size_t k) {
    double size = 0;
    for (size_t r = 0; r < p.counts.rows; r++)
        size += AT(p.counts, r, k);
    return size;
}

static double mean_score(piece p, size_t k) {
    double mean = 0;
    for (size_t r = 1; r < p.table.rows; r++)
        mean += AT(p.table, r, k) * score_of(p.of, r);
    return mean;
}

static void gradient(piece p, double *out, double *scale) {
    (void)scale;
    double size[MOST_CLASSES];
    memset(out, 0, p.of->parameters * sizeof *out);
    for (size_t k = 0; k < p.of->classes; k++)
        size[k] = class_size(p, k);
    for (size_t r = 1; r < p.table.rows; r++) {
        const double score = score_of(p.of, r);
        for (size_t k = 0; k < p.of->classes; k++) {
            const double residual = AT(p.counts, r, k) - size[k] * AT(p.table, r, k);
            out[r - 1] += residual;
            if (k > 0)
                out[effect_index(p.of, k)] += residual * score;
        }
    }
}

/* The mean score as a logit, which is nearly linear in the effect even where one level has all the
 * weight; and its slope. */
typedef struct location {
    double odds, slope;
} location;

static location locate(const double *weight, const double *score, size_t levels) {
    double below = 0, above = 0, between = 0;
    for (size_t r = 0; r < levels; r++) {
        below += weight[r] * (1 - score[r]);
        above += weight[r] * score[r];
        between += weight[r] * score[r] * (1 - score[r]);
    }
    return (location){above / below, 1 - between / above - between / below};
}

/* The change of effect that brings `weight`, which it uses up, to these odds: Newton's method, with
 * steps that halve whenever they turn back. */
static double shift_to(double odds, double *weight, const double *score, size_t levels) {
    double shift = 0, step = 0, longest = 30;
    for (size_t i = 0; i < MOST_SHIFTS; i++) {
        const location now = locate(weight, score, levels);
        const double wanted = log(odds / now.odds) / fmax(now.slope, 1e-3);
        longest = wanted * step < 0 ? fabs(step) / 2 : longest;
        step = fmax(fmin(wanted, longest), -longest);
        shift += step;
        if (fabs(step) < 1.5)
            break;
        for (size_t r = 1; r < levels; r++)
            weight[r] *= exp(step * score[r]);
    }
    return shift;
}

/* There is no closed form. One cycle of iterative scaling fits the intercepts to the totals of the
 * levels, and then each effect to its class's mean score. */
static void maximise(piece p, double *x) {
    const size_t levels = p.table.rows, classes = p.of->classes;
    double size[MOST_CLASSES], score[MOST_LEVELS], ratio[MOST_LEVELS], weight[MOST_LEVELS];
    for (size_t k = 0; k < classes; k++)
        size[k] = class_size(p, k);
    for (size_t r = 0; r < levels; r++) {
        double observed = TRACE;
        for (size_t k = 0; k < classes; k++)
            observed += AT(p.counts, r, k);
        ratio[r] = observed / (TRACE + dot(ROW(p.table, r), size, classes));
        score[r] = score_of(p.of, r);
    }
    double first = 0;
    for (size_t k = 0; k < classes; k++) {
        for (size_t r = 0; r < levels; r++)
            weight[r] = AT(p.counts, r, k) + TRACE * (size[k] + TRACE);
        const double odds = locate(weight, score, levels).odds;
        for (size_t r = 0; r < levels; r++)
            weight[r] = AT(p.table, r, k) * ratio[r];
        const double shift = shift_to(odds, weight, score, levels);
        if (k == 0)
            first = shift;
        else
            x[effect_index(p.of, k)] = effect_of(p, k) + shift - first;
    }
    for (size_t r = 1; r < levels; r++)
        x[r - 1] = intercept_of(p, r) + log(ratio[r] / ratio[0]) + first * score[r];
}

static void add_information(piece p, matrix information) {
    const size_t levels = p.table.rows;
    double probability[MOST_LEVELS];
    for (size_t k = 0; k < p.of->classes; k++) {
        const double size = class_size(p, k), mean = mean_score(p, k);
        const size_t effect = effect_index(p.of, k);
        for (size_t r = 0; r < levels; r++)
            probability[r] = AT(p.table, r, k);
        for (size_t r = 0; r < levels; r++) {
            const double expected = size * probability[r], deviation = score_of(p.of, r) - mean;
            if (r > 0) {
                AT(information, r - 1, r - 1) += expected;
                add_scaled(ROW(information, r - 1), -expected, probability + 1, levels - 1);
            }
            if (k > 0)
                AT(information, effect, effect) += expected * deviation * deviation;
            if (k > 0 && r > 0) {
                AT(information, r - 1, effect) += expected * deviation;
                AT(information, effect, r - 1) += expected * deviation;
            }
        }
    }
}

static void entry_slopes(piece p, size_t level, size_t k, double *slopes) {
    for (size_t r = 1; r < p.table.rows; r++)
        slopes[r - 1] = (r == level) - AT(p.table, r, k);
    if (k > 0)
        slopes[effect_index(p.of, k)] = score_of(p.of, level) - mean_score(p, k);
}

static void to_natural(piece p, double *natural) {
    for (size_t r = 0; r < p.of->features; r++)
        *natural++ = intercept_of(p, r);
    for (size_t k = 0; k < p.of->classes; k++)
        *natural++ = effect_of(p, k) / score_span(p.of);
}

/* Any intercept and any class may have been the reference. */
static void from_natural(const component *c, const double *natural, double *x) {
    const double *effect = natural + c->features, span = score_span(c);
    for (size_t r = 1; r < c->features; r++)
        x[r - 1] = natural[r] - natural[0] + effect[0] * span * score_of(c, r);
    for (size_t k = 1; k < c->classes; k++)
        x[effect_index(c, k)] = (effect[k] - effect[0]) * span;
}

const family ordinal_family = {
    .parameter_count = parameter_count,
    .draw = draw,
    .fill_table = fill_table,
    .gradient = gradient,
    .maximise = maximise,
    .to_natural = to_natural,
    .from_natural = from_natural,
    .add_information = add_information,
    .entry_slopes = entry_slopes,
};
