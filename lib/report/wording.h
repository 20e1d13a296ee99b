/* How numbers, arms and methods are put to a reader. */
#ifndef LCA_REPORT_WORDING_H
#define LCA_REPORT_WORDING_H

#include "report/source.h"

#define UNAVAILABLE "n/a"

typedef enum number_style {
    AS_LABEL,
    AS_COUNT,         /* 12,345 */
    AS_WHOLE_PERCENT, /* 12% */
    AS_PERCENT,       /* 12.3% */
    AS_POINTS,        /* 12.3, for 0.123 */
    AS_TENTHS,
    AS_HUNDREDTHS,
    AS_THOUSANDTHS,
    AS_MEASURE, /* three digits, whatever the unit */
    AS_ODDS,    /* the same, of the exponential */
    AS_P
} number_style;

/* The number on the scale on which it is shown. */
double shown_value(double number, number_style style);
const char *spell(source *s, double number, number_style style);

/* "a to b", or one number where they read the same. */
const char *spell_range(source *s, double low, double high, number_style style);

/* With more digits where rounding would hide on which side of no difference a limit lies. */
const char *spell_limit(source *s, double limit, number_style style);
const char *spell_interval(source *s, double lower, double upper, number_style style);

/* From the columns lower and upper. */
const char *spell_row_interval(source *s, view rows, size_t i, number_style style);

/* "p = 0.012" or "p < 0.001". */
const char *spell_p(source *s, double p);

/* "1 class", "3 classes". */
const char *spell_count(source *s, double count, const char *one, const char *several);

double confidence_level(const source *s);
const char *confidence_words(source *s); /* "95%" */
const char *interval_heading(source *s); /* "95% CI" */

/* "z = 1", or the arm alone if the treatment has no name. */
const char *arm_words(source *s, const char *arm);

/* Of a row: "Class 2", followed by its cells in those of these columns that vary in `all`. */
const char *row_words(source *s, view all, view row, size_t i, const char *columns);

/* Whether the estimates are shares or risks, and not means. */
bool estimates_are_shares(const source *s);

/* What is estimated: "share", "risk of death = 1", "mean of weight". */
const char *quantity_words(source *s);

number_style difference_style(const source *s);

/* Shared by a figure and its table. */
const char *outcomes_title(source *s);
const char *effects_title(source *s, view effects);
const char *balance_title(source *s, view balance);

/* "weighting" or "matching". */
const char *adjustment_words(const source *s);

/* The size of standardised difference above which arms are usually taken to differ. */
#define NOTABLE_IMBALANCE 0.1

/* About `most` rows of "balance": the worst before weighting and the worst after. */
view least_balanced(source *s, view balance, size_t most);
const char *balance_omissions(source *s, view shown, view all);

/* The rows of "coefficients" but the intercepts. */
view slopes_of(source *s);

#endif
