#include "data/spelling.h"

#include "base/text.h"
#include <string.h>
#include <utf8proc.h>

/* No character decomposes into more than six for each of its bytes. */
enum { RUN_BYTES = 32, RUN_POINTS = 6 * (RUN_BYTES + 3), END = -1, SPACED = 1 << 24 };

/* A word, folded a run at a time so that comparing needs no memory and stops early. */
typedef struct folding {
    const uint8_t *at, *end;
    size_t next, count;
    int32_t point[RUN_POINTS];
} folding;

static void folding_start(folding *f, const char *chars) {
    text_span word = text_trim(chars, strlen(chars));
    word.length -= word.length > 1 && word.chars[word.length - 1] == '.';
    f->at = (const uint8_t *)word.chars;
    f->end = f->at + word.length;
    f->next = f->count = 0;
}

/* Accents are put in one order within a run. Bytes that are not UTF-8 match no character. */
static void fold_run(folding *f) {
    ptrdiff_t bytes = 1;
    while (f->at + bytes < f->end && f->at[bytes] >= 0x80 &&
           (bytes < RUN_BYTES || (f->at[bytes] < 0xC0 && bytes < RUN_BYTES + 3)))
        bytes++;
    const ptrdiff_t count = utf8proc_decompose(f->at, bytes, f->point, RUN_POINTS,
                                               UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                   UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
    const bool valid = count >= 0 && count <= RUN_POINTS;
    if (!valid)
        f->point[0] = 0x110000 + *f->at;
    f->at += valid ? bytes : 1;
    f->count = valid ? (size_t)count : 1;
    f->next = 0;
}

static int32_t next_point(folding *f) {
    while (f->next == f->count) {
        if (f->at == f->end)
            return END;
        if (*f->at < 0x80) {
            const uint8_t c = *f->at++;
            return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
        }
        fold_run(f);
    }
    return f->point[f->next++];
}

/* The next character that is no space, marked SPACED if any came before it. */
static int32_t next_letter(folding *f) {
    int32_t point = next_point(f), mark = 0;
    for (; point == ' ' || (point >= '\t' && point <= '\r'); point = next_point(f))
        mark = SPACED;
    return point == END ? END : point | mark;
}

bool spelling_same(const char *a, const char *b) {
    folding one, other;
    folding_start(&one, a);
    folding_start(&other, b);
    int32_t x = next_letter(&one) | SPACED, y = next_letter(&other) | SPACED;
    while (x == y && x != END) {
        x = next_letter(&one);
        y = next_letter(&other);
    }
    /* Folding makes 103 of a 10 with a superscript 3. */
    double number;
    return x == y && text_to_number(a, &number) == text_to_number(b, &number);
}

static bool shouts(const char *chars) {
    for (int32_t point; *chars != '\0';) {
        chars += utf8proc_iterate((const uint8_t *)chars, -1, &point);
        if (utf8proc_category(point) == UTF8PROC_CATEGORY_LL)
            return false;
    }
    return true;
}

bool spelling_reads_better(const char *a, const char *b) {
    if (strlen(a) != strlen(b))
        return strlen(a) < strlen(b);
    return shouts(a) != shouts(b) ? shouts(b) : strcmp(a, b) < 0;
}
