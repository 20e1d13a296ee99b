#include "data/patterns.h"

#include "base/parallel.h"
#include <string.h>

enum { TILE = 512, BATCH = 32, LOOK_AHEAD = 16, PAGE_OF_SLOTS = 1 << 19, WORD = sizeof(uint64_t) };

static lca_status make_room(lca_context *ctx, arena *memory, patterns *p, size_t capacity,
                            size_t width) {
    capacity += PATTERN_GROUP;
    ALLOCATE(ctx, memory, p->weight, capacity);
    ALLOCATE(ctx, memory, p->state, capacity * p->pitch);
    return matrix_create(ctx, memory, capacity, width, &p->values);
}

static size_t append(patterns *p, const uint8_t *state, const double *values) {
    memcpy(p->state + p->count * p->pitch, state, p->pitch);
    memcpy(ROW(p->values, p->count), values, p->values.columns * sizeof *values);
    return p->count++;
}

static void fill_last_group(patterns *p) {
    const size_t count = p->count;
    while (p->count % PATTERN_GROUP != 0)
        append(p, p->state, p->values.at);
    p->count = p->values.rows = count;
}

/* Rows on their way into the table of distinct patterns. */
typedef struct encoded_tile {
    size_t count;
    uint32_t row[TILE], hash[TILE];
    uint8_t *state;
    matrix values;
} encoded_tile;

/* One thread enters a batch of tiles in order, while the others encode the next. */
typedef struct collector {
    const pattern_request *request;
    patterns *p;
    uint8_t (*digit)[256]; /* per column: what a code adds to its block's state */
    uint32_t *slot;        /* a pattern's number from 1, or 0 */
    size_t slots;
    encoded_tile *encoding, *entering;
    size_t batch_size, first_row;
    size_t next_free; /* no pattern of the batch being entered lands here or later */
} collector;

static void encode_rows(const collector *c, encoded_tile *t) {
    const patterns *p = c->p;
    const size_t count = t->count;
    for (size_t b = 0; b < p->blocks; b++) {
        uint8_t state[TILE] = {0};
        for (size_t j = p->block[b].first_column; j < p->columns && p->column[j].block == b; j++) {
            const uint8_t *code = c->request->coded[j].code, *digit = c->digit[j];
            for (size_t i = 0; code != NULL && i < count; i++)
                state[i] = (uint8_t)(state[i] + digit[code[t->row[i]]]);
        }
        uint8_t *out = t->state + b;
        for (size_t i = 0, pitch = p->pitch; i < count; i++)
            out[i * pitch] = state[i];
    }
    for (size_t m = 0, first = 0; m < c->request->measured_count; m++) {
        const measured_columns *measured = &c->request->measured[m];
        measured->fill(measured->state, t->row,
                       matrix_block(t->values, 0, first, count, measured->width));
        first += measured->width;
    }
}

static uint64_t word_at(const void *bytes, size_t index) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + index * WORD, WORD);
    return word;
}

static uint64_t hash_words(uint64_t hash, const void *bytes, size_t words) {
    for (size_t i = 0; i < words; i++) {
        hash = (hash ^ word_at(bytes, i)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool same_words(const void *a, const void *b, size_t words) {
    for (size_t i = 0; i < words; i++)
        if (word_at(a, i) != word_at(b, i))
            return false;
    return true;
}

static void encode_tile(const collector *c, size_t task) {
    const patterns *p = c->p;
    encoded_tile *t = &c->encoding[task];
    const size_t first = c->first_row + task * TILE;
    size_t count = 0;
    for (size_t row = first; row < first + TILE && row < c->request->rows; row++) {
        p->of_row[row] = -1;
        t->row[count] = (uint32_t)row;
        count += c->request->weight[row] > 0;
    }
    t->count = count;
    encode_rows(c, t);
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = hash_words(1, t->state + i * p->pitch, p->pitch / WORD);
        t->hash[i] = (uint32_t)(hash_words(hash, ROW(t->values, i), p->values.columns) *
                                    0xD6E8FEB86659FD93U >>
                                32);
    }
}

/* A slot holds a pattern's number in its low bits, and in the rest some of its hash, which spares
 * most looks at patterns that only share a place. */
static void enter_tile(collector *c, const encoded_tile *t) {
    patterns local = *c->p, *p = &local; /* so that its count shares no cache line with readers */
    const size_t words = p->pitch / WORD, width = p->values.columns;
    const uint32_t mask = (uint32_t)(c->slots - 1);
    for (size_t i = 0; i < t->count; i++) {
        if (i + LOOK_AHEAD < t->count)
            __builtin_prefetch(&c->slot[t->hash[i + LOOK_AHEAD] & mask]);
        const uint8_t *state = t->state + i * p->pitch;
        const uint32_t tag = t->hash[i] & ~mask;
        uint32_t at = t->hash[i] & mask;
        for (; c->slot[at] != 0; at = (at + 1) & mask) {
            const size_t other = (c->slot[at] & mask) - 1;
            if ((c->slot[at] & ~mask) == tag &&
                same_words(p->state + other * p->pitch, state, words) &&
                same_words(ROW(p->values, other), ROW(t->values, i), width))
                break;
        }
        if (c->slot[at] == 0)
            c->slot[at] = tag | ((uint32_t)append(p, state, ROW(t->values, i)) + 1);
        const uint32_t pattern = (c->slot[at] & mask) - 1;
        p->of_row[t->row[i]] = (int32_t)pattern;
        p->weight[pattern] += c->request->weight[t->row[i]];
    }
    c->p->count = local.count;
}

/* Mapping fresh pages would otherwise fall to the one thread that enters patterns. */
static void touch_room(const collector *c, size_t task) {
    const patterns *p = c->p;
    const size_t first = c->next_free + task * TILE;
    if (first + TILE > p->values.rows)
        return;
    memset(p->weight + first, 0, TILE * sizeof *p->weight);
    memset(p->state + first * p->pitch, 0, TILE * p->pitch);
    matrix_zero(matrix_rows(p->values, first, TILE));
}

static lca_status touch_slots(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)ctx, (void)worker;
    const collector *c = shared;
    memset(c->slot + task * PAGE_OF_SLOTS, 0, size_min(c->slots, PAGE_OF_SLOTS) * sizeof *c->slot);
    return LCA_OK;
}

static lca_status collect(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    collector *c = shared;
    if (task > 0) {
        encode_tile(c, task - 1);
        touch_room(c, task - 1);
    }
    for (size_t i = 0; task == 0 && i < c->batch_size; i++)
        enter_tile(c, &c->entering[i]);
    return checkpoint(ctx);
}

static lca_status prepare_collector(lca_context *ctx, arena *memory, size_t capacity,
                                    collector *c) {
    const patterns *p = c->p;
    for (c->slots = 16; c->slots < 2 * capacity;)
        c->slots *= 2;
    ALLOCATE(ctx, memory, c->slot, c->slots);
    c->batch_size = c->request->rows > (size_t)BATCH * TILE && parallel_width(ctx) > 1 ? BATCH : 1;
    if (c->batch_size > 1)
        TRY(parallel_for(ctx, NULL, divide_up(c->slots, PAGE_OF_SLOTS), touch_slots, c));
    ALLOCATE(ctx, memory, c->encoding, 2 * c->batch_size);
    c->entering = c->encoding + c->batch_size;
    for (encoded_tile *t = c->encoding; t < c->entering + c->batch_size; t++) {
        ALLOCATE(ctx, memory, t->state, TILE * p->pitch);
        TRY(matrix_create(ctx, memory, TILE, p->values.columns, &t->values));
    }
    ALLOCATE(ctx, memory, c->digit, p->columns);
    for (size_t j = 0; j < p->columns; j++) {
        const coded_column *coded = &c->request->coded[j];
        const uint8_t place = (uint8_t)p->column[j].place, gap = (uint8_t)(p->column[j].radix - 1);
        for (size_t code = 0; code < 256; code++) {
            const uint8_t level = coded->level_of[code];
            c->digit[j][code] = (uint8_t)(place * (level < gap ? level : gap));
        }
    }
    return LCA_OK;
}

lca_status patterns_create(lca_context *ctx, arena *memory, const pattern_request *request,
                           patterns *out) {
    size_t capacity = 0, width = 0;
    *out = (patterns){0};
    TRY(patterns_lay_out(ctx, memory, request, out, &capacity));
    for (size_t m = 0; m < request->measured_count; m++)
        width += request->measured[m].width;
    TRY(make_room(ctx, memory, out, capacity, width));
    ALLOCATE(ctx, memory, out->of_row, request->rows);

    SCRATCH(scratch);
    collector c = {.request = request, .p = out};
    TRY(prepare_collector(ctx, &scratch, capacity, &c));
    const size_t batch_rows = c.batch_size * TILE;
    for (; c.first_row < request->rows + batch_rows; c.first_row += batch_rows) {
        c.next_free = out->count + batch_rows;
        if (c.batch_size > 1) {
            TRY(parallel_for(ctx, NULL, 1 + c.batch_size, collect, &c));
        } else {
            TRY(collect(ctx, &c, 0, 0));
            encode_tile(&c, 0);
        }
        encoded_tile *entered = c.entering;
        c.entering = c.encoding;
        c.encoding = entered;
    }
    fill_last_group(out);
    return LCA_OK;
}

lca_status patterns_reweigh(lca_context *ctx, arena *memory, const patterns *from, size_t rows,
                            const double *row_weight, patterns *out) {
    *out = *from;
    ALLOCATE(ctx, memory, out->weight, round_up(from->count, PATTERN_GROUP));
    for (size_t row = 0; row < rows; row++)
        if (from->of_row[row] >= 0)
            out->weight[from->of_row[row]] += row_weight[row];
    return LCA_OK;
}

static lca_status sum_weights(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sum) {
    const patterns *p = shared;
    double total = 0;
    for (size_t i = first; i < end; i++)
        total += p->weight[i];
    *sum = total;
    return checkpoint(ctx);
}

lca_status patterns_thin(lca_context *ctx, arena *memory, const patterns *from, size_t size,
                         repeats how, patterns *out) {
    *out = *from;
    out->count = 0;
    out->of_row = NULL;
    TRY(make_room(ctx, memory, out, size + 1, from->values.columns));
    double total = 0, ahead = 0.5;
    TRY(parallel_sum(ctx, from->count, 1, sum_weights, (void *)from, &total));
    const double step = total / (double)size, draws_per_weight = 1 / step;
    for (size_t i = 0; i < from->count && out->count <= size; i++) {
        ahead += from->weight[i] * draws_per_weight;
        while (ahead >= 1 && out->count <= size) {
            const double hits = how == ONE_PER_DRAW ? 1 : floor(ahead);
            ahead -= hits;
            out->weight[append(out, from->state + i * from->pitch, ROW(from->values, i))] =
                hits * step;
        }
    }
    fill_last_group(out);
    return LCA_OK;
}
