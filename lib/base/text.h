/* Building, comparing and reading text. */
#ifndef LCA_BASE_TEXT_H
#define LCA_BASE_TEXT_H

#include "base/memory.h"

#include <stdarg.h>

/* A growing string. After a failed allocation it ignores what is added, and text_finish fails. */
typedef struct text {
    char *chars;
    size_t length, capacity;
    bool failed;
} text;

#define TEXT(name) __attribute__((cleanup(text_release))) text name = {0}
void text_release(text *buffer);
void text_add(text *buffer, const char *chars);
void text_add_bytes(text *buffer, const char *chars, size_t length);
void text_printf(text *buffer, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(text *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Hands the string over, to be freed with lca_text_free. */
lca_status text_finish(lca_context *ctx, text *buffer, char **out);

lca_status text_copy(lca_context *ctx, arena *memory, const char *chars, const char **out);
lca_status text_format(lca_context *ctx, arena *memory, const char **out, const char *format, ...)
    PRINTF_LIKE(4);

/* The shortest decimal that reads back as the same number; or NaN, Inf or -Inf. */
enum { NUMBER_TEXT_SIZE = 32 };
void number_to_text(double value, char out[NUMBER_TEXT_SIZE]);

/* True if all of it, spaces around aside, is one finite decimal number. */
bool text_to_number(const char *chars, double *value);

/* A zero byte is not. */
bool is_utf8(const char *chars, size_t length);

/* A stretch of a longer string. */
typedef struct text_span {
    const char *chars;
    size_t length;
} text_span;

text_span text_trim(const char *chars, size_t length);

/* Takes the next trimmed piece off `*rest`, which is NULL after the last. As text_split, but
 * without allocating. */
text_span text_next(const char **rest, char separator);

/* For keywords: ignores surrounding spaces and the case of ASCII letters. Users' labels are
 * compared by data/spelling.h. */
bool span_same(text_span a, const char *b);
bool text_same(const char *a, const char *b);

/* The candidate that `name` is most likely a slip for; NULL if none is close. */
const char *text_nearest(const char *name, const char *const *candidates, size_t count);

typedef struct text_list {
    const char **item;
    size_t count;
} text_list;

/* Splits at `separator` and trims each piece. A backslash protects the next character and is
 * kept, so that a piece can be split again; text_unescape removes it. NULL gives an empty list. */
lca_status text_split(lca_context *ctx, arena *memory, const char *chars, char separator,
                      text_list *out);
lca_status text_unescape(lca_context *ctx, arena *memory, const char *chars, const char **out);

/* FNV-1a, folded so that the low bits can index a table. */
static inline size_t text_hash(const void *bytes, size_t length) {
    uint64_t state = 0xCBF29CE484222325U;
    for (size_t i = 0; i < length; i++)
        state = (state ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    return (size_t)(state ^ (state >> 32));
}

#endif
