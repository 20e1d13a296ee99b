/* The least or the greatest of values that several threads offer; their order cannot change it. */
#ifndef LCA_NUMERIC_EXTREMES_H
#define LCA_NUMERIC_EXTREMES_H

#include <stdatomic.h>

static inline void extreme_lower(_Atomic double *least, double value) {
    double held = atomic_load(least);
    while (value < held && !atomic_compare_exchange_weak(least, &held, value))
        continue;
}

static inline void extreme_raise(_Atomic double *greatest, double value) {
    double held = atomic_load(greatest);
    while (value > held && !atomic_compare_exchange_weak(greatest, &held, value))
        continue;
}

/* Without fmin's and fmax's care for NaN, which costs a call. */
static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

#endif
