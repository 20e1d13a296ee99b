#include "measure/indicators.h"

#include "base/limits.h"
#include "data/moments.h"
#include "measure/item_codes.h"
#include "measure/scorer.h"
#include <string.h>

lca_status standardise(lca_context *ctx, const sample *rows, numeric values, standardised *out) {
    column_mean mean;
    TRY(numeric_mean(ctx, rows, &values, &mean));
    *out = (standardised){.values = values, .centre = mean.value};
    return numeric_spread(ctx, rows, &values, mean, &out->scale);
}

static void fill_standardised(const void *state, const uint32_t *rows, matrix out) {
    const standardised *s = state;
    for (size_t i = 0; i < out.rows; i++)
        AT(out, i, 0) = (numeric_at(&s->values, rows[i]) - s->centre) / s->scale;
}

static measured_columns standardised_columns(const standardised *s) {
    return (measured_columns){1, fill_standardised, s};
}

static lca_status make_room(lca_context *ctx, arena *memory, size_t count, indicators *out) {
    out->count = count;
    ALLOCATE(ctx, memory, out->coded, count);
    ALLOCATE(ctx, memory, out->measured, count);
    return LCA_OK;
}

static lca_status check_spread(lca_context *ctx, const char *name, double spread) {
    if (!(spread < 1e100) || (spread > 0 && spread < 1e-100))
        return FAIL(ctx, LCA_ERROR_DATA, "the values of item '%s' are too %s; rescale them", name,
                    spread < 1 ? "small" : "large");
    return LCA_OK;
}

static lca_status read_continuous(lca_context *ctx, arena *memory, const sample *rows,
                                  const char *name, standardised *out) {
    numeric values;
    TRY(numeric_read(ctx, memory, sample_source(rows), name, "item", &values));
    TRY(standardise(ctx, rows, values, out));
    return check_spread(ctx, name, out->scale);
}

static lca_status refuse_constant(lca_context *ctx, const char *name) {
    return FAIL(ctx, LCA_ERROR_DATA,
                "item '%s' is constant or empty, so it cannot tell classes apart; leave it out",
                name);
}

/* Values stand for levels only if they tell them apart, and as scores only if they run one way. */
static bool values_serve(const factor *f, item_kind kind) {
    for (size_t r = 1; f->value != NULL && r < f->levels; r++) {
        if (kind == ITEM_ORDINAL && (f->value[r] > f->value[r - 1]) != (f->value[1] > f->value[0]))
            return false;
        for (size_t s = 0; s < r; s++)
            if (f->value[s] == f->value[r])
                return false;
    }
    return f->value != NULL;
}

static lca_status read_categorical(lca_context *ctx, arena *memory, const sample *rows,
                                   const char *scales, item *it, coded_column *coded) {
    factor f, as_given = {0};
    TRY(factor_read_ranked(ctx, memory, sample_source(rows), it->name, "item", scales, &f));
    if (f.levels < 2)
        return refuse_constant(ctx, it->name);
    TRY(it->kind == ITEM_NOMINAL ? factor_check_categorical(ctx, &f, rows->size, "item")
                                 : factor_check_not_id(ctx, &f, rows->size, "item"));
    if (scales != NULL)
        TRY(factor_read_as_given(ctx, memory, sample_source(rows), it->name, "item", &as_given));
    if (it->kind == ITEM_ORDINAL && !f.ranked && f.levels > 2)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "the order of the levels of ordinal item '%s' is not known; "
                    "list them from lowest to highest in the option levels",
                    it->name);
    it->levels = f.levels;
    it->label = f.label;
    it->value = f.value;
    it->numeric =
        values_serve(&f, it->kind) &&
        (scales == NULL || (as_given.value != NULL &&
                            memcmp(as_given.value, f.value, f.levels * sizeof *f.value) == 0));
    *coded = coded_from_factor(&f);
    if (values_serve(&f, it->kind))
        return it->kind == ITEM_ORDINAL
                   ? check_spread(ctx, it->name, fabs(f.value[f.levels - 1] - f.value[0]))
                   : LCA_OK;
    double *position = NULL;
    ALLOCATE(ctx, memory, position, f.levels);
    for (size_t r = 0; r < f.levels; r++)
        position[r] = (double)r + 1;
    it->value = position;
    return LCA_OK;
}

static lca_status mark_kind(lca_context *ctx, const lca_data *data, const lca_options *options,
                            option_id id, item_kind kind, item *items, size_t count) {
    SCRATCH(scratch);
    text_list names = {0};
    if (option_given(options, id))
        TRY(column_list_expand(ctx, &scratch, option_text(options, id), data->names, data->count,
                               &names));
    for (size_t i = 0; i < names.count; i++) {
        size_t j = 0;
        while (j < count && strcmp(items[j].name, names.item[i]) != 0)
            j++;
        if (j == count)
            return FAIL(ctx, LCA_ERROR_ARGUMENT, "'%s' is listed as %s, but is not among the items",
                        names.item[i], option_name(id));
        if (items[j].kind != ITEM_NOMINAL)
            return FAIL(ctx, LCA_ERROR_ARGUMENT, "item '%s' cannot be both ordinal and continuous",
                        names.item[i]);
        items[j].kind = kind;
    }
    return LCA_OK;
}

lca_status indicators_read(lca_context *ctx, arena *memory, sample *rows, const char *items,
                           const lca_options *options, indicators *out) {
    const lca_data *data = rows->data;
    text_list names;
    item *list = NULL;
    TRY(column_list_expand(ctx, memory, items, data->names, data->count, &names));
    if (names.count == 0)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "the list of items is empty");
    if (names.count > MOST_ITEMS)
        return FAIL(ctx, LCA_ERROR_LIMIT, "%zu items are more than the limit of %d", names.count,
                    MOST_ITEMS);
    TRY(make_room(ctx, memory, names.count, out));
    ALLOCATE(ctx, memory, list, names.count);
    for (size_t j = 0; j < names.count; j++)
        list[j].name = names.item[j];
    TRY(mark_kind(ctx, data, options, OPTION_ORDINAL, ITEM_ORDINAL, list, names.count));
    TRY(mark_kind(ctx, data, options, OPTION_CONTINUOUS, ITEM_CONTINUOUS, list, names.count));
    TRY(sample_require_answer(ctx, rows, names));

    for (size_t j = 0; j < names.count; j++) {
        item *it = &list[j];
        if (it->kind != ITEM_CONTINUOUS) {
            TRY(read_categorical(ctx, memory, rows, option_text(options, OPTION_LEVELS), it,
                                 &out->coded[j]));
            continue;
        }
        it->numeric = true;
        it->own_variances = option_is(options, OPTION_ITEM_VARIANCES, "class");
        TRY(item_take_codes(ctx, memory, rows, it));
        TRY(read_continuous(ctx, memory, rows, it->name, &out->measured[j]));
        if (out->measured[j].scale == 0)
            return refuse_constant(ctx, it->name);
    }
    out->item = list;
    return LCA_OK;
}

/* A column of many strange values, a long text or a long number may identify a patient. */
static bool may_quote(const factor *f, size_t level, const item *it) {
    size_t digits = 0, length = 0;
    for (const char *c = f->label[level]; *c != '\0'; c++, length++)
        digits += *c >= '0' && *c <= '9';
    return f->levels <= it->levels + 3 && length <= 30 && digits <= 4;
}

static lca_status match_levels(lca_context *ctx, arena *memory, sample *rows, const item *it,
                               lca_result *notes, coded_column *out) {
    factor f;
    TRY(factor_read_as_given(ctx, memory, sample_source(rows), it->name, "item", &f));
    int matched[MOST_LEVELS];
    TRY(item_match_levels(ctx, it, &f, matched));
    *out = coded_from_factor(&f);
    out->levels = it->levels;
    for (size_t r = 0; r < f.levels; r++) {
        const int level = matched[r];
        for (size_t code = 0; code < sizeof f.level_of; code++)
            if (f.level_of[code] == r)
                out->level_of[code] = level >= 0 ? (uint8_t)level : NO_LEVEL;
        if (level >= 0)
            continue;
        const char *shown = may_quote(&f, r, it) ? f.label[r] : "(not shown)";
        if (notes == NULL)
            return FAIL(ctx, LCA_ERROR_DATA, "item '%s' has the level '%s', which the model lacks",
                        it->name, shown);
        result_warn(notes, "unseen-level",
                    "Item '%s' has the level '%s', which the model lacks. Rows with it are not "
                    "scored; list it as a missing code to score them from their other items.",
                    it->name, shown);
        for (size_t row = 0; row < rows->rows; row++)
            if (factor_level(&f, row) == r)
                sample_leave_out(rows, row, UNSEEN_LEVEL);
    }
    return LCA_OK;
}

lca_status indicators_match(lca_context *ctx, arena *memory, sample *rows, const lca_model *model,
                            lca_result *notes, indicators *out) {
    TRY(make_room(ctx, memory, model->items, out));
    out->item = model->item;
    TRY(model_require_answer(ctx, memory, model, rows));
    for (size_t j = 0; j < model->items; j++) {
        const item *it = &model->item[j];
        if (it->kind != ITEM_CONTINUOUS) {
            TRY(match_levels(ctx, memory, rows, it, notes, &out->coded[j]));
            continue;
        }
        standardised *measured = &out->measured[j];
        TRY(read_continuous(ctx, memory, rows, it->name, measured));
        /* A few rows need not spread as the model's did. */
        const double within = sqrt(model_variances(model, j)[0]);
        if (measured->scale == 0 || measured->scale < 0.1 * within)
            measured->scale = within;
        /* A row's score must not depend on the others, as it would through a wild value's scale. */
        if (notes != NULL)
            *measured = (standardised){measured->values, model_means(model, j)[0], within};
    }
    return notes != NULL ? sample_count(ctx, rows) : LCA_OK;
}

void plan_add_indicators(mixture_plan *plan, const indicators *items) {
    for (size_t j = 0; j < items->count; j++) {
        const item *it = &items->item[j];
        const standardised *measured = &items->measured[j];
        component *c =
            it->kind == ITEM_CONTINUOUS
                ? plan_add_measured(plan, &continuous_family, standardised_columns(measured))
                : plan_add_coded(plan, family_of_item(it), &items->coded[j]);
        c->item = it;
        c->centre = measured->centre;
        c->scale = measured->scale;
    }
}
