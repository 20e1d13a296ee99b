#include "structural/estimates.h"

#include "numeric/distribution.h"
#include "numeric/solver.h"
#include "propensity/pool.h"

void contrast_add(contrast *c, const estimates *e, size_t index, transform by, double sign) {
    const double x = e->value[index];
    const bool inside = by == AS_ESTIMATED || (x > 0 && (by == LOG_OF || x < 1));
    const double value = by == AS_ESTIMATED ? x : by == LOG_OF ? log(x) : log(x / (1 - x));
    const double derivative = by == AS_ESTIMATED ? 1 : by == LOG_OF ? 1 / x : 1 / (x * (1 - x));
    c->value += inside ? sign * value : NAN;
    c->index[c->terms] = index;
    c->slope[c->terms++] = inside ? sign * derivative : NAN;
}

contrast contrast_of(const estimates *e, size_t index) {
    contrast c = {0};
    contrast_add(&c, e, index, AS_ESTIMATED, 1);
    return c;
}

contrast contrast_difference(contrast a, contrast b) {
    a.value -= b.value;
    for (size_t i = 0; i < b.terms; i++) {
        a.index[a.terms] = b.index[i];
        a.slope[a.terms++] = -b.slope[i];
    }
    return a;
}

static double covariance_of(matrix of_targets, const contrast *a, const contrast *b) {
    double sum = 0;
    for (size_t i = 0; i < a->terms; i++)
        for (size_t j = 0; j < b->terms; j++)
            sum += a->slope[i] * AT(of_targets, a->index[i], b->index[j]) * b->slope[j];
    return sum;
}

static double degrees_of_freedom(const estimates *e, const contrast *c) {
    if (e->sets == 0)
        return e->error.df;
    return pooled_df((double)e->sets, covariance_of(e->between, c, c),
                     covariance_of(e->error.covariance, c, c), e->error.df);
}

inference infer(const estimates *e, contrast c, double lowest, double highest) {
    const double variance = covariance_of(e->error.covariance, &c, &c);
    inference i = {c.value, variance > 0 && !isnan(c.value) ? sqrt(variance) : NAN, NAN, NAN, NAN};
    if (isnan(i.se))
        return i;
    const double df = fmax(degrees_of_freedom(e, &c), 1);
    const double reach = student_quantile(0.5 + e->confidence / 2, df) * i.se;
    const bool possible = i.estimate >= lowest && i.estimate <= highest;
    i.lower = possible ? fmax(i.estimate - reach, lowest) : i.estimate - reach;
    i.upper = possible ? fmin(i.estimate + reach, highest) : i.estimate + reach;
    i.p = student_two_sided(i.estimate / i.se, df);
    return i;
}

void table_inference(lca_table *table, inference i, bool with_p) {
    table_numbers(table, (const double[]){i.estimate, i.se, i.lower, i.upper, i.p}, with_p ? 5 : 4);
}

static lca_status wald_statistic(lca_context *ctx, const estimates *e, const contrast *contrasts,
                                 size_t count, double *statistic) {
    SCRATCH(scratch);
    matrix covariance, solved;
    solver inverse;
    TRY(matrix_create(ctx, &scratch, count, count, &covariance));
    TRY(matrix_create(ctx, &scratch, 1, count, &solved));
    for (size_t i = 0; i < count; i++) {
        solved.at[i] = contrasts[i].value;
        for (size_t j = 0; j < count; j++)
            AT(covariance, i, j) = covariance_of(e->error.covariance, &contrasts[i], &contrasts[j]);
    }
    *statistic = NAN;
    if (!matrix_is_finite(covariance) || !matrix_is_finite(solved))
        return LCA_OK;
    TRY(solver_create(ctx, &scratch, covariance, &inverse));
    if (inverse.flat + inverse.rising > 0)
        return LCA_OK;
    TRY(solver_apply(ctx, &inverse, solved));
    *statistic = 0;
    for (size_t i = 0; i < count; i++)
        *statistic += solved.at[i] * contrasts[i].value;
    return LCA_OK;
}

/* The reference is F, which for one contrast agrees with its t interval. A covariance from few
 * clusters is nearly singular, so that the statistic is Hotelling's (Korn and Graubard 1990). */
lca_status report_wald_test(lca_context *ctx, const estimates *e, const contrast *contrasts,
                            size_t count, const char *name, lca_result *result) {
    if (count == 0)
        return LCA_OK;
    double statistic = NAN, df = INFINITY;
    TRY(wald_statistic(ctx, e, contrasts, count, &statistic));
    for (size_t i = 0; i < count; i++)
        df = fmin(df, fmax(degrees_of_freedom(e, &contrasts[i]), 1));
    double f = statistic / (double)count;
    if (e->q->rows.cluster != NULL && isfinite(df)) {
        const double left = df - (double)count + 1;
        if (left < 1)
            result_warn(result, "few-units",
                        "The test '%s' is left empty: the clusters are too few, or too unequal, "
                        "for its %zu contrasts.",
                        name, count);
        f = left < 1 ? NAN : f * left / df;
        statistic = left < 1 ? NAN : statistic;
        df = left < 1 ? NAN : left;
    }
    lca_table *table = result_table(result, "tests", "test:t,statistic,df:i,denominator_df,p");
    table_text(table, name);
    table_numbers(table,
                  (const double[]){statistic, (double)count, isinf(df) ? NAN : df,
                                   isnan(f) ? NAN : f_above(f, (double)count, df)},
                  4);
    return LCA_OK;
}
