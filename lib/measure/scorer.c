#include "measure/scorer.h"

#include "base/limits.h"
#include "measure/item_codes.h"
#include "numeric/vector.h"
#include <string.h>

struct scorer {
    double *log_share;
    /* Per item: a row of log probabilities for each level; or the log of the density at the mean,
     * then minus half the precision. */
    matrix *logs;
};

lca_status scorer_create(lca_context *ctx, arena *memory, const lca_model *model,
                         struct scorer **out) {
    struct scorer *s = NULL;
    ALLOCATE(ctx, memory, s, 1);
    ALLOCATE(ctx, memory, s->log_share, model->classes);
    ALLOCATE(ctx, memory, s->logs, model->items);
    for (size_t k = 0; k < model->classes; k++)
        s->log_share[k] = log(fmax(model->share[k], SMALLEST_PROBABILITY));
    for (size_t j = 0; j < model->items; j++) {
        matrix *logs = &s->logs[j];
        if (model->item[j].kind == ITEM_CONTINUOUS) {
            TRY(matrix_create(ctx, memory, 2, model->classes, logs));
            for (size_t k = 0; k < model->classes; k++) {
                AT(*logs, 0, k) = -0.5 * log(model_variances(model, j)[k]);
                AT(*logs, 1, k) = -0.5 / model_variances(model, j)[k];
            }
            continue;
        }
        TRY(matrix_clone(ctx, memory, model->probability[j], logs));
        for (size_t i = 0; i < logs->rows * logs->columns; i++)
            logs->at[i] = logs->at[i] > SMALLEST_PROBABILITY ? logs->at[i] : SMALLEST_PROBABILITY;
        vector_log(logs->at, logs->rows * logs->columns);
    }
    *out = s;
    return LCA_OK;
}

static int level_of_value(const item *it, double value) {
    int level = -1;
    for (size_t r = 0; r < it->levels; r++)
        level = it->value[r] == value ? (int)r : level;
    return level;
}

int item_find_level(const item *it, const char *label) {
    for (size_t r = 0; r < it->levels; r++)
        if (spelling_same(it->label[r], label))
            return (int)r;
    return -1;
}

lca_status item_match_levels(lca_context *ctx, const item *it, const factor *f, int *level) {
    int by_value[MOST_LEVELS];
    bool some_label = false, some_value = false, disputed = false;
    for (size_t r = 0; r < f->levels; r++) {
        double number = NAN; /* a word elsewhere in the column must not hide it */
        (void)text_to_number(f->label[r], &number);
        const double value = f->value != NULL ? f->value[r] : number;
        level[r] = item_find_level(it, f->label[r]);
        by_value[r] = it->numeric ? level_of_value(it, value) : -1;
        some_label |= level[r] >= 0 && (by_value[r] < 0 || value != number);
        some_value |= level[r] < 0 && by_value[r] >= 0;
        disputed |= value == number && level[r] >= 0 && by_value[r] >= 0 && level[r] != by_value[r];
    }
    if (disputed && some_label == some_value)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "the numbers in item '%s' could be the model's labels or the values behind "
                    "them; give the column with its value labels",
                    it->name);
    for (size_t r = 0; r < f->levels; r++)
        if (level[r] < 0 || (disputed && some_value))
            level[r] = by_value[r];
    return LCA_OK;
}

static lca_status encode(lca_context *ctx, const lca_model *model, int32_t index,
                         const char *answer, double *value) {
    REQUIRE(ctx, model);
    REQUIRE(ctx, value);
    *value = NAN;
    if (index < 0 || (size_t)index >= model->items)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "the model has no item %d; it has %zu, counted from 0",
                    index, model->items);
    if (text_is_missing(answer))
        return LCA_OK;
    const item *it = &model->item[index];
    double number = NAN;
    const bool is_number = text_to_number(answer, &number);
    if (item_has_code(it, number))
        return LCA_OK;
    int level = item_find_level(it, answer);
    if (level < 0 && it->numeric)
        level = level_of_value(it, number);
    if (it->kind == ITEM_CONTINUOUS ? !is_number : level < 0)
        return FAIL(ctx, LCA_ERROR_DATA, "the model does not know the answer '%.40s' to item '%s'",
                    answer, it->name);
    *value = it->kind == ITEM_CONTINUOUS ? number : it->value[level];
    return LCA_OK;
}

lca_status lca_model_encode(lca_context *ctx, const lca_model *model, int32_t index,
                            const char *answer, double *value) {
    TRY(call_begin(ctx));
    return call_end(ctx, encode(ctx, model, index, answer, value));
}

static lca_status add_answer(lca_context *ctx, const lca_model *model, size_t j, double answer,
                             double *restrict log_joint) {
    const item *it = &model->item[j];
    const matrix logs = model->scorer->logs[j];
    if (it->kind == ITEM_CONTINUOUS) {
        if (fabs(answer) > 1e100)
            return FAIL(ctx, LCA_ERROR_DATA, "the answer to item '%s' is too large", it->name);
        for (size_t k = 0; k < model->classes; k++) {
            const double deviation = answer - model_means(model, j)[k];
            log_joint[k] += AT(logs, 0, k) + AT(logs, 1, k) * deviation * deviation;
        }
        return LCA_OK;
    }
    const int level = level_of_value(it, answer);
    if (level < 0)
        return FAIL(ctx, LCA_ERROR_DATA, "the model does not know the answer %g to item '%s'",
                    answer, it->name);
    for (size_t k = 0; k < model->classes; k++)
        log_joint[k] += AT(logs, (size_t)level, k);
    return LCA_OK;
}

static lca_status score_row(lca_context *ctx, const lca_model *model, const double *answers,
                            double *posterior) {
    REQUIRE(ctx, model);
    REQUIRE(ctx, answers);
    REQUIRE(ctx, posterior);
    double joint[MOST_CLASSES], top = -INFINITY, total = 0;
    size_t answered = 0;
    memcpy(joint, model->scorer->log_share, model->classes * sizeof *joint);
    for (size_t j = 0; j < model->items; j++) {
        if (isnan(answers[j]) || item_has_code(&model->item[j], answers[j]))
            continue;
        TRY(add_answer(ctx, model, j, answers[j], joint));
        answered++;
    }
    if (answered == 0)
        return FAIL(ctx, LCA_ERROR_DATA, "no item is answered");
    for (size_t k = 0; k < model->classes; k++)
        top = joint[k] > top ? joint[k] : top;
    if (!isfinite(top))
        return FAIL(ctx, LCA_ERROR_NUMERIC, "the answers are too far from every class");
    for (size_t k = 0; k < model->classes; k++)
        joint[k] -= top;
    vector_exp(joint, model->classes);
    for (size_t k = 0; k < model->classes; k++)
        total += joint[k];
    for (size_t k = 0; k < model->classes; k++)
        posterior[k] = joint[k] / total;
    return LCA_OK;
}

lca_status lca_model_score_row(lca_context *ctx, const lca_model *model, const double *answers,
                               double *posterior) {
    TRY(call_begin(ctx));
    return call_end(ctx, score_row(ctx, model, answers, posterior));
}
