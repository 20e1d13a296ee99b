/* One pass over the patterns: the E step, and the sums that the M step needs. */
#ifndef LCA_MEASURE_PASS_H
#define LCA_MEASURE_PASS_H

#include "measure/density.h"

/* From the fastest to the most general. A pass moves on by itself when it has to. */
typedef enum arithmetic { SINGLE_PRODUCTS, DOUBLE_PRODUCTS, LOGARITHMS } arithmetic;

typedef struct pass {
    density d;
    arithmetic way;
    matrix counts;    /* expected, those of the prior included */
    double *gradient; /* of the regressions' parameters; laid out like all parameters */
    double loglik;
    double objective; /* with the log prior */

    size_t chunks, width;
    double *chunk_sums;
    struct pass_worker *worker;
    product_pass products;
    bool with_loglik;
} pass;

/* `workers` is the most threads that will share one pass. */
lca_status pass_create(lca_context *ctx, arena *memory, const mixture *m, size_t workers,
                       pass *out);

/* How many chunks a pass splits into; it depends on the patterns alone. */
size_t pass_chunks(const mixture *m);

/* The fastest way that the mixture allows, from `wish` on. */
void pass_choose(pass *p, arithmetic wish);

/* At the parameters of p->d. The log-likelihood costs a logarithm for each pattern. */
lca_status pass_run(lca_context *ctx, pass *p, bool with_loglik);

/* Runs a pass in double precision at `x`, and leaves the density ready for tiles. */
lca_status pass_at(lca_context *ctx, arena *memory, const mixture *m, const double *x, pass *out);

/* Adds the complete-data information of the index-th regression. */
lca_status pass_add_curvature(lca_context *ctx, const density *d, size_t index, matrix information);

/* Loads the patterns from `first`, up to a tile or to `end`, and fills their class weights, which
 * have the mixture's stride. */
void weigh_patterns(tile *t, const density *d, size_t first, size_t end, matrix weight);

#endif
