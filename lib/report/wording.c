#include "report/wording.h"

static const char *with_decimals(source *s, double number, int decimals) {
    if (fabs(number) >= 1e12)
        return phrase(s, "%.3g", number);
    const char *digits = phrase(s, "%.*f", decimals, number);
    const bool negative_zero = digits[0] == '-' && digits[strspn(digits, "-0.")] == '\0';
    return digits + negative_zero;
}

static const char *with_commas(source *s, double count) {
    if (count < 1000 || count >= 1e15)
        return with_decimals(s, count, 0);
    const char *groups = "";
    int64_t whole = llround(count);
    for (; whole >= 1000; whole /= 1000)
        groups = phrase(s, ",%03d%s", (int)(whole % 1000), groups);
    return phrase(s, "%d%s", (int)whole, groups);
}

static const char *three_digits(source *s, double number) {
    const double size = fabs(number);
    if (size > 0 && (size < 1e-4 || size >= 1e9))
        return phrase(s, "%.2e", number);
    return with_decimals(s, number, size > 0 ? (int)fmax(0, 2 - floor(log10(size))) : 0);
}

double shown_value(double number, number_style style) {
    if (style == AS_WHOLE_PERCENT || style == AS_PERCENT || style == AS_POINTS)
        return 100 * number;
    return style == AS_ODDS ? exp(number) : number;
}

const char *spell(source *s, double number, number_style style) {
    number = shown_value(number, style);
    if (!isfinite(number))
        return isnan(number) ? UNAVAILABLE : (number > 0 ? "Inf" : "-Inf");
    switch (style) {
    case AS_COUNT:
        return with_commas(s, number);
    case AS_WHOLE_PERCENT:
    case AS_PERCENT:
        return phrase(s, "%s%%", with_decimals(s, number, style == AS_PERCENT));
    case AS_POINTS:
    case AS_TENTHS:
        return with_decimals(s, number, 1);
    case AS_HUNDREDTHS:
        return with_decimals(s, number, 2);
    case AS_THOUSANDTHS:
        return with_decimals(s, number, 3);
    case AS_P:
        return number < 0.001 ? "<0.001" : with_decimals(s, number, 3);
    default:
        return three_digits(s, number);
    }
}

const char *spell_range(source *s, double low, double high, number_style style) {
    const char *from = spell(s, low, style), *to = spell(s, high, style);
    return same_words(from, to) ? from : phrase(s, "%s to %s", from, to);
}

const char *spell_limit(source *s, double limit, number_style style) {
    const double shown = shown_value(limit, style);
    if (style == AS_POINTS && fabs(shown) < 0.05 && fabs(shown) >= 0.0005)
        return phrase(s, "%.1g", shown);
    if (style == AS_ODDS && fabs(shown - 1) < 0.005)
        return with_decimals(s, shown, 4);
    return spell(s, limit, style);
}

const char *spell_interval(source *s, double lower, double upper, number_style style) {
    if (isnan(lower) || isnan(upper))
        return UNAVAILABLE;
    return phrase(s, "%s to %s", spell_limit(s, lower, style), spell_limit(s, upper, style));
}

const char *spell_row_interval(source *s, view rows, size_t i, number_style style) {
    return spell_interval(s, view_number(rows, i, "lower"), view_number(rows, i, "upper"), style);
}

const char *spell_p(source *s, double p) {
    return p < 0.001 ? "p < 0.001" : phrase(s, "p = %s", spell(s, p, AS_P));
}

const char *spell_count(source *s, double count, const char *one, const char *several) {
    return phrase(s, "%s %s", spell(s, count, AS_COUNT), count == 1 ? one : several);
}

double confidence_level(const source *s) {
    const double level = source_number(s, "confidence");
    return isnan(level) ? 0.95 : level;
}

const char *confidence_words(source *s) {
    return phrase(s, "%g%%", 100 * confidence_level(s));
}

const char *interval_heading(source *s) {
    return phrase(s, "%s CI", confidence_words(s));
}

const char *arm_words(source *s, const char *arm) {
    return said(arm) ? phrase_join(s, source_setting(s, "treatment"), " = ", arm) : "";
}

const char *row_words(source *s, view all, view row, size_t i, const char *columns) {
    const char *words = phrase(s, "Class %s", view_label(s, row, i, "class"));
    while (columns != NULL) {
        const char *column = phrase_of_span(s, text_next(&columns, ','));
        const char *name = same_words(column, "level") ? source_setting(s, "outcome") : "";
        if (view_varies(all, column))
            words = phrase_join(s, words, ", ",
                                phrase_join(s, name, " = ", view_label(s, row, i, column)));
    }
    return words;
}

static bool has_outcome(const source *s) {
    return view_of(s, "outcomes").count > 0 || said(source_setting(s, "outcome"));
}

bool estimates_are_shares(const source *s) {
    return !has_outcome(s) || source_is(s, "family", "binary") ||
           source_is(s, "family", "nominal") || view_has(view_of(s, "outcomes"), "level");
}

const char *quantity_words(source *s) {
    if (!has_outcome(s))
        return "share";
    const char *name = source_setting(s, "outcome");
    name = said(name) ? name : "the outcome";
    if (!estimates_are_shares(s))
        return phrase(s, "mean of %s", name);
    const view outcomes = view_of(s, "outcomes");
    if (view_varies(outcomes, "level"))
        return phrase(s, "probability of each level of %s", name);
    const char *event = view_text(outcomes, 0, "level");
    return phrase(s, "risk of %s",
                  phrase_join(s, name, " = ", said(event) ? event : source_setting(s, "event")));
}

number_style difference_style(const source *s) {
    return estimates_are_shares(s) ? AS_POINTS : AS_MEASURE;
}

const char *outcomes_title(source *s) {
    return phrase(s, "The %s by class%s", quantity_words(s),
                  view_has(view_of(s, "outcomes"), "arm") ? " and arm" : "");
}

const char *effects_title(source *s, view effects) {
    return phrase_join(
        s, phrase(s, "Difference in %s", has_outcome(s) ? quantity_words(s) : "class share"), ": ",
        view_varies(effects, "contrast") ? "" : arm_words(s, view_text(effects, 0, "contrast")));
}

const char *balance_title(source *s, view balance) {
    return phrase(s, "Balance of the confounders: %s",
                  phrase_join(s, arm_words(s, view_text(balance, 0, "arm")), " vs ",
                              source_setting(s, "control")));
}

const char *adjustment_words(const source *s) {
    return strstr(source_setting(s, "weighting"), "matching") != NULL ? "matching" : "weighting";
}

static bool view_holds(view v, int64_t row) {
    for (size_t i = 0; i < v.count; i++)
        if (view_row(v, i) == row)
            return true;
    return false;
}

view least_balanced(source *s, view balance, size_t most) {
    if (balance.count <= most)
        return balance;
    const view before = view_largest(s, balance, "smd", most / 2);
    const view after = view_largest(s, balance, "weighted_smd", most / 2);
    view kept = {0};
    for (size_t i = 0; i < balance.count; i++)
        if (view_holds(before, view_row(balance, i)) || view_holds(after, view_row(balance, i)))
            view_add(s, &kept, balance, i);
    return kept;
}

const char *balance_omissions(source *s, view shown, view all) {
    if (shown.count == all.count)
        return "";
    return phrase(s, "Shown are the %zu of %zu terms that differ most before or after %s.",
                  shown.count, all.count, adjustment_words(s));
}

view slopes_of(source *s) {
    return view_except(s, view_of(s, "coefficients"), "term", "(intercept)");
}
