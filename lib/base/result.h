/* Building result tables. Adding never fails on the spot: a result remembers a failed allocation,
 * ignores what follows (tables are then NULL), and result_status reports it. */
#ifndef LCA_BASE_RESULT_H
#define LCA_BASE_RESULT_H

#include "base/memory.h"

/* A result is a handle (memory.h). */
lca_status result_create(lca_context *ctx, lca_result **out);

/* A result that lives as long as the handle `owner`. */
lca_status result_create_in(lca_context *ctx, void *owner, lca_result **out);

lca_status result_status(lca_context *ctx, const lca_result *result);

/* The table of that name, added if there is none. `columns` reads "class:i,term:t,estimate,se":
 * integer, text, or by default number. The name is copied. */
lca_table *result_table(lca_result *result, const char *name, const char *columns);
void table_add_column(lca_table *table, const char *name, int32_t type);

/* Fills the next cell, row by row. Text is copied; NULL leaves the cell empty. */
void table_number(lca_table *table, double value);
void table_numbers(lca_table *table, const double *values, size_t count);
void table_text(lca_table *table, const char *value);
void table_textf(lca_table *table, const char *format, ...) PRINTF_LIKE(2);

/* For long tables: gives an empty table its rows at once, to be filled column by column. Numbers
 * start as NaN and codes as -1. Each gives NULL or -1 after a failed allocation. */
void table_set_rows(lca_table *table, size_t rows);
double *table_number_cells(lca_table *table, size_t column);
int32_t *table_code_cells(lca_table *table, size_t column);
int32_t table_code_of(lca_table *table, size_t column, const char *label);

/* Spares a text column the work of growing to so many labels. */
void table_expect_labels(lca_table *table, size_t column, size_t count);

/* Appends the rows of a table, or of all tables of a result, to the tables of the same names. */
void result_copy_table(lca_result *into, const lca_table *table);
void result_copy(lca_result *into, const lca_result *from);

/* A row of the table "diagnostics" (severity, code, message), which every result has. A warning
 * undermines the answer; a note does not. A repeated message is kept once. */
void result_warn(lca_result *result, const char *code, const char *format, ...) PRINTF_LIKE(3);
void result_note(lca_result *result, const char *code, const char *format, ...) PRINTF_LIKE(3);

/* A row of the table "settings" (name, value): a convention that the analysis used. Setting a name
 * again replaces its value. result_setting_of gives NULL for a name that was not set. */
void result_setting(lca_result *result, const char *name, const char *format, ...) PRINTF_LIKE(3);
const char *result_setting_of(const lca_result *result, const char *name);

/* Retains the model that lca_result_model hands out. */
void result_set_model(lca_result *result, const lca_model *model);

#endif
