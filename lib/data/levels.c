/* The order of a factor's levels, and whether they are plausible as categories. */
#include "base/limits.h"
#include "data/variable.h"

#include <string.h>

/* More levels than these are taken for an id or a measurement. */
enum { MOST_FRACTIONS = 10, MOST_INTEGERS = 20, MOST_WORDS = 100, FEWEST_IDS = 10 };

lca_status factor_reorder(lca_context *ctx, arena *memory, factor *f, const uint8_t *order) {
    const char **label;
    double *value;
    uint8_t moved_to[MOST_LEVELS] = {0};
    ALLOCATE(ctx, memory, label, f->levels);
    ALLOCATE(ctx, memory, value, f->levels);
    for (size_t l = 0; l < f->levels; l++) {
        label[l] = f->label[order[l]];
        value[l] = f->value != NULL ? f->value[order[l]] : NAN;
        moved_to[order[l]] = (uint8_t)l;
    }
    for (size_t code = 0; code < sizeof f->level_of; code++)
        if (f->level_of[code] != NO_LEVEL)
            f->level_of[code] = moved_to[f->level_of[code]];
    f->label = label;
    if (f->value != NULL)
        f->value = value;
    return LCA_OK;
}

int factor_find(const factor *f, const char *label) {
    if (label == NULL)
        return -1;
    for (size_t l = 0; l < f->levels; l++)
        if (spelling_same(f->label[l], label))
            return (int)l;
    double number, value;
    if (!text_to_number(label, &number))
        return -1;
    for (size_t l = 0; l < f->levels; l++)
        if (text_to_number(f->label[l], &value) && value == number)
            return (int)l;
    for (size_t l = 0; f->value != NULL && l < f->levels; l++)
        if (f->value[l] == number && !text_to_number(f->label[l], &value))
            return (int)l;
    return -1;
}

static lca_status rank_by_scale(lca_context *ctx, arena *memory, factor *f, const char *scale,
                                bool *done) {
    SCRATCH(scratch);
    text_list points;
    TRY(text_split(ctx, &scratch, scale, ',', &points));
    uint8_t order[MOST_LEVELS] = {0};
    double position[MOST_LEVELS];
    bool placed[MOST_LEVELS] = {0};
    size_t found = 0;
    for (size_t p = 0; p < points.count; p++) {
        const char *label;
        TRY(text_unescape(ctx, &scratch, points.item[p], &label));
        const int l = factor_find(f, label);
        if (l < 0)
            continue;
        if (placed[l])
            return FAIL(ctx, LCA_ERROR_ARGUMENT, "a scale in 'levels' lists '%s' twice", label);
        placed[l] = true;
        position[found] = (double)p + 1;
        order[found++] = (uint8_t)l;
    }
    *done = found == f->levels;
    if (!*done)
        return LCA_OK;
    double *value;
    ALLOCATE(ctx, memory, value, found);
    TRY(factor_reorder(ctx, memory, f, order));
    f->value = memcpy(value, position, found * sizeof *value);
    f->ranked = true;
    return LCA_OK;
}

lca_status factor_rank(lca_context *ctx, arena *memory, factor *f, const char *scales) {
    if (scales == NULL)
        return LCA_OK;
    SCRATCH(scratch);
    text_list list;
    TRY(text_split(ctx, &scratch, scales, ';', &list));
    bool done = false;
    for (size_t s = 0; s < list.count && !done; s++)
        TRY(rank_by_scale(ctx, memory, f, list.item[s], &done));
    return LCA_OK;
}

static const char *for_items(const char *role, const char *hint) {
    return strcmp(role, "item") == 0 ? hint : "";
}

lca_status factor_check_not_id(lca_context *ctx, const factor *f, double people, const char *role) {
    /* With fewer people than levels, the frequencies are proportions and say nothing. */
    const double levels = (double)f->levels;
    if (f->levels >= FEWEST_IDS && levels <= people && levels > people / 2)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "%s '%s' has %zu levels among %.0f people, so it looks like an id or a "
                    "measurement, not like categories%s",
                    role, f->name, f->levels, people,
                    for_items(role, "; list a measurement under 'continuous'"));
    return LCA_OK;
}

static size_t most_plausible_levels(const factor *f) {
    if (f->declared || f->value == NULL)
        return f->declared ? MOST_LEVELS : MOST_WORDS;
    for (size_t l = 0; l < f->levels; l++)
        if (f->value[l] != floor(f->value[l]))
            return MOST_FRACTIONS;
    return MOST_INTEGERS;
}

lca_status factor_check_categorical(lca_context *ctx, const factor *f, double people,
                                    const char *role) {
    if (f->levels == 0)
        return FAIL(ctx, LCA_ERROR_DATA, "%s '%s' is missing in every row", role, f->name);
    if (f->levels == 1)
        return FAIL(ctx, LCA_ERROR_DATA, "%s '%s' is constant: it has only one value", role,
                    f->name);
    TRY(factor_check_not_id(ctx, f, people, role));
    if (f->levels > most_plausible_levels(f))
        return FAIL(ctx, LCA_ERROR_DATA,
                    "%s '%s' has %zu levels, so it looks like an id or a measurement, not like "
                    "categories%s",
                    role, f->name, f->levels,
                    for_items(role, "; list a measurement under 'continuous' or 'ordinal'"));
    return LCA_OK;
}
