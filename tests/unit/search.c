/* The search for the maximum, and the numbering of its classes. */
#include "base/parallel.h"
#include "measure/align.h"
#include "measure/measurement.h"
#include "measure/perturb.h"
#include "support/weights.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PARAMETERS_HERE = 1000 };

/* Three classes of 50%, 30% and 20%, or equal ones if two are to be fitted. Each favours its own
 * level of a three-level item. */
static measurement *open_sample(size_t rows, size_t items, size_t classes) {
    random_stream stream = random_open(2, RANDOM_SIMULATION, 0);
    double *y = malloc(rows * sizeof *y);
    char name[32];
    lca_data *data;
    assert_ok(lca_data_create(context(), (int64_t)rows, &data));
    for (size_t j = 0; j < items; j++) {
        for (size_t i = 0; i < rows; i++) {
            const size_t k = classes == 2 ? i % 3 : (size_t)(i % 10 >= 5) + (i % 10 >= 8);
            y[i] = (double)(random_uniform(&stream) < 0.4 ? (k + j) % 3 : random_below(&stream, 3));
        }
        (void)snprintf(name, sizeof name, "y%zu", j);
        assert_ok(lca_data_add_numbers(context(), data, name, y));
    }
    measurement *me;
    (void)snprintf(name, sizeof name, "y0:y%zu", items - 1);
    assert_ok(measurement_open(context(), data, name, classes, NULL, &me));
    assert_true(me->m.parameters <= MOST_PARAMETERS_HERE);
    lca_data_free(data);
    free(y);
    return me;
}

/* Item 0 has a row of the density for each level, after the row of shares. */
static void check_population(const mixture *m, const double *x, double tolerance) {
    SCRATCH(scratch);
    density d;
    assert_ok(density_create(context(), &scratch, m, &d));
    density_set_all(&d, x);
    for (size_t k = 0; k < 3; k++) {
        assert_near(AT(d.table, 0, k), ((double[]){0.5, 0.3, 0.2})[k], tolerance);
        assert_near(AT(d.table, 1 + k, k), 0.6, 2 * tolerance);
    }
}

/* At a maximum, each probability is the share of the expected counts that it gives rise to. The
 * maximum of a sample of 100,000 would miss that by about 1e-3. */
TEST(a_search_on_a_sample_ends_at_the_maximum_of_all_the_data) {
    SCRATCH(scratch);
    RELEASED measurement *me = open_sample(240000, 20, 3);
    pass p;
    assert_true(me->m.data.count > 200000);
    assert_ok(measurement_search(context(), me, search_plan_of(NULL)));
    check_population(&me->m, me->d.x, 0.005);
    assert_ok(pass_at(context(), &scratch, &me->m, me->d.x, &p));
    assert_near(me->loglik, p.loglik, 1e-4);
    for (size_t k = 0; k < 3; k++)
        for (size_t f = 0; f < me->m.data.features; f++)
            assert_near(AT(p.counts, f, k) / (f == 0 ? me->m.size : AT(p.counts, 0, k)),
                        AT(p.d.table, f, k), 1e-7);
}

/* Two classes can merge three equal ones in three ways, which a sample cannot rank. */
TEST(rival_maxima_of_a_sample_are_compared_on_all_the_data) {
    RELEASED measurement *me = open_sample(210000, 21, 2);
    const mixture *m = &me->m;
    double best = -INFINITY, worst = INFINITY;
    for (size_t alone = 0; alone < 3; alone++) {
        double x[MOST_PARAMETERS_HERE];
        climb_outcome reached;
        mixture_draw(m, NULL, x);
        for (size_t j = 0; j < 21; j++)
            x[m->component[j + 1].first_parameter + (alone + j) % 3 * m->stride] *= 2;
        assert_ok(mixture_refine(context(), m, x, &reached));
        best = fmax(best, reached.value);
        worst = fmin(worst, reached.value);
    }
    assert_true(worst < best - 1);
    assert_ok(measurement_search(context(), me, search_plan_of(NULL)));
    assert_near(me->loglik, best, 1e-3);
}

/* Equal classes stay equal under EM, so only reseeding can part them. */
TEST(reseeding_leaves_a_point_that_climbing_cannot) {
    SCRATCH(scratch);
    RELEASED measurement *me = open_sample(1500, 9, 3);
    double x[MOST_PARAMETERS_HERE], trial[MOST_PARAMETERS_HERE];
    climber *c;
    pass stuck;
    assert_ok(measurement_search(context(), me, search_plan_of(NULL)));
    assert_ok(climber_create(context(), &scratch, &me->m, 1, &c));
    mixture_draw(&me->m, NULL, x);
    assert_ok(take_em_steps(context(), c, x, 50));
    assert_ok(pass_at(context(), &scratch, &me->m, x, &stuck));
    assert_true(stuck.loglik < me->loglik - 100);
    size_t arrived = 0;
    for (size_t i = 0; i < 10; i++) {
        random_stream stream = random_open(1, RANDOM_START, i);
        pass p;
        memcpy(trial, x, sizeof x);
        assert_ok(reseed_class(context(), c, &stream, trial));
        assert_ok(take_em_steps(context(), c, trial, 30));
        assert_ok(reseed_class(context(), c, &stream, trial));
        assert_ok(take_em_steps(context(), c, trial, 200));
        assert_ok(pass_at(context(), &scratch, &me->m, trial, &p));
        arrived += fabs(p.loglik - me->loglik) < 0.01;
    }
    assert_true(arrived >= 8);
}

static double climb_from(climber *c, double *x) {
    climb_outcome reached;
    assert_ok(take_em_steps(context(), c, x, 10));
    assert_ok(climb_to_summit(context(), c, x, 5000, false, &reached));
    return reached.value;
}

/* Five classes for three, on few people: nearly every start ends at a maximum of its own. */
static measurement *open_rugged(void) {
    return open_sample(200, 14, 5);
}

TEST(shaking_and_borrowing_each_pass_the_maxima_that_they_start_from) {
    enum { LINES = 10, ATTEMPTS = 30 };
    SCRATCH(scratch);
    RELEASED measurement *me = open_rugged();
    double x[MOST_PARAMETERS_HERE], donor[MOST_PARAMETERS_HERE], trial[MOST_PARAMETERS_HERE];
    size_t by_shaking = 0, by_borrowing = 0;
    climber *c;
    assert_ok(climber_create(context(), &scratch, &me->m, 1, &c));
    for (size_t i = 0; i < LINES; i++) {
        random_stream stream = random_open(3, RANDOM_START, i);
        mixture_draw(&me->m, &stream, x);
        mixture_draw(&me->m, &stream, donor);
        const double own = climb_from(c, x), both = fmax(own, climb_from(c, donor));
        double shaken = -INFINITY, borrowed = -INFINITY;
        for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
            memcpy(trial, x, sizeof x);
            assert_ok(shake_classes(context(), c, &stream, 1, trial));
            shaken = fmax(shaken, climb_from(c, trial));
            memcpy(trial, x, sizeof x);
            assert_ok(borrow_class(context(), c, &stream, donor, trial));
            borrowed = fmax(borrowed, climb_from(c, trial));
        }
        by_shaking += shaken > own + 0.1;
        by_borrowing += borrowed > both + 0.1;
    }
    assert_true(by_shaking >= 8 && by_borrowing >= 6);
}

static search_outcome search_with(arena *memory, const mixture *m, size_t starts, uint64_t seed,
                                  size_t threads) {
    const search_plan plan = {.starts = starts, .most_passes = 5000, .seed = seed};
    search_outcome found;
    assert_ok(call_begin(context()));
    parallel_set_threads(context(), threads);
    assert_ok(call_end(context(), search_maximum(context(), memory, m, plan, &found)));
    return found;
}

TEST(the_default_search_beats_a_thousand_random_starts) {
    SCRATCH(scratch);
    RELEASED measurement *me = open_rugged();
    double best = -INFINITY;
    for (uint64_t seed = 0; seed < 1000; seed++)
        best = fmax(best, search_with(&scratch, &me->m, 1, seed, 1).value);
    for (uint64_t seed = 1; seed <= 3; seed++)
        assert_true(search_with(&scratch, &me->m, 0, seed, 1).value > best + 0.01);
}

/* Lines that borrow soon stand at one maximum, which must not pass for its replication. */
TEST(borrowing_depends_on_no_thread_and_replicates_nothing) {
    SCRATCH(scratch);
    RELEASED measurement *me = open_sample(400, 20, 7);
    const search_outcome one = search_with(&scratch, &me->m, 600, 1, 1);
    const search_outcome three = search_with(&scratch, &me->m, 600, 1, 3);
    assert_memory_equal(one.x, three.x, me->m.parameters * sizeof *one.x);
    assert_int_equal(one.replicated, 1);
}

/* Counts that follow the model exactly must be met, even from effects far out in the tails. */
TEST(ordinal_m_steps_return_from_anywhere) {
    enum { LEVELS = 6, CLASSES = 4, CELLS = LEVELS * CLASSES, PARAMETERS = LEVELS + CLASSES - 2 };
    const item it = {.kind = ITEM_ORDINAL, .levels = LEVELS, .value = (double[]){1, 2, 3, 4, 6, 9}};
    const component c = {.item = &it, .classes = CLASSES, .features = LEVELS};
    random_stream stream = random_open(4, RANDOM_START, 0);
    for (size_t trial = 0; trial < 200; trial++) {
        double truth[PARAMETERS], x[PARAMETERS], table[CELLS], counts[CELLS];
        const piece p = {&c, x, matrix_of(table, LEVELS, CLASSES),
                         matrix_of(counts, LEVELS, CLASSES)};
        for (size_t i = 0; i < PARAMETERS; i++) {
            truth[i] = (i < LEVELS - 1 ? 1 : 2) * random_normal(&stream);
            x[i] = (i < LEVELS - 1 ? 1 : 40) * random_normal(&stream);
        }
        ordinal_family.fill_table((piece){&c, truth, p.counts, p.counts});
        for (size_t step = 0; step < 100; step++) {
            ordinal_family.fill_table(p);
            ordinal_family.maximise(p, x);
        }
        for (size_t cell = 0; cell < CELLS; cell++)
            assert_near(table[cell], counts[cell], 1e-4);
    }
}

/* Class k takes the parameters of class from[k]. */
static void renumber(const measurement *me, const size_t *from, double *x) {
    RELEASED lca_model *renumbered = NULL;
    assert_ok(model_pick_classes(context(), me->model, from, 3, &renumbered));
    model_to_parameters(renumbered, &me->m, x);
}

TEST(every_renumbering_is_undone) {
    static const size_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                       {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    RELEASED measurement *me = open_sample(5000, 9, 3);
    double x[MOST_PARAMETERS_HERE] = {0};
    bool same;
    assert_ok(measurement_search(context(), me, search_plan_of(NULL)));
    for (size_t i = 0; i < COUNT(orders); i++) {
        climb_outcome reached = {.value = me->loglik};
        renumber(me, orders[i], x);
        assert_ok(has_same_classes(context(), &me->m, x, &me->d, &same));
        assert_true(same);
        assert_ok(align_classes(context(), &me->m, x, &me->d, &reached));
        assert_near(reached.value, me->loglik, 1e-6);
        check_population(&me->m, x, 0.03);
    }
    renumber(me, (size_t[]){0, 1, 1}, x);
    assert_ok(has_same_classes(context(), &me->m, x, &me->d, &same));
    assert_false(same);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_on_a_sample_ends_at_the_maximum_of_all_the_data),
        cmocka_unit_test(rival_maxima_of_a_sample_are_compared_on_all_the_data),
        cmocka_unit_test(reseeding_leaves_a_point_that_climbing_cannot),
        cmocka_unit_test(shaking_and_borrowing_each_pass_the_maxima_that_they_start_from),
        cmocka_unit_test(the_default_search_beats_a_thousand_random_starts),
        cmocka_unit_test(borrowing_depends_on_no_thread_and_replicates_nothing),
        cmocka_unit_test(ordinal_m_steps_return_from_anywhere),
        cmocka_unit_test(every_renumbering_is_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
