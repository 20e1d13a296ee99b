#include "measure/kernels/blocks.h"

#include "numeric/kernels/lanes.h"
#include <string.h>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

/* Stops the compiler from folding a table's address back into each index, which costs an addition.
 */
#define KEEP_IN_REGISTER(pointer) __asm__("" : "+r"(pointer))

#define REAL double
#define LANES 4
#define TYPED(name) name##_quad
#include "measure/kernels/block_rows.h"

#define REAL float
#define LANES 8
#define TYPED(name) name##_single
#include "measure/kernels/block_rows.h"

/* With AVX-512, eight classes fit one vector of doubles. A test asks for that code without it. */
#if defined(__AVX512F__) || defined(EIGHT_DOUBLES)
#define REAL double
#define LANES 8
#define TYPED(name) name##_wide
#include "measure/kernels/block_rows.h"
#define IN_DOUBLES(name, stride) ((stride) % 8 == 0 ? name##_wide : name##_quad)
#else
#define IN_DOUBLES(name, stride) name##_quad
#endif

/* Subnormal products are slow, and too small to matter: the kernels flush them to zero. */
#if defined(__x86_64__)
INLINE unsigned flush_subnormals(void) {
    const unsigned mode = _mm_getcsr(), flush_results_and_inputs = 0x8040;
    _mm_setcsr(mode | flush_results_and_inputs);
    return mode;
}
#define restore_mode _mm_setcsr
#else
#define flush_subnormals() 0U
#define restore_mode (void)
#endif

void KERNEL(products_build)(const product_pass *pass, const double *table) {
    const unsigned mode = flush_subnormals();
    if (pass->single)
        build_single(pass->p, pass->stride, table, pass->state_table);
    else
        IN_DOUBLES(build, pass->stride)(pass->p, pass->stride, table, pass->state_table);
    restore_mode(mode);
}

bool KERNEL(products_run)(const product_pass *pass, size_t first, size_t end, void *scratch,
                          double *counts, double *loglik) {
    const unsigned mode = flush_subnormals();
    const bool sound =
        pass->single ? run_single(pass, first, end, scratch, counts, loglik)
                     : IN_DOUBLES(run, pass->stride)(pass, first, end, scratch, counts, loglik);
    restore_mode(mode);
    return sound;
}

void KERNEL(blocks_add_rows)(const patterns *p, const uint8_t *state, const double *table,
                             matrix log_joint) {
    const patterns local = *p;
    const size_t stride = log_joint.stride;
    for (size_t i = 0; local.blocks > 0 && i < log_joint.rows; i += PATTERN_GROUP) {
        if (stride % 8 == 0)
            combine_quad(&local, state + i * local.pitch, table, stride, 2, true,
                         ROW(log_joint, i));
        else
            combine_quad(&local, state + i * local.pitch, table, stride, 1, true,
                         ROW(log_joint, i));
    }
}

/* With class shares as the only column, each addition would wait for the one before. */
static void count_one_state(matrix weight, double *counts) {
    for (size_t k = 0; k < weight.stride; k += 4) {
        quad sum = QUAD(counts + k);
        for (size_t i = 0; i < weight.rows; i += PATTERN_GROUP)
            sum += (QUAD(&AT(weight, i, k)) + QUAD(&AT(weight, i + 1, k))) +
                   (QUAD(&AT(weight, i + 2, k)) + QUAD(&AT(weight, i + 3, k)));
        QUAD(counts + k) = sum;
    }
}

void KERNEL(blocks_count_rows)(const patterns *p, const uint8_t *state, matrix weight,
                               double *state_counts) {
    if (p->states == 1)
        count_one_state(weight, state_counts);
    if (p->states <= 1)
        return;
    const double ones[PATTERN_GROUP] = {1, 1, 1, 1};
    const patterns local = *p;
    for (size_t i = 0; i < weight.rows; i += PATTERN_GROUP) {
        const uint8_t *group = state + i * local.pitch;
        if (weight.stride % 8 == 0)
            count_quad(&local, group, ROW(weight, i), ones, weight.stride, 2, state_counts);
        else
            count_quad(&local, group, ROW(weight, i), ones, weight.stride, 1, state_counts);
    }
}

INLINE void count_listed(const patterns *p, const uint32_t *listed, size_t count, matrix weight,
                         size_t vectors, double *state_counts) {
    enum { LOOK_AHEAD = 8 };
    const patterns local = *p;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            __builtin_prefetch(local.state + listed[i + LOOK_AHEAD] * local.pitch);
            __builtin_prefetch(ROW(weight, listed[i + LOOK_AHEAD]));
            __builtin_prefetch(ROW(weight, listed[i + LOOK_AHEAD]) + 4 * vectors - 1);
        }
        const uint8_t *state = local.state + listed[i] * local.pitch;
        quad row[COUNTED_AT_ONCE / 4];
        UNROLLED for (size_t v = 0; v < vectors; v++) row[v] = QUAD(ROW(weight, listed[i]) + 4 * v);
        for (size_t b = 0; b < local.blocks; b++) {
            double *entry = state_counts + (local.block[b].first_state + state[b]) * 4 * vectors;
            UNROLLED for (size_t v = 0; v < vectors; v++) QUAD(entry + 4 * v) += row[v];
        }
    }
}

void KERNEL(blocks_count_listed)(const patterns *p, const uint32_t *listed, size_t count,
                                 matrix weight, double *state_counts, double *counts) {
    memset(state_counts, 0, p->states * weight.columns * sizeof *state_counts);
    if (weight.columns == 4)
        count_listed(p, listed, count, weight, 1, state_counts);
    else if (weight.columns == 8)
        count_listed(p, listed, count, weight, 2, state_counts);
    else if (weight.columns == 12)
        count_listed(p, listed, count, weight, 3, state_counts);
    else
        count_listed(p, listed, count, weight, 4, state_counts);
    fold_quad(p, weight.columns, state_counts, counts);
}

INLINE bool find_posteriors(const patterns *p, const uint8_t *state, const double *table,
                            matrix joint, size_t stride, size_t span, double *total) {
    /* So far above underflow that no posterior over 1e-100 is lost. */
    const quad smallest = quad_of(1e-200);
    quad_mask low = {0};
    for (size_t i = 0; i < joint.rows; i += PATTERN_GROUP) {
        double *rows = joint.at + i * stride;
        combine_quad(p, state + i * p->pitch, table, stride, span, false, rows);
        const quad sum = totals_quad(rows, stride), inverse = 1 / sum;
        low |= sum < smallest;
        QUAD(total + i) = sum;
        UNROLLED for (size_t j = 0; j < PATTERN_GROUP; j++) for (size_t k = 0; k < stride; k += 4)
            QUAD(rows + j * stride + k) *= inverse[j];
    }
    return (low[0] | low[1] | low[2] | low[3]) == 0;
}

bool KERNEL(products_posteriors)(const product_pass *pass, const uint8_t *state, matrix joint,
                                 double *total) {
    const patterns local = *pass->p;
    const unsigned mode = flush_subnormals();
    const bool sound =
        joint.stride == 4
            ? find_posteriors(&local, state, pass->state_table, joint, 4, 1, total)
            : find_posteriors(&local, state, pass->state_table, joint, joint.stride, 2, total);
    restore_mode(mode);
    return sound;
}
