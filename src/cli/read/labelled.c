#include "read/labelled.h"

#include "progress.h"
#include "read/labelled_column.h"
#include "read/transport.h"
#include <readstat.h>
#include <stdlib.h>

/* The file is parsed twice: for its names, then for the values of the columns that are used. */
typedef struct archive {
    const read_request *request;
    const input *file;
    char **names;
    size_t count;
    uint8_t *used;
    labelled_column *columns; /* one per name */
    value_label *labels;
    size_t label_count;
    size_t rows, row_bytes;
    int weight_index; /* -1 if the file names no weight */
} archive;

static bool is_text(readstat_value_t value) {
    return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

static const char *or_empty(const char *chars) {
    return chars != NULL ? chars : "";
}

static int on_name(int index, readstat_variable_t *variable, const char *label_set, void *user) {
    (void)index, (void)label_set;
    archive *a = user;
    *APPEND(a->names, a->count) = printed("%s", or_empty(readstat_variable_get_name(variable)));
    a->row_bytes += readstat_variable_get_storage_width(variable);
    return READSTAT_HANDLER_OK;
}

static int on_weight(readstat_variable_t *variable, void *user) {
    archive *a = user;
    a->weight_index = readstat_variable_get_index(variable);
    return READSTAT_HANDLER_OK;
}

/* NULL unless the column is used. */
static labelled_column *column_of(const archive *a, const readstat_variable_t *variable) {
    size_t index = (size_t)readstat_variable_get_index(variable);
    return index < a->count && a->used[index] ? &a->columns[index] : NULL;
}

static int on_variable(int index, readstat_variable_t *variable, const char *label_set,
                       void *user) {
    (void)index;
    archive *a = user;
    labelled_column *column = column_of(a, variable);
    if (column == NULL)
        return READSTAT_HANDLER_SKIP_VARIABLE;
    column->name = a->names[column - a->columns];
    column->is_text = readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING;
    column->is_nominal = readstat_variable_get_measure(variable) == READSTAT_MEASURE_NOMINAL;
    column->exact = request_keeps_exact(a->request, column->name);
    if (label_set != NULL && column->label_set == NULL && !column->exact)
        column->label_set = printed("%s", label_set);
    return READSTAT_HANDLER_OK;
}

static int on_value(int row, readstat_variable_t *variable, readstat_value_t value, void *user) {
    archive *a = user;
    labelled_column *column = column_of(a, variable);
    if (column == NULL)
        return READSTAT_HANDLER_OK;
    bool missing = readstat_value_is_missing(value, variable) != 0;
    if (column->is_text)
        labelled_add_text(column, missing ? "" : or_empty(readstat_string_value(value)));
    else
        labelled_add_number(column, missing ? NAN : readstat_double_value(value));
    a->rows = (size_t)row + 1;
    return READSTAT_HANDLER_OK;
}

static int on_label(const char *set, readstat_value_t value, const char *label, void *user) {
    archive *a = user;
    if (set != NULL && label != NULL && *label != '\0')
        *APPEND(a->labels, a->label_count) = (value_label){
            .set = printed("%s", set),
            .text = is_text(value) ? printed("%s", or_empty(readstat_string_value(value))) : NULL,
            .number = is_text(value) ? NAN : readstat_double_value(value),
            .label = printed("%s", label)};
    return READSTAT_HANDLER_OK;
}

static int on_progress(double share, void *user) {
    (void)user;
    enum { STEPS = 1000 };
    progress_show("reading", share > 0 && share <= 1 ? (int64_t)(share * STEPS) : 0, STEPS);
    return READSTAT_HANDLER_OK;
}

typedef readstat_error_t (*parse_function)(readstat_parser_t *, const char *, void *);

static readstat_parser_t *new_parser(const archive *a) {
    readstat_parser_t *parser = readstat_parser_init();
    if (parser == NULL)
        die(EXIT_FAILED, "out of memory");
    if (a->request->encoding != NULL)
        readstat_set_file_character_encoding(parser, a->request->encoding);
    return parser;
}

static void run_parser(archive *a, readstat_parser_t *parser, parse_function parse,
                       const char *path) {
    readstat_error_t error = parse(parser, path, a);
    readstat_parser_free(parser);
    bool of_text = error == READSTAT_ERROR_UNSUPPORTED_CHARSET ||
                   (error >= READSTAT_ERROR_CONVERT && error <= READSTAT_ERROR_CONVERT_LONG_STRING);
    if (error != READSTAT_OK)
        die(EXIT_FAILED, "cannot read %s: %s%s", path, readstat_error_message(error),
            of_text ? "; name its encoding, as in --encoding windows-1252" : "");
}

static parse_function parser_of(file_format format) {
    static const parse_function parsers[] = {[FORMAT_SAV] = readstat_parse_sav,
                                             [FORMAT_POR] = readstat_parse_por,
                                             [FORMAT_DTA] = readstat_parse_dta,
                                             [FORMAT_SAS7BDAT] = readstat_parse_sas7bdat,
                                             [FORMAT_XPORT] = readstat_parse_xport};
    return parsers[format];
}

static void choose_columns(lca_context *ctx, archive *a) {
    readstat_parser_t *parser = new_parser(a);
    readstat_set_variable_handler(parser, on_name);
    readstat_set_fweight_handler(parser, on_weight);
    readstat_set_row_limit(parser, 1);
    run_parser(a, parser, parser_of(a->file->format), a->file->path);
    a->used = zeroed(a->count, 1);
    a->columns = zeroed(a->count, sizeof *a->columns);
    lca_status status = request_columns(ctx, a->request, a->names, a->count, a->used);
    if (status != LCA_OK)
        die(exit_status_of(status), "%s: %s", a->file->name, lca_context_message(ctx));
    size_t weight = (size_t)a->weight_index;
    if (weight < a->count && !a->used[weight])
        tell("note: %s is weighted by \"%s\"; give it as --weights or --frequency to apply it",
             a->file->name, a->names[weight]);
}

static void read_values(archive *a) {
    readstat_parser_t *parser = new_parser(a);
    readstat_set_variable_handler(parser, on_variable);
    readstat_set_value_handler(parser, on_value);
    readstat_set_value_label_handler(parser, on_label);
    readstat_set_progress_handler(parser, on_progress);
    run_parser(a, parser, parser_of(a->file->format), a->file->path);
    if (a->request->catalog != NULL) {
        parser = new_parser(a);
        readstat_set_value_label_handler(parser, on_label);
        run_parser(a, parser, readstat_parse_sas7bcat, a->request->catalog);
    }
}

static void check_request(const read_request *request, const input *file) {
    if (file->size == 0)
        die(EXIT_FAILED, "SPSS, Stata and SAS files cannot come through a pipe; name the file");
    if (request->delimiter != '\0' || request->decimal != '\0' || request->skip > 0)
        die(EXIT_WRONG_CALL, "--delimiter, --decimal and --skip apply only to text files");
    if (request->catalog != NULL && file->format != FORMAT_SAS7BDAT && file->format != FORMAT_XPORT)
        die(EXIT_WRONG_CALL, "--catalog applies only to SAS files");
}

static void archive_free(archive *a) {
    for (size_t i = 0; i < a->count; i++)
        free(a->names[i]);
    for (size_t i = 0; i < a->label_count; i++) {
        const value_label *label = &a->labels[i];
        free(label->set);
        free(label->text);
        free(label->label);
    }
    free((void *)a->names);
    free(a->labels);
    free(a->used);
    free(a->columns);
}

lca_data *read_labelled(lca_context *ctx, const read_request *request, input *file) {
    check_request(request, file);
    archive a = {.request = request, .file = file, .weight_index = -1};
    choose_columns(ctx, &a);
    if (file->format == FORMAT_XPORT)
        transport_check(file, a.row_bytes);
    read_values(&a);
    if (a.rows == 0)
        die(EXIT_FAILED, "%s has no rows", file->name);
    lca_data *data = NULL;
    must(ctx, lca_data_create(ctx, (int64_t)a.rows, &data));
    for (size_t i = 0; i < a.count; i++) {
        if (!a.used[i])
            continue;
        if (a.columns[i].cells.rows != a.rows)
            die(EXIT_FAILED, "%s is damaged: column \"%s\" is cut short", file->name, a.names[i]);
        labelled_hand_over(ctx, &a.columns[i], a.labels, a.label_count, data);
    }
    archive_free(&a);
    input_close(file);
    return data;
}
