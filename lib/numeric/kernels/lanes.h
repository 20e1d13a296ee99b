/* Four doubles side by side, for the kernels. Pointers to them may be unaligned. */
#ifndef LCA_NUMERIC_KERNELS_LANES_H
#define LCA_NUMERIC_KERNELS_LANES_H

#include "numeric/simd.h"
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#if defined(__AVX2__)
#include <immintrin.h>
#include <sleef.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define LANES_OF(type, count)                                                                      \
    type __attribute__((vector_size(sizeof(type) * (count)), aligned(sizeof(type)), may_alias))

typedef LANES_OF(double, 4) quad;
typedef LANES_OF(int64_t, 4) quad_mask;
#define QUAD(pointer) (*(quad *)(pointer))

INLINE quad quad_of(double x) {
    return (quad){x, x, x, x};
}

INLINE double quad_sum(quad x) {
    return (x[0] + x[2]) + (x[1] + x[3]);
}

/* For any type of four lanes: lane i is the sum of the i-th vector. */
#define SUMS_OF_FOUR(type, a, b, c, d)                                                             \
    __extension__({                                                                                \
        const type ab =                                                                            \
            (type){(a)[0], (b)[0], (a)[2], (b)[2]} + (type){(a)[1], (b)[1], (a)[3], (b)[3]};       \
        const type cd =                                                                            \
            (type){(c)[0], (d)[0], (c)[2], (d)[2]} + (type){(c)[1], (d)[1], (c)[3], (d)[3]};       \
        (type){ab[0], ab[1], cd[0], cd[1]} + (type){ab[2], ab[3], cd[2], cd[3]};                   \
    })

/* The logarithm of positive normal numbers to within 1e-9, at a quarter of the cost. With x = 2^e m
 * and m near 1, log m = 2 atanh((m - 1) / (m + 1)). */
INLINE quad quad_rough_log(quad x) {
    typedef LANES_OF(uint64_t, 4) bits;
    const uint64_t one = 0x3FF0000000000000, root_of_half = 0x3FE6A09E667F3BCD,
                   two_to_52 = 0x4330000000000000;
    const bits biased = ((bits)x + (one - root_of_half)) >> 52;
    const quad m = (quad)((bits)x - (biased << 52) + one);
    const quad exponent = (quad)(biased | two_to_52) - (0x1p52 + 1023);
    const quad z = (m - 1) / (m + 1), square = z * z;
    const quad series =
        2 + square * (2.0 / 3 + square * (2.0 / 5 + square * (2.0 / 7 + square * (2.0 / 9))));
    return exponent * M_LN2 + z * series;
}

#if defined(__AVX2__)
#define quad_exp Sleef_expd4_u10avx2
#define quad_log Sleef_logd4_u35avx2
#define quad_sqrt _mm256_sqrt_pd
#define quad_max _mm256_max_pd
#else
#define EACH_LANE(function, x)                                                                     \
    ((quad){function((x)[0]), function((x)[1]), function((x)[2]), function((x)[3])})
INLINE quad quad_max(quad a, quad b) {
    const quad_mask first = a > b;
    return (quad)(((quad_mask)a & first) | ((quad_mask)b & ~first));
}
INLINE quad quad_exp(quad x) {
    return EACH_LANE(exp, x);
}
INLINE quad quad_log(quad x) {
    return EACH_LANE(log, x);
}
INLINE quad quad_sqrt(quad x) {
    return EACH_LANE(sqrt, x);
}
#endif

#endif
