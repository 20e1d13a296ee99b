/* Rendering, on results that are laid out by hand. */
#include "base/result.h"
#include "report/characters.h"
#include "support/check.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A table's rows read "a|b;c|d". */
typedef struct laid_table {
    const char *name, *columns, *rows;
} laid_table;

#define ESTIMATE "estimate,se,lower,upper"
#define LONG_LABEL                                                                                 \
    "Schmerzen während der Behandlung in den letzten vier Wochen, wie selbst angegeben"

static const laid_table tables[] = {
    {"diagnostics", "", "warning|w|Mind <b>this</b>.;note|n|A remark."},
    {"rows", "status:t,rows:i,n", "used|1200|1200;outcome missing|34|34"},
    {"fit", "classes:i,n,loglik,aic,bic,entropy", "1|1200|-90|190|195|;2|1200|-70|150|160|0.85"},
    {"items", "item:t,kind:t,levels:i", "<script>|nominal|2;生活|nominal|3;age|continuous|"},
    {"shares", "class:i,share", "1|0.6;2|0.4"},
    {"profiles", "item:t,level:t,class:i,probability",
     "<script>|no|1|0.9;<script>|no|2|0.3;<script>|=1+1|1|0.1;<script>|=1+1|2|0.7;"
     "生活|a\033[31m|1|0.2;生活|a\033[31m|2|0.5;生活|\xff|1|0.3;生活|\xff|2|0.5;"
     "生活|" LONG_LABEL "|1|0.5;生活|" LONG_LABEL "|2|0"},
    {"means", "item:t,class:i,mean,sd", "age|1|50|10;age|2|70|10"},
    {"arm_shares", "class:i,arm:t," ESTIMATE, "1|a|0.5|0.1|0.3|0.7;1|b|0.7|0.1|0.5|0.9"},
    {"effects", "class:i,contrast:t," ESTIMATE,
     "1|b vs a|-0.2|0.05|-0.3|-0.1;2|b vs a|0.05|0.05|-0.04|0.14;3|b vs a|0.15|||"},
    {"coefficients", "class:i,term:t," ESTIMATE, "2|(intercept)|1|1|-1|3;2|age|0.6931|0.1|0.5|0.9"},
    {"contrasts", "class:i,versus:i,p_adjusted," ESTIMATE, "2|1|0.4|0.1|0.1|-0.1|0.3"},
    {"overlap", "score_of:t,arm:t,from,to,n,weighted_n",
     "b|a|0|0.5|9|5;b|a|0.5|1|1|5;b|b|0|0.5|2|5;b|b|0.5|1|8|5"},
    {"balance",
     "arm:t,confounder:t,level:t,difference,weighted_difference,denominator,smd,weighted_smd",
     "b|rare|yes|0.005|0.001|0.131|0.038|0.008"},
    {"study", "n:i,effect,confounding,method:t,replicates:i,bias,sd,coverage",
     "500|2|1|ml|100|-0.01|0.05|0.94"},
    {"posterior", "row:i,id:t,class:i", "1|PATIENT-7|2"}};

static const char *const analyses[] = {"fit",   "select",   "effect", "regress", "outcome",
                                       "score", "simulate", "study",  NULL};

static void add_table(lca_result *result, laid_table laid) {
    lca_table *table = result_table(result, laid.name, laid.columns);
    for (const char *at = laid.rows;; at++) {
        char *cell = strndup(at, strcspn(at, "|;"));
        table_text(table, *cell != '\0' ? cell : NULL);
        at += strlen(cell);
        free(cell);
        if (*at == '\0')
            return;
    }
}

static lca_result *result_of(const char *analysis, const laid_table *laid, size_t count) {
    lca_result *result = NULL;
    assert_ok(result_create(context(), &result));
    if (analysis != NULL)
        result_setting(result, "analysis", "%s", analysis);
    for (size_t i = 0; i < count; i++)
        add_table(result, laid[i]);
    return result;
}

/* Lives until the next call. */
static const char *rendered(const lca_result *result, const char *format, const char *name) {
    static char *latest;
    lca_text_free(latest);
    assert_ok(lca_result_render(context(), result, format, name, &latest));
    return latest;
}

static void assert_says(const char *page, const char *words) {
    if (strstr(page, words) == NULL)
        fail_msg("'%s' is not in:\n%s", words, page);
}

TEST(csv_is_exact_and_keeps_text_as_text) {
    RELEASED lca_result *result = result_of(
        NULL,
        &(laid_table){"t", "=x:t,y",
                      "=1+1|-0.1;-1|0.30000000000000004;@a,\"b\"|; +cmd|1e-300;++|2;|3;-2+3|4"},
        1);
    assert_string_equal(rendered(result, "csv", "t"),
                        "'=x,y\n'=1+1,-0.1\n-1,0.30000000000000004\n\"'@a,\"\"b\"\"\",\n"
                        "' +cmd,1e-300\n++,2\n,3\n'-2+3,4\n");
}

TEST(json_is_valid_whatever_the_labels) {
    RELEASED lca_result *result = result_of("fit", tables, COUNT(tables));
    json_t *root = json_loads(rendered(result, "json", NULL), 0, NULL);
    assert_int_equal(json_object_size(root), COUNT(tables) + 1);
    const json_t *fit = json_object_get(root, "fit"), *profiles = json_object_get(root, "profiles");
    assert_true(json_is_null(json_object_get(json_array_get(fit, 0), "entropy")));
    assert_near(json_number_value(json_object_get(json_array_get(fit, 1), "entropy")), 0.85, 0);
    assert_string_equal(json_string_value(json_object_get(json_array_get(profiles, 4), "level")),
                        "a\033[31m");
    json_decref(root);
}

TEST(a_wrong_name_lists_the_right_ones) {
    RELEASED lca_result *result = result_of("fit", tables, COUNT(tables));
    char *out = NULL;
    assert_fails(lca_result_render(context(), result, "csv", "fits", &out), LCA_ERROR_ARGUMENT,
                 "rows, fit, items");
    assert_fails(lca_result_render(context(), result, "svg", NULL, &out), LCA_ERROR_ARGUMENT,
                 "criteria, profiles");
    assert_fails(lca_result_render(context(), result, "pdf", NULL, &out), LCA_ERROR_ARGUMENT,
                 "html");
    assert_fails(lca_result_save(context(), result, "text", NULL, NULL), LCA_ERROR_ARGUMENT,
                 "path");
    assert_string_equal(rendered(result, "figures", NULL),
                        "criteria\nprofiles\ncategories\noverlap\nbalance\narm_"
                        "shares\neffects\ncoefficients\nstudy\n");
}

TEST(findings_claim_no_more_than_their_intervals) {
    RELEASED lca_result *effect = result_of("effect", tables, COUNT(tables));
    const char *page = rendered(effect, "html", NULL);
    assert_says(page, "Class 1: an estimated 20.0 points lower (95% CI 10.0 to 30.0 lower).");
    assert_says(page, "(95% CI 4.0 lower to 14.0 higher); the direction is uncertain.");
    assert_says(page, "15.0 points higher, but its uncertainty is unknown");
    assert_says(page, "only if it was assigned at random");
    assert_says(page, "Rows used: 1,200 of 1,234. Left out: 34 (outcome missing).");
    assert_true(strstr(page, "Mind &lt;b&gt;") < strstr(page, "<table>"));

    RELEASED lca_result *regress = result_of("regress", tables, COUNT(tables));
    page = rendered(regress, "text", NULL);
    assert_says(page, "age, class 2: odds ratio 2.00 (95% CI 1.65 to 2.46).");
    assert_says(page, "These are associations.");
    assert_says(page, "Raw before  Raw after  Denominator  Standardised before");
    assert_says(page, "0.00500    0.00100        0.131                0.038");
}

TEST(the_largest_of_many_findings_are_spelt_out) {
    RELEASED lca_result *effect = result_of("effect", NULL, 0);
    lca_table *table = result_table(effect, "effects", "class:i," ESTIMATE);
    for (int k = 1; k <= 12; k++)
        table_numbers(table, (const double[]){k, k / -100.0, 0.001, k / -90.0, k / -110.0}, 5);
    const char *page = rendered(effect, "html", NULL);
    assert_says(page, "Class 12: an estimated 12.0 points lower");
    assert_says(page, "Class 5: an estimated 5.0 points lower");
    assert_null(strstr(page, "Class 4: an"));
    assert_says(page, "For 4 of the 12 estimates, the direction is clear too");
}

TEST(a_limit_next_to_zero_keeps_its_side) {
    const laid_table effects = {"effects", "class:i," ESTIMATE, "1|0.016|0.008|-0.0004|0.032"};
    RELEASED lca_result *effect = result_of("effect", &effects, 1);
    assert_says(rendered(effect, "html", NULL), "(95% CI 0.04 lower to 3.2 higher)");
}

TEST(the_methods_follow_the_settings) {
    RELEASED lca_result *result = result_of("effect", tables, COUNT(tables));
    result_setting(result, "method", "ml");
    result_setting(result, "variance", "fixed");
    assert_says(rendered(result, "html", NULL), "(Vermunt 2010). Standard errors");
    assert_says(rendered(result, "html", NULL), "takes the earlier steps as known");
    result_setting(result, "weighting", "inverse propensity weights");
    assert_says(rendered(result, "html", NULL), "(Clouth et al. 2022)");
}

TEST(columns_line_up_by_display_width) {
    RELEASED lca_result *result =
        result_of(NULL, &(laid_table){"arms", "arm:t,n", "生活|1;e\u0301|22"}, 1);
    assert_says(rendered(result, "text", NULL),
                "  Arm   People\n  ----  ------\n  生活       1\n  e\u0301         22\n");
}

static void check_pages(const lca_result *result) {
    const char *summary = rendered(result, "text", NULL);
    assert_null(strpbrk(summary, "\033\xff"));
    assert_null(strstr(summary, "PATIENT"));
    assert_null(strstr(summary, "nan"));
    for (size_t width = 0; *summary != '\0';) {
        const uint32_t character = character_next(&summary);
        width = character == '\n' ? 0 : width + character_width(character);
        assert_in_range(width, 0, 100);
    }
    static const char *const forbidden[] = {"<script", "<b>",   "\033", "\xff", "PATIENT",
                                            "nan ",    "nan\"", "inf ", "inf\""};
    const char *page = rendered(result, "html", NULL);
    for (size_t i = 0; i < COUNT(forbidden); i++)
        if (strstr(page, forbidden[i]) != NULL)
            fail_msg("the report holds '%.60s'", strstr(page, forbidden[i]));
    assert_says(page, "</html>");
}

TEST(any_table_or_column_may_be_absent) {
    for (size_t a = 0; a < COUNT(analyses); a++)
        for (size_t t = 1; t < COUNT(tables); t++) {
            laid_table changed[COUNT(tables)];
            memcpy(changed, tables, sizeof tables);
            RELEASED lca_result *alone = result_of(analyses[a], &tables[t], 1);
            check_pages(alone);
            for (const char *at = tables[t].columns; at != NULL; at = strchr(at + 1, ',')) {
                char *renamed = strdup(tables[t].columns);
                renamed[at - tables[t].columns + (*at == ',')] = '_';
                changed[t].columns = renamed;
                RELEASED lca_result *result = result_of(analyses[a], changed, COUNT(tables));
                free(renamed);
                check_pages(result);
            }
        }
}

TEST(any_number_may_be_unavailable_or_extreme) {
    static const double extremes[] = {NAN, 0, -1, 1e-320, 1e308, INFINITY, -INFINITY};
    unsigned seed = 1;
    for (size_t trial = 0; trial < 300; trial++) {
        RELEASED lca_result *result =
            result_of(analyses[trial % COUNT(analyses)], tables, COUNT(tables));
        for (size_t t = 0; t < COUNT(tables); t++) {
            lca_table *table = result_table(result, tables[t].name, NULL);
            for (int32_t j = 0; j < lca_table_columns(table); j++)
                for (int64_t i = 0; i < lca_table_rows(table); i++)
                    if (lca_table_column_type(table, j) == LCA_COLUMN_NUMBER &&
                        rand_r(&seed) % 3 == 0)
                        table_number_cells(table, (size_t)j)[i] =
                            extremes[(size_t)rand_r(&seed) % COUNT(extremes)];
        }
        check_pages(result);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_is_exact_and_keeps_text_as_text),
        cmocka_unit_test(json_is_valid_whatever_the_labels),
        cmocka_unit_test(a_wrong_name_lists_the_right_ones),
        cmocka_unit_test(findings_claim_no_more_than_their_intervals),
        cmocka_unit_test(the_largest_of_many_findings_are_spelt_out),
        cmocka_unit_test(a_limit_next_to_zero_keeps_its_side),
        cmocka_unit_test(the_methods_follow_the_settings),
        cmocka_unit_test(columns_line_up_by_display_width),
        cmocka_unit_test(any_table_or_column_may_be_absent),
        cmocka_unit_test(any_number_may_be_unavailable_or_extreme)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
