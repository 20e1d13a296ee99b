#include "numeric/kernels/rows.h"

#include "base/size.h"
#include "numeric/kernels/lanes.h"

/* Entries this far below the top count as 0, which also keeps subnormals out. */
#define NEGLIGIBLE_LOG (-600)

/* Leaves each entry's distance below the row's highest, and gives that. */
INLINE double lower_to_zero(double *row, size_t columns, size_t stride) {
    const quad lane = {0, 1, 2, 3}, nothing = quad_of(-1e200);
    quad highest = nothing;
    for (size_t k = 0; k < stride; k += 4) {
        const quad_mask used = lane + (double)k < (double)columns;
        QUAD(row + k) = (quad)(((quad_mask)QUAD(row + k) & used) | ((quad_mask)nothing & ~used));
        highest = quad_max(highest, QUAD(row + k));
    }
    highest = quad_max(highest, (quad){highest[2], highest[3], highest[0], highest[1]});
    highest = quad_max(highest, (quad){highest[1], highest[0], highest[3], highest[2]});
    for (size_t k = 0; k < stride; k += 4)
        QUAD(row + k) -= highest;
    return highest[0];
}

INLINE quad partial_sum(const double *row, size_t stride) {
    quad sum = QUAD(row);
    for (size_t k = 4; k < stride; k += 4)
        sum += QUAD(row + k);
    return sum;
}

/* In three sweeps, so that the exponentials of different rows overlap. */
INLINE void normalise(matrix rows, size_t stride, double *total, double *log_scale) {
    for (size_t i = 0; i < rows.rows; i++)
        log_scale[i] = lower_to_zero(rows.at + i * stride, rows.columns, stride);
    for (double *at = rows.at; at < rows.at + rows.rows * stride; at += 4) {
        const quad power = quad_exp(quad_max(quad_of(NEGLIGIBLE_LOG), QUAD(at)));
        QUAD(at) = (quad)((quad_mask)power & ~(QUAD(at) < NEGLIGIBLE_LOG));
    }
    for (size_t i = 0; i < rows.rows; i += 4) {
        double *four = rows.at + i * stride;
        quad sum[4];
        UNROLLED for (size_t j = 0; j < 4; j++) sum[j] = partial_sum(four + j * stride, stride);
        QUAD(total + i) = SUMS_OF_FOUR(quad, sum[0], sum[1], sum[2], sum[3]);
        const quad inverse = 1 / QUAD(total + i);
        UNROLLED for (size_t j = 0; j < 4; j++) for (size_t k = 0; k < stride; k += 4)
            QUAD(four + j * stride + k) *= inverse[j];
    }
}

void KERNEL(rows_normalise)(matrix rows, double *total, double *log_scale) {
    if (rows.stride == 4)
        normalise(rows, 4, total, log_scale);
    else
        normalise(rows, rows.stride, total, log_scale);
}

void KERNEL(rows_scale)(matrix out, const double *scale, matrix rows) {
    for (size_t i = 0; i < out.rows; i++)
        for (size_t k = 0; scale[i] != 0 && k < out.stride; k += 4)
            QUAD(&AT(out, i, k)) = scale[i] * QUAD(&AT(rows, i, k));
}

enum { SLICE = 256, SUMS = 8 };

/* Up to four cells. What is not kept is not read, as it may be NaN. */
INLINE void store(double *out, size_t count, double keep, quad sum) {
    if (count >= 4 && keep != 0)
        sum += keep * QUAD(out);
    if (count >= 4) {
        QUAD(out) = sum;
        return;
    }
    UNROLLED for (size_t j = 0; j < 3; j++) {
        if (j < count)
            out[j] = keep == 0 ? sum[j] : sum[j] + keep * out[j];
    }
}

/* The next rows of c, as many as there are sums for. Past its end the last is done again. */
INLINE void multiply_rows(matrix c, size_t first, double keep, operand a, const quad *b,
                          size_t depth, size_t vectors) {
    const size_t height = SUMS / vectors;
    const double *row[SUMS];
    quad sum[SUMS];
    UNROLLED for (size_t i = 0; i < height; i++) row[i] =
        a.at + size_min(first + i, c.rows - 1) * a.down;
    UNROLLED for (size_t i = 0; i < SUMS; i++) sum[i] = quad_of(0);
    for (size_t k = 0; k < depth; k++)
        UNROLLED for (size_t i = 0; i < height; i++) UNROLLED for (size_t v = 0; v < vectors; v++)
            sum[i * vectors + v] += row[i][k * a.across] * b[k * vectors + v];
    UNROLLED for (size_t i = 0; i < SUMS; i++) {
        const size_t at = first + i / vectors, column = 4 * (i % vectors);
        if (at < c.rows)
            store(&AT(c, at, column), c.columns - column, keep, sum[i]);
    }
}

INLINE void multiply_slice(matrix c, double keep, double scale, operand a, operand b, size_t depth,
                           size_t vectors) {
    quad packed[SLICE * NARROW_COLUMNS / 4];
    /* Lanes past the last column repeat it, and are never stored. */
    size_t lane[NARROW_COLUMNS];
    for (size_t j = 0; j < NARROW_COLUMNS; j++)
        lane[j] = size_min(j, c.columns - 1) * b.across;
    for (size_t k = 0; k < depth; k++)
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const double *row = b.at + k * b.down;
            const size_t *at = lane + 4 * v;
            packed[k * vectors + v] =
                scale * (quad){row[at[0]], row[at[1]], row[at[2]], row[at[3]]};
        }
    for (size_t first = 0; first < c.rows; first += SUMS / vectors)
        multiply_rows(c, first, keep, a, packed, depth, vectors);
}

void KERNEL(rows_multiply)(matrix c, double keep, double scale, operand a, operand b,
                           size_t depth) {
    for (size_t k = 0; k == 0 || k < depth; k += SLICE) {
        const operand left = {a.at + k * a.across, a.down, a.across};
        const operand right = {b.at + k * b.down, b.down, b.across};
        if (c.columns <= 4)
            multiply_slice(c, k == 0 ? keep : 1, scale, left, right, size_min(SLICE, depth - k), 1);
        else
            multiply_slice(c, k == 0 ? keep : 1, scale, left, right, size_min(SLICE, depth - k), 2);
    }
}
