#include "measure/kernels/moments.h"

#include "base/size.h"
#include "numeric/kernels/lanes.h"

enum { AT_ONCE = 4 };

/* `x` where `y` is a number, and else 0. */
INLINE quad unless_gap(quad x, quad y, bool has_gaps) {
    return has_gaps ? (quad)((quad_mask)x & (y >= -INFINITY)) : x;
}

/* Past the end, the last row or item is taken again. */
INLINE void add_rows(matrix y, bool has_gaps, matrix table, matrix out) {
    for (size_t k = 0; k < out.stride; k += 4)
        for (size_t first = 0; first < y.rows; first += AT_ONCE) {
            const double *row[AT_ONCE];
            quad sum[AT_ONCE];
            UNROLLED for (size_t i = 0; i < AT_ONCE; i++) {
                row[i] = ROW(y, size_min(first + i, y.rows - 1));
                sum[i] = QUAD(&AT(out, first + i, k));
            }
            for (size_t j = 0; j < y.columns; j++) {
                const quad constant = QUAD(&AT(table, 3 * j, k)),
                           linear = QUAD(&AT(table, 3 * j + 1, k)),
                           square = QUAD(&AT(table, 3 * j + 2, k));
                UNROLLED for (size_t i = 0; i < AT_ONCE; i++) {
                    const quad value = quad_of(row[i][j]);
                    sum[i] +=
                        unless_gap(constant + value * (linear + value * square), value, has_gaps);
                }
            }
            UNROLLED for (size_t i = 0; i < AT_ONCE; i++) QUAD(&AT(out, first + i, k)) = sum[i];
        }
}

void KERNEL(moments_add_rows)(matrix y, bool has_gaps, matrix table, matrix out) {
    if (has_gaps)
        add_rows(y, true, table, out);
    else
        add_rows(y, false, table, out);
}

INLINE void count_rows(matrix y, bool has_gaps, matrix weight, matrix counts) {
    for (size_t k = 0; k < counts.stride; k += 4)
        for (size_t first = 0; first < y.columns; first += AT_ONCE) {
            size_t item[AT_ONCE];
            quad sum[AT_ONCE][3] = {{{0}}};
            UNROLLED for (size_t j = 0; j < AT_ONCE; j++) item[j] =
                size_min(first + j, y.columns - 1);
            for (size_t i = 0; i < y.rows; i++) {
                const quad w = QUAD(&AT(weight, i, k));
                UNROLLED for (size_t j = 0; j < AT_ONCE; j++) {
                    const quad given = quad_of(AT(y, i, item[j]));
                    const quad value = unless_gap(given, given, has_gaps), weighted = w * value;
                    sum[j][0] += unless_gap(w, given, has_gaps);
                    sum[j][1] += weighted;
                    sum[j][2] += weighted * value;
                }
            }
            UNROLLED for (size_t f = 0; f < (size_t)3 * AT_ONCE; f++) {
                if (first + f / 3 < y.columns)
                    QUAD(&AT(counts, 3 * first + f, k)) += sum[f / 3][f % 3];
            }
        }
}

void KERNEL(moments_count_rows)(matrix y, bool has_gaps, matrix weight, matrix counts) {
    if (has_gaps)
        count_rows(y, true, weight, counts);
    else
        count_rows(y, false, weight, counts);
}
