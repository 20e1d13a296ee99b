/* A column as an analysis reads it: missing codes applied, spellings merged, levels in order. */
#ifndef LCA_DATA_VARIABLE_H
#define LCA_DATA_VARIABLE_H

#include "data/data.h"
#include "data/spelling.h"
#include <math.h>

/* Where variables come from. `missing` is the option of that name. Levels that occur only in rows
 * of weight 0 do not exist; a NULL `weight` counts every row. */
typedef struct source {
    const lca_data *data;
    const char *missing;
    const double *weight;
} source;

/* At most MOST_LEVELS levels: by value if numeric, else as stored, else alphabetically. */
typedef struct factor {
    const char *name;
    size_t levels;
    const char **label;
    const double *value;   /* per level; NULL unless every level is, or stands for, a number */
    bool ranked;           /* the order is by value, or was stored as a ranking */
    bool has_missing;      /* among the rows that count */
    bool declared;         /* it was given as categories, not as plain numbers or text */
    const uint8_t *code;   /* per row; usually the column's own */
    uint8_t level_of[256]; /* code to level; NO_LEVEL if missing */
} factor;

static inline uint8_t factor_level(const factor *f, size_t row) {
    return f->level_of[f->code[row]];
}

/* `role` ("item", "treatment") words the errors, which name the column and the cause: too many
 * levels, as in an id or a measurement, or a stray word among numbers. */
lca_status factor_read(lca_context *ctx, arena *memory, source from, const char *name,
                       const char *role, factor *out);

/* The same, but any word among numbers is a level: for columns whose levels are known already, as
 * in scoring, or that the user has called categorical. */
lca_status factor_read_as_given(lca_context *ctx, arena *memory, source from, const char *name,
                                const char *role, factor *out);

/* factor_read and then factor_rank, where a word that the factor's scale lists is not stray. */
lca_status factor_read_ranked(lca_context *ctx, arena *memory, source from, const char *name,
                              const char *role, const char *scales, factor *out);

/* Fails if a factor is constant, or looks like an id or a measurement among so many people. */
lca_status factor_check_categorical(lca_context *ctx, const factor *f, double people,
                                    const char *role);

/* Fails only if it looks like an id. */
lca_status factor_check_not_id(lca_context *ctx, const factor *f, double people, const char *role);

/* Level i becomes the former level order[i]. */
lca_status factor_reorder(lca_context *ctx, arena *memory, factor *f, const uint8_t *order);

/* Puts the levels in the order of the first of `scales` (the option "levels") that holds them all,
 * and makes the factor ranked, with each level's position in that scale, from 1, as its value.
 * Leaves it alone if none does. */
lca_status factor_rank(lca_context *ctx, arena *memory, factor *f, const char *scales);

/* The level that a text names, by label or by value; -1 if none. */
int factor_find(const factor *f, const char *label);

/* Whether text is missing by the rules that need no option: NULL, blank, "NA" and the like. */
bool text_is_missing(const char *chars);

/* Whether a number is a code for a missing value. A column of floats holds 99.9 as 99.9000015. */
static inline bool number_is_code(double value, double code) {
    return value == code || (code != floor(code) && fabs(code) > 1e-30 && value == (float)code);
}

typedef struct numeric {
    const char *name;
    const double *numbers;  /* per row; or else: */
    const uint8_t *code;    /* per row */
    const double *value_of; /* 256 entries */
} numeric;

/* NaN if missing, else finite. */
static inline double numeric_at(const numeric *v, size_t row) {
    return v->numbers != NULL ? v->numbers[row] : v->value_of[v->code[row]];
}

/* Fails, naming the row and the column, on a word or an infinity in a row that counts. */
lca_status numeric_read(lca_context *ctx, arena *memory, source from, const char *name,
                        const char *role, numeric *out);

/* Whether a predictor is taken as numbers when the user has not said: not if it was given as
 * categories, or is mostly words. */
lca_status column_is_numeric(lca_context *ctx, source from, const char *name, bool *out);

/* The arms of a treatment, the control first. `control` is the option of that name. Without it the
 * control is the number 0, the level that reads as one ("no", "control", "placebo"), the lowest
 * number or the first stored category; where none of those settles it, this fails and asks. */
lca_status arms_read(lca_context *ctx, arena *memory, source from, const char *name,
                     const char *control, factor *out);

/* The two values of a binary outcome, the event second, settled in the same way from `event`. */
lca_status event_read(lca_context *ctx, arena *memory, source from, const char *name,
                      const char *event, factor *out);

#endif
