#include "base/text.h"

#include "base/size.h"
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

/* ---- Building ------------------------------------------------------------------------------ */

void text_release(text *buffer) {
    heap_release(buffer->chars);
    *buffer = (text){0};
}

void lca_text_free(char *chars) {
    heap_release(chars);
}

/* Makes room for `more` characters and the terminator. */
static bool reserve(text *buffer, size_t more) {
    if (buffer->failed)
        return false;
    if (more < buffer->capacity - buffer->length)
        return true;
    const size_t capacity = buffer->length + more + buffer->length / 2 + 128;
    char *chars = more < PTRDIFF_MAX / 2 ? heap_resize(buffer->chars, capacity) : NULL;
    if (chars == NULL) {
        buffer->failed = true;
        return false;
    }
    chars[buffer->length] = '\0';
    buffer->chars = chars;
    buffer->capacity = capacity;
    return true;
}

void text_add_bytes(text *buffer, const char *chars, size_t length) {
    if (!reserve(buffer, length))
        return;
    if (length > 0)
        memcpy(buffer->chars + buffer->length, chars, length);
    buffer->length += length;
    buffer->chars[buffer->length] = '\0';
}

void text_add(text *buffer, const char *chars) {
    text_add_bytes(buffer, chars, chars != NULL ? strlen(chars) : 0);
}

void text_vprintf(text *buffer, const char *format, va_list arguments) {
    for (size_t needed = 0; reserve(buffer, needed);) {
        const size_t room = buffer->capacity - buffer->length;
        va_list copy;
        va_copy(copy, arguments);
        const int length = vsnprintf(buffer->chars + buffer->length, room, format, copy);
        va_end(copy);
        needed = (size_t)length;
        if (length >= 0 && needed < room) {
            buffer->length += needed;
            return;
        }
        buffer->chars[buffer->length] = '\0';
        buffer->failed = length < 0;
    }
}

void text_printf(text *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(buffer, format, arguments);
    va_end(arguments);
}

lca_status text_finish(lca_context *ctx, text *buffer, char **out) {
    *out = NULL;
    if (!reserve(buffer, 0))
        return OUT_OF_MEMORY(ctx);
    *out = buffer->chars;
    *buffer = (text){0};
    return LCA_OK;
}

static lca_status span_copy(lca_context *ctx, arena *memory, text_span span, const char **out) {
    char *copy;
    ALLOCATE(ctx, memory, copy, span.length + 1);
    *out = memcpy(copy, span.chars, span.length);
    return LCA_OK;
}

lca_status text_copy(lca_context *ctx, arena *memory, const char *chars, const char **out) {
    if (chars != NULL)
        return span_copy(ctx, memory, (text_span){chars, strlen(chars)}, out);
    *out = NULL;
    return LCA_OK;
}

lca_status text_format(lca_context *ctx, arena *memory, const char **out, const char *format, ...) {
    TEXT(buffer);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&buffer, format, arguments);
    va_end(arguments);
    return buffer.failed ? OUT_OF_MEMORY(ctx) : text_copy(ctx, memory, buffer.chars, out);
}

/* ---- Comparing ----------------------------------------------------------------------------- */

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

text_span text_trim(const char *chars, size_t length) {
    while (length > 0 && is_space(chars[length - 1]))
        length--;
    for (; length > 0 && is_space(*chars); length--)
        chars++;
    return (text_span){chars, length};
}

bool span_same(text_span a, const char *b) {
    const text_span one = text_trim(a.chars, a.length), other = text_trim(b, strlen(b));
    if (one.length != other.length)
        return false;
    for (size_t i = 0; i < one.length; i++)
        if (lower(one.chars[i]) != lower(other.chars[i]))
            return false;
    return true;
}

bool text_same(const char *a, const char *b) {
    return span_same((text_span){a, strlen(a)}, b);
}

enum { LONGEST_COMPARED = 64 };

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(text_span a, text_span b) {
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b.length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.length; j++) {
            const int x = lower(a.chars[i - 1]), y = lower(b.chars[j - 1]);
            row[j] = size_min(size_min(above[j], row[j - 1]) + 1, above[j - 1] + (x != y));
            if (i > 1 && j > 1 && x == lower(b.chars[j - 2]) && y == lower(a.chars[i - 2]))
                row[j] = size_min(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

const char *text_nearest(const char *name, const char *const *candidates, size_t count) {
    const text_span typed = text_trim(name, strlen(name));
    if (typed.length == 0 || typed.length > LONGEST_COMPARED)
        return NULL;
    const char *nearest = NULL;
    size_t too_far = size_min((typed.length + 1) / 3, 3) + 1;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i] == NULL)
            continue;
        const text_span candidate = text_trim(candidates[i], strlen(candidates[i]));
        if (candidate.length > LONGEST_COMPARED)
            continue;
        const size_t distance = edit_distance(typed, candidate);
        if (distance < too_far) {
            too_far = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

/* ---- Splitting ----------------------------------------------------------------------------- */

text_span text_next(const char **rest, char separator) {
    const char *at = *rest;
    while (*at != separator && is_space(*at))
        at++;
    const char *start = at, *end = at;
    for (; *at != '\0' && *at != separator; at++) {
        const bool escaped = *at == '\\' && at[1] != '\0';
        at += escaped;
        if (escaped || !is_space(*at))
            end = at + 1;
    }
    *rest = *at == '\0' ? NULL : at + 1;
    return (text_span){start, (size_t)(end - start)};
}

lca_status text_split(lca_context *ctx, arena *memory, const char *chars, char separator,
                      text_list *out) {
    text_list list = {0};
    for (const char *rest = chars; rest != NULL; list.count++)
        text_next(&rest, separator);
    ALLOCATE(ctx, memory, list.item, list.count);
    for (size_t i = 0; chars != NULL; i++)
        TRY(span_copy(ctx, memory, text_next(&chars, separator), &list.item[i]));
    *out = list;
    return LCA_OK;
}

lca_status text_unescape(lca_context *ctx, arena *memory, const char *chars, const char **out) {
    char *plain;
    ALLOCATE(ctx, memory, plain, strlen(chars) + 1);
    *out = plain;
    for (; *chars != '\0'; chars++) {
        chars += *chars == '\\' && chars[1] != '\0';
        *plain++ = *chars;
    }
    return LCA_OK;
}

bool is_utf8(const char *chars, size_t length) {
    for (const uint8_t *at = (const uint8_t *)chars; length > 0;) {
        int32_t point = *at;
        const ptrdiff_t bytes = point < 0x80 ? 1 : utf8proc_iterate(at, (ptrdiff_t)length, &point);
        if (point <= 0)
            return false;
        at += bytes;
        length -= (size_t)bytes;
    }
    return true;
}
