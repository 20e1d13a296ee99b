/* The bootstrap of the whole analysis. */
#include "support/stepwise.h"

#include <stdlib.h>

#define RESAMPLED "variance bootstrap resamples 200 "

/* The bootstrap's errors, on average over a table's rows, against the full sandwich's. */
static void check_against_sandwich(const people *p, const char *call, const char *table) {
    lca_result *sandwich = run_people(p, "%s variance full", call);
    lca_result *r = run_people(p, "%s " RESAMPLED, call);
    assert_string_equal(setting_of(r, "variance"), "bootstrap");
    assert_true(rows_of(r, table) > 0);
    for (size_t row = 0; row < rows_of(r, table); row++) {
        const double ratio = cell_of(r, table, "se", row) / cell_of(sandwich, table, "se", row);
        assert_near(cell_of(r, table, "estimate", row), cell_of(sandwich, table, "estimate", row),
                    0);
        if (!(fabs(ratio - 1) < 0.2))
            fail_msg("%s: row %zu has the ratio %g", call, row, ratio);
    }
    lca_result_free(r);
    lca_result_free(sandwich);
}

/* Two classes are equally large, so half the resamples would swap them if they were not aligned. */
TEST(frequencies_and_classes_of_equal_size) {
    const world w = clouth_world(1);
    people p = people_exact(&w, 20000, false);
    double *f = people_column(&p, "f");
    for (size_t row = 0; row < p.rows; row++)
        f[row] = round(f[row]);
    check_against_sandwich(&p, CLOUTH_EFFECT "frequency f method all", "comparison");
    check_against_sandwich(&p, "regress " CLOUTH_MODEL "frequency f covariates c1,z",
                           "coefficients");
    f[3] = 0.5;
    lca_data *data = people_data(&p);
    assert_fails(try_call(data, NULL, NULL, CLOUTH_EFFECT RESAMPLED "frequency f"), LCA_ERROR_DATA,
                 "row 4");
    lca_data_free(data);
    people_free(&p);
}

TEST(outcomes_sampling_weights_and_matching) {
    const world w = clouth_world(0);
    people p = people_draw(&w, 2000, 31);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "w")[row] = 1 + (double)(row % 3);
        people_column(&p, "score")[row] += row % 11 == 0 ? NAN : 0;
        people_column(&p, "y2")[row] += row % 2 == 0 && people_column(&p, "z")[row] == 1 ? NAN : 0;
    }
    check_against_sandwich(&p, CLOUTH_OUTCOME "score covariates x weights w", "outcomes");
    check_against_sandwich(&p, CLOUTH_EFFECT "match true", "effects");
    people_free(&p);
}

/* Four copies of each person, as a cluster, know no more than the person. */
TEST(clusters_are_resampled_whole) {
    enum { ROWS = 1000, ALL = 4 * ROWS };
    const world w = clouth_world(1);
    people p = people_draw(&w, ROWS, 32);
    size_t origin[ALL];
    for (size_t row = 0; row < ALL; row++) {
        origin[row] = row % ROWS;
        people_column(&p, "person")[row % ROWS] = (double)(row % ROWS);
    }
    people copies = people_select(&p, origin, ALL);
    lca_result *single = run_people(&p, CLOUTH_EFFECT RESAMPLED);
    lca_result *clustered = run_people(&copies, CLOUTH_EFFECT RESAMPLED "cluster person");
    lca_result *reseeded = run_people(&p, CLOUTH_EFFECT RESAMPLED "seed 2");
    for (size_t k = 0; k < 3; k++)
        assert_near(cell_of(clustered, "effects", "se", k), cell_of(single, "effects", "se", k),
                    1e-6);
    assert_true(fabs(cell_of(single, "effects", "se", 0) - cell_of(reseeded, "effects", "se", 0)) >
                1e-5);
    lca_result_free(single);
    lca_result_free(clustered);
    lca_result_free(reseeded);
    people_free(&p);
    people_free(&copies);
}

/* A resample lacks both of two treated people with a chance of 13.5%. */
TEST(failed_resamples_are_counted) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 500, 33);
    for (size_t row = 0; row < p.rows; row++)
        people_column(&p, "z")[row] = row < 2;
    lca_result *r = run_people(&p, CLOUTH_EFFECT RESAMPLED "confounders -");
    assert_near(strtod(setting_of(r, "failed_resamples"), NULL), 27, 14);
    assert_true(has_diagnostic(r, "failed-samples", "of 200"));
    lca_result_free(r);
    people_free(&p);
}

/* With known classes, the logit of a share p has the bias (2p - 1) / (2np(1 - p)) to first order.
 */
TEST(bias_correction_removes_a_known_bias) {
    enum { ROWS = 200, RARE = 20 };
    people p = {.rows = ROWS};
    double posteriors[ROWS][2];
    for (size_t row = 0; row < ROWS; row++) {
        people_column(&p, "x")[row] = (double)(row % 2);
        posteriors[row][1] = row % 2 == 0 ? row < 2 * (size_t)RARE : row % 4 == 1;
        posteriors[row][0] = 1 - posteriors[row][1];
    }
    lca_data *data = people_data(&p);
    lca_error_matrix *errors;
    lca_step3 *step3;
    lca_options *options =
        options_in("covariates x variance bootstrap resamples 8000 bias-correction true");
    assert_ok(lca_error_matrix_import(context(), data, posteriors[0], 2, NULL, NULL, &errors));
    assert_ok(lca_step3_fit(context(), errors, NULL, options, &step3));
    const lca_result *r = lca_step3_result(step3);
    assert_near(cell_of(r, "coefficients", "estimate", 0), log(0.2 / 0.8) + 0.6 / 32, 0.008);
    assert_near(cell_of(r, "coefficients", "se", 0), sqrt(1 / 16.0), 0.015);
    lca_step3_free(step3);
    lca_error_matrix_free(errors);
    lca_options_free(options);
    lca_data_free(data);
    people_free(&p);
}

/* One person with the flag is in the class, so over a third of the resamples have nobody. */
TEST(an_infinite_coefficient_fails_its_resample) {
    const world w = clouth_world(0);
    people p = people_draw(&w, 400, 34);
    size_t flagged = 0;
    for (size_t row = 0; row < p.rows; row++) {
        const double k = people_column(&p, "truth")[row];
        for (size_t j = 0; j < 6; j++)
            p.values[j][row] = k == 0 || (k == 1 && j < 3);
        people_column(&p, "flag")[row] = row % 4 == 0 && (k != 1 || flagged++ == 0);
    }
    lca_result *r = run_people(&p, "regress " CLOUTH_MODEL RESAMPLED "covariates flag");
    assert_near(strtod(setting_of(r, "failed_resamples"), NULL), 74, 20);
    lca_result_free(r);
    r = run_people(&p, CLOUTH_EFFECT RESAMPLED "covariates flag");
    assert_string_equal(setting_of(r, "failed_resamples"), "0");
    assert_true(has_diagnostic(r, "no-standard-error", ""));
    assert_near(cell_of(r, "effects", "se", 0), 0.07, 0.04);
    lca_result_free(r);
    people_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frequencies_and_classes_of_equal_size),
        cmocka_unit_test(outcomes_sampling_weights_and_matching),
        cmocka_unit_test(clusters_are_resampled_whole),
        cmocka_unit_test(failed_resamples_are_counted),
        cmocka_unit_test(an_infinite_coefficient_fails_its_resample),
        cmocka_unit_test(bias_correction_removes_a_known_bias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
