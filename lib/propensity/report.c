/* The tables "arms" and "overlap", the diagnostics and the settings. */
#include "propensity/details.h"

enum { BINS = 20 };

/* Overlap is poor where more than POOR_SHARE of the people have a score for some arm that is below
 * POOR_SCORE times that arm's share of the sample. */
static const double POOR_SCORE = 0.05, POOR_SHARE = 0.05;

/* Weights are extreme where one person carries more than HEAVY_SHARE of an arm and HEAVY_RATIO
 * times its mean weight, or where they cut its effective size to under THIN_SHARE of its size. */
static const double HEAVY_SHARE = 0.05, HEAVY_RATIO = 10, THIN_SHARE = 0.25;

typedef struct arm_summary {
    double people, weight, squared_weight;
    double largest_weight; /* propensity weight */
    double heaviest;       /* person, with any sampling weight */
    double sample_weight, squared_sample_weight;
    double lowest_score, highest_score;
    double before[MOST_ARMS][BINS], after[MOST_ARMS][BINS]; /* by the arm that the score is for */
} arm_summary;

typedef struct overview {
    arm_summary *arm;
    double poor_score[MOST_ARMS];
    double poorly_overlapping;
    double unmatched_treated, trimmed;
} overview;

static double larger(double a, double b) {
    return a > b ? a : b;
}

static void add_weights(const propensity *p, size_t row, arm_summary *arm) {
    const double people = sample_frequency(&p->rows, row), sampled = p->rows.weight[row];
    const double each = sampled / people * p->weight[row];
    arm->people += people;
    arm->weight += people * each;
    arm->squared_weight += people * each * each;
    arm->sample_weight += sampled;
    arm->squared_sample_weight += sampled * sampled / people;
    arm->largest_weight = larger(arm->largest_weight, p->weight[row]);
    arm->heaviest = larger(arm->heaviest, each);
}

/* With two arms, the score is the treatment's; with more, that of the row's own arm. */
static void add_scores(const propensity *p, size_t row, const double *score, overview *o) {
    const size_t own = factor_level(&p->arms, row), arms = p->arms.levels;
    arm_summary *arm = &o->arm[own];
    bool poor = false;
    for (size_t of = 0; of < arms; of++) {
        const size_t bin = score[of] < 1 ? (size_t)(int)(score[of] * BINS) : BINS - 1;
        arm->before[of][bin] += sample_frequency(&p->fitted, row);
        arm->after[of][bin] += p->rows.weight[row] * p->weight[row];
        poor |= score[of] < o->poor_score[of] && (p->target == ESTIMAND_ATE || of == 0);
    }
    if (p->rows.weight[row] == 0)
        return;
    const double shown = score[arms == 2 ? 1 : own];
    arm->lowest_score = shown < arm->lowest_score ? shown : arm->lowest_score;
    arm->highest_score = larger(arm->highest_score, shown);
    if (poor && propensity_population_weight(p, row) > 0)
        o->poorly_overlapping += sample_frequency(&p->rows, row);
}

static void add_row(const propensity *p, size_t row, const double *score, overview *o) {
    const size_t own = factor_level(&p->arms, row);
    const double people = sample_frequency(&p->fitted, row);
    if (p->rows.weight[row] > 0)
        add_weights(p, row, &o->arm[own]);
    else if (p->rows.left_out[row] == TRIMMED)
        o->trimmed += people;
    else if (own == 1)
        o->unmatched_treated += people;
    if (has_scores(p))
        add_scores(p, row, score, o);
}

static lca_status survey_rows(lca_context *ctx, arena *memory, const propensity *p, overview *o) {
    double total[MOST_ARMS];
    arm_totals(&p->arms, &p->fitted, total);
    ALLOCATE(ctx, memory, o->arm, p->arms.levels);
    for (size_t arm = 0; arm < p->arms.levels; arm++) {
        o->poor_score[arm] = POOR_SCORE * total[arm] / p->fitted.size;
        o->arm[arm].lowest_score = has_scores(p) ? 1 : NAN;
        o->arm[arm].highest_score = has_scores(p) ? 0 : NAN;
    }
    score_tile tile;
    TRY(score_tile_create(ctx, memory, p, &tile));
    for (size_t next = 0; score_tile_next(p, &next, p->fitted.rows, &tile);) {
        for (size_t i = 0; i < tile.count; i++)
            add_row(p, tile.rows[i], ROW(tile.score, i), o);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

/* Kish's. */
static double effective_size(double weight, double squared_weight) {
    return weight * weight / squared_weight;
}

static void report_arms(const propensity *p, const overview *o, lca_result *result) {
    lca_table *table = result_table(result, "arms",
                                    "arm:t,n,weight_sum,effective_n,largest_weight,largest_share,"
                                    "lowest_score,highest_score");
    for (size_t a = 0; a < p->arms.levels; a++) {
        const arm_summary *arm = &o->arm[a];
        const double cells[] = {arm->people,
                                arm->weight,
                                effective_size(arm->weight, arm->squared_weight),
                                arm->largest_weight,
                                arm->heaviest / arm->weight,
                                arm->lowest_score,
                                arm->highest_score};
        table_text(table, p->arms.label[a]);
        table_numbers(table, cells, sizeof cells / sizeof *cells);
    }
}

static void report_overlap(const propensity *p, const overview *o, lca_result *result) {
    lca_table *table = result_table(result, "overlap", "score_of:t,arm:t,from,to,n,weighted_n");
    for (size_t of = p->arms.levels == 2 ? 1 : 0; of < p->arms.levels; of++)
        for (size_t arm = 0; arm < p->arms.levels; arm++)
            for (size_t bin = 0; bin < BINS; bin++) {
                table_text(table, p->arms.label[of]);
                table_text(table, p->arms.label[arm]);
                table_number(table, (double)bin / BINS);
                table_number(table, (double)(bin + 1) / BINS);
                table_number(table, o->arm[arm].before[of][bin]);
                table_number(table, o->arm[arm].after[of][bin]);
            }
}

static void diagnose_weights(const propensity *p, const overview *o, lca_result *result) {
    for (size_t a = 0; a < p->arms.levels; a++) {
        const arm_summary *arm = &o->arm[a];
        const double share = arm->heaviest / arm->weight;
        const double effective = effective_size(arm->weight, arm->squared_weight);
        const double unweighted = effective_size(arm->sample_weight, arm->squared_sample_weight);
        if ((share > HEAVY_SHARE && share * arm->people > HEAVY_RATIO && effective < unweighted) ||
            effective < THIN_SHARE * unweighted)
            result_warn(result, "extreme-weights",
                        "Extreme weights in the arm '%s': one person carries %.1f%% of it, and its "
                        "effective size is %.0f of %.0f. The estimate leans on few people; %s.",
                        p->arms.label[a], 100 * share, effective, arm->people,
                        has_scores(p) && p->target != ESTIMAND_OVERLAP
                            ? "consider 'trim', 'truncate' or the estimand overlap"
                            : "consider 'truncate'");
    }
}

static void diagnose_overlap(const propensity *p, const overview *o, lca_result *result) {
    const double population = p->target == ESTIMAND_ATT ? o->arm[1].people : p->rows.size;
    if (p->target != ESTIMAND_OVERLAP && o->poorly_overlapping > POOR_SHARE * population)
        result_warn(
            result, "poor-overlap",
            "Poor overlap: %.0f%% of %s had next to no chance of %s, so the effect for them "
            "rests on few comparable people. Consider 'trim' or the estimand overlap.",
            100 * o->poorly_overlapping / population,
            p->target == ESTIMAND_ATT ? "the treated" : "the people",
            p->target == ESTIMAND_ATT ? "being a control" : "one of the arms");
    if (o->trimmed > 0)
        result_note(
            result, "trimmed",
            "Trimming left out n = %.10g with a score below %g; the effect is for the rest.",
            o->trimmed, p->details->plan.trim);
    const double treated = o->unmatched_treated + o->arm[1].people;
    if (o->unmatched_treated > 0)
        (o->unmatched_treated > POOR_SHARE * treated ? result_warn : result_note)(
            result, "unmatched",
            "%.10g of the %.10g treated found no match; the effect is for the rest.",
            o->unmatched_treated, treated);
}

static void diagnose_model(const propensity *p, lca_result *result) {
    const propensity_details *d = p->details;
    if (d->kept_by_chance > 0)
        result_warn(result, "one-sided-missing",
                    "Not every arm has rows with %s. These rows (n = %.10g) are kept, but have no "
                    "counterpart. To avoid that, set 'missing-confounders' to impute or drop.",
                    d->chance_terms, d->kept_by_chance);
    if (d->separated > d->kept_by_chance)
        result_note(result, "no-counterpart",
                    "Separation by %s leaves n = %.10g without a counterpart. They are outside the "
                    "population that the effect is for, and carry no weight.",
                    d->separating_terms, d->separated - d->kept_by_chance);
    if (d->capped > 0)
        result_note(result, "truncated", "Truncation lowered the weights of n = %.10g to %.4g.",
                    d->capped, d->cap);
}

/* An indicator balances the arms on being missing, not on the values that are. */
static void diagnose_gaps(const propensity *p, lca_result *result) {
    const design *d = &p->confounders;
    const predictor *worst = d->predictor;
    for (const predictor *x = d->predictor; x < d->predictor + d->predictors; x++)
        worst = x->missing > worst->missing ? x : worst;
    if (worst->missing > NOTABLE_MISSING * p->fitted.size)
        result_warn(result, "missing-predictor",
                    "The confounder '%s' is missing for %.0f%% of the people, and among them is "
                    "not adjusted for. If it bore on their treatment, set 'missing-confounders' "
                    "to impute.",
                    worst->name, 100 * worst->missing / p->fitted.size);
}

static const char *weighting_phrase(const propensity *p) {
    const propensity_plan *plan = &p->details->plan;
    if (plan->origin == UNWEIGHTED)
        return "none";
    if (plan->origin == FROM_WEIGHTS)
        return "weights from outside";
    if (plan->match)
        return "nearest-neighbour matching";
    if (p->target != ESTIMAND_ATE)
        return p->target == ESTIMAND_ATT ? "odds weights" : "overlap weights";
    return plan->stabilize ? "stabilised inverse propensity weights" : "inverse propensity weights";
}

static void report_settings(const propensity *p, lca_result *result) {
    static const char *const estimands[] = {"ate", "att", "overlap"};
    const propensity_plan *plan = &p->details->plan;
    result_setting(result, "treatment", "%s", p->arms.name);
    result_setting(result, "control", "%s", p->arms.label[0]);
    result_setting(result, "estimand", "%s", estimands[p->target]);
    result_setting(result, "weighting", "%s", weighting_phrase(p));
    if (has_scores(p))
        result_setting(result, "propensity_model", "%s",
                       plan->origin == FROM_SCORES ? "scores from outside"
                       : plan->link == LINK_PROBIT ? "probit"
                       : p->arms.levels > 2        ? "multinomial logit"
                                                   : "logit");
    if (plan->trim > 0)
        result_setting(result, "trim", "%g", plan->trim);
    if (plan->truncate < 1)
        result_setting(result, "truncate", "%g", plan->truncate);
    if (plan->match)
        result_setting(result, "caliper", "%g", plan->caliper);
}

lca_status propensity_report(lca_context *ctx, const propensity *p, const lca_options *options,
                             lca_result *result) {
    SCRATCH(scratch);
    overview o = {0};
    TRY(survey_rows(ctx, &scratch, p, &o));
    report_settings(p, result);
    design_report(&p->confounders, "confounder", result);
    diagnose_model(p, result);
    if (p->details->plan.origin == FROM_MODEL && p->confounders.predictors > 0)
        diagnose_gaps(p, result);
    diagnose_overlap(p, &o, result);
    if (p->details->plan.origin != UNWEIGHTED)
        diagnose_weights(p, &o, result);
    if (option_wants(options, "arms", true))
        report_arms(p, &o, result);
    if (p->details->plan.origin == FROM_MODEL && option_wants(options, "propensity", true))
        TRY(coefficients_report(ctx, p, result));
    if (p->confounders.predictors > 0) {
        result_setting(result, "missing_confounders", "%s",
                       option_text(options, OPTION_MISSING_CONFOUNDERS));
        TRY(balance_report(ctx, p, option_wants(options, "balance", true), result));
    }
    if (has_scores(p) && option_wants(options, "overlap", true))
        report_overlap(p, &o, result);
    return result_status(ctx, result);
}
