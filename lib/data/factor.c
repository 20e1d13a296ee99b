/* Turns the entries of a column into levels. All the merging is done on the dictionary. */
#include "base/limits.h"
#include "data/reading.h"

#include <string.h>

typedef struct level {
    double value;      /* NaN for a word */
    const char *label; /* trimmed */
    bool bare;         /* a number without a label of its own */
    size_t entry;      /* its first */
} level;

typedef struct level_set {
    reading from;
    size_t count;
    level level[MOST_LEVELS];
    uint8_t *of_entry;
    bool has_missing;
} level_set;

static lca_status too_many_levels(lca_context *ctx, const char *role, const char *name) {
    return FAIL(ctx, LCA_ERROR_DATA,
                "%s '%s' has more than %d levels, so it looks like an id or a measurement, not "
                "like categories%s",
                role, name, MOST_LEVELS,
                strcmp(role, "item") == 0 ? "; list a measurement under 'continuous'" : "");
}

/* A column of many numbers can still have few in the rows that count. */
static lca_status narrow_down(lca_context *ctx, arena *memory, const char *role, reading *r) {
    SCRATCH(scratch);
    const column *c = r->column;
    double *values;
    column *narrow;
    ALLOCATE(ctx, &scratch, values, c->rows);
    ALLOCATE(ctx, memory, narrow, 1);
    for (size_t i = 0; i < c->rows; i++)
        values[i] = row_counts(r, i) && !number_is_missing(r, c->numbers[i]) ? c->numbers[i] : NAN;
    *narrow = (column){.name = c->name, .rows = c->rows};
    TRY(column_store_numbers(ctx, memory, values, narrow));
    if (narrow->narrow == NULL)
        return too_many_levels(ctx, role, c->name);
    r->column = narrow;
    return LCA_OK;
}

static lca_status label_of(lca_context *ctx, arena *memory, entry e, const char **out) {
    if (e.word == NULL) {
        char digits[NUMBER_TEXT_SIZE];
        number_to_text(e.value, digits);
        return text_copy(ctx, memory, digits, out);
    }
    const text_span word = text_trim(e.word, strlen(e.word));
    char *copy;
    ALLOCATE(ctx, memory, copy, word.length + 1);
    *out = memcpy(copy, word.chars, word.length);
    return LCA_OK;
}

static bool holds(const level *l, entry e) {
    return isnan(e.value) ? isnan(l->value) && spelling_same(l->label, e.word)
                          : l->value == e.value;
}

static lca_status merge_entry(lca_context *ctx, arena *memory, const char *role, size_t index,
                              level_set *set) {
    const entry e = entry_read(&set->from, index);
    const char *name = set->from.column->name;
    set->has_missing |= e.missing;
    if (e.missing)
        return LCA_OK;
    if (isinf(e.value))
        return FAIL(ctx, LCA_ERROR_DATA, "row %zu of %s '%s' is infinite",
                    first_row_with(&set->from, index), role, name);
    size_t at = 0;
    while (at < set->count && !holds(&set->level[at], e))
        at++;
    if (at == MOST_LEVELS)
        return too_many_levels(ctx, role, name);
    const char *label;
    TRY(label_of(ctx, memory, e, &label));
    level *l = &set->level[at];
    if (at == set->count)
        set->level[set->count++] = (level){e.value, label, e.word == NULL, index};
    else if (e.word != NULL && (l->bare || spelling_reads_better(label, l->label)))
        *l = (level){l->value, label, false, l->entry};
    set->of_entry[index] = (uint8_t)at;
    return LCA_OK;
}

/* Two values under one label stay two levels, which must be told apart. */
static lca_status separate_namesakes(lca_context *ctx, arena *memory, level_set *set) {
    bool shared[MOST_LEVELS] = {0};
    for (size_t a = 0; a < set->count; a++)
        for (size_t b = 0; b < a; b++)
            if (spelling_same(set->level[a].label, set->level[b].label))
                shared[a] = shared[b] = true;
    for (size_t a = 0; a < set->count; a++) {
        level *l = &set->level[a];
        if (!shared[a] || l->bare)
            continue;
        char digits[NUMBER_TEXT_SIZE];
        number_to_text(l->value, digits);
        TRY(text_format(ctx, memory, &l->label, "%s (%s)", l->label, digits));
    }
    return LCA_OK;
}

static lca_status collect_levels(lca_context *ctx, arena *memory, arena *scratch, source from,
                                 const char *name, const char *role, level_set *set) {
    set->count = 0;
    TRY(reading_open(ctx, scratch, from, name, &set->from));
    if (set->from.column->numbers != NULL)
        TRY(narrow_down(ctx, memory, role, &set->from));
    const column *c = set->from.column;
    const bool *used;
    TRY(entries_in_use(ctx, scratch, &set->from, &used));
    ALLOCATE(ctx, scratch, set->of_entry, c->entries);
    memset(set->of_entry, NO_LEVEL, c->entries);
    set->has_missing = used[c->entries];
    for (size_t e = 0; e < c->entries; e++)
        if (used[e])
            TRY(merge_entry(ctx, memory, role, e, set));
    return c->label != NULL && c->value != NULL ? separate_namesakes(ctx, memory, set) : LCA_OK;
}

/* Whether the levels are numbers that can give the order. A stored ranking that runs against its
 * numbers, as in 1, 3, 2, has the last word. */
static bool ordered_by_value(const level_set *set) {
    size_t rises = 0;
    for (size_t l = 0; l < set->count; l++) {
        if (isnan(set->level[l].value))
            return false;
        rises += l > 0 && set->level[l].value > set->level[l - 1].value;
    }
    return set->from.column->meaning != LCA_LABELS_ORDERED || rises == 0 || rises + 1 == set->count;
}

static bool comes_before(const factor *f, size_t a, size_t b) {
    if (f->value != NULL)
        return f->value[a] < f->value[b];
    return !f->declared && strcasecmp(f->label[a], f->label[b]) < 0;
}

static lca_status sort_levels(lca_context *ctx, arena *memory, factor *f) {
    uint8_t order[MOST_LEVELS];
    bool moved = false;
    for (size_t l = 0; l < f->levels; l++) {
        size_t at = l;
        for (; at > 0 && comes_before(f, l, order[at - 1]); at--)
            order[at] = order[at - 1];
        order[at] = (uint8_t)l;
        moved |= at != l;
    }
    return moved ? factor_reorder(ctx, memory, f, order) : LCA_OK;
}

static lca_status code_rows(lca_context *ctx, arena *memory, const level_set *set, factor *f) {
    const column *c = set->from.column;
    memset(f->level_of, NO_LEVEL, sizeof f->level_of);
    if (c->narrow != NULL) {
        f->code = c->narrow;
        memcpy(f->level_of, set->of_entry, c->entries);
        return LCA_OK;
    }
    uint8_t *code;
    ALLOCATE(ctx, memory, code, c->rows);
    for (size_t i = 0; i < c->rows; i++)
        code[i] = c->wide[i] < 0 ? NO_LEVEL : set->of_entry[c->wide[i]];
    for (size_t l = 0; l < set->count; l++)
        f->level_of[l] = (uint8_t)l;
    f->code = code;
    return LCA_OK;
}

/* The row of a word that strayed among numbers; 0 if there is none. */
static size_t stray_row(const level_set *set) {
    entry_tally tally = {0};
    const level *word = NULL;
    for (const level *l = set->level; l < set->level + set->count; l++) {
        const size_t words = tally.words;
        tally_add(&tally, (entry){.value = l->value, .word = l->label});
        if (word == NULL && tally.words > words)
            word = l;
    }
    const bool plain = set->from.column->meaning == LCA_LABELS_TEXT;
    return plain && word != NULL && tally_has_strays(tally)
               ? first_row_with(&set->from, word->entry)
               : 0;
}

static lca_status read_levels(lca_context *ctx, arena *memory, source from, const char *name,
                              const char *role, factor *out, size_t *stray) {
    SCRATCH(scratch);
    level_set set;
    TRY(collect_levels(ctx, memory, &scratch, from, name, role, &set));
    const column *c = set.from.column;
    const bool by_value = ordered_by_value(&set);
    *out = (factor){.name = c->name,
                    .levels = set.count,
                    .ranked = by_value || c->meaning == LCA_LABELS_ORDERED,
                    .has_missing = set.has_missing,
                    .declared = c->meaning != LCA_LABELS_TEXT};
    double *value;
    ALLOCATE(ctx, memory, out->label, set.count);
    ALLOCATE(ctx, memory, value, set.count);
    for (size_t l = 0; l < set.count; l++) {
        out->label[l] = set.level[l].label;
        value[l] = set.level[l].value;
    }
    out->value = by_value ? value : NULL;
    *stray = stray_row(&set);
    TRY(code_rows(ctx, memory, &set, out));
    return sort_levels(ctx, memory, out);
}

lca_status factor_read_as_given(lca_context *ctx, arena *memory, source from, const char *name,
                                const char *role, factor *out) {
    size_t stray;
    return read_levels(ctx, memory, from, name, role, out, &stray);
}

lca_status factor_read_ranked(lca_context *ctx, arena *memory, source from, const char *name,
                              const char *role, const char *scales, factor *out) {
    size_t stray;
    TRY(read_levels(ctx, memory, from, name, role, out, &stray));
    TRY(factor_rank(ctx, memory, out, scales));
    if (stray > 0 && !out->ranked)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "row %zu of %s '%s' holds a word among numbers; correct it, or list it under "
                    "'missing' if it means no answer%s",
                    stray, role, name,
                    strcmp(role, "item") == 0 ? ", or list all the levels under 'levels'" : "");
    return LCA_OK;
}

lca_status factor_read(lca_context *ctx, arena *memory, source from, const char *name,
                       const char *role, factor *out) {
    return factor_read_ranked(ctx, memory, from, name, role, NULL, out);
}
