#include "support/people.h"

#include "support/check.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

world clouth_world(double gamma) {
    return (world){.items = 6, .arms = 2, .effect = {{0}, {0, gamma != 0, gamma}, {0, -0.5, 0.5}}};
}

static double softmax(const double *logit, size_t count, size_t chosen) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += exp(logit[i] - logit[chosen]);
    return 1 / total;
}

double world_arm(const world *w, size_t cell, size_t arm) {
    const double c1 = cell_c1(cell), c2 = cell_c2(cell);
    return softmax((const double[]){0, c1 + c2, 0.5 * c2 - c1}, w->arms, arm);
}

double world_share(const world *w, size_t cell, size_t arm, size_t k) {
    const double base = 0.5 + cell_c1(cell) + cell_c2(cell), *effect = w->effect[arm];
    return softmax((const double[]){0, base + effect[1], base + effect[2]}, 3, k);
}

double world_risk(size_t cell, size_t arm, size_t k) {
    const double rank = (double)k;
    return 1 / (1 + exp(0.6 - 0.5 * rank - (double)arm * (0.8 - 0.7 * rank) - cell_c1(cell)));
}

static double chance_of_one(size_t items, size_t j, size_t k) {
    return k == 0 || (k == 1 && 2 * j < items) ? 0.8 : 0.2;
}

double *people_column(people *p, const char *name) {
    for (size_t j = 0; j < p->columns; j++)
        if (strcmp(p->name[j], name) == 0)
            return p->values[j];
    assert_true(p->columns < MOST_PEOPLE_COLUMNS);
    (void)snprintf(p->name[p->columns], sizeof p->name[0], "%s", name);
    p->values[p->columns] = calloc(p->rows, sizeof(double));
    assert_non_null(p->values[p->columns]);
    return p->values[p->columns++];
}

/* The items are the first columns. */
static people create(const world *w, size_t rows) {
    people p = {.rows = rows};
    for (size_t j = 0; j < w->items; j++) {
        char name[24];
        (void)snprintf(name, sizeof name, "y%zu", j + 1);
        people_column(&p, name);
    }
    return p;
}

static void describe(people *p, const world *w, size_t row, size_t cell, size_t arm) {
    people_column(p, "z")[row] = (double)arm;
    people_column(p, "c1")[row] = cell_c1(cell);
    people_column(p, "c2")[row] = cell_c2(cell);
    people_column(p, "e")[row] = world_arm(w, cell, 1);
}

/* The items that each form of the questionnaire asks, as bits. */
static size_t list_forms(const world *w, size_t arm, unsigned *form) {
    static const unsigned shortened[] = {0x0C3, 0x31C, 0xE31};
    form[0] = (1U << w->items) - 1;
    if (arm == 0 || !w->treated_skip)
        return 1;
    memcpy(form, shortened, sizeof shortened);
    return COUNT(shortened);
}

static double chance_of_answers(const world *w, unsigned form, unsigned answers, size_t k) {
    double chance = 1;
    for (size_t j = 0; j < w->items; j++)
        if (form >> j & 1)
            chance *= fabs(!(answers >> j & 1) - chance_of_one(w->items, j, k));
    return chance;
}

static void write_answers(people *p, const world *w, size_t row, unsigned form, unsigned answers) {
    for (size_t j = 0; j < w->items; j++)
        p->values[j][row] = form >> j & 1 ? (double)(answers >> j & 1) : NAN;
}

static size_t add_stratum(people *p, const world *w, size_t row, size_t cell, size_t arm,
                          double event, double size) {
    unsigned form[3];
    const size_t forms = list_forms(w, arm, form);
    double *f = people_column(p, "f"), *events = people_column(p, "event"), mass[3];
    for (size_t k = 0; k < 3; k++)
        mass[k] = size / CELLS / (double)forms * world_arm(w, cell, arm) *
                  world_share(w, cell, arm, k) *
                  (isnan(event) ? 1 : fabs(1 - event - world_risk(cell, arm, k)));
    for (size_t i = 0; i < forms; i++)
        for (unsigned answers = 0; answers <= form[i]; answers++) {
            if ((answers & ~form[i]) != 0)
                continue;
            describe(p, w, row, cell, arm);
            write_answers(p, w, row, form[i], answers);
            for (size_t k = 0; k < 3; k++)
                f[row] += mass[k] * chance_of_answers(w, form[i], answers, k);
            events[row++] = event;
        }
    return row;
}

people people_exact(const world *w, double size, bool with_event) {
    const size_t events = with_event ? 2 : 1;
    people p = create(w, (CELLS * w->arms * events) << w->items);
    size_t rows = 0;
    for (size_t cell = 0; cell < CELLS; cell++)
        for (size_t arm = 0; arm < w->arms; arm++)
            for (size_t y = 0; y < events; y++)
                rows = add_stratum(&p, w, rows, cell, arm, with_event ? (double)y : NAN, size);
    p.rows = rows;
    return p;
}

/* SplitMix64. */
double next_uniform(uint64_t *state) {
    uint64_t x = *state += 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return ((double)((x ^ x >> 31) >> 12) + 0.5) / 0x1p52;
}

static size_t pick(uint64_t *state, double first, double second) {
    const double u = next_uniform(state);
    return u < first ? 0 : u < first + second ? 1 : 2;
}

static void draw_outcomes(people *p, size_t row, uint64_t *state, size_t cell, size_t arm,
                          size_t k) {
    const double risk = world_risk(cell, arm, k), radius = sqrt(-2 * log(next_uniform(state)));
    const double x = radius * cos(2 * M_PI * next_uniform(state));
    people_column(p, "x")[row] = x;
    people_column(p, "event")[row] = next_uniform(state) < risk;
    people_column(p, "score")[row] = 50 + 20 * risk + 2 * x - 5 * log(next_uniform(state));
    people_column(p, "grade")[row] = (double)pick(state, 0.7 * risk, 0.3);
    double left = 4 * risk * exp(0.2 * x), *visits = people_column(p, "visits");
    while ((left += log(next_uniform(state))) > 0)
        visits[row]++;
}

people people_draw(const world *w, size_t rows, uint64_t seed) {
    people p = create(w, rows);
    uint64_t state = seed << 32;
    for (size_t row = 0; row < rows; row++) {
        const size_t cell = (size_t)(CELLS * next_uniform(&state));
        const size_t arm =
            pick(&state, world_arm(w, cell, 0), w->arms > 2 ? world_arm(w, cell, 1) : 1);
        const size_t k = pick(&state, world_share(w, cell, arm, 0), world_share(w, cell, arm, 1));
        unsigned form[3], answers = 0;
        const size_t forms = list_forms(w, arm, form);
        for (size_t j = 0; j < w->items; j++)
            answers |= (unsigned)(next_uniform(&state) < chance_of_one(w->items, j, k)) << j;
        write_answers(&p, w, row, form[row % forms], answers);
        describe(&p, w, row, cell, arm);
        people_column(&p, "truth")[row] = (double)k;
        draw_outcomes(&p, row, &state, cell, arm, k);
    }
    return p;
}

people people_select(const people *from, const size_t *origin, size_t rows) {
    people p = {.rows = rows};
    for (size_t j = 0; j < from->columns; j++) {
        double *values = people_column(&p, from->name[j]);
        for (size_t i = 0; i < rows; i++)
            values[i] = from->values[j][origin[i]];
    }
    return p;
}

lca_data *people_data(const people *p) {
    lca_data *data;
    assert_ok(lca_data_create(context(), (int64_t)p->rows, &data));
    for (size_t j = 0; j < p->columns; j++)
        assert_ok(lca_data_add_numbers(context(), data, p->name[j], p->values[j]));
    return data;
}

void people_free(people *p) {
    while (p->columns > 0)
        free(p->values[--p->columns]);
}

size_t fitted_class(const lca_result *result, size_t k) {
    lca_model *model;
    double answers[MOST_PEOPLE_COLUMNS], posterior[3];
    assert_ok(lca_result_model(context(), result, &model));
    const size_t items = (size_t)lca_model_items(model);
    for (size_t j = 0; j < items; j++)
        answers[j] = round(chance_of_one(items, j, k));
    assert_ok(lca_model_score_row(context(), model, answers, posterior));
    lca_model_free(model);
    return posterior[0] > 0.5 ? 0 : posterior[1] > 0.5 ? 1 : 2;
}

people people_shuffled(const people *from) {
    enum { STRIDE = 467 }; /* a prime */
    size_t *origin = test_calloc(from->rows, sizeof *origin);
    assert_true(from->rows % STRIDE != 0);
    for (size_t i = 0; i < from->rows; i++)
        origin[i] = i * STRIDE % from->rows;
    const people shuffled = people_select(from, origin, from->rows);
    test_free(origin);
    return shuffled;
}

people people_repeated(people *from, const char *frequency) {
    const double *copies = people_column(from, frequency);
    size_t rows = 0;
    for (size_t row = 0; row < from->rows; row++)
        rows += (size_t)copies[row];
    size_t *origin = test_calloc(rows, sizeof *origin);
    for (size_t row = 0, at = 0; row < from->rows; row++)
        for (size_t copy = 0; copy < (size_t)copies[row]; copy++)
            origin[at++] = row;
    const people repeated = people_select(from, origin, rows);
    test_free(origin);
    return repeated;
}
