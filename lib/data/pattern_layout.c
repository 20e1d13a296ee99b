/* How categorical columns are packed into blocks. */
#include "data/patterns.h"

#include <string.h>

enum { MOST_STATES = 256, CACHED_STATES = 6000 };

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
 * visits to a table row: one for each pattern and block, and a few to build and fold each state.
 * Visits grow dearer once the tables outgrow the cache. */
static double pack_columns(patterns *p, size_t limit, double expected_patterns) {
    size_t states = 0, earlier_states = 0;
    p->blocks = 0;
    for (size_t j = 0; j < p->columns; j++) {
        pattern_column *c = &p->column[j];
        if (j == 0 || (states > 1 && states * c->radix > limit)) {
            earlier_states += states;
            states = 1;
            p->blocks++;
        }
        c->block = p->blocks - 1;
        c->place = states;
        states *= c->radix;
    }
    const double all_states = (double)(earlier_states + states);
    return (expected_patterns * (double)p->blocks + 2 * all_states) *
           sqrt(fmax(1, all_states / CACHED_STATES));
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

lca_status patterns_lay_out(lca_context *ctx, arena *memory, const pattern_request *request,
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
    p->pitch = round_up(p->blocks, sizeof(uint64_t));

    ALLOCATE(ctx, memory, p->block, p->blocks);
    for (size_t j = p->columns; j-- > 0;) {
        p->block[p->column[j].block].first_column = j;
        p->block[p->column[j].block].columns++;
    }
    for (size_t b = 0; b < p->blocks; b++)
        TRY(describe_block(ctx, memory, p, &p->block[b]));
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
