/* The engine against a log-likelihood written out plainly, and against its numerical derivatives.
 */
#include "measure/information.h"
#include "measure/measurement.h"
#include "support/weights.h"

enum { ROWS = 500, ITEMS = 6, CATEGORICAL = 4, MOST = 400 };
static const char *const NAMES[ITEMS] = {"a", "b", "c", "d", "u", "v"};
static const double SCORES[CATEGORICAL][5] = {{0, 1}, {1, 2, 4}, {0, 25, 50, 75, 100}, {1, 2, 3}};
static const size_t LEVELS[CATEGORICAL] = {2, 3, 5, 3};
static double answer[ITEMS][ROWS], weight[ROWS];

/* Categorical answers are kept as levels. */
static lca_data *make_data(void) {
    static double column[ITEMS][ROWS];
    random_stream stream = random_open(3, RANDOM_SIMULATION, 0);
    for (size_t i = 0; i < ROWS; i++) {
        const size_t k = random_below(&stream, 3);
        weight[i] = 1 + (double)random_below(&stream, 3);
        for (size_t j = 0; j < ITEMS; j++) {
            const double y = 1.3 * ((double)((k + j / 2) % 3) - 1) + random_normal(&stream);
            const double top = j < CATEGORICAL ? (double)LEVELS[j] - 1 : 0;
            answer[j][i] = top > 0 ? fmin(top, fmax(0, round(top * (0.5 + y / 4)))) : 50 + 10 * y;
            column[j][i] = top > 0 ? SCORES[j][(size_t)answer[j][i]] : answer[j][i];
            if (j % 4 != 0 && random_uniform(&stream) < 0.1)
                answer[j][i] = column[j][i] = NAN;
        }
    }
    lca_data *data;
    assert_ok(lca_data_create(context(), ROWS, &data));
    for (size_t j = 0; j < ITEMS; j++)
        assert_ok(lca_data_add_numbers(context(), data, NAMES[j], column[j]));
    assert_ok(lca_data_add_numbers(context(), data, "f", weight));
    return data;
}

/* `theta` is the engine's parameters with probabilities in place of their roots. */
static double plain_density(const component *c, const double *theta, size_t row, size_t k) {
    theta += c->first_parameter;
    if (c->item == NULL)
        return theta[k];
    size_t j = 0;
    while (strcmp(NAMES[j], c->item->name) != 0)
        j++;
    const double y = answer[j][row];
    if (isnan(y))
        return 1;
    if (c->item->kind == ITEM_NOMINAL)
        return theta[(size_t)y * c->stride + k];
    if (c->item->kind == ITEM_CONTINUOUS) {
        const double mean = c->centre + c->scale * theta[k];
        const double variance = c->scale * c->scale *
                                (1e-8 + exp(theta[c->classes + (c->item->own_variances ? k : 0)]));
        return exp(-0.5 * (y - mean) * (y - mean) / variance) / sqrt(2 * M_PI * variance);
    }
    const size_t last = LEVELS[j] - 1;
    double odds[5] = {1}, total = 1;
    for (size_t r = 1; r <= last; r++) {
        const double score = (SCORES[j][r] - SCORES[j][0]) / (SCORES[j][last] - SCORES[j][0]);
        total += odds[r] = exp(theta[r - 1] + (k > 0 ? theta[last + k - 1] * score : 0));
    }
    return odds[(size_t)y] / total;
}

static double plain_row(const mixture *m, const double *theta, size_t row) {
    double total = 0;
    for (size_t k = 0; k < m->classes; k++) {
        double joint = 1;
        for (size_t j = 0; j < m->components; j++)
            joint *= plain_density(&m->component[j], theta, row, k);
        total += joint;
    }
    return log(total);
}

static double plain_loglik(const mixture *m, const double *theta) {
    double sum = 0;
    for (size_t row = 0; row < ROWS; row++)
        sum += weight[row] * plain_row(m, theta, row);
    return sum;
}

/* A coordinate raises one entry of theta and, in a set of probabilities, lowers the largest. */
typedef struct chart {
    double theta[MOST + 1];
    size_t up[MOST], down[MOST], count;
} chart;

static void chart_set(chart *c, const double *x, size_t first, size_t step, size_t count) {
    double total = 0;
    size_t largest = first;
    for (size_t i = first; i < first + count * step; i += step) {
        total += x[i] * x[i];
        largest = fabs(x[i]) > fabs(x[largest]) ? i : largest;
    }
    for (size_t i = first; i < first + count * step; i += step) {
        c->theta[i] = x[i] * x[i] / total;
        if (i != largest && c->theta[i] >= BOUNDARY_PROBABILITY) {
            c->up[c->count] = i;
            c->down[c->count++] = largest;
        }
    }
}

static chart chart_of(const mixture *m, const double *x) {
    chart c = {0};
    assert_true(m->parameters <= MOST);
    chart_set(&c, x, 0, 1, m->classes);
    for (const component *part = m->component + 1; part < m->component + m->components; part++) {
        const bool nominal = part->item->kind == ITEM_NOMINAL;
        for (size_t k = 0; nominal && k < m->classes; k++)
            chart_set(&c, x, part->first_parameter + k, m->stride, part->features);
        for (size_t i = 0; !nominal && i < part->parameters; i++) {
            c.theta[part->first_parameter + i] = x[part->first_parameter + i];
            c.up[c.count] = part->first_parameter + i;
            c.down[c.count++] = MOST;
        }
    }
    return c;
}

static double step_of(const chart *c, size_t q) {
    return 1e-3 * (c->down[q] == MOST ? 1 : sqrt(c->theta[c->up[q]]) / 10);
}

static chart moved(chart c, size_t q, double step) {
    c.theta[c.up[q]] += step;
    c.theta[c.down[q]] -= step;
    return c;
}

static void check_scores(const coordinates *at, const chart *c, arena *memory) {
    const mixture *m = at->d.m;
    uint32_t rows[40];
    tile *t;
    matrix scores;
    for (uint32_t i = 0; i < COUNT(rows); i++)
        rows[i] = 7 * i;
    assert_ok(tile_create(context(), memory, m, COUNT(rows), &t));
    assert_ok(matrix_create(context(), memory, COUNT(rows), at->count, &scores));
    tile_load_rows(t, &at->d, rows, COUNT(rows));
    assert_ok(coordinates_scores(context(), at, t, t->joint, scores));
    for (size_t q = 0; q < c->count; q++) {
        const double h = step_of(c, q) / 10;
        const chart above = moved(*c, q, h), below = moved(*c, q, -h);
        for (size_t i = 0; i < COUNT(rows); i++) {
            const double slope =
                (plain_row(m, above.theta, rows[i]) - plain_row(m, below.theta, rows[i])) / (2 * h);
            assert_near(AT(scores, i, q), slope, 1e-6 * (1 + fabs(slope)));
        }
    }
}

static void check_information(const coordinates *at, const chart *c, arena *memory) {
    matrix information;
    assert_ok(observed_information(context(), memory, at, &information));
    for (size_t p = 0; p < c->count; p++)
        for (size_t q = 0; q <= p; q++) {
            const double h = step_of(c, p), g = step_of(c, q);
            double bend = 0;
            for (int a = -1; a <= 1; a += 2)
                for (int b = -1; b <= 1; b += 2) {
                    const chart corner = moved(moved(*c, p, a * h), q, b * g);
                    bend += a * b * plain_loglik(at->d.m, corner.theta) / (4 * h * g);
                }
            const double size = sqrt(AT(information, p, p) * AT(information, q, q));
            assert_near(AT(information, p, q), -bend, 2e-5 * size);
            assert_near(AT(information, q, p), -bend, 2e-5 * size);
        }
}

static measurement *open_items(const char *items, size_t classes, const char *const *settings) {
    lca_data *data = make_data();
    lca_options *options = options_from(settings);
    measurement *me;
    assert_ok(lca_options_set(context(), options, "frequency", "f"));
    assert_ok(measurement_open(context(), data, items, classes, options, &me));
    lca_options_free(options);
    lca_data_free(data);
    return me;
}

static void check_derivatives(const char *items, size_t classes, const char *const *settings) {
    SCRATCH(scratch);
    RELEASED measurement *me = open_items(items, classes, settings);
    coordinates at;
    assert_ok(measurement_search(context(), me, search_plan_of(NULL)));
    assert_ok(coordinates_create(context(), &scratch, &me->m, me->d.x, &at));
    const chart c = chart_of(&me->m, me->d.x);
    assert_int_equal(at.count, c.count);

    assert_near(me->loglik, plain_loglik(&me->m, c.theta), 1e-8);
    check_scores(&at, &c, &scratch);
    check_information(&at, &c, &scratch);
}

TEST(nominal_derivatives) {
    check_derivatives("a:d", 1, NULL);
    check_derivatives("a:d", 3, NULL);
}

TEST(ordinal_derivatives) {
    check_derivatives("a:d", 2, SETTINGS("ordinal", "a:d"));
}

TEST(continuous_derivatives) {
    check_derivatives("u,v", 3, SETTINGS("continuous", "u,v"));
    check_derivatives("u,v", 2, SETTINGS("continuous", "u,v", "item-variances", "class"));
}

TEST(mixed_derivatives) {
    check_derivatives("u,a,c,v,b", 3,
                      SETTINGS("continuous", "u,v", "ordinal", "c", "item-variances", "class"));
}

/* The expected count of each level in each class. */
static void check_counts(const pass *p, const chart *c, double tolerance) {
    const mixture *m = p->d.m;
    for (size_t k = 0; k < m->classes; k++) {
        double count[CATEGORICAL][5] = {{0}};
        for (size_t row = 0; row < ROWS; row++) {
            double part = weight[row] / exp(plain_row(m, c->theta, row));
            for (size_t j = 0; j < m->components; j++)
                part *= plain_density(&m->component[j], c->theta, row, k);
            for (size_t j = 0; j < CATEGORICAL; j++)
                if (!isnan(answer[j][row]))
                    count[j][(size_t)answer[j][row]] += part;
        }
        for (size_t j = 0; j < CATEGORICAL; j++)
            for (size_t r = 0; r < LEVELS[j]; r++)
                assert_near(AT(p->counts, m->component[j + 1].first_feature + r, k), count[j][r],
                            tolerance);
    }
}

TEST(every_arithmetic_gives_the_plain_answer) {
    const size_t classes[] = {1, 2, 4, 5, 8, 9, 17};
    for (size_t i = 0; i < COUNT(classes); i++) {
        SCRATCH(scratch);
        RELEASED measurement *me = open_items("a:d", classes[i], SETTINGS("ordinal", "c"));
        random_stream stream = random_open(1, RANDOM_START, i);
        double x[MOST];
        pass p;
        mixture_draw(&me->m, &stream, x);
        const chart c = chart_of(&me->m, x);
        assert_ok(pass_create(context(), &scratch, &me->m, 1, &p));
        for (arithmetic way = SINGLE_PRODUCTS; way <= LOGARITHMS; way++) {
            const double tolerance = way == SINGLE_PRODUCTS ? 2e-3 : 1e-9;
            pass_choose(&p, way);
            density_set_all(&p.d, x);
            assert_ok(pass_run(context(), &p, true));
            assert_near(p.loglik, plain_loglik(&me->m, c.theta), tolerance);
            check_counts(&p, &c, tolerance);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nominal_derivatives),
        cmocka_unit_test(ordinal_derivatives),
        cmocka_unit_test(continuous_derivatives),
        cmocka_unit_test(mixed_derivatives),
        cmocka_unit_test(every_arithmetic_gives_the_plain_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
