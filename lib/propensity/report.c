/* The tables "arms" and "overlap", the diagnostics and the settings. */
#include "propensity/overview.h"

/* Overlap is poor, and a loss in matching grave, where it concerns more than this share. */
static const double POOR_SHARE = 0.05;

/* Weights are extreme where one person carries more than HEAVY_SHARE of an arm and HEAVY_RATIO
 * times its mean weight, or where they cut its effective size to under THIN_SHARE of its size. */
static const double HEAVY_SHARE = 0.05, HEAVY_RATIO = 10, THIN_SHARE = 0.25;

/* Kish's. */
static double effective_size(double weight, double squared_weight) {
    return weight * weight / squared_weight;
}

lca_status propensity_effective_size(lca_context *ctx, const propensity *p, double *out) {
    *out = NAN;
    if (p->details->plan.origin == UNWEIGHTED || p->details->plan.match)
        return LCA_OK;
    SCRATCH(scratch);
    overview o;
    TRY(overview_create(ctx, &scratch, p, &o));
    *out = 0;
    for (const arm_summary *arm = o.arm; arm < o.arm + p->arms.levels; arm++)
        *out += effective_size(arm->weight, arm->squared_weight);
    return LCA_OK;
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
                                o->extremes[a].largest_weight,
                                o->extremes[a].heaviest / arm->weight,
                                o->extremes[a].lowest_score,
                                o->extremes[a].highest_score};
        table_text(table, p->arms.label[a]);
        table_numbers(table, cells, sizeof cells / sizeof *cells);
    }
}

static void report_overlap(const propensity *p, const overview *o, lca_result *result) {
    lca_table *table = result_table(result, "overlap", "score_of:t,arm:t,from,to,n,weighted_n");
    for (size_t of = first_charted_score(p); of < p->arms.levels; of++)
        for (size_t arm = 0; arm < p->arms.levels; arm++)
            for (size_t bin = 0; bin < SCORE_BINS; bin++) {
                const score_histogram *h = &o->histogram[arm * p->arms.levels + of];
                table_text(table, p->arms.label[of]);
                table_text(table, p->arms.label[arm]);
                table_number(table, (double)bin / SCORE_BINS);
                table_number(table, (double)(bin + 1) / SCORE_BINS);
                table_number(table, h->before[bin]);
                table_number(table, h->after[bin]);
            }
}

static void diagnose_weights(const propensity *p, const overview *o, lca_result *result) {
    for (size_t a = 0; a < p->arms.levels; a++) {
        const arm_summary *arm = &o->arm[a];
        const double share = o->extremes[a].heaviest / arm->weight;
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
    const double unmatched = o->arm[1].unmatched, treated = unmatched + o->arm[1].people;
    double poorly_overlapping = 0, trimmed = 0;
    for (size_t arm = 0; arm < p->arms.levels; arm++) {
        poorly_overlapping += o->arm[arm].poorly_overlapping;
        trimmed += o->arm[arm].trimmed;
    }
    if (p->target != ESTIMAND_OVERLAP && poorly_overlapping > POOR_SHARE * population)
        result_warn(
            result, "poor-overlap",
            "Poor overlap: %.0f%% of %s had next to no chance of %s, so the effect for them "
            "rests on few comparable people. Consider 'trim' or the estimand overlap.",
            100 * poorly_overlapping / population,
            p->target == ESTIMAND_ATT ? "the treated" : "the people",
            p->target == ESTIMAND_ATT ? "being a control" : "one of the arms");
    if (trimmed > 0)
        result_note(
            result, "trimmed",
            "Trimming left out n = %.10g with a score below %g; the effect is for the rest.",
            trimmed, p->details->plan.trim);
    if (unmatched > 0)
        (unmatched > POOR_SHARE * treated ? result_warn : result_note)(
            result, "unmatched",
            "%.10g of the %.10g treated found no match; the effect is for the rest.", unmatched,
            treated);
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
    for (const predictor *x = d->predictor; x < d->predictor + d->predictors; x++)
        if (x->missing > NOTABLE_MISSING * p->fitted.size)
            result_warn(
                result, "missing-predictor",
                "The confounder '%s' is missing for %.0f%% of the people, and among them is "
                "not adjusted for. If its unrecorded values bore on their treatment, set "
                "'missing-confounders' to impute.",
                x->name, 100 * x->missing / p->fitted.size);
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
    overview o;
    TRY(overview_create(ctx, &scratch, p, &o));
    report_settings(p, result);
    design_report(&p->confounders, "confounder", result);
    diagnose_model(p, result);
    if (p->details->plan.origin == FROM_MODEL)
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
