/* Awkward data through "effect", "regress" and "outcome": never a confident wrong number. */
#include "support/awkward.h"

#include <stdio.h>

static void check_refused(const people *p, const char *call, const char *words) {
    lca_data *data = people_data(p);
    assert_fails(try_call(data, NULL, NULL, "%s", call), LCA_ERROR_DATA, words);
    lca_data_free(data);
}

static void check_alike(const people *p, const char *call, const char *plain, const char *code,
                        const char *words) {
    lca_result *r = run_people(p, "%s", call), *expected = run_people(p, "%s", plain);
    assert_same_answers(r, expected, 1e-6);
    assert_true(code == NULL || has_diagnostic(r, code, words));
    lca_result_free(r);
    lca_result_free(expected);
}

TEST(redundant_columns_are_dropped_and_named) {
    people p = sample_of(1, 800, 51);
    EACH_ROW(p) {
        people_column(&p, "dummy")[row] = people_column(&p, "c2")[row] == 1;
        people_column(&p, "one")[row] = 1;
        people_column(&p, "again")[row] = 3 * people_column(&p, "z")[row];
    }
    const char *const calls[] = {REGRESS, CLOUTH_OUTCOME "event covariates ",
                                 CLOUTH_EFFECT "confounders c1 method regression covariates ",
                                 CLOUTH_EFFECT "method ml,regression confounders "};
    for (size_t i = 0; i < COUNT(calls); i++) {
        char call[256], plain[256];
        (void)snprintf(call, sizeof call, "%sc2,dummy,one categorical c2", calls[i]);
        (void)snprintf(plain, sizeof plain, "%sc2 categorical c2", calls[i]);
        check_alike(&p, call, plain, "dropped-term", "dummy");
    }
    check_refused(&p, REGRESS "one", "constant");
    check_refused(&p, CLOUTH_EFFECT "covariates again", "determine the treatment");
    check_refused(&p, CLOUTH_EFFECT "confounders c1,again", "again");
    check_refused(&p, CLOUTH_EFFECT "treatment one", "'one'");
    check_refused(&p, CLOUTH_OUTCOME "one", "'one'");
    check_refused(&p, CLOUTH_OUTCOME "one family continuous", "'one'");
    check_refused(&p, CLOUTH_OUTCOME "score family nominal", "'score'");
    check_refused(&p, CLOUTH_OUTCOME "x family count", "negative");
    check_refused(&p, CLOUTH_OUTCOME "grade family binary", "'grade'");
    check_refused(&p, CLOUTH_EFFECT "treatment x", "'x'");
    people_free(&p);
}

TEST(units_change_nothing) {
    people p = sample_of(1, 800, 52);
    EACH_ROW(p) {
        people_column(&p, "huge")[row] = 1e6 * people_column(&p, "c2")[row] + 3e7;
        people_column(&p, "tiny")[row] = 1e-3 * people_column(&p, "x")[row];
        people_column(&p, "cost")[row] = 1e9 * people_column(&p, "score")[row];
    }
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "cost covariates huge,tiny method all");
    lca_result *plain = run_people(&p, CLOUTH_OUTCOME "score covariates c2,x method all");
    for (size_t row = 0; row < rows_of(plain, "comparison"); row++)
        assert_near(cell_of(r, "comparison", "se", row) / 1e9,
                    cell_of(plain, "comparison", "se", row), 1e-5);
    assert_near(cell_of(r, "tests", "p", 0), cell_of(plain, "tests", "p", 0), 1e-6);
    lca_result_free(r);
    lca_result_free(plain);
    r = run_people(&p, REGRESS "huge,tiny");
    plain = run_people(&p, REGRESS "c2,x");
    assert_near(cell_of(r, "coefficients", "se", 1) * 1e6, cell_of(plain, "coefficients", "se", 1),
                1e-6);
    assert_near(cell_of(r, "tests", "statistic", 0), cell_of(plain, "tests", "statistic", 0), 1e-4);
    lca_result_free(r);
    lca_result_free(plain);
    people_free(&p);
}

/* The treatment does nothing, but its arm is far from typical. */
TEST(one_in_a_hundred_treated) {
    people p = sample_of(0, 30000, 62);
    uint64_t seed = 1;
    EACH_ROW(p)
    people_column(&p, "z")[row] =
        next_uniform(&seed) < 0.008 * exp(0.6 * people_column(&p, "c2")[row]);
    lca_result *r = run_people(&p, CLOUTH_EFFECT "method ml,regression,doubly-robust starts 3");
    lca_result *raw = run_people(&p, CLOUTH_EFFECT "confounders - starts 3");
    for (size_t row = 1; row < rows_of(r, "comparison"); row += 2)
        assert_true(cell_of(r, "comparison", "effect_p", row) > 0.005);
    assert_true(cell_of(raw, "tests", "p", 0) < 1e-4);
    lca_result_free(r);
    lca_result_free(raw);
    people_free(&p);
}

TEST(unusable_rows_keep_their_place_and_reason) {
    people p = sample_of(1, 500, 53);
    EACH_ROW(p) people_column(&p, "id")[row] = 9000 + (double)row;
    for (size_t j = 0; j < 6; j++)
        p.values[j][10] = NAN;
    people_column(&p, "z")[20] = people_column(&p, "event")[30] = NAN;
    people_column(&p, "c2")[40] = people_column(&p, "x")[50] = NAN;
    lca_result *r = run_people(&p, CLOUTH_OUTCOME "event covariates x id id tables all");
    assert_int_equal(rows_of(r, "posterior"), 500);
    assert_string_equal(text_of(r, "posterior", "id", 30), "9030");
    const char *const reasons[] = {
        "", "no item answered", "treatment missing", "outcome missing", "", ""};
    for (size_t i = 0; i < COUNT(reasons); i++)
        assert_string_equal(text_of(r, "posterior", "reason", 10 * i), reasons[i]);
    assert_column(r, "rows", "n", 0, 497, 1, 1, 1);
    assert_true(has_diagnostic(r, "missing-predictor", "'c2'") &&
                has_diagnostic(r, "missing-predictor", "'x'"));
    lca_result_free(r);
    r = run_people(&p, REGRESS "x tables all");
    assert_string_equal(text_of(r, "posterior", "reason", 50), "covariate missing");
    lca_result_free(r);
    people_free(&p);
}

TEST(a_stray_word_is_located) {
    people p = sample_of(1, 300, 54);
    static char cells[300][24];
    const char *text[300];
    EACH_ROW(p) {
        (void)snprintf(cells[row], sizeof cells[0], "%.4f", people_column(&p, "x")[row]);
        text[row] = row == 122 ? "refused" : cells[row];
    }
    lca_data *data = people_data(&p);
    assert_ok(lca_data_add_text(context(), data, "age", text));
    const char *const calls[] = {REGRESS, CLOUTH_EFFECT "confounders ", CLOUTH_OUTCOME};
    for (size_t i = 0; i < COUNT(calls); i++)
        assert_fails(try_call(data, NULL, NULL, "%sage", calls[i]), LCA_ERROR_DATA, "row 123");
    lca_data_free(data);
    people_free(&p);
}

TEST(an_infinite_coefficient_is_named_and_left_empty) {
    people p = clear_sample(600, 55);
    EACH_ROW(p)
    people_column(&p, "flag")[row] = row % 4 == 0 && people_column(&p, "truth")[row] != 1;
    const char *const ways[] = {"method ml",       "method two-step",
                                "method one-step", "method uncorrected",
                                "variance fixed",  "variance bootstrap resamples 20"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        lca_result *r = run_people(&p, REGRESS "flag,x %s", ways[i]);
        const size_t k = fitted_class(r, 1), rows = 3 * (k > 0 ? k - 1 : 0);
        assert_true(has_diagnostic(r, "infinite-coefficient", "'flag'"));
        assert_true(isnan(cell_of(r, "coefficients", "estimate", rows + 1)));
        assert_true(isnan(cell_of(r, "coefficients", "p", rows + 1)));
        assert_near(cell_of(r, "coefficients", "se", rows + 2), 0.11, 0.05);
        lca_result_free(r);
    }
    lca_result *r = run_people(&p, REGRESS "truth");
    assert_true(has_diagnostic(r, "infinite-coefficient", "'truth'") ||
                has_diagnostic(r, "not-converged", ""));
    assert_true(isnan(cell_of(r, "coefficients", "se", 1)));
    lca_result_free(r);
    people_free(&p);
}

/* Everyone with the flag gives one class's typical answers, which is too good to be true. */
TEST(bch_without_a_maximum_is_an_error_but_spares_outcomes) {
    people p = sample_of(0, 800, 56);
    EACH_ROW(p) {
        double sum = 0;
        for (size_t j = 0; j < 6; j++)
            sum += p.values[j][row];
        people_column(&p, "flag")[row] = sum == 6 && row % 3 == 0;
    }
    lca_data *data = people_data(&p);
    assert_fails(try_call(data, NULL, NULL, REGRESS "flag method bch"), LCA_ERROR_NUMERIC,
                 "no finite");
    const char *const outcomes[] = {"score", "visits family count"};
    for (size_t i = 0; i < COUNT(outcomes); i++) {
        lca_result *r = run_call(data, CLOUTH_OUTCOME "%s covariates flag", outcomes[i]);
        lca_result *plain = run_call(data, CLOUTH_OUTCOME "%s", outcomes[i]);
        for (size_t k = 0; k < 3; k++) {
            const double se = cell_of(plain, "effects", "se", k);
            assert_near(cell_of(r, "effects", "estimate", k),
                        cell_of(plain, "effects", "estimate", k), 0.3 * se);
            assert_near(cell_of(r, "effects", "se", k), se, 0.1 * se);
        }
        lca_result_free(r);
        lca_result_free(plain);
    }
    lca_data_free(data);
    people_free(&p);
}

/* The prior leaves errors next to 0, and so a count just below 0 where the true one is 0. */
TEST(bch_with_a_slightly_negative_count_keeps_its_other_estimates) {
    people p = clear_sample(400, 57);
    EACH_ROW(p) {
        const double k = people_column(&p, "truth")[row];
        people_column(&p, "flag")[row] = k != 2 && row % 4 == 0;
        if (k == 1 && people_column(&p, "z")[row] == 1)
            people_column(&p, "event")[row] = people_column(&p, "visits")[row] = 0;
    }
    const char *const calls[][2] = {{CLOUTH_OUTCOME "event covariates x", "outcomes"},
                                    {CLOUTH_OUTCOME "visits family count covariates x", "outcomes"},
                                    {CLOUTH_EFFECT "covariates x,flag", "arm_shares"}};
    const double priors[] = {0.005, 0.01, 0.02};
    for (size_t c = 0; c < COUNT(calls); c++)
        for (size_t i = 0; i < COUNT(priors); i++) {
            lca_result *r =
                run_people(&p, "%s prior %g assignment modal method bch", calls[c][0], priors[i]);
            lca_result *plain = run_people(&p, "%s method uncorrected", calls[c][0]);
            for (size_t row = 0; row < 6; row++)
                assert_near(cell_of(r, calls[c][1], "estimate", row),
                            cell_of(plain, calls[c][1], "estimate", row), 1e-4);
            lca_result_free(r);
            lca_result_free(plain);
        }
    people_free(&p);
}

static void check_no_errors(lca_result *r, const char *table, const char *code) {
    assert_true(rows_of(r, table) > 0);
    for (size_t row = 0; row < rows_of(r, table); row++)
        assert_true(isnan(cell_of(r, table, "se", row)) && isnan(cell_of(r, table, "lower", row)));
    assert_true(isnan(cell_of(r, "tests", "p", 0)));
    assert_true(has_diagnostic(r, code, ""));
    lca_result_free(r);
}

TEST(an_unidentified_model_gives_no_errors) {
    people p = sample_of(1, 2000, 59);
    const char *const few = "items y2:y5 method all";
    check_no_errors(run_people(&p, CLOUTH_EFFECT "%s", few), "comparison", "no-standard-error");
    check_no_errors(run_people(&p, REGRESS "x %s", few), "comparison", "no-standard-error");
    check_no_errors(run_people(&p, CLOUTH_OUTCOME "event %s variance bootstrap", few), "comparison",
                    "no-standard-error");
    people_free(&p);
}

TEST(an_arm_of_one_cluster_gives_no_errors) {
    people p = sample_of(1, 600, 60);
    EACH_ROW(p) {
        const double z = people_column(&p, "z")[row];
        people_column(&p, "site")[row] = z == 1 ? -1 : (double)(row % 30);
        people_column(&p, "region")[row] = (double)(row % 5);
    }
    check_no_errors(run_people(&p, CLOUTH_EFFECT "cluster site"), "effects", "few-units");
    lca_result *r = run_people(&p, CLOUTH_EFFECT "cluster region");
    assert_true(has_diagnostic(r, "few-units", "10 clusters"));
    lca_result_free(r);
    people_free(&p);
}

/* Whatever comes of noise, it is finite or empty, inside its range or said not to be. */
TEST(items_that_barely_tell_the_classes_apart) {
    size_t warned = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        people p = sample_of(1, 1000, 70 + seed);
        uint64_t state = seed;
        EACH_ROW(p)
        for (size_t j = 0; j < 6; j++)
            p.values[j][row] =
                next_uniform(&state) < 0.25 ? 1 - p.values[j][row] : p.values[j][row];
        lca_result *r = run_people(&p, "%s classes 2 method all starts 4",
                                   seed % 2 ? CLOUTH_EFFECT : CLOUTH_OUTCOME "event");
        if (cell_of(r, "fit", "entropy", 0) < 0.3) {
            assert_true(has_diagnostic(r, "indistinct-classes", ""));
            warned++;
        }
        for (size_t row = 0; row < rows_of(r, "comparison"); row++) {
            const double value = cell_of(r, "comparison", "estimate", row);
            if (value < 0 || value > 1) {
                assert_string_equal(text_of(r, "comparison", "method", row), "bch");
                assert_true(has_diagnostic(r, "out-of-range", "bch"));
            }
            assert_false(cell_of(r, "comparison", "se", row) < 0.005);
        }
        lca_result_free(r);
        people_free(&p);
    }
    assert_true(warned > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(redundant_columns_are_dropped_and_named),
        cmocka_unit_test(units_change_nothing),
        cmocka_unit_test(one_in_a_hundred_treated),
        cmocka_unit_test(unusable_rows_keep_their_place_and_reason),
        cmocka_unit_test(a_stray_word_is_located),
        cmocka_unit_test(an_infinite_coefficient_is_named_and_left_empty),
        cmocka_unit_test(bch_without_a_maximum_is_an_error_but_spares_outcomes),
        cmocka_unit_test(bch_with_a_slightly_negative_count_keeps_its_other_estimates),
        cmocka_unit_test(an_unidentified_model_gives_no_errors),
        cmocka_unit_test(an_arm_of_one_cluster_gives_no_errors),
        cmocka_unit_test(items_that_barely_tell_the_classes_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
