/* A column of a text file: its cells, and how it writes its numbers. */
#ifndef LCA_CLI_TEXT_COLUMN_H
#define LCA_CLI_TEXT_COLUMN_H

#include "read/cells.h"
#include "read/read.h"

typedef struct text_column {
    const char *name;
    size_t field;
    bool exact; /* never read as numbers */
    bool is_id; /* past its first few, its keys are not searched for repeats */
    cells cells;
    uint32_t *first_row;        /* per key */
    uint16_t code_of_byte[256]; /* a code plus 1, for keys of at most one byte */
    char mark;                  /* the decimal mark, once it is known */
    bool grouped;               /* it is known to separate thousands */
    size_t mark_row;            /* the row that showed the mark */
} text_column;

void text_column_add_slowly(text_column *column, const char *chars, size_t length);

static inline void text_column_add(text_column *column, const char *chars, size_t length) {
    size_t known = length <= 1 ? column->code_of_byte[(unsigned char)*chars] : 0;
    if (known > 0)
        cells_add_code(&column->cells, known - 1);
    else
        text_column_add_slowly(column, chars, length);
}

/* Whether the latest cell is a word that the column had not held before. */
bool text_column_ends_in_new_word(const text_column *column);

/* The commonest spellings of a gap. The library knows more, but these spare it the text. */
bool is_plainly_missing(const char *chars);

/* What the file as a whole says about numbers. */
typedef struct number_style {
    char mark;  /* the decimal mark of columns that do not show theirs; 0 if unknown */
    bool given; /* by the user */
} number_style;

/* Adds the column to `data`, and frees it. Keys that first appear past the last row are ignored. */
void text_column_hand_over(lca_context *ctx, text_column *column, number_style style,
                           const line_map *lines, lca_data *data);

#endif
