#include "propensity/impute.h"
#include "base/parallel.h"
#include "numeric/distribution.h"
#include "numeric/random.h"
#include "propensity/pool.h"
#include "support/check.h"
#include "support/csv.h"

enum { MOST = 6000, SETS = 5 };

static double x[MOST], z[MOST], y[MOST], class_two[MOST];
static int32_t stage[MOST];

static lca_status true_class(UNUSED lca_context *ctx, UNUSED const void *state,
                             const uint32_t *rows, matrix out) {
    for (size_t i = 0; i < out.rows; i++) {
        AT(out, i, 1) = class_two[rows[i]];
        AT(out, i, 0) = 1 - class_two[rows[i]];
    }
    return LCA_OK;
}

/* The mean of x is 0.5, and 30% are in stage III. Gaps depend on class, treatment and outcome, so
 * that the known values are far from both. */
static lca_data *population_sample(size_t rows, uint64_t seed) {
    random_stream r = random_open(seed, RANDOM_SIMULATION, 0);
    for (size_t i = 0; i < rows; i++) {
        class_two[i] = random_uniform(&r) < 0.5;
        z[i] = random_uniform(&r) < 0.5;
        stage[i] = (int32_t)random_category(
            &r, z[i] == 1 ? (double[]){.2, .3, .5} : (double[]){.6, .3, .1}, 3, 1);
        x[i] = class_two[i] + 0.5 * (stage[i] - 0.9) + random_normal(&r);
        y[i] = x[i] + 2 * random_normal(&r);
        if (random_uniform(&r) < 0.05 + 0.4 * class_two[i] + 0.25 * (y[i] > 1))
            x[i] = NAN;
        if (random_uniform(&r) < 0.05 + 0.55 * z[i])
            stage[i] = -1;
    }
    lca_data *data;
    assert_ok(lca_data_create(context(), (int64_t)rows, &data));
    assert_ok(lca_data_add_numbers(context(), data, "x", x));
    assert_ok(lca_data_add_numbers(context(), data, "z", z));
    assert_ok(lca_data_add_numbers(context(), data, "y", y));
    assert_ok(lca_data_add_categories(context(), data, "stage", stage,
                                      (const char *[]){"I", "II", "III"}, NULL, 3,
                                      LCA_LABELS_ORDERED));
    return data;
}

static const imputation_request everything = {.confounders = "x^2,stage",
                                              .treatment = "z",
                                              .outcome = "y",
                                              .classes = 2,
                                              .membership = true_class};

static lca_status prepare(arena *memory, const lca_data *data, const char *frequency,
                          imputation_request request, const imputation **out) {
    RELEASED lca_options *options = NULL;
    sample rows;
    assert_ok(lca_options_create(context(), &options));
    assert_ok(lca_options_set(context(), options, "frequency", frequency));
    assert_ok(sample_create(context(), memory, data, options, &rows));
    return imputation_prepare(context(), memory, &rows, request, out);
}

typedef struct analyses {
    const imputation *plan;
    uint64_t seed;
    double estimate[SETS][2], covariance[SETS][4];
} analyses;

/* The mean of x and the share in stage III. */
static lca_status analyse_set(lca_context *ctx, void *shared, size_t set, UNUSED size_t worker) {
    SCRATCH(memory);
    RELEASED lca_data *data = NULL;
    analyses *a = shared;
    numeric values;
    factor stages;
    TRY(imputation_draw(ctx, a->plan, a->seed, set, &data));
    TRY(numeric_read(ctx, &memory, (source){.data = data}, "x", "confounder", &values));
    TRY(factor_read(ctx, &memory, (source){.data = data}, "stage", "confounder", &stages));
    if (stages.has_missing || !stages.ranked)
        return FAIL(ctx, LCA_ERROR_DATA, "the stages have gaps, or lost their ranking");
    const double n = (double)data->rows;
    double mean = 0, square = 0, share = 0;
    for (size_t i = 0; i < data->rows; i++) {
        mean += numeric_at(&values, i) / n;
        square += numeric_at(&values, i) * numeric_at(&values, i) / n;
        share += (factor_level(&stages, i) == 2) / n;
    }
    a->estimate[set][0] = mean;
    a->estimate[set][1] = share;
    a->covariance[set][0] = (square - mean * mean) / (n - 1);
    a->covariance[set][3] = share * (1 - share) / (n - 1);
    return LCA_OK;
}

static pooled impute_and_pool(arena *memory, size_t rows, uint64_t seed, imputation_request request,
                              size_t threads) {
    RELEASED lca_data *data = population_sample(rows, seed);
    analyses a = {.seed = seed};
    matrix covariances[SETS];
    pooled out;
    assert_ok(prepare(memory, data, NULL, request, &a.plan));
    assert_ok(call_begin(context()));
    parallel_set_threads(context(), threads);
    assert_ok(call_end(context(), parallel_for(context(), NULL, SETS, analyse_set, &a)));
    for (size_t m = 0; m < SETS; m++)
        covariances[m] = matrix_of(a.covariance[m], 2, 2);
    assert_ok(pool_estimates(context(), memory, matrix_of((double *)a.estimate, SETS, 2),
                             covariances, (double)rows - 1, &out));
    return out;
}

TEST(recovers_the_population_only_with_what_the_gaps_depend_on) {
    SCRATCH(memory);
    const pooled full = impute_and_pool(&memory, MOST, 1, everything, 1);
    assert_near(full.estimate[0], 0.5, 0.06);
    assert_near(full.estimate[1], 0.3, 0.025);
    const pooled blind =
        impute_and_pool(&memory, MOST, 1, (imputation_request){.confounders = "x,stage"}, 1);
    assert_true(blind.estimate[0] < 0.35 && blind.estimate[1] < 0.26);
}

TEST(pooled_intervals_cover) {
    enum { SAMPLES = 200 };
    const double truth[] = {0.5, 0.3};
    double covered[2] = {0}, bias[2] = {0};
    for (uint64_t seed = 0; seed < SAMPLES; seed++) {
        SCRATCH(memory);
        const pooled p = impute_and_pool(&memory, 300, seed, everything, 1);
        for (size_t j = 0; j < 2; j++) {
            const double error = p.estimate[j] - truth[j];
            bias[j] += error / SAMPLES;
            covered[j] += student_two_sided(error / sqrt(AT(p.covariance, j, j)), p.df[j]) > 0.05;
        }
    }
    assert_near(covered[0] / SAMPLES, 0.95, 0.04);
    assert_near(covered[1] / SAMPLES, 0.95, 0.04);
    assert_near(bias[0], 0, 0.03);
    assert_near(bias[1], 0, 0.01);
}

TEST(threads_change_nothing) {
    SCRATCH(memory);
    const pooled one = impute_and_pool(&memory, 300, 7, everything, 1),
                 three = impute_and_pool(&memory, 300, 7, everything, 3);
    assert_memory_equal(one.estimate, three.estimate, 2 * sizeof(double));
    assert_true(AT(one.between, 0, 0) > 0);
}

/* The mean over many sets of what x becomes in the last row. */
static double mean_imputed(const char *csv) {
    enum { DRAWS = 1000 };
    SCRATCH(memory);
    RELEASED lca_data *data = data_from_csv(csv);
    const imputation *plan;
    double sum = 0;
    assert_ok(prepare(&memory, data, "f", (imputation_request){.confounders = "x,g"}, &plan));
    for (size_t set = 0; set < DRAWS; set++) {
        RELEASED lca_data *completed = NULL;
        numeric v;
        assert_ok(imputation_draw(context(), plan, 1, set, &completed));
        assert_ok(numeric_read(context(), &memory, (source){.data = completed}, "x", "", &v));
        assert_near(numeric_at(&v, 0), 0, 0);
        sum += numeric_at(&v, data->rows - 1);
    }
    return sum / DRAWS;
}

TEST(donors_count_by_frequency_and_ties_are_shared) {
    assert_near(mean_imputed("x,g,f\n0,a,70\n1,a,20\n2,a,10\n9,b,100\n5,a,0\n,a,1\n"), 0.4, 0.07);
    assert_near(mean_imputed("x,g,f\n0,a,80\n1,a,20\n0,b,10\n1,b,90\n,a,1\n"), 0.2, 0.04);
}

TEST(perfect_prediction_is_followed) {
    assert_near(mean_imputed("x,g,f\n0,a,100\n1,b,100\n,a,1\n"), 0, 0.01);
    assert_near(mean_imputed("x,g,f\n0,a,100\n1,b,100\n,b,1\n"), 1, 0.01);
    assert_near(mean_imputed("x,g,f\n0,a,100\n0,b,100\n,b,1\n"), 0, 0);
}

static lca_status prepare_csv(const char *csv) {
    SCRATCH(memory);
    RELEASED lca_data *data = data_from_csv(csv);
    const imputation *plan;
    return prepare(&memory, data, "f", (imputation_request){.confounders = "x,g"}, &plan);
}

TEST(too_little_to_go_on_is_refused) {
    assert_fails(prepare_csv("x,g,f\n,a,5\n,b,5\n"), LCA_ERROR_DATA, "'x' is missing in every row");
    assert_fails(prepare_csv("x,g,f\n1,a,1\n,b,50\n"), LCA_ERROR_DATA, "too few");
    assert_fails(prepare_csv("x,g,f\n1,a,0.5\n,b,0.5\n"), LCA_ERROR_DATA, "count people");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_the_population_only_with_what_the_gaps_depend_on),
        cmocka_unit_test(pooled_intervals_cover),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(donors_count_by_frequency_and_ties_are_shared),
        cmocka_unit_test(perfect_prediction_is_followed),
        cmocka_unit_test(too_little_to_go_on_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
