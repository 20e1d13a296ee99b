#include "report/characters.h"

#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT = 0xFFFD };

typedef struct character_range {
    uint32_t first, last;
} character_range;

static bool within(uint32_t character, const character_range *ranges) {
    for (; ranges->last != 0 && character >= ranges->first; ranges++)
        if (character <= ranges->last)
            return true;
    return false;
}

uint32_t character_next(const char **at) {
    int32_t character = 0;
    const ptrdiff_t bytes = utf8proc_iterate((const uint8_t *)*at, -1, &character);
    *at += bytes > 0 ? bytes : 1;
    return bytes > 0 ? (uint32_t)character : REPLACEMENT;
}

void character_add(text *out, uint32_t character) {
    uint8_t bytes[4];
    const ptrdiff_t count = utf8proc_encode_char((int32_t)character, bytes);
    text_add_bytes(out, (const char *)bytes, (size_t)count);
}

/* wcwidth would depend on the locale. A control character is shown as one replacement. */
size_t character_width(uint32_t character) {
    return character < 0xA0 ? 1 : (size_t)utf8proc_charwidth((int32_t)character);
}

size_t display_width(const char *chars) {
    size_t width = 0;
    while (*chars != '\0')
        width += character_width(character_next(&chars));
    return width;
}

text_span wrap_next(const char **rest, size_t width) {
    const char *start = *rest, *end = start, *space = NULL;
    for (size_t used = 0; *end != '\0';) {
        const char *next = end;
        if (*end == ' ')
            space = end;
        used += character_width(character_next(&next));
        if (used > width && end > start) {
            end = space != NULL && space > start ? space : end;
            break;
        }
        end = next;
    }
    *rest = end + strspn(end, " ");
    return (text_span){start, (size_t)(end - start)};
}

static uint32_t harmless(uint32_t character) {
    static const character_range spaces[] = {{'\t', '\r'}, {0x2028, 0x2029}, {0, 0}};
    static const character_range controls[] = {{0, 0x1F},        {0x7F, 0x9F},     {0x202A, 0x202E},
                                               {0x2066, 0x2069}, {0xFFFE, 0xFFFF}, {0, 0}};
    if (within(character, spaces))
        return ' ';
    return within(character, controls) ? REPLACEMENT : character;
}

void add_plain(text *out, const char *chars) {
    while (*chars != '\0')
        character_add(out, harmless(character_next(&chars)));
}

void add_markup(text *out, const char *chars) {
    static const char special[] = "<>&\"";
    static const char *const entity[] = {"&lt;", "&gt;", "&amp;", "&quot;"};
    while (*chars != '\0') {
        const char *found = strchr(special, *chars);
        const uint32_t character = character_next(&chars);
        if (found != NULL)
            text_add(out, entity[found - special]);
        else
            character_add(out, harmless(character));
    }
}
