/* liblca: latent class analysis and causal effects on latent classes.
 *
 * Conventions
 *  - A call that can fail returns a status and leaves its message on the context. On failure
 *    `*out` is NULL and every other handle is as it was.
 *  - What comes through `**out` is the caller's to free. What is returned is borrowed, and lives
 *    as long as the handle that it came from.
 *  - Handles can be freed in any order, and freeing NULL does nothing.
 *  - A context belongs to one thread at a time. Data and options can be shared between threads
 *    while nobody changes them. All other handles are immutable.
 *  - Text is UTF-8. Inputs are copied. Matrices are stored row by row. Indices count from 0; class
 *    and row numbers inside tables count from 1.
 *  - A column list reads "a,b,y1:y6", where a colon spans the columns between two names. A
 *    backslash makes the next character part of a name.
 *  - The library never prints, exits, handles a signal or depends on the locale.
 */
#ifndef LCA_H
#define LCA_H

#include <stdint.h>

#define LCA_VERSION "0.1.0"

#if defined(__GNUC__)
#define LCA_API __attribute__((visibility("default")))
#else
#define LCA_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lca_context lca_context;
typedef struct lca_options lca_options;
typedef struct lca_data lca_data;
typedef struct lca_result lca_result;
typedef struct lca_table lca_table;
typedef struct lca_model lca_model;
typedef struct lca_error_matrix lca_error_matrix;
typedef struct lca_weights lca_weights;
typedef struct lca_step3 lca_step3;

/* ---- Status and context -------------------------------------------------------------------- */

typedef int32_t lca_status;
enum {
    LCA_OK = 0,
    LCA_ERROR_ARGUMENT = 1, /* a wrong call: a NULL, an unknown option or column, a bad value */
    LCA_ERROR_DATA = 2,     /* the data cannot support the analysis */
    LCA_ERROR_MISMATCH = 3, /* handles that were built on different rows */
    LCA_ERROR_NUMERIC = 4,  /* the estimate could not be computed */
    LCA_ERROR_LIMIT = 5,    /* input past a stated limit */
    LCA_ERROR_MEMORY = 6,   /* no memory, or no thread, was to be had */
    LCA_ERROR_FILE = 7,     /* a file could not be read or written */
    LCA_ERROR_FORMAT = 8,   /* not a saved model that this release can open */
    LCA_ERROR_CANCELLED = 9 /* the progress callback asked to stop */
};

/* The version of the library in use, which may be later than LCA_VERSION. */
LCA_API const char *lca_version(void);
LCA_API const char *lca_status_text(lca_status status);

LCA_API lca_status lca_context_create(lca_context **out);
LCA_API void lca_context_free(lca_context *ctx);

/* Why the latest call on this context failed; "" if it did not. */
LCA_API const char *lca_context_message(const lca_context *ctx);

/* Called on the calling thread, at the start of a stage and every few hundredths of a second
 * within it. `total` is 0 where the length is unknown. Return non-zero to cancel. */
typedef int32_t (*lca_progress)(void *user, const char *stage, int64_t done, int64_t total);
LCA_API void lca_context_set_progress(lca_context *ctx, lca_progress progress, void *user);

/* ---- Options (docs/options.md) ------------------------------------------------------------- */

LCA_API lca_status lca_options_create(lca_context *ctx, lca_options **out);
LCA_API void lca_options_free(lca_options *options);

/* Sets an option as the command line would spell its value; flags take "true" or "false". A NULL
 * value restores the default. An unknown name or a bad value fails here; an option that does not
 * apply fails in the call that receives it. */
LCA_API lca_status lca_options_set(lca_context *ctx, lca_options *options, const char *name,
                                   const char *value);

/* Sets an option whose value is a model: "model" or "start". */
LCA_API lca_status lca_options_set_model(lca_context *ctx, lca_options *options, const char *name,
                                         const lca_model *model);

/* The options of an analysis, or of all when it is NULL, as the table "options" with the columns
 * name, type, default, range, analyses and help. It also takes the steps "lca_model_fit",
 * "lca_error_matrix", "lca_weights_estimate" and "lca_step3_fit". */
LCA_API lca_status lca_options_describe(lca_context *ctx, const char *analysis, lca_result **out);

/* Sets used[i] to 1 if the options refer to the column names[i], else to 0, so that a front end
 * need load no others. Fails, with the nearest name as a hint, if a column is not among them. */
LCA_API lca_status lca_options_columns(lca_context *ctx, const lca_options *options,
                                       const char *const *names, int64_t count, uint8_t *used);

/* ---- Data ---------------------------------------------------------------------------------- */

LCA_API lca_status lca_data_create(lca_context *ctx, int64_t rows, lca_data **out);
LCA_API void lca_data_free(lca_data *data);

/* Each adds a column with one entry per row. NaN is missing. */
LCA_API lca_status lca_data_add_numbers(lca_context *ctx, lca_data *data, const char *name,
                                        const double *values);

/* NULL, blank, "NA" and "." are missing. Analyses ignore spacing and letter case, and read the
 * column as numbers if every entry is one (docs/data.md). */
LCA_API lca_status lca_data_add_text(lca_context *ctx, lca_data *data, const char *name,
                                     const char *const *values);

/* What the order of a column's labels means. */
enum {
    LCA_LABELS_TEXT = 0,   /* nothing: the column is text, stored compactly */
    LCA_LABELS_LISTED = 1, /* categories, to be listed in this order */
    LCA_LABELS_ORDERED = 2 /* categories ranked in this order, fit to be an ordinal item */
};

/* Row i holds labels[codes[i]]; a negative code is missing. `values` is NULL, or the number behind
 * each label, as in a file with value labels. */
LCA_API lca_status lca_data_add_categories(lca_context *ctx, lca_data *data, const char *name,
                                           const int32_t *codes, const char *const *labels,
                                           const double *values, int32_t label_count,
                                           int32_t meaning);

/* Copies a record batch (a struct array) of the Arrow C data interface. Dictionaries are
 * categories and nulls are missing. The caller still releases both structs. */
struct ArrowSchema;
struct ArrowArray;
LCA_API lca_status lca_data_from_arrow(lca_context *ctx, const struct ArrowSchema *schema,
                                       const struct ArrowArray *array, lca_data **out);

/* The same for all batches of a stream, which the caller still releases. */
struct ArrowArrayStream;
LCA_API lca_status lca_data_from_arrow_stream(lca_context *ctx, struct ArrowArrayStream *stream,
                                              lca_data **out);

/* ---- A whole analysis in one call ---------------------------------------------------------- */

/* Runs "fit", "select", "effect", "regress", "outcome", "score", "simulate" or "study". The
 * options name the columns. `data` is NULL for "simulate", and for "study" unless it holds
 * replicates to be merged. */
LCA_API lca_status lca_analysis_run(lca_context *ctx, const char *analysis, const lca_data *data,
                                    const lca_options *options, lca_result **out);

/* ---- Results (docs/tables.md) -------------------------------------------------------------- */

LCA_API void lca_result_free(lca_result *result);

/* NULL if there is no such table, or past the last. Every analysis has the table "diagnostics",
 * which a front end should show unasked. */
LCA_API const lca_table *lca_result_table(const lca_result *result, const char *name);
LCA_API const lca_table *lca_result_table_at(const lca_result *result, int32_t index);

/* One number; NaN if it is unavailable or there is no such cell. */
LCA_API double lca_result_number(const lca_result *result, const char *table, const char *column,
                                 int64_t row);

/* The measurement model behind a result; for "select", the recommended one. */
LCA_API lca_status lca_result_model(lca_context *ctx, const lca_result *result, lca_model **out);

/* Renders a result as "text" (a summary), "html" (a self-contained report), "json" (all tables),
 * "csv" (the table `name`), "svg" (the figure `name`) or "figures" (the names of its figures, one
 * to a line). Free the text with lca_text_free. */
LCA_API lca_status lca_result_render(lca_context *ctx, const lca_result *result, const char *format,
                                     const char *name, char **out);
LCA_API void lca_text_free(char *text);

/* Writes the same to a file. An existing file is replaced whole or not at all. */
LCA_API lca_status lca_result_save(lca_context *ctx, const lca_result *result, const char *format,
                                   const char *name, const char *path);

enum { LCA_COLUMN_NUMBER = 0, LCA_COLUMN_INTEGER = 1, LCA_COLUMN_TEXT = 2 };

/* Out of range, these give NULL, 0 for a count, and -1 for a type or an index. */
LCA_API const char *lca_table_name(const lca_table *table);
LCA_API int64_t lca_table_rows(const lca_table *table);
LCA_API int32_t lca_table_columns(const lca_table *table);
LCA_API int32_t lca_table_column_index(const lca_table *table, const char *name);
LCA_API const char *lca_table_column_name(const lca_table *table, int32_t column);
LCA_API int32_t lca_table_column_type(const lca_table *table, int32_t column);

/* A number or integer column; NaN marks what is unavailable. */
LCA_API const double *lca_table_numbers(const lca_table *table, int32_t column);

/* A cell of a text column; NULL if it is empty. */
LCA_API const char *lca_table_text(const lca_table *table, int32_t column, int64_t row);

/* A whole text column: row i holds (*labels)[codes[i]], or nothing if its code is -1. */
LCA_API const int32_t *lca_table_codes(const lca_table *table, int32_t column,
                                       const char *const **labels, int32_t *label_count);

/* ---- Step one: the measurement model ------------------------------------------------------- */

LCA_API lca_status lca_model_fit(lca_context *ctx, const lca_data *data, const char *items,
                                 int32_t classes, const lca_options *options, lca_model **out);
LCA_API void lca_model_free(lca_model *model);

/* The tables "fit", "shares", "profiles", "means", "items" and "diagnostics". */
LCA_API const lca_result *lca_model_result(const lca_model *model);
LCA_API int32_t lca_model_classes(const lca_model *model);
LCA_API int32_t lca_model_items(const lca_model *model);

/* The number that stands for an answer in lca_model_score_row; NaN if the answer is missing. The
 * answer is a level's label or, failing that, a number. */
LCA_API lca_status lca_model_encode(lca_context *ctx, const lca_model *model, int32_t item,
                                    const char *answer, double *value);

/* One patient's posterior class probabilities, without allocating. `answers` has one entry per
 * item, in the order of the table "items": the value itself for a numeric item, what
 * lca_model_encode gives for a text item, NaN for no answer. `posterior` has one per class. */
LCA_API lca_status lca_model_score_row(lca_context *ctx, const lca_model *model,
                                       const double *answers, double *posterior);

/* Saved models (docs/model-format.md) are exact to the bit and hold no rows of the data. A file is
 * replaced whole or not at all. Free the JSON text with lca_text_free. */
LCA_API lca_status lca_model_save(lca_context *ctx, const lca_model *model, const char *path);
LCA_API lca_status lca_model_load(lca_context *ctx, const char *path, lca_model **out);
LCA_API lca_status lca_model_to_json(lca_context *ctx, const lca_model *model, char **out);
LCA_API lca_status lca_model_from_json(lca_context *ctx, const char *json, lca_model **out);

/* ---- Step two: assignment and its errors --------------------------------------------------- */

/* Assigns the rows to classes and estimates P(assigned class | true class). */
LCA_API lca_status lca_error_matrix_estimate(lca_context *ctx, const lca_data *data,
                                             const lca_model *model, const lca_options *options,
                                             lca_error_matrix **out);

/* The same from another program's posteriors (rows x classes; a row of NaN is left out). `errors`
 * is NULL, or that program's matrix (true x assigned), which is then taken as known. */
LCA_API lca_status lca_error_matrix_import(lca_context *ctx, const lca_data *data,
                                           const double *posteriors, int32_t classes,
                                           const double *errors, const lca_options *options,
                                           lca_error_matrix **out);
LCA_API void lca_error_matrix_free(lca_error_matrix *errors);

/* The tables "error_matrix", "classification" and "diagnostics". */
LCA_API const lca_result *lca_error_matrix_result(const lca_error_matrix *errors);

/* True x assigned. */
LCA_API const double *lca_error_matrix_values(const lca_error_matrix *errors);

/* ---- Propensity weights -------------------------------------------------------------------- */

/* `confounders` is NULL where the option "scores" or "ipw" brings them from outside. Set the option
 * "items" or "model" to leave out, as the other steps do, rows that answer no item. */
LCA_API lca_status lca_weights_estimate(lca_context *ctx, const lca_data *data,
                                        const char *treatment, const char *confounders,
                                        const lca_options *options, lca_weights **out);
LCA_API void lca_weights_free(lca_weights *weights);

/* The tables "arms", "propensity", "balance", "overlap" and "diagnostics". */
LCA_API const lca_result *lca_weights_result(const lca_weights *weights);

/* One weight per row of the data; 0 where the row is left out. */
LCA_API const double *lca_weights_values(const lca_weights *weights);

/* ---- Step three ---------------------------------------------------------------------------- */

/* Relates the classes to the treatment of `weights`, or, where that is NULL, to the option
 * "treatment". The option "covariates" adds predictors. With the option "outcome", it estimates
 * that outcome by class instead. */
LCA_API lca_status lca_step3_fit(lca_context *ctx, const lca_error_matrix *errors,
                                 const lca_weights *weights, const lca_options *options,
                                 lca_step3 **out);
LCA_API void lca_step3_free(lca_step3 *step3);

/* The tables of "effect", "regress" or "outcome" that belong to this step. */
LCA_API const lca_result *lca_step3_result(const lca_step3 *step3);

#ifdef __cplusplus
}
#endif

#endif
