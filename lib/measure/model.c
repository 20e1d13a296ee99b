#include "measure/model.h"

#include "measure/identification.h"
#include "measure/model_tables.h"
#include "measure/scorer.h"
#include <string.h>

const family *family_of_item(const item *it) {
    return it->kind == ITEM_NOMINAL   ? &nominal_family
           : it->kind == ITEM_ORDINAL ? &ordinal_family
                                      : &continuous_family;
}

static lca_status copy_item(lca_context *ctx, arena *memory, const item *from, item *out) {
    double *value = NULL, *missing = NULL;
    *out = *from;
    TRY(text_copy(ctx, memory, from->name, &out->name));
    ALLOCATE(ctx, memory, out->label, from->levels);
    ALLOCATE(ctx, memory, value, from->levels);
    for (size_t r = 0; r < from->levels; r++) {
        TRY(text_copy(ctx, memory, from->label[r], &out->label[r]));
        value[r] = from->value[r];
    }
    ALLOCATE(ctx, memory, missing, from->missing_codes);
    for (size_t i = 0; i < from->missing_codes; i++)
        missing[i] = from->missing[i];
    out->value = value;
    out->missing = missing;
    return LCA_OK;
}

lca_status model_create(lca_context *ctx, const item *items, size_t count, size_t classes,
                        lca_model **out) {
    RELEASED lca_model *model = NULL;
    CREATE_HANDLE(ctx, model, NULL);
    arena *memory = &model->base.memory;
    model->classes = classes;
    model->items = count;
    ALLOCATE(ctx, memory, model->item, count);
    ALLOCATE(ctx, memory, model->names, count);
    ALLOCATE(ctx, memory, model->natural, count);
    ALLOCATE(ctx, memory, model->share, classes);
    for (size_t j = 0; j < count; j++) {
        TRY(copy_item(ctx, memory, &items[j], &model->item[j]));
        model->names[j] = model->item[j].name;
        ALLOCATE(ctx, memory, model->natural[j], item_value_count(&items[j], classes));
    }
    *out = handle_retain(model);
    return LCA_OK;
}

static lca_status derive_probabilities(lca_context *ctx, lca_model *model, size_t j) {
    const item *it = &model->item[j];
    if (it->kind != ITEM_ORDINAL) {
        model->probability[j] = matrix_of(model->natural[j], it->levels, model->classes);
        return LCA_OK;
    }
    arena *memory = &model->base.memory;
    const component c = {.item = it, .classes = model->classes, .features = it->levels};
    double *x = NULL;
    ALLOCATE(ctx, memory, x, item_free_parameters(it, model->classes));
    TRY(matrix_create(ctx, memory, it->levels, model->classes, &model->probability[j]));
    ordinal_family.from_natural(&c, model->natural[j], x);
    ordinal_family.fill_table((piece){.of = &c, .x = x, .table = model->probability[j]});
    return LCA_OK;
}

lca_status model_finish(lca_context *ctx, lca_model *model) {
    ALLOCATE(ctx, &model->base.memory, model->probability, model->items);
    for (size_t j = 0; j < model->items; j++)
        TRY(derive_probabilities(ctx, model, j));
    TRY(count_unidentified(ctx, model->item, model->items, model->classes, &model->unidentified));
    TRY(scorer_create(ctx, &model->base.memory, model, &model->scorer));

    lca_result *result = NULL;
    TRY(result_create_in(ctx, model, &result));
    model->result = result;
    model_describe(model, result);
    return result_status(ctx, result);
}

lca_status model_pick_classes(lca_context *ctx, const lca_model *from, const size_t *origin,
                              size_t classes, lca_model **out) {
    TRY(model_create(ctx, from->item, from->items, classes, out));
    lca_model *model = *out;
    model->record = from->record;
    for (size_t k = 0; k < classes; k++) {
        size_t copies = 0;
        for (size_t l = 0; l < classes; l++)
            copies += origin[l] == origin[k];
        model->share[k] = from->share[origin[k]] / (double)copies;
    }
    for (size_t j = 0; j < from->items; j++) {
        const size_t shared = item_shared_values(&from->item[j]);
        const size_t rows = item_class_rows(&from->item[j]);
        const matrix before = matrix_of(from->natural[j] + shared, rows, from->classes);
        const matrix after = matrix_of(model->natural[j] + shared, rows, classes);
        memcpy(model->natural[j], from->natural[j], shared * sizeof(double));
        for (size_t r = 0; r < rows; r++)
            for (size_t k = 0; k < classes; k++)
                AT(after, r, k) = AT(before, r, origin[k]);
    }
    return LCA_OK;
}

lca_status model_from_density(lca_context *ctx, const density *d, const double *share,
                              lca_model **out) {
    const mixture *m = d->m;
    const component *first = m->component + mixture_first_item(m);
    const size_t count = m->components - mixture_first_item(m);
    TRY(model_create(ctx, first->item, count, m->classes, out));
    memcpy((*out)->share, share, m->classes * sizeof *share);
    for (size_t j = 0; j < count; j++)
        first[j].family->to_natural(piece_of(&first[j], d->x, d->table, d->table),
                                    (*out)->natural[j]);
    return LCA_OK;
}

void model_to_parameters(const lca_model *model, const mixture *m, double *x) {
    for (size_t j = 0, items = 0; j < m->components; j++) {
        const component *c = &m->component[j];
        if (c->family == &shares_family)
            c->family->from_natural(c, model->share, x + c->first_parameter);
        else if (c->item != NULL)
            c->family->from_natural(c, model->natural[items++], x + c->first_parameter);
    }
}

size_t model_free_parameters(const lca_model *model) {
    size_t count = model->classes - 1;
    for (size_t j = 0; j < model->items; j++)
        count += item_free_parameters(&model->item[j], model->classes);
    return count;
}

void lca_model_free(lca_model *model) {
    handle_release(model);
}

const lca_result *lca_model_result(const lca_model *model) {
    return model != NULL ? model->result : NULL;
}

int32_t lca_model_classes(const lca_model *model) {
    return model != NULL ? (int32_t)model->classes : 0;
}

int32_t lca_model_items(const lca_model *model) {
    return model != NULL ? (int32_t)model->items : 0;
}
