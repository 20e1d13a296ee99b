/* What must not change the answers of any estimator. */
#include "support/stepwise.h"

enum { ROWS = 900 };

static const char *const CALLS[] = {
    CLOUTH_EFFECT "method all",
    CLOUTH_EFFECT "method all estimand overlap covariates x assignment modal",
    "regress " CLOUTH_MODEL "covariates c2,x method all",
    CLOUTH_OUTCOME "event method all",
    CLOUTH_OUTCOME "score method all covariates x estimand att",
    CLOUTH_OUTCOME "visits family count method all",
    CLOUTH_OUTCOME "grade family nominal method all",
};

static people sample_of(size_t rows, uint64_t seed) {
    const world w = clouth_world(1);
    people p = people_draw(&w, rows, seed);
    for (size_t row = 0; row < rows; row++) {
        people_column(&p, "f")[row] = floor(3.5 * next_uniform(&seed));
        people_column(&p, "site")[row] = floor(90 * next_uniform(&seed));
        if (next_uniform(&seed) < 0.05 + 0.2 * people_column(&p, "z")[row])
            p.values[row % 6][row] = NAN;
    }
    return p;
}

/* Frees both. */
static void check_alike(people a, const char *of_a, people b, const char *of_b, double tolerance) {
    for (size_t i = 0; i < COUNT(CALLS); i++) {
        lca_result *one = run_people(&a, "%s %s", CALLS[i], of_a);
        lca_result *other = run_people(&b, "%s %s", CALLS[i], of_b);
        assert_same_answers(one, other, tolerance);
        lca_result_free(one);
        lca_result_free(other);
    }
    people_free(&a);
    people_free(&b);
}

TEST(row_order_and_seed) {
    const people p = sample_of(ROWS, 21);
    check_alike(p, "cluster site", people_shuffled(&p), "cluster site seed 77", 1e-5);
}

TEST(item_order_and_coding) {
    people recoded = sample_of(ROWS, 22);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t j = 0; j < 6; j += 2)
            recoded.values[j][row] = 7 - 4 * recoded.values[j][row];
        people_column(&recoded, "z")[row] = 5 - 3 * people_column(&recoded, "z")[row];
    }
    people p = sample_of(ROWS, 22);
    for (size_t i = 0; i < COUNT(CALLS); i++) {
        lca_result *one = run_people(&p, "%s", CALLS[i]);
        lca_result *other = run_people(&recoded, "%s items y4,y2,y6,y1,y3,y5 %s", CALLS[i],
                                       strstr(CALLS[i], "treatment") != NULL ? "control 5" : "");
        assert_same_answers(one, other, 1e-5);
        lca_result_free(one);
        lca_result_free(other);
    }
    people_free(&p);
    people_free(&recoded);
}

TEST(frequencies_are_repeated_rows) {
    for (size_t clustered = 0; clustered < 2; clustered++) {
        people p = sample_of(ROWS, 23 + clustered);
        check_alike(p, clustered ? "frequency f cluster site" : "frequency f",
                    people_repeated(&p, "f"), clustered ? "cluster site" : "", 1e-5);
    }
}

TEST(the_scale_of_sampling_weights_and_rows_without_any) {
    people p = sample_of(ROWS, 25);
    size_t origin[ROWS], rows = 0;
    for (size_t row = 0; row < ROWS; row++)
        if (people_column(&p, "f")[row] > 0)
            origin[rows++] = row;
    people scaled = people_select(&p, origin, rows);
    for (size_t row = 0; row < rows; row++)
        people_column(&scaled, "f")[row] *= 1000;
    check_alike(p, "weights f", scaled, "weights f", 1e-5);
}

TEST(threads) {
    check_alike(sample_of(6000, 26), "threads 1 starts 4 cluster site", sample_of(6000, 26),
                "threads 3 starts 4 cluster site", 0);
}

TEST(threads_of_the_bootstrap_and_imputation) {
    people p = sample_of(400, 27);
    for (size_t row = 0; row < p.rows; row += 9)
        people_column(&p, "c2")[row] = NAN;
    const char *const call = CLOUTH_EFFECT "method two-step,bch,regression variance bootstrap "
                                           "resamples 20 missing-confounders impute imputations 3";
    lca_result *one = run_people(&p, "%s threads 1", call);
    lca_result *other = run_people(&p, "%s threads 4", call);
    assert_same_answers(one, other, 0);
    lca_result_free(one);
    lca_result_free(other);
    people_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_order_and_seed),
        cmocka_unit_test(item_order_and_coding),
        cmocka_unit_test(frequencies_are_repeated_rows),
        cmocka_unit_test(the_scale_of_sampling_weights_and_rows_without_any),
        cmocka_unit_test(threads),
        cmocka_unit_test(threads_of_the_bootstrap_and_imputation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
