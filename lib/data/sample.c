#include "data/sample.h"

#include "base/parallel.h"
#include "base/result.h"
#include "data/reading.h"
#include <string.h>

const char *exclusion_text(exclusion reason) {
    static const char *const texts[EXCLUSION_COUNT] = {[ZERO_WEIGHT] = "weight of 0",
                                                       [NO_ANSWER] = "no item answered",
                                                       [UNSEEN_LEVEL] = "unseen level",
                                                       [NO_GROUP] = "group missing",
                                                       [NO_TREATMENT] = "treatment missing",
                                                       [NO_CONFOUNDER] = "confounder missing",
                                                       [NO_COVARIATE] = "covariate missing",
                                                       [NO_OUTCOME] = "outcome missing",
                                                       [TRIMMED] = "trimmed",
                                                       [UNMATCHED] = "unmatched"};
    return reason < EXCLUSION_COUNT ? texts[reason] : NULL;
}

/* Codes for missing answers do not apply: 99 is a fine weight. */
static lca_status multiply_weights(lca_context *ctx, sample *s, const char *name,
                                   const char *role) {
    SCRATCH(scratch);
    numeric values;
    TRY(numeric_read(ctx, &scratch, (source){.data = s->data}, name, role, &values));
    for (size_t i = 0; i < s->rows; i++) {
        const double weight = numeric_at(&values, i);
        if (!(weight >= 0))
            return FAIL(ctx, LCA_ERROR_DATA, "row %zu of %s '%s' is %s", i + 1, role, name,
                        isnan(weight) ? "missing" : "negative");
        s->weight[i] *= weight;
        if (s->weight[i] == 0)
            sample_leave_out(s, i, ZERO_WEIGHT);
    }
    return LCA_OK;
}

/* Unlike levels, clusters are identifiers: 007 is not 7. The cluster is -1 if it is missing. */
static lca_status cluster_of(lca_context *ctx, dictionary *seen, const column *c, size_t row,
                             int32_t *cluster) {
    *cluster = -1;
    const int32_t e = c->numbers != NULL ? 0 : column_entry(c, row);
    if (e < 0)
        return LCA_OK;
    if (c->numbers != NULL || c->value != NULL) {
        const double value = c->numbers != NULL ? c->numbers[row] : c->value[e];
        return isnan(value) ? LCA_OK : dictionary_add(ctx, seen, &value, sizeof value, cluster);
    }
    const text_span id = text_trim(c->label[e], strlen(c->label[e]));
    *cluster = dictionary_find(seen, id.chars, id.length);
    if (*cluster >= 0 || text_is_missing(id.chars))
        return LCA_OK;
    return dictionary_add(ctx, seen, id.chars, id.length, cluster);
}

/* Rows of weight 0 make no cluster of their own, and are put in the first. */
static lca_status read_clusters(lca_context *ctx, arena *memory, sample *s, const char *name) {
    SCRATCH(scratch);
    dictionary seen = {.keys = &scratch, .index = &scratch};
    const column *c;
    int32_t *cluster;
    TRY(data_column(ctx, s->data, name, &c));
    ALLOCATE(ctx, memory, cluster, s->rows);
    for (size_t i = 0; i < s->rows; i++) {
        if (s->left_out[i] == INCLUDED)
            TRY(cluster_of(ctx, &seen, c, i, &cluster[i]));
        if (cluster[i] < 0)
            return FAIL(ctx, LCA_ERROR_DATA, "row %zu of cluster '%s' is missing", i + 1, name);
    }
    if (seen.count < 2)
        return FAIL(ctx, LCA_ERROR_DATA,
                    "cluster '%s' has only one value; standard errors need several clusters", name);
    s->cluster = cluster;
    s->clusters = seen.count;
    return LCA_OK;
}

lca_status sample_create(lca_context *ctx, arena *memory, const lca_data *data,
                         const lca_options *options, sample *out) {
    REQUIRE(ctx, data);
    *out = (sample){.data = data, .rows = data->rows, .size = (double)data->rows};
    if (data->rows == 0)
        return FAIL(ctx, LCA_ERROR_DATA, "the data have no rows");
    if (option_given(options, OPTION_MISSING))
        TRY(text_copy(ctx, memory, option_text(options, OPTION_MISSING), &out->missing));
    ALLOCATE(ctx, memory, out->weight, out->rows);
    ALLOCATE(ctx, memory, out->left_out, out->rows);
    TRY(parallel_fill(ctx, out->weight, out->rows, 1));
    if (option_given(options, OPTION_FREQUENCY)) {
        double *frequency;
        TRY(multiply_weights(ctx, out, option_text(options, OPTION_FREQUENCY), "frequency"));
        ALLOCATE(ctx, memory, frequency, out->rows);
        out->frequency = memcpy(frequency, out->weight, out->rows * sizeof *frequency);
    }
    out->sampled = option_given(options, OPTION_WEIGHTS);
    if (out->sampled)
        TRY(multiply_weights(ctx, out, option_text(options, OPTION_WEIGHTS), "weight"));
    if (out->sampled || out->frequency != NULL)
        TRY(sample_count(ctx, out));
    if (option_given(options, OPTION_CLUSTER))
        TRY(read_clusters(ctx, memory, out, option_text(options, OPTION_CLUSTER)));
    return LCA_OK;
}

lca_status sample_copy(lca_context *ctx, arena *memory, const sample *from, sample *out) {
    sample copy = *from;
    ALLOCATE(ctx, memory, copy.weight, from->rows);
    ALLOCATE(ctx, memory, copy.left_out, from->rows);
    memcpy(copy.weight, from->weight, from->rows * sizeof *copy.weight);
    memcpy(copy.left_out, from->left_out, from->rows);
    *out = copy;
    return LCA_OK;
}

typedef struct row_tally {
    size_t rows[EXCLUSION_COUNT];
    double people[EXCLUSION_COUNT];
} row_tally;

static size_t rows_included(const sample *s) {
    uint32_t count = 0;
    for (size_t i = 0; i < s->rows; i++)
        count += s->left_out[i] == INCLUDED;
    return count;
}

static row_tally tally_rows(const sample *s) {
    row_tally tally = {.rows = {rows_included(s)}};
    if (s->frequency == NULL && tally.rows[INCLUDED] == s->rows) {
        tally.people[INCLUDED] = (double)s->rows;
        return tally;
    }
    tally.rows[INCLUDED] = 0;
    for (size_t i = 0; i < s->rows; i++) {
        tally.rows[s->left_out[i]]++;
        tally.people[s->left_out[i]] += sample_frequency(s, i);
    }
    return tally;
}

static lca_status no_rows_left(lca_context *ctx, const row_tally *tally) {
    TEXT(reasons);
    text_add(&reasons, "no rows are left to analyse");
    const char *separator = ": ";
    for (exclusion reason = INCLUDED + 1; reason < EXCLUSION_COUNT; reason++)
        if (tally->rows[reason] > 0) {
            text_printf(&reasons, "%s%s in %zu", separator, exclusion_text(reason),
                        tally->rows[reason]);
            separator = ", ";
        }
    return reasons.failed ? OUT_OF_MEMORY(ctx) : FAIL(ctx, LCA_ERROR_DATA, "%s", reasons.chars);
}

lca_status sample_count(lca_context *ctx, sample *s) {
    const row_tally tally = tally_rows(s);
    s->size = tally.people[INCLUDED];
    if (s->size == 0)
        return no_rows_left(ctx, &tally);
    double total = s->sampled ? 0 : s->size;
    for (size_t i = 0; s->sampled && i < s->rows; i++)
        total += s->weight[i];
    const double scale = s->size / total;
    if (!isnormal(scale))
        return FAIL(ctx, LCA_ERROR_DATA, "the weights are too large or too small to be added up");
    for (size_t i = 0; s->sampled && i < s->rows; i++)
        s->weight[i] *= scale;
    return LCA_OK;
}

lca_status sample_require_answer(lca_context *ctx, sample *s, text_list items) {
    SCRATCH(scratch);
    gaps *item;
    ALLOCATE(ctx, &scratch, item, items.count);
    bool possible = items.count > 0;
    for (size_t j = 0; possible && j < items.count; j++) {
        TRY(gaps_find(ctx, &scratch, sample_source(s), items.item[j], &item[j]));
        possible = item[j].any;
    }
    for (size_t i = 0; possible && i < s->rows; i++) {
        size_t j = 0;
        while (j < items.count && gap_at(&item[j], i))
            j++;
        if (j == items.count)
            sample_leave_out(s, i, NO_ANSWER);
    }
    return sample_count(ctx, s);
}

lca_status sample_require_value(lca_context *ctx, sample *s, const char *name, exclusion reason) {
    SCRATCH(scratch);
    gaps g;
    TRY(gaps_find(ctx, &scratch, sample_source(s), name, &g));
    for (size_t i = 0; g.any && i < s->rows; i++)
        if (gap_at(&g, i))
            sample_leave_out(s, i, reason);
    return g.any ? sample_count(ctx, s) : LCA_OK;
}

lca_status count_clusters(lca_context *ctx, const sample *rows, size_t *out) {
    SCRATCH(scratch);
    bool *seen = NULL;
    ALLOCATE(ctx, &scratch, seen, rows->clusters);
    *out = 0;
    for (size_t row = 0; rows->cluster != NULL && row < rows->rows; row++)
        if (rows->weight[row] > 0 && !seen[rows->cluster[row]]) {
            seen[rows->cluster[row]] = true;
            ++*out;
        }
    return LCA_OK;
}

void sample_report(const sample *s, lca_result *result) {
    const row_tally tally = tally_rows(s);
    lca_table *table = result_table(result, "rows", "status:t,rows:i,n");
    for (exclusion reason = INCLUDED; reason < EXCLUSION_COUNT; reason++)
        if (reason == INCLUDED || tally.rows[reason] > 0) {
            table_text(table, reason == INCLUDED ? "used" : exclusion_text(reason));
            table_number(table, (double)tally.rows[reason]);
            table_number(table, tally.people[reason]);
        }
}
