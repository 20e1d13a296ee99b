/* Rows that could only have been in some of the arms: when they matter, and what to tell the user.
 */
#include "propensity/details.h"

#include <string.h>

/* A "(missing)" category that some arm lacks is put down to chance if it holds this few people, or
 * if allotting them to the arms at random would do the same this often. */
static const double FEW_PEOPLE = 5, BY_CHANCE = 1e-3;

enum { MOST_NAMED = 5 };

typedef struct gaps {
    double people[MOST_ARMS]; /* who lack this confounder and could not have been in that arm */
    bool by_chance, kept;
} gaps;

typedef struct judgement {
    const propensity *p;
    uint8_t *ruled_out; /* per row: an arm that it could not have been in, or NO_LEVEL */
    gaps *gaps;         /* per confounder */
    double harmed;      /* people whom the estimand needs in an arm that lacks their like */
    double separated, kept_by_chance;
    size_t lacking_arm;
} judgement;

bool coefficient_diverges(const glm *model, size_t logit, size_t index) {
    if (!model->separated)
        return false;
    double largest = 0;
    for (size_t j = 0; j < model->divergence.rows * model->divergence.columns; j++)
        largest = fmax(largest, fabs(model->divergence.at[j]));
    return fabs(AT(model->divergence, logit, index)) > 1e-5 * largest;
}

/* A number is either present, level 0, or missing. */
static uint8_t level_at(const predictor *x, size_t row) {
    if (x->categorical)
        return factor_level(&x->levels, row);
    return isnan(numeric_at(&x->values, row)) ? NO_LEVEL : 0;
}

/* Whether the estimand's population holds a separated row. */
static bool needs_counterpart(const propensity *p, size_t row) {
    const propensity_plan *plan = &p->details->plan;
    if (plan->trim > 0 || p->target == ESTIMAND_OVERLAP || (plan->match && plan->caliper > 0))
        return false;
    return p->target == ESTIMAND_ATE || factor_level(&p->arms, row) != 0;
}

static void count_gaps(judgement *j, size_t row, size_t lacking_arm) {
    const design *d = &j->p->confounders;
    const double people = sample_frequency(&j->p->fitted, row);
    j->separated += people;
    for (size_t k = 0; k < d->predictors; k++)
        if (level_at(&d->predictor[k], row) == NO_LEVEL)
            j->gaps[k].people[lacking_arm] += people;
}

static void count_harm(judgement *j, size_t row, size_t lacking_arm) {
    const design *d = &j->p->confounders;
    const double people = sample_frequency(&j->p->fitted, row);
    if (!needs_counterpart(j->p, row))
        return;
    bool excused = false;
    for (size_t k = 0; k < d->predictors; k++)
        if (j->gaps[k].by_chance && level_at(&d->predictor[k], row) == NO_LEVEL)
            excused = j->gaps[k].kept = true;
    *(excused ? &j->kept_by_chance : &j->harmed) += people;
    if (!excused)
        j->lacking_arm = lacking_arm;
}

static lca_status mark_separated(lca_context *ctx, void *shared, size_t first, size_t end,
                                 double *sums) {
    (void)sums;
    const judgement *j = shared;
    SCRATCH(scratch);
    score_tile tile;
    TRY(score_tile_create(ctx, &scratch, j->p, end - first, &tile));
    memset(j->ruled_out + first, NO_LEVEL, end - first);
    while (score_tile_next(j->p, &first, end, &tile))
        for (size_t i = 0; i < tile.count; i++)
            j->ruled_out[tile.rows[i]] = (uint8_t)score_tile_arm_ruled_out(j->p, &tile, i);
    return checkpoint(ctx);
}

static void each_separated_row(judgement *j,
                               void (*visit)(judgement *, size_t row, size_t lacking_arm)) {
    for (size_t row = 0; row < j->p->fitted.rows; row++)
        if (j->ruled_out[row] != NO_LEVEL)
            visit(j, row, j->ruled_out[row]);
}

static lca_status judge_gaps(lca_context *ctx, judgement *j) {
    const propensity *p = j->p;
    double total[MOST_ARMS];
    TRY(arm_totals(ctx, &p->arms, &p->fitted, total));
    for (size_t k = 0; k < p->confounders.predictors; k++) {
        double people = 0, log_chance = 0;
        for (size_t arm = 0; arm < p->arms.levels; arm++) {
            people += j->gaps[k].people[arm];
            log_chance += j->gaps[k].people[arm] * log1p(-total[arm] / p->fitted.size);
        }
        /* Fractional frequencies make "few" meaningless unless they are a minority too. */
        j->gaps[k].by_chance =
            (people <= FEW_PEOPLE || log_chance >= log(BY_CHANCE)) && people < p->fitted.size / 4;
    }
    return LCA_OK;
}

/* Adds to a list with commas, which ends in an ellipsis once it is long. */
static bool list_has_room(text *list, size_t *count) {
    if (++*count == MOST_NAMED + 1)
        text_add(list, ", ...");
    else if (*count > 1 && *count <= MOST_NAMED)
        text_add(list, ", ");
    return *count <= MOST_NAMED;
}

/* Lists the levels of a confounder that some arm lacks: those that harm the estimand, if any do. */
static void name_one_sided_levels(const judgement *j, size_t k, text *list, size_t *count) {
    const propensity *p = j->p;
    const predictor *x = &p->confounders.predictor[k];
    if (!x->categorical && x->missing == 0)
        return;
    uint32_t arms_with[256] = {0};
    bool needed[256] = {0};
    for (size_t row = 0; row < p->fitted.rows; row++)
        if (p->fitted.weight[row] > 0) {
            arms_with[level_at(x, row)] |= 1U << factor_level(&p->arms, row);
            needed[level_at(x, row)] |= needs_counterpart(p, row);
        }
    for (size_t level = 0; level < 256; level++) {
        const bool missing = level == NO_LEVEL;
        const bool harmless = !needed[level] || (missing && j->gaps[k].by_chance);
        const size_t lacking = (size_t)__builtin_ctz(~arms_with[level]);
        if (arms_with[level] == 0 || lacking == p->arms.levels || (j->harmed > 0 && harmless) ||
            !list_has_room(list, count))
            continue;
        text_printf(list, "%s=%s (never in the arm '%s')", x->name,
                    missing          ? "(missing)"
                    : x->categorical ? x->levels.label[level]
                                     : "(present)",
                    p->arms.label[lacking]);
    }
}

/* Where no single level explains it: the columns whose coefficients diverge, the fastest first. */
static lca_status name_diverging_columns(lca_context *ctx, arena *memory, const propensity *p,
                                         text *list) {
    const glm *model = &p->details->model;
    double *speed;
    ALLOCATE(ctx, memory, speed, p->confounders.columns);
    for (size_t c = 0; c < model->divergence.rows; c++)
        for (size_t k = 1; k < p->confounders.columns; k++)
            if (coefficient_diverges(model, c, k))
                speed[k] = fmax(speed[k], fabs(AT(model->divergence, c, k)));
    for (size_t count = 0;;) {
        size_t fastest = 0;
        for (size_t k = 1; k < p->confounders.columns; k++)
            fastest = speed[k] > speed[fastest] ? k : fastest;
        if (fastest == 0 || !list_has_room(list, &count))
            return LCA_OK;
        text_add(list, p->confounders.column[fastest].name);
        speed[fastest] = 0;
    }
}

static lca_status list_keep(lca_context *ctx, arena *memory, const text *list, const char **out) {
    if (list->failed)
        return OUT_OF_MEMORY(ctx);
    return text_copy(ctx, memory, list->length > 0 ? list->chars : "the confounders", out);
}

static lca_status name_terms(lca_context *ctx, arena *memory, const judgement *j,
                             propensity_details *details) {
    const design *d = &j->p->confounders;
    TEXT(separating);
    TEXT(kept);
    size_t separating_count = 0, kept_count = 0;
    for (size_t k = 0; k < d->predictors; k++) {
        name_one_sided_levels(j, k, &separating, &separating_count);
        if (j->gaps[k].kept && list_has_room(&kept, &kept_count))
            text_printf(&kept, "%s=(missing)", d->predictor[k].name);
    }
    if (separating_count == 0)
        TRY(name_diverging_columns(ctx, memory, j->p, &separating));
    TRY(list_keep(ctx, memory, &separating, &details->separating_terms));
    return list_keep(ctx, memory, &kept, &details->chance_terms);
}

lca_status separation_judge(lca_context *ctx, arena *memory, propensity *p) {
    SCRATCH(scratch);
    propensity_details *details = p->details;
    judgement j = {.p = p};
    ALLOCATE(ctx, &scratch, j.gaps, p->confounders.predictors);
    ALLOCATE(ctx, &scratch, j.ruled_out, p->fitted.rows);
    TRY(parallel_rows(ctx, p->fitted.rows, mark_separated, &j));
    each_separated_row(&j, count_gaps);
    TRY(judge_gaps(ctx, &j));
    each_separated_row(&j, count_harm);
    TRY(name_terms(ctx, memory, &j, details));
    details->separated = j.separated;
    details->kept_by_chance = j.kept_by_chance;
    if (j.separated >= p->fitted.size * (1 - 1e-9))
        return FAIL(ctx, LCA_ERROR_DATA,
                    "complete separation: the arms of '%s' are told apart without error by %s, so "
                    "no rows can be compared; remove or coarsen what determines the treatment",
                    p->arms.name, details->separating_terms);
    if (j.harmed > 0)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "separation by %s: n = %.10g have no counterpart in the arm '%s' of '%s', so "
                    "the effect for them cannot be estimated; merge levels or remove the term, or "
                    "leave those rows out with 'trim' or the estimand overlap",
                    details->separating_terms, j.harmed, p->arms.label[j.lacking_arm],
                    p->arms.name);
    return LCA_OK;
}
