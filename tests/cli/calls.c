/* Arguments, exit statuses and outputs. */
#include "cli/support/shell.h"
#include <string.h>

#define FIT "lca fit survey.csv --items pain:y3 --classes 2"

TEST(wrong_calls_exit_with_2_and_a_hint) {
    assert_holds(assert_exits(2, "", "lca").out, "Usage");
    assert_exits(2, "did you mean 'effect'?", "lca efect");
    assert_exits(2, "did you mean --starts?", FIT " --strats 5");
    assert_exits(2, "did you mean --report?", FIT " --reprot a.html");
    assert_exits(2, "lca fit --help", FIT " --zzzzzz");
    assert_exits(2, "two dashes", FIT " -seed 1");
    assert_exits(2, "--blrt does not apply to fit", FIT " --blrt 10");
    assert_exits(2, "--classes is given twice", FIT " --classes 3");
    assert_exits(2, "--seed needs a value", FIT " --seed --json");
    assert_exits(2, "--json takes no value", FIT " --json=no");
    assert_exits(2, "starts", FIT " --starts many");
    assert_exits(2, "NAME=FILE", FIT " --figure a.svg");
    assert_exits(2, "point or comma", FIT " --decimal tab");
    assert_exits(2, "unknown encoding", FIT " --encoding runes");
    assert_exits(2, "without spaces", "lca fit survey.csv --classes 2 --items y1, y2");
    assert_exits(2, "name the data file", "lca fit --items y1:y3 --classes 2");
    assert_exits(2, "items", "lca fit survey.csv --classes 2");
    assert_exits(2, "classes", "lca fit survey.csv --items y1:y3");
    assert_exits(2, "without --merge", "lca study survey.csv");
    assert_exits(2, "profils", FIT " --table profils");
}

TEST(failed_analyses_exit_with_1) {
    assert_exits(1, "income", "lca fit survey.csv --items y1,y2,income --classes 2");
    assert_exits(1, "No such file", "lca fit absent.csv --items y1:y3 --classes 2");
    assert_exits(1, "absent.json", "lca score survey.csv --model absent.json");
}

TEST(values_may_be_attached_or_negative) {
    output_of(FIT " --missing -9 --table fit >a; lca fit --items=pain:y3 --classes=2 --missing=-9 "
                  "--table=fit -- survey.csv | cmp - a");
}

TEST(help_and_the_man_page_hold_every_option_of_the_library) {
    lca_result *described = NULL;
    assert_ok(lca_options_describe(context(), "effect", &described));
    const lca_table *options = lca_result_table(described, "options");
    const char *const calls[] = {"lca effect --help", "lca --man | sed 's/\\\\-/-/g'"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        const char *page = output_of("%s", calls[i]);
        for (int64_t row = 0; row < lca_table_rows(options); row++)
            assert_holds(page, lca_table_text(options, 0, row));
    }
    lca_result_free(described);
    assert_null(strstr(output_of("lca help score"), "--confounders"));
    assert_string_equal(output_of("lca --version"), "lca " LCA_VERSION "\n");
}

TEST(a_failed_write_is_a_failure) {
    assert_exits(1, "cannot write to standard output", FIT " >/dev/full");
    assert_exits(1, "cannot write to standard output", "lca --help >/dev/full");
    assert_exits(1, "cannot write",
                 "echo old >kept; ulimit -f 2;" FIT " --table posterior --output kept");
    assert_string_equal(output_of("cat kept; find . -name '*.tmp'"), "old\n");
}

TEST(outputs_are_checked_before_the_data_is_read) {
    const char *call = "lca fit absent.csv --items a,b --classes 2";
    assert_exits(1, "cannot write nowhere/a.html", "%s --report nowhere/a.html", call);
    assert_exits(1, "Is a directory", "%s --save .", call);
    assert_exits(2, "two outputs", "%s --save new --figure profiles=./new", call);
    assert_exits(2, "two outputs", "%s --report both >both", call);
}

TEST(an_input_is_never_overwritten) {
    output_of("cp survey.csv copy.csv; ln -s survey.csv link.csv;" FIT " --save m.json");
    assert_exits(2, "is an input", FIT " --output ./survey.csv");
    assert_exits(2, "is an input", FIT " --report link.csv");
    assert_exits(2, "is an input", "lca score - --model m.json --output survey.csv <survey.csv");
    assert_exits(2, "is an input", "lca score survey.csv --model m.json --output m.json");
    output_of("cmp survey.csv copy.csv");
}

TEST(one_call_writes_every_output) {
    output_of(FIT " --table fit --output o.csv --report r.html --figure profiles=p.svg --save "
                  "s.json && grep loglik o.csv && grep '<svg' r.html p.svg && test -s s.json");
    assert_holds(output_of(FIT " --json"), "\"profiles\"");
}

TEST(an_unknown_figure_does_not_cost_the_result) {
    assert_holds(assert_exits(2, "profiles", FIT " --table fit --figure profils=a.svg").out,
                 "loglik");
}

TEST(diagnostics_reach_standard_error_beside_a_table) {
    outcome o = assert_exits(0, "warning: ", FIT " --iterations 1 --starts 1 --table fit");
    assert_null(strstr(o.out, "warning"));
}

TEST(score_prints_the_posterior_of_the_fit) {
    const char *fitted = output_of(FIT " --save model.json --table posterior");
    const double p1 = csv_number(fitted, "p1", SURVEY_ROWS - 1);
    const char *const calls[] = {"cat", "sed '1s/.*/\\U&/; 1i A title'"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        const char *scored = output_of("%s survey.csv | lca score - --model model.json", calls[i]);
        assert_near(csv_number(scored, "p1", SURVEY_ROWS - 1), p1, 1e-12);
    }
}

TEST(the_call_is_checked_before_the_data_is_read) {
    assert_exits(2, "'classes' is required", "lca fit absent.csv --items a,b");
    assert_exits(2, "'items' is required", "lca select absent.csv --classes 1-2 --id a");
    assert_exits(2, "'treatment' is required", "lca effect absent.csv --items a,b --classes 2");
    assert_exits(2, "'model' is required", "lca score absent.csv --id a");
    assert_exits(2, "select compares a range", "lca fit absent.csv --items a,b --classes 1-2");
    const char *const sound[] = {
        "fit --group g --frequency f --id i --missing a=9",
        "fit --covariates x --cluster s",
        "effect --treatment z --control 0 --confounders x --missing-confounders impute",
        "effect --treatment z --confounders x --imputed set",
        "regress --covariates x",
        "outcome --outcome y --event 1 --weights w"};
    for (size_t i = 0; i < COUNT(sound); i++)
        assert_exits(1, "No such file", "lca %s absent.csv --items a,b --classes 2", sound[i]);
}

TEST(a_saved_model_scores_its_missing_codes_as_the_fit_did) {
    const char *fitted =
        output_of("sed -E '1s/age/a=g: e/; 2s/[0-9.]+(,[0-9]+)$/-9\\1/' survey.csv >coded.csv; "
                  "lca fit coded.csv --items 'y1:y3,a=g: e' --continuous 'a=g: e' --classes 2 "
                  "--missing -9,refused,y1=7 --save coded.json --table posterior");
    const double p1 = csv_number(fitted, "p1", 0);
    assert_holds(output_of("cat coded.json"), "\"missing\": [-9],");
    assert_near(csv_number(output_of("lca score coded.csv --model coded.json"), "p1", 0), p1,
                1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_calls_exit_with_2_and_a_hint),
        cmocka_unit_test(failed_analyses_exit_with_1),
        cmocka_unit_test(values_may_be_attached_or_negative),
        cmocka_unit_test(help_and_the_man_page_hold_every_option_of_the_library),
        cmocka_unit_test(a_failed_write_is_a_failure),
        cmocka_unit_test(outputs_are_checked_before_the_data_is_read),
        cmocka_unit_test(an_input_is_never_overwritten),
        cmocka_unit_test(one_call_writes_every_output),
        cmocka_unit_test(an_unknown_figure_does_not_cost_the_result),
        cmocka_unit_test(diagnostics_reach_standard_error_beside_a_table),
        cmocka_unit_test(score_prints_the_posterior_of_the_fit),
        cmocka_unit_test(the_call_is_checked_before_the_data_is_read),
        cmocka_unit_test(a_saved_model_scores_its_missing_codes_as_the_fit_did),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
