/* Awkward data, followed from the analysis through to the tables, figures and report. */
#include "support/csv.h"
#include "support/stepwise.h"

#include <stdio.h>
#include <stdlib.h>

static bool rendering_holds(const lca_result *r, const char *format, const char *name,
                            const char *words) {
    char *chars;
    assert_ok(lca_result_render(context(), r, format, name, &chars));
    const bool found = strstr(chars, words) != NULL;
    lca_text_free(chars);
    return found;
}

/* Each item is 1 in half of its answers, so one class gives log(1/2) for each answer. */
TEST(three_items_with_one_complete_row_or_none) {
    const char *const files[] = {"a,b,c\n0,0,\n1,,1\n,1,0\n1,1,\n0,,0\n,0,1\n",
                                 "a,b,c\n0,0,\n1,,1\n,1,0\n1,1,1\n0,,0\n,0,1\n,,0\n"};
    for (size_t complete = 0; complete < 2; complete++) {
        lca_data *data = data_from_csv(files[complete]);
        lca_result *r = run_call(data, "fit items a:c classes 1");
        assert_column(r, "fit", "loglik", 1e-9, (complete ? 14 : 12) * log(0.5));
        assert_true(isnan(cell_of(r, "fit", "g2", 0)) && isnan(cell_of(r, "fit", "x2", 0)));
        assert_false(rendering_holds(r, "text", NULL, "NaN"));
        lca_result_free(r);
        r = run_call(data, "fit items a:c classes 2");
        assert_true(cell_of(r, "fit", "loglik", 0) > (complete ? 14 : 12) * log(0.5));
        lca_result_free(r);
        lca_data_free(data);
    }
}

/* Items of 2, 3 and 5 levels. */
static people ragged_sample(void) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 2000, 3);
    for (size_t row = 0; row < p.rows; row++) {
        people_column(&p, "three")[row] = p.values[1][row] + p.values[2][row];
        people_column(&p, "five")[row] =
            700 + p.values[3][row] + p.values[4][row] + p.values[5][row] + (double)(row % 2);
    }
    return p;
}

TEST(every_table_and_figure_takes_ragged_items) {
    people p = ragged_sample();
    lca_result *r = run_people(&p, "fit items y1,three,five classes 3 tables all");
    assert_column(r, "fit", "parameters", 0, 23);
    assert_column(r, "items", "levels", 0, 2, 3, 5);
    assert_column(r, "residuals", "df", 0, 2, 4, 8);
    assert_int_equal(rows_of(r, "profiles"), 30);
    double total = 0;
    for (size_t row = 0; row < 30; row++)
        total += cell_of(r, "profiles", "probability", row);
    assert_near(total, 9, 1e-9);
    assert_true(rendering_holds(r, "text", NULL, "704") && rendering_holds(r, "html", NULL, "704"));

    const lca_table *table;
    for (int32_t i = 0; (table = lca_result_table_at(r, i)) != NULL; i++) {
        assert_ptr_equal(lca_result_table(r, lca_table_name(table)), table);
        assert_true(
            rendering_holds(r, "csv", lca_table_name(table), lca_table_column_name(table, 0)));
    }
    assert_string_equal(lca_table_name(lca_result_table(r, "profiles")), "profiles");
    char *figures;
    assert_ok(lca_result_render(context(), r, "figures", NULL, &figures));
    char *rest = figures;
    for (const char *name; (name = strsep(&rest, "\n")) != NULL && *name != '\0';)
        assert_false(rendering_holds(r, "svg", name, "nan") ||
                     rendering_holds(r, "svg", name, "NaN"));
    assert_true(rendering_holds(r, "svg", "profiles", "five"));
    lca_text_free(figures);
    lca_result_free(r);
    people_free(&p);
}

/* Alphabetical order would be Fair, Good, Poor. */
TEST(ordinal_words_take_the_given_or_stored_order) {
    static const char *const labels[] = {"Poor", "Fair", "Good"};
    people p = ragged_sample();
    lca_data *data = people_data(&p);
    int32_t codes[2000];
    for (size_t row = 0; row < p.rows; row++)
        codes[row] = (int32_t)people_column(&p, "three")[row];
    assert_ok(
        lca_data_add_categories(context(), data, "words", codes, labels, NULL, 3, LCA_LABELS_TEXT));
    assert_ok(lca_data_add_categories(context(), data, "ranks", codes, labels, NULL, 3,
                                      LCA_LABELS_ORDERED));
    const char *const ways[] = {"three ordinal three", "ranks ordinal ranks",
                                "words ordinal words levels Poor,Fair,Good",
                                "words ordinal words levels Fair,Good,Poor"};
    double loglik[COUNT(ways)];
    for (size_t i = 0; i < COUNT(ways); i++) {
        lca_result *r = run_call(data, "fit classes 2 items y1,y4,y5,%s", ways[i]);
        loglik[i] = cell_of(r, "fit", "loglik", 0);
        lca_result_free(r);
    }
    assert_near(loglik[1], loglik[0], 1e-6);
    assert_near(loglik[2], loglik[0], 1e-6);
    assert_true(loglik[3] < loglik[0] - 1);
    assert_fails(try_call(data, NULL, NULL, "fit classes 2 items y1,y4,y5,words ordinal words"),
                 LCA_ERROR_DATA, "option levels");
    lca_data_free(data);
    people_free(&p);
}

/* No sample from one class comes near the data's likelihood ratio. */
TEST(failed_samples_leave_the_denominator_of_the_bootstrap_test) {
    people p = ragged_sample();
    size_t partly_failed = 0;
    for (int iterations = 5; iterations <= 160; iterations *= 2) {
        lca_result *r =
            run_people(&p, "select items y1:y6 classes 2 blrt 19 iterations %d", iterations);
        const double failed = cell_of(r, "fit", "blrt_failed", 0);
        assert_int_equal(has_diagnostic(r, "failed-samples", ""), failed > 0);
        if (failed < 19)
            assert_column(r, "fit", "blrt_p", 1e-12, 1 / (20 - failed));
        else
            assert_true(isnan(cell_of(r, "fit", "blrt_p", 0)));
        partly_failed += failed > 0 && failed < 19;
        lca_result_free(r);
    }
    assert_true(partly_failed > 0);
    people_free(&p);
}

TEST(markup_and_formulas_stay_text) {
    lca_data *data = data_from_csv("<script>,=1+1,c,n\n=2+2,<script>,0,40\n=2+2,b,1,9\n=2+2,b,0,8\n"
                                   "a,b,1,50\na,<script>,1,7\na,b,0,6\n");
    lca_result *r =
        run_call(data, "fit items <script>:c classes 2 frequency n id <script> tables all");
    assert_true(rendering_holds(r, "html", NULL, "&lt;script"));
    assert_false(rendering_holds(r, "html", NULL, "<script"));
    assert_false(rendering_holds(r, "svg", "profiles", "<script"));
    assert_true(rendering_holds(r, "csv", "profiles", "\n'=1+1,"));
    assert_true(rendering_holds(r, "csv", "posterior", ",'=2+2,"));
    const lca_table *table;
    for (int32_t i = 0; (table = lca_result_table_at(r, i)) != NULL; i++)
        assert_false(rendering_holds(r, "csv", lca_table_name(table), ",=") ||
                     rendering_holds(r, "csv", lca_table_name(table), "\n="));
    lca_result_free(r);
    lca_data_free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_items_with_one_complete_row_or_none),
        cmocka_unit_test(every_table_and_figure_takes_ragged_items),
        cmocka_unit_test(ordinal_words_take_the_given_or_stored_order),
        cmocka_unit_test(failed_samples_leave_the_denominator_of_the_bootstrap_test),
        cmocka_unit_test(markup_and_formulas_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
