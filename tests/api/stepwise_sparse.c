/* Empty cells, few events and few units in "effect", "regress" and "outcome". */
#include "support/awkward.h"

/* A mean of 0 with an interval that starts there and has some width. Frees the result. */
static void check_zero(lca_result *r, const char *table, size_t k, double least, double most) {
    const size_t row = 2 * fitted_class(r, k) + 1;
    assert_near(cell_of(r, table, "estimate", row), 0, 0);
    assert_near(cell_of(r, table, "lower", row), 0, 0);
    assert_near(cell_of(r, table, "upper", row), (least + most) / 2, (most - least) / 2);
    assert_true(isnan(cell_of(r, "effects", "ratio_lower", row / 2)));
    assert_true(has_diagnostic(r, "boundary-estimate", "arm '1'"));
    lca_result_free(r);
}

TEST(an_empty_class_in_one_arm) {
    people p = clear_sample(600, 57);
    EACH_ROW(p) people_column(&p, "z")[row] = row % 2 == 0 && people_column(&p, "truth")[row] != 1;
    const char *const ways[] = {
        "ml",         "bch",           "two-step",        "one-step",
        "regression", "doubly-robust", "ml covariates x", "ml variance bootstrap resamples 20"};
    for (size_t i = 0; i < COUNT(ways); i++)
        check_zero(run_people(&p, CLOUTH_EFFECT "method %s", ways[i]), "arm_shares", 1, 0.01, 0.03);
    const char *const outcomes[] = {"event",
                                    "score",
                                    "score method ml",
                                    "event covariates x",
                                    "score covariates x",
                                    "visits family count covariates x",
                                    "event method classify-analyze covariates x",
                                    "score variance bootstrap resamples 20"};
    for (size_t i = 0; i < COUNT(outcomes); i++) {
        lca_result *r = run_people(&p, CLOUTH_OUTCOME "%s", outcomes[i]);
        if (!isnan(cell_of(r, "effects", "estimate", fitted_class(r, 1))) ||
            !(cell_of(r, "effects", "se", fitted_class(r, 0)) > 0))
            fail_msg("%s: an effect in the empty class, or none in a full one", outcomes[i]);
        assert_true(has_diagnostic(r, "empty-class", "arm '1'"));
        lca_result_free(r);
    }
    people_free(&p);
}

/* With overlapping classes, a share of 0 is far less certain than a count of 0. */
TEST(an_empty_class_among_unclear_ones) {
    world w = clouth_world(1);
    w.effect[1][1] = -30;
    people p = {0};
    lca_result *r = NULL;
    size_t row = 0;
    for (uint64_t seed = 1; r == NULL || cell_of(r, "arm_shares", "estimate", row) > -0.012;
         seed++) {
        assert_true(seed < 50);
        lca_result_free(r);
        people_free(&p);
        p = people_draw(&w, 1500, seed);
        r = run_people(&p, CLOUTH_EFFECT "method bch");
        row = 2 * fitted_class(r, 1) + 1;
    }
    const double se = cell_of(r, "arm_shares", "se", row);
    assert_true(has_diagnostic(r, "out-of-range", "arm '1'"));
    lca_result_free(r);
    check_zero(run_people(&p, CLOUTH_EFFECT "method ml"), "arm_shares", 1, 1.9 * se, 2.2 * se);
    const char *const ways[] = {"ml covariates c1", "two-step", "one-step", "regression"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        r = run_people(&p, CLOUTH_EFFECT "method %s", ways[i]);
        assert_near(cell_of(r, "arm_shares", "estimate", row), 0, se);
        assert_near(cell_of(r, "arm_shares", "se", row), se, 0.6 * se);
        lca_result_free(r);
    }
    const char *const outcomes[] = {"score", "score covariates x", "visits family count"};
    for (size_t i = 0; i < COUNT(outcomes); i++) {
        r = run_people(&p, CLOUTH_OUTCOME "%s", outcomes[i]);
        assert_true(isnan(cell_of(r, "outcomes", "estimate", row)));
        assert_true(cell_of(r, "effects", "se", fitted_class(r, 0)) > 0);
        lca_result_free(r);
    }
    people_free(&p);
}

/* Covariates average a class's outcome over both arms, which must not hide that one lacks the
 * class. With the prior its posteriors there are not quite 0, so the likelihood is not flat. */
TEST(covariates_do_not_hide_an_empty_or_tiny_class) {
    const char *const ways[] = {"event", "event method two-step", "event method uncorrected",
                                "score", "score method ml",       "visits family count method ml"};
    for (size_t members = 0; members < 2; members++) {
        people p = clear_sample(600, 57);
        size_t treated = 0;
        EACH_ROW(p)
        people_column(&p, "z")[row] =
            row % 2 == 0 && (people_column(&p, "truth")[row] != 1 || treated++ < members);
        for (size_t i = 0; i < COUNT(ways); i++) {
            lca_result *r =
                run_people(&p, CLOUTH_OUTCOME "%s covariates x confounders - prior 20", ways[i]);
            const size_t k = fitted_class(r, 1);
            if (!isnan(cell_of(r, "effects", "p", k)))
                fail_msg("%s: a test of an effect among %zu treated", ways[i], members);
            assert_true(cell_of(r, "effects", "p", fitted_class(r, 0)) > 0);
            assert_true(isnan(cell_of(r, "effects", "estimate", k))
                            ? has_diagnostic(r, "empty-class", "arm '1'")
                            : has_diagnostic(r, "no-standard-error", "next to nobody"));
            lca_result_free(r);
        }
        people_free(&p);
    }
}

/* Each arm then has its own error matrix, with a class missing in one, and so has the row without
 * an arm. */
TEST(an_empty_class_with_unequal_gaps) {
    people p = clear_sample(600, 57);
    EACH_ROW(p) {
        const bool treated = row % 2 == 0 && people_column(&p, "truth")[row] != 1;
        people_column(&p, "z")[row] = row == 1 ? NAN : (double)treated;
        p.values[0][row] += treated ? (row % 4 == 0 ? NAN : 0) : 0;
    }
    check_zero(run_people(&p, CLOUTH_EFFECT), "arm_shares", 1, 0.01, 0.03);
    check_zero(run_people(&p, CLOUTH_EFFECT "method bch"), "arm_shares", 1, 0.01, 0.03);
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "score");
    assert_true(has_diagnostic(r, "empty-class", "arm '1'"));
    assert_true(cell_of(r, "effects", "se", fitted_class(r, 0)) > 0);
    lca_result_free(r);
    people_free(&p);
}

TEST(a_class_of_one_person_in_an_arm) {
    people p = clear_sample(600, 57);
    size_t treated = 0;
    EACH_ROW(p)
    people_column(&p, "z")[row] =
        row % 2 == 0 && (people_column(&p, "truth")[row] != 1 || treated++ == 0);
    const char *const ways[] = {"score", "visits family count method two-step",
                                "score variance fixed"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        lca_result *r = run_people(&p, CLOUTH_OUTCOME "%s confounders -", ways[i]);
        assert_true(isnan(cell_of(r, "effects", "p", fitted_class(r, 1))));
        assert_true(cell_of(r, "effects", "p", fitted_class(r, 0)) > 0);
        assert_true(has_diagnostic(r, "no-standard-error", "next to nobody"));
        lca_result_free(r);
    }
    people_free(&p);
}

/* Posteriors of nearly 0 leave a risk of nearly 0, which is no more certain. */
TEST(next_to_no_events) {
    people p = clear_sample(600, 61);
    EACH_ROW(p) {
        p.values[row % 6][row] = row % 5 == 0 ? 1 - p.values[row % 6][row] : p.values[row % 6][row];
        people_column(&p, "event")[row] *= people_column(&p, "truth")[row] == 2;
    }
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "event method all");
    for (size_t row = 0; row < rows_of(r, "comparison"); row++)
        assert_true(cell_of(r, "comparison", "se", row) > 0.005);
    lca_result_free(r);
    people_free(&p);
}

TEST(no_events_in_a_class_and_arm) {
    people p = clear_sample(600, 58);
    EACH_ROW(p)
    if (people_column(&p, "truth")[row] == 1 && people_column(&p, "z")[row] == 1)
        people_column(&p, "event")[row] = people_column(&p, "visits")[row] = 0;
    const char *const ways[] = {"ml",
                                "bch",
                                "two-step",
                                "one-step",
                                "classify-analyze",
                                "ml covariates x",
                                "bch covariates x",
                                "ml variance bootstrap resamples 20"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        check_zero(run_people(&p, CLOUTH_OUTCOME "event method %s", ways[i]), "outcomes", 1, 0.015,
                   0.06);
        check_zero(run_people(&p, CLOUTH_OUTCOME "visits family count method %s", ways[i]),
                   "outcomes", 1, 0.015, 0.06);
    }
    people_free(&p);
}

/* The fit passes through the one unit, whose residual of 0 would pass for precision. */
TEST(a_coefficient_of_one_person_or_cluster_has_no_error) {
    people p = clear_sample(600, 61);
    EACH_ROW(p) {
        people_column(&p, "site")[row] = (double)(row % 24);
        people_column(&p, "lone")[row] = row == 7;
        people_column(&p, "rest")[row] = row != 7;
        people_column(&p, "six")[row] = row < 6;
        people_column(&p, "twenty")[row] = row < 20;
        people_column(&p, "ward")[row] = row % 24 == 0;
    }
    const struct {
        const char *call, *table, *words;
        size_t row;
        bool has_error;
    } cases[] = {
        {CLOUTH_OUTCOME "score covariates lone,x", "interaction", "'lone'", 6, false},
        {CLOUTH_OUTCOME "score covariates rest,x categorical rest", "interaction", "'rest=1'", 6,
         false},
        {CLOUTH_OUTCOME "score covariates six,x confounders -", "interaction", "'six'", 6, true},
        {CLOUTH_OUTCOME "score covariates twenty,x confounders -", "interaction", NULL, 6, true},
        {CLOUTH_OUTCOME "event covariates ward,x cluster site", "interaction", "'ward'", 6, false},
        {CLOUTH_EFFECT "covariates ward,x cluster site", "coefficients", "'ward'", 1, false},
        {REGRESS "ward,x cluster site", "coefficients", "'ward'", 1, false},
        {REGRESS "ward,x", "coefficients", NULL, 1, true}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        lca_result *r = run_people(&p, "%s", cases[i].call);
        const char *table = cases[i].table, *words = cases[i].words;
        assert_true(isfinite(cell_of(r, table, "estimate", cases[i].row)));
        assert_true((cell_of(r, table, "se", cases[i].row) > 0) == cases[i].has_error);
        assert_true(cell_of(r, table, "se", cases[i].row + 1) > 0);
        assert_true(has_diagnostic(r, "few-units", words != NULL ? words : "") == (words != NULL));
        lca_result_free(r);
    }
    people_free(&p);
}

TEST(a_class_of_one_cluster_or_few_people_in_an_arm) {
    people p = clear_sample(600, 62);
    size_t seen = 0;
    EACH_ROW(p) {
        const bool in_cell =
            people_column(&p, "truth")[row] == 1 && people_column(&p, "z")[row] == 1;
        people_column(&p, "site")[row] = in_cell ? 0 : (double)(row % 24);
        people_column(&p, "few")[row] = in_cell && ++seen > 5 ? 0 : people_column(&p, "z")[row];
    }
    const char *const ways[] = {"score", "event covariates x",
                                "event variance bootstrap resamples 20"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        lca_result *r = run_people(&p, CLOUTH_OUTCOME "%s cluster site", ways[i]);
        assert_true(isnan(cell_of(r, "effects", "se", fitted_class(r, 1))));
        assert_true(cell_of(r, "effects", "se", fitted_class(r, 0)) > 0);
        assert_true(
            has_diagnostic(r, "few-units", "arm '1' rests on the equivalent of 1.0 clusters"));
        lca_result_free(r);
    }
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "score treatment few confounders -");
    assert_true(cell_of(r, "effects", "se", fitted_class(r, 1)) > 0);
    assert_true(has_diagnostic(r, "few-units", "arm '1' rests on the equivalent of 5.0 people"));
    lca_result_free(r);
    people_free(&p);
}

/* Eight contrasts from twelve clusters. Against F(8, 11), about 40% of these would be rejected. */
TEST(tests_of_many_contrasts_hold_with_few_clusters) {
    people p = clear_sample(480, 63);
    uint64_t stream = 63;
    size_t rejected = 0;
    for (size_t i = 0; i < 60; i++) {
        EACH_ROW(p) {
            people_column(&p, "site")[row] = (double)(row % 12);
            people_column(&p, "region")[row] = (double)(row % 8);
            people_column(&p, "noise")[row] = floor(5 * next_uniform(&stream));
        }
        lca_result *r = run_people(&p, REGRESS "noise categorical noise cluster site starts 4");
        assert_near(cell_of(r, "tests", "denominator_df", 0), 4, 1e-9);
        rejected += !(cell_of(r, "tests", "p", 0) > 0.05);
        lca_result_free(r);
    }
    assert_true(rejected <= 7);
    lca_result *r = run_people(&p, REGRESS "noise categorical noise cluster region");
    assert_true(isnan(cell_of(r, "tests", "p", 0)));
    assert_true(has_diagnostic(r, "few-units", "'all covariates'"));
    lca_result_free(r);
    people_free(&p);
}

/* The only event of a class and arm has a slight weight, which a sandwich takes for precision. */
TEST(covariates_do_not_make_a_fraction_of_an_event_precise) {
    people p = clear_sample(600, 64);
    size_t seen = 0;
    EACH_ROW(p) {
        const bool in_cell =
            people_column(&p, "truth")[row] == 1 && people_column(&p, "z")[row] == 1;
        const bool first = in_cell && seen++ == 0;
        people_column(&p, "slight")[row] = first ? 0.02 : 1;
        if (in_cell)
            people_column(&p, "event")[row] = first;
    }
    const char *const families[] = {"binary", "count"};
    for (size_t i = 0; i < COUNT(families); i++) {
        lca_result *plain =
            run_people(&p, CLOUTH_OUTCOME "event weights slight family %s", families[i]);
        lca_result *r = run_people(&p, CLOUTH_OUTCOME "event weights slight family %s covariates x",
                                   families[i]);
        for (size_t row = 0; row < 3; row++) {
            const double se = cell_of(plain, "contrasts", "link_se", row);
            assert_near(cell_of(r, "contrasts", "link_se", row), se, 0.5 * se);
        }
        lca_result_free(r);
        lca_result_free(plain);
    }
    people_free(&p);
}

TEST(an_empty_first_level_is_no_empty_class) {
    people p = clear_sample(600, 65);
    EACH_ROW(p) {
        const bool in_cell =
            people_column(&p, "truth")[row] == 1 && people_column(&p, "z")[row] == 1;
        people_column(&p, "grade")[row] = (double)(in_cell ? 1 + row % 2 : row % 3);
    }
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "grade family nominal covariates x");
    const size_t row = 3 * (2 * fitted_class(r, 1) + 1);
    assert_true(cell_of(r, "outcomes", "estimate", row) == 0);
    assert_near(cell_of(r, "outcomes", "upper", row), 0.04, 0.03);
    assert_false(has_diagnostic(r, "empty-class", ""));
    lca_result_free(r);
    people_free(&p);
}

TEST(an_outcome_without_spread_in_a_cell_has_no_error) {
    people p = clear_sample(600, 66);
    EACH_ROW(p) {
        const bool in_cell =
            people_column(&p, "truth")[row] == 1 && people_column(&p, "z")[row] == 0;
        people_column(&p, "days")[row] = in_cell ? 0 : (double)(1 + row % 5);
    }
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "days");
    assert_true(isnan(cell_of(r, "outcomes", "se", 2 * fitted_class(r, 1))));
    assert_true(isnan(cell_of(r, "effects", "ratio_lower", fitted_class(r, 1))));
    assert_true(cell_of(r, "effects", "se", fitted_class(r, 0)) > 0);
    assert_true(has_diagnostic(r, "no-standard-error", ""));
    lca_result_free(r);
    people_free(&p);
}

TEST(tests_do_not_depend_on_which_level_is_empty) {
    people p = clear_sample(200, 67);
    EACH_ROW(p) {
        const bool in_cell =
            people_column(&p, "truth")[row] == 1 && people_column(&p, "z")[row] == 1;
        people_column(&p, "grade")[row] = (double)(in_cell ? 1 + row % 2 : row % 3);
        people_column(&p, "reversed")[row] = 2 - people_column(&p, "grade")[row];
    }
    lca_result *first = run_people(&p, CLOUTH_OUTCOME "grade family nominal");
    lca_result *last = run_people(&p, CLOUTH_OUTCOME "reversed family nominal");
    for (size_t row = 0; row < 3; row += 2)
        assert_near(cell_of(first, "tests", "statistic", row),
                    cell_of(last, "tests", "statistic", row), 1e-4);
    lca_result_free(first);
    lca_result_free(last);
    people_free(&p);
}

/* Nobody of one class has the flag, but for a slight weight: the logit is far out, yet finite. */
TEST(a_trace_of_a_class_does_not_settle_a_logit) {
    people p = clear_sample(600, 68);
    size_t seen = 0;
    EACH_ROW(p) {
        const bool in_class = people_column(&p, "truth")[row] == 1;
        const bool first = in_class && seen++ == 0;
        people_column(&p, "flag")[row] = in_class ? first : row % 10 == 0;
        people_column(&p, "slight")[row] = first ? 0.01 : 1;
    }
    const char *const calls[] = {REGRESS "flag,x",
                                 "effect " CLOUTH_MODEL "treatment flag covariates x"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        lca_result *r = run_people(&p, "%s weights slight", calls[i]);
        const size_t k = fitted_class(r, 1), rows = 3 * (k > 0 ? k - 1 : 0);
        assert_true(fabs(cell_of(r, "coefficients", "estimate", rows + 1 + i)) > 6);
        assert_false(cell_of(r, "coefficients", "se", rows + 1 + i) < 5);
        assert_near(cell_of(r, "coefficients", "se", rows + 2 - i), 0.11, 0.05);
        assert_true(has_diagnostic(r, "no-standard-error", "") == (i == 0));
        lca_result_free(r);
    }
    people_free(&p);
}

/* The test is that of the empty class and the next smallest, which covary in the control arm only.
 */
TEST(the_test_of_shares_allows_for_an_empty_first_class) {
    people p = clear_sample(300, 69);
    for (size_t empty = 0; empty < 3; empty++) {
        EACH_ROW(p)
        people_column(&p, "z")[row] =
            row % 10 == 0 && people_column(&p, "truth")[row] != (double)empty;
        lca_result *r = run_people(&p, CLOUTH_EFFECT "confounders -");
        size_t k[3];
        double d[3], v[3], control[3], least[3];
        for (size_t i = 0; i < 3; i++) {
            k[i] = fitted_class(r, (empty + i) % 3);
            d[i] = cell_of(r, "effects", "estimate", k[i]);
            v[i] = pow(cell_of(r, "effects", "se", k[i]), 2);
            control[i] = pow(cell_of(r, "arm_shares", "se", 2 * k[i]), 2);
            least[i] = cell_of(r, "arm_shares", "estimate", 2 * k[i]) + fmin(d[i], 0);
        }
        const size_t o = least[1] < least[2] ? 1 : 2;
        const double c = (control[3 - o] - control[0] - control[o]) / 2;
        const double wald =
            (d[0] * d[0] * v[o] - 2 * d[0] * d[o] * c + d[o] * d[o] * v[0]) / (v[0] * v[o] - c * c);
        assert_near(cell_of(r, "tests", "statistic", 0), wald, 1e-6 * wald);
        lca_result_free(r);
    }
    people_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_class_in_one_arm),
        cmocka_unit_test(an_empty_class_among_unclear_ones),
        cmocka_unit_test(covariates_do_not_hide_an_empty_or_tiny_class),
        cmocka_unit_test(an_empty_class_with_unequal_gaps),
        cmocka_unit_test(a_class_of_one_person_in_an_arm),
        cmocka_unit_test(next_to_no_events),
        cmocka_unit_test(no_events_in_a_class_and_arm),
        cmocka_unit_test(a_coefficient_of_one_person_or_cluster_has_no_error),
        cmocka_unit_test(a_class_of_one_cluster_or_few_people_in_an_arm),
        cmocka_unit_test(tests_of_many_contrasts_hold_with_few_clusters),
        cmocka_unit_test(covariates_do_not_make_a_fraction_of_an_event_precise),
        cmocka_unit_test(an_empty_first_level_is_no_empty_class),
        cmocka_unit_test(an_outcome_without_spread_in_a_cell_has_no_error),
        cmocka_unit_test(tests_do_not_depend_on_which_level_is_empty),
        cmocka_unit_test(a_trace_of_a_class_does_not_settle_a_logit),
        cmocka_unit_test(the_test_of_shares_allows_for_an_empty_first_class),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
