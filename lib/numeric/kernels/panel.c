#include "numeric/panel.h"

#include "numeric/glm_likelihood.h"
#include "numeric/kernels/lanes.h"

/* Four values, or the `left` that remain and then zeros. */
INLINE quad read_up_to(const double *at, size_t left) {
    if (left >= 4)
        return QUAD(at);
    return (quad){at[0], left > 1 ? at[1] : 0, left > 2 ? at[2] : 0, 0};
}

INLINE void write_up_to(double *at, size_t left, quad values) {
    if (left >= 4)
        QUAD(at) = values;
    else
        for (size_t i = 0; i < left; i++)
            at[i] = values[i];
}

void KERNEL(panel_combine)(double *out, matrix x, const double *coefficient) {
    size_t i = 0;
    for (; i + 16 <= x.columns; i += 16) {
        quad sum[4] = {{0}};
        for (size_t j = 0; j < x.rows; j++)
            for (size_t part = 0; part < 4; part++)
                sum[part] += coefficient[j] * QUAD(&AT(x, j, i + 4 * part));
        for (size_t part = 0; part < 4; part++)
            QUAD(out + i + 4 * part) = sum[part];
    }
    for (; i < x.columns; i += 4) {
        quad sum = {0};
        for (size_t j = 0; j < x.rows; j++)
            sum += coefficient[j] * read_up_to(&AT(x, j, i), x.columns - i);
        write_up_to(out + i, x.columns - i, sum);
    }
}

/* ---- Products, in blocks of two rows by four that stay in registers ------------------------ */

typedef struct block {
    const double *a[2], *b[4], *weight;
    quad sum[2][4];
} block;

INLINE void block_step(block *k, bool weighted, size_t i, size_t left) {
    quad a[2] = {read_up_to(k->a[0] + i, left), read_up_to(k->a[1] + i, left)};
    for (size_t r = 0; weighted && r < 2; r++)
        a[r] *= read_up_to(k->weight + i, left);
    for (size_t c = 0; c < 4; c++) {
        const quad b = read_up_to(k->b[c] + i, left);
        k->sum[0][c] += a[0] * b;
        k->sum[1][c] += a[1] * b;
    }
}

/* A block that overhangs the last row repeats it. */
INLINE void block_sum(matrix a, size_t row, matrix b, size_t other, bool weighted,
                      const double *weight, quad out[2]) {
    block k = {.weight = weight};
    for (size_t r = 0; r < 2; r++)
        k.a[r] = ROW(a, size_min(row + r, a.rows - 1));
    for (size_t c = 0; c < 4; c++)
        k.b[c] = ROW(b, size_min(other + c, b.rows - 1));
    size_t i = 0;
    for (; i + 4 <= a.columns; i += 4)
        block_step(&k, weighted, i, 4);
    if (i < a.columns)
        block_step(&k, weighted, i, a.columns - i);
    for (size_t r = 0; r < 2; r++)
        out[r] = SUMS_OF_FOUR(quad, k.sum[r][0], k.sum[r][1], k.sum[r][2], k.sum[r][3]);
}

void KERNEL(panel_add_products)(matrix sums, matrix a, matrix b) {
    for (size_t other = 0; other < b.rows; other += 4)
        for (size_t row = 0; row < a.rows; row += 2) {
            quad sum[2];
            block_sum(a, row, b, other, false, NULL, sum);
            for (size_t r = row; r < size_min(row + 2, a.rows); r++)
                for (size_t c = other; c < size_min(other + 4, b.rows); c++)
                    AT(sums, r, c) += sum[r - row][c - other];
        }
}

void KERNEL(panel_add_squares)(matrix sums, matrix x, const double *weight) {
    for (size_t other = 0; other < x.rows; other += 4)
        for (size_t row = other; row < x.rows; row += 2) {
            quad sum[2];
            block_sum(x, row, x, other, true, weight, sum);
            for (size_t r = row; r < size_min(row + 2, x.rows); r++)
                for (size_t c = other; c < size_min(other + 4, r + 1); c++)
                    AT(sums, c, r) = AT(sums, r, c) += sum[r - row][c - other];
        }
}

/* ---- The logit ----------------------------------------------------------------------------- */

INLINE quad pick(quad_mask which, quad yes, quad no) {
    return (quad)(((quad_mask)yes & which) | ((quad_mask)no & ~which));
}

/* The odds of the rarer category, which keep both probabilities exact. */
INLINE void rarer_odds(const double *linear, size_t count, quad *odds) {
    for (size_t i = 0; i < count; i += 4) {
        const quad value = read_up_to(linear + i, count - i);
        odds[i / 4] = quad_exp(-quad_max(value, -value));
    }
}

void KERNEL(logit_probabilities)(matrix out) {
    quad odds[TILE_ROWS / 4];
    rarer_odds(ROW(out, 1), out.columns, odds);
    for (size_t i = 0; i < out.columns; i += 4) {
        const size_t left = out.columns - i;
        const quad_mask negative = read_up_to(&AT(out, 1, i), left) < 0;
        const quad likelier = 1 / (1 + odds[i / 4]), rarer = odds[i / 4] * likelier;
        write_up_to(&AT(out, 0, i), left, pick(negative, likelier, rarer));
        write_up_to(&AT(out, 1, i), left, pick(negative, rarer, likelier));
    }
}

/* Under equal weights the logarithms add up to that of a product, whose factors exceed a half. */
double KERNEL(logit_terms)(glm_tile tile, const double *linear, bool equal_weights,
                           binary_terms *out) {
    const size_t count = tile.x.columns;
    quad odds[TILE_ROWS / 4], loglik = {0}, product = quad_of(1);
    rarer_odds(linear, count, odds);
    for (size_t i = 0; i < count; i++)
        out->residual[i] = 2 * tile.category[i] - 1;
    for (size_t i = 0; i < count; i += 4) {
        const size_t left = count - i;
        const quad sign = read_up_to(out->residual + i, left);
        const quad weight = read_up_to(tile.weight + i, left);
        const quad margin = sign * read_up_to(linear + i, left);
        const quad likelier = 1 / (1 + odds[i / 4]), rarer = odds[i / 4] * likelier;
        QUAD(out->residual + i) = weight * sign * pick(margin < 0, likelier, rarer);
        QUAD(out->curvature + i) = weight * rarer * likelier;
        loglik -= weight * quad_max(quad_of(0), -margin);
        odds[i / 4] = pick(weight > 0, likelier, quad_of(1));
        product *= odds[i / 4];
    }
    if (equal_weights)
        return quad_sum(loglik + tile.weight[0] * quad_log(product));
    for (size_t i = 0; i < count; i += 4)
        loglik += read_up_to(tile.weight + i, count - i) * quad_log(odds[i / 4]);
    return quad_sum(loglik);
}
