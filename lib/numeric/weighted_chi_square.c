/* The tail of a weighted sum of chi-squares, by inverting its moment generating function M:
 *     P(Q > x) = 1 / (2 pi i) * integral of exp(f(s)) ds,   f(s) = log M(s) - s x - log s.
 * Imhof's integral runs straight up and oscillates. This one follows the path of steepest descent
 * from the real saddle point c, f(s(u)) = f(c) - u^2 / 2, on which nothing cancels, so that far
 * tails keep their relative accuracy. f' has no zero off the real line, so the path is smooth. */
#include "numeric/distribution.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MOST_POINTS = 400, MOST_CORRECTIONS = 60 };
static const double SPACING = 0.125;

typedef struct mixture {
    const double *weight;
    size_t count;
    double scale; /* the largest weight in size, by which the weights and x are divided */
    double x;
} mixture;

/* One logarithm serves the whole product. Each factor turns it by less than pi, so its crossings of
 * the negative axis can be counted. */
static double complex exponent(const mixture *q, double complex s) {
    double complex product = 1;
    double log_size = 0, turns = 0;
    for (size_t i = 0; i < q->count; i++) {
        const double complex factor = 1 - 2 * (q->weight[i] / q->scale) * s;
        const bool was_below = signbit(cimag(product));
        product *= factor;
        if (was_below != (bool)signbit(cimag(product)) && was_below == (cimag(factor) < 0) &&
            cimag(factor) != 0)
            turns += was_below ? -1 : 1;
        const double size = fabs(creal(product)) + fabs(cimag(product));
        if (size > 1e4 || size < 1e-4) {
            log_size += log(size);
            product /= size;
        }
    }
    const double complex log_product =
        log_size + log(cabs(product)) + I * (carg(product) + 2 * M_PI * turns);
    return -s * q->x - clog(s) - log_product / 2;
}

/* Far quicker than C's division, which also guards against infinities. */
static double complex reciprocal(double complex z) {
    const double scale = 1 / (fabs(creal(z)) + fabs(cimag(z)));
    z *= scale;
    return conj(z) * (scale / (creal(z) * creal(z) + cimag(z) * cimag(z)));
}

static double complex slope(const mixture *q, double complex s) {
    double complex sum = -q->x - 1 / s;
    for (size_t i = 0; i < q->count; i++) {
        const double weight = q->weight[i] / q->scale;
        sum += weight * reciprocal(1 - 2 * weight * s);
    }
    return sum;
}

/* s^2 f''(s), which cannot overflow. */
static double relative_curvature(const mixture *q, double s) {
    double sum = 1;
    for (size_t i = 0; i < q->count; i++) {
        const double product = q->weight[i] / q->scale * s, ratio = product / (1 - 2 * product);
        sum += 2 * ratio * ratio;
    }
    return sum;
}

/* The slope rises through 0 once between 0 and `high`. */
static double saddle_point(const mixture *q, double high) {
    double low = DBL_MIN;
    for (int step = 0; step < 64; step++) {
        const double middle = sqrt(low) * sqrt(high);
        *(creal(slope(q, middle)) < 0 ? &low : &high) = middle;
    }
    return low;
}

/* Newton's method for f(s) = level, kept above the real line. */
static double complex point_at_level(const mixture *q, double complex s, double level) {
    for (int correction = 0; correction < MOST_CORRECTIONS; correction++) {
        const double complex miss = exponent(q, s) - level;
        double complex step = miss / slope(q, s);
        for (int halving = 0; halving < MOST_CORRECTIONS && cimag(s - step) <= 0; halving++)
            step /= 2;
        s -= step;
        if (cabs(miss) < 1e-8)
            break;
    }
    return s;
}

/* The trapezoid rule in u, whose error falls exponentially with the spacing. */
static double descend_from(const mixture *q, double saddle) {
    const double peak = creal(exponent(q, saddle));
    if (peak + log(saddle) < log(DBL_TRUE_MIN)) /* Chernoff's bound */
        return 0;
    double complex s = saddle, velocity = I * saddle / sqrt(relative_curvature(q, saddle));
    double sum = cimag(velocity) / 2;
    for (int point = 1; point < MOST_POINTS; point++) {
        const double u = point * SPACING;
        double complex guess = s + SPACING * velocity;
        if (cimag(guess) <= 0)
            guess = s;
        s = point_at_level(q, guess, peak - u * u / 2);
        velocity = -u / slope(q, s);
        sum += exp(-u * u / 2) * cimag(velocity);
        if (exp(-u * u / 2) * cabs(velocity) < 1e-14 * sum)
            break;
    }
    const double tail = exp(peak + log(sum * SPACING / M_PI));
    return tail > 1 ? 1 : tail;
}

double weighted_chi_square_above(double x, const double *weight, size_t count) {
    double highest = 0, lowest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(weight[i]))
            return NAN;
        highest = fmax(highest, weight[i]);
        lowest = fmin(lowest, weight[i]);
    }
    if (isnan(x))
        return NAN;
    if (highest == 0 && x >= 0)
        return 0;
    if (lowest == 0 && x <= 0)
        return 1;
    const double scale = fmax(highest, -lowest);
    const mixture q = {weight, count, scale, x / scale};
    if (fabs(q.x) > 1e4 + 10 * (double)count) /* the smaller tail underflows */
        return x < 0;
    const double limit = highest > 0 ? scale / (2 * highest) : ((double)count + 2) / -q.x;
    return descend_from(&q, saddle_point(&q, fmin(limit, DBL_MAX)));
}
