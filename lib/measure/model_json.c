/* Writing saved models. Jansson quotes the text; the layout is ours, to keep a row of numbers on
 * one line and each number at its shortest exact spelling. */
#include "measure/model_json.h"

#include "base/file.h"
#include <jansson.h>
#include <math.h>
#include <string.h>

bool item_is_plain_numbers(const item *it) {
    bool plain = it->numeric;
    for (size_t r = 0; plain && r < it->levels; r++) {
        char digits[NUMBER_TEXT_SIZE];
        number_to_text(it->value[r], digits);
        plain = strcmp(digits, it->label[r]) == 0;
    }
    return plain;
}

static int add_bytes(const char *bytes, size_t length, void *out) {
    text_add_bytes(out, bytes, length);
    return 0;
}

static void add_string(text *out, const char *chars) {
    json_t *string = json_string(chars);
    if (string == NULL || json_dump_callback(string, add_bytes, out, JSON_ENCODE_ANY) != 0)
        out->failed = true;
    json_decref(string);
}

static void add_number(text *out, double value) {
    char digits[NUMBER_TEXT_SIZE];
    number_to_text(fabs(value), digits);
    if (isfinite(value))
        text_printf(out, "%s%s", signbit(value) ? "-" : "", digits);
    else
        text_add(out, "null");
}

static void add_numbers(text *out, const double *values, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++) {
        text_add(out, i == 0 ? "[" : ", ");
        add_number(out, values[i * stride]);
    }
    text_add(out, "]");
}

static void add_item_key(text *out, const char *key) {
    text_printf(out, ",\n      \"%s\": ", key);
}

static void add_item_list(text *out, const char *key, const double *values, size_t count) {
    add_item_key(out, key);
    add_numbers(out, values, count, 1);
}

static void add_levels(text *out, const item *it) {
    if (item_is_plain_numbers(it)) {
        add_item_list(out, "levels", it->value, it->levels);
        return;
    }
    add_item_key(out, "levels");
    for (size_t r = 0; r < it->levels; r++) {
        text_add(out, r == 0 ? "[" : ", ");
        add_string(out, it->label[r]);
    }
    text_add(out, "]");
    add_item_list(out, it->numeric ? "values" : "scores", it->value, it->levels);
}

static void add_parameters(text *out, const lca_model *model, size_t j) {
    const item *it = &model->item[j];
    const double *natural = model->natural[j];
    if (it->kind == ITEM_NOMINAL) {
        add_item_key(out, "probabilities");
        for (size_t k = 0; k < model->classes; k++) {
            text_add(out, k == 0 ? "[\n        " : ",\n        ");
            add_numbers(out, natural + k, it->levels, model->classes);
        }
        text_add(out, "\n      ]");
    } else if (it->kind == ITEM_ORDINAL) {
        add_item_list(out, "intercepts", natural, it->levels);
        add_item_list(out, "effects", natural + it->levels, model->classes);
    } else {
        add_item_list(out, "means", model_means(model, j), model->classes);
        add_item_key(out, "variance");
        if (it->own_variances)
            add_numbers(out, model_variances(model, j), model->classes, 1);
        else
            add_number(out, model_variances(model, j)[0]);
    }
}

static void add_item(text *out, const lca_model *model, size_t j) {
    const item *it = &model->item[j];
    text_add(out, "    {\n      \"name\": ");
    add_string(out, it->name);
    add_item_key(out, "kind");
    add_string(out, item_kind_name(it->kind));
    if (it->kind != ITEM_CONTINUOUS)
        add_levels(out, it);
    if (it->missing_codes > 0)
        add_item_list(out, "missing", it->missing, it->missing_codes);
    add_parameters(out, model, j);
    text_add(out, j + 1 < model->items ? "\n    },\n" : "\n    }\n");
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void add_record(text *out, const fit_record *r) {
    text_add(out, ",\n  \"fit\": {\n    \"n\": ");
    add_number(out, r->size);
    text_add(out, ",\n    \"loglik\": ");
    add_number(out, r->loglik);
    text_add(out, ",\n    \"entropy\": ");
    add_number(out, r->entropy);
    text_add(out, ",\n    \"prior\": ");
    add_number(out, r->prior);
    text_printf(out, ",\n    \"starts\": %zu,\n    \"replicated\": %zu,\n    \"discarded\": %zu",
                r->starts, r->replicated, r->discarded);
    text_printf(out, ",\n    \"converged\": %s,\n    \"collapsed\": %s", truth(r->converged),
                truth(r->collapsed));
    text_printf(out, ",\n    \"covariates\": %s\n  }", truth(r->with_covariates));
}

static lca_status to_json(lca_context *ctx, const lca_model *model, char **out) {
    REQUIRE(ctx, model);
    REQUIRE(ctx, out);
    TEXT(json);
    text_printf(&json, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"shares\": ", MODEL_FORMAT,
                MODEL_VERSION);
    add_numbers(&json, model->share, model->classes, 1);
    text_add(&json, ",\n  \"items\": [\n");
    for (size_t j = 0; j < model->items; j++)
        add_item(&json, model, j);
    text_add(&json, "  ]");
    if (model->record.size > 0)
        add_record(&json, &model->record);
    text_add(&json, "\n}\n");
    return text_finish(ctx, &json, out);
}

lca_status lca_model_to_json(lca_context *ctx, const lca_model *model, char **out) {
    if (out != NULL)
        *out = NULL;
    TRY(call_begin(ctx));
    return call_end(ctx, to_json(ctx, model, out));
}

static lca_status save(lca_context *ctx, const lca_model *model, const char *path) {
    REQUIRE(ctx, path);
    char *json = NULL;
    TRY(to_json(ctx, model, &json));
    const lca_status status = file_write(ctx, path, json);
    lca_text_free(json);
    return status;
}

lca_status lca_model_save(lca_context *ctx, const lca_model *model, const char *path) {
    TRY(call_begin(ctx));
    return call_end(ctx, save(ctx, model, path));
}
