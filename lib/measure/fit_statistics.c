#include "measure/fit_statistics.h"

#include "base/parallel.h"
#include "numeric/vector.h"
#include <string.h>

/* The entropy of the whole table of answers is summed over at most this many cells. */
enum { MOST_ENUMERATED_CELLS = 100000 };
#define LARGEST_EXACT_COUNT 9007199254740992.0

const char *criterion_name(criterion which) {
    static const char *const names[CRITERIA] = {"AIC",  "AIC3", "AICc", "AICu", "BIC",
                                                "aBIC", "cAIC", "HQ",   "HT"};
    return names[which];
}

/* Zhang et al. 2018, Table 1. */
void information_criteria(double loglik, double parameters, double size, double out[CRITERIA]) {
    const double deviance = -2 * loglik, p = parameters, spare = size - p - 1;
    out[AIC] = deviance + 2 * p;
    out[AIC3] = deviance + 3 * p;
    out[AICC] = spare > 0 ? out[AIC] + 2 * p * (p + 1) / spare : NAN;
    out[AICU] = spare > 0 ? out[AICC] + size * log(size / spare) : NAN;
    out[BIC] = deviance + p * log(size);
    out[ABIC] = deviance + p * log((size + 2) / 24);
    out[CAIC] = out[BIC] + p;
    out[HQ] = size > 1 ? deviance + 2 * p * log(log(size)) : NAN;
    out[HT] = spare > 1 ? out[AIC] + 2 * (p + 1) * (p + 2) / (spare - 1) : NAN;
}

size_t measurement_free_parameters(const measurement *me) {
    const mixture *m = &me->m;
    size_t count = 0;
    for (const component *c = m->component; c < m->component + m->components; c++) {
        if (c->item != NULL)
            count += me->external ? 0 : item_free_parameters(c->item, m->classes);
        else if (is_regression(c))
            count += c->parameters;
        else
            for (size_t group = 0; group < c->features; group++)
                count += m->totals[c->first_feature + group] > 0 ? m->classes - 1 : 0;
    }
    return count;
}

double measurement_share(const measurement *me, size_t k) {
    return me->external ? AT(me->d.table, 0, k) : me->model->share[k];
}

/* NaN unless the model is one for a single table of categorical answers. */
static double count_cells(const mixture *m) {
    if (m->data.values.columns > 0 || m->data.column[0].levels > 1)
        return NAN;
    double cells = 1;
    for (size_t j = 0; j < m->data.columns; j++)
        cells *= (double)m->data.column[j].levels;
    return cells;
}

static bool has_gaps(const mixture *m) {
    for (size_t j = 0; j < m->data.columns; j++)
        if (m->data.column[j].radix > m->data.column[j].levels)
            return true;
    return false;
}

/* Pearson's statistic is the sum of observed^2 / expected, less N, so empty cells need no visit. */
enum { SUM_G2, SUM_X2, TABLE_SUMS };

static lca_status sum_cells(lca_context *ctx, void *shared, size_t first, size_t end,
                            double *sums) {
    const density *d = shared;
    SCRATCH(scratch);
    tile *t = NULL;
    TRY(tile_create(ctx, &scratch, d->m, end - first, &t));
    for (; first < end; first += TILE_ROWS) {
        tile_load_range(t, d, first, end);
        const double *observed = d->m->data.weight + first;
        double log_ratio[TILE_ROWS], ratio[TILE_ROWS];
        for (size_t i = 0; i < t->rows; i++)
            log_ratio[i] = observed[i] > 0 ? observed[i] / d->m->size : 1;
        vector_log(log_ratio, t->rows);
        tile_log_totals(t, ratio);
        for (size_t i = 0; i < t->rows; i++)
            ratio[i] = log_ratio[i] = observed[i] > 0 ? log_ratio[i] - ratio[i] : 0;
        vector_exp(ratio, t->rows);
        for (size_t i = 0; i < t->rows; i++) {
            sums[SUM_G2] += 2 * observed[i] * log_ratio[i];
            sums[SUM_X2] += observed[i] * (ratio[i] - 1);
        }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

/* Row j of `joint` has each class's probability of the answers before column j. */
static double *enumerate_cells(const density *d, size_t j, matrix joint, double *cell) {
    const pattern_column *answers = &d->m->data.column[j];
    for (size_t r = 0; r < answers->levels; r++) {
        const double *probability = ROW(d->table, answers->first_feature + r);
        if (j + 1 == joint.rows) {
            *cell++ = dot(ROW(joint, j), probability, joint.columns) + 1e-300;
            continue;
        }
        for (size_t k = 0; k < joint.columns; k++)
            AT(joint, j + 1, k) = AT(joint, j, k) * probability[k];
        cell = enumerate_cells(d, j + 1, joint, cell);
    }
    return cell;
}

static lca_status model_entropy(lca_context *ctx, const density *d, size_t cells, double *out) {
    SCRATCH(scratch);
    matrix joint;
    double *cell = NULL;
    ALLOCATE(ctx, &scratch, cell, 2 * cells);
    TRY(matrix_create(ctx, &scratch, d->m->data.columns, d->m->classes, &joint));
    for (size_t k = 0; k < joint.columns; k++)
        AT(joint, 0, k) = 1;
    double *logs = enumerate_cells(d, 0, joint, cell);
    memcpy(logs, cell, cells * sizeof *cell);
    vector_log(logs, cells);
    *out = -vector_dot(cell, logs, cells);
    return LCA_OK;
}

static lca_status add_table_fit(lca_context *ctx, const measurement *me, lca_table *table) {
    const double cells = count_cells(&me->m);
    double sums[TABLE_SUMS] = {NAN, NAN};
    if (!isnan(cells) && !has_gaps(&me->m))
        TRY(parallel_sum(ctx, me->m.data.count, TABLE_SUMS, sum_cells, (void *)&me->d, sums));
    const double parameters = (double)measurement_free_parameters(me);
    table_number(table, cells < LARGEST_EXACT_COUNT ? cells - 1 - parameters : NAN);
    for (size_t i = 0; i < TABLE_SUMS; i++)
        table_number(table, isfinite(sums[i]) ? fmax(sums[i], 0) : NAN);
    return LCA_OK;
}

static lca_status add_separation(lca_context *ctx, const measurement *me, lca_table *table) {
    const size_t classes = me->m.classes;
    const double cells = count_cells(&me->m);
    double doubt = 0, of_table = NAN, smallest = 1;
    if (me->external)
        TRY(posterior_entropy(ctx, &me->d, &doubt));
    else if (classes > 1)
        doubt = (1 - me->model->record.entropy) * me->m.size * log((double)classes);
    if (cells <= MOST_ENUMERATED_CELLS)
        TRY(model_entropy(ctx, &me->d, (size_t)cells, &of_table));
    for (size_t k = 0; k < classes; k++)
        smallest = fmin(smallest, measurement_share(me, k));
    const double entropy =
        me->external ? relative_entropy(doubt, me->m.size, classes) : me->model->record.entropy;
    table_numbers(table, (const double[]){entropy, doubt, of_table, smallest}, 4);
    return LCA_OK;
}

lca_status report_fit(lca_context *ctx, const measurement *me, lca_result *result) {
    const fit_record *record = &me->model->record;
    const double parameters = (double)measurement_free_parameters(me), size = me->rows.size;
    double criteria[CRITERIA];
    information_criteria(me->loglik, parameters, size, criteria);
    lca_table *table = result_table(result, "fit",
                                    "classes:i,n,parameters:i,loglik,df:i,g2,x2," CRITERION_COLUMNS
                                    ",entropy,classification_entropy,model_entropy,smallest_class,"
                                    "starts:i,replicated:i,converged:i,identified:i");
    table_numbers(table, (const double[]){(double)me->m.classes, size, parameters, me->loglik}, 4);
    TRY(add_table_fit(ctx, me, table));
    table_numbers(table, criteria, CRITERIA);
    TRY(add_separation(ctx, me, table));
    table_number(table, me->external ? NAN : (double)record->starts);
    table_number(table, me->external ? NAN : (double)record->replicated);
    table_number(table, me->external || record->converged);
    table_number(table, me->model->unidentified == 0);
    return LCA_OK;
}
