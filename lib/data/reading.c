#include "data/reading.h"

#include <string.h>

#define DIGITS "0123456789"

static bool is_one_of(const char *chars, const char *const *words) {
    while (*words != NULL && !spelling_same(chars, *words))
        words++;
    return *words != NULL;
}

bool text_is_missing(const char *chars) {
    static const char *const spellings[] = {"", "NA", ".", "NaN", "<NA>", "#N/A", NULL};
    return chars == NULL || is_one_of(chars, spellings);
}

lca_status reading_open(lca_context *ctx, arena *scratch, source from, const char *name,
                        reading *out) {
    *out = (reading){.weight = from.weight};
    TRY(data_column(ctx, from.data, name, &out->column));
    missing_codes all;
    TRY(missing_codes_parse(ctx, scratch, from.missing,
                            (column_names){from.data->names, from.data->count}, &all));
    const size_t at = (size_t)dictionary_find(&from.data->index, name, strlen(name));
    out->missing.item = all.item;
    for (size_t i = 0; i < all.count; i++)
        if (all.item[i].everywhere || (all.item[i].first <= at && at <= all.item[i].last))
            out->missing.item[out->missing.count++] = all.item[i];
    return LCA_OK;
}

bool number_is_missing(const reading *r, double value) {
    for (size_t i = 0; i < r->missing.count; i++)
        if (number_is_code(value, r->missing.item[i].value))
            return true;
    return isnan(value);
}

static bool word_is_missing(const reading *r, const char *word) {
    for (size_t i = 0; i < r->missing.count; i++)
        if (spelling_same(r->missing.item[i].text, word))
            return true;
    return text_is_missing(word);
}

entry entry_read(const reading *r, size_t index) {
    const column *c = r->column;
    entry e = {.value = NAN, .word = c->label != NULL ? c->label[index] : NULL};
    if (c->value != NULL) {
        e.value = c->value[index];
        if (e.word != NULL && spelling_same(e.word, ""))
            e.word = NULL;
        e.missing = number_is_missing(r, e.value) || (e.word != NULL && word_is_missing(r, e.word));
    } else if (text_to_number(e.word, &e.value)) {
        e.word = NULL;
        e.missing = number_is_missing(r, e.value);
    } else {
        e.value = NAN;
        e.missing = word_is_missing(r, e.word);
    }
    e.value += 0.0; /* -0 is 0 */
    return e;
}

lca_status entries_in_use(lca_context *ctx, arena *scratch, const reading *r, const bool **out) {
    const column *c = r->column;
    bool *used;
    ALLOCATE(ctx, scratch, used, c->entries + 1);
    size_t unseen = c->entries + 1;
    if (c->narrow != NULL) {
        unseen = c->occurs[NO_LEVEL];
        for (size_t e = 0; e < c->entries; e++)
            unseen += c->occurs[e];
    }
    /* Usually the first few rows hold every entry. */
    for (size_t i = 0; i < c->rows && unseen > 0; i++) {
        const int32_t e = column_entry(c, i);
        bool *seen = &used[e < 0 ? c->entries : (size_t)e];
        if (!*seen && row_counts(r, i)) {
            *seen = true;
            unseen--;
        }
    }
    *out = used;
    return LCA_OK;
}

size_t first_row_with(const reading *r, size_t index) {
    size_t row = 0;
    while (column_entry(r->column, row) != (int32_t)index || !row_counts(r, row))
        row++;
    return row + 1;
}

static bool word_is_band(const char *word) {
    static const char *const zeros[] = {"none", "never", "placebo", "control", NULL};
    static const char *const marks[] = {"+",      "<",      ">",      "-",    "\u2013",
                                        "\u2264", "\u2265", " or ",   " to ", " and ",
                                        "over ",  "under ", " than ", NULL};
    if (strpbrk(word, DIGITS) == NULL)
        return is_one_of(word, zeros);
    for (const char *const *mark = marks; *mark != NULL; mark++)
        if (strcasestr(word, *mark) != NULL)
            return true;
    const text_span stage = text_trim(word, strlen(word));
    return stage.length == 2 && strchr(DIGITS, stage.chars[0]) != NULL &&
           strchr("abcABC", stage.chars[1]) != NULL;
}

static bool is_number_with_comma(const char *word) {
    return word[strspn(word, DIGITS " +-.,")] == '\0' && strchr(word, ',') != NULL &&
           strpbrk(word, DIGITS) != NULL;
}

void tally_add(entry_tally *tally, entry e) {
    if (e.missing)
        return;
    tally->commas += isnan(e.value) && is_number_with_comma(e.word);
    if (!isnan(e.value))
        tally->numbers++;
    else if (word_is_band(e.word))
        tally->bands++;
    else
        tally->words++;
}

bool tally_has_strays(entry_tally tally) {
    return tally.words > 0 && tally.numbers >= 2 && tally.numbers >= tally.words;
}

lca_status gaps_find(lca_context *ctx, arena *scratch, source from, const char *name, gaps *out) {
    *out = (gaps){0};
    TRY(reading_open(ctx, scratch, from, name, &out->from));
    const column *c = out->from.column;
    if (c->numbers != NULL) {
        out->any = c->has_nan || out->from.missing.count > 0;
        return LCA_OK;
    }
    bool *missing;
    ALLOCATE(ctx, scratch, missing, c->entries + 1);
    missing[0] = true;
    out->any = c->narrow == NULL || c->occurs[NO_LEVEL];
    for (size_t e = 0; e < c->entries; e++)
        if (c->narrow == NULL || c->occurs[e]) {
            missing[e + 1] = entry_read(&out->from, e).missing;
            out->any |= missing[e + 1];
        }
    out->entry = missing;
    return LCA_OK;
}
