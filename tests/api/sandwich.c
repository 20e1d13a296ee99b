/* The full sandwich against the infinitesimal jackknife: the sum of the squared derivatives of the
 * estimates by each unit's frequency, taken numerically through the whole analysis. */
#include "support/stepwise.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ESTIMATES = 160 };

/* Who counts for a unit: `unit` numbers the rows, -1 being nobody. */
typedef struct units {
    const double *unit;
    size_t count;
    double copies; /* of each unit: so many that the small-sample correction vanishes */
} units;

typedef struct listed {
    size_t count;
    double estimate[MOST_ESTIMATES], se[MOST_ESTIMATES];
} listed;

static listed list_estimates(lca_result *r) {
    static const char *const columns[][3] = {{"comparison", "estimate", "se"},
                                             {"comparison", "effect", "effect_se"},
                                             {"coefficients", "estimate", "se"},
                                             {"interaction", "estimate", "se"}};
    listed l = {0};
    for (size_t i = 0; i < COUNT(columns); i++)
        for (size_t row = 0; row < rows_of(r, columns[i][0]); row++) {
            assert_true(l.count < MOST_ESTIMATES);
            l.estimate[l.count] = cell_of(r, columns[i][0], columns[i][1], row);
            l.se[l.count] = cell_of(r, columns[i][0], columns[i][2], row);
            l.count += !isnan(l.estimate[l.count]);
        }
    assert_false(has_diagnostic(r, "method-failed", ""));
    lca_result_free(r);
    return l;
}

#define COMPARED "starts 4 frequency f tables comparison,tests"

static void check_against_derivatives(people *p, units u, const listed *given, const char *call) {
    const double step = 0.01;
    double *f = people_column(p, "f"), variance[MOST_ESTIMATES] = {0};
    for (size_t g = 0; g < u.count; g++) {
        for (size_t row = 0; row < p->rows; row++)
            f[row] *= u.unit[row] == (double)g ? 1 + step : 1;
        const listed moved = list_estimates(run_people(p, "%s " COMPARED " variance fixed", call));
        for (size_t row = 0; row < p->rows; row++)
            f[row] /= u.unit[row] == (double)g ? 1 + step : 1;
        assert_int_equal(moved.count, given->count);
        for (size_t j = 0; j < given->count; j++)
            variance[j] += pow((moved.estimate[j] - given->estimate[j]) / step, 2) / u.copies;
    }
    assert_true(given->count > 0);
    for (size_t j = 0; j < given->count; j++)
        if (!(fabs(given->se[j] / sqrt(variance[j]) - 1) < 0.005))
            fail_msg("%s: estimate %zu of %zu has the error %g, not %g", call, j, given->count,
                     given->se[j], sqrt(variance[j]));
}

/* The rows but a few stand for very many people of very small sampling weight. They shape the
 * estimates as ever, but add no variance, so a few derivatives give all of it. */
static void check_probes(people *p, const char *call) {
    enum { PROBES = 5 };
    double *unit = people_column(p, "unit"), *f = people_column(p, "f"), *w = people_column(p, "w");
    char weighted[512];
    for (size_t row = 0; row < p->rows; row++) {
        unit[row] = row < PROBES ? (double)row : -1;
        f[row] = row < PROBES ? 100 : 1e12;
        w[row] = (1 + (double)(row % 3) / 2) / f[row];
    }
    (void)snprintf(weighted, sizeof weighted, "%s weights w", call);
    const listed given = list_estimates(run_people(p, "%s " COMPARED " variance full", weighted));
    check_against_derivatives(p, (units){unit, PROBES, 100}, &given, weighted);
}

static void check_calls(people p, const char *const *calls) {
    for (; *calls != NULL; calls++)
        check_probes(&p, *calls);
    people_free(&p);
}

TEST(effects_on_classes) {
    const world w = clouth_world(1);
    check_calls(people_draw(&w, 1500, 1),
                SETTINGS(CLOUTH_EFFECT "method all", CLOUTH_EFFECT "method all assignment modal",
                         CLOUTH_EFFECT "method all estimand att link probit",
                         CLOUTH_EFFECT "method all estimand overlap covariates x",
                         CLOUTH_EFFECT "method ml,doubly-robust scores e",
                         CLOUTH_EFFECT "method ml,regression stabilize true trim 0.1",
                         CLOUTH_EFFECT "method ml,two-step confounders - covariates c2"));
}

TEST(three_arms) {
    world w = clouth_world(1);
    w.arms = 3;
    check_calls(people_draw(&w, 2500, 2),
                SETTINGS(CLOUTH_EFFECT "method all", CLOUTH_EFFECT "method all estimand overlap",
                         CLOUTH_OUTCOME "event method ml,bch"));
}

/* Rows that a later step leaves out still bear on the earlier ones. */
static people with_gaps(people p, const char *column) {
    for (size_t row = 1; row < p.rows; row += 13)
        people_column(&p, column)[row] = NAN;
    return p;
}

TEST(regressions_of_classes) {
    const world w = clouth_world(1);
    check_calls(with_gaps(people_draw(&w, 1500, 3), "x"),
                SETTINGS("regress " CLOUTH_MODEL "covariates c2,x method all",
                         "regress " CLOUTH_MODEL "covariates z,x method bch,ml assignment modal",
                         CLOUTH_EFFECT "confounders c2,x missing-confounders drop method all"));
}

TEST(outcomes_of_each_family) {
    const world w = clouth_world(0);
    check_calls(with_gaps(people_draw(&w, 1500, 4), "event"),
                SETTINGS(CLOUTH_OUTCOME "event method all", CLOUTH_OUTCOME "score method all",
                         CLOUTH_OUTCOME "visits family count method all estimand att",
                         CLOUTH_OUTCOME "grade family nominal method ml,bch,two-step,one-step",
                         CLOUTH_OUTCOME "event method all treatment - confounders -"));
}

TEST(adjusted_outcomes) {
    const world w = clouth_world(0);
    check_calls(with_gaps(people_draw(&w, 1500, 4), "event"),
                SETTINGS(CLOUTH_OUTCOME "event covariates x,c1 method all estimand overlap",
                         CLOUTH_OUTCOME "score covariates x method all estimand att",
                         CLOUTH_OUTCOME "visits family count covariates x method all",
                         CLOUTH_OUTCOME "grade family nominal covariates x method ml,bch"));
}

TEST(arms_with_their_own_gaps) {
    world w = clouth_world(1);
    w.items = 12;
    w.treated_skip = true;
    check_calls(with_gaps(people_draw(&w, 1500, 5), "z"),
                SETTINGS(CLOUTH_EFFECT "items y1:y12 method two-step,bch,ml,doubly-robust",
                         CLOUTH_OUTCOME "score items y1:y12"));
}

TEST(ordinal_and_continuous_items) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 1500, 6);
    for (size_t row = 0; row < p.rows; row++) {
        const double k = people_column(&p, "truth")[row];
        people_column(&p, "x")[row] += k;
        people_column(&p, "grade")[row] += k == 1;
    }
    check_calls(p, SETTINGS(CLOUTH_EFFECT "items y1:y6,x,grade continuous x ordinal grade method "
                                          "ml,bch,two-step,one-step"));
}

/* A continuous item parts the three classes into two sets so far apart that each row rules out half
 * of the six. Past four classes the row loops pass over those. */
TEST(six_classes_of_which_each_row_rules_out_some) {
    const world w = clouth_world(1);
    people p = people_draw(&w, 2000, 9);
    for (size_t row = 0; row < p.rows; row++)
        people_column(&p, "x")[row] += row % 5 < 2 ? 15 : 0;
#define SIX_CLASSES " items y1:y6,x continuous x classes 6 "
    check_calls(p, SETTINGS(CLOUTH_EFFECT SIX_CLASSES "method ml,bch,two-step,doubly-robust",
                            CLOUTH_OUTCOME "score" SIX_CLASSES
                                           "covariates c2 method ml,bch assignment modal"));
}

/* Everyone at a rare level gives class 1's answers, so the other classes have negative weight there
 * and the logit has no solution. The first probes are among them. */
TEST(linear_shares_in_place_of_a_logit) {
    const world w = clouth_world(1);
    const char *const call = CLOUTH_EFFECT "confounders c1,c2,rare method doubly-robust,ml";
    people p = people_draw(&w, 1500, 8);
    for (size_t row = 2; row < 30; row++) {
        people_column(&p, "rare")[row] = 1;
        for (size_t j = 0; j < 6; j++)
            p.values[j][row] = 1;
    }
    lca_result *r = run_people(&p, "%s", call);
    assert_true(has_diagnostic(r, "linear-shares", "doubly-robust"));
    lca_result_free(r);
    check_calls(p, SETTINGS(call));
}

/* The sample is cut into groups, and then repeated. Each copy of a group is a cluster. */
TEST(clusters) {
    enum { ROWS = 600, GROUPS = 8, COPIES = 150, ALL = ROWS * COPIES };
    const world w = clouth_world(1);
    const char *const call = CLOUTH_EFFECT "method ml,two-step,regression";
    people p = people_draw(&w, ROWS, 7);
    size_t *origin = malloc(ALL * sizeof *origin);
    for (size_t row = 0; row < ALL; row++) {
        origin[row] = row % ROWS;
        people_column(&p, "unit")[row % ROWS] = (double)(row % GROUPS);
        people_column(&p, "f")[row % ROWS] = 1 + (row % 3 == 0);
    }
    people repeated = people_select(&p, origin, ALL);
    double *site = people_column(&repeated, "site");
    for (size_t row = 0; row < ALL; row++) {
        const size_t cluster = row / ROWS * GROUPS + row % GROUPS;
        site[row] = (double)cluster;
    }
    const listed given = list_estimates(run_people(&repeated, "%s cluster site " COMPARED, call));
    check_against_derivatives(&p, (units){people_column(&p, "unit"), GROUPS, COPIES}, &given, call);
    free(origin);
    people_free(&p);
    people_free(&repeated);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(effects_on_classes),
        cmocka_unit_test(three_arms),
        cmocka_unit_test(regressions_of_classes),
        cmocka_unit_test(outcomes_of_each_family),
        cmocka_unit_test(adjusted_outcomes),
        cmocka_unit_test(arms_with_their_own_gaps),
        cmocka_unit_test(ordinal_and_continuous_items),
        cmocka_unit_test(six_classes_of_which_each_row_rules_out_some),
        cmocka_unit_test(linear_shares_in_place_of_a_logit),
        cmocka_unit_test(clusters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
