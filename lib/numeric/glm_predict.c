/* What a fitted GLM says about the people of a panel. */
#include "numeric/glm_likelihood.h"

#include "numeric/distribution.h"
#include "numeric/extremes.h"
#include "numeric/vector.h"
#include <math.h>

static const double FADING = 1e-3, GONE = 1e-12;

double inverse_mills_ratio(double z, double below) {
    if (z > -30)
        return normal_density(z) / below;
    const double s = 1 / (z * z);
    return -z / (1 - s * (1 - s * (3 - 15 * s)));
}

void glm_predict(matrix coefficients, matrix x, matrix linear) {
    for (size_t c = 0; c < coefficients.rows; c++)
        PANEL_COMBINE(ROW(linear, c + 1), x, ROW(coefficients, c));
}

void multinomial_probabilities(matrix out, double *log_total) {
    double total[TILE_ROWS] = {0}, largest[TILE_ROWS] = {0};
    matrix_zero(matrix_rows(out, 0, 1));
    for (size_t c = 1; c < out.rows; c++)
        for (size_t i = 0; i < out.columns; i++)
            largest[i] = larger(AT(out, c, i), largest[i]);
    for (size_t c = 0; c < out.rows; c++) {
        add_scaled(ROW(out, c), -1, largest, out.columns);
        vector_exp(ROW(out, c), out.columns);
        add_scaled(total, 1, ROW(out, c), out.columns);
    }
    for (size_t c = 0; c < out.rows; c++)
        for (size_t i = 0; i < out.columns; i++)
            AT(out, c, i) /= total[i];
    if (log_total == NULL)
        return;
    vector_log(total, out.columns);
    vector_step(log_total, total, 1, largest, out.columns);
}

static void probit_probabilities(matrix out) {
    for (size_t i = 0; i < out.columns; i++) {
        const double linear = AT(out, 1, i), rarer = normal_below(-fabs(linear));
        AT(out, linear < 0, i) = rarer;
        AT(out, linear >= 0, i) = 1 - rarer;
    }
}

void glm_probabilities(const glm *model, matrix x, matrix out) {
    glm_predict(model->coefficients, x, out);
    if (model->link == LINK_PROBIT)
        probit_probabilities(out);
    else if (out.rows == 2)
        DISPATCH(logit_probabilities)(out);
    else
        multinomial_probabilities(out, NULL);
}

void glm_log_slopes(const glm *model, matrix x, matrix probability, const uint8_t *category,
                    matrix out) {
    if (model->link == LINK_PROBIT) {
        PANEL_COMBINE(out.at, x, model->coefficients.at);
        for (size_t i = 0; i < x.columns; i++) {
            const double sign = 2 * category[i] - 1;
            out.at[i] =
                sign * inverse_mills_ratio(sign * out.at[i], AT(probability, category[i], i));
        }
    } else if (out.rows == 1) {
        for (size_t i = 0; i < x.columns; i++)
            out.at[i] = (2 * category[i] - 1) * AT(probability, !category[i], i);
    } else {
        multinomial_slopes(probability, category, out);
    }
}

/* One less a probability is taken as the sum of the others, which is exact near certainty. */
void multinomial_slopes(matrix probability, const uint8_t *category, matrix out) {
    double others[TILE_ROWS] = {0};
    for (size_t c = 0; c < probability.rows; c++)
        for (size_t i = 0; i < probability.columns; i++)
            others[i] += (category[i] != (uint8_t)c) * AT(probability, c, i);
    for (size_t c = 1; c < probability.rows; c++)
        for (size_t i = 0; i < probability.columns; i++) {
            const double own = category[i] == (uint8_t)c;
            AT(out, c - 1, i) = own * others[i] - (1 - own) * AT(probability, c, i);
        }
}

/* A row on its way out still moves along the divergence; one long gone no longer steers the steps.
 */
bool glm_rules_out(const glm *model, matrix x, matrix probability, size_t i, size_t category) {
    if (!model->separated || AT(probability, category, i) > FADING)
        return false;
    if (AT(probability, category, i) < GONE)
        return true;
    double own = 0, largest = 0;
    for (size_t c = 1; c <= model->divergence.rows; c++) {
        double shift = 0;
        for (size_t j = 0; j < x.rows; j++)
            shift += AT(model->divergence, c - 1, j) * AT(x, j, i);
        own = c == category ? shift : own;
        largest = fmax(largest, shift);
    }
    return largest - own > VISIBLE_SHIFT;
}
