/* From terms to the columns of a design. */
#include "base/limits.h"
#include "base/result.h"
#include "data/moments.h"
#include "data/recipe.h"

#include <string.h>

enum { CODES = 256 };

/* A product is taken about the mean of a predictor that lies so many standard deviations from 0
 * that the product would otherwise be all but a multiple of it. */
static const double FAR_FROM_ZERO = 1000;

typedef struct predictor_details {
    size_t degree; /* of its highest term */
    double mean;   /* stands in for a missing number */
    double origin; /* subtracted in products */
    bool has_gaps;
} predictor_details;

typedef struct builder {
    arena *memory;
    sample *rows;
    design_request request;
    design *design;
    size_t *predictor_of; /* per column of the data */
    predictor_details *details;
} builder;

static lca_status read_categories(lca_context *ctx, const builder *b, bool named, predictor *p,
                                  predictor_details *details) {
    const sample *s = b->rows;
    const char *role = b->request.role;
    TRY(factor_read_as_given(ctx, b->memory, sample_source(s), p->name, role, &p->levels));
    /* A constant is dropped later, and the user's word settles that numbers are categories. */
    const bool exempt = p->levels.levels == 1 || (named && p->levels.levels > 1);
    TRY(exempt ? factor_check_not_id(ctx, &p->levels, s->size, role)
               : factor_check_categorical(ctx, &p->levels, s->size, role));
    details->has_gaps = p->levels.has_missing;
    for (size_t i = 0; details->has_gaps && i < s->rows; i++)
        if (s->weight[i] > 0 && factor_level(&p->levels, i) == NO_LEVEL)
            p->missing += sample_frequency(s, i);
    return LCA_OK;
}

static lca_status read_numbers(lca_context *ctx, const builder *b, predictor *p,
                               predictor_details *details) {
    const sample *s = b->rows;
    TRY(numeric_read(ctx, b->memory, sample_source(s), p->name, b->request.role, &p->values));
    column_mean mean;
    TRY(numeric_mean(ctx, s, &p->values, &mean));
    if (mean.weight == 0)
        return FAIL(ctx, LCA_ERROR_DATA, "%s '%s' is missing in every row", b->request.role,
                    p->name);
    p->missing = mean.people_missing;
    details->has_gaps = mean.people_missing > 0;
    details->mean = mean.value;
    double sd = 0;
    if (details->degree > 1)
        TRY(numeric_spread(ctx, s, &p->values, mean, &sd));
    if (sd > 0 && pow(fabs(details->mean) / sd, (double)details->degree - 1) > FAR_FROM_ZERO) {
        const double digits = floor(log10(sd)), unit = pow(10, fabs(digits));
        details->origin =
            digits < 0 ? round(details->mean * unit) / unit : round(details->mean / unit) * unit;
    }
    return LCA_OK;
}

static lca_status read_predictors(lca_context *ctx, const builder *b) {
    SCRATCH(scratch);
    const lca_data *data = b->rows->data;
    text_list categorical;
    TRY(column_list_expand(ctx, &scratch, b->request.categorical, data->names, data->count,
                           &categorical));
    for (size_t j = 0; j < b->design->predictors; j++) {
        predictor *p = &b->design->predictor[j];
        bool named = false, is_numeric = false;
        for (size_t k = 0; k < categorical.count; k++)
            named |= strcmp(categorical.item[k], p->name) == 0;
        if (!named)
            TRY(column_is_numeric(ctx, sample_source(b->rows), p->name, &is_numeric));
        p->categorical = !is_numeric;
        TRY(is_numeric ? read_numbers(ctx, b, p, &b->details[j])
                       : read_categories(ctx, b, named, p, &b->details[j]));
    }
    return LCA_OK;
}

/* The part that is 1 at a level, which may be NO_LEVEL. */
static lca_status level_part(lca_context *ctx, arena *memory, const factor *f, size_t level,
                             design_part *out) {
    double *value_of;
    ALLOCATE(ctx, memory, value_of, CODES);
    for (size_t code = 0; code < CODES; code++)
        value_of[code] = f->level_of[code] == level;
    *out = (design_part){.code = f->code, .value_of = value_of};
    return LCA_OK;
}

/* Completes a part that says what to do with a number. */
static lca_status number_part(lca_context *ctx, arena *memory, const numeric *v,
                              design_part *part) {
    part->numbers = v->numbers;
    if (v->numbers != NULL)
        return LCA_OK;
    double *value_of;
    ALLOCATE(ctx, memory, value_of, CODES);
    for (size_t code = 0; code < CODES; code++) {
        const bool gap = isnan(v->value_of[code]);
        const double value = gap ? part->if_gap : v->value_of[code] - part->origin;
        value_of[code] = part->marks_gap ? gap : value;
    }
    part->code = v->code;
    part->value_of = value_of;
    return LCA_OK;
}

/* How many columns a predictor gives a term: one for a number, else one for each level but the
 * first, missing included. */
static size_t choices_of(const builder *b, size_t j) {
    const predictor *p = &b->design->predictor[j];
    return p->categorical ? p->levels.levels - 1 + b->details[j].has_gaps : 1;
}

/* Saturates past the limit. */
static size_t columns_of(const builder *b, const term *t) {
    size_t count = 1;
    for (size_t k = 0; k < t->degree && count <= MOST_PREDICTORS; k++)
        count *= choices_of(b, b->predictor_of[t->column[k]]);
    return count;
}

static void name_number(text *name, const char *predictor_name, double origin) {
    char digits[NUMBER_TEXT_SIZE];
    number_to_text(fabs(origin), digits);
    if (origin == 0)
        text_add(name, predictor_name);
    else
        text_printf(name, "(%s%c%s)", predictor_name, origin > 0 ? '-' : '+', digits);
}

static lca_status append_column(lca_context *ctx, const builder *b, const text *name,
                                const char *written, design_recipe recipe) {
    if (name->failed)
        return OUT_OF_MEMORY(ctx);
    design_column *c = &b->design->column[b->design->columns++];
    *c = (design_column){.term = written, .scale = 1};
    ALLOCATE(ctx, b->memory, c->recipe, 1);
    *c->recipe = recipe;
    return text_copy(ctx, b->memory, name->chars, &c->name);
}

/* `choice` numbers the combinations of the levels of the term's categorical predictors. */
static lca_status add_column(lca_context *ctx, const builder *b, const term *t, size_t choice) {
    TEXT(name);
    design_recipe recipe = {.parts = t->degree};
    for (size_t k = 0, power = 0; k < t->degree; k++) {
        const size_t j = b->predictor_of[t->column[k]];
        const predictor *p = &b->design->predictor[j];
        const bool repeats = k + 1 < t->degree && t->column[k + 1] == t->column[k];
        if (p->categorical) {
            const size_t level = 1 + choice % choices_of(b, j);
            const bool gap = level == p->levels.levels;
            if (repeats)
                return FAIL(ctx, LCA_ERROR_ARGUMENT, "'%s' takes a power of the categories '%s'",
                            t->written, p->name);
            choice /= choices_of(b, j);
            TRY(level_part(ctx, b->memory, &p->levels, gap ? NO_LEVEL : level, &recipe.part[k]));
            text_printf(&name, "%s=%s", p->name, gap ? "(missing)" : p->levels.label[level]);
        } else {
            const double origin = t->degree > 1 ? b->details[j].origin : 0;
            recipe.part[k] = (design_part){.origin = origin, .if_gap = b->details[j].mean - origin};
            TRY(number_part(ctx, b->memory, &p->values, &recipe.part[k]));
            power++;
            if (repeats)
                continue;
            name_number(&name, p->name, origin);
            if (power > 1)
                text_printf(&name, "^%zu", power);
            power = 0;
        }
        if (k + 1 < t->degree)
            text_add(&name, "*");
    }
    return append_column(ctx, b, &name, t->written, recipe);
}

/* What a predictor needs besides the columns of its own term: the indicator of a missing number,
 * or, for a single category, a constant column, so that it is named as dropped. */
static lca_status add_companion(lca_context *ctx, const builder *b, size_t j) {
    const predictor *p = &b->design->predictor[j];
    TEXT(name);
    design_recipe recipe = {0};
    if (!p->categorical && b->details[j].has_gaps) {
        recipe = (design_recipe){1, {{.marks_gap = true}}};
        TRY(number_part(ctx, b->memory, &p->values, &recipe.part[0]));
        text_printf(&name, "%s=(missing)", p->name);
    } else if (choices_of(b, j) == 0) {
        text_printf(&name, "%s", p->name);
    } else {
        return LCA_OK;
    }
    return append_column(ctx, b, &name, p->name, recipe);
}

static lca_status add_columns(lca_context *ctx, const builder *b, term_list terms) {
    size_t count = 1;
    for (size_t i = 0; i < terms.count; i++)
        count += columns_of(b, &terms.item[i]);
    for (size_t j = 0; j < b->design->predictors; j++)
        count +=
            b->design->predictor[j].categorical ? choices_of(b, j) == 0 : b->details[j].has_gaps;
    if (count > MOST_PREDICTORS)
        return FAIL(ctx, LCA_ERROR_LIMIT, "the %s terms make more than %d columns", b->request.role,
                    MOST_PREDICTORS);
    ALLOCATE(ctx, b->memory, b->design->column, count);
    TEXT(intercept);
    text_add(&intercept, "(intercept)");
    TRY(append_column(ctx, b, &intercept, "(intercept)", (design_recipe){0}));
    for (const term *t = terms.item; t < terms.item + terms.count; t++) {
        for (size_t choice = 0; choice < columns_of(b, t); choice++)
            TRY(add_column(ctx, b, t, choice));
        if (t->degree == 1)
            TRY(add_companion(ctx, b, b->predictor_of[t->column[0]]));
    }
    return LCA_OK;
}

/* Every column of a product has come before it as a term by itself. */
static void list_predictors(const builder *b, term_list terms) {
    for (const term *t = terms.item; t < terms.item + terms.count; t++) {
        if (t->degree == 1) {
            b->predictor_of[t->column[0]] = b->design->predictors;
            b->design->predictor[b->design->predictors++].name = t->written;
        }
        for (size_t k = 0; k < t->degree; k++) {
            predictor_details *details = &b->details[b->predictor_of[t->column[k]]];
            if (t->degree > details->degree)
                details->degree = t->degree;
        }
    }
}

lca_status design_create(lca_context *ctx, arena *memory, sample *rows, design_request request,
                         design *out) {
    SCRATCH(scratch);
    const lca_data *data = rows->data;
    builder b = {.memory = memory, .rows = rows, .request = request, .design = out};
    term_list terms;
    *out = (design){0};
    TRY(terms_expand(ctx, memory, request.terms, (column_names){data->names, data->count}, &terms));
    ALLOCATE(ctx, memory, out->predictor, terms.count);
    ALLOCATE(ctx, &scratch, b.details, terms.count);
    ALLOCATE(ctx, &scratch, b.predictor_of, data->count);
    list_predictors(&b, terms);
    for (size_t j = 0; request.on_missing != INCLUDED && j < out->predictors; j++)
        TRY(sample_require_value(ctx, rows, out->predictor[j].name, request.on_missing));
    TRY(read_predictors(ctx, &b));
    TRY(add_columns(ctx, &b, terms));
    return design_standardise(ctx, memory, rows, out);
}

void design_report(const design *d, const char *role, lca_result *result) {
    for (size_t j = 0; j < d->dropped.count; j++)
        result_note(result, "dropped-term",
                    "The %s '%s' was dropped: it is constant, or earlier terms determine it.", role,
                    d->dropped.item[j]);
    for (const predictor *p = d->predictor; p < d->predictor + d->predictors; p++)
        if (p->missing > 0)
            result_note(result, "missing-predictor",
                        "The %s '%s' is missing for n = %.10g. These rows are kept, with %s.", role,
                        p->name, p->missing,
                        p->categorical ? "missing as a category"
                                       : "the mean and an indicator of missing");
}
