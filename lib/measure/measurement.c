#include "measure/measurement.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "measure/align.h"
#include "numeric/vector.h"
#include <string.h>

static lca_status build_mixture(lca_context *ctx, measurement *me, const factor *groups,
                                size_t classes, double prior) {
    SCRATCH(scratch);
    mixture_plan plan;
    TRY(plan_create(ctx, &scratch, me->items.count + 1, &plan));
    plan_add_shares(&plan, groups);
    plan_add_indicators(&plan, &me->items);
    return plan_finish(ctx, &me->base.memory, &plan, me->rows.rows, me->rows.weight, classes, prior,
                       &me->m);
}

lca_status measurement_open(lca_context *ctx, const lca_data *data, const char *items,
                            size_t classes, const lca_options *options, measurement **out) {
    RELEASED measurement *me = NULL;
    CREATE_HANDLE(ctx, me, data);
    arena *memory = &me->base.memory;
    TRY(sample_create(ctx, memory, data, options, &me->rows));
    TRY(indicators_read(ctx, memory, &me->rows, items, options, &me->items));
    TRY(build_mixture(ctx, me, NULL, classes, option_number(options, OPTION_PRIOR)));
    *out = handle_retain(me);
    return LCA_OK;
}

lca_status measurement_vary(lca_context *ctx, const measurement *from, const sample *rows,
                            size_t classes, measurement **out) {
    RELEASED measurement *me = NULL;
    CREATE_HANDLE(ctx, me, from);
    arena *memory = &me->base.memory;
    patterns data = from->m.data;
    me->rows = rows != NULL ? *rows : from->rows;
    me->items = from->items;
    me->groups = from->groups;
    if (rows != NULL)
        TRY(patterns_reweigh(ctx, memory, &from->m.data, rows->rows, rows->weight, &data));
    TRY(mixture_vary(ctx, memory, &from->m, &data, classes, &me->m));
    *out = handle_retain(me);
    return LCA_OK;
}

static lca_status sum_entropy(lca_context *ctx, void *shared, size_t first, size_t end,
                              double *sum) {
    const density *d = shared;
    SCRATCH(scratch);
    tile *t = NULL;
    matrix logs;
    TRY(tile_create(ctx, &scratch, d->m, end - first, &t));
    TRY(matrix_create(ctx, &scratch, t->joint.rows, d->m->classes, &logs));
    for (; first < end; first += TILE_ROWS) {
        tile_load_range(t, d, first, end);
        for (size_t i = 0; i < t->rows; i++)
            for (size_t k = 0; k < logs.columns; k++)
                AT(logs, i, k) = AT(t->joint, i, k) + 1e-300;
        vector_log(logs.at, t->rows * logs.columns);
        for (size_t i = 0; i < t->rows; i++)
            *sum -=
                d->m->data.weight[first + i] * dot(ROW(t->joint, i), ROW(logs, i), logs.columns);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

lca_status posterior_entropy(lca_context *ctx, const density *d, double *out) {
    return parallel_sum(ctx, d->m->data.count, 1, sum_entropy, (void *)d, out);
}

double relative_entropy(double entropy, double size, size_t classes) {
    return classes > 1 ? 1 - entropy / (size * log((double)classes)) : NAN;
}

void order_by_share(const double *share, size_t classes, size_t *order) {
    for (size_t k = 0; k < classes; k++) {
        size_t at = k;
        for (; at > 0 && share[order[at - 1]] < share[k]; at--)
            order[at] = order[at - 1];
        order[at] = k;
    }
}

static lca_status settle(lca_context *ctx, measurement *me, const double *x) {
    SCRATCH(scratch);
    pass p;
    TRY(pass_at(ctx, &scratch, &me->m, x, &p));
    me->loglik = p.loglik;
    return density_at(ctx, &me->base.memory, &me->m, x, &me->d);
}

static lca_status adopt(lca_context *ctx, measurement *me, const lca_model *model) {
    SCRATCH(scratch);
    double *x = NULL;
    ALLOCATE(ctx, &scratch, x, me->m.parameters);
    model_to_parameters(model, &me->m, x);
    TRY(handle_keep(ctx, me, model));
    me->model = model;
    return settle(ctx, me, x);
}

lca_status measurement_search(lca_context *ctx, measurement *me, search_plan plan) {
    SCRATCH(scratch);
    search_outcome found;
    density best;
    TRY(search_maximum(ctx, &scratch, &me->m, plan, &found));
    TRY(density_create(ctx, &scratch, &me->m, &best));
    density_set_all(&best, found.x);

    RELEASED lca_model *as_found = NULL;
    RELEASED lca_model *model = NULL;
    size_t order[MOST_CLASSES];
    TRY(model_from_density(ctx, &best, best.table.at, &as_found));
    order_by_share(as_found->share, as_found->classes, order);
    TRY(model_pick_classes(ctx, as_found, order, as_found->classes, &model));
    TRY(adopt(ctx, me, model));

    double entropy = 0;
    TRY(posterior_entropy(ctx, &me->d, &entropy));
    model->record = (fit_record){.size = me->rows.size,
                                 .loglik = me->loglik,
                                 .entropy = relative_entropy(entropy, me->m.size, model->classes),
                                 .prior = me->m.prior,
                                 .starts = found.starts,
                                 .replicated = found.replicated,
                                 .discarded = found.discarded,
                                 .converged = found.converged,
                                 .collapsed = found.collapsed};
    return model_finish(ctx, model);
}

/* Climbs from `x`, keeping the classes in the order of `reference`. */
static lca_status refine(lca_context *ctx, measurement *me, const density *reference, double *x) {
    climb_outcome reached;
    if (me->external)
        mixture_fix_from(&me->m, 1);
    TRY(mixture_refine(ctx, &me->m, x, &reached));
    mixture_fix_from(&me->m, me->m.components);
    if (!me->external)
        TRY(align_classes(ctx, &me->m, x, reference, &reached));
    if (!reached.converged || (reached.collapsed && !me->model->record.collapsed))
        return FAIL(ctx, LCA_ERROR_NUMERIC, "the measurement model did not converge");
    return settle(ctx, me, x);
}

static bool agree(double a, double b) {
    return fabs(a - b) <= 1e-9 * fabs(a);
}

lca_status measurement_of_model(lca_context *ctx, const lca_data *data, const lca_model *model,
                                const lca_options *options, lca_result *notes, measurement **out) {
    RELEASED measurement *me = NULL;
    CREATE_HANDLE(ctx, me, data);
    arena *memory = &me->base.memory;
    TRY(sample_create(ctx, memory, data, options, &me->rows));
    TRY(indicators_match(ctx, memory, &me->rows, model, notes, &me->items));
    TRY(build_mixture(ctx, me, NULL, model->classes, model->record.prior));
    TRY(adopt(ctx, me, model));
    me->external =
        !agree(me->rows.size, model->record.size) || !agree(me->loglik, model->record.loglik);
    /* Equation 3 holds only under the class shares of the rows that it is applied to. */
    if (me->external && notes == NULL)
        TRY(refine(ctx, me, &me->d, me->d.x));
    *out = handle_retain(me);
    return LCA_OK;
}

static bool same_item(const item *a, const item *b) {
    bool same = strcmp(a->name, b->name) == 0 && a->kind == b->kind && a->levels == b->levels;
    for (size_t r = 0; same && r < a->levels; r++)
        same = spelling_same(a->label[r], b->label[r]);
    return same;
}

static lca_status plan_first_start(lca_context *ctx, arena *memory, const measurement *me,
                                   const lca_model *start, search_plan *plan) {
    bool same = start->classes == me->m.classes && start->items == me->items.count;
    for (size_t j = 0; same && j < start->items; j++)
        same = same_item(&start->item[j], &me->items.item[j]);
    if (!same)
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "the start model must have the same classes, and the same items and levels in "
                    "the same order, as the model to be fitted");
    TRY(matrix_create(ctx, memory, 1, me->m.parameters, &plan->given));
    model_to_parameters(start, &me->m, plan->given.at);
    return LCA_OK;
}

static lca_status fit(lca_context *ctx, const lca_data *data, const char *items, size_t classes,
                      const lca_options *options, measurement **out) {
    SCRATCH(scratch);
    RELEASED measurement *me = NULL;
    search_plan plan = search_plan_of(options);
    TRY(measurement_open(ctx, data, items, classes, options, &me));
    if (option_given(options, OPTION_START))
        TRY(plan_first_start(ctx, &scratch, me, option_model(options, OPTION_START), &plan));
    TRY(measurement_search(ctx, me, plan));
    *out = handle_retain(me);
    return LCA_OK;
}

lca_status measurement_obtain(lca_context *ctx, const lca_data *data, const lca_options *options,
                              measurement **out) {
    static const option_id fitting[] = {
        OPTION_ITEMS, OPTION_CLASSES,        OPTION_ORDINAL, OPTION_CONTINUOUS, OPTION_LEVELS,
        OPTION_PRIOR, OPTION_ITEM_VARIANCES, OPTION_START,   OPTION_STARTS,     OPTION_ITERATIONS};
    for (size_t i = 0; i < sizeof fitting / sizeof *fitting; i++)
        TRY(option_exclude(ctx, options, OPTION_MODEL, fitting[i]));
    if (option_given(options, OPTION_MODEL))
        return measurement_of_model(ctx, data, option_model(options, OPTION_MODEL), options, NULL,
                                    out);
    TRY(option_require(ctx, options, OPTION_ITEMS));
    TRY(option_require(ctx, options, OPTION_CLASSES));
    size_t first = 0, last = 0;
    option_range(options, OPTION_CLASSES, &first, &last);
    if (first != last)
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "the option classes takes one number here; select compares a range");
    return fit(ctx, data, option_text(options, OPTION_ITEMS), last, options, out);
}

lca_status measurement_beside(lca_context *ctx, const measurement *from, const lca_data *data,
                              measurement **out) {
    RELEASED measurement *me = NULL;
    CREATE_HANDLE(ctx, me, from);
    TRY(handle_keep(ctx, me, data));
    memcpy(&me->rows, &from->rows, sizeof *me - offsetof(measurement, rows));
    me->rows.data = data;
    *out = handle_retain(me);
    return LCA_OK;
}

lca_status measurement_refit(lca_context *ctx, const measurement *from, const sample *rows,
                             measurement **out) {
    RELEASED measurement *me = NULL;
    double *x = NULL;
    TRY(measurement_vary(ctx, from, rows, from->m.classes, &me));
    me->model = from->model;
    me->external = from->external;
    ALLOCATE(ctx, &me->base.memory, x, me->m.parameters);
    memcpy(x, from->d.x, me->m.parameters * sizeof *x);
    TRY(refine(ctx, me, &from->d, x));
    *out = handle_retain(me);
    return LCA_OK;
}

lca_status measurement_by_group(lca_context *ctx, const measurement *from, const factor *groups,
                                measurement **out) {
    RELEASED measurement *me = NULL;
    double *x = NULL;
    CREATE_HANDLE(ctx, me, from);
    me->rows = from->rows;
    me->items = from->items;
    me->model = from->model;
    me->external = from->external;
    factor *with_rest = NULL;
    ALLOCATE(ctx, &me->base.memory, with_rest, 1);
    *with_rest = *groups;
    for (size_t code = 0; code < sizeof with_rest->level_of; code++)
        if (with_rest->level_of[code] == NO_LEVEL)
            with_rest->level_of[code] = (uint8_t)groups->levels;
    with_rest->levels++;
    with_rest->has_missing = false;
    me->groups = with_rest;
    TRY(build_mixture(ctx, me, with_rest, from->m.classes, from->m.prior));
    ALLOCATE(ctx, &me->base.memory, x, me->m.parameters);
    model_to_parameters(from->model, &me->m, x);
    TRY(refine(ctx, me, &from->d, x));
    *out = handle_retain(me);
    return LCA_OK;
}

lca_status measurement_search_on(lca_context *ctx, measurement *me, search_plan plan,
                                 bool *doubtful) {
    SCRATCH(scratch);
    pass now;
    search_outcome found;
    plan.given = matrix_of(me->d.x, 1, me->m.parameters);
    TRY(pass_at(ctx, &scratch, &me->m, me->d.x, &now));
    TRY(search_maximum(ctx, &scratch, &me->m, plan, &found));
    const bool higher =
        !found.collapsed && found.value > now.objective && !agree(found.value, now.objective);
    *doubtful = (found.starts > 1 && found.replicated < 2) || (higher && !found.converged);
    return higher && found.converged ? refine(ctx, me, &now.d, found.x) : LCA_OK;
}

lca_status check_class_count(lca_context *ctx, int32_t classes) {
    if (classes < 1 || classes > MOST_CLASSES)
        return FAIL(ctx, classes < 1 ? LCA_ERROR_ARGUMENT : LCA_ERROR_LIMIT,
                    "the number of classes must be from 1 to %d, not %d", MOST_CLASSES, classes);
    return LCA_OK;
}

static lca_status fit_model(lca_context *ctx, const lca_data *data, const char *items,
                            int32_t classes, const lca_options *options, lca_model **out) {
    REQUIRE(ctx, out);
    REQUIRE(ctx, data);
    REQUIRE(ctx, items);
    TRY(check_class_count(ctx, classes));
    TRY(options_accept(ctx, options, IN_MODEL_FIT));
    RELEASED measurement *me = NULL;
    TRY(fit(ctx, data, items, (size_t)classes, options, &me));
    *out = handle_retain(me->model);
    return LCA_OK;
}

lca_status lca_model_fit(lca_context *ctx, const lca_data *data, const char *items, int32_t classes,
                         const lca_options *options, lca_model **out) {
    if (out != NULL)
        *out = NULL;
    TRY(call_begin(ctx));
    return call_end(ctx, fit_model(ctx, data, items, classes, options, out));
}
