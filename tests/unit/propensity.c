/* What the later steps take from the weights: derivatives, refits, pairs and balance by class. */
#include "base/result.h"
#include "numeric/random.h"
#include "propensity/details.h"
#include "propensity/weights.h"
#include "support/csv.h"
#include "support/weights.h"

enum { ROWS = 600, MOST = 8 };

/* The number `rare` is 1 for three controls and nobody else; row 6 has no treatment. */
static lca_data *cohort(uint64_t seed) {
    enum { X, G, RARE, TWO, THREE, W, COLUMNS };
    const char *const names[COLUMNS] = {"x", "g", "rare", "two", "three", "w"};
    double value[COLUMNS][ROWS];
    random_stream stream = random_open(seed, RANDOM_SIMULATION, 0);
    for (size_t i = 0; i < ROWS; i++) {
        value[X][i] = random_normal(&stream);
        value[G][i] = (double)random_below(&stream, 4);
        const double need = 0.6 * value[X][i] + 0.3 * value[G][i] + random_normal(&stream);
        value[RARE][i] = i < 3;
        value[TWO][i] = i >= 3 && need > 0.6;
        value[THREE][i] = (need > 0) + (need > 1);
        value[W][i] = 0.5 + random_uniform(&stream);
    }
    value[TWO][5] = value[THREE][5] = NAN;
    lca_data *data;
    assert_ok(lca_data_create(context(), ROWS, &data));
    for (size_t c = 0; c < COLUMNS; c++)
        assert_ok(lca_data_add_numbers(context(), data, names[c], value[c]));
    return data;
}

static const uint32_t *every_row(void) {
    static uint32_t rows[ROWS];
    for (uint32_t i = 0; i < ROWS; i++)
        rows[i] = i;
    return rows;
}

static propensity refit_with(arena *memory, const propensity *p, size_t row, double extra) {
    sample changed;
    propensity refit;
    assert_ok(sample_copy(context(), memory, &p->fitted, &changed));
    changed.weight[row] += extra;
    changed.sampled = false;
    assert_ok(propensity_refit(context(), memory, p, &changed, &refit));
    return refit;
}

/* More weight on row j moves the log weight of row i by slope(i)' inverse_information score(j). */
static void check_influence(lca_weights *weights) {
    const propensity *p = &weights->fit;
    const size_t count = p->parameters;
    const double step = 1e-2;
    static double score[ROWS * MOST], slope[ROWS * MOST];
    assert_in_range(count, 1, MOST);
    assert_ok(propensity_derivatives(context(), p, every_row(), matrix_of(score, ROWS, count),
                                     matrix_of(slope, ROWS, count)));
    assert_true(score[5 * count] == 0 && slope[5 * count] == 0);
    for (size_t j = 1; j < ROWS; j += 97) {
        SCRATCH(memory);
        const propensity up = refit_with(&memory, p, j, step),
                         down = refit_with(&memory, p, j, -step);
        double shift[MOST];
        for (size_t k = 0; k < count; k++)
            shift[k] = dot(ROW(p->inverse_information, k), score + j * count, count);
        for (size_t i = 0; i < ROWS; i++) {
            const double moved = (up.weight[i] - down.weight[i]) / (2 * step);
            if (weight_is_capped(p, i) || p->rows.weight[i] == 0)
                assert_true(dot(slope + i * count, slope + i * count, count) == 0);
            else
                assert_near(p->weight[i] * dot(slope + i * count, shift, count), moved,
                            1e-6 + 1e-5 * fabs(moved));
        }
    }
    lca_weights_free(weights);
}

TEST(derivatives_agree_with_refitting) {
    lca_data *data = cohort(1);
    const char *const estimands[] = {"ate", "overlap", "att"};
    for (size_t e = 0; e < COUNT(estimands); e++) {
        const char *target = estimands[e];
        check_influence(
            weights_of(data, "two", "x^2,g", SETTINGS("estimand", target, "weights", "w")));
        check_influence(
            weights_of(data, "two", "x,g", SETTINGS("estimand", target, "link", "probit")));
        check_influence(
            weights_of(data, "two", "x,g", SETTINGS("estimand", target, "truncate", "0.9")));
        check_influence(
            weights_of(data, "two", "x,g,rare", SETTINGS("estimand", target, "trim", "0.1")));
        if (e < 2)
            check_influence(weights_of(data, "three", "x*g", SETTINGS("estimand", target)));
        if (e > 0)
            check_influence(weights_of(data, "two", "x,rare", SETTINGS("estimand", target)));
    }
    lca_data_free(data);
}

TEST(a_resample_may_lose_a_level_or_half_of_one) {
    SCRATCH(memory);
    lca_data *data = data_from_csv("z,g,n\n0,a,1\n1,a,1\n0,b,30\n1,b,10\n0,c,20\n1,c,40\n");
    lca_weights *weights = weights_of(data, "z", "g", SETTINGS("frequency", "n"));
    const propensity one_sided = refit_with(&memory, &weights->fit, 0, -1);
    const propensity vanished = refit_with(&memory, &one_sided, 1, -1);
    assert_near(one_sided.weight[1], 1, 1e-8);
    assert_near(one_sided.weight[3], 4, 1e-8);
    assert_near(vanished.weight[3], 4, 1e-8);
    assert_near(vanished.weight[5], 1.5, 1e-8);
    lca_weights_free(weights);
    lca_data_free(data);
}

/* The definition, in quadratic time. */
static size_t nearest_free(const propensity *p, const double *score, const bool *taken,
                           size_t treated, double caliper) {
    size_t best = ROWS;
    for (size_t i = 0; i < ROWS; i++) {
        const double gap =
            log(score[2 * i + 1] / score[2 * i] * score[2 * treated] / score[2 * treated + 1]);
        if (taken[i] || factor_level(&p->arms, i) != 0 || fabs(gap) > caliper)
            continue;
        if (best == ROWS || fabs(score[2 * i + 1] - score[2 * treated + 1]) <
                                fabs(score[2 * best + 1] - score[2 * treated + 1]))
            best = i;
    }
    return best;
}

static double logit_sd(const double *score) {
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < ROWS; i++) {
        const double logit = log(score[2 * i + 1] / score[2 * i]);
        if (isnan(logit))
            continue;
        count++;
        sum += logit;
        squares += logit * logit;
    }
    return sqrt((squares - sum * sum / count) / (count - 1));
}

/* NaN where there are none. */
static void find_scores(const propensity *p, double score[2 * ROWS]) {
    SCRATCH(memory);
    score_tile tile;
    for (size_t i = 0; i < 2 * ROWS; i++)
        score[i] = NAN;
    assert_ok(score_tile_create(context(), &memory, p, ROWS, &tile));
    for (size_t next = 0; score_tile_next(p, &next, ROWS, &tile);)
        for (size_t i = 0; i < 2 * tile.count; i++)
            score[2 * (size_t)tile.rows[i / 2] + i % 2] = AT(tile.score, i % 2, i / 2);
}

static void check_pairs(lca_weights *weights, double deviations) {
    const propensity *p = &weights->fit;
    double score[2 * ROWS];
    bool taken[ROWS] = {0};
    find_scores(p, score);
    for (int32_t pairs = 0;;) {
        size_t treated = ROWS;
        for (size_t i = 0; i < ROWS; i++)
            if (!taken[i] && factor_level(&p->arms, i) == 1 &&
                (treated == ROWS || score[2 * i + 1] > score[2 * treated + 1]))
                treated = i;
        if (treated == ROWS)
            break;
        taken[treated] = true;
        const size_t control = nearest_free(p, score, taken, treated, deviations * logit_sd(score));
        assert_int_equal(p->pair[treated], control < ROWS ? pairs : -1);
        if (control < ROWS) {
            taken[control] = true;
            assert_int_equal(p->pair[control], pairs++);
        }
    }
    for (size_t i = 0; i < ROWS; i++)
        assert_true(p->weight[i] == (p->pair[i] >= 0));
    lca_weights_free(weights);
}

TEST(matching_follows_its_definition) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        lca_data *data = cohort(seed);
        const char *terms = seed % 2 ? "x,g" : "g", *control = seed % 3 ? "0" : "1";
        check_pairs(weights_of(data, "two", terms, SETTINGS("match", "true", "control", control)),
                    0.2);
        check_pairs(weights_of(data, "two", terms,
                               SETTINGS("match", "true", "control", control, "caliper", "0")),
                    INFINITY);
        lca_data_free(data);
    }
}

/* The sum over pairs of the product of their row numbers, from the match.matrix of MatchIt 4.7.2:
 * matchit(qsmk ~ sex + age + wt71 + ht), then with caliper = c(lp = 0.01) on the linear predictor.
 */
TEST(matching_agrees_with_matchit) {
    const struct {
        const char *caliper;
        double pairs, products;
    } cases[] = {
        {"0", 428, 278337512},
        {"0.01", 401, 260860511},
    };
    lca_data *data = load_reference("nhefs.csv");
    for (size_t c = 0; c < COUNT(cases); c++) {
        lca_weights *weights = weights_of(data, "qsmk", "sex,age,wt71,ht",
                                          SETTINGS("match", "true", "caliper", cases[c].caliper));
        const propensity *p = &weights->fit;
        double row_of[2][ROWS] = {{0}};
        assert_near((double)p->pairs, cases[c].pairs, 0);
        for (size_t i = 0; i < p->rows.rows; i++)
            if (p->pair[i] >= 0)
                row_of[factor_level(&p->arms, i)][p->pair[i]] = (double)i + 1;
        assert_near(dot(row_of[0], row_of[1], ROWS), cases[c].products, 0);
        lca_weights_free(weights);
    }
    lca_data_free(data);
}

static lca_status fill_membership(UNUSED lca_context *ctx, const void *state, const uint32_t *rows,
                                  matrix out) {
    for (size_t i = 0; i < out.rows; i++) {
        AT(out, i, 0) = ((const double *)state)[rows[i]];
        AT(out, i, 1) = 1 - AT(out, i, 0);
    }
    return LCA_OK;
}

TEST(balance_within_a_class_weights_by_membership) {
    const double first_class[] = {0.5, 1, 0.25, 0.5};
    lca_data *data = data_from_csv("z,g,n\n0,a,30\n1,a,10\n0,b,20\n1,b,40\n");
    lca_weights *weights = weights_of(data, "z", "g", SETTINGS("frequency", "n"));
    assert_ok(propensity_report_by_class(context(), &weights->fit, 2, fill_membership, first_class,
                                         weights->result));
    assert_near(weights_cell(weights, "class_balance", "mean_control", 0), 15.0 / 20, 1e-12);
    assert_near(weights_cell(weights, "class_balance", "weighted_mean_treated", 0), 40.0 / 70,
                1e-9);
    assert_near(weights_cell(weights, "class_balance", "class", 3), 2, 0);
    assert_near(weights_cell(weights, "class_balance", "weighted_mean_control", 3), 45.0 / 65,
                1e-9);
    lca_weights_free(weights);
    lca_data_free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derivatives_agree_with_refitting),
        cmocka_unit_test(a_resample_may_lose_a_level_or_half_of_one),
        cmocka_unit_test(matching_follows_its_definition),
        cmocka_unit_test(matching_agrees_with_matchit),
        cmocka_unit_test(balance_within_a_class_weights_by_membership),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
