/* What must not change the answers of fit and select, with groups and with covariates. */
#include "support/stepwise.h"

enum { ROWS = 900 };

#define MODEL "items y1:y6,grade,x ordinal grade continuous x tables usual,error_matrix "

static const char *const CALLS[] = {
    "fit " MODEL "classes 3",
    "select " MODEL "classes 1-3",
    "fit " MODEL "classes 3 group z",
    "fit " MODEL "classes 3 covariates z,c2 categorical z",
};

static people sample_of(size_t rows, uint64_t seed) {
    const world w = clouth_world(1);
    people p = people_draw(&w, rows, seed);
    for (size_t row = 0; row < rows; row++) {
        const double truth = people_column(&p, "truth")[row];
        people_column(&p, "x")[row] += 1.5 * truth;
        people_column(&p, "grade")[row] = floor(3 * pow(next_uniform(&seed), 1.5 - 0.4 * truth));
        people_column(&p, "f")[row] = floor(3.5 * next_uniform(&seed));
        if (next_uniform(&seed) < 0.1)
            p.values[row % 6][row] = NAN;
    }
    return p;
}

/* The row of `b` about the same thing as this row of `a`, wherever its item stands. */
static size_t counterpart(const lca_result *a, const lca_result *b, const char *table, size_t row) {
    const char *item = text_of(a, table, "item", row);
    size_t earlier = 0;
    for (size_t i = 0; i < row; i++)
        earlier += strcmp(text_of(a, table, "item", i), item) == 0;
    for (size_t i = 0; i < rows_of(b, table); i++)
        if (strcmp(text_of(b, table, "item", i), item) == 0 && earlier-- == 0)
            return i;
    fail_msg("%s lacks a row of '%s'", table, item);
    return 0;
}

static void check_table(const lca_result *a, const lca_result *b, const char *table,
                        double tolerance) {
    const lca_table *t = lca_result_table(a, table);
    assert_int_equal(rows_of(a, table), rows_of(b, table));
    for (size_t row = 0; row < rows_of(a, table); row++) {
        const size_t other_row = counterpart(a, b, table, row);
        for (int32_t j = 0; j < lca_table_columns(t); j++) {
            const char *column = lca_table_column_name(t, j);
            const double one = cell_of(a, table, column, row);
            const double other = cell_of(b, table, column, other_row);
            const bool of_search =
                strcmp(column, "starts") == 0 || strcmp(column, "replicated") == 0;
            if ((of_search && tolerance > 0) || (isnan(one) && isnan(other)))
                continue;
            if (!(fabs(one - other) <= tolerance * (1 + fabs(one))))
                fail_msg("%s.%s[%zu]: %.17g against %.17g", table, column, row, one, other);
        }
    }
}

/* Frees both. */
static void check_alike(people a, const char *of_a, people b, const char *of_b, double tolerance) {
    static const char *const tables[] = {
        "fit",   "shares",    "profiles",     "means",          "item_parameters", "error_matrix",
        "tests", "group_fit", "group_shares", "group_profiles", "group_means",     "coefficients"};
    size_t rows[COUNT(tables)] = {0};
    for (size_t i = 0; i < COUNT(CALLS); i++) {
        lca_result *one = run_people(&a, "%s %s", CALLS[i], of_a);
        lca_result *other = run_people(&b, "%s %s", CALLS[i], of_b);
        for (size_t t = 0; t < COUNT(tables); t++) {
            check_table(one, other, tables[t], tolerance);
            rows[t] += rows_of(one, tables[t]);
        }
        lca_result_free(one);
        lca_result_free(other);
    }
    for (size_t t = 0; t < COUNT(tables); t++)
        assert_true(rows[t] > 0);
    people_free(&a);
    people_free(&b);
}

TEST(row_order_and_seed) {
    const people p = sample_of(ROWS, 31);
    check_alike(p, "", people_shuffled(&p), "seed 77", 1e-5);
}

TEST(item_order) {
    check_alike(sample_of(ROWS, 32), "", sample_of(ROWS, 32), "items x,y4,y2,grade,y6,y1,y3,y5",
                1e-5);
}

TEST(coding) {
    people recoded = sample_of(ROWS, 33);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t j = 0; j < 6; j += 2)
            recoded.values[j][row] = 1 + 2 * recoded.values[j][row];
        people_column(&recoded, "z")[row] = 10 + people_column(&recoded, "z")[row];
    }
    check_alike(sample_of(ROWS, 33), "", recoded, "", 1e-5);
}

TEST(frequencies_are_repeated_rows) {
    people p = sample_of(ROWS, 34);
    check_alike(p, "frequency f", people_repeated(&p, "f"), "", 1e-5);
}

TEST(the_scale_of_sampling_weights) {
    people scaled = sample_of(ROWS, 35);
    for (size_t row = 0; row < ROWS; row++)
        people_column(&scaled, "f")[row] *= 1000;
    check_alike(sample_of(ROWS, 35), "weights f", scaled, "weights f", 1e-5);
}

TEST(threads) {
    check_alike(sample_of(5000, 36), "threads 1 starts 6", sample_of(5000, 36),
                "threads 3 starts 6", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(row_order_and_seed),
        cmocka_unit_test(item_order),
        cmocka_unit_test(coding),
        cmocka_unit_test(frequencies_are_repeated_rows),
        cmocka_unit_test(the_scale_of_sampling_weights),
        cmocka_unit_test(threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
