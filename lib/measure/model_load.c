/* Reading saved and hand-written models (docs/model-format.md). */
#include "base/file.h"
#include "base/limits.h"
#include "data/variable.h"
#include "measure/json_reader.h"
#include "measure/model_json.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static const bounds any_number = {-DBL_MAX, DBL_MAX}, unit_interval = {0, 1};
static const bounds rounded_unit_interval = {-1e-9, 1 + 1e-9};
static const bounds squarable = {-1e150, 1e150}, variances = {1e-300, 1e300};

/* ---- Items --------------------------------------------------------------------------------- */

static section item_section(lca_context *ctx, const json_t *items, size_t j) {
    section s = {.ctx = ctx, .object = json_array_get(items, j)};
    const char *name = json_string_value(json_object_get(s.object, "name"));
    if (name != NULL && strlen(name) < 64)
        (void)snprintf(s.name, sizeof s.name, "item %zu ('%s')", j + 1, name);
    else
        (void)snprintf(s.name, sizeof s.name, "item %zu", j + 1);
    return s;
}

static lca_status read_kind(const section *s, item *it) {
    static const char *const keys[][8] = {
        [ITEM_NOMINAL] = {"name", "kind", "levels", "values", "scores", "probabilities"},
        [ITEM_ORDINAL] = {"name", "kind", "levels", "values", "scores", "intercepts", "effects"},
        [ITEM_CONTINUOUS] = {"name", "kind", "missing", "means", "variance"}};
    json_t *present = NULL;
    const char *kind = "";
    TRY(section_require(s, "kind", &present));
    TRY(section_text(s, "kind", &kind));
    for (it->kind = ITEM_NOMINAL; strcmp(kind, item_kind_name(it->kind)) != 0; it->kind++)
        if (it->kind == ITEM_CONTINUOUS)
            return REFUSE(s, "'kind' must be nominal, ordinal or continuous, not '%.40s'", kind);
    return section_check_keys(s, keys[it->kind]);
}

static lca_status read_label(const section *s, arena *memory, const json_t *levels, size_t r,
                             const char **out) {
    const json_t *level = json_array_get(levels, r);
    *out = json_string_value(level);
    if (json_is_number(level)) {
        char digits[NUMBER_TEXT_SIZE];
        number_to_text(json_number_value(level), digits);
        return text_copy(s->ctx, memory, digits, out);
    }
    if (*out == NULL)
        return REFUSE(s, "level %zu must be text or a number", r + 1);
    if (text_is_missing(*out))
        return REFUSE(s, "level %zu would be read as a missing answer", r + 1);
    return LCA_OK;
}

static lca_status check_levels(const section *s, const item *it) {
    const double *value = it->value;
    for (size_t r = 1; r < it->levels; r++) {
        for (size_t earlier = 0; earlier < r; earlier++)
            if (value[earlier] == value[r] || spelling_same(it->label[earlier], it->label[r]))
                return REFUSE(s, "levels %zu and %zu have the same label or number", earlier + 1,
                              r + 1);
        if (it->kind == ITEM_ORDINAL && (value[r] > value[r - 1]) != (value[1] > value[0]))
            return REFUSE(
                s, "the numbers of ordinal levels must rise or fall, but turn at level %zu", r + 1);
    }
    if (it->kind == ITEM_ORDINAL && !isnormal(value[it->levels - 1] - value[0]))
        return REFUSE(s, "the numbers of the %zu levels are too large or too small", it->levels);
    return LCA_OK;
}

static lca_status read_levels(const section *s, arena *memory, item *it) {
    json_t *levels = NULL;
    double *value = NULL;
    TRY(section_list(s, "levels", 2, MOST_LEVELS, &levels));
    it->levels = json_array_size(levels);
    ALLOCATE(s->ctx, memory, it->label, it->levels);
    ALLOCATE(s->ctx, memory, value, it->levels);
    it->value = value;
    it->numeric = true;
    for (size_t r = 0; r < it->levels; r++) {
        TRY(read_label(s, memory, levels, r, &it->label[r]));
        it->numeric &= text_to_number(it->label[r], &value[r]);
    }
    for (size_t r = 0; !it->numeric && r < it->levels; r++)
        value[r] = (double)r + 1;

    const bool has_values = section_has(s, "values"), has_scores = section_has(s, "scores");
    if (has_values && has_scores)
        return REFUSE(s, "'%s' and '%s' cannot be used together", "values", "scores");
    if (has_values || has_scores) {
        TRY(section_numbers(s, has_values ? "values" : "scores", it->levels, any_number, value));
        it->numeric = has_values;
    }
    return check_levels(s, it);
}

static lca_status read_missing_codes(const section *s, arena *memory, item *it) {
    json_t *list = NULL;
    double *codes = NULL;
    TRY(section_list(s, "missing", 0, MOST_MISSING_CODES, &list));
    it->missing_codes = json_array_size(list);
    ALLOCATE(s->ctx, memory, codes, it->missing_codes);
    it->missing = codes;
    return section_numbers(s, "missing", it->missing_codes, any_number, codes);
}

static lca_status read_item(const section *s, arena *memory, item *it) {
    json_t *present = NULL;
    if (!json_is_object(s->object))
        return FAIL(s->ctx, LCA_ERROR_FORMAT, "%s must be an object", s->name);
    TRY(read_kind(s, it));
    TRY(section_require(s, "name", &present));
    TRY(section_text(s, "name", &it->name));
    if (it->kind != ITEM_CONTINUOUS)
        return read_levels(s, memory, it);
    it->numeric = true;
    it->own_variances = json_is_array(json_object_get(s->object, "variance"));
    return section_has(s, "missing") ? read_missing_codes(s, memory, it) : LCA_OK;
}

/* A model with the items of the list, and no parameters yet. */
static lca_status create_from_items(lca_context *ctx, const json_t *list, size_t classes,
                                    lca_model **out) {
    SCRATCH(scratch);
    dictionary names = {.keys = &scratch, .index = &scratch};
    const size_t count = json_array_size(list);
    size_t parameters = classes - 1;
    item *items = NULL;
    ALLOCATE(ctx, &scratch, items, count);
    for (size_t j = 0; j < count; j++) {
        const section s = item_section(ctx, list, j);
        int32_t first = 0;
        items[j].name = "";
        TRY(read_item(&s, &scratch, &items[j]));
        TRY(dictionary_add(ctx, &names, items[j].name, strlen(items[j].name), &first));
        if ((size_t)first != j)
            return REFUSE(&s, "the name is that of item %d too", first + 1);
        parameters += item_free_parameters(&items[j], classes);
        if (parameters > MOST_PARAMETERS)
            return FAIL(ctx, LCA_ERROR_LIMIT, "the model has more than the limit of %d parameters",
                        MOST_PARAMETERS);
    }
    return model_create(ctx, items, count, classes, out);
}

/* ---- Parameters ---------------------------------------------------------------------------- */

/* Saved probabilities stay exact. Typed ones may be off by what rounding to two decimals explains,
 * and are scaled to sum to 1. */
static lca_status read_distribution(const section *s, const json_t *list, const char *what,
                                    size_t count, double *p) {
    TRY(list_numbers(s, list, what, count, unit_interval, p));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += p[i];
    const double arithmetic_error = 1e-12, typing_error = fmin(0.005 * (double)count, 0.05);
    if (fabs(sum - 1) > typing_error + arithmetic_error)
        return REFUSE(s, "%s must sum to 1, not %g", what, sum);
    for (size_t i = 0; fabs(sum - 1) > arithmetic_error && i < count; i++)
        p[i] /= sum;
    return LCA_OK;
}

static lca_status read_probabilities(const section *s, matrix out) {
    json_t *rows = NULL;
    TRY(section_require(s, "probabilities", &rows));
    if (!json_is_array(rows) || json_array_size(rows) != out.columns)
        return REFUSE(s, "'probabilities' must hold a list for each of the %zu classes",
                      out.columns);
    for (size_t k = 0; k < out.columns; k++) {
        char what[64];
        double p[MOST_LEVELS];
        (void)snprintf(what, sizeof what, "the probabilities of class %zu", k + 1);
        TRY(read_distribution(s, json_array_get(rows, k), what, out.rows, p));
        for (size_t r = 0; r < out.rows; r++)
            AT(out, r, k) = p[r];
    }
    return LCA_OK;
}

static lca_status read_parameters(const section *s, const item *it, size_t classes,
                                  double *natural) {
    if (it->kind == ITEM_NOMINAL)
        return read_probabilities(s, matrix_of(natural, it->levels, classes));
    if (it->kind == ITEM_ORDINAL) {
        const double steepest = fmin(1e300 / fabs(it->value[it->levels - 1] - it->value[0]), 1e300);
        TRY(section_numbers(s, "intercepts", it->levels, squarable, natural));
        return section_numbers(s, "effects", classes, (bounds){-steepest, steepest},
                               natural + it->levels);
    }
    double *variance = natural + classes;
    json_t *present = NULL;
    TRY(section_numbers(s, "means", classes, squarable, natural));
    if (it->own_variances)
        return section_numbers(s, "variance", classes, variances, variance);
    TRY(section_require(s, "variance", &present));
    TRY(section_number(s, "variance", variances, variance));
    for (size_t k = 1; k < classes; k++)
        variance[k] = variance[0];
    return LCA_OK;
}

/* ---- The whole ----------------------------------------------------------------------------- */

static lca_status read_record(lca_context *ctx, json_t *object, fit_record *r) {
    static const char *const keys[] = {"n",         "loglik",     "entropy",   "prior",
                                       "starts",    "replicated", "discarded", "converged",
                                       "collapsed", "covariates", NULL};
    const section s = {ctx, object, "the fit record"};
    json_t *present = NULL;
    if (!json_is_object(object))
        return FAIL(ctx, LCA_ERROR_FORMAT, "in the model, 'fit' must be an object");
    *r = (fit_record){.loglik = NAN, .entropy = NAN, .converged = true};
    TRY(section_check_keys(&s, keys));
    TRY(section_require(&s, "n", &present));
    TRY(section_number(&s, "n", (bounds){DBL_MIN, DBL_MAX}, &r->size));
    TRY(section_number(&s, "loglik", any_number, &r->loglik));
    TRY(section_number(&s, "entropy", rounded_unit_interval, &r->entropy));
    TRY(section_number(&s, "prior", (bounds){0, 1e6}, &r->prior));
    TRY(section_count(&s, "starts", &r->starts));
    TRY(section_count(&s, "replicated", &r->replicated));
    TRY(section_count(&s, "discarded", &r->discarded));
    TRY(section_flag(&s, "converged", &r->converged));
    TRY(section_flag(&s, "collapsed", &r->collapsed));
    return section_flag(&s, "covariates", &r->with_covariates);
}

/* Before anything else, since a later version may hold what this one would call a mistake. */
static lca_status check_version(const section *s) {
    const char *format = json_string_value(json_object_get(s->object, "format"));
    if (format == NULL || strcmp(format, MODEL_FORMAT) != 0)
        return FAIL(s->ctx, LCA_ERROR_FORMAT, "this JSON is no model: it lacks \"format\": \"%s\"",
                    MODEL_FORMAT);
    size_t version = 0;
    TRY(section_count(s, "version", &version));
    if (version > MODEL_VERSION)
        return FAIL(s->ctx, LCA_ERROR_FORMAT,
                    "the model has format version %zu, but liblca %s reads only up to version %d; "
                    "use a later release",
                    version, LCA_VERSION, MODEL_VERSION);
    return version > 0 ? LCA_OK : REFUSE(s, "'version' must be given, as %d", MODEL_VERSION);
}

static lca_status read_model(lca_context *ctx, json_t *root, lca_model **out) {
    static const char *const keys[] = {"format", "version", "shares", "items", "fit", NULL};
    const section s = {ctx, root, "the model"};
    json_t *shares = NULL, *items = NULL;
    TRY(check_version(&s));
    TRY(section_check_keys(&s, keys));
    TRY(section_list(&s, "shares", 1, MOST_CLASSES, &shares));
    TRY(section_list(&s, "items", 1, MOST_ITEMS, &items));

    RELEASED lca_model *model = NULL;
    TRY(create_from_items(ctx, items, json_array_size(shares), &model));
    TRY(read_distribution(&s, shares, "'shares'", model->classes, model->share));
    for (size_t j = 0; j < model->items; j++) {
        const section of_item = item_section(ctx, items, j);
        TRY(read_parameters(&of_item, &model->item[j], model->classes, model->natural[j]));
    }
    if (section_has(&s, "fit"))
        TRY(read_record(ctx, json_object_get(root, "fit"), &model->record));
    TRY(model_finish(ctx, model));
    *out = handle_retain(model);
    return LCA_OK;
}

static lca_status from_json(lca_context *ctx, const char *json, lca_model **out) {
    REQUIRE(ctx, json);
    REQUIRE(ctx, out);
    if (strlen(json) > MOST_MODEL_BYTES)
        return FAIL(ctx, LCA_ERROR_LIMIT, "the model is longer than the limit of %d bytes",
                    MOST_MODEL_BYTES);
    json_t *root = NULL;
    TRY(document_parse(ctx, json, &root));
    const lca_status status = read_model(ctx, root, out);
    json_decref(root);
    return status;
}

lca_status lca_model_from_json(lca_context *ctx, const char *json, lca_model **out) {
    if (out != NULL)
        *out = NULL;
    TRY(call_begin(ctx));
    return call_end(ctx, from_json(ctx, json, out));
}

static lca_status load(lca_context *ctx, const char *path, lca_model **out) {
    REQUIRE(ctx, path);
    REQUIRE(ctx, out);
    SCRATCH(scratch);
    const char *json = NULL;
    TRY(file_read(ctx, &scratch, path, MOST_MODEL_BYTES, &json));
    const lca_status status = from_json(ctx, json, out);
    if (status == LCA_ERROR_FORMAT || status == LCA_ERROR_LIMIT)
        return FAIL(ctx, status, "%s: %s", path, lca_context_message(ctx));
    return status;
}

lca_status lca_model_load(lca_context *ctx, const char *path, lca_model **out) {
    if (out != NULL)
        *out = NULL;
    TRY(call_begin(ctx));
    return call_end(ctx, load(ctx, path, out));
}
