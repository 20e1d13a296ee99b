#include "read/delimited.h"

#include "read/header.h"
#include "read/numeral.h"
#include "read/relay.h"
#include "read/text_column.h"
#include <stdlib.h>
#include <string.h>

/* Rows are stored as they come. Those at the end that turn out to be no data (empty rows, totals
 * and footnotes) are cut off when the file ends. */
typedef struct sheet {
    header header;
    size_t named_fields; /* up to the last that has a name */
    text_column *columns;
    size_t column_count;
    size_t rows, data_rows;
    line_map *lines;
    unsigned total_words_seen;
    size_t total_row; /* the first that such a word leads; else 0 */
    /* Of the file being read: */
    const char *file;
    size_t records_to_skip;
    size_t fields;      /* in its first row */
    size_t footer_line; /* the first with text since the last row of data; else 0 */
    size_t lone_line;   /* the same, among lines that have a single field */
    size_t repeated_headers, repeat_line; /* how many, and the latest */
} sheet;

/* ---- What a row is ------------------------------------------------------------------------- */

/* Where ticked boxes are exported as their names, a patient can tick them all. */
static bool names_are_answers(const sheet *s) {
    for (const text_column *c = s->columns; c < s->columns + s->column_count; c++)
        for (size_t code = 0; code < c->cells.keys.count && code < NARROW_CODES; code++)
            if (strcasecmp(dictionary_key(&c->cells.keys, code), c->name) == 0)
                return true;
    return false;
}

static bool repeats_header(const sheet *s, const record *r) {
    for (size_t field = 0; field < s->named_fields; field++) {
        if (field >= r->fields)
            return false;
        const char *name = s->header.names[field];
        const char *chars = after_byte_order_mark(record_field(r, field));
        /* A byte-order mark in mid-file hides the quotes of the first name from libcsv. */
        chars += strspn(chars, "\" \t");
        if (strncasecmp(chars, name, strlen(name)) != 0 ||
            chars[strlen(name) + strspn(chars + strlen(name), "\" \t")] != '\0')
            return false;
    }
    return numeral_read(s->columns->name).kind == NUMERAL_NONE && !names_are_answers(s);
}

/* A word that has led a row before is a value, as Total is among kinds of surgery. */
static bool is_total(sheet *s, const record *r) {
    static const char *const words[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    const char *chars = record_field(r, r->first_filled);
    size_t length = record_length(r, r->first_filled);
    length -= chars[length - 1] == ':';
    for (size_t i = 0; *chars >= 'A' && i < COUNT(words); i++)
        if (length == strlen(words[i]) && strncasecmp(chars, words[i], length) == 0) {
            bool seen = (s->total_words_seen >> i & 1U) != 0;
            if (s->total_words_seen == 0)
                s->total_row = s->rows - 1;
            s->total_words_seen |= 1U << i;
            return !seen;
        }
    return false;
}

/* A new word alone in the first column. Beside an id, that is a patient without answers. */
static bool is_padded_footnote(const sheet *s, const record *r) {
    const text_column *first = s->columns;
    return r->filled_end == 1 && s->column_count > 1 && first->field == 0 && !first->exact &&
           text_column_ends_in_new_word(first);
}

_Noreturn static void refuse_width(const sheet *s, size_t line, size_t fields) {
    die(EXIT_FAILED, "%s, line %zu has %zu field%s, but the header has %zu%s", s->file, line,
        fields, fields == 1 ? "" : "s", s->header.count,
        fields > s->header.count ? "; look for a value with an unquoted delimiter, or a column "
                                   "without a name, as R's row names are"
                                 : "");
}

/* Rows may differ from the header by empty fields at the end, if they have from the first on. */
static void check_width(sheet *s, const record *r) {
    if (s->lone_line > 0)
        refuse_width(s, s->lone_line, 1);
    if (s->fields == 0)
        s->fields = r->fields;
    if (r->fields != s->header.count &&
        (r->fields != s->fields || r->fields < s->named_fields || r->filled_end > s->named_fields))
        refuse_width(s, r->line, r->fields);
}

/* ---- Storing rows -------------------------------------------------------------------------- */

static void store(sheet *s, const record *r) {
    line_map_add(s->lines, (line_run){s->rows++, r->line, s->file});
    for (text_column *c = s->columns; c < s->columns + s->column_count; c++)
        if (c->field < r->fields)
            text_column_add(c, record_field(r, c->field), record_length(r, c->field));
        else
            text_column_add(c, "", 0);
}

static void note_first(size_t *line, const record *r) {
    if (*line == 0)
        *line = r->line;
}

static void on_record(void *user, const record *r) {
    sheet *s = user;
    if (s->records_to_skip > 0) {
        s->records_to_skip--;
    } else if (r->filled_end == 0) {
        if (r->fields >= s->named_fields)
            store(s, r);
    } else if (repeats_header(s, r)) {
        s->repeated_headers++;
        s->repeat_line = r->line;
    } else if (r->fields == 1 && s->named_fields > 1 &&
               numeral_read(record_field(r, 0)).kind == NUMERAL_NONE) {
        note_first(&s->lone_line, r);
        note_first(&s->footer_line, r);
    } else {
        check_width(s, r);
        store(s, r);
        if (is_total(s, r) || is_padded_footnote(s, r)) {
            note_first(&s->footer_line, r);
        } else {
            s->data_rows = s->rows;
            s->footer_line = 0;
        }
    }
}

static void cut_footer(sheet *s) {
    if (s->repeated_headers > 0 && names_are_answers(s))
        die(EXIT_FAILED,
            "%s, line %zu could be a repeated header or a row of answers; remove it, or rename a "
            "column in the header",
            s->file, s->repeat_line);
    if (s->footer_line > 0)
        tell("note: %s: from line %zu on, totals or notes were left out", s->file, s->footer_line);
    if (s->repeated_headers > 0)
        tell("note: %s: %zu repeated header%s left out", s->file, s->repeated_headers,
             s->repeated_headers == 1 ? " was" : "s were");
    s->rows = s->data_rows;
    for (size_t i = 0; i < s->column_count; i++)
        s->columns[i].cells.rows = s->rows;
    while (s->lines->count > 0 && s->lines->runs[s->lines->count - 1].row >= s->rows)
        s->lines->count--;
}

static void read_rows(sheet *s, input *file, const header *h, const read_request *request) {
    const size_t rows_before = s->rows;
    s->file = file->name;
    s->records_to_skip = 1 + request->skip;
    s->fields = s->footer_line = s->lone_line = s->repeated_headers = 0;
    splitter records;
    relay aside = {.handler = on_record, .user = s};
    /* A short file is read before a second thread could help. */
    if (request->one_thread || feof(file->stream))
        splitter_start(&records, h->delimiter, h->line, on_record, s);
    else
        splitter_start(&records, h->delimiter, h->line, relay_take, &aside);
    bool sound = splitter_feed(&records, file->text + h->offset, file->length - h->offset);
    while (sound && input_next(file))
        sound = splitter_feed(&records, file->text, file->length);
    sound = sound && splitter_finish(&records);
    relay_finish(&aside);
    if (!sound)
        die(EXIT_FAILED, "%s, line %zu: the quote that opens field %zu is not closed at its end",
            s->file, records.current.line, records.current.fields + 1);
    splitter_free(&records);
    if (s->data_rows == rows_before && s->lone_line > 0)
        refuse_width(s, s->lone_line, 1);
    if (s->data_rows == rows_before)
        die(EXIT_FAILED, "%s has a header but no rows", s->file);
    cut_footer(s);
    input_close(file);
}

/* ---- The whole ----------------------------------------------------------------------------- */

static void add_columns(sheet *s, const read_request *request) {
    const header *h = &s->header;
    for (size_t field = 0; field < h->count; field++) {
        if (*h->names[field] != '\0')
            s->named_fields = field + 1;
        if (h->used[field])
            *APPEND(s->columns, s->column_count) = (text_column){
                .name = h->names[field],
                .field = field,
                .exact = request_keeps_exact(request, h->names[field]),
                .is_id = request->id != NULL && strcmp(request->id, h->names[field]) == 0,
                .mark = request->decimal,
                .grouped = request->decimal != '\0'};
    }
}

static void stack_file(lca_context *ctx, sheet *s, const read_request *request, const char *path) {
    input file = input_open(path);
    input_require_text(&file);
    input_start_text(&file, request->encoding);
    header h = header_find(ctx, request, &file);
    bool same = h.count == s->header.count;
    for (size_t i = 0; same && i < h.count; i++)
        same = strcmp(h.names[i], s->header.names[i]) == 0;
    if (!same)
        die(EXIT_FAILED, "%s and %s have different columns", s->file, file.name);
    read_rows(s, &file, &h, request);
    header_free(&h);
}

/* The key in this row of a column with few levels, if no other row has it; else NULL. */
static const char *lone_key(const cells *c, size_t row) {
    const uint8_t code = c->narrow[row];
    bool alone = memchr(c->narrow, code, row) == NULL &&
                 memchr(c->narrow + row + 1, code, c->rows - row - 1) == NULL;
    const char *key = dictionary_key(&c->keys, code);
    return alone && !is_plainly_missing(key) ? key : NULL;
}

/* A second header or a row of sums would add a level to every item. A patient's one-off code for
 * "refused" would too, but it is the same in each. */
static bool is_unlike_the_rest(const sheet *s, size_t row) {
    enum { ROWS_PER_LEVEL = 10, FEWEST_SIGNS = 3 };
    size_t few_levels = 0;
    size_t lone = 0;
    const char *previous = NULL;
    bool varied = false;
    for (const text_column *c = s->columns; c < s->columns + s->column_count; c++) {
        if (c->cells.form != CELLS_NARROW || c->cells.keys.count * ROWS_PER_LEVEL > s->rows)
            continue;
        few_levels++;
        const char *key = lone_key(&c->cells, row);
        if (key != NULL) {
            lone++;
            varied = varied || (previous != NULL && strcmp(previous, key) != 0);
            previous = key;
        }
    }
    return varied && lone >= FEWEST_SIGNS && 2 * lone > few_levels;
}

static void refuse_stray_rows(const sheet *s) {
    const size_t suspects[] = {0, s->total_row, s->rows - 1};
    for (const size_t *row = suspects; row < suspects + COUNT(suspects); row++)
        if (*row < s->rows && is_unlike_the_rest(s, *row)) {
            line_run at = line_map_find(s->lines, *row);
            die(EXIT_FAILED, "%s, line %zu: most of its values occur in no other row; %s", at.file,
                at.line,
                *row == 0 ? "if it is a second header, leave it out with --skip"
                          : "if it holds totals, remove it");
        }
}

/* The mark that the columns agree on; failing any, a point in a file that commas delimit. */
static number_style style_of(const sheet *s, const read_request *request) {
    if (request->decimal != '\0')
        return (number_style){request->decimal, true};
    bool point = s->header.delimiter == ',';
    bool comma = false;
    for (size_t i = 0; i < s->column_count; i++) {
        point = point || s->columns[i].mark == '.';
        comma = comma || s->columns[i].mark == ',';
    }
    if (point == comma)
        return (number_style){'\0', false};
    return (number_style){point ? '.' : ',', false};
}

lca_data *read_delimited(lca_context *ctx, const read_request *request, input *first,
                         line_map *lines) {
    if (request->catalog != NULL)
        die(EXIT_WRONG_CALL, "--catalog applies only to SAS files");
    input_start_text(first, request->encoding);
    sheet s = {.header = header_find(ctx, request, first), .lines = lines};
    add_columns(&s, request);
    if (s.column_count == 0)
        die(EXIT_FAILED, "%s, line %zu: no column has a name", first->name, s.header.line);
    read_rows(&s, first, &s.header, request);
    for (size_t i = 1; i < request->path_count; i++)
        stack_file(ctx, &s, request, request->paths[i]);
    if (request->options != NULL)
        refuse_stray_rows(&s);

    lca_data *data = NULL;
    must(ctx, lca_data_create(ctx, (int64_t)s.rows, &data));
    number_style style = style_of(&s, request);
    for (size_t i = 0; i < s.column_count; i++)
        text_column_hand_over(ctx, &s.columns[i], style, lines, data);
    free(s.columns);
    header_free(&s.header);
    return data;
}
