/* The answer in plain words, for estimates with intervals. An interval that holds 0 is never "no
 * effect", and an estimate without an interval is never a finding. */
#include "report/sections.h"

enum { MOST_FINDINGS = 8 };

typedef enum evidence { UNKNOWN, UNSETTLED, SETTLED } evidence;

static evidence evidence_of(view rows, size_t i) {
    const double lower = view_number(rows, i, "lower"), upper = view_number(rows, i, "upper");
    if (!(lower < upper) || isnan(view_number(rows, i, "estimate") + view_number(rows, i, "se")))
        return UNKNOWN;
    return lower > 0 || upper < 0 ? SETTLED : UNSETTLED;
}

static const char *qualified(source *s, const char *claim, const char *interval,
                             evidence strength) {
    if (strength == UNKNOWN)
        return phrase(s, "%s, but its uncertainty is unknown, so draw no conclusion", claim);
    return phrase(s, "%s (%s %s)%s", claim, interval_heading(s), interval,
                  strength == UNSETTLED ? "; the direction is uncertain" : "");
}

/* "2.0 to 5.0 lower", or "2.0 lower to 5.0 higher". */
static const char *directed_interval(source *s, double lower, double upper, number_style style) {
    if (upper < 0)
        return phrase(s, "%s lower", spell_interval(s, -upper, -lower, style));
    if (lower >= 0)
        return phrase(s, "%s higher", spell_interval(s, lower, upper, style));
    return phrase(s, "%s lower to %s higher", spell_limit(s, -lower, style),
                  spell_limit(s, upper, style));
}

typedef const char *finding_words(source *s, view rows, size_t i);

/* Differences share a unit. Coefficients do not, so they count by their evidence. */
static double prominence(view rows, size_t i) {
    const double size = fabs(view_number(rows, i, "estimate"));
    return said(view_text(rows, i, "term")) ? size / view_number(rows, i, "se") : size;
}

static bool is_prominent(view rows, size_t i) {
    const double own = prominence(rows, i);
    size_t ahead = 0;
    for (size_t j = 0; j < rows.count && ahead < MOST_FINDINGS; j++) {
        const double other = prominence(rows, j);
        ahead += (other > own || (other == own && j < i)) && evidence_of(rows, j) == SETTLED;
    }
    return ahead < MOST_FINDINGS;
}

/* Of many estimates, the most prominent whose direction is settled are spelt out, and the rest are
 * counted. */
static void add_findings(document *d, view rows, finding_words *words) {
    source *s = d->s;
    size_t untold[SETTLED + 1] = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (rows.count <= MOST_FINDINGS ||
            (evidence_of(rows, i) == SETTLED && is_prominent(rows, i)))
            document_add(d, BLOCK_FINDING, words(s, rows, i));
        else
            untold[evidence_of(rows, i)]++;
    static const char *const kinds[] = {
        "the uncertainty is unknown", "the direction is uncertain",
        "the direction is clear too, but they stand out less: see the table"};
    for (size_t e = SETTLED + 1; e-- > 0;)
        if (untold[e] > 0)
            document_add(d, BLOCK_FINDING,
                         phrase(s, "For %s %zu estimates, %s.",
                                untold[e] < rows.count ? phrase(s, "%zu of the", untold[e]) : "all",
                                rows.count, kinds[e]));
    if (rows.count > MOST_FINDINGS && untold[UNKNOWN] + untold[UNSETTLED] < rows.count)
        document_add(d, BLOCK_ANSWER,
                     "The intervals do not allow for the number of estimates, so some may stand "
                     "out by chance.");
}

static const char *difference_finding(source *s, view rows, size_t i) {
    const char *label = row_words(s, rows, rows, i, "contrast,level");
    const double estimate = view_number(rows, i, "estimate");
    if (isnan(estimate))
        return phrase(s, "%s: could not be estimated.", label);
    const char *claim =
        phrase(s, "an estimated %s%s %s", spell(s, fabs(estimate), difference_style(s)),
               estimates_are_shares(s) ? " points" : "", estimate < 0 ? "lower" : "higher");
    const char *interval = directed_interval(s, view_number(rows, i, "lower"),
                                             view_number(rows, i, "upper"), difference_style(s));
    return phrase(s, "%s: %s.", label, qualified(s, claim, interval, evidence_of(rows, i)));
}

static const char *population_words(source *s) {
    if (same_words(adjustment_words(s), "matching"))
        return ", among the treated who found a match";
    if (source_is(s, "estimand", "att"))
        return ", among people like the treated";
    if (source_is(s, "estimand", "overlap"))
        return ", among people who could have been in any arm";
    return source_number(s, "trim") > 0 ? ", among those left after trimming" : "";
}

static const char *causal_caveat(source *s) {
    const bool weighted =
        said(source_setting(s, "weighting")) && !source_is(s, "weighting", "none");
    const bool regressed =
        source_is(s, "method", "regression") && said(source_setting(s, "confounders"));
    if (weighted || regressed || said(source_setting(s, "covariates")))
        return "These differences are effects of the treatment only if the adjustment covers "
               "everything that influences both the treatment and the result. The data cannot show "
               "that.";
    return "Nothing was adjusted for, so these differences are effects of the treatment only if it "
           "was assigned at random.";
}

static void add_differences(document *d, const char *quantity) {
    source *s = d->s;
    const view rows = view_of(s, "effects");
    const char *arms = phrase_join(s, "each arm", " of ", source_setting(s, "treatment"));
    const char *contrast = view_varies(rows, "contrast")
                               ? phrase_join(s, arms, " vs ", source_setting(s, "control"))
                               : arm_words(s, view_text(rows, 0, "contrast"));
    document_add(d, BLOCK_ANSWER,
                 phrase(s, "%s, comparing %s%s%s:", quantity, contrast, population_words(s),
                        estimates_are_shares(s) ? ", in percentage points" : ""));
    add_findings(d, rows, difference_finding);
}

void answer_effect(document *d) {
    if (view_of(d->s, "effects").count == 0)
        return;
    add_differences(d, "The share of people in each class");
    document_add(d, BLOCK_ANSWER, causal_caveat(d->s));
}

static const char *odds_finding(source *s, view rows, size_t i) {
    const char *claim =
        phrase(s, "odds ratio %s", spell(s, view_number(rows, i, "estimate"), AS_ODDS));
    return phrase(
        s, "%s, class %s: %s.", view_text(rows, i, "term"), view_label(s, rows, i, "class"),
        qualified(s, claim, spell_row_interval(s, rows, i, AS_ODDS), evidence_of(rows, i)));
}

void answer_regress(document *d) {
    const view rows = slopes_of(d->s);
    if (rows.count == 0)
        return;
    document_add(
        d, BLOCK_ANSWER,
        "How each term goes with the odds of being in a class rather than in class 1, with the "
        "other terms held fixed. A ratio above 1 means higher odds; for a number, it is per unit:");
    add_findings(d, rows, odds_finding);
    document_add(d, BLOCK_ANSWER, "These are associations. They do not show what causes what.");
}

static void add_outcome_levels(document *d, view rows) {
    source *s = d->s;
    const number_style style = estimates_are_shares(s) ? AS_PERCENT : AS_MEASURE;
    document_add(d, BLOCK_ANSWER,
                 phrase(s, "The estimated %s in each class%s", quantity_words(s),
                        rows.count > 2 * MOST_FINDINGS ? " is in the table below." : ":"));
    for (size_t i = 0; rows.count <= 2 * MOST_FINDINGS && i < rows.count; i++)
        document_add(d, BLOCK_FINDING,
                     phrase(s, "%s: %s (%s).", row_words(s, rows, rows, i, "arm,level"),
                            spell(s, view_number(rows, i, "estimate"), style),
                            evidence_of(rows, i) == UNKNOWN
                                ? "uncertainty unknown"
                                : phrase(s, "%s %s", interval_heading(s),
                                         spell_row_interval(s, rows, i, style))));
}

/* Classes are compared with each other, never by whether each interval holds 0. */
static const char *heterogeneity_words(source *s, const char *subject) {
    const view pairs = view_of(s, "contrasts");
    const double p = view_least(pairs, "p_adjusted");
    if (isnan(p))
        return "";
    if (p >= 1 - confidence_level(s))
        return phrase(s,
                      "The data do not show that the %s differs between any two classes (smallest "
                      "adjusted %s), nor that it is the same.",
                      subject, spell_p(s, p));
    const view clearest = view_at(s, pairs, "p_adjusted", p);
    return phrase(s,
                  "There is evidence that the %s differs between classes, as between classes %s "
                  "and %s (%s, adjusted for the number of comparisons).",
                  subject, view_label(s, clearest, 0, "versus"),
                  view_label(s, clearest, 0, "class"), spell_p(s, p));
}

void answer_outcome(document *d) {
    source *s = d->s;
    const view outcomes = view_of(s, "outcomes");
    if (view_of(s, "effects").count > 0) {
        add_differences(d, phrase(s, "The %s in each class", quantity_words(s)));
        document_add(d, BLOCK_ANSWER, heterogeneity_words(s, "gap between the arms"));
        document_add(d, BLOCK_ANSWER, causal_caveat(s));
    } else if (outcomes.count > 0 && !view_has(outcomes, "arm")) {
        add_outcome_levels(d, outcomes);
        document_add(
            d, BLOCK_ANSWER,
            phrase_join(
                s, heterogeneity_words(s, "outcome"), " ",
                "A difference between classes is an association, and need not be caused by them."));
    }
}
