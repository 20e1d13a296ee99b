/* Awkward data through "effect", "regress" and "outcome": never a confident wrong number. */
#include "support/stepwise.h"

#include <stdio.h>

#define REGRESS "regress " CLOUTH_MODEL "covariates "
#define EACH_ROW(p) for (size_t row = 0; row < (p).rows; row++)

static people sample_of(double gamma, size_t rows, uint64_t seed) {
    const world w = clouth_world(gamma);
    return people_draw(&w, rows, seed);
}

/* Answers that leave no doubt about the class. */
static people clear_sample(size_t rows, uint64_t seed) {
    people p = sample_of(0, rows, seed);
    const double *k = people_column(&p, "truth");
    EACH_ROW(p)
    for (size_t j = 0; j < 6; j++)
        p.values[j][row] = k[row] == 0 || (k[row] == 1 && j < 3);
    return p;
}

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
        cmocka_unit_test(redundant_columns_are_dropped_and_named),
        cmocka_unit_test(units_change_nothing),
        cmocka_unit_test(one_in_a_hundred_treated),
        cmocka_unit_test(unusable_rows_keep_their_place_and_reason),
        cmocka_unit_test(a_stray_word_is_located),
        cmocka_unit_test(an_infinite_coefficient_is_named_and_left_empty),
        cmocka_unit_test(bch_without_a_maximum_is_an_error_but_spares_outcomes),
        cmocka_unit_test(bch_with_a_slightly_negative_count_keeps_its_other_estimates),
        cmocka_unit_test(an_empty_class_in_one_arm),
        cmocka_unit_test(an_empty_class_among_unclear_ones),
        cmocka_unit_test(covariates_do_not_hide_an_empty_or_tiny_class),
        cmocka_unit_test(an_empty_class_with_unequal_gaps),
        cmocka_unit_test(a_class_of_one_person_in_an_arm),
        cmocka_unit_test(next_to_no_events),
        cmocka_unit_test(no_events_in_a_class_and_arm),
        cmocka_unit_test(an_unidentified_model_gives_no_errors),
        cmocka_unit_test(an_arm_of_one_cluster_gives_no_errors),
        cmocka_unit_test(items_that_barely_tell_the_classes_apart),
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
