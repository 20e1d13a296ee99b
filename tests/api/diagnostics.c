/* Warnings that stand between a user and a wrong number, and what messages may quote. */
#include "support/csv.h"
#include "support/stepwise.h"

enum { ROWS = 1500 };

static people cohort(size_t rows) {
    const world w = clouth_world(1);
    return people_draw(&w, rows, 3);
}

static bool says(const people *p, const char *call, const char *code, const char *words) {
    lca_result *r = run_people(p, "%s", call);
    const bool found = has_diagnostic(r, code, words);
    lca_result_free(r);
    return found;
}

static void blank(people *p, const char *name, size_t every) {
    for (size_t row = 0; row < p->rows; row += every)
        people_column(p, name)[row] = NAN;
}

TEST(an_item_that_differs_between_groups) {
    people p = cohort(ROWS);
    const char *call = "fit " CLOUTH_MODEL "group g";
    for (size_t row = 0; row < ROWS; row++)
        people_column(&p, "g")[row] = (double)(row % 2);
    assert_false(says(&p, call, "not-invariant", ""));
    for (size_t row = 0; row < ROWS; row += 2)
        people_column(&p, "y1")[row] = 1 - people_column(&p, "y1")[row];
    assert_true(says(&p, call, "not-invariant", "and so does BIC"));
    people_free(&p);
}

TEST(many_missing_values) {
    people p = cohort(ROWS);
    blank(&p, "event", 12);
    blank(&p, "c2", 13);
    assert_false(says(&p, CLOUTH_OUTCOME "event", "rows-left-out", ""));
    assert_false(says(&p, CLOUTH_EFFECT, "missing-predictor", "not adjusted"));
    blank(&p, "event", 6);
    blank(&p, "c1", 5);
    assert_true(says(&p, CLOUTH_OUTCOME "event", "rows-left-out", "n = 250 are left"));
    assert_true(says(&p, CLOUTH_EFFECT, "missing-predictor", "'c1' is missing for 20%"));
    assert_true(says(&p, CLOUTH_EFFECT "missing-confounders drop", "rows-left-out", ""));
    assert_false(says(&p, CLOUTH_EFFECT "missing-confounders drop", "missing-predictor", ""));
    people_free(&p);
}

/* x raises the chance of treatment in one class, and lowers it in the others. */
TEST(confounding_within_classes) {
    people p = cohort(2 * ROWS);
    const char *call = CLOUTH_OUTCOME "event confounders c1,c2,x";
    uint64_t stream = 1;
    assert_false(says(&p, call, "class-imbalance", "more than chance"));
    for (size_t row = 0; row < p.rows; row++) {
        const bool likely =
            (people_column(&p, "x")[row] > 0) == (people_column(&p, "truth")[row] == 2);
        people_column(&p, "z")[row] = next_uniform(&stream) < (likely ? 0.8 : 0.2);
    }
    assert_true(says(&p, call, "class-imbalance", "more than chance"));
    people_free(&p);
}

TEST(one_step_under_weights_in_a_small_sample) {
    people small = cohort(350), large = cohort(ROWS);
    assert_true(says(&small, CLOUTH_EFFECT "method ml,one-step", "few-units", "one-step"));
    assert_false(says(&small, CLOUTH_EFFECT, "few-units", ""));
    assert_false(says(&large, CLOUTH_EFFECT "method one-step", "few-units", ""));
    people_free(&small);
    people_free(&large);
}

TEST(a_fit_with_covariates_has_robust_errors_only) {
    people p = cohort(ROWS);
    lca_data *data = people_data(&p);
    lca_result *r = run_call(data, "fit " CLOUTH_MODEL "covariates c1");
    assert_string_equal(setting_of(r, "information"), "robust");
    assert_fails(
        try_call(data, NULL, NULL, "fit " CLOUTH_MODEL "covariates c1 information observed"),
        LCA_ERROR_ARGUMENT, "robust");
    lca_result_free(r);
    lca_data_free(data);
    people_free(&p);
}

TEST(unseen_levels_that_could_identify_are_not_quoted) {
    const char *const csv[] = {"a\nyes\nmaybe\n", "a\nyes\nMRN 1234567\n",
                               "a\nyes\nher daughter Anna rang about this one\n",
                               "a\nyes\nAbe\nBo\nCy\nDi\nEd\n"};
    lca_data *known = data_from_csv("a\nyes\nno\n");
    lca_result *fit = run_call(known, "fit items a classes 1");
    lca_model *model = NULL;
    assert_ok(lca_result_model(context(), fit, &model));
    for (size_t i = 0; i < COUNT(csv); i++) {
        lca_data *data = data_from_csv(csv[i]);
        lca_result *r = NULL;
        assert_ok(try_call(data, model, &r, "score seed 1"));
        assert_true(has_diagnostic(r, "unseen-level", i == 0 ? "'maybe'" : "'(not shown)'"));
        assert_int_equal(rows_of(r, "diagnostics"), 1);
        lca_result_free(r);
        lca_data_free(data);
    }
    lca_model_free(model);
    lca_result_free(fit);
    lca_data_free(known);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_item_that_differs_between_groups),
        cmocka_unit_test(many_missing_values),
        cmocka_unit_test(confounding_within_classes),
        cmocka_unit_test(one_step_under_weights_in_a_small_sample),
        cmocka_unit_test(a_fit_with_covariates_has_robust_errors_only),
        cmocka_unit_test(unseen_levels_that_could_identify_are_not_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
