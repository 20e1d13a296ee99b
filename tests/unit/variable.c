/* Levels, missing values, numbers, and the choice of control and event. */
#include "data/variable.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

static arena memory;
static lca_data *data;

static void start(size_t rows) {
    lca_data_free(data);
    arena_release(&memory);
    assert_ok(lca_data_create(context(), (int64_t)rows, &data));
}

/* The column "x", with these cells between bars. */
static source cells(const char *list) {
    char copy[256], *rest = copy;
    const char *cell[64];
    size_t rows = 0;
    (void)snprintf(copy, sizeof copy, "%s", list);
    while (rest != NULL)
        cell[rows++] = strsep(&rest, "|");
    start(rows);
    assert_ok(lca_data_add_text(context(), data, "x", cell));
    return (source){.data = data};
}

static source categories(const char *const labels[3], const double *values, int32_t meaning) {
    start(4);
    assert_ok(lca_data_add_categories(context(), data, "x", (int32_t[]){2, 1, 0, -1}, labels,
                                      values, 3, meaning));
    return (source){.data = data};
}

/* `distinct` numbers in turn, as text after a prefix or, without one, as numbers. */
static source sequence(size_t rows, size_t distinct, double step, const char *prefix) {
    static char chars[2000][24];
    static const char *cell[2000];
    static double value[2000];
    start(rows);
    for (size_t i = 0; i < rows; i++) {
        value[i] = (double)(i % distinct) * step;
        (void)snprintf(chars[i], sizeof chars[i], "%s%g", prefix != NULL ? prefix : "", value[i]);
        cell[i] = chars[i];
    }
    assert_ok(prefix != NULL ? lca_data_add_text(context(), data, "x", cell)
                             : lca_data_add_numbers(context(), data, "x", value));
    return (source){.data = data};
}

static factor f;

static lca_status read_item(source from) {
    return factor_read(context(), &memory, from, "x", "item", &f);
}

/* The labels between bars, and each row's level as a digit or a dash. */
static void assert_levels(const char *labels, const char *rows) {
    TEXT(joined);
    for (size_t l = 0; l < f.levels; l++)
        text_printf(&joined, "%s%s", l > 0 ? "|" : "", f.label[l]);
    assert_string_equal(joined.chars, labels);
    for (size_t i = 0; rows[i] != '\0'; i++)
        assert_int_equal(factor_level(&f, i), rows[i] == '-' ? NO_LEVEL : rows[i] - '0');
}

TEST(spellings_merge_whatever_the_row_order) {
    assert_ok(read_item(cells("YES|yes |Yes|None|NA|.| |no")));
    assert_levels("no|None|Yes", "2221---0");
    assert_true(f.has_missing && !f.ranked && f.value == NULL);
    assert_ok(read_item(cells("no|None| Yes|yes|YES")));
    assert_levels("no|None|Yes", "01222");
    assert_false(f.has_missing);
    assert_ok(read_item(cells("10|1.0|1|2|1e1|-0|0")));
    assert_levels("0|1|2|10", "3112300");
    assert_true(f.ranked && f.value[3] == 10);
}

TEST(missing_codes_apply_everywhere_or_to_one_column) {
    source from = cells("1|2|-9.0|Refused|3");
    assert_ok(lca_data_add_numbers(context(), data, "z", (double[5]){0}));
    from.missing = "-9,refused; x=2,z=3";
    assert_ok(read_item(from));
    assert_levels("1|3", "0---1");
    from.missing = "y=2";
    assert_fails(read_item(from), LCA_ERROR_ARGUMENT, "no column 'y'");
}

TEST(rows_of_no_weight_make_no_levels) {
    source from = cells("1|oops|2|NA|3");
    from.weight = (double[]){1, 0, 0.5, 0, 0};
    assert_ok(read_item(from));
    assert_levels("1|2", "0-1--");
    assert_false(f.has_missing);
    static const double few[900] = {0, 1, 1};
    for (int as_text = 0; as_text < 2; as_text++) {
        from = sequence(900, 900, 1, as_text ? "" : NULL);
        assert_fails(read_item(from), LCA_ERROR_DATA, "item 'x' has more than 254 levels");
        from.weight = few;
        assert_ok(read_item(from));
        assert_levels("1|2", "-01-");
    }
}

TEST(stored_orders_and_value_labels_are_kept) {
    const char *const health[] = {"Poor", "Fair", "Good"};
    assert_ok(read_item(categories(health, NULL, LCA_LABELS_ORDERED)));
    assert_levels("Poor|Fair|Good", "210-");
    assert_true(f.ranked);
    assert_ok(read_item(categories(health, NULL, LCA_LABELS_LISTED)));
    assert_false(f.ranked);
    source from = categories(health, (double[]){5, 9, 1}, LCA_LABELS_LISTED);
    assert_ok(read_item(from));
    assert_levels("Good|Poor|Fair", "021-");
    assert_true(f.value[2] == 9 && factor_find(&f, "5.0") == 1 && factor_find(&f, "fair") == 2);
    from.missing = "9,poor";
    assert_ok(read_item(from));
    assert_levels("Good", "0---");
    assert_ok(read_item(
        categories((const char *[]){"Mid", "Mid", ""}, (double[]){1, 2, 3}, LCA_LABELS_LISTED)));
    assert_levels("Mid (1)|Mid (2)|3", "210-");
    const char *const numerals[] = {"10", "30", "20"};
    assert_ok(read_item(categories(numerals, NULL, LCA_LABELS_LISTED)));
    assert_levels("10|20|30", "120-");
    assert_true(f.value[1] == 20);
    assert_ok(read_item(categories(numerals, NULL, LCA_LABELS_ORDERED)));
    assert_levels("10|30|20", "210-");
    assert_true(f.ranked && f.value == NULL);
}

TEST(a_scale_ranks_the_levels_that_it_holds) {
    assert_ok(read_item(cells("Good|Poor|Excellent")));
    assert_ok(factor_rank(context(), &memory, &f, "Poor,Good"));
    assert_false(f.ranked);
    assert_ok(factor_rank(context(), &memory, &f, "no,yes;poor,Fair,Good,Excellent"));
    assert_levels("Poor|Good|Excellent", "102");
    assert_true(f.ranked && f.value[0] == 1 && f.value[1] == 3 && f.value[2] == 4);
}

TEST(a_stray_word_is_no_level_but_a_band_is) {
    assert_fails(read_item(cells("0|1|unknown|1")), LCA_ERROR_DATA, "row 3 of item 'x'");
    assert_fails(read_item(cells("0|1|1O")), LCA_ERROR_DATA, "row 3");
    const char *const fine[] = {"0|1|2|3+", "<7|7|8-10", "1|2a|2b|3", "None|1|2", "1|2|3 or more"};
    for (size_t k = 0; k < COUNT(fine); k++)
        assert_ok(read_item(cells(fine[k])));
    assert_ok(
        factor_read_ranked(context(), &memory, cells("many|1|0"), "x", "item", "0,1,many", &f));
    assert_levels("0|1|many", "210");
}

static lca_status check_item(source from, double people) {
    TRY(read_item(from));
    return factor_check_categorical(context(), &f, people, "item");
}

TEST(ids_measurements_and_constants_are_not_categories) {
    assert_fails(check_item(sequence(40, 40, 1, "P"), 40), LCA_ERROR_DATA, "40 levels among 40");
    assert_fails(check_item(sequence(2000, 60, 1, NULL), 2000), LCA_ERROR_DATA, "'continuous'");
    assert_fails(check_item(sequence(2000, 13, 0.3, NULL), 2000), LCA_ERROR_DATA, "13 levels");
    assert_fails(check_item(sequence(2000, 200, 1, "w"), 2000), LCA_ERROR_DATA, "200 levels");
    assert_fails(check_item(cells("1|1.0|NA"), 3), LCA_ERROR_DATA, "'x' is constant");
    assert_fails(check_item(cells("NA|"), 2), LCA_ERROR_DATA, "missing in every row");
    assert_ok(check_item(sequence(2000, 50, 1, "state"), 2000));
    assert_ok(check_item(sequence(11, 11, 1, NULL), 1)); /* a table of proportions */
}

TEST(numbers_name_the_row_of_a_word_or_an_infinity) {
    numeric v;
    source from = cells("1.5|2|Smith|99");
    assert_fails(numeric_read(context(), &memory, from, "x", "confounder", &v), LCA_ERROR_DATA,
                 "row 3 of confounder 'x'");
    assert_null(strstr(lca_context_message(context()), "Smith"));
    from.missing = "smith,99";
    assert_ok(numeric_read(context(), &memory, from, "x", "confounder", &v));
    assert_true(numeric_at(&v, 0) == 1.5 && isnan(numeric_at(&v, 2)) && isnan(numeric_at(&v, 3)));
    for (int as_text = 0; as_text < 2; as_text++) {
        from = sequence(900, 900, 1, as_text ? "" : NULL);
        from.missing = "99";
        assert_ok(numeric_read(context(), &memory, from, "x", "confounder", &v));
        assert_true(isnan(numeric_at(&v, 99)) && numeric_at(&v, 899) == 899);
    }
    assert_fails(
        numeric_read(context(), &memory, sequence(900, 900, 1e308 / 400, NULL), "x", "item", &v),
        LCA_ERROR_DATA, "row 721 of item 'x' is infinite");
}

static bool is_numeric(source from) {
    bool answer;
    assert_ok(column_is_numeric(context(), from, "x", &answer));
    return answer;
}

TEST(a_predictor_is_numeric_unless_it_is_plainly_categories) {
    assert_true(is_numeric(cells("1|2|NA")));
    assert_true(is_numeric(cells("1|2|3|oops")));
    assert_true(is_numeric(cells("<0.1|1|2|3|4|5|6|7|8|9|10|11")));
    assert_true(is_numeric(cells("1,5|-2,25|3|1,204.5")));
    assert_false(is_numeric(cells("0|1|2|3+")));
    assert_false(is_numeric(cells("a|b|1")));
    assert_false(is_numeric(categories((const char *[]){"1", "2", "3"}, NULL, LCA_LABELS_LISTED)));
}

static lca_status read_arms(source from, const char *control) {
    return arms_read(context(), &memory, from, "x", control, &f);
}

TEST(the_control_is_settled_or_asked_for) {
    const char *const settled[][2] = {{"2|1", "1|2"},
                                      {"Drug|Placebo", "Placebo|Drug"},
                                      {"RHC|No RHC", "No RHC|RHC"},
                                      {"Y|N", "N|Y"},
                                      {"1_indomethacin|0_placebo", "0_placebo|1_indomethacin"},
                                      {"True|False", "False|True"}};
    for (size_t k = 0; k < COUNT(settled); k++) {
        assert_ok(read_arms(cells(settled[k][0]), NULL));
        assert_levels(settled[k][1], "10");
    }
    assert_ok(read_arms(cells("a|b|c"), "C"));
    assert_levels("c|a|b", "120");
    assert_ok(read_arms(
        categories((const char *[]){"Yes", "No", "NA"}, (double[]){1, 2, 9}, LCA_LABELS_LISTED),
        NULL));
    assert_levels("No|Yes", "-01-");
    assert_fails(read_arms(cells("surgery|radiation"), NULL), LCA_ERROR_ARGUMENT, "set 'control'");
    assert_fails(read_arms(cells("0|1|None"), NULL), LCA_ERROR_ARGUMENT, "set 'control'");
    assert_fails(read_arms(cells("0|1"), "2"), LCA_ERROR_ARGUMENT, "which has '0', '1'");
    assert_fails(read_arms(cells("1|1"), NULL), LCA_ERROR_DATA, "treatment 'x' is constant");
    assert_fails(read_arms(sequence(15, 15, 1, "P"), NULL), LCA_ERROR_DATA, "like an id");
}

TEST(the_event_comes_second) {
    assert_ok(event_read(context(), &memory, cells("dead|alive"), "x", NULL, &f));
    assert_levels("alive|dead", "10");
    assert_ok(event_read(context(), &memory, cells("0|1"), "x", "0", &f));
    assert_levels("1|0", "10");
    assert_fails(event_read(context(), &memory, cells("home|ward"), "x", NULL, &f),
                 LCA_ERROR_ARGUMENT, "set 'event'");
    assert_fails(event_read(context(), &memory, cells("0|1|2"), "x", NULL, &f), LCA_ERROR_DATA,
                 "not binary");
}

TEST(spellings_merge_in_every_script) {
    assert_ok(
        read_item(cells("\u0414\u0410|\u0434\u0430|\u0414\u0430|STRASSE|Stra\u00DFe|\u00A0")));
    assert_levels("Stra\u00DFe|\u0414\u0430", "11100-");
    assert_ok(read_item(cells("E\u0301 b|\u00E9\u00A0b|\u00E9  \uFF42.|\u00E9 b|\u00E9b|e b")));
    assert_levels("e b|\u00E9 b|\u00E9b", "111120");
    assert_int_equal(factor_find(&f, "\u00C9B"), 2);
    source from = cells("\u1EC7|\u00EA\u0323|REFUS\u00C9|10\u00B3|103");
    from.missing = "refus\u00E9";
    assert_ok(read_item(from));
    assert_levels("103|10\u00B3|\u1EC7", "22-10");
    assert_false(spelling_same("\xFF", "\xFE") || spelling_same("a\xC3", "a"));
}

TEST(a_missing_code_is_found_in_a_column_of_floats) {
    numeric v;
    start(4);
    assert_ok(lca_data_add_numbers(context(), data, "x", (double[]){99.9F, 99.91F, 1e8, 0}));
    const source from = {.data = data, .missing = "99.9,99999999,1e-60"};
    assert_ok(numeric_read(context(), &memory, from, "x", "confounder", &v));
    for (size_t row = 0; row < 4; row++)
        assert_int_equal(isnan(numeric_at(&v, row)) != 0, row == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_merge_whatever_the_row_order),
        cmocka_unit_test(missing_codes_apply_everywhere_or_to_one_column),
        cmocka_unit_test(rows_of_no_weight_make_no_levels),
        cmocka_unit_test(stored_orders_and_value_labels_are_kept),
        cmocka_unit_test(a_scale_ranks_the_levels_that_it_holds),
        cmocka_unit_test(a_stray_word_is_no_level_but_a_band_is),
        cmocka_unit_test(ids_measurements_and_constants_are_not_categories),
        cmocka_unit_test(numbers_name_the_row_of_a_word_or_an_infinity),
        cmocka_unit_test(a_predictor_is_numeric_unless_it_is_plainly_categories),
        cmocka_unit_test(the_control_is_settled_or_asked_for),
        cmocka_unit_test(the_event_comes_second),
        cmocka_unit_test(spellings_merge_in_every_script),
        cmocka_unit_test(a_missing_code_is_found_in_a_column_of_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
