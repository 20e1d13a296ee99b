/* What an analyst reads on the screen. */
#include "cli/support/shell.h"

#include <string.h>

#define CLOUTH "lca simulate --design clouth --rows 1500 | lca "
#define PROSTATE "lca simulate --design prostate --rows 85 | lca "
#define SCORES "--items ql:fi --ordinal ql:fi --classes 1-2"

TEST(a_fit_with_covariates_shows_their_odds_ratios_and_names_its_hypothesis) {
    const char *summary = output_of(CLOUTH "fit - --items y1:y6 --classes 3 --covariates c1,c2");
    assert_holds(summary, "Odds of each class rather than class 1");
    assert_holds(summary, "3      c2");
    assert_holds(summary, "enter that fit's own posteriors");
    assert_holds(summary, "Hypothesis: no association with");
}

/* With 85 people, the second model has more parameters than AICc allows. */
TEST(a_criterion_has_no_say_against_a_model_that_it_cannot_judge) {
    const char *summary = output_of(PROSTATE "select - " SCORES);
    assert_holds(summary, "It has the lowest BIC");
    assert_null(strstr(summary, "Each p tests"));
    const char *votes = output_of(PROSTATE "select - " SCORES " --table criteria");
    assert_holds(votes, "BIC,");
    assert_null(strstr(votes, "AICc"));
}

/* 1.5% against 2%. */
TEST(balance_labels_both_differences_and_their_denominator) {
    const char *summary =
        output_of("lca simulate --design clouth --rows 4000 | awk -F, -v OFS=, "
                  "'NR == 1 { print $0, \"arm\", \"rare\"; next } "
                  "{ print $0, NR %% 2, NR <= 61 || (NR <= 81 && NR %% 2) }' | "
                  "lca effect - --items y1:y6 --classes 3 --treatment arm --confounders rare | "
                  "tr -s ' \\n' ' '");
    assert_holds(summary,
                 "Raw before Raw after Denominator Standardised before Standardised after");
    assert_holds(summary, "rare 0.00500 ");
    assert_holds(summary, " 0.131 0.038 ");
    assert_holds(summary, "the root of the mean of the two arms' variances");
}

TEST(a_study_names_its_settings_as_an_analysis_does) {
    assert_holds(output_of("lca study --rows 300 --effect 2 --confounding 1 --replicates 2 "
                           "--method ml --variance bootstrap --resamples 20 --bias-correction "
                           "--table settings"),
                 "\nbias_correction,true\n");
}

TEST(weighted_selection_says_which_tests_hold_and_why) {
    const outcome o = assert_exits(0, "cannot mimic the design behind sampling weights",
                                   CLOUTH "select - --items y1:y6 --classes 1-2 --blrt 19 "
                                          "--weights true_class --table fit");
    assert_holds(o.err, "VLMR and LMR tests allow for the design");
    assert_true(csv_number(o.out, "vlmr_p", 1) < 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fit_with_covariates_shows_their_odds_ratios_and_names_its_hypothesis),
        cmocka_unit_test(a_criterion_has_no_say_against_a_model_that_it_cannot_judge),
        cmocka_unit_test(balance_labels_both_differences_and_their_denominator),
        cmocka_unit_test(a_study_names_its_settings_as_an_analysis_does),
        cmocka_unit_test(weighted_selection_says_which_tests_hold_and_why),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
