#include "classify/posterior_table.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "classify/classification.h"
#include <stdio.h>

typedef struct posterior_job {
    const density *d;
    const sample *scored;
    double *modal, *probability[MOST_CLASSES];
} posterior_job;

static lca_status fill_rows(lca_context *ctx, void *shared, size_t first, size_t end,
                            double *sums) {
    (void)sums;
    const posterior_job *job = shared;
    SCRATCH(scratch);
    tile *t = NULL;
    uint32_t rows[TILE_ROWS];
    TRY(tile_create(ctx, &scratch, job->d->m, end - first, &t));
    for (size_t count = 0; (count = take_rows(job->scored->weight, &first, end, rows)) > 0;) {
        tile_load_rows(t, job->d, rows, count);
        for (size_t i = 0; i < count; i++) {
            job->modal[rows[i]] = (double)modal_class(ROW(t->joint, i), t->joint.columns) + 1;
            for (size_t k = 0; k < t->joint.columns; k++)
                job->probability[k][rows[i]] = AT(t->joint, i, k);
        }
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static void fill_reasons(lca_table *table, size_t index, const sample *used) {
    int32_t *reason = table_code_cells(table, index), code[EXCLUSION_COUNT] = {-1};
    bool known[EXCLUSION_COUNT] = {true};
    for (size_t row = 0; reason != NULL && row < used->rows; row++) {
        const exclusion why = used->left_out[row];
        if (!known[why])
            code[why] = table_code_of(table, index, exclusion_text(why));
        known[why] = true;
        reason[row] = code[why];
    }
}

lca_status posterior_table_create(lca_context *ctx, size_t classes, const sample *used,
                                  const lca_options *options, lca_result *result, lca_table **out) {
    const column *id = NULL;
    if (option_given(options, OPTION_ID))
        TRY(data_column(ctx, used->data, option_text(options, OPTION_ID), &id));
    const size_t class_column = id != NULL ? 2 : 1;
    lca_table *table =
        result_table(result, "posterior", id != NULL ? "row:i,id:t,class:i" : "row:i,class:i");
    for (size_t k = 0; k < classes; k++) {
        char name[NUMBER_TEXT_SIZE];
        (void)snprintf(name, sizeof name, "p%zu", k + 1);
        table_add_column(table, name, LCA_COLUMN_NUMBER);
    }
    table_add_column(table, "reason", LCA_COLUMN_TEXT);
    table_set_rows(table, used->rows);
    if (id != NULL)
        column_copy_to_table(id, table, 1);
    fill_reasons(table, class_column + 1 + classes, used);
    TRY(result_status(ctx, result));
    double *number = table_number_cells(table, 0);
    for (size_t row = 0; row < used->rows; row++)
        number[row] = (double)row + 1;
    *out = table;
    return LCA_OK;
}

lca_status report_posteriors(lca_context *ctx, const density *d, const sample *scored,
                             const sample *used, const lca_options *options, lca_result *result) {
    const size_t classes = d->m->classes, class_column = option_given(options, OPTION_ID) ? 2 : 1;
    lca_table *table = NULL;
    TRY(posterior_table_create(ctx, classes, used, options, result, &table));
    posterior_job job = {d, scored, table_number_cells(table, class_column), {0}};
    for (size_t k = 0; k < classes; k++)
        job.probability[k] = table_number_cells(table, class_column + 1 + k);
    return parallel_rows(ctx, scored->rows, fill_rows, &job);
}
