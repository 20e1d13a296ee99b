/* Numbers to and from text, whatever the locale. */
#include "base/text.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C library hands out its built-in "C" locale without allocating. */
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static void leave_c_locale(locale_t previous) {
    const locale_t used = uselocale(previous);
    if (used != previous)
        freelocale(used);
}

/* Ends at `end`, and returns the start. */
static char *write_digits(uint64_t value, char *end) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; value >= 100000000; value /= 100000000) { /* four pairs that wait for no other */
        const uint32_t eight = (uint32_t)(value % 100000000);
        const size_t high = eight / 10000, low = eight % 10000;
        memcpy(end -= 2, pairs + 2 * (low % 100), 2);
        memcpy(end -= 2, pairs + 2 * (low / 100), 2);
        memcpy(end -= 2, pairs + 2 * (high % 100), 2);
        memcpy(end -= 2, pairs + 2 * (high / 100), 2);
    }
    for (; value >= 100; value /= 100)
        memcpy(end -= 2, pairs + 2 * (value % 100), 2);
    memcpy(end - 2, pairs + 2 * value, 2);
    return end - 1 - (value >= 10);
}

static void write_integer(int64_t value, char *out) {
    char digits[NUMBER_TEXT_SIZE], *end = digits + sizeof digits;
    if (value < 0)
        *out++ = '-';
    for (const char *c = write_digits((uint64_t)llabs(value), end); c < end; c++)
        *out++ = *c;
    *out = '\0';
}

enum { FIVES_BITS = 128 - DBL_MANT_DIG, MOST_FIVES = 22 };

/* The leading FIVES_BITS bits of 5^exponent, to be multiplied by 2^*twos. Up to 5^330, they fall
 * short by less than one part in 2^70. */
static __uint128_t power_of_five(int exponent, int *twos) {
    static const uint64_t powers[MOST_FIVES + 1] = {1,
                                                    5,
                                                    25,
                                                    125,
                                                    625,
                                                    3125,
                                                    15625,
                                                    78125,
                                                    390625,
                                                    1953125,
                                                    9765625,
                                                    48828125,
                                                    244140625,
                                                    1220703125,
                                                    6103515625,
                                                    30517578125,
                                                    152587890625,
                                                    762939453125,
                                                    3814697265625,
                                                    19073486328125,
                                                    95367431640625,
                                                    476837158203125,
                                                    2384185791015625};
    __uint128_t power = (__uint128_t)1 << (FIVES_BITS - 1);
    for (*twos = 1 - FIVES_BITS; exponent > 0; exponent -= MOST_FIVES) {
        power *= powers[exponent < MOST_FIVES ? exponent : MOST_FIVES];
        const int excess = 128 - FIVES_BITS - __builtin_clzll((uint64_t)(power >> 64));
        power >>= excess;
        *twos += excess;
    }
    return power;
}

/* The digits that printf would give at the first precision from 15 that reads back, found in
 * integer arithmetic, which is many times faster. `*exponent` is the first digit's. 0 for a huge or
 * subnormal number, and for the few where the arithmetic is too coarse to tell. */
static uint64_t shortest_digits(double size, int *exponent) {
    if (size < DBL_MIN || size >= 1e14)
        return 0;
    int twos, fives_twos;
    const double fraction = frexp(size, &twos);
    const int tens = DBL_DECIMAL_DIG - 1 - (int)floor((twos - 1) * (M_LN2 / M_LN10));

    /* size * 10^tens = scaled / 2^shift has 17 or 18 digits before the point. The next double is
     * `fives` away, and so is the previous one, or half that from a power of two. */
    const __uint128_t fives = power_of_five(tens, &fives_twos);
    const __uint128_t scaled = (uint64_t)(fraction * 0x1p53) * fives, doubt = scaled >> 68;
    const int shift = DBL_MANT_DIG - twos - tens - fives_twos;
    const uint64_t whole = (uint64_t)(scaled >> shift);
    const bool longer = whole >= 100000000000000000U;
    *exponent = DBL_DECIMAL_DIG - 1 - tens + longer;
    const uint64_t leading[] = {whole / 1000, whole / 100, whole / 10, whole};
    const uint64_t steps[] = {1000, 100, 10, 1};
    for (uint64_t tried = 0, limit = 1000000000000000U; tried < 3; tried++, limit *= 10) {
        const uint64_t below = leading[tried + !longer], step = steps[tried + !longer];
        const __uint128_t down = scaled - ((__uint128_t)(below * step) << shift);
        const __uint128_t up = ((__uint128_t)step << shift) - down;
        const bool round_up = up < down;
        const __uint128_t error = round_up ? up : down, other = round_up ? down : up;
        const __uint128_t allowed = fives >> (!round_up && fraction == 0.5 ? 2 : 1);
        if (error > allowed + doubt && other - error > 2 * doubt)
            continue;
        const bool sure = error + doubt < allowed && other - error > 2 * doubt;
        return sure && below + round_up < limit ? below + round_up : 0;
    }
    return 0;
}

/* As %g lays a number out, for an exponent up to 14. */
static void write_decimal(uint64_t significand, int exponent, char *out) {
    char buffer[NUMBER_TEXT_SIZE], *end = buffer + sizeof buffer;
    const char *digits = write_digits(significand, end);
    const bool scientific = exponent < -4;
    const int before_point = scientific ? 1 : exponent + 1;
    while (end - digits > before_point && end[-1] == '0')
        end--;
    if (before_point > 0) {
        out = mempcpy(out, digits, (size_t)before_point);
        digits += before_point;
        if (digits < end)
            *out++ = '.';
    } else {
        out = mempcpy(out, "0.000", (size_t)(2 - before_point));
    }
    out = mempcpy(out, digits, (size_t)(end - digits));
    *out = '\0';
    if (scientific)
        write_integer(-exponent, stpcpy(out, exponent > -10 ? "e-0" : "e-"));
}

static void write_by_trial(double value, char *out) {
    const locale_t previous = enter_c_locale();
    for (int digits = isnormal(value) ? DBL_DIG : 1; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(out, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(out, NULL) == value)
            break;
    }
    leave_c_locale(previous);
}

void number_to_text(double value, char out[NUMBER_TEXT_SIZE]) {
    if (!isfinite(value)) {
        (void)snprintf(out, NUMBER_TEXT_SIZE, "%s",
                       isnan(value) ? "NaN" : (value > 0 ? "Inf" : "-Inf"));
    } else if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        write_integer((int64_t)value, out);
    } else {
        int exponent = 0;
        const uint64_t digits = shortest_digits(fabs(value), &exponent);
        out[0] = '-';
        if (digits != 0)
            write_decimal(digits, exponent, out + (value < 0));
        else
            write_by_trial(value, out);
    }
}

/* Appends the digits at `*at` to `*number`, which wraps if they are many, and counts them. */
static size_t read_digits(const char **at, uint64_t *number) {
    size_t count = 0;
    for (; **at >= '0' && **at <= '9'; ++*at, count++)
        *number = *number * 10 + (uint64_t)(**at - '0');
    return count;
}

bool text_to_number(const char *chars, double *value) {
    static const double powers_of_ten[DBL_DIG + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const text_span span = text_trim(chars, strlen(chars));
    const char *at = span.chars + (*span.chars == '-' || *span.chars == '+');
    uint64_t significand = 0, exponent = 0;
    size_t digits = read_digits(&at, &significand), decimals = 0;
    if (*at == '.') {
        at++;
        decimals = read_digits(&at, &significand);
        digits += decimals;
    }
    const bool scientific = *at == 'e' || *at == 'E';
    if (scientific) {
        at += 1 + (at[1] == '-' || at[1] == '+');
        if (read_digits(&at, &exponent) == 0)
            return false;
    }
    if (digits == 0 || at != span.chars + span.length)
        return false;

    /* Both terms are exact, so their quotient is correctly rounded (Clinger 1990). */
    if (!scientific && digits <= DBL_DIG) {
        *value = (*span.chars == '-' ? -1 : 1) * (double)significand / powers_of_ten[decimals];
        return true;
    }
    const locale_t previous = enter_c_locale();
    const double number = strtod(span.chars, NULL);
    leave_c_locale(previous);
    if (isfinite(number))
        *value = number;
    return isfinite(number);
}
