/* The answer in plain words, for the analyses that estimate no contrast. */
#include "base/limits.h"
#include "report/sections.h"
#include "report/traits.h"

static const char *size_words(source *s) {
    const view shares = view_of(s, "shares");
    const char *sizes = "";
    for (size_t k = 0; k < shares.count; k++)
        sizes = phrase_list(s, sizes, spell(s, view_number(shares, k, "share"), AS_PERCENT), k,
                            shares.count);
    return shares.count > 1 ? phrase(s, "The classes hold an estimated %s of people.", sizes) : "";
}

static const char *separation_words(source *s) {
    const double entropy = view_number(chosen_fit(s), 0, "entropy");
    if (isnan(entropy) || view_of(s, "shares").count < 2)
        return "";
    return phrase(s, "The items tell the classes apart %s (entropy %.2f, where 1 is perfect).",
                  entropy >= 0.8 ? "well" : (entropy >= 0.6 ? "moderately well" : "poorly"),
                  entropy);
}

void answer_fit(document *d) {
    source *s = d->s;
    const size_t classes = view_of(s, "shares").count;
    if (classes == 0)
        return;
    const char *model =
        phrase(s, "A model with %s", spell_count(s, (double)classes, "class", "classes"));
    const char *opening = phrase(
        s, "%s.",
        said(people_words(s)) ? phrase(s, "%s describes the answers of %s", model, people_words(s))
                              : model);
    document_add(
        d, BLOCK_ANSWER,
        phrase_join(s, opening, " ", phrase_join(s, size_words(s), " ", separation_words(s))));
}

void answer_select(document *d) {
    source *s = d->s;
    const view fits = view_of(s, "fit");
    if (said(source_setting(s, "recommended")))
        document_add(d, BLOCK_ANSWER,
                     phrase(s, "Of the models with %s classes, the one with %s is recommended. %s",
                            spell_range(s, view_least(fits, "classes"), view_most(fits, "classes"),
                                        AS_COUNT),
                            source_setting(s, "recommended"),
                            phrase_join(s, source_setting(s, "reason"), " ",
                                        source_setting(s, "disagreement"))));
    document_add(d, BLOCK_ANSWER, phrase_join(s, size_words(s), " ", separation_words(s)));
}

/* Only these counts come from a table with a row for each person. */
static void add_class_counts(document *d, view people, const char *column) {
    const double *class =
        lca_table_numbers(people.table, lca_table_column_index(people.table, column));
    double count[MOST_CLASSES + 1] = {0}, total = 0;
    for (size_t i = 0; class != NULL && i < people.count; i++)
        if (class[i] >= 1 && class[i] <= MOST_CLASSES) {
            count[(size_t) class[i]]++;
            total++;
        }
    for (size_t k = 1; k <= MOST_CLASSES; k++)
        if (count[k] > 0)
            document_add(d, BLOCK_FINDING,
                         phrase(d->s, "Class %zu: %s (%s)", k,
                                spell_count(d->s, count[k], "row", "rows"),
                                spell(d->s, count[k] / total, AS_PERCENT)));
}

void answer_score(document *d) {
    document_add(
        d, BLOCK_ANSWER,
        "Each row that could be scored was given its most likely class. That class may be "
        "wrong: the table posterior has each row's probabilities. The model, and the shares "
        "and profiles below, are as they were saved.");
    add_class_counts(d, view_of(d->s, "posterior"), "class");
}

void answer_simulate(document *d) {
    source *s = d->s;
    const view data = view_of(s, "data");
    const char *design = source_setting(s, "design");
    document_add(d, BLOCK_ANSWER,
                 phrase(s, "%s drawn from %s. They are not real people.",
                        data.count > 0 ? phrase(s, "The table data holds %s",
                                                spell_count(s, (double)data.count, "row", "rows"))
                                       : "Rows are",
                        said(design) ? phrase(s, "the design %s", design) : "a model"));
    add_class_counts(d, data, "true_class");
}

void answer_study(document *d) {
    source *s = d->s;
    const view all = view_of(s, "study");
    const view_list methods = view_split(s, all, "method");
    if (all.count == 0)
        return;
    document_add(
        d, BLOCK_ANSWER,
        phrase(s,
               "Estimates of %s were held against the known truth in %s. A sound method has a bias "
               "near 0, and its intervals cover the truth in about %s of samples.",
               source_is(s, "design", "zhang") ? "the risk difference in each class"
                                               : "the effect on the share of class 3",
               spell_count(s, (double)view_split(s, all, "n,effect,confounding").count, "condition",
                           "conditions"),
               confidence_words(s)));
    for (const view *m = methods.part; m < methods.part + methods.count; m++)
        document_add(
            d, BLOCK_FINDING,
            phrase(
                s, "%s: bias %s percentage points, coverage %s%s.", view_text(*m, 0, "method"),
                spell_range(s, view_least(*m, "bias"), view_most(*m, "bias"), AS_POINTS),
                spell_range(s, view_least(*m, "coverage"), view_most(*m, "coverage"), AS_PERCENT),
                view_most(*m, "failures") > 0 ? "; it failed in some samples" : ""));
    const double fewest = view_least(all, "replicates"), level = confidence_level(s);
    if (fewest > 0)
        document_add(
            d, BLOCK_ANSWER,
            phrase(
                s,
                "With %s, chance alone moves a coverage by about %s points (one standard error).",
                spell_count(s, fewest, "sample", "samples"),
                spell(s, sqrt(level * (1 - level) / fewest), AS_POINTS)));
}
