/* The measurement model: items and their parameters in the data's own units, and no rows. Every
 * later step starts from these numbers, so a saved model acts exactly as a fresh one. */
#ifndef LCA_MEASURE_MODEL_H
#define LCA_MEASURE_MODEL_H

#include "base/result.h"
#include "base/text.h"
#include "measure/density.h"

/* How the model came to be. A model that was specified, not fitted, has size 0. */
typedef struct fit_record {
    double size, loglik, entropy, prior;
    size_t starts, replicated, discarded;
    bool converged, collapsed;
    bool with_covariates; /* it is the measurement part of a one-step model */
} fit_record;

struct lca_model {
    handle base;
    size_t classes, items;
    item *item;
    const char **names;
    double *share;
    double **natural; /* per item, as item.h lays it out */
    fit_record record;

    /* Derived by model_finish. */
    matrix *probability; /* per item, levels x classes; no rows if continuous */
    size_t unidentified; /* parameters that no amount of data could settle */
    struct scorer *scorer;
    lca_result *result;
};

/* Copies the items. The caller fills shares, parameters and record, then calls model_finish. */
lca_status model_create(lca_context *ctx, const item *items, size_t count, size_t classes,
                        lca_model **out);
lca_status model_finish(lca_context *ctx, lca_model *model);

/* An unfinished model whose class k is the class origin[k] of `from`; a class that is taken twice
 * has its share halved. */
lca_status model_pick_classes(lca_context *ctx, const lca_model *from, const size_t *origin,
                              size_t classes, lca_model **out);

/* An unfinished model from the items of a mixture, its classes in the same order. */
lca_status model_from_density(lca_context *ctx, const density *d, const double *share,
                              lca_model **out);

/* Writes a model's parameters into those of a mixture with its items: shares and items only. */
void model_to_parameters(const lca_model *model, const mixture *m, double *x);

size_t model_free_parameters(const lca_model *model);
const family *family_of_item(const item *it);

static inline const double *model_means(const lca_model *model, size_t j) {
    return model->natural[j];
}

static inline const double *model_variances(const lca_model *model, size_t j) {
    return model->natural[j] + model->classes;
}

/* Probabilities below this count as 0. */
#define BOUNDARY_PROBABILITY 1e-6

#endif
