#include "data/patterns.h"

#include "base/parallel.h"
#include <string.h>

enum { TILE = 512, BATCH = 32, LOOK_AHEAD = 16, MOST_STATES = 256, WORD = sizeof(uint64_t) };

coded_column coded_from_factor(const factor *f) {
    coded_column coded = {.code = f->code, .levels = f->levels, .has_missing = f->has_missing};
    memcpy(coded.level_of, f->level_of, sizeof coded.level_of);
    return coded;
}

coded_column coded_from_levels(const uint8_t *code, size_t levels, bool has_missing) {
    coded_column coded = {.code = code, .levels = levels, .has_missing = has_missing};
    for (size_t level = 0; level < sizeof coded.level_of; level++)
        coded.level_of[level] = (uint8_t)level;
    return coded;
}

/* Packs neighbours while their joint states stay within `limit`. Gives the cost of a pass, in
 * visits to a table row: one for each pattern and block, and a few to build and fold each state. */
static double pack_columns(patterns *p, size_t limit, double expected_patterns) {
    double cost = 0;
    size_t states = 0;
    p->blocks = 0;
    for (size_t j = 0; j < p->columns; j++) {
        pattern_column *c = &p->column[j];
        if (j == 0 || (states > 1 && states * c->radix > limit)) {
            cost += expected_patterns + 2.0 * (double)states;
            states = 1;
            p->blocks++;
        }
        c->block = p->blocks - 1;
        c->place = states;
        states *= c->radix;
    }
    return cost + 2.0 * (double)states;
}

static lca_status describe_block(lca_context *ctx, arena *memory, patterns *p, pattern_block *b) {
    const pattern_column *last = &p->column[b->first_column + b->columns - 1];
    const size_t states = last->place * last->radix;
    b->first_feature = p->column[b->first_column].first_feature;
    b->first_state = p->states;
    p->states += states;
    TRY(matrix_create(ctx, memory, states, last->first_feature + last->levels - b->first_feature,
                      &b->design));
    for (size_t j = b->first_column; j < b->first_column + b->columns; j++) {
        pattern_column *c = &p->column[j];
        ALLOCATE(ctx, memory, c->level_of_state, states);
        for (unsigned state = 0; state < states; state++) {
            const unsigned level = state / (unsigned)c->place % (unsigned)c->radix;
            c->level_of_state[state] = (uint8_t)level;
            if (level < c->levels)
                AT(b->design, state, c->first_feature - b->first_feature + level) = 1;
        }
    }
    return LCA_OK;
}

/* Also gives the most patterns that there can be. */
static lca_status lay_out(lca_context *ctx, arena *memory, const pattern_request *request,
                          patterns *p, size_t *capacity) {
    p->columns = request->coded_count;
    ALLOCATE(ctx, memory, p->column, p->columns);
    double most = request->measured_count > 0 ? (double)request->rows : 1;
    for (size_t j = 0; j < p->columns; j++) {
        const coded_column *coded = &request->coded[j];
        p->column[j] = (pattern_column){.levels = coded->levels,
                                        .first_feature = p->features,
                                        .radix = coded->levels + coded->has_missing};
        p->features += coded->levels;
        most = fmin(most * (double)p->column[j].radix, (double)request->rows);
    }
    *capacity = (size_t)most;

    size_t best = MOST_STATES;
    for (size_t limit = MOST_STATES / 2; limit >= 4; limit /= 2)
        if (pack_columns(p, limit, most) < pack_columns(p, best, most))
            best = limit;
    pack_columns(p, best, most);
    p->pitch = round_up(p->blocks, WORD);

    ALLOCATE(ctx, memory, p->block, p->blocks);
    for (size_t j = p->columns; j-- > 0;) {
        p->block[p->column[j].block].first_column = j;
        p->block[p->column[j].block].columns++;
    }
    for (size_t b = 0; b < p->blocks; b++)
        TRY(describe_block(ctx, memory, p, &p->block[b]));
    return LCA_OK;
}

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

/* Threads encode a batch of tiles; one then enters them in order. */
typedef struct collector {
    const pattern_request *request;
    patterns *p;
    uint8_t (*digit)[256]; /* per column: what a code adds to its block's state */
    uint32_t *slot;        /* a pattern's number from 1, or 0 */
    size_t slots;
    encoded_tile *batch;
    size_t batch_size, first_row;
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

static lca_status encode_tile(lca_context *ctx, void *shared, size_t task, size_t worker) {
    (void)worker;
    const collector *c = shared;
    const patterns *p = c->p;
    encoded_tile *t = &c->batch[task];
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
    return checkpoint(ctx);
}

/* A slot holds a pattern's number in its low bits, and in the rest some of its hash, which spares
 * most looks at patterns that only share a place. */
static void enter_tile(collector *c, const encoded_tile *t) {
    patterns *p = c->p;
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
}

static lca_status prepare_collector(lca_context *ctx, arena *memory, size_t capacity,
                                    collector *c) {
    const patterns *p = c->p;
    for (c->slots = 16; c->slots < 2 * capacity;)
        c->slots *= 2;
    ALLOCATE(ctx, memory, c->slot, c->slots);
    c->batch_size = c->request->rows > (size_t)BATCH * TILE && parallel_width(ctx) > 1 ? BATCH : 1;
    ALLOCATE(ctx, memory, c->batch, c->batch_size);
    for (encoded_tile *t = c->batch; t < c->batch + c->batch_size; t++) {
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
    TRY(lay_out(ctx, memory, request, out, &capacity));
    for (size_t m = 0; m < request->measured_count; m++)
        width += request->measured[m].width;
    TRY(make_room(ctx, memory, out, capacity, width));
    ALLOCATE(ctx, memory, out->of_row, request->rows);

    SCRATCH(scratch);
    collector c = {.request = request, .p = out};
    TRY(prepare_collector(ctx, &scratch, capacity, &c));
    for (; c.first_row < request->rows; c.first_row += c.batch_size * TILE) {
        TRY(parallel_for(ctx, NULL, c.batch_size, encode_tile, &c));
        for (size_t task = 0; task < c.batch_size; task++)
            enter_tile(&c, &c.batch[task]);
    }
    fill_last_group(out);
    return LCA_OK;
}

patterns patterns_leading(const patterns *p, size_t columns) {
    patterns view = *p;
    view.blocks = columns > 0 ? p->column[columns - 1].block + 1 : 0;
    if (view.blocks < p->blocks) {
        const pattern_block *next = &p->block[view.blocks];
        view.columns = next->first_column;
        view.states = next->first_state;
        view.features = next->first_feature;
    }
    return view;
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

lca_status patterns_thin(lca_context *ctx, arena *memory, const patterns *from, size_t size,
                         repeats how, patterns *out) {
    *out = *from;
    out->count = 0;
    out->of_row = NULL;
    TRY(make_room(ctx, memory, out, size + 1, from->values.columns));
    double step = 0;
    for (size_t i = 0; i < from->count; i++)
        step += from->weight[i] / (double)size;
    double ahead = 0.5;
    for (size_t i = 0; i < from->count && out->count <= size; i++) {
        ahead += from->weight[i] / step;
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
