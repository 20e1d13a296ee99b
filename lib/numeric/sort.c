/* A radix sort from the leading digit. Each round spreads the rows over the range that their keys
 * span, so a few rounds leave runs short enough for insertion. */
#include "numeric/sort.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/size.h"
#include <string.h>

enum { SHORT_RUN = 24, DIGIT_BITS = 10, LONG_RUN = 1 << 15, FIRST_BITS = 14, PARTS = 16 };

/* The keys' bits, in an order that unsigned numbers share. */
static uint64_t rank_of(const keyed_row *row) {
    uint64_t bits;
    memcpy(&bits, &row->key, sizeof bits);
    return bits ^ (-(bits >> 63) | (uint64_t)1 << 63);
}

typedef struct span {
    uint64_t least, most;
} span;

static span span_of(const keyed_row *rows, size_t count) {
    span s = {UINT64_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t rank = rank_of(&rows[i]);
        s.least = rank < s.least ? rank : s.least;
        s.most = rank > s.most ? rank : s.most;
    }
    return s;
}

typedef struct digits {
    uint64_t least;
    int shift;
} digits;

static int bit_length(uint64_t value) {
    return 64 - __builtin_clzll(value | 1);
}

static digits digits_for(span s, int bits) {
    const int length = bit_length(s.most - s.least);
    return (digits){s.least, length > bits ? length - bits : 0};
}

static size_t digit_of(digits d, const keyed_row *row) {
    return (rank_of(row) - d.least) >> d.shift;
}

static void insert_each(const keyed_row *from, keyed_row *into, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const keyed_row held = from[i];
        size_t at = i;
        for (; at > 0 && rank_of(&into[at - 1]) > rank_of(&held); at--)
            into[at] = into[at - 1];
        into[at] = held;
    }
}

/* In place, by way of as much `spare` room. */
static void sort_run(keyed_row *rows, keyed_row *spare, size_t count) {
    if (count <= SHORT_RUN) {
        insert_each(rows, rows, count);
        return;
    }
    const span s = span_of(rows, count);
    if (s.least == s.most)
        return;
    const int bits = bit_length(count) < DIGIT_BITS ? bit_length(count) + 1 : DIGIT_BITS;
    const digits d = digits_for(s, bits);
    const size_t buckets = ((s.most - s.least) >> d.shift) + 1;
    uint32_t next[(1 << DIGIT_BITS) + 1];
    memset(next, 0, (buckets + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[digit_of(d, &rows[i]) + 1]++;
    for (size_t b = 0; b < buckets; b++)
        next[b + 1] += next[b];
    for (size_t i = 0; i < count; i++)
        spare[next[digit_of(d, &rows[i])]++] = rows[i];
    for (size_t b = 0, first = 0; b < buckets; first = next[b++])
        if (next[b] - first > SHORT_RUN)
            sort_run(spare + first, rows + first, next[b] - first);
    insert_each(spare, rows, count);
}

/* ---- The first round of a long run, which threads share ------------------------------------ */

enum { BUCKETS = 1 << FIRST_BITS, BUCKETS_PER_TASK = 4 };

typedef struct first_round {
    keyed_row *rows, *spare;
    size_t count;
    span of_part[PARTS];
    digits d;
    uint32_t (*next)[BUCKETS]; /* per part: its counts, and then where its rows go */
} first_round;

static size_t part_start(const first_round *r, size_t part) {
    return r->count * part / PARTS;
}

static lca_status span_part(lca_context *ctx, void *shared, size_t part, size_t worker) {
    (void)ctx, (void)worker;
    first_round *r = shared;
    const size_t first = part_start(r, part);
    r->of_part[part] = span_of(r->rows + first, part_start(r, part + 1) - first);
    return LCA_OK;
}

static lca_status count_part(lca_context *ctx, void *shared, size_t part, size_t worker) {
    (void)ctx, (void)worker;
    const first_round r = *(first_round *)shared;
    for (size_t i = part_start(&r, part); i < part_start(&r, part + 1); i++)
        r.next[part][digit_of(r.d, &r.rows[i])]++;
    return LCA_OK;
}

static lca_status spread_part(lca_context *ctx, void *shared, size_t part, size_t worker) {
    (void)ctx, (void)worker;
    const first_round r = *(first_round *)shared;
    for (size_t i = part_start(&r, part); i < part_start(&r, part + 1); i++)
        r.spare[r.next[part][digit_of(r.d, &r.rows[i])]++] = r.rows[i];
    return LCA_OK;
}

static lca_status sort_buckets(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)ctx, (void)worker;
    const first_round *r = shared;
    const uint32_t *end = r->next[PARTS - 1];
    for (size_t b = task * BUCKETS_PER_TASK; b < (task + 1) * BUCKETS_PER_TASK; b++) {
        const size_t first = b > 0 ? end[b - 1] : 0, count = end[b] - first;
        sort_run(r->spare + first, r->rows + first, count);
        memcpy(r->rows + first, r->spare + first, count * sizeof *r->rows);
    }
    return LCA_OK;
}

lca_status sort_rows(lca_context *ctx, keyed_row *rows, size_t count) {
    SCRATCH(scratch);
    first_round r = {.rows = rows, .count = count};
    ALLOCATE(ctx, &scratch, r.spare, count);
    if (count < LONG_RUN) {
        sort_run(rows, r.spare, count);
        return LCA_OK;
    }
    ALLOCATE(ctx, &scratch, r.next, PARTS);
    TRY(parallel_for(ctx, NULL, PARTS, span_part, &r));
    span all = r.of_part[0];
    for (const span *s = r.of_part; s < r.of_part + PARTS; s++)
        all = (span){s->least < all.least ? s->least : all.least,
                     s->most > all.most ? s->most : all.most};
    r.d = digits_for(all, FIRST_BITS);
    TRY(parallel_for(ctx, NULL, PARTS, count_part, &r));
    uint32_t placed = 0;
    for (size_t b = 0; b < BUCKETS; b++)
        for (size_t part = 0; part < PARTS; part++) {
            const uint32_t held = r.next[part][b];
            r.next[part][b] = placed;
            placed += held;
        }
    TRY(parallel_for(ctx, NULL, PARTS, spread_part, &r));
    return parallel_for(ctx, NULL, BUCKETS / BUCKETS_PER_TASK, sort_buckets, &r);
}
