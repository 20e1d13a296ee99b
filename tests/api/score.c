#include "support/simulation.h"

static const char *const probability[] = {"p1", "p2", "p3"};
static const char *const answers[][5] = {{"never", "female", "0", "22", "8"},
                                         {"current", "male", "100", "33.5", "5"},
                                         {"former", "", "33.3", "NA", "6.5"},
                                         {NULL, NULL, NULL, "28", NULL}};

/* Bayes' rule on the fixture's numbers, with scipy.stats.norm.pdf and scipy.special.softmax. */
static const double expected[][3] = {
    {0.9842247956887, 0.01576509328228, 1.011102904747e-05},
    {4.71997638611e-07, 0.003190311810148, 0.9968092161922},
    {0.2728916225622, 0.6306780306945, 0.09643034674334},
    {0.2348690052426, 0.5613391105924, 0.203791884165},
};

#define HEADER "smoker,sex,pain,bmi,sleep\n"

static lca_result *scored(const char *csv, const char *const *settings) {
    lca_model *model = fixture_model();
    lca_data *data = data_from_csv(csv);
    lca_result *result = outcome_of("score", data, model, settings);
    lca_data_free(data);
    lca_model_free(model);
    return result;
}

static void assert_posterior(const lca_result *result, int64_t row, const double *p) {
    for (size_t k = 0; k < 3; k++)
        assert_near(lca_result_number(result, "posterior", probability[k], row), p[k], 1e-12);
    assert_null(text_at(result, "posterior", "reason", row));
}

static void assert_left_out(const lca_result *result, int64_t row, const char *reason) {
    assert_near(lca_result_number(result, "posterior", "row", row), (double)row + 1, 0);
    assert_true(isnan(lca_result_number(result, "posterior", "class", row)));
    assert_true(isnan(lca_result_number(result, "posterior", "p3", row)));
    assert_string_equal(text_at(result, "posterior", "reason", row), reason);
}

TEST(a_version_one_file_gives_the_known_posteriors) {
    lca_model *model = fixture_model();
    for (size_t i = 0; i < COUNT(answers); i++) {
        double row[5], posterior[3];
        for (int32_t j = 0; j < 5; j++)
            assert_ok(lca_model_encode(context(), model, j, answers[i][j], &row[j]));
        assert_ok(lca_model_score_row(context(), model, row, posterior));
        for (size_t k = 0; k < 3; k++)
            assert_near(posterior[k], expected[i][k], 1e-12);
    }
    lca_model_free(model);
}

TEST(every_input_row_gets_its_id_and_a_posterior_or_a_reason) {
    lca_result *result = scored("sleep,pain,id,bmi,sex,smoker\n"
                                "8,0.0,007,22,1,NEVER\n"
                                ",,b,,,\n"
                                "5,100,c,33.5,male,current\n"
                                "7,0,d,25,male,pipe\n"
                                "6.5,33.3,e,-9,,former\n",
                                SETTINGS("id", "id", "missing", "-9"));
    assert_int_equal(rows_of(result, "posterior"), 5);
    assert_string_equal(text_at(result, "posterior", "id", 0), "007");
    assert_string_equal(text_at(result, "posterior", "id", 3), "d");
    assert_posterior(result, 0, expected[0]);
    assert_left_out(result, 1, "no item answered");
    assert_posterior(result, 2, expected[1]);
    assert_left_out(result, 3, "unseen level");
    assert_posterior(result, 4, expected[2]);
    assert_near(lca_result_number(result, "posterior", "class", 2), 3, 0);
    assert_true(mentions(result, "'smoker' has the level 'pipe'"));
    lca_result_free(result);
}

TEST(one_row_is_enough_and_columns_may_be_empty) {
    static const char *const files[] = {HEADER "never,female,0,22,8\n",
                                        HEADER "current,0,100,33.5,5\n",
                                        HEADER "former,,33.3,,6.5\n", HEADER ",,,28,\n"};
    for (size_t i = 0; i < COUNT(files); i++) {
        lca_result *result = scored(files[i], NULL);
        assert_int_equal(rows_of(result, "posterior"), 1);
        assert_posterior(result, 0, expected[i]);
        lca_result_free(result);
    }
}

TEST(a_wild_value_leaves_the_other_rows_alone) {
    lca_result *result = scored(HEADER "never,female,0,22,8\nnever,male,0,99999999,7\n", NULL);
    assert_posterior(result, 0, expected[0]);
    assert_posterior(result, 1, (const double[]){0, 0, 1});
    lca_result_free(result);
}

TEST(data_with_nothing_to_score_still_give_their_rows) {
    lca_result *result = scored(HEADER ",,,,\npipe,male,0,22,8\n", SETTINGS("id", "bmi"));
    assert_int_equal(rows_of(result, "posterior"), 2);
    assert_left_out(result, 0, "no item answered");
    assert_left_out(result, 1, "unseen level");
    assert_string_equal(text_at(result, "posterior", "id", 1), "22");
    assert_true(mentions(result, "No row could be scored") && mentions(result, "'pipe'"));
    lca_result_free(result);
    result = scored(HEADER ",,,,\n", NULL);
    assert_left_out(result, 0, "no item answered");
    lca_result_free(result);
}

TEST(wrong_calls_and_data_are_refused) {
    lca_model *model = fixture_model();
    lca_data *lacking = data_from_csv("smoker,sex,pain,bmi\nnever,male,0,22\n");
    lca_data *wordy = data_from_csv(HEADER "never,male,0,22,8\nnever,male,0,tall,8\n");
    assert_fails(attempt("score", lacking, NULL, NULL, NULL), LCA_ERROR_ARGUMENT, "'model'");
    assert_fails(attempt("score", lacking, model, NULL, NULL), LCA_ERROR_ARGUMENT, "sleep");
    assert_fails(attempt("score", wordy, model, NULL, NULL), LCA_ERROR_DATA, "row 2 of item 'bmi'");
    double value, posterior[3];
    assert_fails(lca_model_encode(context(), model, 0, "pipe", &value), LCA_ERROR_DATA, "'pipe'");
    assert_fails(lca_model_score_row(context(), model, (double[]){1, 0, 50, 22, 8}, posterior),
                 LCA_ERROR_DATA, "'pain'");
    assert_fails(
        lca_model_score_row(context(), model, (double[]){NAN, NAN, NAN, NAN, NAN}, posterior),
        LCA_ERROR_DATA, "no item");
    lca_data_free(lacking);
    lca_data_free(wordy);
    lca_model_free(model);
}

TEST(single_rows_agree_with_the_analysis) {
    static const char *const names[] = {"smoker", "sex", "pain", "bmi", "sleep"};
    lca_model *model = fixture_model();
    lca_result *drawn = outcome_of("simulate", NULL, model, SETTINGS("rows", "5000"));
    lca_data *data = simulated(model, SETTINGS("rows", "5000"));
    lca_result *result = outcome_of("score", data, model, SETTINGS("threads", "2"));
    for (int64_t i = 0; i < 5000; i++) {
        double row[5], posterior[3];
        for (int32_t j = 0; j < 5; j++) {
            row[j] = lca_result_number(drawn, "data", names[j], i);
            if (j < 2)
                assert_ok(lca_model_encode(context(), model, j, text_at(drawn, "data", names[j], i),
                                           &row[j]));
        }
        assert_ok(lca_model_score_row(context(), model, row, posterior));
        assert_posterior(result, i, posterior);
    }
    lca_result_free(result);
    lca_result_free(drawn);
    lca_data_free(data);
    lca_model_free(model);
}

TEST(a_continuous_item_keeps_its_missing_codes) {
    lca_result *result = scored(HEADER ",,,28,-1\n,,,28,99.9\n,,,,-1\n", NULL);
    assert_posterior(result, 0, expected[3]);
    assert_posterior(result, 1, expected[3]);
    assert_left_out(result, 2, "no item answered");
    lca_result_free(result);

    lca_model *model = fixture_model();
    double value, posterior[3];
    assert_int_equal(lca_model_classes(model), 3);
    assert_int_equal(lca_model_items(model), 5);
    assert_ok(lca_model_score_row(context(), model, (double[]){NAN, NAN, NAN, 28, -1}, posterior));
    assert_near(posterior[0], expected[3][0], 1e-12);
    assert_ok(lca_model_encode(context(), model, 4, "99.90", &value));
    assert_true(isnan(value));
    lca_model_free(model);
}

TEST(labels_that_are_numbers_are_not_confused_with_values) {
    lca_model *model;
    assert_ok(lca_model_from_json(
        context(),
        "{\"format\": \"lca-model\", \"version\": 1, \"shares\": [0.5, 0.5], \"items\": [{"
        "\"name\": \"a\", \"kind\": \"nominal\", \"levels\": [\"0\", \"1\", \"2+\"], "
        "\"values\": [1, 2, 3], \"probabilities\": [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]]}]}",
        &model));
    lca_data *same[] = {data_from_csv("a\n0\n1\n2+\n"), data_from_csv("a\n1\n2\n3\n"), NULL};
    assert_ok(lca_data_create(context(), 3, &same[2]));
    assert_ok(lca_data_add_categories(context(), same[2], "a", (int32_t[]){0, 1, 2},
                                      (const char *[]){"0", "1", "2+"}, (double[]){1, 2, 3}, 3,
                                      LCA_LABELS_ORDERED));
    for (size_t i = 0; i < COUNT(same); i++) {
        lca_result *result = outcome_of("score", same[i], model, NULL);
        const double p1[] = {0.75, 0.5, 1.0 / 6};
        for (int64_t row = 0; row < 3; row++)
            assert_near(lca_result_number(result, "posterior", "p1", row), p1[row], 1e-12);
        lca_result_free(result);
        lca_data_free(same[i]);
    }
    lca_data *unclear = data_from_csv("a\n1\n");
    assert_fails(attempt("score", unclear, model, NULL, NULL), LCA_ERROR_DATA,
                 "labels or the values");
    lca_data_free(unclear);
    lca_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_one_file_gives_the_known_posteriors),
        cmocka_unit_test(every_input_row_gets_its_id_and_a_posterior_or_a_reason),
        cmocka_unit_test(one_row_is_enough_and_columns_may_be_empty),
        cmocka_unit_test(a_wild_value_leaves_the_other_rows_alone),
        cmocka_unit_test(data_with_nothing_to_score_still_give_their_rows),
        cmocka_unit_test(wrong_calls_and_data_are_refused),
        cmocka_unit_test(single_rows_agree_with_the_analysis),
        cmocka_unit_test(a_continuous_item_keeps_its_missing_codes),
        cmocka_unit_test(labels_that_are_numbers_are_not_confused_with_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
