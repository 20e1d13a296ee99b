/* The tables of step three, of weighting and of simulations. */
#include "report/sections.h"

enum { BALANCE_ROWS_IN_SUMMARY = 16, NEARLY_CHI_SQUARE = 60 };

static void add_levels(document *d, const char *table, const char *caption) {
    source *s = d->s;
    const number_style style = estimates_are_shares(s) ? AS_PERCENT : AS_MEASURE;
    document_add(d, BLOCK_FIGURE, table);
    document_grid(
        d, caption,
        grid_of(s, view_of(s, table),
                FIELDS(LABEL_FIELD("Class", "class"), LABEL_FIELD("Arm", "arm"),
                       VARYING_FIELD("Level", "level"), NUMBER_FIELD("Estimate", "estimate", style),
                       INTERVAL_FIELD(s, "", style))),
        "");
}

static const char *points_legend(const source *s) {
    return estimates_are_shares(s) ? "Differences are in percentage points." : "";
}

static void add_effects(document *d) {
    source *s = d->s;
    const view rows = view_of(s, "effects");
    const number_style style = difference_style(s);
    /* A ratio of means is void where the outcome can be negative. */
    grid_field ratio[] = {NUMBER_FIELD("Ratio", "ratio", AS_MEASURE),
                          INTERVAL_FIELD(s, "ratio_", AS_MEASURE)};
    if (source_is(s, "family", "continuous"))
        ratio[0] = (grid_field){0};
    document_add(d, BLOCK_FIGURE, "effects");
    document_grid(
        d, effects_title(s, rows),
        grid_of(s, rows,
                FIELDS(LABEL_FIELD("Class", "class"), VARYING_FIELD("Contrast", "contrast"),
                       VARYING_FIELD("Level", "level"),
                       NUMBER_FIELD("Difference", "estimate", style),
                       NUMBER_FIELD("SE", "se", style), INTERVAL_FIELD(s, "", style),
                       NUMBER_FIELD("p", "p", AS_P), ratio[0], ratio[1])),
        points_legend(s));
    if (d->is_report)
        document_grid(
            d,
            rows.count > 0 ? "How that difference varies between classes"
                           : "Differences between classes",
            grid_of(s, view_of(s, "contrasts"),
                    FIELDS(LABEL_FIELD("Class", "class"), LABEL_FIELD("Minus class", "versus"),
                           VARYING_FIELD("Contrast", "contrast"), VARYING_FIELD("Level", "level"),
                           NUMBER_FIELD("Difference", "estimate", style),
                           INTERVAL_FIELD(s, "", style), NUMBER_FIELD("p", "p", AS_P),
                           NUMBER_FIELD("Holm's p", "p_adjusted", AS_P))),
            points_legend(s));
}

static void add_odds_ratios(document *d) {
    source *s = d->s;
    document_add(d, BLOCK_FIGURE, "coefficients");
    document_grid(d, "Odds of each class rather than class 1",
                  grid_of(s, slopes_of(s),
                          FIELDS(LABEL_FIELD("Class", "class"), LABEL_FIELD("Term", "term"),
                                 NUMBER_FIELD("Odds ratio", "estimate", AS_ODDS),
                                 INTERVAL_FIELD(s, "", AS_ODDS), NUMBER_FIELD("p", "p", AS_P))),
                  "");
}

static void add_comparison(document *d) {
    source *s = d->s;
    view rows = view_of(s, "comparison");
    const bool of_terms = view_has(rows, "term"), of_effects = view_has(rows, "effect");
    const number_style style =
        of_terms ? AS_ODDS : (estimates_are_shares(s) ? AS_PERCENT : AS_MEASURE);
    rows = of_effects ? view_except(s, rows, "arm", source_setting(s, "control"))
                      : view_except(s, rows, "term", "(intercept)");
    const grid_field interval[] = {INTERVAL_FIELD(s, "", style),
                                   INTERVAL_FIELD(s, "effect_", difference_style(s))};
    document_grid(
        d, "The methods side by side",
        grid_of(s, rows,
                FIELDS(LABEL_FIELD("Method", "method"), LABEL_FIELD("Class", "class"),
                       LABEL_FIELD("Term", "term"), LABEL_FIELD("Arm", "arm"),
                       VARYING_FIELD("Level", "level"),
                       NUMBER_FIELD(of_terms ? "Odds ratio" : "Estimate", "estimate", style),
                       NUMBER_FIELD("Difference from control", "effect", difference_style(s)),
                       interval[of_effects])),
        of_effects ? points_legend(s) : "");
}

void section_tests(document *d) {
    source *s = d->s;
    const bool of_terms = source_is(s, "analysis", "regress") ||
                          (source_is(s, "analysis", "fit") && view_of(s, "coefficients").count > 0);
    const view tests = view_of(s, "tests");
    const char *legend =
        "A small p speaks against the hypothesis. A large one does not show that it holds.";
    if (view_least(tests, "denominator_df") < NEARLY_CHI_SQUARE)
        legend = phrase(s, "%s The reference is F, with %s denominator degrees of freedom.", legend,
                        spell_range(s, view_least(tests, "denominator_df"),
                                    view_most(tests, "denominator_df"), AS_TENTHS));
    document_grid(
        d, "Tests",
        grid_of(
            s, tests,
            FIELDS(LABEL_FIELD(of_terms ? "Hypothesis: no association with" : "Hypothesis", "test"),
                   NUMBER_FIELD("Statistic", "statistic", AS_HUNDREDTHS),
                   NUMBER_FIELD("df", "df", AS_COUNT), NUMBER_FIELD("p", "p", AS_P))),
        legend);
}

void section_estimates(document *d) {
    source *s = d->s;
    document_add(d, BLOCK_HEADING, "Estimates");
    add_levels(d, "arm_shares", "Class shares by arm");
    add_levels(d, "outcomes", outcomes_title(s));
    add_effects(d);
    if (view_of(s, "effects").count == 0)
        add_odds_ratios(d);
    if (view_of(s, "group_fit").count == 0)
        section_tests(d);
    add_comparison(d);
}

static void add_balance(document *d, view all) {
    source *s = d->s;
    const view rows = d->is_report ? all : least_balanced(s, all, BALANCE_ROWS_IN_SUMMARY);
    const char *legend = phrase(
        s,
        "Before and after %s. A raw difference is in the confounder's own units, or in proportions "
        "for a level. A standardised one is the raw one over the denominator, %s.",
        adjustment_words(s),
        said(source_setting(s, "smd_denominator")) ? source_setting(s, "smd_denominator")
                                                   : "a standard deviation");
    document_grid(
        d, balance_title(s, all),
        grid_of(s, rows,
                FIELDS(LABEL_FIELD("Confounder", "confounder"), LABEL_FIELD("Level", "level"),
                       NUMBER_FIELD("Raw before", "difference", AS_MEASURE),
                       NUMBER_FIELD("Raw after", "weighted_difference", AS_MEASURE),
                       NUMBER_FIELD("Denominator", "denominator", AS_MEASURE),
                       NUMBER_FIELD("Standardised before", "smd", AS_THOUSANDTHS),
                       NUMBER_FIELD("Standardised after", "weighted_smd", AS_THOUSANDTHS))),
        phrase_join(s, legend, " ", balance_omissions(s, rows, all)));
}

void section_weighting(document *d) {
    source *s = d->s;
    document_add(d, BLOCK_HEADING, "Can the arms be compared?");
    if (source_is(s, "method", "regression") && view_of(s, "balance").count > 0)
        document_add(d, BLOCK_PARAGRAPH,
                     "The method regression adjusts by a model and not by weighting, so the "
                     "balance after weighting does not describe its estimates.");
    document_grid(d, "The arms",
                  grid_of(s, view_of(s, "arms"),
                          FIELDS(LABEL_FIELD("Arm", "arm"), NUMBER_FIELD("People", "n", AS_COUNT),
                                 NUMBER_FIELD("Effective size", "effective_n", AS_COUNT),
                                 NUMBER_FIELD("Largest weight", "largest_weight", AS_HUNDREDTHS),
                                 {"Propensity scores", "lowest_score", AS_THOUSANDTHS,
                                  "highest_score", false})),
                  "");
    document_add(d, BLOCK_FIGURE, "overlap");
    document_add(d, BLOCK_FIGURE, "balance");
    const view_list arms = view_split(s, view_of(s, "balance"), "arm");
    for (size_t a = 0; a < arms.count; a++)
        add_balance(d, arms.part[a]);
}

void section_simulation(document *d) {
    source *s = d->s;
    document_add(d, BLOCK_HEADING, "Results");
    document_grid(
        d, "The population",
        grid_of(s, view_of(s, "truth"),
                FIELDS(LABEL_FIELD("Class", "class"), NUMBER_FIELD("Share", "share", AS_PERCENT),
                       NUMBER_FIELD("Under control", "control", AS_PERCENT),
                       NUMBER_FIELD("Under treatment", "treated", AS_PERCENT),
                       NUMBER_FIELD("Effect (points)", "effect", AS_POINTS))),
        source_is(s, "design", "zhang") ? "Under each arm: the outcome's risk."
                                        : "Under each arm: the class's share.");
    document_add(d, BLOCK_FIGURE, "study");
    document_grid(
        d, "Performance by condition and method",
        grid_of(s, view_of(s, "study"),
                FIELDS(LABEL_FIELD("n", "n"), LABEL_FIELD("Effect", "effect"),
                       LABEL_FIELD("Confounding", "confounding"), LABEL_FIELD("Method", "method"),
                       LABEL_FIELD("Class", "class"), NUMBER_FIELD("Truth", "truth", AS_POINTS),
                       NUMBER_FIELD("Bias", "bias", AS_POINTS), NUMBER_FIELD("SD", "sd", AS_POINTS),
                       NUMBER_FIELD("Mean SE", "mean_se", AS_POINTS),
                       NUMBER_FIELD("Coverage", "coverage", AS_PERCENT),
                       NUMBER_FIELD("Rejection", "rejection", AS_PERCENT),
                       NUMBER_FIELD("Failures", "failures", AS_COUNT))),
        source_is(s, "design", "zhang")
            ? "Truth, bias, SD and SE are in percentage points. Rejection is how often the effects "
              "were found to differ between the classes."
            : "Truth, bias, SD and SE are in percentage points.");
}
