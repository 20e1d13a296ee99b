/* An indicator of the classes. */
#ifndef LCA_MEASURE_ITEM_H
#define LCA_MEASURE_ITEM_H

#include <stdbool.h>
#include <stddef.h>

typedef enum item_kind { ITEM_NOMINAL, ITEM_ORDINAL, ITEM_CONTINUOUS } item_kind;

typedef struct item {
    const char *name;
    item_kind kind;
    size_t levels; /* 0 if continuous */
    const char **label;
    const double *value;   /* per level: its number, or else its position from 1; ordinal scores */
    bool numeric;          /* the values are the data's own */
    bool own_variances;    /* a continuous item has one for each class */
    const double *missing; /* the numbers that stand for no answer to a continuous item */
    size_t missing_codes;
} item;

static inline const char *item_kind_name(item_kind kind) {
    return kind == ITEM_NOMINAL ? "nominal" : kind == ITEM_ORDINAL ? "ordinal" : "continuous";
}

/* An item's parameters in the data's own units are some that the classes share, then rows with one
 * entry a class.
 *   nominal     a row of probabilities for each level
 *   ordinal     an intercept for each level, then a row of class effects
 *   continuous  a row of means, and a row of variances */
static inline size_t item_shared_values(const item *it) {
    return it->kind == ITEM_ORDINAL ? it->levels : 0;
}

static inline size_t item_class_rows(const item *it) {
    return it->kind == ITEM_NOMINAL ? it->levels : it->kind == ITEM_ORDINAL ? 1 : 2;
}

static inline size_t item_value_count(const item *it, size_t classes) {
    return item_shared_values(it) + item_class_rows(it) * classes;
}

static inline size_t item_free_parameters(const item *it, size_t classes) {
    if (it->kind == ITEM_CONTINUOUS)
        return classes + (it->own_variances ? classes : 1);
    return it->kind == ITEM_NOMINAL ? classes * (it->levels - 1) : it->levels - 1 + classes - 1;
}

#endif
