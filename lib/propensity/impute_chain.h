/* What the files that impute share. */
#ifndef LCA_PROPENSITY_IMPUTE_CHAIN_H
#define LCA_PROPENSITY_IMPUTE_CHAIN_H

#include "data/column_list.h"
#include "measure/indicators.h"
#include "numeric/random.h"
#include "propensity/impute.h"

/* A column that is the product of main columns, which are numbered as in `imputation`. */
typedef struct product {
    size_t parts, column[MOST_DEGREE];
} product;

typedef struct chain_variable {
    const char *name;
    bool confounder, categorical;
    bool curved; /* the analysis has a power of it */
    factor levels;
    const uint32_t *example; /* per level, a row that holds it */
    standardised number;
    size_t first_column, width; /* its main columns, in the models of the others */
    const uint32_t *gap;        /* the rows included that lack it */
    size_t gaps;
    double missing;   /* the people in those rows */
    product *product; /* of its own model, where they follow the main columns of the others */
    size_t products;
} chain_variable;

struct imputation {
    sample rows;
    chain_variable *variable;
    size_t variables;
    size_t incomplete; /* how many of them have gaps */
    matrix membership; /* for each class but the first, its probability in each row */
    size_t columns;    /* the main ones: the intercept, the classes and every variable */
};

static inline bool variable_lacks(const chain_variable *v, size_t row) {
    return v->categorical ? factor_level(&v->levels, row) == NO_LEVEL
                          : isnan(numeric_at(&v->number.values, row)) != 0;
}

static inline size_t model_columns(const imputation *plan, const chain_variable *v) {
    return plan->columns - v->width + v->products;
}

/* NULL if there is none of that name, or no name. */
chain_variable *imputation_variable(const imputation *plan, const char *name);

/* impute_terms.c: gives each incomplete variable the products that the analysis calls for. */
lca_status imputation_add_products(lca_context *ctx, arena *memory, imputation_request request,
                                   term_list terms, imputation *plan);

/* An imputed value is always another row's, so the state of a chain is a donor row for each gap. */
typedef struct chain {
    const imputation *plan;
    random_stream stream;
    uint32_t **donor; /* per variable, NULL if complete; per row, itself unless it is a gap */
    double **start;   /* per variable, NULL or the coefficients of its latest logistic model */
    arena *memory;

    /* The variable being imputed, and its model. */
    const chain_variable *target;
    size_t columns;
    double *weight;
    double *cluster_weight;
    size_t known;  /* the rows of positive weight */
    uint64_t seed; /* of the loop in hand: each chunk of rows draws from a stream of its own */
} chain;

/* Fills the first `columns` rows of a panel with the target's predictors. */
void chain_fill_predictors(const chain *c, const uint32_t *rows, matrix x);

/* impute_donors.c: predictive mean matching; unless `modelled`, donors are drawn at random. */
lca_status chain_draw_donors(lca_context *ctx, chain *c, bool modelled);

#endif
