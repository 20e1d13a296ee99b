/* What the cells of a column mean, for the views of variable.h and sample.h. */
#ifndef LCA_DATA_READING_H
#define LCA_DATA_READING_H

#include "data/column_list.h"
#include "data/variable.h"

/* A column with the codes for a missing value that apply to it. */
typedef struct reading {
    const column *column;
    const double *weight;
    missing_codes missing;
} reading;

lca_status reading_open(lca_context *ctx, arena *scratch, source from, const char *name,
                        reading *out);

static inline bool row_counts(const reading *r, size_t row) {
    return r->weight == NULL || r->weight[row] > 0;
}

bool number_is_missing(const reading *r, double value);

typedef struct entry {
    bool missing;
    double value;     /* NaN for a word */
    const char *word; /* the word, or the label of the value; NULL for a bare number */
} entry;

entry entry_read(const reading *r, size_t index);

/* For a column with a dictionary: which entries occur in rows that count. Empty rows come last, at
 * index column->entries. */
lca_status entries_in_use(lca_context *ctx, arena *scratch, const reading *r, const bool **out);

/* The number, from 1, of the first row that counts and holds an entry in use. */
size_t first_row_with(const reading *r, size_t index);

/* The distinct entries of a column, by kind. A band is a word that belongs among numbers, as do
 * "3+", "<7", "8-10", "2a" and "none". */
typedef struct entry_tally {
    size_t numbers, bands, words;
    size_t commas; /* words that are numbers with a comma, as 1,5 is */
} entry_tally;

void tally_add(entry_tally *tally, entry e);

/* Whether the words are strays in a column of numbers, rather than its categories. */
bool tally_has_strays(entry_tally tally);

/* Which rows of a column are missing. */
typedef struct gaps {
    reading from;
    bool any;          /* false only if there are none */
    const bool *entry; /* per entry, after one for empty rows */
} gaps;

lca_status gaps_find(lca_context *ctx, arena *scratch, source from, const char *name, gaps *out);

static inline bool gap_at(const gaps *g, size_t row) {
    const column *c = g->from.column;
    if (c->numbers != NULL)
        return number_is_missing(&g->from, c->numbers[row]);
    return g->entry[column_entry(c, row) + 1];
}

#endif
