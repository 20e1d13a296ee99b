/* A column of an SPSS, Stata or SAS file, and what its value labels make of it. */
#ifndef LCA_CLI_LABELLED_COLUMN_H
#define LCA_CLI_LABELLED_COLUMN_H

#include "read/cells.h"

typedef struct value_label {
    char *set;
    char *text; /* the value that is labelled; NULL if it is a number */
    double number;
    char *label;
} value_label;

/* The keys of a numeric column are the bytes of its numbers. */
typedef struct labelled_column {
    const char *name;
    char *label_set;
    bool is_text, is_nominal;
    bool exact; /* its labels are ignored */
    cells cells;
} labelled_column;

void labelled_add_text(labelled_column *column, const char *chars);
void labelled_add_number(labelled_column *column, double number);

/* Adds the column to `data`, and frees it. It is categorical if most of its values have labels. */
void labelled_hand_over(lca_context *ctx, labelled_column *column, const value_label *labels,
                        size_t label_count, lca_data *data);

#endif
