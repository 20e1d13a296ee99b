/* Awkward items, through whole analyses. */
#include "support/csv.h"
#include "support/stepwise.h"

#include <stdio.h>

static lca_result *fit_coded(const char *no, const char *yes) {
    static const int count[] = {90, 21, 25, 12, 18, 9, 14, 30, 22, 11, 8, 27, 13, 33, 29, 70};
    char csv[512] = "a,b,c,d,n\n";
    for (int cell = 0; cell < 16; cell++)
        (void)snprintf(csv + strlen(csv), sizeof csv - strlen(csv), "%s,%d,%d,%d,%d\n",
                       cell < 8 ? no : yes, cell / 4 % 2, cell / 2 % 2, cell % 2, count[cell]);
    lca_data *data = data_from_csv(csv);
    lca_result *r = run_call(data, "fit items a:d classes 2 frequency n");
    lca_data_free(data);
    return r;
}

/* The probability of the level in class 1. */
static double chance_of(const lca_result *r, const char *level) {
    size_t row = 0;
    while (row < rows_of(r, "profiles") && strcmp(text_of(r, "profiles", "level", row), level) != 0)
        row++;
    return cell_of(r, "profiles", "probability", row);
}

TEST(the_codes_of_a_binary_item_change_nothing) {
    static const char *const codes[][2] = {{"1", "3"}, {"no", "yes"}, {"9", "-2"}, {"yes", "no"}};
    lca_result *plain = fit_coded("0", "1");
    for (size_t i = 0; i < COUNT(codes); i++) {
        lca_result *r = fit_coded(codes[i][0], codes[i][1]);
        assert_column(r, "fit", "parameters", 0, 9);
        assert_column(r, "fit", "df", 0, 6);
        assert_column(r, "fit", "bic", 1e-7,
                      -2 * cell_of(plain, "fit", "loglik", 0) + 9 * log(432));
        assert_near(chance_of(r, codes[i][1]), chance_of(plain, "1"), 1e-6);
        lca_result_free(r);
    }
    lca_result_free(plain);
}

enum { PEOPLE = 60, ITEMS = 2000 };

/* A row's probability is near 1e-530, beyond doubles. The classes are then plain to see, so the
 * maximum is that of two known groups. */
TEST(two_thousand_items_reach_the_known_maximum) {
    lca_data *data;
    uint64_t seed = 4;
    double loglik = 40 * log(40.0 / PEOPLE) + 20 * log(20.0 / PEOPLE);
    assert_ok(lca_data_create(context(), PEOPLE, &data));
    for (int j = 0; j < ITEMS; j++) {
        double y[PEOPLE], count[2][2] = {{0}};
        char name[16];
        for (int i = 0; i < PEOPLE; i++) {
            y[i] = next_uniform(&seed) < (i < 40 ? 0.3 : 0.7);
            count[i >= 40][(int)y[i]]++;
        }
        for (int i = 0; i < PEOPLE; i++)
            loglik += log(count[i >= 40][(int)y[i]] / (i < 40 ? 40 : 20));
        (void)snprintf(name, sizeof name, "y%d", j);
        assert_ok(lca_data_add_numbers(context(), data, name, y));
    }
    lca_result *r = run_call(data, "fit items y0:y1999 classes 2 tables usual,posterior");
    assert_column(r, "fit", "loglik", 1e-4, loglik);
    for (size_t i = 0; i < PEOPLE; i++) {
        assert_near(cell_of(r, "posterior", "p1", i), i < 40, 1e-12);
        assert_near(cell_of(r, "posterior", "p2", i), i >= 40, 1e-12);
    }
    lca_result_free(r);
    lca_data_free(data);
}

/* Nobody answers 3, and one person answers 7. */
TEST(seven_point_items_with_rare_and_unused_levels) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 600, 5);
    uint64_t seed = 5;
    for (size_t j = 0; j < 6; j++)
        for (size_t row = 0; row < p.rows; row++) {
            double *y = &p.values[j][row];
            *y = row == j ? 7 : 1 + 3 * *y + floor((2 + *y) * next_uniform(&seed));
        }
    lca_result *r = run_people(&p, "fit " CLOUTH_MODEL "ordinal y1:y6");
    assert_column(r, "items", "levels", 0, 6, 6, 6, 6, 6, 6);
    assert_column(r, "fit", "parameters", 0, 2 + 6 * (5 + 2));
    assert_false(has_diagnostic(r, "not-converged", ""));
    for (size_t row = 0; row < rows_of(r, "profiles"); row++) {
        const double probability = cell_of(r, "profiles", "probability", row);
        assert_true(cell_of(r, "profiles", "lower", row) <= probability &&
                    probability <= cell_of(r, "profiles", "upper", row));
    }
    lca_result_free(r);
    people_free(&p);
}

TEST(ids_measurements_and_constants_are_named_with_the_cause) {
    static const char *const calls[] = {"fit classes 2", "select classes 1-2", CLOUTH_EFFECT,
                                        CLOUTH_OUTCOME "event", "regress classes 2 covariates c1"};
    static const char *const faults[][3] = {{"patient", "'patient'", "like an id"},
                                            {"x", "'x'", "'continuous'"},
                                            {"same", "'same'", "is constant"}};
    const world w = clouth_world(1);
    people p = people_draw(&w, 300, 6);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "patient")[row] = 77000 + (double)row;
        people_column(&p, "same")[row] = 1;
    }
    lca_data *data = people_data(&p);
    for (size_t i = 0; i < COUNT(calls); i++)
        for (size_t f = 0; f < COUNT(faults); f++) {
            assert_fails(try_call(data, NULL, NULL, "%s items y1:y6,%s", calls[i], faults[f][0]),
                         LCA_ERROR_DATA, faults[f][1]);
            assert_non_null(strstr(lca_context_message(context()), faults[f][2]));
            assert_null(strstr(lca_context_message(context()), "770"));
        }
    assert_fails(try_call(data, NULL, NULL, CLOUTH_EFFECT "treatment same"), LCA_ERROR_DATA,
                 "'same' is constant");
    lca_data_free(data);
    people_free(&p);
}

/* An item's levels go into reports and saved models. */
TEST(an_id_is_no_ordinal_item) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 60, 6);
    for (size_t row = 0; row < p.rows; row++)
        people_column(&p, "patient")[row] = 77000 + (double)row;
    lca_data *data = people_data(&p);
    assert_fails(try_call(data, NULL, NULL, "fit classes 2 items y1:y6,patient ordinal patient"),
                 LCA_ERROR_DATA, "'patient' has 60 levels among 60 people");
    lca_data_free(data);
    people_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_codes_of_a_binary_item_change_nothing),
        cmocka_unit_test(two_thousand_items_reach_the_known_maximum),
        cmocka_unit_test(seven_point_items_with_rare_and_unused_levels),
        cmocka_unit_test(ids_measurements_and_constants_are_named_with_the_cause),
        cmocka_unit_test(an_id_is_no_ordinal_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
