#include "numeric/glm.h"
#include "base/parallel.h"
#include "numeric/distribution.h"
#include "numeric/random.h"
#include "support/check.h"

enum { SMALL = 40 };

/* One predictor beside the intercept; the rows repeat after `period`. */
typedef struct points {
    size_t period;
    double x[SMALL];
    uint8_t category[SMALL];
} points;

static void fill_points(const void *state, const uint32_t *rows, matrix x, uint8_t *category) {
    const points *p = state;
    for (size_t i = 0; i < x.columns; i++) {
        AT(x, 0, i) = 1;
        for (size_t j = 1; j < x.rows; j++)
            AT(x, j, i) = p->x[rows[i] % p->period];
        category[i] = p->category[rows[i] % p->period];
    }
}

static glm_problem problem_of(const points *p, size_t categories, glm_link link) {
    return (glm_problem){.rows = p->period,
                         .columns = 2,
                         .categories = categories,
                         .link = link,
                         .fill = fill_points,
                         .state = p};
}

static glm fit_of(arena *memory, glm_problem problem) {
    glm fit;
    assert_ok(glm_fit(context(), memory, &problem, &fit));
    return fit;
}

static const points TABLE = {6, {0, 0, 0, 1, 1, 1}, {0, 1, 2, 0, 1, 2}};

/* A saturated model has the log odds of the table, with Woolf's variances. */
TEST(tables_give_their_log_odds) {
    SCRATCH(memory);
    const double count[] = {30, 10, 5, 12, 18, 40}, two[] = {30, 10, 0, 12, 18, 0};
    glm_problem problem = problem_of(&TABLE, 3, LINK_LOGIT);
    problem.weight = count;
    glm fit = fit_of(&memory, problem);
    assert_near(AT(fit.coefficients, 1, 0), log(5.0 / 30), 1e-9);
    assert_near(AT(fit.coefficients, 1, 1), log(40.0 / 12 * 30 / 5), 1e-9);
    assert_near(AT(fit.inverse_information, 1, 1), 1.0 / 30 + 0.1 + 1.0 / 12 + 1.0 / 18, 1e-6);
    assert_near(AT(fit.inverse_information, 0, 2), 1.0 / 30, 1e-6);
    problem.categories = 2;
    problem.weight = two;
    fit = fit_of(&memory, problem);
    assert_near(AT(fit.coefficients, 0, 1), log(4.5), 1e-9);
    assert_near(fit.loglik, 30 * log(0.75) + 10 * log(0.25) + 12 * log(0.4) + 18 * log(0.6), 1e-9);
    problem.link = LINK_PROBIT;
    fit = fit_of(&memory, problem);
    assert_near(AT(fit.coefficients, 0, 1), normal_quantile(0.6) - normal_quantile(0.25), 1e-9);
}

static const points MIXED = {7, {0, 0, 0, 1, 1, 1, 1}, {0, 0, 1, 0, 1, 1, 1}};

TEST(poor_starts_and_redundant_columns_do_no_harm) {
    SCRATCH(memory);
    const double start[] = {300, -900, 0};
    glm_problem problem = problem_of(&MIXED, 2, LINK_LOGIT);
    problem.start = start;
    for (problem.columns = 2; problem.columns <= 3; problem.columns++) {
        const glm fit = fit_of(&memory, problem);
        assert_false(fit.separated);
        assert_near(AT(fit.coefficients, 0, 1), log(6), 1e-9);
    }
}

TEST(many_rows_give_the_same_bits_on_any_threads) {
    SCRATCH(memory);
    glm_problem problem = problem_of(&MIXED, 2, LINK_LOGIT);
    problem.rows = 700000;
    const glm alone = fit_of(&memory, problem);
    assert_ok(call_begin(context()));
    parallel_set_threads(context(), 3);
    const glm together = fit_of(&memory, problem);
    assert_ok(call_end(context(), LCA_OK));
    assert_near(AT(alone.coefficients, 0, 1), log(6), 1e-9);
    assert_memory_equal(alone.coefficients.at, together.coefficients.at, 2 * sizeof(double));
}

/* On one predictor, the maximum exists exactly when each category reaches past the other's edge. */
TEST(separation_is_found_exactly_when_it_exists) {
    size_t separated = 0;
    for (uint64_t trial = 0; trial < 3000; trial++) {
        SCRATCH(memory);
        random_stream stream = random_open(1, RANDOM_SIMULATION, trial);
        points p = {.period = 4 + random_below(&stream, SMALL - 4)};
        double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
        for (size_t i = 0; i < p.period; i++) {
            const double x =
                trial % 3 == 0 ? random_normal(&stream) : round(random_normal(&stream));
            const uint8_t y = 4 * x + random_normal(&stream) * 2 > 0;
            p.x[i] = x;
            p.category[i] = y;
            low[y] = fmin(low[y], x);
            high[y] = fmax(high[y], x);
        }
        if (fmin(low[0], low[1]) == fmax(high[0], high[1]))
            continue;
        const glm fit = fit_of(&memory, problem_of(&p, 2, trial % 2 ? LINK_PROBIT : LINK_LOGIT));
        assert_int_equal(fit.separated, high[0] <= low[1] || high[1] <= low[0]);
        separated += fit.separated;
    }
    assert_in_range(separated, 500, 2500);
}

TEST(complete_separation_rules_out_every_other_category) {
    for (uint64_t trial = 0; trial < 200; trial++) {
        SCRATCH(memory);
        random_stream stream = random_open(2, RANDOM_SIMULATION, trial);
        points p = {.period = SMALL};
        for (size_t i = 0; i < SMALL; i++) {
            p.x[i] = pow(random_normal(&stream), 3);
            p.category[i] = (uint8_t)((p.x[i] > -0.1) + (p.x[i] > 0.1));
        }
        const glm fit = fit_of(&memory, problem_of(&p, 3, LINK_LOGIT));
        for (size_t i = 0; i < SMALL; i++) {
            double x[] = {1, p.x[i]}, probability[3];
            const matrix panel = matrix_of(x, 2, 1), chance = matrix_of(probability, 3, 1);
            glm_probabilities(&fit, panel, chance);
            for (size_t c = 0; c < 3; c++)
                assert_int_equal(glm_rules_out(&fit, panel, chance, 0, c), c != p.category[i]);
        }
    }
}

TEST(a_far_outlier_is_not_separation) {
    SCRATCH(memory);
    const points p = {8, {0, 0, 0, 1, 1, 1, 1, 1e6}, {0, 0, 1, 0, 1, 1, 1, 1}};
    const glm fit = fit_of(&memory, problem_of(&p, 2, LINK_LOGIT));
    assert_false(fit.separated);
    assert_near(AT(fit.coefficients, 0, 1), log(6), 1e-8);
}

TEST(an_empty_cell_rules_out_its_category_alone) {
    SCRATCH(memory);
    const double count[] = {3e6, 1e6, 0, 1, 2, 4};
    double x[] = {1, 1, 0, 1}, probability[6];
    const matrix panel = matrix_of(x, 2, 2), chance = matrix_of(probability, 3, 2);
    glm_problem problem = problem_of(&TABLE, 3, LINK_LOGIT);
    problem.weight = count;
    const glm fit = fit_of(&memory, problem);
    glm_probabilities(&fit, panel, chance);
    for (size_t cell = 0; cell < 6; cell++) {
        assert_int_equal(glm_rules_out(&fit, panel, chance, cell / 3, cell % 3), count[cell] == 0);
        assert_near(AT(chance, cell % 3, cell / 3), count[cell] / (cell < 3 ? 4e6 : 7), 1e-7);
    }
    problem.ridge = 0.1;
    assert_false(fit_of(&memory, problem).separated);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_give_their_log_odds),
        cmocka_unit_test(poor_starts_and_redundant_columns_do_no_harm),
        cmocka_unit_test(many_rows_give_the_same_bits_on_any_threads),
        cmocka_unit_test(separation_is_found_exactly_when_it_exists),
        cmocka_unit_test(complete_separation_rules_out_every_other_category),
        cmocka_unit_test(a_far_outlier_is_not_separation),
        cmocka_unit_test(an_empty_cell_rules_out_its_category_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
