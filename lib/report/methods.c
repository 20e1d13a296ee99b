/* The methods paragraph, from the settings that the analysis recorded. */
#include "report/sections.h"

/* The sentence if the setting is there, with its value between the two parts. */
static const char *about(source *s, const char *before, const char *setting, const char *after) {
    const char *value = source_setting(s, setting);
    return said(value) ? phrase(s, "%s%s%s", before, value, after) : "";
}

/* The same for a list of columns, with a space after each comma. */
static const char *about_list(source *s, const char *before, const char *setting,
                              const char *after) {
    const char *list = "";
    for (const char *rest = source_setting(s, setting); said(rest);)
        list = phrase_join(s, list, ", ", phrase_of_span(s, text_next(&rest, ',')));
    return said(list) ? phrase(s, "%s%s%s", before, list, after) : "";
}

/* " (2 nominal and 3 ordinal)", or "" if all are nominal. */
static const char *kind_words(source *s) {
    const view items = view_of(s, "items");
    const view_list kinds = view_split(s, items, "kind");
    if (view_where(s, items, "kind", "nominal").count == items.count)
        return "";
    const char *words = "";
    for (size_t i = 0; i < kinds.count; i++) {
        const char *kind = view_text(kinds.part[i], 0, "kind");
        const char *entry =
            phrase(s, "%zu %s%s", kinds.part[i].count, kind,
                   same_words(kind, "ordinal") ? " with adjacent-category logits" : "");
        words = phrase_list(s, words, entry, i, kinds.count);
    }
    return phrase(s, " (%s)", words);
}

static const char *model_sentences(source *s) {
    const view fit = chosen_fit(s), fits = view_of(s, "fit");
    if (fit.count == 0)
        return "";
    const char *model = phrase(s, "A latent class model with %s",
                               spell_count(s, view_number(fit, 0, "classes"), "class", "classes"));
    if (view_of(s, "items").count > 0)
        model = phrase(s, "%s and %s%s, taken as independent within classes,", model,
                       spell_count(s, (double)view_of(s, "items").count, "item", "items"),
                       kind_words(s));
    if (said(source_setting(s, "model")))
        return phrase(s, "%s had been estimated beforehand.", model);
    const char *words =
        phrase(s, "%s was estimated by %s in %s", model,
               source_number(s, "prior") > 0 ? "its posterior mode under a Dirichlet prior"
                                             : "maximum likelihood",
               spell_count(s, view_number(fit, 0, "n"), "person", "people"));
    if (view_number(fit, 0, "starts") > 1)
        words = phrase(s, "%s, from %s starts, of which %s reached the best fit", words,
                       view_label(s, fit, 0, "starts"), view_label(s, fit, 0, "replicated"));
    words = phrase(s, "%s. Unanswered items were taken as missing at random.", words);
    if (fits.count > 1)
        words = phrase(
            s, "Models with %s classes were compared. %s",
            spell_range(s, view_least(fits, "classes"), view_most(fits, "classes"), AS_COUNT),
            words);
    return words;
}

static bool is_weighted(const source *s) {
    return said(source_setting(s, "weighting")) && !source_is(s, "weighting", "none") &&
           !source_is(s, "method", "regression");
}

static const char *estimand_words(const source *s) {
    if (source_is(s, "estimand", "att"))
        return "the average effect on the treated";
    return source_is(s, "estimand", "overlap") ? "the average effect in the overlap population"
                                               : "the average treatment effect";
}

static const char *weighting_sentence(source *s) {
    if (!is_weighted(s))
        return "";
    const bool has_products = strpbrk(source_setting(s, "confounders"), "*^") != NULL;
    const char *model =
        source_is(s, "propensity_model", "scores from outside")
            ? "propensity scores estimated elsewhere"
            : phrase(s, "%s%s", about(s, "a ", "propensity_model", " propensity model"),
                     said(source_setting(s, "propensity_model"))
                         ? about_list(s, " (", "confounders",
                                      has_products ? ", with their lower-order terms)" : ")")
                         : "");
    return phrase(s, "To estimate %s, confounding was adjusted for by %s.", estimand_words(s),
                  phrase_join(s, source_setting(s, "weighting"), ", based on ", model));
}

static const char *estimator_sentence(source *s) {
    static const struct {
        const char *method, *words, *if_weighted;
    } known[] = {
        {"ml", "the bias-adjusted three-step maximum likelihood method (Vermunt 2010)",
         ", with the propensity weights in the third step (Clouth et al. 2022)"},
        {"bch", "the bias-adjusted three-step method of Bolck, Croon and Hagenaars (2004)", ""},
        {"uncorrected", "the three-step method, without correction for classification error", ""},
        {"classify-analyze",
         "the classify-analyze approach (Zhang et al. 2018), which takes the most likely class as "
         "observed and ignores classification error",
         ""},
        {"two-step", "the two-step method (Bakk and Kuha 2018)", ""},
        {"one-step", "a one-step model, estimated jointly with the classes",
         " under propensity weights (Lanza et al. 2013)"},
        {"regression",
         "a regression-adjusted one-step model, with estimates standardised to the target "
         "population",
         ""},
        {"doubly-robust",
         "a doubly robust, weighted BCH regression (Bolck, Croon and Hagenaars 2004), with "
         "estimates standardised to the target population",
         ""}};
    const char *related =
        said(source_setting(s, "outcome"))
            ? "the outcome"
            : (said(source_setting(s, "treatment")) ? "the treatment" : "the covariates");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (source_is(s, "method", known[i].method))
            return phrase(s, "The classes were related to %s by %s%s.%s", related, known[i].words,
                          is_weighted(s) && same_words(adjustment_words(s), "weighting")
                              ? known[i].if_weighted
                              : "",
                          source_is(s, "assignment", "none")
                              ? ""
                              : about(s, " Assignment to classes was ", "assignment", "."));
    return "";
}

static const char *variance_sentence(source *s) {
    const char *origin = "";
    if (source_is(s, "variance", "full"))
        origin = "a sandwich estimator stacked over all steps, with a small-sample correction and "
                 "t quantiles";
    else if (source_is(s, "variance", "fixed"))
        origin = "a variance estimator that takes the earlier steps as known";
    else if (source_is(s, "variance", "bootstrap"))
        origin = phrase(s, "the bootstrap%s%s", about(s, " with ", "resamples", " resamples"),
                        source_is(s, "bias_correction", "true")
                            ? ", whose estimate of bias was subtracted"
                            : "");
    else
        origin = source_is(s, "information", "robust")
                     ? "the sandwich estimator"
                     : about(s, "the ", "information", " information");
    return said(origin) ? phrase(s, "Standard errors and %s confidence intervals come from %s.",
                                 confidence_words(s), origin)
                        : "";
}

const char *methods_paragraph(source *s) {
    const bool simulated =
        source_is(s, "analysis", "study") || source_is(s, "analysis", "simulate");
    const char *const sentences[] = {
        about(s, "Data were simulated from the design ", "design", "."),
        simulated ? "" : model_sentences(s),
        about(s, "Rows were counted by the frequencies in ", "frequency", "."),
        about(s, "The sampling weights in ", "weights", " entered every step."),
        weighting_sentence(s),
        source_is(s, "method", "regression") ? phrase(s, "The estimand was %s.", estimand_words(s))
                                             : "",
        source_number(s, "trim") > 0 ? about(s, "People with a propensity score below ", "trim",
                                             " for any arm were left out.")
                                     : "",
        source_number(s, "truncate") < 1
            ? about(s, "Weights were capped at their ", "truncate", " quantile.")
            : "",
        source_number(s, "caliper") > 0 ? about(s, "The caliper was ", "caliper",
                                                " standard deviations of the logit of the score.")
                                        : "",
        source_is(s, "missing_confounders", "category")
            ? "Any missing confounder was kept as a category or indicator."
            : "",
        source_is(s, "missing_confounders", "drop")
            ? "Anyone with a missing confounder was left out."
            : "",
        source_is(s, "missing_confounders", "impute") && said(source_setting(s, "imputations"))
            ? "Missing confounders were imputed by chained equations."
            : "",
        about(s, "Estimates from ", "imputations",
              " imputed data sets were pooled by Rubin's rules."),
        simulated ? "" : estimator_sentence(s),
        source_is(s, "method", "regression") ? about_list(s, "It adjusted for ", "confounders", ".")
                                             : "",
        about_list(s, "The covariates were ", "covariates", "."),
        variance_sentence(s),
        about(s, "Standard errors allow for clustering by ", "cluster", "."),
        phrase(s, "The analysis used liblca %s%s.", lca_version(),
               about(s, " with seed ", "seed", ""))};
    const char *paragraph = "";
    for (size_t i = 0; i < sizeof sentences / sizeof *sentences; i++)
        paragraph = phrase_join(s, paragraph, " ", sentences[i]);
    return paragraph;
}
