#include "measure/standard_errors.h"

#include "measure/effective.h"
#include "measure/fit_statistics.h"
#include "measure/model_tables.h"
#include "numeric/distribution.h"

enum { MOST_UNASKED_PARAMETERS = 4000, FEW_CLUSTERS = 30 };
enum { FEW_EFFECTIVE_CLUSTERS = 20, FEW_EFFECTIVE_PEOPLE = 50 };

static lca_status choose_kind(lca_context *ctx, const measurement *me, const lca_options *options,
                              lca_result *notes, bool *robust, double *critical) {
    const double confidence = option_number(options, OPTION_CONFIDENCE);
    size_t clusters = 0;
    TRY(count_clusters(ctx, &me->rows, &clusters));
    double units = 0;
    TRY(effective_units(ctx, &me->rows, &units));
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
    else if (clustered && units < FEW_EFFECTIVE_CLUSTERS)
        result_warn(
            notes, "few-units",
            "A few of the %zu clusters carry most of the weight, so they count as only %.0f "
            "equal ones, and robust standard errors are likely too small.",
            clusters, units);
    else if (!clustered && me->rows.sampled && units < FEW_EFFECTIVE_PEOPLE)
        result_warn(notes, "few-units",
                    "The sampling weights leave an effective size of only %.0f, so standard errors "
                    "are likely too small.",
                    units);
    return LCA_OK;
}

static void warn_of_tiny_class(const measurement *me, const standard_errors *errors,
                               lca_result *notes) {
    for (size_t k = 0; k < me->m.classes; k++) {
        const double people = measurement_share(me, k) * me->m.size / errors->class_effect[k];
        if (people < HANDFUL) {
            result_warn(notes, "few-units",
                        "Class %zu has an effective size of only %.1f people, too few for its "
                        "robust standard errors to be reliable.",
                        k + 1, people);
            return;
        }
    }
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
    TRY(choose_kind(ctx, me, options, notes, &out->robust, &out->critical));
    TRY(uncertainty_create(ctx, memory, me, &out->of));
    if (out->of.singular) {
        result_warn(notes, "not-identified",
                    "The %zu-class model is not identified by these data: its information matrix "
                    "is singular, so other estimates fit about as well, and there are no standard "
                    "errors. Use fewer classes, or the option prior.",
                    me->m.classes);
        return LCA_OK;
    }
    out->sampled = me->rows.sampled;
    ALLOCATE(ctx, memory, out->class_effect, me->m.classes);
    ALLOCATE(ctx, memory, out->group_effect, me->groups != NULL ? me->groups->levels : 1);
    TRY(weighting_effects(ctx, me, &out->of.at.d, out->class_effect, out->group_effect));
    TRY(uncertainty_find_covariance(ctx, memory, NULL, &out->of));
    if (out->robust) {
        out->observed = out->of.covariance;
        TRY(uncertainty_find_covariance(ctx, memory, &me->rows, &out->of));
        warn_of_tiny_class(me, out, notes);
    }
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

/* The people behind an estimate: their weight, and how many equal ones they are worth. */
typedef struct support {
    double size, effective;
} support;

/* Those of class k who answered the item. */
static support class_answers(part p, size_t k) {
    if (p.c == NULL)
        return (support){0, 0};
    const size_t features = p.c->item->levels > 0 ? p.c->features : 1;
    double size = 0;
    for (size_t r = 0; r < features; r++)
        size += AT(p.at->counts, p.c->first_feature + r, k);
    return (support){size, size / p.errors->class_effect[k]};
}

static double variance_along(matrix covariance, const double *gradient) {
    double variance = 0;
    for (size_t i = 0; i < covariance.rows; i++)
        if (gradient[i] != 0)
            variance += gradient[i] * dot(ROW(covariance, i), gradient, covariance.rows);
    return variance < 0 ? 0 : variance;
}

/* A handful of people who happen to agree make the sandwich far too small, so there the observed
 * information sets a floor. */
static double take_error(part p, support from) {
    if (p.c == NULL)
        return NAN;
    const size_t index = (size_t)(p.c - p.at->d.m->component);
    const matrix own = p.errors->of.covariance[index];
    double *gradient = p.errors->gradient + p.at->first[index];
    double variance = variance_along(own, gradient);
    if (p.errors->robust && from.effective < HANDFUL && from.effective > 0)
        variance = fmax(variance, variance_along(p.errors->observed[index], gradient) * from.size /
                                      from.effective);
    matrix_zero(matrix_of(gradient, 1, own.rows));
    return sqrt(variance);
}

/* Wilson's interval, for a variance with two parts: that of a proportion among `size` people, which
 * changes with the true value, and a constant rest that comes from not knowing their classes. So it
 * keeps a width at 0 and 1, and does not span everything next to them, as a logit interval does. */
static void add_probability(lca_table *table, part of, double p, support from) {
    const double se = take_error(of, from);
    const bool inside = fmin(p, 1 - p) > 10 * BOUNDARY_PROBABILITY;
    double size = inside ? from.size : from.effective;
    if (se * se * size < p * (1 - p) && inside)
        size = p * (1 - p) / (se * se + 1e-300);
    size = fmax(size, 1e-9);
    const double z2 = of.errors->critical * of.errors->critical, pull = z2 / size;
    const double rest = fmax(0, se * se - p * (1 - p) / size);
    const double centre = (p + pull / 2) / (1 + pull);
    const double reach = sqrt(fmax(0, centre * centre - (p * p - z2 * rest) / (1 + pull)));
    /* The sandwich cannot see a rare answer that no heavy person happened to give, so the interval
     * leaves as much room as a count of 0 would. An ordinal item learns from the other classes. */
    const bool blind = of.c != NULL && of.errors->robust &&
                       (of.errors->sampled || of.c->family != &ordinal_family);
    const double unseen = blind ? z2 / (from.effective + z2) : 0;
    const double lower = fmin(p * (1 - unseen), fmax(0, centre - reach));
    const double upper = fmax(p + (1 - p) * unseen, fmin(1, centre + reach));
    table_numbers(table, (const double[]){p, se, isnan(se) ? NAN : lower, isnan(se) ? NAN : upper},
                  4);
}

void add_share_estimate(lca_table *table, const standard_errors *errors, size_t group, size_t k,
                        double share) {
    const part p = part_of(errors, 0);
    lean_on(p, group, k, share);
    const double size = p.c == NULL ? 0 : p.c->classes == 1 ? INFINITY : p.at->d.m->totals[group];
    add_probability(table, p, share,
                    (support){size, p.c == NULL ? 0 : size / errors->group_effect[group]});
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
            add_probability(table, p, probability, class_answers(p, k));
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
    const double se = take_error(p, class_answers(p, k));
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
                reach = fmax(reach, step * z2 / (class_answers(p, k).effective + z2));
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
        const double of_log =
            take_error(p, it->own_variances ? class_answers(p, k) : (support){INFINITY, INFINITY});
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
        const support first = class_answers(p, 0), own = class_answers(p, k);
        const double error = take_error(p, first.effective < own.effective ? first : own);
        const double estimate = finite ? effect[k] - effect[0] : NAN;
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
