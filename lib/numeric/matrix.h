/* A view of a matrix stored row by row. */
#ifndef LCA_NUMERIC_MATRIX_H
#define LCA_NUMERIC_MATRIX_H

#include "base/memory.h"

typedef struct matrix {
    double *at;
    size_t rows, columns, stride;
} matrix;

#define AT(m, row, column) ((m).at[(row) * (m).stride + (column)])
#define ROW(m, row) ((m).at + (row) * (m).stride)

static inline matrix matrix_of(double *values, size_t rows, size_t columns) {
    return (matrix){values, rows, columns, columns};
}

static inline matrix matrix_block(matrix m, size_t row, size_t first_column, size_t rows,
                                  size_t columns) {
    return (matrix){&AT(m, row, first_column), rows, columns, m.stride};
}

static inline matrix matrix_rows(matrix m, size_t first, size_t rows) {
    return matrix_block(m, first, 0, rows, m.columns);
}

static inline double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void add_scaled(double *restrict into, double scale, const double *restrict values,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        into[i] += scale * values[i];
}

/* Zeroed. */
lca_status matrix_create(lca_context *ctx, arena *memory, size_t rows, size_t columns, matrix *out);
lca_status matrix_clone(lca_context *ctx, arena *memory, matrix from, matrix *out);
void matrix_copy(matrix into, matrix from);
void matrix_transpose(matrix into, matrix from);
void matrix_add_transpose(matrix square);
void matrix_zero(matrix m);
bool matrix_is_finite(matrix m);

#endif
