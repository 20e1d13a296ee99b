/* How the estimating equations of steps two and three pull on the targets, row by row, and how that
 * pull changes with what step one gives them. */
#ifndef LCA_STRUCTURAL_CLASS_LINK_H
#define LCA_STRUCTURAL_CLASS_LINK_H

#include "measure/pulls.h"
#include "structural/targets.h"

typedef struct class_link {
    const targets *t;
    pull_table step_three; /* here and below, empty targets fill up the last vector */
    /* For each assignment in each stratum, classes x targets: the derivatives of step two's pull by
     * a row's posteriors. While it has no rows, the error matrix counts as known. */
    matrix step_two;
} class_link;

/* From the targets' derivatives by the error matrix, which have a row for each of its entries. */
lca_status class_link_add_step_two(lca_context *ctx, arena *memory, matrix by_errors,
                                   class_link *link);

/* Up to TILE_ROWS rows of the data, as the link needs them. */
typedef struct link_tile {
    const uint32_t *rows;
    size_t count;
    tile *step_one; /* NULL without one, or if its items are estimated again */
    const patterns *step_one_patterns;
    matrix posterior;          /* step one's, for each row */
    uint16_t place[TILE_ROWS]; /* of each row's pattern of step three in `joint` and `pulls` */
    uint16_t order[TILE_ROWS]; /* the rows by place */
    matrix joint;              /* step three's class probabilities */
    matrix pulls;              /* classes x targets: of a unit of weight known to be in the class */
    matrix room;               /* more such rows */
} link_tile;

enum { ROOM_FOR_ASSIGNMENTS, ROOM_FOR_SLOPES, ROOM_FOR_MEAN, ROOMS };

lca_status link_tile_load(lca_context *ctx, arena *memory, const class_link *link,
                          const uint32_t *rows, size_t count, link_tile *out);

/* Any with `at` NULL is not wanted. */
typedef struct row_pulls {
    matrix pull; /* rows x targets: of step three, and of step two once it is linked */
    feature_sums
        by_feature;   /* classes x targets: its derivatives by step one's log table are added */
    matrix by_errors; /* entries x targets: step three's derivatives are added */
} row_pulls;

void class_link_pull(const class_link *link, const link_tile *t, row_pulls out);

#endif
