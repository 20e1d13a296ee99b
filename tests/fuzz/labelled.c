/* The command's handling of SPSS, Stata and SAS files. ReadStat writes them, so they are odd in
 * what they hold and sound in form: its own parsers are not the subject. */
#include "fuzz/support/fuzz.h"
#include "fuzz/support/process.h"
#include "read/read.h"

#include <readstat.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COLUMNS = 3, SAV = 0, DTA = 1, XPORT = 3 };

static const char *const words[] = {"",   " ",  "NA",   "low",     "LOW",      "mid",  "high", "1",
                                    "1.", "-9", "=1+1", "low (1)", "\xC3\xA9", "\xE9", "no"};

static double choose_number(choices *from) {
    static const double odd[] = {-9, -0.0, 0.5, 1e15, -1e30, 1e-30, 255, 256};
    const uint8_t byte = choose_byte(from);
    return byte < 248 ? byte % 6 : odd[byte - 248];
}

static ssize_t write_bytes(const void *bytes, size_t length, void *file) {
    return write(*(const int *)file, bytes, length);
}

static readstat_variable_t *add_variable(choices *from, readstat_writer_t *writer, size_t format,
                                         const char *name) {
    const uint8_t kind = choose_byte(from);
    const bool text = kind & 1;
    const readstat_type_t type = text ? READSTAT_TYPE_STRING : READSTAT_TYPE_DOUBLE;
    readstat_variable_t *variable = readstat_add_variable(writer, name, type, 8);
    readstat_variable_set_measure(variable, (readstat_measure_t)(kind >> 1 & 3));
    if (format == SAV && !text && (kind & 8))
        readstat_variable_add_missing_double_value(variable, choose_number(from));
    if (format > DTA || (format == DTA && text) || kind < 16)
        return variable;
    readstat_label_set_t *set =
        readstat_add_label_set(writer, format == DTA ? READSTAT_TYPE_INT32 : type, name);
    for (int32_t value = 0; value < kind >> 4; value++)
        if (format == DTA)
            readstat_label_int32_value(set, value, CHOOSE(from, words));
        else if (text)
            readstat_label_string_value(set, words[value], CHOOSE(from, words));
        else
            readstat_label_double_value(set, value, CHOOSE(from, words));
    readstat_variable_set_label_set(variable, set);
    return variable;
}

/* Once the choices run out, a column may count up, and so outgrow codes of one byte. */
static void add_cell(choices *from, readstat_writer_t *writer, readstat_variable_t *variable,
                     long row, bool counts) {
    char digits[24];
    (void)snprintf(digits, sizeof digits, "w%ld", row);
    counts = counts && from->left == 0;
    if (readstat_variable_get_type(variable) == READSTAT_TYPE_STRING)
        readstat_insert_string_value(writer, variable, counts ? digits : CHOOSE(from, words));
    else if (choose_byte(from) > 224)
        readstat_insert_missing_value(writer, variable);
    else
        readstat_insert_double_value(writer, variable, counts ? (double)row : choose_number(from));
}

static bool write_file(choices *from, size_t format, int file) {
    static readstat_error_t (*const begin[])(readstat_writer_t *, void *, long) = {
        readstat_begin_writing_sav, readstat_begin_writing_dta, readstat_begin_writing_sas7bdat,
        readstat_begin_writing_xport};
    readstat_writer_t *writer = readstat_writer_init();
    readstat_variable_t *variable[COLUMNS];
    const uint8_t shape = choose_byte(from);
    const long rows = shape < 224 ? shape % 32 : 300;
    readstat_set_data_writer(writer, write_bytes);
    for (size_t j = 0; j < COLUMNS; j++)
        variable[j] = add_variable(from, writer, format, (char[]){(char)('A' + j), '\0'});
    bool sound = begin[format](writer, &file, rows) == READSTAT_OK;
    for (long row = 0; sound && row < rows && readstat_begin_row(writer) == READSTAT_OK; row++) {
        for (size_t j = 0; j < COLUMNS; j++)
            add_cell(from, writer, variable[j], row, shape >> j & 1);
        sound = readstat_end_row(writer) == READSTAT_OK;
    }
    sound = sound && readstat_end_writing(writer) == READSTAT_OK;
    readstat_writer_free(writer);
    return sound;
}

typedef struct reading {
    char path[32];
    uint8_t manner;
} reading;

static void read_file(void *user) {
    const reading *r = user;
    size_t patience = 10;
    lca_context *ctx = context_with_patience(&patience);
    lca_options *options = NULL;
    must(ctx, lca_options_create(ctx, &options));
    must(ctx, lca_options_set(ctx, options, "items", "a:c"));
    const read_request request = {.paths = (const char *[]){r->path},
                                  .path_count = 1,
                                  .options = options,
                                  .mentions = "a,b,c",
                                  .id = r->manner & 8 ? "c" : NULL,
                                  .encoding = r->manner & 16 ? "windows-1252" : NULL};
    line_map lines = {0};
    lca_data *data = read_data(ctx, &request, &lines);
    use_columns(ctx, data, r->manner);
    lca_data_free(data);
    lca_options_free(options);
    lca_context_free(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    choices from = {bytes, size};
    reading r = {.manner = choose_byte(&from)};
    const size_t format = choose_below(&from, 4), cut = choose_byte(&from);
    const int file = memfd_create("labelled", 0);
    (void)snprintf(r.path, sizeof r.path, "/dev/fd/%d", file);
    if (write_file(&from, format, file)) {
        const off_t length = lseek(file, 0, SEEK_END) - 40 * (off_t)(format == XPORT ? cut % 8 : 0);
        ENSURE(ftruncate(file, length) == 0, "a file in memory");
        run_as_process(read_file, &r);
    }
    close(file);
    return 0;
}
