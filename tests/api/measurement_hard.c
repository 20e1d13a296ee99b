/* fit and select with groups, gaps, and unequal weights or clusters. */
#include "support/stepwise.h"

#include <stdlib.h>

enum { ITEMS = 6 };
#define TWO_CLASSES "items y1:y6 classes 2 "

typedef struct population {
    double yes[3][ITEMS];
    double share[2][3]; /* in the groups `g`, which are the even and the odd rows */
} population;

static const population DISTINCT = {
    {{0.15, 0.2, 0.25, 0.2, 0.15, 0.25}, {0.8, 0.85, 0.75, 0.8, 0.7, 0.8}},
    {{0.6, 0.4}, {0.6, 0.4}}};

static people draw(const population *from, size_t rows, uint64_t seed) {
    people p = {.rows = rows};
    for (size_t row = 0; row < rows; row++) {
        const double u = next_uniform(&seed), *share = from->share[row % 2];
        const size_t k = (size_t)(u > share[0]) + (size_t)(u > share[0] + share[1]);
        for (size_t j = 0; j < ITEMS; j++)
            people_column(&p, (char[]){'y', (char)('1' + j), 0})[row] =
                next_uniform(&seed) < from->yes[k][j];
        people_column(&p, "g")[row] = (double)(row % 2);
    }
    return p;
}

static bool warns_of_few(const people *p, const char *call, const char *words) {
    lca_result *r = run_people(p, "fit " TWO_CLASSES "%s", call);
    const bool found = has_diagnostic(r, "few-units", words);
    lca_result_free(r);
    return found;
}

/* The expected value is the best of plain EM from many random starts. */
TEST(the_invariant_model_leaves_the_pooled_maximum) {
    const population weak = {{{0.2, 0.2, 0.2, 0.2, 0.2, 0.2},
                              {0.7, 0.7, 0.7, 0.35, 0.35, 0.35},
                              {0.7, 0.7, 0.7, 0.7, 0.7, 0.7}},
                             {{0.6, 0.35, 0.05}, {0.3, 0.1, 0.6}}};
    people p = draw(&weak, 400, 40);
    lca_result *r = run_people(&p, "fit items y1:y6 classes 3 group g");
    assert_near(cell_of(r, "group_fit", "loglik", 1), -1496.244214, 1e-3);
    assert_false(has_diagnostic(r, "not-invariant", ""));
    lca_result_free(r);
    people_free(&p);
}

/* Two heavy groups of five have nearly all the design effect. The eigenvalues for four contrasts
 * are then 20, 1, 1 and 40 / 43 + 60 / 43, times a constant. */
TEST(groups_sampled_at_different_rates_lose_degrees_of_freedom) {
    people p = draw(&DISTINCT, 1500, 1);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "g")[row] = (double)(row % 5);
        people_column(&p, "w")[row] = row % 5 < 2 ? 20 : 1;
    }
    lca_result *r = run_people(&p, "fit " TWO_CLASSES "group g weights w");
    const double last = 100.0 / 43, df = pow(22 + last, 2) / (402 + last * last);
    const double x = cell_of(r, "tests", "statistic", 0) * df / 8;
    double below = 0, term = exp(df / 2 * log(x) - x) / tgamma(df / 2 + 1);
    for (int i = 1; i < 100; i++) {
        below += term;
        term *= x / (df / 2 + i);
    }
    assert_near(cell_of(r, "tests", "p", 0), 1 - below, 1e-8);
    lca_result_free(r);
    people_free(&p);
}

TEST(few_effective_units_are_named) {
    people p = draw(&DISTINCT, 800, 2);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "even")[row] = (double)(row % 40);
        people_column(&p, "uneven")[row] = row < 400 ? (double)(row % 40) : 0;
        people_column(&p, "three")[row] = row % 40 < 3;
        people_column(&p, "mild")[row] = (double)(1 + row % 3);
        people_column(&p, "wild")[row] = row == 0 ? 300 : 1;
    }
    assert_false(warns_of_few(&p, "cluster even weights mild group g", ""));
    assert_true(warns_of_few(&p, "cluster uneven", "only 4 equal ones"));
    assert_true(warns_of_few(&p, "weights wild", "effective size of only 13,"));
    assert_true(warns_of_few(&p, "cluster even group three", "only 3.0 clusters"));
    /* Three clusters with the mass 1/3^2 each, and 37 with 1/37^2. */
    assert_true(warns_of_few(&p, "cluster even covariates three", "equivalent of 3.5 clusters"));
    assert_false(warns_of_few(&p, "cluster even covariates g,mild", ""));
    people_free(&p);
}

TEST(invariance_rejected_in_small_groups_is_doubted) {
    people p = draw(&DISTINCT, 600, 4);
    for (size_t row = 0; row < p.rows; row++)
        people_column(&p, "site")[row] = (double)(row % 20);
    assert_true(warns_of_few(&p, "group site", "rejects too often"));
    people_free(&p);
}

TEST(a_class_of_two_gets_no_tiny_robust_error) {
    people p = draw(&DISTINCT, 400, 4);
    uint64_t seed = 1;
    for (size_t row = 0; row < p.rows; row++)
        people_column(&p, "x")[row] = row < 2 ? 30 + 0.01 * (double)row : next_uniform(&seed);
    lca_result *r = run_people(&p, "fit items y1:y6,x continuous x classes 3 information robust");
    assert_near(cell_of(r, "means", "se", 2), cell_of(r, "means", "sd", 2) / sqrt(2), 1e-6);
    assert_true(has_diagnostic(r, "few-units", "Class 3"));
    lca_result_free(r);
    people_free(&p);
}

/* 50 people of weight 30 and 450 of weight 1 are worth 1950^2 / 45450. */
TEST(a_rare_answer_that_no_heavy_person_gave_keeps_its_interval) {
    people p = draw(&DISTINCT, 500, 5);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "w")[row] = row < 50 ? 30 : 1;
        people_column(&p, "rare")[row] = row >= 496;
    }
    lca_result *r = run_people(&p, "fit items rare,y1 classes 1 weights w");
    const double estimate = 4.0 / 1950, z2 = pow(1.959963985, 2);
    assert_near(cell_of(r, "profiles", "upper", 1),
                estimate + (1 - estimate) * z2 / (1950.0 * 1950 / 45450 + z2), 1e-6);
    assert_true(has_diagnostic(r, "design-tests", "G2"));
    lca_result_free(r);
    people_free(&p);
}

TEST(a_question_skipped_after_an_answer_leaves_no_residual) {
    const world w = clouth_world(1);
    people all = people_exact(&w, 5000, false);
    size_t *origin = calloc(2 * all.rows, sizeof *origin);
    assert_non_null(origin);
    for (size_t row = 0; row < 2 * all.rows; row++)
        origin[row] = row / 2;
    people p = people_select(&all, origin, 2 * all.rows);
    for (size_t row = 0; row < p.rows; row += 2)
        if (people_column(&p, "y1")[row] == 1)
            people_column(&p, "y2")[row] = NAN;
    lca_result *r = run_people(&p, "fit " CLOUTH_MODEL "frequency f");
    for (size_t row = 0; row < rows_of(r, "residuals"); row++)
        assert_near(cell_of(r, "residuals", "statistic", row), 0, 1e-6);
    lca_result_free(r);
    free(origin);
    people_free(&p);
    people_free(&all);
}

/* Three copies of each person, as one cluster, say no more than the person. */
TEST(vlmr_sees_through_copies) {
    people p = draw(&DISTINCT, 600, 6);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "person")[row] = (double)row;
        people_column(&p, "copies")[row] = 3;
    }
    lca_result *once = run_people(&p, "select items y1:y6 classes 2-3 cluster person");
    lca_result *thrice =
        run_people(&p, "select items y1:y6 classes 2-3 cluster person frequency copies");
    lca_result *plain = run_people(&p, "select items y1:y6 classes 2-3");
    assert_near(cell_of(thrice, "fit", "vlmr_p", 1), cell_of(once, "fit", "vlmr_p", 1), 1e-4);
    assert_near(cell_of(thrice, "fit", "vlmr_p", 1), cell_of(plain, "fit", "vlmr_p", 1), 0.01);
    lca_result_free(plain);
    lca_result_free(thrice);
    lca_result_free(once);
    people_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_invariant_model_leaves_the_pooled_maximum),
        cmocka_unit_test(groups_sampled_at_different_rates_lose_degrees_of_freedom),
        cmocka_unit_test(few_effective_units_are_named),
        cmocka_unit_test(invariance_rejected_in_small_groups_is_doubted),
        cmocka_unit_test(a_class_of_two_gets_no_tiny_robust_error),
        cmocka_unit_test(a_rare_answer_that_no_heavy_person_gave_keeps_its_interval),
        cmocka_unit_test(a_question_skipped_after_an_answer_leaves_no_residual),
        cmocka_unit_test(vlmr_sees_through_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
