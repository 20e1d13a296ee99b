#include "base/text.h"
#include "numeric/random.h"
#include "support/check.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *spelt(double value) {
    static char chars[NUMBER_TEXT_SIZE];
    number_to_text(value, chars);
    return chars;
}

static void check_spellings(void) {
    /* As Python's repr gives them, but for whole numbers. */
    const char *const spellings[] = {"0",
                                     "-12",
                                     "0.1",
                                     "0.5",
                                     "-2.75",
                                     "0.30000000000000004",
                                     "0.0001",
                                     "1e-05",
                                     "1.5e-10",
                                     "123456.789",
                                     "1e+15",
                                     "1e+300",
                                     "5e-324",
                                     "-1.7976931348623157e+308",
                                     "9007199254740991"};
    const double values[] = {0,
                             -12,
                             0.1,
                             0.5,
                             -2.75,
                             0.1 + 0.2,
                             1e-4,
                             1e-5,
                             1.5e-10,
                             123456.789,
                             1e15,
                             1e300,
                             5e-324,
                             -1.7976931348623157e308,
                             9007199254740991};
    for (size_t i = 0; i < COUNT(values); i++) {
        double read = NAN;
        assert_string_equal(spelt(values[i]), spellings[i]);
        assert_true(text_to_number(spellings[i], &read));
        assert_near(read, values[i], 0);
    }
}

TEST(numbers_are_spelt_briefly) {
    check_spellings();
    assert_string_equal(spelt(NAN), "NaN");
    assert_string_equal(spelt(-INFINITY), "-Inf");
}

TEST(a_decimal_comma_changes_nothing) {
    if (setenv("LOCPATH", LCA_LOCALES, 1) != 0 || setlocale(LC_ALL, "de_DE") == NULL)
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    check_spellings();
    assert_non_null(setlocale(LC_ALL, "C"));
}

TEST(numbers_agree_with_printf_and_strtod) {
    random_stream stream = random_open(1, RANDOM_SIMULATION, 0);
    for (int i = 0; i < 200000; i++) {
        const double power = pow(10, i % 3 == 0 ? -(double)random_below(&stream, 290)
                                                : (double)random_below(&stream, 34) - 18);
        const double kinds[] = {random_normal(&stream) * power,
                                (double)random_below(&stream, 10000) / power / 1e5,
                                nextafter(power, i % 8 < 4 ? 0 : INFINITY),
                                ldexp((double)(random_bits(&stream) >> (11 + i % 50)), -i % 47),
                                ldexp(1, 50 - (int)random_below(&stream, 1072))};
        const double value = kinds[i % 5];
        char expected[64];
        for (int digits = 15; digits <= 17; digits++) {
            snprintf(expected, sizeof expected, "%.*g", digits, value);
            if (strtod(expected, NULL) == value)
                break;
        }
        double read = NAN;
        assert_string_equal(spelt(value), expected);
        assert_true(text_to_number(expected, &read) && read == value);
    }
}

TEST(only_whole_decimal_numbers_are_read) {
    const char *const bad[] = {"",    " ",    ".",   "-",   "e5",    "1e",    "1e+", "1,5",
                               "1 2", "0x10", "inf", "nan", "1e999", "1.2.3", "--1", "5kg"};
    double value;
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(text_to_number(bad[i], &value));
    assert_true(text_to_number(" +.5E1\t", &value) && value == 5);
    assert_true(text_to_number("3.", &value) && value == 3);
}

TEST(text_grows) {
    TEXT(buffer);
    char *finished;
    assert_ok(text_finish(context(), &buffer, &finished));
    assert_string_equal(finished, "");
    lca_text_free(finished);
    for (int i = 0; i < 1000; i++)
        text_printf(&buffer, "%03d,", i);
    text_printf(&buffer, "%9000s", "end");
    assert_int_equal(strlen(buffer.chars), 13000);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(strtol(buffer.chars + 4 * i, NULL, 10), i);
    buffer.failed = true;
    assert_fails(text_finish(context(), &buffer, &finished), LCA_ERROR_MEMORY, "memory");
    assert_null(finished);
}

TEST(splitting_honours_backslashes) {
    SCRATCH(memory);
    text_list list;
    assert_ok(text_split(context(), &memory, " a , b\\,c\\  ,,d\\", ',', &list));
    const char *const kept[] = {"a", "b\\,c\\ ", "", "d\\"}, *const plain[] = {"a", "b,c ", "",
                                                                               "d\\"};
    assert_int_equal(list.count, 4);
    for (size_t i = 0; i < 4; i++) {
        const char *unescaped;
        assert_string_equal(list.item[i], kept[i]);
        assert_ok(text_unescape(context(), &memory, list.item[i], &unescaped));
        assert_string_equal(unescaped, plain[i]);
    }
    assert_ok(text_split(context(), &memory, NULL, ',', &list));
    assert_int_equal(list.count, 0);
}

TEST(slips_find_their_name) {
    const char *const names[] = {"age", "classes", "cluster", "z"};
    assert_string_equal(text_nearest("calsses", names, 4), "classes");
    assert_string_equal(text_nearest("class", names, 4), "classes");
    assert_string_equal(text_nearest("AGE ", names, 4), "age");
    assert_null(text_nearest("weight", names, 4));
    assert_null(text_nearest("y", names, 4));
    assert_true(text_same(" Yes", "yES\t"));
    assert_false(text_same("yes", "ye"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_spelt_briefly),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(numbers_agree_with_printf_and_strtod),
        cmocka_unit_test(only_whole_decimal_numbers_are_read),
        cmocka_unit_test(text_grows),
        cmocka_unit_test(splitting_honours_backslashes),
        cmocka_unit_test(slips_find_their_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
