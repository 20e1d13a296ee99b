/* SPSS, Stata and SAS files, which the tests write with ReadStat. */
#include "cli/support/shell.h"
#include <readstat.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 600 };

typedef readstat_error_t (*begin_function)(readstat_writer_t *, void *, long);

static ssize_t write_bytes(const void *bytes, size_t length, void *file) {
    return (ssize_t)fwrite(bytes, 1, length, file);
}

/* HEALTH is 1, 2, 3 and 9 in shares of 1/6, 1/3, 1/3 and 1/6. AGE is 0 to 299, twice. */
static void write_rows(readstat_writer_t *writer, readstat_variable_t *const *variable) {
    const double health[] = {3, 3, 2, 1, 2, 9};
    for (int row = 0; row < ROWS; row++) {
        readstat_begin_row(writer);
        readstat_insert_double_value(writer, variable[0], health[row % 6]);
        readstat_insert_double_value(writer, variable[1], row % 300);
        readstat_insert_string_value(writer, variable[2], row % 4 == 0 ? "east" : "west");
        if (row % 2 == 0)
            readstat_insert_missing_value(writer, variable[3]);
        else
            readstat_insert_double_value(writer, variable[3], row % 10);
        assert_int_equal(readstat_end_row(writer), READSTAT_OK);
    }
}

static readstat_label_set_t *add_labels(readstat_writer_t *writer, const char *name,
                                        readstat_type_t type, const char *const labels[10]) {
    readstat_label_set_t *set = readstat_add_label_set(writer, type, name);
    for (int value = 0; value < 10; value++)
        if (labels[value] != NULL && type == READSTAT_TYPE_INT32)
            readstat_label_int32_value(set, value, labels[value]);
        else if (labels[value] != NULL)
            readstat_label_double_value(set, value, labels[value]);
    return set;
}

static const char *const health_labels[10] = {
    [1] = "Poor", [2] = "Fair", [3] = "Good", [9] = "Refused"};
static const char *const visit_labels[10] = {[9] = "Nine or more"};

static readstat_writer_t *new_writer(void) {
    readstat_writer_t *writer = readstat_writer_init();
    readstat_set_data_writer(writer, write_bytes);
    return writer;
}

static void end_file(readstat_writer_t *writer, FILE *file) {
    assert_int_equal(readstat_end_writing(writer), READSTAT_OK);
    readstat_writer_free(writer);
    assert_int_equal(fclose(file), 0);
}

static void write_file(const char *path, begin_function begin, readstat_compress_t compression) {
    const bool stata = begin == readstat_begin_writing_dta;
    const bool spss = begin == readstat_begin_writing_sav || begin == readstat_begin_writing_por;
    readstat_writer_t *writer = new_writer();
    readstat_writer_set_compression(writer, compression);
    readstat_variable_t *variable[4];
    variable[0] = readstat_add_variable(writer, "HEALTH", READSTAT_TYPE_DOUBLE, 8);
    variable[1] = readstat_add_variable(writer, "AGE", READSTAT_TYPE_DOUBLE, 8);
    variable[2] = readstat_add_variable(writer, "SITE", READSTAT_TYPE_STRING, 8);
    variable[3] = readstat_add_variable(writer, "VISITS", READSTAT_TYPE_DOUBLE, 8);
    const readstat_type_t type = stata ? READSTAT_TYPE_INT32 : READSTAT_TYPE_DOUBLE;
    if (stata || spss) {
        readstat_variable_set_label_set(variable[0],
                                        add_labels(writer, "RATING", type, health_labels));
        readstat_variable_set_label_set(variable[3],
                                        add_labels(writer, "TIMES", type, visit_labels));
    } else {
        readstat_variable_set_format(variable[0], "RATING");
    }
    if (spss)
        readstat_variable_add_missing_double_value(variable[0], 9);
    FILE *file = fopen(path, "wb");
    assert_int_equal(begin(writer, file, ROWS), READSTAT_OK);
    write_rows(writer, variable);
    end_file(writer, file);
}

static void write_catalog(const char *path) {
    readstat_writer_t *writer = new_writer();
    add_labels(writer, "RATING", READSTAT_TYPE_DOUBLE, health_labels);
    FILE *file = fopen(path, "wb");
    assert_int_equal(readstat_begin_writing_sas7bcat(writer, file), READSTAT_OK);
    end_file(writer, file);
}

static void write_counties(const char *path) {
    readstat_writer_t *writer = new_writer();
    readstat_variable_t *county = readstat_add_variable(writer, "COUNTY", READSTAT_TYPE_DOUBLE, 8);
    readstat_label_set_t *set = readstat_add_label_set(writer, READSTAT_TYPE_DOUBLE, "COUNTIES");
    for (int row = 0; row < ROWS; row++)
        readstat_label_double_value(set, row, "Somewhere");
    readstat_variable_set_label_set(county, set);
    readstat_writer_set_fweight_variable(
        writer, readstat_add_variable(writer, "W", READSTAT_TYPE_DOUBLE, 8));
    FILE *file = fopen(path, "wb");
    assert_int_equal(readstat_begin_writing_sav(writer, file, ROWS), READSTAT_OK);
    for (int row = 0; row < ROWS; row++) {
        readstat_begin_row(writer);
        readstat_insert_double_value(writer, county, row);
        readstat_end_row(writer);
    }
    end_file(writer, file);
}

static int write_files(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    write_file("a.sav", readstat_begin_writing_sav, READSTAT_COMPRESS_ROWS);
    write_file("a.zsav", readstat_begin_writing_sav, READSTAT_COMPRESS_BINARY);
    write_file("a.por", readstat_begin_writing_por, READSTAT_COMPRESS_NONE);
    write_file("a.dta", readstat_begin_writing_dta, READSTAT_COMPRESS_NONE);
    write_file("a.sas7bdat", readstat_begin_writing_sas7bdat, READSTAT_COMPRESS_NONE);
    write_file("a.xpt", readstat_begin_writing_xport, READSTAT_COMPRESS_NONE);
    write_catalog("a.sas7bcat");
    return 0;
}

static const char *const files[] = {"a.sav", "a.zsav",     "a.por",   "a.dta",
                                    "a.xpt", "a.sas7bdat", "- <a.sav"};

#define MEANS "lca fit %s --classes 1 --table means --items "
#define PROFILES "lca fit %s --classes 1 --table profiles --items "

TEST(every_format_gives_its_numbers_text_and_gaps) {
    for (size_t i = 0; i < COUNT(files); i++) {
        const char *age = output_of(MEANS "age,site --continuous age", files[i]);
        assert_near(csv_number(age, "mean", 0), 149.5, 1e-9);
        const char *visits = output_of(MEANS "visits,site --continuous visits", files[i]);
        assert_near(csv_number(visits, "mean", 0), 5, 1e-9);
        const char *site = output_of(PROFILES "site,health", files[i]);
        assert_holds(site, "east");
        assert_near(csv_number(site, "probability", 0), 0.25, 1e-9);
    }
}

static void check_labels(const char *profiles, double poor) {
    assert_holds(profiles, "Poor");
    assert_holds(strstr(profiles, "Poor"), "Fair");
    assert_holds(strstr(profiles, "Fair"), "Good");
    assert_near(csv_number(profiles, "probability", 0), poor, 1e-9);
}

TEST(labels_come_in_the_order_of_their_values) {
    check_labels(output_of(PROFILES "health,site", "a.dta"), 1.0 / 6);
    check_labels(output_of(PROFILES "health,site --catalog a.sas7bcat", "a.sas7bdat"), 1.0 / 6);
    output_of(PROFILES "health,site --ordinal health", "a.sav");
}

TEST(declared_missing_values_are_missing) {
    check_labels(output_of(PROFILES "health,site", "a.sav"), 0.2);
    check_labels(output_of(PROFILES "health,site", "a.por"), 0.2);
    check_labels(output_of(PROFILES "health,site --missing health=9", "a.dta"), 0.2);
}

TEST(a_number_with_one_label_stays_a_number) {
    assert_null(strstr(output_of(PROFILES "visits,site", "a.sav"), "Nine"));
}

TEST(many_labelled_categories_never_pass_for_a_number) {
    write_counties("counties.sav");
    outcome o = assert_exits(1, "too many labelled categories", MEANS "county --continuous county",
                             "counties.sav");
    assert_holds(o.err, "is weighted by \"W\"");
}

TEST(mistakes_are_named) {
    assert_exits(2, "did you mean 'HEALTH'?", PROFILES "HELTH,SITE", "a.dta");
    assert_exits(2, "only to text files", PROFILES "health,site --delimiter tab", "a.dta");
    assert_exits(1, "pipe", "cat a.sav | " PROFILES "health,site", "-");
    assert_exits(1, "--catalog", PROFILES "health,site", "a.sas7bcat");
}

TEST(a_file_that_is_cut_short_is_refused) {
    for (size_t i = 0; i + 1 < COUNT(files); i++)
        assert_exits(1, "cut.",
                     "head -c -1500 %s >cut.%s; lca fit cut.%s --items health,site --classes 1",
                     files[i], files[i], files[i]);
}

static void need_reference_data(void) {
    if (getenv("LCA_REFERENCE_DATA") == NULL)
        skip();
}

TEST(bfi_has_one_fit_from_csv_and_spss) {
    need_reference_data();
    const char *const call = "lca fit \"$LCA_REFERENCE_DATA\"/bfi.%s --items A1:A5 --ordinal A1:A5 "
                             "--classes 2 --table fit";
    double from_csv = csv_number(output_of(call, "csv"), "loglik", 0);
    assert_near(csv_number(output_of(call, "sav"), "loglik", 0), from_csv, 1e-6);
}

TEST(nhefs_has_one_effect_from_csv_stata_and_sas) {
    need_reference_data();
    const char *const extensions[] = {"csv", "dta", "sas7bdat"};
    double effect[COUNT(extensions)];
    for (size_t i = 0; i < COUNT(extensions); i++) {
        const char *effects = output_of(
            "lca effect \"$LCA_REFERENCE_DATA\"/nhefs.%s --classes 2 --treatment qsmk --items "
            "asthma,bronch,chroniccough,hayfever,allergies,nerves,headache,otherpain,lackpep "
            "--confounders sex,race,age,education,smokeintensity,smokeyrs,exercise,active,wt71 "
            "--categorical education,exercise,active --table effects",
            extensions[i]);
        effect[i] = csv_number(effects, "estimate", 1);
        assert_near(effect[i], effect[0], 1e-9);
        assert_near(effect[i], 0.041279, 2e-6);
    }
}

TEST(a_transport_file_ends_with_the_last_row_of_one_table) {
    const char *const call = "(%s) >odd.xpt; lca fit odd.xpt --items health,site --classes 1";
    assert_exits(1, "cut short", call, "head -c -80 a.xpt");
    assert_exits(1, "cut short", call,
                 "head -c -160 a.xpt | sed 's/\\(OBSV8 .\\{22\\}\\).\\{30\\}/\\1            600    "
                 "           /'");
    assert_exits(1, "several tables", call, "cat a.xpt; tail -c +241 a.xpt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_its_numbers_text_and_gaps),
        cmocka_unit_test(labels_come_in_the_order_of_their_values),
        cmocka_unit_test(declared_missing_values_are_missing),
        cmocka_unit_test(a_number_with_one_label_stays_a_number),
        cmocka_unit_test(many_labelled_categories_never_pass_for_a_number),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_file_that_is_cut_short_is_refused),
        cmocka_unit_test(bfi_has_one_fit_from_csv_and_spss),
        cmocka_unit_test(nhefs_has_one_effect_from_csv_stata_and_sas),
        cmocka_unit_test(a_transport_file_ends_with_the_last_row_of_one_table),
    };
    return cmocka_run_group_tests(tests, write_files, leave_scratch);
}
