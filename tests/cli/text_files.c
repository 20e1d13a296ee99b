/* CSV as people save it. Each test rewrites survey.csv, and expects its fit or a clear refusal. */
#include "cli/support/shell.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODEL " --items pain:y3,age,income --continuous age,income --classes 1"
#define FIT "lca fit messy.csv" MODEL " --table means"
#define AWK "awk -F, -v OFS=, "
#define DECIMAL_COMMAS "tr ,. ';,'"

/* Thousands separators in the last column. */
#define GROUPED(mark)                                                                              \
    "sed -E ':a; s/([,;\"][0-9]+)([0-9]{3})([0-9" mark "]*\"?)$/\\1" mark "\\2\\3/; ta'"

static outcome check_same(const char *rewrite, const char *options) {
    const char *const call = "(%s) <survey.csv >messy.csv && " FIT " %s && lca fit messy.csv" MODEL
                             " %s --table profiles";
    char *clean = strdup(output_of(call, "cat", "", ""));
    outcome o = shell(call, rewrite, options, options);
    if (o.status != 0 || strcmp(o.out, clean) != 0)
        fail_msg("%s\ngave %s%s", rewrite, o.err, o.out);
    free(clean);
    return o;
}

#define assert_refused(rewrite, words)                                                             \
    assert_exits(1, words, "(%s) <survey.csv >messy.csv && " FIT, rewrite)

TEST(the_clean_file_has_the_means_that_awk_finds) {
    double age =
        strtod(output_of("%s", AWK "'{s += $8} END {printf \"%.9f\", s / 400}' survey.csv"), NULL);
    const char *means =
        output_of("lca fit survey.csv --items age,income --continuous age,income --classes 1 "
                  "--table means");
    assert_near(csv_number(means, "mean", 0), age, 1e-6);
}

TEST(layout_changes_nothing) {
    const char *const rewrites[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "head -c -1",
        "tr , ';'",
        "tr , '\\t'",
        "tr , '|'",
        "sed 's/,/ , /g'",
        "sed 's/$/,/'",
        "sed '1s/$/,/'",
        "sed '2,$s/$/,/'",
        "sed 's/[^,]*/\"&\"/g'",
        "printf '\\357\\273\\277'; cut -d, -f2- | sed 's/[^,]*/\"&\"/g'",
        "echo 'sep=;'; tr , ';'",
        "echo 'The \"pain, mood and age survey,,,'; echo; echo '\"Exported'; cat",
        "sed '5s/.*/&\\n\\n   \\n,,,,,,,,/'; echo ',,,,,,,,'; echo",
        "sed '1s/pain/Pain/; 1s/y3/Y3/; 1s/age/AGE/'",
        "sed '1s/$/,note/; 2,$s/$/,\"two\\nlines, \"\"quoted\"\"\"/'",
        "sed '1s/$/,height/; 2,$s/$/,5ft 11\"/'",
        "sed '1s/$/,a,a/; 2,$s/$/,Z\\xfcrich,x/'",
        "sed 's/,/,,/3'",
    };
    for (size_t i = 0; i < COUNT(rewrites); i++)
        check_same(rewrites[i], "");
    check_same("tr , ' '", "--delimiter space");
    check_same("iconv -t UTF-16", "--encoding UTF-16");
    check_same("sed '1a -,-,-,-,-,-,-,years,USD'", "--skip 1");
}

TEST(a_range_takes_the_letter_case_that_was_typed) {
    assert_holds(
        output_of("sed '1s/y/Y/g' survey.csv | lca fit - --items y1:y3 --classes 1 --table items"),
        "\ny2,");
    assert_exits(
        2, "no column 'age'",
        "sed '1s/age/Age/; 1s/income/AGE/' survey.csv | lca fit - --items age,y2 --classes 1");
}

TEST(standard_input_is_read_like_a_file) {
    output_of("lca fit survey.csv" MODEL " >a; cat survey.csv | lca fit -" MODEL " | cmp - a");
}

TEST(spellings_of_numbers_change_nothing) {
    check_same(DECIMAL_COMMAS, "");
    check_same(DECIMAL_COMMAS " | " GROUPED("."), "");
    check_same(DECIMAL_COMMAS " | " GROUPED(" "), "");
    check_same("tr , ';' | " GROUPED(","), "");
    check_same("sed -E 's/([0-9]+)\\.([0-9])/\"\\1,\\2\"/'", "");
    check_same("sed -E 's/\\.[0-9]/&00/'", "");
    check_same(AWK "'NR > 1 {$8 = sprintf(\"%e\", $8); if (NR % 2) $4 = $4 \".0\"} 1'", "");
}

TEST(ambiguous_numbers_are_never_guessed) {
    const char *three_decimals = "sed -E 's/\\.[0-9]/&00/' | " DECIMAL_COMMAS;
    assert_refused(three_decimals, "--decimal comma for the first");
    check_same(three_decimals, "--decimal comma");
    assert_refused(AWK "'NR == 300 {$8 = \"\\\"1,234\\\"\"} 1'",
                   "line 300: 1,234 in column \"age\" could be 1.234 or 1234");
    assert_refused(AWK "'NR == 390 {$8 = \"\\\"51,5\\\"\"} 1'",
                   "line 390: 51,5 in column \"age\" implies a decimal comma, but line 2 has");
    assert_exits(1, "does not agree with --decimal comma",
                 "lca fit survey.csv" MODEL " --decimal comma");
}

TEST(numbers_with_trimmings_do_not_become_categories) {
    assert_refused(AWK "'NR > 1 {$4 = $4 ? 0.5 : \"0.5-\"} 1'",
                   "0.5- in column \"y1\" is not a plain");
    assert_refused(AWK "'NR > 1 {$4 = $4 ? 0.5 : \"(0.5)\"} 1'", "(0.5) in column");
    assert_refused(AWK "'NR > 1 {$4 = int($8) \"%\"} 1'", "is not a plain number");
    output_of("%s", AWK "'NR > 1 {$4 = $4 \".5%\"} 1' survey.csv >messy.csv;" FIT);
}

TEST(a_word_among_many_numbers_is_missing_only_if_it_is_declared) {
    const char *word = DECIMAL_COMMAS " | sed '351s/[0-9]*$/refused/; 2s/^/\\n\\n/'";
    assert_refused(word, "(row 350 is line 353 of messy.csv)");
    output_of("sed '351s/[0-9]*$//' survey.csv | lca fit -" MODEL " --table means >a;" FIT
              " --missing refused | cmp - a");
}

TEST(totals_footnotes_and_repeated_headers_are_left_out_with_a_note) {
    const char *note = "from line 402 on, totals or notes were left out";
    assert_holds(check_same("cat; echo 'Total,,,160,150,170,,20000,9'", "").err, note);
    assert_holds(check_same("cat; echo 'Source: a survey'; echo '(400 rows)'", "").err, note);
    assert_holds(check_same("cut -d, -f2-; echo 'Source: a survey,,,,,,,'", "").err, note);
    assert_holds(check_same("sed '1h; 200G'", "").err, "1 repeated header was left out");
    check_same("sed '10s/^[0-9]*/Total/; $s/^[0-9]*/Total/'", "");
    assert_refused("cat; echo '400,,,160,150,170,,20000,9'", "line 402: most of its values");
    assert_refused("sed '200a Total,,,80,75,85,,10000,9'", "line 201: most of its values");
    assert_refused("sed '1a Id,In pain?,Mood?,One,Two,Three,Arm,,'", "leave it out with --skip");
}

TEST(broken_files_name_the_line) {
    assert_refused("sed '7s/,[^,]*$//'", "line 7 has 8 fields, but the header has 9");
    assert_refused("sed '7s/\\./,/'", "line 7 has 10 fields, but the header has 9");
    assert_refused("sed '7s/\\./,/; 7s/[0-9]*$//'", "line 7 has 10 fields");
    assert_refused("sed '7i Second site'", "line 7 has 1 field,");
    assert_refused("head -c -20", "line 401 has");
    assert_refused("sed '3s/,/\",/; 3s/^/\"a\\r\\nb/; 9s/,/,\"/; s/$/\\r/'", "line 10: the quote");
    assert_refused("sed '9s/,/,\"/; 20s/^[0-9]*/\"x\"/'", "line 9: the quote that opens field 2");
    assert_refused("sed '1s/arm/age/'", "columns 7 and 8 are both named \"age\"");
    assert_refused("sed '9s/,/,\\xe9/'", "line 9, column \"pain\": the text is not UTF-8");
    assert_refused("iconv -t UTF-16", "--encoding UTF-16");
    assert_refused("head -1", "has a header but no rows");
    assert_refused("true", "is empty");
    assert_refused("cut -d, -f4-6 | sed 1d", "has no header");
}

TEST(a_mistyped_column_gets_a_hint_from_under_the_title) {
    assert_exits(2, "line 3: there is no column 'incme'; did you mean 'income'?",
                 "(echo 'a,b,c,d,e,f,g,h,i,j,k'; echo; tr , ';') <survey.csv | "
                 "lca fit - --items pain,mood,incme --classes 1");
}

TEST(other_formats_are_named) {
    assert_refused("gzip", "compressed with gzip");
    assert_refused("printf 'PK\\3\\4'", "xlsx");
    assert_refused("printf 'PAR1\\25'", "Parquet");
    assert_exits(1, "R data file", "gzip <survey.csv >a.RDS; lca fit a.RDS" MODEL);
}

TEST(a_long_file_reads_alike_on_one_thread_and_two) {
    output_of("(cat survey.csv; for i in $(seq 200); do sed 1d survey.csv; done) >messy.csv;" FIT
              " --threads 1 >a;" FIT " --threads 2 | cmp - a");
    assert_near(csv_number(output_of("lca fit messy.csv" MODEL " --table fit"), "n", 0),
                201 * SURVEY_ROWS, 0);
    assert_exits(1, "line 70000 has 10", "sed -i '70000s/$/,1/; 70005s/,/,\"/' messy.csv;" FIT);
}

TEST(text_is_decoded_across_blocks) {
    const char *profiles = output_of(
        "%s",
        "(echo a,b; yes '\u00e9t\u00e9,\U0001F600\nno,x' | head -400000) | iconv -t GB18030 -f "
        "UTF-8 | lca fit - --items a,b --classes 1 --encoding GB18030 --table profiles");
    assert_holds(profiles, "\u00e9t\u00e9");
    for (int row = 0; row < 4; row++)
        assert_near(csv_number(profiles, "probability", row), 0.5, 1e-9);
}

TEST(none_is_a_level_and_spellings_merge) {
    const char *fit =
        output_of("%s", "printf 'a,b\\nYes,1\\nyes ,1.0\\nYES,2\\nNone,2\\nNA,1\\n.,1\\n,2\\n' | "
                        "lca fit - --items a,b --classes 1 --table fit");
    assert_near(csv_number(fit, "parameters", 0), 2, 0);
    assert_near(csv_number(fit, "loglik", 0),
                3 * log(0.75) + log(0.25) + 4 * log(4.0 / 7) + 3 * log(3.0 / 7), 1e-9);
}

TEST(words_that_look_alike_are_one_level) {
    const char *profiles = output_of(
        "printf 'a,b\\n%s' | lca fit - --items a,b --classes 1 --table profiles",
        "E\u0301 b,1\n\u00E9\u00A0b,1\n\u00E9  \uFF42.,2\n\u00E9 b,2\nother,1\n\u00A0,2\n");
    assert_near(csv_number(profiles, "probability", 0), 0.2, 1e-9);
    assert_near(csv_number(profiles, "probability", 1), 0.8, 1e-9);
    assert_holds(profiles, "a,\u00E9 b,");
}

TEST(ids_keep_their_text_and_every_row_its_place) {
    const char *posterior =
        output_of("sed '5s/.*/,,,,,,,,/; 6s/^0005/=1+1/; $s/,.*/,,,,,,,,/' survey.csv | lca fit - "
                  "--items pain:y3 --classes 2 --id id --table posterior");
    assert_holds(posterior, "0399,");
    assert_holds(posterior, "'=1+1");
    assert_holds(posterior, "0400,");
    assert_near(csv_number(posterior, "row", SURVEY_ROWS - 1), SURVEY_ROWS, 0);
}

TEST(answers_that_spell_the_header_are_kept) {
    const char *const call = "printf '%s' | lca fit - --items cough,fever --classes 1 --table fit";
    const char *const files[] = {"id,cough,fever\n1,cough,fever\n2,no,fever\n3,cough,no\n",
                                 "cough,fever\nno,fever\ncough,fever\ncough,no\n"};
    for (size_t i = 0; i < COUNT(files); i++)
        assert_near(csv_number(output_of(call, files[i]), "n", 0), 3, 0);
    assert_exits(1, "line 2 could be a repeated header or a row of answers", call,
                 "cough,fever\ncough,fever\nno,fever\ncough,no\n");
    check_same("sed 's/[^,]*/\"&\"/g; 1s/^/\\xef\\xbb\\xbf/; 1h; 200G'", "");
}

TEST(an_id_that_repeats_can_be_the_cluster) {
    output_of("(cat survey.csv; sed 1d survey.csv) >twice.csv; for id in '' '--id id'; do "
              "lca fit twice.csv --items pain:y3 --classes 2 --cluster id $id --table shares; "
              "done | sort | uniq -u | cmp - /dev/null");
    assert_holds(
        output_of("lca fit twice.csv --items pain:y3 --classes 2 --id id --table posterior"),
        "\n800,0400,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clean_file_has_the_means_that_awk_finds),
        cmocka_unit_test(layout_changes_nothing),
        cmocka_unit_test(a_range_takes_the_letter_case_that_was_typed),
        cmocka_unit_test(standard_input_is_read_like_a_file),
        cmocka_unit_test(spellings_of_numbers_change_nothing),
        cmocka_unit_test(ambiguous_numbers_are_never_guessed),
        cmocka_unit_test(numbers_with_trimmings_do_not_become_categories),
        cmocka_unit_test(a_word_among_many_numbers_is_missing_only_if_it_is_declared),
        cmocka_unit_test(totals_footnotes_and_repeated_headers_are_left_out_with_a_note),
        cmocka_unit_test(broken_files_name_the_line),
        cmocka_unit_test(a_mistyped_column_gets_a_hint_from_under_the_title),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(a_long_file_reads_alike_on_one_thread_and_two),
        cmocka_unit_test(text_is_decoded_across_blocks),
        cmocka_unit_test(none_is_a_level_and_spellings_merge),
        cmocka_unit_test(words_that_look_alike_are_one_level),
        cmocka_unit_test(ids_keep_their_text_and_every_row_its_place),
        cmocka_unit_test(answers_that_spell_the_header_are_kept),
        cmocka_unit_test(an_id_that_repeats_can_be_the_cluster),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
