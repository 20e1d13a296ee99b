#include "measure/standard_errors.h"

#include "measure/fit_statistics.h"
#include "measure/model_tables.h"
#include "numeric/distribution.h"

enum { MOST_UNASKED_PARAMETERS = 4000, FEW_CLUSTERS = 30 };

static lca_status choose_kind(lca_context *ctx, const measurement *me, const lca_options *options,
                              lca_result *notes, bool *robust, double *critical) {
    const double confidence = option_number(options, OPTION_CONFIDENCE);
    size_t clusters = 0;
    TRY(count_clusters(ctx, &me->rows, &clusters));
    *robust = option_is(options, OPTION_INFORMATION, "auto")
                  ? has_design(&me->rows)
                  : option_is(options, OPTION_INFORMATION, "robust");
    const bool clustered = *robust && clusters > 0;
    *critical = student_quantile((1 + confidence) / 2, clustered ? (double)clusters - 1 : INFINITY);
    result_setting(notes, "information", *robust ? "robust" : "observed");
    result_setting(notes, "confidence", "%g", confidence);
    if (!*robust && has_design(&me->rows))
        result_warn(notes, "design-ignored",
                    "Standard errors from the observed information ignore the sampling weights or "
                    "clusters, and are likely too small.");
    if (clustered && clusters < FEW_CLUSTERS)
        result_warn(notes, "few-units",
                    "Robust standard errors from only %zu clusters are unreliable.", clusters);
    return LCA_OK;
}

lca_status standard_errors_create(lca_context *ctx, arena *memory, const measurement *me,
                                  const lca_options *options, bool named, lca_result *notes,
                                  standard_errors *out) {
    *out = (standard_errors){0};
    if (me->model->unidentified > 0 || (!me->external && me->model->record.collapsed))
        return LCA_OK; /* the model's own diagnostics say so */
    const size_t parameters = measurement_free_parameters(me);
    if (!named && parameters > MOST_UNASKED_PARAMETERS) {
        result_note(notes, "table-skipped",
                    "Standard errors for %zu parameters would take long, and were skipped. Name "
                    "the table shares, profiles or means to get them.",
                    parameters);
        return LCA_OK;
    }
    bool robust = false;
    TRY(choose_kind(ctx, me, options, notes, &robust, &out->critical));
    TRY(uncertainty_create(ctx, memory, me, &out->of));
    if (out->of.singular) {
        result_warn(notes, "not-identified",
                    "The %zu-class model is not identified by these data: its information matrix "
                    "is singular, so other estimates fit about as well, and there are no standard "
                    "errors. Use fewer classes, or the option prior.",
                    me->m.classes);
        return LCA_OK;
    }
    TRY(uncertainty_find_covariance(ctx, memory, robust ? &me->rows : NULL, &out->of));
    ALLOCATE(ctx, memory, out->gradient, out->of.at.count);
    out->available = true;
    return LCA_OK;
}

/* One component's view of the errors; `c` is NULL if it has none. */
typedef struct part {
    const standard_errors *errors;
    const coordinates *at;
    const component *c;
} part;

static part part_of(const standard_errors *errors, size_t index) {
    const coordinates *at = &errors->of.at;
    const component *c = errors->available ? &at->d.m->component[index] : NULL;
    return (part){errors, at, c != NULL && !c->fixed && !is_regression(c) ? c : NULL};
}

static part item_part(const standard_errors *errors, size_t j) {
    return part_of(errors, errors->available ? mixture_first_item(errors->of.at.d.m) + j : 0);
}

/* Adds to the gradient `scale` times that of the component's log table[feature][k]. */
static void lean_on(part p, size_t feature, size_t k, double scale) {
    if (p.c != NULL)
        coordinates_add_entry(p.at, p.c->first_feature + feature, k, scale, p.errors->gradient);
}

static double take_error(part p) {
    if (p.c == NULL)
        return NAN;
    const size_t index = (size_t)(p.c - p.at->d.m->component);
    return sqrt(uncertainty_take_variance(&p.errors->of, index, p.errors->gradient));
}

/* Wilson's interval, for a variance with two parts: that of a proportion among `size` people, which
 * changes with the true value, and a constant rest that comes from not knowing their classes. So it
 * keeps a width at 0 and 1, and does not span everything next to them, as a logit interval does. */
static void add_probability(lca_table *table, double p, double se, double size, double critical) {
    if (se * se * size < p * (1 - p) && fmin(p, 1 - p) > 10 * BOUNDARY_PROBABILITY)
        size = p * (1 - p) / (se * se + 1e-300);
    size = fmax(size, 1e-9);
    const double z2 = critical * critical, pull = z2 / size;
    const double rest = fmax(0, se * se - p * (1 - p) / size);
    const double centre = (p + pull / 2) / (1 + pull);
    const double reach = sqrt(fmax(0, centre * centre - (p * p - z2 * rest) / (1 + pull)));
    const double cells[] = {p, se, isnan(se) ? NAN : fmin(p, fmax(0, centre - reach)),
                            isnan(se) ? NAN : fmax(p, fmin(1, centre + reach))};
    table_numbers(table, cells, 4);
}

void add_share_estimate(lca_table *table, const standard_errors *errors, size_t group, size_t k,
                        double share) {
    const part p = part_of(errors, 0);
    lean_on(p, group, k, share);
    const double size = p.c == NULL ? 0 : p.c->classes == 1 ? INFINITY : p.at->d.m->totals[group];
    add_probability(table, share, take_error(p), size, errors->critical);
}

static double class_answers(part p, size_t k) {
    double size = 0;
    for (size_t r = 0; p.c != NULL && r < p.c->features; r++)
        size += AT(p.at->counts, p.c->first_feature + r, k);
    return size;
}

static void add_keys(lca_table *table, text_list keys, const item *it) {
    for (size_t i = 0; i < keys.count; i++)
        table_text(table, keys.item[i]);
    table_text(table, it->name);
}

void add_profiles(lca_table *table, text_list keys, const lca_model *model, size_t j,
                  const standard_errors *errors) {
    const item *it = &model->item[j];
    const part p = item_part(errors, j);
    for (size_t r = 0; r < it->levels; r++)
        for (size_t k = 0; k < model->classes; k++) {
            const double probability = AT(model->probability[j], r, k);
            add_keys(table, keys, it);
            table_text(table, it->label[r]);
            table_number(table, (double)k + 1);
            lean_on(p, r, k, probability);
            add_probability(table, probability, take_error(p), class_answers(p, k),
                            errors->critical);
        }
}

/* A continuous item's table has mean / variance and -1 / (2 variance), in standard units. */
enum { LINEAR_TERM = 1, SQUARE_TERM = 2 };

static double mean_error(part p, const lca_model *model, size_t j, size_t k, double mean) {
    const item *it = &model->item[j];
    if (it->kind == ITEM_CONTINUOUS && p.c != NULL) {
        const double spread = model_variances(model, j)[k] / p.c->scale;
        lean_on(p, LINEAR_TERM, k, spread);
        lean_on(p, SQUARE_TERM, k, 2 * spread * (mean - p.c->centre) / p.c->scale);
    }
    for (size_t r = 0; r < it->levels; r++)
        lean_on(p, r, k, AT(model->probability[j], r, k) * it->value[r]);
    const double se = take_error(p);
    return it->kind == ITEM_CONTINUOUS && se == 0 ? NAN : se;
}

static double within(double value, double one_end, double other_end) {
    return isnan(value) ? NAN
                        : fmin(fmax(value, fmin(one_end, other_end)), fmax(one_end, other_end));
}

void add_means(lca_table *table, text_list keys, const lca_model *model, size_t j,
               const standard_errors *errors) {
    const item *it = &model->item[j];
    const part p = item_part(errors, j);
    const double first = it->levels > 0 ? it->value[0] : -INFINITY;
    const double last = it->levels > 0 ? it->value[it->levels - 1] : INFINITY;
    for (size_t k = 0; it->kind != ITEM_NOMINAL && k < model->classes; k++) {
        double mean = 0, sd = 0;
        model_item_moments(model, j, k, &mean, &sd);
        const double se = mean_error(p, model, j, k, mean);
        double reach = errors->critical * se;
        /* A class that all gave an extreme answer may yet hold some who would give the next. */
        if (it->levels > 0 && !isnan(se)) {
            const double z2 = errors->critical * errors->critical;
            const double step = fabs(last - first) / (double)(it->levels - 1);
            if (fmin(fabs(mean - first), fabs(mean - last)) < reach + 1e-4 * step)
                reach = fmax(reach, step * z2 / (class_answers(p, k) + z2));
        }
        add_keys(table, keys, it);
        const double cells[] = {(double)k + 1,
                                mean,
                                sd,
                                se,
                                within(mean - reach, first, last),
                                within(mean + reach, first, last)};
        table_numbers(table, cells, 6);
    }
}

static void add_variances(lca_table *table, const lca_model *model, size_t j, part p) {
    const item *it = &model->item[j];
    for (size_t k = 0; k < (it->own_variances ? model->classes : 1); k++) {
        const double variance = model_variances(model, j)[k];
        if (p.c != NULL)
            lean_on(p, SQUARE_TERM, k, 2 * variance / (p.c->scale * p.c->scale));
        const double of_log = take_error(p);
        const double ratio = of_log > 0 ? exp(p.errors->critical * of_log) : NAN;
        table_text(table, it->name);
        table_text(table, "variance");
        const double cells[] = {it->own_variances ? (double)k + 1 : NAN, variance,
                                of_log > 0 ? variance * of_log : NAN, variance / ratio,
                                variance * ratio};
        table_numbers(table, cells, 5);
    }
}

/* Two classes that share no two levels are infinitely far apart. */
static bool overlaps_first_class(matrix probability, size_t k) {
    size_t shared = 0;
    for (size_t r = 0; r < probability.rows; r++)
        shared += fmin(AT(probability, r, 0), AT(probability, r, k)) > 10 * BOUNDARY_PROBABILITY;
    return shared >= 2;
}

static void add_effects(lca_table *table, const lca_model *model, size_t j, part p) {
    const item *it = &model->item[j];
    const size_t last = it->levels - 1;
    const double *effect = model->natural[j] + it->levels, span = it->value[last] - it->value[0];
    for (size_t k = 1; k < model->classes; k++) {
        lean_on(p, last, k, 1 / span);
        lean_on(p, 0, k, -1 / span);
        lean_on(p, last, 0, -1 / span);
        lean_on(p, 0, 0, 1 / span);
        const bool finite = overlaps_first_class(model->probability[j], k);
        const double error = take_error(p), estimate = finite ? effect[k] - effect[0] : NAN;
        const double se = finite && error > 0 ? error : NAN;
        const double reach = p.errors->critical * se;
        table_text(table, it->name);
        table_text(table, "effect");
        table_numbers(
            table,
            (const double[]){(double)k + 1, estimate, se, estimate - reach, estimate + reach}, 5);
    }
}

size_t count_infinite_effects(const lca_model *model) {
    size_t count = 0;
    for (size_t j = 0; j < model->items; j++)
        for (size_t k = 1; model->item[j].kind == ITEM_ORDINAL && k < model->classes; k++)
            count += !overlaps_first_class(model->probability[j], k);
    return count;
}

void add_item_parameters(lca_table *table, const lca_model *model, size_t j,
                         const standard_errors *errors) {
    if (model->item[j].kind == ITEM_CONTINUOUS)
        add_variances(table, model, j, item_part(errors, j));
    else if (model->item[j].kind == ITEM_ORDINAL)
        add_effects(table, model, j, item_part(errors, j));
}
