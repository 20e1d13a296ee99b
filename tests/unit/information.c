/* The short cuts to a large model's standard errors, against the same sums taken row by row. */
#include "measure/information.h"
#include "measure/fit_statistics.h"
#include "measure/replica.h"
#include "measure/score_covariance.h"
#include "measure/uncertainty.h"
#include "numeric/linear.h"
#include "support/weights.h"

#include <stdio.h>

/* Items have 2 to `most_levels` levels, and every third has gaps. */
static lca_data *make_data(size_t rows, size_t items, size_t most_levels, double separation) {
    SCRATCH(scratch);
    double *y = arena_take(&scratch, rows, sizeof *y);
    random_stream stream = random_open(items, RANDOM_SIMULATION, 0);
    lca_data *data;
    assert_ok(lca_data_create(context(), (int64_t)rows, &data));
    for (size_t j = 0; j < items; j++) {
        const double top = (double)(1 + j % (most_levels - 1));
        const double location[] = {random_normal(&stream), random_normal(&stream), 0};
        for (size_t i = 0; i < rows; i++) {
            const double z = separation * location[i % 3] + random_normal(&stream);
            const bool gap = j % 3 == 2 && random_uniform(&stream) < 0.1;
            y[i] = gap ? NAN : fmin(top, fmax(0, round(top * (0.5 + z / 3))));
        }
        char name[16];
        (void)snprintf(name, sizeof name, "y%zu", j + 1);
        assert_ok(lca_data_add_numbers(context(), data, name, y));
    }
    return data;
}

static measurement *fit(lca_data *data, const char *items, size_t classes,
                        const char *const *settings) {
    RELEASED lca_options *options = options_from(settings);
    search_plan plan = search_plan_of(NULL);
    measurement *me;
    plan.starts = 2;
    assert_ok(measurement_open(context(), data, items, classes, options, &me));
    assert_ok(measurement_search(context(), me, plan));
    return me;
}

static matrix square(arena *memory, size_t order) {
    matrix m;
    assert_ok(matrix_create(context(), memory, order, order, &m));
    return m;
}

static void assert_same_covariance(matrix found, matrix expected, double tolerance) {
    for (size_t i = 0; i < expected.rows; i++)
        for (size_t j = 0; j < expected.rows; j++)
            assert_near(AT(found, i, j), AT(expected, i, j),
                        tolerance * sqrt(AT(expected, i, i) * AT(expected, j, j)));
}

static double weight_of(size_t pattern, size_t index) {
    return pattern % 5 == 0 ? 0 : (double)((pattern * 7 + index * 3) % 11);
}

static lca_status weigh(lca_context *ctx, const void *state, size_t first, matrix weights) {
    (void)ctx;
    for (size_t i = 0; i < weights.rows; i++)
        for (size_t index = 0; index < *(const size_t *)state; index++)
            AT(weights, i, index) = weight_of(first + i, index);
    return LCA_OK;
}

static void check_pair(const patterns *p, const pair_tables *t, size_t a, size_t b, size_t index) {
    double sum[5][5] = {{0}};
    for (size_t i = 0; i < p->count; i++)
        sum[pattern_level(p, i, a)][pattern_level(p, i, b)] += weight_of(i, index);
    for (size_t r = 0; r < p->column[a].levels; r++)
        for (size_t s = 0; s < (a == b ? r + 1 : p->column[b].levels); s++)
            assert_near(
                pair_cell(t, p->column[a].first_feature + r, p->column[b].first_feature + s)[index],
                sum[r][s], 0);
}

/* The widest weights take several batches, and the others bundles of several columns. */
TEST(pair_tables_hold_the_plain_sums) {
    RELEASED lca_data *data = make_data(12000, 14, 4, 0.2);
    RELEASED measurement *me = NULL;
    assert_ok(measurement_open(context(), data, "y1:y14", 1, NULL, &me));
    const patterns *p = &me->m.data;
    const size_t widths[] = {1, 6, 10, 29, 400};
    for (size_t w = 0; w < COUNT(widths); w++) {
        SCRATCH(scratch);
        const pair_request request = {p, p->columns - w, widths[w], weigh, &widths[w]};
        pair_tables tables;
        assert_ok(pair_tables_create(context(), &scratch, request, &tables));
        for (size_t a = 0; a < request.columns; a++)
            for (size_t b = 0; b <= a; b++)
                check_pair(p, &tables, a, b, (a * 31 + b) % widths[w]);
    }
}

TEST(the_scores_of_two_models_have_the_plain_products) {
    RELEASED lca_data *data = make_data(900, 8, 4, 1);
    RELEASED measurement *larger = fit(data, "y1:y8", 3, SETTINGS("ordinal", "y2,y6"));
    RELEASED measurement *smaller = fit(data, "y1:y8", 2, SETTINGS("ordinal", "y2,y6"));
    SCRATCH(scratch);
    coordinates at[2];
    assert_ok(coordinates_create(context(), &scratch, &larger->m, larger->d.x, &at[0]));
    assert_ok(coordinates_create(context(), &scratch, &smaller->m, smaller->d.x, &at[1]));
    const size_t count = at[0].count + at[1].count;
    const matrix expected = square(&scratch, count), scores = square(&scratch, count);
    for (uint32_t row = 0; row < 900; row++) {
        for (size_t which = 0; which < 2; which++) {
            tile *t;
            assert_ok(tile_create(context(), &scratch, at[which].d.m, 1, &t));
            tile_load_rows(t, &at[which].d, &row, 1);
            const matrix own = matrix_block(scores, 0, which * at[0].count, 1, at[which].count);
            assert_ok(coordinates_scores(context(), &at[which], t, t->joint, own));
        }
        for (size_t i = 0; i < count; i++)
            add_scaled(ROW(expected, i), scores.at[i], scores.at, count);
    }
    matrix found;
    assert_ok(score_covariance(context(), &scratch, &larger->rows,
                               (mixture_stack){{&at[0], &at[1]}, 2}, &found));
    assert_same_covariance(found, expected, 1e-11);
}

/* Gives how many rows stand for what is lost, or -1 if the whole matrix was factored. */
static int check_inverse(size_t items, double separation, const char *const *settings) {
    char list[16];
    (void)snprintf(list, sizeof list, "y1:y%zu", items);
    RELEASED lca_data *data = make_data(300, items, 3, separation);
    RELEASED measurement *me = fit(data, list, 3, settings);
    SCRATCH(scratch);
    uncertainty u;
    matrix expected;
    bool singular;
    assert_ok(uncertainty_create(context(), &scratch, me, &u));
    assert_ok(uncertainty_find_covariance(context(), &scratch, NULL, &u));
    assert_ok(observed_information(context(), &scratch, &u.at, &expected));
    assert_ok(invert(context(), expected, &singular));
    assert_false(singular || u.singular);

    const matrix found = square(&scratch, u.at.count);
    for (size_t i = 0; i < found.rows; i++)
        AT(found, i, i) = 1;
    assert_ok(inverse_apply(context(), &u.of_information, found));
    assert_same_covariance(found, expected, 1e-9);
    for (size_t j = 0; j < me->m.components; j++)
        assert_same_covariance(u.covariance[j], component_block(&u.at, j, expected), 1e-9);
    return u.of_information.block != NULL ? (int)u.of_information.reach.columns : -1;
}

TEST(every_form_of_the_inverse_is_the_inverse) {
    assert_int_equal(check_inverse(20, 1, NULL), -1);
    assert_int_equal(check_inverse(80, 0.5, NULL), -1);
    assert_int_equal(check_inverse(220, 1.5, NULL), 0);
    assert_in_range(check_inverse(150, 0.75, NULL), 20, 300);
    assert_in_range(
        check_inverse(150, 0.75, SETTINGS("ordinal", "y1:y40", "continuous", "y50,y52")), 20, 300);
}

/* Every pattern of eight binary items and one of three levels, at its exact frequency `f`. A class,
 * the last item's third level, and the first two items' answers in one class each can be rare. */
static lca_data *make_population(double rare_class, double rare_answer) {
    enum { ITEMS = 9, ROWS = 3 << 8 };
    static double y[ITEMS][ROWS], frequency[ROWS];
    const double share[] = {0.6, 0.4 - rare_class, rare_class};
    for (size_t i = 0; i < ROWS; i++) {
        frequency[i] = 0;
        for (size_t k = 0; k < COUNT(share); k++) {
            double chance = share[k];
            for (size_t j = 0; j + 1 < ITEMS; j++) {
                const bool high = k == 2 ? j % 2 == 0 : (k == 0) == (j >= 2 && j < 6);
                const double yes = j < 2 && k < 2 ? rare_answer * (j == k ? 1 : 3)
                                   : high         ? 0.9
                                                  : 0.1;
                y[j][i] = (double)(i >> j & 1);
                chance *= y[j][i] == 1 ? yes : 1 - yes;
            }
            y[ITEMS - 1][i] = (double)(i >> 8);
            frequency[i] += 1e9 * chance * (i >> 8 == 2 ? rare_answer : (1 - rare_answer) / 2);
        }
    }
    lca_data *data;
    assert_ok(lca_data_create(context(), ROWS, &data));
    assert_ok(lca_data_add_numbers(context(), data, "f", frequency));
    for (size_t j = 0; j < ITEMS; j++)
        assert_ok(lca_data_add_numbers(context(), data, (char[]){'y', (char)('1' + j), 0}, y[j]));
    return data;
}

/* In a population that the model fits exactly, the expected information is a plain sum. */
static void check_replica(double rare_class, double rare_answer, const char *const *settings) {
    RELEASED lca_data *data = make_population(rare_class, rare_answer);
    RELEASED measurement *me = fit(data, "y1:y9", 3, settings);
    SCRATCH(scratch);
    coordinates own, drawn;
    matrix exact, found;
    bool singular;
    assert_ok(coordinates_create(context(), &scratch, &me->m, me->d.x, &own));
    assert_int_equal(own.count, measurement_free_parameters(me));
    assert_ok(score_covariance(context(), &scratch, &me->rows, (mixture_stack){{&own}, 1}, &exact));
    assert_ok(expected_information(context(), &scratch, me, &drawn, &found));
    assert_int_equal(drawn.count, own.count);
    assert_ok(invert(context(), exact, &singular));
    assert_ok(invert(context(), found, &singular));
    for (size_t i = 0; i < own.count; i++)
        assert_near(sqrt(AT(found, i, i) / me->m.size / AT(exact, i, i)), 1, 0.1);
}

TEST(the_expected_information_covers_rare_classes_and_answers) {
    check_replica(0.2, 0.1, SETTINGS("frequency", "f"));
    check_replica(0.2, 5e-5, SETTINGS("frequency", "f"));
    check_replica(0.2, 5e-5, SETTINGS("frequency", "f", "ordinal", "y9"));
    check_replica(0.001, 0.01, SETTINGS("frequency", "f"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pair_tables_hold_the_plain_sums),
        cmocka_unit_test(the_scores_of_two_models_have_the_plain_products),
        cmocka_unit_test(every_form_of_the_inverse_is_the_inverse),
        cmocka_unit_test(the_expected_information_covers_rare_classes_and_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
