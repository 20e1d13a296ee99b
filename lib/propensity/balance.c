/* Balance on the confounders, before and after weighting (Clouth et al. 2022, Table 2). */
#include "propensity/balance_sums.h"

#include "numeric/distribution.h"

static const double IMBALANCE = 0.1; /* the paper's bound on a standardised difference */

#define BALANCE_COLUMNS                                                                            \
    "arm:t,confounder:t,level:t,mean_control,mean_treated,difference,weighted_mean_control,"       \
    "weighted_mean_treated,weighted_difference,denominator,smd,weighted_smd,variance_ratio,"       \
    "weighted_variance_ratio"

typedef struct summary {
    double mean, variance;
} summary;

static summary summarise_level(cell_sums of, size_t cell) {
    /* The two sums are taken in different orders, so that all can differ from 1 by rounding. */
    const double part = of.by_weight[cell] / of.by_weight[EVERYONE];
    const double share = part > 1 - 1e-12 ? 1 : part;
    return (summary){share, share * (1 - share)};
}

/* The variance has the divisor n - 1 under equal weights, and n where frequencies sum to 1 or less.
 */
static summary summarise_number(cell_sums of, const feature *f) {
    const double weight = of.by_weight[f->present_cell], sum = of.by_weight[f->first_cell];
    const double mean = sum / weight, divisor = weight - of.by_square[f->present_cell] / weight;
    const double raw_squares = of.by_weight[f->first_cell + 1], squares = raw_squares - mean * sum;
    return (summary){mean, (squares < 1e-12 * raw_squares ? 0 : squares) /
                               (divisor > 1e-9 * weight ? divisor : weight)};
}

typedef struct comparison {
    const char *confounder, *level;
    double centre;
    double chance; /* about the standard error of the standardised difference after weighting */
    summary control[STAGES], treated[STAGES];
} comparison;

/* Where comparisons go, and the worst of them. */
typedef struct balance_sheet {
    lca_table *table; /* may be NULL */
    size_t class_index, arm;
    size_t compared, imbalanced;
    double worst_smd;
    double clearest; /* the most standard errors by which a difference exceeds the bound */
    comparison worst;
} balance_sheet;

static double ratio(double numerator, double denominator) {
    return denominator > 0 ? numerator / denominator : NAN;
}

static void record(const balance *b, const comparison *c, balance_sheet *sheet) {
    const double denominator =
        sqrt((c->control[BEFORE].variance + c->treated[BEFORE].variance) / 2);
    double smd[STAGES];
    for (size_t s = 0; s < STAGES; s++)
        smd[s] = ratio(c->treated[s].mean - c->control[s].mean, denominator);
    sheet->compared++;
    sheet->clearest = fmax(sheet->clearest, (fabs(smd[AFTER]) - IMBALANCE) / c->chance);
    sheet->imbalanced += fabs(smd[AFTER]) > IMBALANCE;
    if (fabs(smd[AFTER]) > fabs(sheet->worst_smd)) {
        sheet->worst_smd = smd[AFTER];
        sheet->worst = *c;
    }
    lca_table *table = sheet->table;
    if (table == NULL)
        return;
    if (b->membership != NULL)
        table_number(table, (double)sheet->class_index + 1);
    table_text(table, b->p->arms.label[sheet->arm]);
    table_text(table, c->confounder);
    table_text(table, c->level);
    for (size_t s = 0; s < STAGES; s++) {
        table_number(table, c->centre + c->control[s].mean);
        table_number(table, c->centre + c->treated[s].mean);
        table_number(table, c->treated[s].mean - c->control[s].mean);
    }
    table_number(table, denominator);
    table_numbers(table, smd, STAGES);
    for (size_t s = 0; s < STAGES; s++)
        table_number(table, ratio(c->treated[s].variance, c->control[s].variance));
}

/* Compares the share in a cell if it is a `level`, and otherwise the mean of its values. */
static void compare(const balance *b, const feature *f, size_t index, const char *level,
                    balance_sheet *sheet) {
    comparison c = {.confounder = f->confounder != NULL ? f->confounder->name
                                                        : b->p->confounders.column[f->column].name,
                    .level = level,
                    .centre = level != NULL ? 0 : f->centre};
    for (stage s = BEFORE; s < STAGES; s++) {
        const cell_sums control = balance_cells(b, sheet->class_index, 0, s);
        const cell_sums treated = balance_cells(b, sheet->class_index, sheet->arm, s);
        const size_t among = level != NULL ? EVERYONE : f->present_cell;
        if (s == AFTER)
            c.chance = sqrt(control.by_square[among] / pow(control.by_weight[among], 2) +
                            treated.by_square[among] / pow(treated.by_weight[among], 2));
        c.control[s] =
            level != NULL ? summarise_level(control, index) : summarise_number(control, f);
        c.treated[s] =
            level != NULL ? summarise_level(treated, index) : summarise_number(treated, f);
    }
    record(b, &c, sheet);
}

static void compare_feature(const balance *b, const feature *f, balance_sheet *sheet) {
    const predictor *x = f->confounder;
    if (x != NULL && x->categorical)
        for (size_t level = 0; level < x->levels.levels; level++)
            compare(b, f, f->first_cell + level, x->levels.label[level], sheet);
    else
        compare(b, f, f->first_cell, NULL, sheet);
    if (x != NULL && x->missing > 0 && b->p->details->plan.on_missing == INCLUDED)
        compare(b, f, f->missing_cell, "(missing)", sheet);
}

static lca_status balance_compare(lca_context *ctx, balance *b, balance_sheet *sheet,
                                  lca_result *result) {
    SCRATCH(scratch);
    TRY(balance_sum(ctx, &scratch, b));
    for (sheet->class_index = 0; sheet->class_index < b->classes; sheet->class_index++)
        for (sheet->arm = 1; sheet->arm < b->p->arms.levels; sheet->arm++)
            for (size_t f = 0; f < b->features; f++)
                compare_feature(b, &b->feature[f], sheet);
    result_setting(result, "smd_denominator",
                   "the root of the mean of the two arms' variances before weighting, with "
                   "p(1 - p) as the variance of a level");
    return result_status(ctx, result);
}

lca_status balance_report(lca_context *ctx, const propensity *p, bool with_table,
                          lca_result *result) {
    balance b = {.p = p, .classes = 1};
    balance_sheet sheet = {.table = with_table ? result_table(result, "balance", BALANCE_COLUMNS)
                                               : NULL};
    TRY(balance_compare(ctx, &b, &sheet, result));
    const char *level = sheet.worst.level;
    if (sheet.imbalanced > 0)
        result_warn(result, "imbalance",
                    "%zu standardised difference%s above %g after %s, the largest being %.2f for "
                    "%s%s%s. Confounding may remain; %s.",
                    sheet.imbalanced, sheet.imbalanced == 1 ? " is" : "s are", IMBALANCE,
                    p->details->plan.match ? "matching" : "weighting", fabs(sheet.worst_smd),
                    sheet.worst.confounder, level != NULL ? "=" : "", level != NULL ? level : "",
                    p->details->plan.origin == FROM_MODEL
                        ? "try squares or interactions among the confounders"
                        : "revisit the model behind the weights");
    return result_status(ctx, result);
}

lca_status propensity_report_by_class(lca_context *ctx, const propensity *p, size_t classes,
                                      membership_function membership, const void *state,
                                      lca_result *result) {
    if (p->confounders.predictors == 0)
        return LCA_OK;
    balance b = {.p = p, .classes = classes, .membership = membership, .state = state};
    balance_sheet sheet = {.table =
                               result_table(result, "class_balance", "class:i," BALANCE_COLUMNS)};
    TRY(balance_compare(ctx, &b, &sheet, result));
    if (sheet.clearest > -normal_quantile(0.025 / (double)sheet.compared))
        result_warn(result, "class-imbalance",
                    "Within classes the arms differ by more than chance explains, the largest "
                    "standardised difference being %.2f for %s, so the classes' effects may be "
                    "confounded. Add the items, or their interactions with it, to the confounders.",
                    fabs(sheet.worst_smd), sheet.worst.confounder);
    else if (sheet.imbalanced > 0)
        result_note(result, "class-imbalance",
                    "Within classes, %zu standardised difference%s above %g, the largest being "
                    "%.2f for %s. In a small class that can be chance, but it can also confound "
                    "the class's effect; see the table class_balance.",
                    sheet.imbalanced, sheet.imbalanced == 1 ? " is" : "s are", IMBALANCE,
                    fabs(sheet.worst_smd), sheet.worst.confounder);
    return result_status(ctx, result);
}
