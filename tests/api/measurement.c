/* fit and select on populations whose answers are known, and on hard inputs. */
#include "support/measurement.h"
#include "support/csv.h"
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 4000 };

static void add(lca_data *data, const char *name, const double *values) {
    assert_ok(lca_data_add_numbers(context(), data, name, values));
}

/* Binary a to f (a with gaps), p of 3 levels, q of 5, and continuous u and v, all independent
 * within two classes; `twin` leans on b and `w` on u. Each person comes f0 times if `repeat`. */
static lca_data *cohort(int people, bool repeat) {
    static const char *const names[] = {"a", "b", "c",    "d", "e", "f",  "p",     "q",
                                        "u", "v", "twin", "w", "g", "f0", "light", "heavy"};
    static double y[COUNT(names)][MOST];
    unsigned short seed[3] = {4, 5, 6};
    int rows = 0;
    for (int i = 0; i < people; i++, rows++) {
        const double yes = erand48(seed) < (i % 2 ? 0.8 : 0.5) ? 0.85 : 0.2;
        for (int j = 0; j < 10; j++) {
            y[j][rows] =
                j < 8 ? 0 : 4 * yes + sqrt(-2 * log(erand48(seed))) * cos(2 * M_PI * erand48(seed));
            for (int trial = 0; j < 8 && trial < (j < 6 ? 1 : 2 * j - 10); trial++)
                y[j][rows] += erand48(seed) < yes;
        }
        y[0][rows] = i % 7 == 0 ? NAN : y[0][rows];
        y[10][rows] = erand48(seed) < 0.9 ? y[1][rows] : 1 - y[1][rows];
        y[11][rows] = y[8][rows] + 4 * erand48(seed);
        y[12][rows] = i % 2;
        y[13][rows] = 1 + (i % 3 == 0);
        y[14][rows] = i % 5;
        y[15][rows] = 1000 * (i % 5);
        for (size_t j = 0; repeat && i % 3 == 0 && j < COUNT(names); j++)
            y[j][rows + 1] = y[j][rows];
        rows += repeat && i % 3 == 0;
    }
    lca_data *data;
    assert_ok(lca_data_create(context(), rows, &data));
    for (size_t j = 0; j < COUNT(names); j++)
        add(data, names[j], y[j]);
    return data;
}

static void assert_same(const lca_result *a, const lca_result *b, const char *name,
                        double tolerance) {
    const lca_table *table = lca_result_table(a, name);
    assert_true(lca_table_rows(table) > 0);
    for (int32_t j = 0; j < lca_table_columns(table); j++)
        for (int64_t i = 0; i < lca_table_rows(table); i++) {
            const char *heading = lca_table_column_name(table, j);
            const double one = CELL(a, name, heading, i), other = CELL(b, name, heading, i);
            if (!isnan(one) || !isnan(other))
                assert_near(one, other, tolerance * (1 + fabs(one)));
        }
}

TEST(ordinal_population_is_recovered) {
    static double y[4][125];
    const double score[] = {0, 25, 50, 75, 100}, intercept[] = {0, 0.5, 0.2, -1, -6};
    for (int cell = 0; cell < 125; cell++)
        for (int k = 0; k < 2; k++) {
            double count = k == 0 ? 700 : 300;
            for (int j = 0, rest = cell; j < 3; j++, rest /= 5) {
                double total = 0;
                for (int r = 0; r < 5; r++)
                    total += exp(intercept[r] + k * 0.02 * (j + 1) * score[r]);
                y[j][cell] = score[rest % 5];
                count *= exp(intercept[rest % 5] + k * 0.02 * (j + 1) * y[j][cell]) / total;
            }
            y[3][cell] += count;
        }
    DATA data = NULL;
    assert_ok(lca_data_create(context(), 125, &data));
    for (int j = 0; j < 4; j++)
        add(data, (char[]){(char)('a' + j), 0}, y[j]);
    RESULT r = FIT(data, "items", "a:c", "ordinal", "a:c", "classes", "2", "frequency", "d");
    RESULT s = SELECT(data, "items", "a:c", "classes", "1-3", "frequency", "d", "blrt", "9");
    for (int j = 0; j < 3; j++) {
        assert_near(CELL(r, "item_parameters", "estimate", j), 0.02 * (j + 1), 1e-6);
        assert_near(CELL(r, "residuals", "statistic", j), 0, 1e-6);
    }
    assert_near(CELL(r, "shares", "share", 0), 0.7, 1e-6);
    assert_near(CELL(r, "fit", "x2", 0), 0, 1e-6);
    assert_near(CELL(r, "fit", "model_entropy", 0), -CELL(r, "fit", "loglik", 0) / 1000, 1e-8);
    assert_true(CELL(s, "fit", "loglik", 2) >= CELL(s, "fit", "loglik", 1));
    assert_true(mentions(s, "diagnostics", "fractions"));
}

TEST(binary_ordinal_items_are_nominal) {
    DATA data = cohort(600, false);
    RESULT nominal = FIT(data, "items", "a:f", "classes", "2");
    RESULT ordinal = FIT(data, "items", "a:f", "classes", "2", "ordinal", "a:f", "seed", "2");
    assert_near(CELL(nominal, "fit", "bic", 0), CELL(ordinal, "fit", "bic", 0), 1e-7);
    assert_same(nominal, ordinal, "profiles", 1e-6);
}

TEST(one_class_has_textbook_statistics) {
    DATA data = data_from_csv("a,b,u\n0,0,1\n0,0,2\n0,0,3\n0,1,4\n1,0,5\n1,1,6\n1,1,7\n1,1,8\n");
    RESULT r = FIT(data, "items", "a,b,u", "continuous", "u", "classes", "1");
    RESULT prior = FIT(data, "items", "a,b", "classes", "1", "prior", "1");
    assert_near(CELL(r, "means", "se", 0), sqrt(5.25 / 8), 1e-6);
    assert_near(CELL(r, "item_parameters", "se", 0), 5.25 * sqrt(2.0 / 8), 1e-6);
    assert_near(CELL(r, "profiles", "lower", 0), 0.2152161, 1e-6); /* Wilson's, for 4 of 8 */
    assert_near(CELL(r, "residuals", "statistic", 0), 2, 1e-6);
    assert_near(CELL(r, "residuals", "statistic", 1), 8 * 4 / 5.25, 1e-6); /* n r^2 */
    assert_near(CELL(prior, "profiles", "se", 0), sqrt(0.25 / 9), 1e-6);
}

TEST(residuals_find_the_related_pairs) {
    DATA data = cohort(2000, false);
    RESULT clean = FIT(data, "items", "a:v", "ordinal", "q", "continuous", "u,v", "classes", "2");
    RESULT r = FIT(data, "items", "a:w", "ordinal", "q", "continuous", "u,v,w", "classes", "2");
    assert_false(mentions(clean, "diagnostics", "local-dependence"));
    assert_true(mentions(r, "diagnostics", "'b' with 'twin'"));
    assert_true(mentions(r, "diagnostics", "'u' with 'w'"));
}

TEST(frequencies_are_repeated_rows_and_weights_have_no_scale) {
    DATA data = cohort(450, false);
    DATA repeated = cohort(450, true);
#define MIXED                                                                                      \
    "items", "a,b,c,q,u", "ordinal", "q", "continuous", "u", "classes", "1-2", "blrt", "19"
    RESULT counted = SELECT(data, MIXED, "frequency", "f0", "information", "robust");
    RESULT listed = SELECT(repeated, MIXED, "threads", "2", "information", "robust");
    RESULT light = SELECT(data, MIXED, "weights", "light");
    RESULT heavy = SELECT(data, MIXED, "weights", "heavy");
    const char *const tables[] = {"fit", "shares", "profiles", "means", "residuals"};
    for (size_t i = 0; i < COUNT(tables); i++) {
        assert_same(counted, listed, tables[i], 1e-5);
        assert_same(light, heavy, tables[i], 1e-5);
    }
    assert_near(CELL(counted, "fit", "blrt_p", 1), 0.05, 1e-12);
    assert_true(isnan(CELL(light, "fit", "blrt_p", 1)) && CELL(light, "fit", "vlmr_p", 1) < 0.001);
    assert_true(mentions(light, "diagnostics", "no-test"));
}

TEST(failed_bootstrap_samples_are_counted) {
    DATA data = cohort(300, false);
    RESULT r = SELECT(data, "items", "a:f", "classes", "3", "blrt", "20", "iterations", "3");
    assert_true(CELL(r, "fit", "blrt_failed", 0) > 0);
    assert_true(mentions(r, "diagnostics", "failed-samples"));
}

TEST(groups_differ_in_shares_alone) {
    DATA data = cohort(2000, false);
    RESULT r = FIT(data, "items", "a:f", "classes", "2", "group", "g");
    RESULT second = FIT(data, "items", "a:f", "classes", "2", "frequency", "g");
    assert_true(CELL(r, "tests", "p", 0) < 1e-10 && CELL(r, "tests", "p", 1) > 0.01);
    assert_near(CELL(r, "tests", "df", 1), 12, 0);
    assert_near(CELL(r, "group_shares", "share", 6), CELL(second, "shares", "share", 0), 1e-6);
    assert_near(CELL(r, "group_shares", "se", 6), CELL(second, "shares", "se", 0), 1e-6);
    for (int set = 0; set < 3; set++) /* class 1 says yes in every model and group */
        assert_near(CELL(r, "group_profiles", "probability", 24 * set + 2), 0.85, 0.05);
    RESULT gaps = FIT(data, "items", "b:f", "classes", "2", "group", "a");
    assert_near(CELL(gaps, "group_fit", "n", 2), 1714, 0);
}

TEST(start_values_and_other_data) {
    DATA data = cohort(600, false);
    DATA other = cohort(250, false);
    RESULT first = FIT(data, "items", "b:f", "classes", "2");
    RESULT started = NULL;
    RESULT applied = NULL;
    lca_model *model;
    lca_options *start =
        options_from(SETTINGS("items", "b:f", "classes", "2", "starts", "1", "iterations", "15"));
    lca_options *given = options_from(NULL);
    assert_ok(lca_result_model(context(), first, &model));
    assert_ok(lca_options_set_model(context(), start, "start", model));
    assert_ok(lca_options_set_model(context(), given, "model", model));
    assert_ok(lca_analysis_run(context(), "fit", data, start, &started));
    assert_ok(lca_analysis_run(context(), "fit", other, given, &applied));
    assert_same(first, started, "profiles", 1e-6);
    assert_near(CELL(applied, "fit", "n", 0), 250, 0);
    assert_near(CELL(applied, "fit", "parameters", 0), 1, 0);
    assert_true(CELL(applied, "shares", "se", 0) > 0.03 &&
                isnan(CELL(applied, "profiles", "se", 0)));
    lca_options_free(start);
    lca_options_free(given);
    lca_model_free(model);
}

TEST(hard_inputs) {
    DATA data = cohort(600, false);
    DATA gaps = data_from_csv("a,b,c\n0,0,\n1,,1\n,1,0\n1,1,\n0,,0\n,0,1\n");
    DATA certain =
        data_from_csv("a,b,c,n,t,k\nno,1,0,60,Poor,1\nyes,3,1,40,Fair,1\nyes,3,0,5,Good,1\n");
    RESULT incomplete = FIT(gaps, "items", "a:c", "classes", "1");
    RESULT ragged = FIT(data, "items", "b,p,q", "classes", "3");
    RESULT open = FIT(data, "items", "b:e", "classes", "3");
    RESULT edge = FIT(certain, "items", "a:c", "classes", "2", "frequency", "n");
    RESULT inside = FIT(certain, "items", "a:c", "classes", "2", "frequency", "n", "prior", "1");
    assert_true(isnan(CELL(incomplete, "fit", "g2", 0)) && CELL(incomplete, "fit", "bic", 0) > 0);
    assert_near(CELL(ragged, "fit", "parameters", 0), 23, 0);
    assert_true(mentions(open, "diagnostics", "not identified") &&
                isnan(CELL(open, "shares", "se", 0)));
    assert_true(mentions(edge, "diagnostics", "boundary"));
    assert_near(CELL(edge, "profiles", "lower", 1), 0, 1e-6);
    assert_near(CELL(edge, "profiles", "upper", 1), 3.841459 / (45 + 3.841459), 1e-5);
    assert_true(CELL(inside, "profiles", "probability", 1) > 1e-3);
    lca_result *none;
    assert_fails(
        try_run("fit", certain, SETTINGS("items", "a,t", "ordinal", "t", "classes", "1"), &none),
        LCA_ERROR_DATA, "order");
    assert_fails(try_run("select", certain, SETTINGS("items", "a,k", "classes", "1-2"), &none),
                 LCA_ERROR_DATA, "'k' is constant");
    assert_fails(try_run("fit", data, SETTINGS("items", "a,u", "classes", "2"), &none),
                 LCA_ERROR_DATA, "'u'");
}

/* Twelve equal classes, far apart: a smaller model can merge them in very many ways. */
TEST(select_hurries_only_over_models_that_are_outclassed) {
    enum { ROWS = 1800, CLASSES = 12 };
    DATA data = NULL;
    unsigned short seed[3] = {2, 7, 1};
    assert_ok(lca_data_create(context(), ROWS, &data));
    for (int j = 0; j < 40; j++) {
        double yes[CLASSES], y[ROWS];
        char name[16];
        for (int k = 0; k < CLASSES; k++)
            yes[k] = erand48(seed) < 0.5 ? 0.1 : 0.9;
        for (int i = 0; i < ROWS; i++)
            y[i] = erand48(seed) < yes[i % CLASSES];
        (void)snprintf(name, sizeof name, "y%d", j);
        add(data, name, y);
    }
    RESULT whole = SELECT(data, "items", "y0:y39", "classes", "1-12", "tables", "fit");
    RESULT part = SELECT(data, "items", "y0:y39", "classes", "11-12", "tables", "fit");
    for (int64_t row = 0; row < 2; row++)
        assert_near(CELL(whole, "fit", "loglik", 10 + row), CELL(part, "fit", "loglik", row), 1e-4);
    RESULT early = SELECT(data, "items", "y0:y39", "classes", "5-6", "tables", "fit");
    assert_true(CELL(early, "fit", "starts", 0) > 2 * CELL(whole, "fit", "starts", 4));
}

TEST(two_thousand_items) {
    DATA data = NULL;
    unsigned short seed[3] = {1, 1, 1};
    assert_ok(lca_data_create(context(), 60, &data));
    for (int j = 0; j < 2000; j++) {
        double y[60];
        char name[16];
        for (int i = 0; i < 60; i++)
            y[i] = erand48(seed) < (i < 40 ? 0.3 : 0.7);
        (void)snprintf(name, sizeof name, "y%d", j);
        add(data, name, y);
    }
    RESULT r =
        FIT(data, "items", "y0:y1999", "classes", "2", "starts", "3", "tables", "usual,posterior");
    assert_true(isfinite(CELL(r, "fit", "loglik", 0)) &&
                mentions(r, "diagnostics", "table-skipped"));
    assert_near(CELL(r, "posterior", "p1", 0) + CELL(r, "posterior", "p2", 0), 1, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinal_population_is_recovered),
        cmocka_unit_test(binary_ordinal_items_are_nominal),
        cmocka_unit_test(one_class_has_textbook_statistics),
        cmocka_unit_test(residuals_find_the_related_pairs),
        cmocka_unit_test(frequencies_are_repeated_rows_and_weights_have_no_scale),
        cmocka_unit_test(failed_bootstrap_samples_are_counted),
        cmocka_unit_test(groups_differ_in_shares_alone),
        cmocka_unit_test(start_values_and_other_data),
        cmocka_unit_test(hard_inputs),
        cmocka_unit_test(select_hurries_only_over_models_that_are_outclassed),
        cmocka_unit_test(two_thousand_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
