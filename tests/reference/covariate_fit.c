/* The one-step model with covariates, against poLCA. */
#include "support/csv.h"
#include "support/stepwise.h"

/* poLCA(cbind(lieexam, liepaper, fraud, copyexam) ~ gpa, nclass = 2, tol = 1e-13). Its standard
 * errors come from the outer product of the scores, so these are from the sandwich of numDeriv's
 * hessian and jacobian at its maximum. A share's influence also has that of the person's gpa. */
TEST(cheating_on_grades) {
    lca_data *data = load_reference("cheating.csv");
    const double small_sample = sqrt(315.0 / 313);
    for (int seed = 1; seed <= 3; seed++) {
        lca_result *r =
            run_call(data, "fit items lieexam:copyexam classes 2 covariates gpa seed %d", seed);
        assert_column(r, "fit", "n", 0, 315);
        assert_column(r, "fit", "loglik", 1e-5, -429.638384);
        assert_column(r, "fit", "bic", 1e-5, 916.802495);
        assert_column(r, "shares", "share", 1e-5, 0.821894, 0.178106);
        assert_column(r, "shares", "se", 1e-5, 0.054385 * small_sample, 0.054385 * small_sample);
        assert_column(r, "coefficients", "estimate", 1e-4, 0.113424, -0.842485);
        assert_column(r, "coefficients", "se", 1e-4, 0.572280 * small_sample,
                      0.263953 * small_sample);
        assert_column(r, "profiles", "probability", 1e-5, 0.990257, 0.438934, 0.009743, 0.561066,
                      0.964659, 0.485763, 0.035341, 0.514237);
        assert_column(r, "profiles", "se", 1e-4, 0.012194, 0.161080, 0.012194, 0.161080, 0.018433,
                      0.127844);
        lca_result_free(r);
    }
    lca_data_free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cheating_on_grades)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
