/* The distinct rows of some columns, with their weights. Categorical columns are packed into blocks
 * of at most 256 joint states, one byte a block; a missing answer is one more state. */
#ifndef LCA_DATA_PATTERNS_H
#define LCA_DATA_PATTERNS_H

#include "base/size.h"
#include "data/variable.h"
#include "numeric/matrix.h"

typedef struct coded_column {
    const uint8_t *code; /* per row; NULL puts every row at level 0 */
    uint8_t level_of[256];
    size_t levels;
    bool has_missing;
} coded_column;

coded_column coded_from_factor(const factor *f);

/* For codes that are the levels themselves, or NO_LEVEL. */
coded_column coded_from_levels(const uint8_t *code, size_t levels, bool has_missing);

/* Real-valued columns. `fill` writes those of data row rows[i] into row i of `out`. */
typedef struct measured_columns {
    size_t width;
    void (*fill)(const void *state, const uint32_t *rows, matrix out);
    const void *state;
} measured_columns;

typedef struct pattern_request {
    size_t rows;
    const double *weight; /* rows of weight 0 get no pattern */
    const coded_column *coded;
    size_t coded_count;
    const measured_columns *measured;
    size_t measured_count;
} pattern_request;

/* Each level of each categorical column is a feature, numbered in order. */
typedef struct pattern_column {
    size_t levels, first_feature;
    size_t radix; /* its levels, and one more if it has gaps */
    size_t block, place;
    uint8_t *level_of_state; /* `levels` stands for a gap */
} pattern_column;

typedef struct pattern_block {
    size_t first_column, columns, first_feature, first_state;
    matrix design; /* states x features: 1 where a state holds a feature */
} pattern_block;

/* Kernels take patterns four at a time, so copies of weight 0 fill up the last four. */
enum { PATTERN_GROUP = 4 };

typedef struct patterns {
    size_t count;
    double *weight;
    int32_t *of_row; /* -1 for a row without a pattern */

    size_t columns, blocks, states, features;
    pattern_column *column;
    pattern_block *block;
    size_t pitch; /* bytes from one pattern's states to the next one's */
    uint8_t *state;
    matrix values; /* patterns x measured columns */
} patterns;

static inline size_t pattern_level(const patterns *p, size_t pattern, size_t index) {
    const pattern_column *c = &p->column[index];
    return c->level_of_state[p->state[pattern * p->pitch + c->block]];
}

/* Fills the columns and blocks alone, and gives the most patterns that there can be. */
lca_status patterns_lay_out(lca_context *ctx, arena *memory, const pattern_request *request,
                            patterns *p, size_t *capacity);

/* A view of the blocks that hold the first `columns` columns. */
patterns patterns_leading(const patterns *p, size_t columns);

lca_status patterns_create(lca_context *ctx, arena *memory, const pattern_request *request,
                           patterns *out);

/* The same patterns under other weights for the rows that have one. */
lca_status patterns_reweigh(lca_context *ctx, arena *memory, const patterns *from, size_t rows,
                            const double *row_weight, patterns *out);

/* A systematic sample of about `size` patterns, drawn in proportion to weight and keeping the total
 * weight. It has no map from rows. */
typedef enum repeats { MERGE_REPEATS, ONE_PER_DRAW } repeats;
lca_status patterns_thin(lca_context *ctx, arena *memory, const patterns *from, size_t size,
                         repeats how, patterns *out);

#endif
