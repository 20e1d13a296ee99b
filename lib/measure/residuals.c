/* Each pair is judged among those who answered both, with their own class sizes and margins, so
 * that gaps which depend on answers, and covariates of the classes, raise no false alarm. */
#include "measure/residuals.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/size.h"
#include "measure/effective.h"
#include "measure/pair_tables.h"
#include "measure/pass.h"
#include "numeric/distribution.h"

enum { MOST_UNASKED_SUMS = 4000000, NAMED_PAIRS = 3 };

/* For categorical pairs, two-way tables of the posteriors. For each continuous item, by feature,
 * the posteriors of those who answered it and then those times its standard score in the class. */
typedef struct pair_sums {
    const density *d;
    const component *items;
    size_t count;
    size_t *place; /* per item: its pattern column, or its number among the continuous */
    pair_tables tables;
    matrix cross;
    matrix answers;  /* by feature and class: the posteriors of all who gave that answer */
    matrix expected; /* room for one pair's probabilities, by feature and class */
} pair_sums;

static bool is_continuous(const component *c) {
    return c->item->kind == ITEM_CONTINUOUS;
}

typedef struct normal {
    double mean, sd;
} normal;

/* In standard units, from the coefficients of y and y^2 in the log density. */
static normal normal_of(const density *d, const component *c, size_t k) {
    const double variance = -0.5 / AT(d->table, c->first_feature + 2, k);
    return (normal){AT(d->table, c->first_feature + 1, k) * variance, sqrt(variance)};
}

static void fill_cross(const pair_sums *s, const tile *t, matrix weight, matrix cross) {
    const size_t classes = s->d->m->classes;
    matrix_zero(cross);
    for (size_t j = 0; j < s->count; j++)
        for (size_t k = 0; is_continuous(&s->items[j]) && k < classes; k++) {
            const normal in_class = normal_of(s->d, &s->items[j], k);
            for (size_t i = 0; i < t->rows; i++) {
                const double y = AT(t->values, i, s->items[j].first_value);
                double *cell = &AT(cross, i, 2 * (s->place[j] * classes + k));
                cell[0] = isnan(y) ? 0 : AT(weight, i, k);
                cell[1] = isnan(y) ? 0 : AT(weight, i, k) * (y - in_class.mean) / in_class.sd;
            }
        }
}

static lca_status sum_cross(lca_context *ctx, void *shared, size_t first, size_t end,
                            double *sums) {
    const pair_sums *s = shared;
    const mixture *m = s->d->m;
    SCRATCH(scratch);
    tile *t = NULL;
    matrix weight, cross;
    feature_sums by_feature = {.of_feature = matrix_of(sums, s->cross.rows, s->cross.columns)};
    TRY(tile_create(ctx, &scratch, m, end - first, &t));
    TRY(mixture_create_table(ctx, &scratch, m, TILE_ROWS, &weight));
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, s->cross.columns, &cross));
    TRY(matrix_create(ctx, &scratch, m->data.states, s->cross.columns, &by_feature.of_state));
    for (; first < end; first += TILE_ROWS) {
        weigh_patterns(t, s->d, first, end, weight);
        fill_cross(s, t, weight, cross);
        feature_sums_add(by_feature, m, t, cross);
        TRY(checkpoint(ctx));
    }
    feature_sums_finish(by_feature, m);
    return LCA_OK;
}

static lca_status weigh_by_posterior(lca_context *ctx, const void *state, size_t first,
                                     matrix weights) {
    const density *d = state;
    SCRATCH(scratch);
    tile *t = NULL;
    TRY(tile_create(ctx, &scratch, d->m, weights.rows, &t));
    tile_load_range(t, d, first, first + weights.rows);
    for (size_t i = 0; i < t->rows; i++)
        for (size_t k = 0; k < d->m->classes; k++)
            AT(weights, i, k) = d->m->data.weight[first + i] * AT(t->joint, i, k);
    return LCA_OK;
}

static pair_request tables_of(const density *d) {
    const patterns *p = &d->m->data;
    return (pair_request){p, p->columns, d->m->classes, weigh_by_posterior, d};
}

/* Leaves the sums themselves for later. */
static lca_status lay_out(lca_context *ctx, arena *memory, const density *d, pair_sums *s) {
    const mixture *m = d->m;
    const size_t first = mixture_first_item(m);
    *s = (pair_sums){.d = d, .items = m->component + first, .count = m->components - first};
    ALLOCATE(ctx, memory, s->place, s->count);
    size_t continuous = 0, before = m->data.columns;
    for (size_t j = s->count; j-- > 0;)
        s->place[j] = is_continuous(&s->items[j]) ? continuous++ : --before;
    s->cross = matrix_of(NULL, m->features, round_up(2 * continuous * m->classes, 4));
    return LCA_OK;
}

static lca_status count_answers(lca_context *ctx, arena *memory, pair_sums *s) {
    const mixture *m = s->d->m;
    pass p;
    TRY(pass_at(ctx, memory, m, s->d->x, &p));
    s->answers = p.counts;
    for (size_t f = 0; f < m->pseudo_counts.rows; f++)
        add_scaled(ROW(s->answers, f), -1, ROW(m->pseudo_counts, f), m->classes);
    return mixture_create_table(ctx, memory, m, m->features, &s->expected);
}

static lca_status sum_pairs(lca_context *ctx, arena *memory, pair_sums *s) {
    TRY(count_answers(ctx, memory, s));
    const size_t cross_size = s->cross.rows * s->cross.columns;
    ALLOCATE(ctx, memory, s->cross.at, cross_size);
    if (cross_size > 0)
        TRY(parallel_sum(ctx, s->d->m->data.count, cross_size, sum_cross, s, s->cross.at));
    return pair_tables_create(ctx, memory, tables_of(s->d), &s->tables);
}

typedef struct residual {
    size_t one, other;
    double size, statistic, df;
} residual;

static double pearson_term(double excess, double expected) {
    return expected > 1e-9 ? excess * excess / expected : 0;
}

/* Turns the column's rows of `expected` from the answers of those who gave both into the
 * probabilities among them: the model's, times the part of each answer that the gaps have left. */
static void allow_for_gaps(const pair_sums *s, const pattern_column *answers) {
    const size_t first = answers->first_feature, end = first + answers->levels;
    for (size_t k = 0; k < s->d->m->classes; k++) {
        double total = 0;
        for (size_t f = first; f < end; f++) {
            const double left =
                (AT(s->expected, f, k) + 1e-9) / (fmax(AT(s->answers, f, k), 0) + 1e-9);
            total += AT(s->expected, f, k) = AT(s->d->table, f, k) * left;
        }
        for (size_t f = first; f < end; f++)
            AT(s->expected, f, k) /= total;
    }
}

/* Pearson's statistic of the two-way table. */
static void judge_categories(const pair_sums *s, residual *out) {
    const mixture *m = s->d->m;
    const size_t a = s->place[out->other], b = s->place[out->one];
    const pattern_column *down = &m->data.column[a], *across = &m->data.column[b];
    double size[MOST_CLASSES] = {0};
    const matrix of_down = matrix_rows(s->expected, down->first_feature, down->levels);
    const matrix of_across = matrix_rows(s->expected, across->first_feature, across->levels);
    matrix_zero(of_down);
    matrix_zero(of_across);
    for (size_t r = 0; r < down->levels; r++)
        for (size_t c = 0; c < across->levels; c++) {
            const double *cell =
                pair_cell(&s->tables, down->first_feature + r, across->first_feature + c);
            add_scaled(size, 1, cell, m->classes);
            add_scaled(ROW(of_down, r), 1, cell, m->classes);
            add_scaled(ROW(of_across, c), 1, cell, m->classes);
        }
    allow_for_gaps(s, down);
    allow_for_gaps(s, across);
    for (size_t r = 0; r < down->levels; r++)
        for (size_t c = 0; c < across->levels; c++) {
            const double *cell =
                pair_cell(&s->tables, down->first_feature + r, across->first_feature + c);
            double observed = 0, expected = 0;
            for (size_t k = 0; k < m->classes; k++) {
                observed += cell[k];
                expected += size[k] * AT(of_down, r, k) * AT(of_across, c, k);
            }
            out->size += observed;
            out->statistic += pearson_term(observed - expected, expected);
        }
    out->df = (double)((down->levels - 1) * (across->levels - 1));
}

/* The posteriors and the standard scores of continuous item j in class k, summed by a feature. */
static const double *cross_cell(const pair_sums *s, size_t feature, size_t j, size_t k) {
    return &AT(s->cross, feature, 2 * (s->place[j] * s->d->m->classes + k));
}

/* Whether the standard scores of the continuous item differ between the levels of the other. */
static void judge_mixed(const pair_sums *s, const component *c, size_t continuous, residual *out) {
    double excess[MOST_LEVELS] = {0}, expected[MOST_LEVELS] = {0};
    for (size_t k = 0; k < c->classes; k++) {
        double total[2] = {0, 0};
        for (size_t r = 0; r < c->features; r++)
            add_scaled(total, 1, cross_cell(s, c->first_feature + r, continuous, k), 2);
        for (size_t r = 0; r < c->features; r++) {
            const double probability = AT(s->d->table, c->first_feature + r, k);
            expected[r] += total[0] * probability;
            excess[r] +=
                cross_cell(s, c->first_feature + r, continuous, k)[1] - total[1] * probability;
        }
        out->size += total[0];
    }
    for (size_t r = 0; r < c->features; r++)
        out->statistic += pearson_term(excess[r], expected[r]);
    out->df = (double)c->features - 1;
}

/* n times the square of the correlation within classes. */
static void judge_measures(const pair_sums *s, residual *out) {
    const component *c = &s->items[out->one];
    double products = 0;
    for (size_t k = 0; k < c->classes; k++) {
        const normal in_class = normal_of(s->d, c, k);
        const double *answered = cross_cell(s, c->first_feature, out->other, k);
        const double *times_y = cross_cell(s, c->first_feature + 1, out->other, k);
        out->size += answered[0];
        products += (times_y[1] - in_class.mean * answered[1]) / in_class.sd;
    }
    out->statistic = pearson_term(products, out->size);
    out->df = 1;
}

static residual judge_pair(const pair_sums *s, size_t one, size_t other) {
    residual found = {.one = one, .other = other};
    const component *a = &s->items[one], *b = &s->items[other];
    if (is_continuous(a) && is_continuous(b))
        judge_measures(s, &found);
    else if (is_continuous(a) || is_continuous(b))
        judge_mixed(s, is_continuous(a) ? b : a, is_continuous(a) ? one : other, &found);
    else
        judge_categories(s, &found);
    if (found.size == 0)
        found.statistic = NAN;
    if (fabs(found.size - round(found.size)) < 1e-11 * found.size)
        found.size = round(found.size);
    return found;
}

static void rank_pair(residual worst[NAMED_PAIRS], size_t count, residual found) {
    size_t at = size_min(count, NAMED_PAIRS);
    for (; at > 0 && worst[at - 1].statistic / worst[at - 1].df < found.statistic / found.df; at--)
        if (at < NAMED_PAIRS)
            worst[at] = worst[at - 1];
    if (at < NAMED_PAIRS)
        worst[at] = found;
}

static lca_status name_worst(lca_context *ctx, const pair_sums *s, const residual *worst,
                             size_t count, lca_result *result) {
    TEXT(names);
    for (size_t i = 0; i < count && i < NAMED_PAIRS; i++)
        text_printf(&names, "%s'%s' with '%s' (%.1f)", i > 0 ? ", " : "",
                    s->items[worst[i].one].item->name, s->items[worst[i].other].item->name,
                    worst[i].statistic / worst[i].df);
    if (names.failed)
        return OUT_OF_MEMORY(ctx);
    result_note(result, "local-dependence",
                "The %zu-class model leaves %zu of %zu pairs of items clearly related. The largest "
                "bivariate %s %s. More classes, or combining such items, may fit better.",
                s->d->m->classes, count, s->count * (s->count - 1) / 2,
                count > 1 ? "residuals are" : "residual is", names.chars);
    return LCA_OK;
}

lca_status report_residuals(lca_context *ctx, const measurement *me, bool named,
                            lca_result *result) {
    SCRATCH(scratch);
    pair_sums s;
    TRY(lay_out(ctx, &scratch, &me->d, &s));
    const size_t sums = pair_tables_size(tables_of(&me->d)) + s.cross.rows * s.cross.columns;
    if (!named && sums > MOST_UNASKED_SUMS) {
        result_note(result, "table-skipped",
                    "Bivariate residuals for %zu items would take long, and were skipped. Name the "
                    "table residuals to get them.",
                    s.count);
        return LCA_OK;
    }
    if (sums > MOST_SUMS)
        return FAIL(ctx, LCA_ERROR_LIMIT,
                    "bivariate residuals for %zu items need %zu sums, past the limit of %d",
                    s.count, sums, MOST_SUMS);
    TRY(sum_pairs(ctx, &scratch, &s));

    lca_table *table =
        result_table(result, "residuals", "item:t,versus:t,n,statistic,df:i,residual");
    const double inflation = weighting_effect(&me->rows);
    const double level = 0.05 / ((double)s.count * (double)(s.count - 1) / 2);
    residual worst[NAMED_PAIRS];
    size_t clear = 0;
    for (size_t one = 0; one < s.count; one++) {
        for (size_t other = one + 1; other < s.count; other++) {
            residual found = judge_pair(&s, one, other);
            found.statistic /= inflation;
            table_text(table, s.items[one].item->name);
            table_text(table, s.items[other].item->name);
            table_numbers(
                table,
                (const double[]){found.size, found.statistic, found.df, found.statistic / found.df},
                4);
            if (found.statistic > found.df && chi_square_above(found.statistic, found.df) < level)
                rank_pair(worst, clear++, found);
        }
        TRY(checkpoint(ctx));
    }
    return clear > 0 && me->m.classes > 1 ? name_worst(ctx, &s, worst, clear, result) : LCA_OK;
}
