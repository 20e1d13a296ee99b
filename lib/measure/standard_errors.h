/* Standard errors and intervals for a measurement model's tables. */
#ifndef LCA_MEASURE_STANDARD_ERRORS_H
#define LCA_MEASURE_STANDARD_ERRORS_H

#include "measure/uncertainty.h"

typedef struct standard_errors {
    bool available; /* or else every error is NaN */
    uncertainty of; /* robust if the options or the sample call for it */
    bool robust, sampled;
    const matrix *observed; /* if `of` is robust: its covariances without the sandwich */
    double *class_effect, *group_effect; /* of the sampling weights */
    double critical;
    double *gradient; /* zeros, one for each coordinate */
} standard_errors;

/* By the options information and confidence. Says in `notes` why, if there can be none. A model
 * with very many parameters gets them only if they are `named`. */
lca_status standard_errors_create(lca_context *ctx, arena *memory, const measurement *me,
                                  const lca_options *options, bool named, lca_result *notes,
                                  standard_errors *out);

/* Adds the cells estimate, se, lower and upper for the share of class k in a group. */
void add_share_estimate(lca_table *table, const standard_errors *errors, size_t group, size_t k,
                        double share);

/* Item j's rows of "profiles" and "means", for a model whose items are the errors' own. Each
 * row starts with `keys` text cells, for which the table has columns already. */
#define PROFILE_COLUMNS "item:t,level:t,class:i,probability,se,lower,upper"
#define MEAN_COLUMNS "item:t,class:i,mean,sd,se,lower,upper"
void add_profiles(lca_table *table, text_list keys, const lca_model *model, size_t j,
                  const standard_errors *errors);
void add_means(lca_table *table, text_list keys, const lca_model *model, size_t j,
               const standard_errors *errors);

/* The class effects of an ordinal item, or the variances of a continuous one. */
#define ITEM_PARAMETER_COLUMNS "item:t,parameter:t,class:i,estimate,se,lower,upper"
void add_item_parameters(lca_table *table, const lca_model *model, size_t j,
                         const standard_errors *errors);

/* Class effects that have no finite estimate; their cells are left empty. */
size_t count_infinite_effects(const lca_model *model);

#endif
