#include "read/input.h"

#include "progress.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <utf8proc.h>

#ifndef BLOCK_SIZE /* the fuzzer's are tiny */
#define BLOCK_SIZE ((size_t)2 << 20)
#endif

/* No encoding takes more than GROWTH bytes of UTF-8 for one of its own. */
enum { GROWTH = 4, SIGNATURE_REACH = 512 };

typedef struct signature {
    const char *bytes;
    size_t length, offset;
    file_format format;
    const char *refusal;
} signature;

#define AT(offset, bytes) bytes, sizeof(bytes) - 1, offset
#define REFUSED(what, remedy) FORMAT_TEXT, what ", which lca cannot read; " remedy
#define SAVE_AS_CSV "save the table as CSV"
#define PIPE_FROM(tool) "unpack it, or pipe it in: " tool " FILE | lca COMMAND - ..."

static const signature signatures[] = {
    {AT(0, "$FL2"), FORMAT_SAV, NULL},
    {AT(0, "$FL3"), FORMAT_SAV, NULL},
    {AT(40, "ASCII SPSS PORT FILE"), FORMAT_POR, NULL},
    {AT(0, "<stata_dta>"), FORMAT_DTA, NULL},
    {AT(12, "\xC2\xEA\x81\x60\xB3\x14\x11\xCF"), FORMAT_SAS7BDAT, NULL},
    {AT(0, "HEADER RECORD*******LIB"), FORMAT_XPORT, NULL},
    {AT(12, "\xC2\xEA\x81\x63"),
     REFUSED("a SAS catalog without data", "give it as --catalog, beside the .sas7bdat file")},
    {AT(0, "**COMPRESSED**"), REFUSED("a SAS CPORT file", "export it with the XPORT engine")},
    {AT(0, "PK\3\4"), REFUSED("a workbook (xlsx, ods) or a zip archive", SAVE_AS_CSV)},
    {AT(0, "\xD0\xCF\x11\xE0"), REFUSED("an Excel workbook (xls)", SAVE_AS_CSV)},
    {AT(0, "PAR1\x15"), REFUSED("a Parquet file", SAVE_AS_CSV)},
    {AT(0, "ARROW1\0"), REFUSED("an Arrow or Feather file", SAVE_AS_CSV)},
    {AT(0, "SQLite format 3"), REFUSED("an SQLite database", SAVE_AS_CSV)},
    {AT(0, "\x89HDF"), REFUSED("an HDF5 file", SAVE_AS_CSV)},
    {AT(0, "%PDF-"), REFUSED("a PDF document", SAVE_AS_CSV)},
    {AT(0, "<?xml"), REFUSED("an XML document", SAVE_AS_CSV)},
    {AT(0, "\x1F\x8B"), REFUSED("compressed with gzip", PIPE_FROM("gzip -dc"))},
    {AT(4, "1AY&SY"), REFUSED("compressed with bzip2", PIPE_FROM("bzip2 -dc"))},
    {AT(0, "\3757zXZ"), REFUSED("compressed with xz", PIPE_FROM("xz -dc"))},
    {AT(0, "\x28\xB5\x2F\xFD"), REFUSED("compressed with zstd", PIPE_FROM("zstd -dc"))},
};

/* Formats with no signature of their own, or that are known by their name alone. */
static const signature extensions[] = {
    {AT(0, ".por"), FORMAT_POR, NULL},
    {AT(0, ".rds"), REFUSED("an R data file", "use write.csv")},
    {AT(0, ".rda"), REFUSED("an R data file", "use write.csv")},
    {AT(0, ".rdata"), REFUSED("an R data file", "use write.csv")},
    {AT(0, ".json"), REFUSED("JSON", SAVE_AS_CSV ", or give a saved model as --model")},
    {AT(0, ".jsonl"), REFUSED("JSON", SAVE_AS_CSV)},
};

/* Before release 13, Stata's files open with a version, a byte order, and a 1. */
static bool is_old_stata(const input *file) {
    const char *c = file->raw;
    return file->raw_length > 3 && c[0] >= 104 && c[0] <= 115 && (c[1] == 1 || c[1] == 2) &&
           c[2] == 1;
}

static file_format accepted(const input *file, const signature *match) {
    if (match->refusal != NULL)
        die(EXIT_FAILED, "%s is %s", file->name, match->refusal);
    return match->format;
}

static file_format format_of(const input *file) {
    const char *extension = strrchr(file->path, '.');
    for (size_t i = 0; extension != NULL && i < COUNT(extensions); i++)
        if (strcasecmp(extension, extensions[i].bytes) == 0)
            return accepted(file, &extensions[i]);
    for (const signature *s = signatures; s < signatures + COUNT(signatures); s++)
        if (s->offset + s->length <= file->raw_length &&
            memcmp(file->raw + s->offset, s->bytes, s->length) == 0)
            return accepted(file, s);
    return is_old_stata(file) ? FORMAT_DTA : FORMAT_TEXT;
}

static void fill(input *file, size_t length) {
    size_t got = fread(file->raw + file->raw_length, 1, length - file->raw_length, file->stream);
    if (ferror(file->stream))
        die(EXIT_FAILED, "cannot read %s: %s", file->name, strerror(errno));
    file->raw_length += got;
    file->consumed += (int64_t)got;
}

input input_open(const char *path) {
    input file = {.path = "/dev/stdin", .name = "standard input", .stream = stdin};
    if (strcmp(path, "-") != 0)
        file = (input){.path = path, .name = path, .stream = fopen(path, "rb")};
    struct stat about;
    if (file.stream == NULL || fstat(fileno(file.stream), &about) != 0)
        die(EXIT_FAILED, "cannot read %s: %s", file.name, strerror(errno));
    file.size = S_ISREG(about.st_mode) ? about.st_size : 0;
    file.raw = resized(NULL, BLOCK_SIZE, 1);
    fill(&file, SIGNATURE_REACH);
    if (file.raw_length == 0)
        die(EXIT_FAILED, "%s is empty", file.name);
    file.format = format_of(&file);
    return file;
}

void input_require_text(const input *file) {
    if (file->format != FORMAT_TEXT)
        die(EXIT_FAILED, "%s is not CSV; only CSV files can be merged", file->name);
}

/* A character that the block cuts in two waits for the next block. */
static void decode(input *file) {
    char *from = file->raw;
    char *to = file->decoded;
    size_t room = (size_t)GROWTH * BLOCK_SIZE;
    if (iconv(file->decoder, &from, &file->raw_length, &to, &room) == (size_t)-1 &&
        (errno == EILSEQ || (errno == EINVAL && feof(file->stream))))
        die(EXIT_FAILED, "%s is not valid %s at byte %lld; check --encoding", file->name,
            file->encoding, (long long)(file->consumed - (int64_t)file->raw_length + 1));
    memmove(file->raw, from, file->raw_length);
    file->text = file->decoded;
    file->length = (size_t)(to - file->decoded);
}

bool input_next(input *file) {
    fill(file, BLOCK_SIZE);
    progress_show("reading", file->consumed, file->size);
    if (file->encoding != NULL) {
        decode(file);
    } else {
        file->text = file->raw;
        file->length = file->raw_length;
        file->raw_length = 0;
    }
    if (memchr(file->text, '\0', file->length) != NULL)
        die(EXIT_FAILED,
            "%s holds NUL bytes, so it is not plain text; for Excel's \"Unicode text\", give "
            "--encoding UTF-16",
            file->name);
    return file->length > 0;
}

void input_start_text(input *file, const char *encoding) {
    if (encoding != NULL) {
        file->decoder = iconv_open("UTF-8", encoding);
        if ((intptr_t)file->decoder == -1)
            die(EXIT_WRONG_CALL, "unknown encoding \"%s\"; iconv --list names them", encoding);
        file->encoding = encoding;
        file->decoded = resized(NULL, BLOCK_SIZE, GROWTH);
    }
    if (input_next(file) && file->length >= 3) {
        const char *start = after_byte_order_mark(file->text);
        file->length -= (size_t)(start - file->text);
        file->text = start;
    }
}

void input_close(input *file) {
    if (file->encoding != NULL)
        iconv_close(file->decoder);
    if (file->stream != stdin)
        (void)fclose(file->stream);
    free(file->raw);
    free(file->decoded);
}

bool is_utf8(const char *chars) {
    for (int32_t point; *chars != '\0';) {
        const ptrdiff_t bytes = utf8proc_iterate((const uint8_t *)chars, -1, &point);
        if (bytes < 0)
            return false;
        chars += bytes;
    }
    return true;
}

const char *after_byte_order_mark(const char *chars) {
    return strncmp(chars, "\uFEFF", 3) == 0 ? chars + 3 : chars;
}
