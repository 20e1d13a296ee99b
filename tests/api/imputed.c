/* Analyses of several imputed sets. */
#include "support/stepwise.h"

enum { ROWS = 600, SETS = 4, STACKED = ROWS * SETS };

/* The sets differ in every third value of c2. */
static people stacked_sets(void) {
    const world w = clouth_world(1);
    people p = people_draw(&w, ROWS, 41);
    size_t origin[STACKED];
    uint64_t state = 5;
    for (size_t row = 0; row < STACKED; row++)
        origin[row] = row % ROWS;
    people sets = people_select(&p, origin, STACKED);
    for (size_t row = 0; row < STACKED; row++) {
        const size_t set = 1 + row / ROWS;
        people_column(&sets, "set")[row] = (double)set;
        people_column(&sets, "c2")[row] += row % 3 == 0 ? 4 * next_uniform(&state) - 2 : 0;
    }
    people_free(&p);
    return sets;
}

#define POOLED CLOUTH_EFFECT "imputed set "

/* mice::pool.scalar(Q, U, n = Inf) on the four sets' own results, which are checked first. */
TEST(pooling_agrees_with_mice) {
    const double estimate[SETS] = {.09811319, .12623307, .18804487, .18590031};
    const double se[SETS] = {.09013514, .08431950, .06984697, .07156684};
    people sets = stacked_sets();
    for (size_t set = 0; set < SETS; set++) {
        size_t origin[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            origin[row] = set * ROWS + row;
        people one = people_select(&sets, origin, ROWS);
        lca_result *r = run_people(&one, CLOUTH_EFFECT "variance fixed");
        assert_column(r, "effects", "estimate", 1e-6, estimate[set]);
        assert_column(r, "effects", "se", 1e-6, se[set]);
        lca_result_free(r);
        people_free(&one);
    }
    lca_result *r = run_people(&sets, POOLED "variance fixed");
    assert_column(r, "fit", "n", 0, ROWS);
    assert_column(r, "effects", "estimate", 1e-6, 0.1495729);
    assert_column(r, "effects", "se", 1e-6, 0.0938379);
    assert_column(r, "effects", "upper", 1e-6, 0.3396533);
    assert_column(r, "effects", "p", 1e-6, 0.1193851);
    lca_result_free(r);
    people_free(&sets);
}

TEST(equal_sets_pool_to_the_plain_analysis) {
    people sets = stacked_sets();
    const char *const calls[] = {CLOUTH_EFFECT "method all", CLOUTH_OUTCOME "score covariates x"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        lca_result *pooled =
            run_people(&sets, "%s confounders c1 variance fixed imputed set", calls[i]);
        sets.rows = ROWS;
        lca_result *plain = run_people(&sets, "%s confounders c1 variance fixed", calls[i]);
        sets.rows = STACKED;
        assert_same_answers(pooled, plain, 1e-8);
        lca_result_free(pooled);
        lca_result_free(plain);
    }
    people_free(&sets);
}

/* The third set's column becomes factor * source + shift. */
static people with_third_set(const char *column, const char *source, double factor, double shift) {
    people sets = stacked_sets();
    for (size_t row = 2 * (size_t)ROWS; row < 3 * (size_t)ROWS; row++)
        people_column(&sets, column)[row] = factor * people_column(&sets, source)[row] + shift;
    return sets;
}

static void check_refused(people sets, const char *call, const char *words) {
    lca_data *data = people_data(&sets);
    assert_fails(try_call(data, NULL, NULL, "%s imputed set", call), LCA_ERROR_DATA, words);
    assert_non_null(strstr(lca_context_message(context()), "imputed set 3"));
    lca_data_free(data);
    people_free(&sets);
}

TEST(a_later_set_that_does_not_fit_is_named) {
    check_refused(with_third_set("y1", "y2", 1, 0), CLOUTH_EFFECT, "its items");
    check_refused(with_third_set("z", "z", 2, 0), CLOUTH_EFFECT, "other arms");
    check_refused(with_third_set("grade", "grade", 1, 1), CLOUTH_OUTCOME "grade family nominal",
                  "outcome");
    check_refused(with_third_set("event", "visits", 1, 0), CLOUTH_OUTCOME "event", "outcome");
    check_refused(with_third_set("c1", "z", 1, 0), CLOUTH_EFFECT, "c1");
}

TEST(trouble_in_a_later_set_is_reported) {
    people sets = with_third_set("grade", "grade", 1, 1);
    lca_result *r = run_people(&sets, POOLED "covariates grade categorical grade");
    assert_true(has_diagnostic(r, "terms-differ", "set 3"));
    assert_true(isnan(cell_of(r, "coefficients", "estimate", 1)));
    assert_true(cell_of(r, "effects", "se", 0) > 0);
    lca_result_free(r);
    people_free(&sets);

    sets = with_third_set("x", "truth", 1, 0);
    r = run_people(&sets, POOLED "covariates x method ml,bch");
    assert_true(has_diagnostic(r, "method-failed", "set 3"));
    assert_true(isnan(cell_of(r, "comparison", "estimate", 6)));
    lca_result_free(r);
    people_free(&sets);
}

/* Half the people lack the strong confounder. Taking missing as a value
 * leaves them confounded. */
TEST(built_in_imputation_recovers_the_complete_answer) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 4000, 42);
    lca_result *complete = run_people(&p, CLOUTH_EFFECT "missing-confounders impute");
    assert_true(has_diagnostic(complete, "nothing-to-impute", ""));
    for (size_t row = 0; row < p.rows; row += 2)
        people_column(&p, "c2")[row] = NAN;
    lca_result *imputed = run_people(&p, CLOUTH_EFFECT "missing-confounders impute imputations 10");
    lca_result *kept = run_people(&p, CLOUTH_EFFECT);
    const size_t k = fitted_class(complete, 0);
    const double effect = cell_of(complete, "effects", "estimate", k);
    assert_string_equal(setting_of(imputed, "imputations"), "10");
    assert_near(cell_of(imputed, "effects", "estimate", k), effect, 0.025);
    assert_true(fabs(cell_of(kept, "effects", "estimate", k) - effect) > 0.06);
    assert_true(cell_of(imputed, "effects", "se", k) > cell_of(complete, "effects", "se", k));
    lca_result_free(complete);
    lca_result_free(imputed);
    lca_result_free(kept);
    people_free(&p);
}

/* Treatment and class go with whether x and w agree, and with neither alone; nothing has an effect.
 * Imputing x from main effects would leave a difference of about 0.2. */
TEST(an_interaction_of_confounders_survives_imputation) {
    const world clouth = clouth_world(0);
    people p = people_draw(&clouth, 3000, 1);
    uint64_t stream = 9;
    for (size_t row = 0; row < p.rows; row++) {
        const bool x = next_uniform(&stream) < 0.5, w = next_uniform(&stream) < 0.5;
        const bool high = next_uniform(&stream) < (x == w ? 0.9 : 0.3);
        for (size_t j = 0; j < 6; j++)
            p.values[j][row] = next_uniform(&stream) < (high ? 0.9 : 0.1);
        people_column(&p, "z")[row] = next_uniform(&stream) < (x == w ? 0.8 : 0.2);
        people_column(&p, "c1")[row] = w;
        people_column(&p, "c2")[row] = row % 2 ? NAN : (double)x;
        people_column(&p, "x")[row] = row % 2 ? NAN : x + 0.01 * next_uniform(&stream);
    }
    const char *const terms[] = {"c1*c2", "c1*x"};
    for (size_t i = 0; i < COUNT(terms); i++) {
        lca_result *r = run_people(
            &p, CLOUTH_EFFECT "classes 2 missing-confounders impute imputations 5 confounders %s",
            terms[i]);
        assert_column(r, "effects", "estimate", 0.05, 0);
        lca_result_free(r);
    }
    people_free(&p);
}

/* The same, where treatment and class go with how far x lies from 0. */
TEST(a_square_survives_imputation) {
    const world clouth = clouth_world(0);
    people p = people_draw(&clouth, 3000, 1);
    uint64_t stream = 9;
    for (size_t row = 0; row < p.rows; row++) {
        const double x = 3.4 * next_uniform(&stream) - 1.7;
        const double chance = 1 / (1 + exp(1.5 * (1 - x * x)));
        const bool high = next_uniform(&stream) < chance;
        for (size_t j = 0; j < 6; j++)
            p.values[j][row] = next_uniform(&stream) < (high ? 0.9 : 0.1);
        people_column(&p, "z")[row] = next_uniform(&stream) < chance;
        people_column(&p, "x")[row] = row % 2 ? NAN : x;
        people_column(&p, "c1")[row] = x + 4 * next_uniform(&stream);
    }
    lca_result *r = run_people(
        &p, CLOUTH_EFFECT "classes 2 missing-confounders impute imputations 10 confounders x^2,c1");
    assert_column(r, "effects", "estimate", 0.04, 0);
    assert_column(r, "effects", "se", 0.01, 0.025);
    lca_result_free(r);
    people_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pooling_agrees_with_mice),
        cmocka_unit_test(a_square_survives_imputation),
        cmocka_unit_test(an_interaction_of_confounders_survives_imputation),
        cmocka_unit_test(equal_sets_pool_to_the_plain_analysis),
        cmocka_unit_test(a_later_set_that_does_not_fit_is_named),
        cmocka_unit_test(trouble_in_a_later_set_is_reported),
        cmocka_unit_test(built_in_imputation_recovers_the_complete_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
