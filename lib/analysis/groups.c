/* Three nested models: pooled; invariant, with shares by group; and free, with everything by group.
 */
#include "analysis/groups.h"

#include "analysis/measurement_report.h"
#include "base/limits.h"
#include "measure/effective.h"
#include "measure/fit_statistics.h"
#include "numeric/assignment.h"
#include "numeric/distribution.h"

enum { POOLED, INVARIANT, FREE, MODELS };
static const char *const MODEL_NAMES[MODELS] = {"pooled", "invariant", "free"};

static const double TEST_LEVEL = 0.05;

/* With fewer people of a class in a group, the test of invariance rejects too often. */
enum { FEW_IN_CLASS = 30 };

typedef struct model_sum {
    double loglik, parameters;
    double coordinates, design_trace; /* the trace of the inverse information times B */
    bool unsound;
} model_sum;

typedef struct comparison {
    const lca_options *options;
    lca_result *result;
    factor groups;
    double people[MOST_LEVELS];
    double weight[MOST_LEVELS], effect[MOST_LEVELS]; /* the weighting effect */
    double units[MOST_LEVELS];                       /* effective clusters, or else people */
    double smallest_class[MOST_LEVELS];              /* in effective people */
    model_sum sum[MODELS];
} comparison;

static lca_status add_to_sum(lca_context *ctx, const measurement *me, model_sum *sum) {
    sum->loglik += me->loglik;
    sum->parameters += (double)measurement_free_parameters(me);
    sum->unsound |=
        me->model->unidentified > 0 || !me->model->record.converged || me->model->record.collapsed;
    if (!has_design(&me->rows))
        return LCA_OK;
    SCRATCH(scratch);
    uncertainty u;
    double trace = 0;
    TRY(uncertainty_create(ctx, &scratch, me, &u));
    TRY(uncertainty_design_trace(ctx, &me->rows, &u, &trace));
    sum->coordinates += (double)u.at.count;
    sum->design_trace += trace;
    return LCA_OK;
}

static lca_status search_from(lca_context *ctx, const comparison *c, const lca_model *start,
                              measurement *me) {
    SCRATCH(scratch);
    search_plan plan = search_plan_of(c->options);
    TRY(matrix_create(ctx, &scratch, 1, me->m.parameters, &plan.given));
    model_to_parameters(start, &me->m, plan.given.at);
    return measurement_search(ctx, me, plan);
}

/* A lower maximum of the smaller model in a test would pass for a difference between the groups. */
static lca_status search_on(lca_context *ctx, const comparison *c, size_t which, measurement *me) {
    bool doubtful = false;
    TRY(measurement_search_on(ctx, me, search_plan_of(c->options), &doubtful));
    if (doubtful)
        result_warn(c->result, "not-replicated",
                    "The best fit of the %s model was not replicated, so the tests between the "
                    "groups may be off. Use more starts, or fewer classes.",
                    MODEL_NAMES[which]);
    return LCA_OK;
}

/* The rows of one group, or with NO_LEVEL those of any. They keep their weights, so that
 * log-likelihoods add up. */
static lca_status select_rows(lca_context *ctx, arena *memory, const sample *from,
                              const factor *groups, size_t group, sample *out) {
    TRY(sample_copy(ctx, memory, from, out));
    out->size = 0;
    for (size_t row = 0; row < out->rows; row++) {
        const size_t level = factor_level(groups, row);
        if (group == NO_LEVEL ? level == NO_LEVEL : level != group)
            sample_leave_out(out, row, NO_GROUP);
        out->size += out->weight[row] > 0 ? sample_frequency(out, row) : 0;
    }
    return LCA_OK;
}

static double class_distance(const lca_model *a, size_t k, const lca_model *b, size_t l) {
    double distance = 0;
    for (size_t j = 0; j < a->items; j++) {
        for (size_t r = 0; r < a->item[j].levels; r++)
            distance +=
                pow(sqrt(AT(a->probability[j], r, k)) - sqrt(AT(b->probability[j], r, l)), 2);
        if (a->item[j].kind == ITEM_CONTINUOUS)
            distance -= 2 * expm1(-pow(model_means(a, j)[k] - model_means(b, j)[l], 2) /
                                  (4 * (model_variances(a, j)[k] + model_variances(b, j)[l])));
    }
    return distance;
}

/* Class order[k] of `model` is the one that stands for class k of `target`. */
static lca_status match_classes(lca_context *ctx, const lca_model *target, const lca_model *model,
                                size_t *order) {
    SCRATCH(scratch);
    matrix distance;
    TRY(matrix_create(ctx, &scratch, model->classes, model->classes, &distance));
    for (size_t k = 0; k < model->classes; k++)
        for (size_t l = 0; l < model->classes; l++)
            AT(distance, k, l) = class_distance(target, k, model, l);
    cheapest_assignment(distance, order);
    return LCA_OK;
}

/* `me` is one group's, or with NO_LEVEL that of them all; `model` has its items. */
static lca_status add_tables(lca_context *ctx, const comparison *c, const measurement *me,
                             const lca_model *model, size_t group) {
    static const char *const tables[] = {"group_shares", "group_profiles", "group_means", NULL};
    if (!wants_any(c->options, tables, true))
        return LCA_OK;
    SCRATCH(scratch);
    RELEASED lca_result *notes = NULL;
    standard_errors errors;
    TRY(result_create(ctx, &notes));
    TRY(standard_errors_create(ctx, &scratch, me, c->options, wants_any(c->options, tables, false),
                               notes, &errors));
    TRY(result_status(ctx, notes));
    const bool all = group == NO_LEVEL;
    const char *key[] = {MODEL_NAMES[all ? INVARIANT : FREE], all ? NULL : c->groups.label[group]};
    if (errors.of.singular)
        result_warn(c->result, "not-identified",
                    "The %s model is not identified by the data of %s, and has no standard errors "
                    "there. The tests between the groups are then only rough.",
                    key[0], all ? "the groups" : key[1]);
    lca_table *shares =
        result_table(c->result, "group_shares", "model:t,group:t,n,class:i,share,se,lower,upper");
    for (size_t set = 0; set < (all ? c->groups.levels : 1); set++)
        for (size_t k = 0; k < model->classes; k++) {
            const size_t g = all ? set : group;
            table_text(shares, key[0]);
            table_text(shares, c->groups.label[g]);
            table_numbers(shares, (const double[]){c->people[g], (double)k + 1}, 2);
            add_share_estimate(shares, &errors, set, k, AT(me->d.table, set, k));
        }
    for (size_t j = 0; j < model->items; j++) {
        add_profiles(result_table(c->result, "group_profiles", "model:t,group:t," PROFILE_COLUMNS),
                     (text_list){key, 2}, model, j, &errors);
        add_means(result_table(c->result, "group_means", "model:t,group:t," MEAN_COLUMNS),
                  (text_list){key, 2}, model, j, &errors);
    }
    return LCA_OK;
}

static lca_status require_answers(lca_context *ctx, const comparison *c, const measurement *me,
                                  const double *x, size_t group) {
    SCRATCH(scratch);
    pass p;
    TRY(pass_at(ctx, &scratch, &me->m, x, &p));
    for (size_t j = 1; j < me->m.components; j++) {
        const component *part = &me->m.component[j];
        double answers = 0;
        for (size_t r = 0; r < (part->item->levels > 0 ? part->features : 1); r++)
            for (size_t k = 0; k < part->classes; k++)
                answers +=
                    AT(p.counts, part->first_feature + r, k) -
                    (me->m.prior > 0 ? AT(me->m.pseudo_counts, part->first_feature + r, k) : 0);
        if (answers < 1e-9)
            return FAIL(
                ctx, LCA_ERROR_DATA,
                "nobody in group '%.40s' of '%s' answered item '%s', so its invariance cannot "
                "be tested; leave out the item or the group",
                c->groups.label[group], c->groups.name, part->item->name);
    }
    return LCA_OK;
}

static lca_status weigh_group(lca_context *ctx, comparison *c, const measurement *me,
                              const lca_model *invariant, size_t group) {
    double share = 1;
    for (size_t k = 0; k < invariant->classes; k++)
        share = fmin(share, invariant->share[k]);
    c->weight[group] = me->m.size;
    c->effect[group] = weighting_effect(&me->rows);
    c->smallest_class[group] = share * c->weight[group] / c->effect[group];
    return effective_units(ctx, &me->rows, &c->units[group]);
}

static lca_status add_free_group(lca_context *ctx, comparison *c, const measurement *pooled,
                                 const measurement *invariant, const lca_model *items,
                                 size_t group) {
    SCRATCH(scratch);
    RELEASED lca_model *start = NULL;
    RELEASED lca_model *aligned = NULL;
    RELEASED measurement *me = NULL;
    sample rows;
    size_t order[MOST_CLASSES];
    TRY(select_rows(ctx, &scratch, &pooled->rows, &c->groups, group, &rows));
    TRY(model_from_density(ctx, &invariant->d, ROW(invariant->d.table, group), &start));
    TRY(measurement_vary(ctx, pooled, &rows, items->classes, &me));
    TRY(require_answers(ctx, c, me, pooled->d.x, group));
    TRY(weigh_group(ctx, c, me, start, group));
    TRY(search_from(ctx, c, start, me));
    if (items->classes > 1 && me->model->record.starts > 1 && me->model->record.replicated < 2)
        result_warn(c->result, "not-replicated",
                    "Only 1 start reached the best fit within the group '%s', so the test of "
                    "invariance may understate the differences. Use more starts.",
                    c->groups.label[group]);
    TRY(match_classes(ctx, items, me->model, order));
    TRY(model_pick_classes(ctx, me->model, order, items->classes, &aligned));
    TRY(model_finish(ctx, aligned));
    me->model = aligned;
    model_to_parameters(aligned, &me->m, me->d.x);
    density_set_all(&me->d, me->d.x);
    density_take_logs(&me->d);
    TRY(add_to_sum(ctx, me, &c->sum[FREE]));
    return add_tables(ctx, c, me, aligned, group);
}

/* Where groups were sampled at different rates, the contrasts between them have unequal design
 * effects. Gives the part of the degrees of freedom that is left (Satterthwaite), from the first
 * two moments of the eigenvalues of diag(effect) (I - 1 share'). */
static double evenness(const comparison *c) {
    double total = 0, mean = 0, mean_square = 0, sum = 0, squares = 0;
    for (size_t g = 0; g < c->groups.levels; g++)
        total += c->weight[g];
    for (size_t g = 0; g < c->groups.levels; g++) {
        const double effect = c->effect[g], share = c->weight[g] / total;
        mean += share * effect;
        mean_square += share * effect * effect;
        sum += effect;
        squares += effect * effect;
    }
    const double first = sum - mean, second = squares - 2 * mean_square + mean * mean;
    const double part = first * first / second / (double)(c->groups.levels - 1);
    return c->groups.levels > 2 && part > 0 && part < 1 - 1e-9 ? part : 1;
}

/* Under a sampling design the ratio is divided by the mean design effect of the added parameters
 * (Rao and Scott's first-order correction). Gives the p-value. */
static double add_test(const comparison *c, const char *name, size_t larger, bool scaled) {
    const model_sum *wide = &c->sum[larger], *held = &c->sum[larger - 1];
    const double df = wide->parameters - held->parameters;
    const double scale =
        scaled ? (wide->design_trace - held->design_trace) / (wide->coordinates - held->coordinates)
               : 1;
    const bool valid = scale > 0 && isfinite(scale) && !wide->unsound && !held->unsound;
    const double statistic = valid ? fmax(0, 2 * (wide->loglik - held->loglik)) / scale : NAN;
    const double part = evenness(c);
    const double p = df > 0 ? chi_square_above(part * statistic, part * df) : NAN;
    lca_table *table = result_table(c->result, "tests", "test:t,statistic,df:i,p,scale");
    table_text(table, name);
    table_numbers(table, (const double[]){statistic, df, p, valid ? scale : NAN}, 4);
    if (!valid && df > 0)
        result_warn(c->result, "no-test",
                    "There is no test of %s: one of its models is not identified or did not "
                    "converge, or the design effect could not be estimated.",
                    name);
    return p;
}

/* A large sample rejects over trifles, so the message says whether BIC agrees. */
static void warn_not_invariant(const comparison *c, bool bic_agrees) {
    result_warn(c->result, "not-invariant",
                "The test rejects that the classes are the same in all groups of '%s'%s. The "
                "groups' class shares are then not of the same classes; compare the table "
                "group_profiles between the groups.",
                c->groups.name, bic_agrees ? ", and so does BIC" : ", though BIC does not");
}

static size_t least_of(const comparison *c, const double *by_group) {
    size_t least = 0;
    for (size_t g = 1; g < c->groups.levels; g++)
        least = by_group[g] < by_group[least] ? g : least;
    return least;
}

static void warn_of_small_groups(const comparison *c, const sample *rows, bool rejected) {
    const size_t small = least_of(c, c->units), sparse = least_of(c, c->smallest_class);
    if (c->units[small] < HANDFUL - 1e-6)
        result_warn(
            c->result, "few-units",
            "The group '%s' has an effective size of only %.1f %s, so its intervals and the "
            "tests between the groups are unreliable.",
            c->groups.label[small], c->units[small], rows->cluster != NULL ? "clusters" : "people");
    else if (rejected && c->smallest_class[sparse] < FEW_IN_CLASS)
        result_warn(c->result, "few-units",
                    "A class has an effective size of only %.0f people in the group '%s'. The test "
                    "of invariance then rejects too often, the more so with many groups.",
                    c->smallest_class[sparse], c->groups.label[sparse]);
}

static void add_comparison(const comparison *c, const sample *rows) {
    double bic[MODELS];
    lca_table *table =
        result_table(c->result, "group_fit", "model:t,n,parameters:i,loglik," CRITERION_COLUMNS);
    for (size_t i = 0; i < MODELS; i++) {
        double criteria[CRITERIA];
        information_criteria(c->sum[i].loglik, c->sum[i].parameters, rows->size, criteria);
        bic[i] = criteria[BIC];
        table_text(table, MODEL_NAMES[i]);
        table_numbers(table, (const double[]){rows->size, c->sum[i].parameters, c->sum[i].loglik},
                      3);
        table_numbers(table, criteria, CRITERIA);
    }
    add_test(c, "equal shares", INVARIANT, has_design(rows));
    const bool rejected = add_test(c, "invariance", FREE, has_design(rows)) < TEST_LEVEL;
    if (rejected)
        warn_not_invariant(c, bic[FREE] < bic[INVARIANT]);
    warn_of_small_groups(c, rows, rejected);
    result_setting(c->result, "group", "%s", c->groups.name);
    if (has_design(rows))
        result_note(c->result, "design-tests",
                    "With sampling weights or clusters, the likelihood ratios between groups are "
                    "divided by their design effects.");
}

static lca_status compare(lca_context *ctx, comparison *c, const measurement *pooled) {
    RELEASED measurement *invariant = NULL;
    RELEASED lca_model *items = NULL;
    for (size_t row = 0; row < pooled->rows.rows; row++)
        if (pooled->rows.weight[row] > 0)
            c->people[factor_level(&c->groups, row)] += sample_frequency(&pooled->rows, row);
    TRY(measurement_by_group(ctx, pooled, &c->groups, &invariant));
    TRY(search_on(ctx, c, INVARIANT, invariant));
    TRY(model_from_density(ctx, &invariant->d, pooled->model->share, &items));
    items->record = pooled->model->record;
    TRY(model_finish(ctx, items));
    TRY(add_to_sum(ctx, pooled, &c->sum[POOLED]));
    TRY(add_to_sum(ctx, invariant, &c->sum[INVARIANT]));
    TRY(add_tables(ctx, c, invariant, items, NO_LEVEL));
    for (size_t group = 0; group < c->groups.levels; group++)
        TRY(add_free_group(ctx, c, pooled, invariant, items, group));
    add_comparison(c, &pooled->rows);
    return LCA_OK;
}

/* The pooled model is fitted again, its classes in the same order, without rows that lack a group.
 */
lca_status report_groups(lca_context *ctx, const measurement *me, const lca_options *options,
                         lca_result *result) {
    SCRATCH(scratch);
    comparison c = {.options = options, .result = result};
    const char *name = option_text(options, OPTION_GROUP);
    TRY(factor_read(ctx, &scratch, sample_source(&me->rows), name, "group", &c.groups));
    TRY(factor_check_categorical(ctx, &c.groups, me->rows.size, "group"));
    for (size_t j = 0; j < me->items.count; j++)
        if (text_same(me->items.item[j].name, c.groups.name))
            return FAIL(ctx, LCA_ERROR_ARGUMENT, "'%s' cannot be both an item and the group", name);
    if (!c.groups.has_missing)
        return compare(ctx, &c, me);

    RELEASED measurement *pooled = NULL;
    sample rows;
    TRY(select_rows(ctx, &scratch, &me->rows, &c.groups, NO_LEVEL, &rows));
    TRY(measurement_refit(ctx, me, &rows, &pooled));
    TRY(search_on(ctx, &c, POOLED, pooled));
    result_note(result, "rows-left-out",
                "The groups are compared without the %.0f people whose '%s' is missing.",
                me->rows.size - rows.size, name);
    return compare(ctx, &c, pooled);
}
