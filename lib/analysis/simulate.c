/* Drawing samples from a population, and the analysis "simulate". */
#include "analysis/analysis.h"
#include "analysis/designs.h"
#include "base/parallel.h"
#include "base/size.h"
#include "data/data.h"
#include "measure/draw.h"
#include "measure/model_json.h"

#include <math.h>
#include <string.h>

/* Each block of rows has a stream of its own, so this is part of what a seed means. */
enum { BLOCK_ROWS = 4096 };
enum { MOST_FURTHER_COLUMNS = MOST_DESIGN_CONFOUNDERS + 3, GAP = -1 };

static const item true_class_column = {
    .name = "true_class", .kind = ITEM_CONTINUOUS, .numeric = true};

/* One of `numbers` and `codes` is set. */
typedef struct drawn_column {
    const item *of;
    double *numbers;
    int32_t *codes;
} drawn_column;

typedef struct drawing {
    const population *from;
    uint64_t seed;
    size_t rows, columns;
    drawn_column *column;
} drawing;

/* A person's cells, in the order of list_columns: the index of a level, GAP, or a value. */
static void draw_person(const population *p, random_stream *stream, double *cell) {
    const lca_model *model = p->model;
    double *further = cell + model->items;
    const double *share = model->share;
    size_t arm = 0;
    if (p->strata > 0) {
        const stratum *s = &p->stratum[random_category(stream, p->stratum_share, p->strata, 1)];
        arm = random_uniform(stream) < s->propensity;
        share = s->share[arm];
        *further++ = (double)arm;
        for (size_t c = 0; c < p->confounders; c++) {
            const bool gap = p->gap_rate[c] > 0 && random_uniform(stream) < p->gap_rate[c];
            *further++ = gap ? GAP : (double)s->level[c];
        }
    }
    const size_t k = random_category(stream, share, model->classes, 1);
    model_draw_person(model, stream, k, cell);
    if (p->outcome != NULL)
        *further++ = random_uniform(stream) < p->risk[arm][k];
    *further = (double)k + 1;
}

static lca_status list_columns(lca_context *ctx, arena *memory, drawing *d) {
    const population *p = d->from;
    ALLOCATE(ctx, memory, d->column, p->model->items + MOST_FURTHER_COLUMNS);
    for (size_t j = 0; j < p->model->items; j++) {
        if (strcmp(p->model->item[j].name, true_class_column.name) == 0)
            return FAIL(ctx, LCA_ERROR_ARGUMENT,
                        "the model has an item '%s', a name that simulate needs for the classes",
                        true_class_column.name);
        d->column[d->columns++].of = &p->model->item[j];
    }
    if (p->strata > 0)
        d->column[d->columns++].of = p->treatment;
    for (size_t c = 0; c < p->confounders; c++)
        d->column[d->columns++].of = &p->confounder[c];
    if (p->outcome != NULL)
        d->column[d->columns++].of = p->outcome;
    d->column[d->columns++].of = &true_class_column;
    return LCA_OK;
}

static int32_t column_type(const item *it) {
    if (!item_is_plain_numbers(it))
        return LCA_COLUMN_TEXT;
    bool whole = it->kind != ITEM_CONTINUOUS || it == &true_class_column;
    for (size_t r = 0; r < it->levels; r++)
        whole &= it->value[r] == floor(it->value[r]) && fabs(it->value[r]) <= INT32_MAX;
    return whole ? LCA_COLUMN_INTEGER : LCA_COLUMN_NUMBER;
}

/* Labels are entered in order, so that a level's index is its code. */
static lca_status lay_out_table(lca_context *ctx, drawing *d, lca_result *result) {
    lca_table *table = result_table(result, "data", NULL);
    for (size_t c = 0; c < d->columns; c++)
        table_add_column(table, d->column[c].of->name, column_type(d->column[c].of));
    table_set_rows(table, d->rows);
    for (size_t c = 0; c < d->columns; c++) {
        drawn_column *into = &d->column[c];
        into->numbers = table_number_cells(table, c);
        into->codes = table_code_cells(table, c);
        for (size_t r = 0; into->codes != NULL && r < into->of->levels; r++)
            table_code_of(table, c, into->of->label[r]);
    }
    return result_status(ctx, result);
}

static void store_cell(const drawn_column *into, size_t row, double cell) {
    if (into->codes != NULL)
        into->codes[row] = (int32_t)cell;
    else if (into->of->kind == ITEM_CONTINUOUS)
        into->numbers[row] = cell;
    else if (cell != GAP)
        into->numbers[row] = into->of->value[(int32_t)cell];
}

static lca_status draw_block(lca_context *ctx, void *shared, size_t block, size_t worker) {
    (void)worker;
    const drawing *d = shared;
    SCRATCH(scratch);
    double *cell = NULL;
    ALLOCATE(ctx, &scratch, cell, d->columns);
    random_stream stream = random_open(d->seed, RANDOM_SIMULATION, block);
    for (size_t row = block * BLOCK_ROWS; row < d->rows && row < (block + 1) * BLOCK_ROWS; row++) {
        draw_person(d->from, &stream, cell);
        for (size_t c = 0; c < d->columns; c++)
            store_cell(&d->column[c], row, cell[c]);
    }
    return LCA_OK;
}

/* A sample, as the table "data". */
static lca_status population_report(lca_context *ctx, const population *p, uint64_t seed,
                                    size_t rows, lca_result *result) {
    SCRATCH(scratch);
    drawing d = {.from = p, .seed = seed, .rows = rows};
    TRY(list_columns(ctx, &scratch, &d));
    TRY(lay_out_table(ctx, &d, result));
    return parallel_for(ctx, "simulating", divide_up(rows, BLOCK_ROWS), draw_block, &d);
}

lca_status population_draw(lca_context *ctx, const population *p, uint64_t seed, size_t rows,
                           lca_data **out) {
    RELEASED lca_result *drawn = NULL;
    TRY(result_create(ctx, &drawn));
    TRY(population_report(ctx, p, seed, rows, drawn));
    return data_from_table(ctx, lca_result_table(drawn, "data"), out);
}

/* ---- The analysis -------------------------------------------------------------------------- */

/* Leaves `*value` alone unless the option was given. */
static lca_status read_single(lca_context *ctx, const lca_options *options, option_id id,
                              double *value) {
    if (!option_given(options, id))
        return LCA_OK;
    if (strchr(option_text(options, id), ',') != NULL)
        return FAIL(ctx, LCA_ERROR_ARGUMENT,
                    "option '%s' takes one number here, without commas; study compares several",
                    option_name(id));
    *value = option_number(options, id);
    return LCA_OK;
}

static void report_truth(const population *p, lca_result *result) {
    lca_table *table = result_table(result, "truth", "class:i,share,control,treated,effect");
    for (size_t k = 0; k < DESIGN_CLASSES; k++) {
        table_numbers(table, (const double[]){(double)k + 1, p->model->share[k]}, 2);
        for (size_t arm = 0; arm < DESIGN_ARMS; arm++)
            table_number(table,
                         p->outcome != NULL ? p->risk[arm][k] : population_arm_share(p, arm, k));
        table_number(table, population_effect(p, k));
    }
}

static void describe(const population *p, const lca_options *options, double effect,
                     double confounding, lca_result *result) {
    result_set_model(result, p->model);
    if (p->design == DESIGN_MODEL)
        return;
    result_setting(result, "design", "%s", option_text(options, OPTION_DESIGN));
    if (p->design != DESIGN_PROSTATE)
        result_setting(result, "effect", "%.15g", effect);
    if (p->design == DESIGN_CLOUTH)
        result_setting(result, "confounding", "%.15g", confounding);
    if (p->design == DESIGN_PROSTATE)
        result_note(result, "invented-data",
                    "These data have the shape of the prostate cancer study of Clouth et al. "
                    "(2022), but their parameters are invented. They say nothing about patients.");
    if (option_wants(options, "truth", true))
        report_truth(p, result);
}

lca_status analyse_simulate(lca_context *ctx, const lca_data *data, const lca_options *options,
                            lca_result *result) {
    static const double usual_rows[] = {[DESIGN_CLOUTH] = 2500,
                                        [DESIGN_ZHANG] = 1000,
                                        [DESIGN_PROSTATE] = 496,
                                        [DESIGN_MODEL] = 1000};
    if (data != NULL)
        return FAIL(ctx, LCA_ERROR_ARGUMENT, "simulate takes no data");
    design_id design = DESIGN_CLOUTH;
    TRY(design_of_options(ctx, options, &design));
    double rows = usual_rows[design], effect = design == DESIGN_ZHANG ? 1 : 2, confounding = 2;
    TRY(read_single(ctx, options, OPTION_ROWS, &rows));
    TRY(read_single(ctx, options, OPTION_EFFECT, &effect));
    TRY(read_single(ctx, options, OPTION_CONFOUNDING, &confounding));
    TRY(check_sample_size(ctx, rows));

    RELEASED population *p = NULL;
    TRY(design == DESIGN_MODEL ? population_of_model(ctx, option_model(options, OPTION_MODEL), &p)
                               : population_create(ctx, design, effect, confounding, &p));
    describe(p, options, effect, confounding, result);
    if (!option_wants(options, "data", true))
        return LCA_OK;
    return population_report(ctx, p, (uint64_t)option_number(options, OPTION_SEED), (size_t)rows,
                             result);
}
