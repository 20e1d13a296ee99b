#include "numeric/matrix.h"

#include "base/size.h"
#include <math.h>
#include <string.h>

lca_status matrix_create(lca_context *ctx, arena *memory, size_t rows, size_t columns,
                         matrix *out) {
    size_t cells;
    if (__builtin_mul_overflow(rows, columns, &cells))
        return OUT_OF_MEMORY(ctx);
    double *values;
    ALLOCATE(ctx, memory, values, cells);
    *out = matrix_of(values, rows, columns);
    return LCA_OK;
}

lca_status matrix_clone(lca_context *ctx, arena *memory, matrix from, matrix *out) {
    TRY(matrix_create(ctx, memory, from.rows, from.columns, out));
    matrix_copy(*out, from);
    return LCA_OK;
}

void matrix_copy(matrix into, matrix from) {
    for (size_t i = 0; from.columns > 0 && i < from.rows; i++)
        memmove(ROW(into, i), ROW(from, i), from.columns * sizeof(double));
}

/* Rows taken at once where a matrix is read down its columns: a cache line of what is written. */
enum { BAND = 8 };

void matrix_transpose(matrix into, matrix from) {
    for (size_t first = 0; first < from.rows; first += BAND)
        for (size_t j = 0; j < from.columns; j++)
            for (size_t i = first; i < size_min(first + BAND, from.rows); i++)
                AT(into, j, i) = AT(from, i, j);
}

void matrix_add_transpose(matrix square) {
    for (size_t first = 0; first < square.rows; first += BAND) {
        const size_t end = size_min(first + BAND, square.rows);
        for (size_t j = 0; j < end; j++)
            for (size_t i = size_max(first, j); i < end; i++)
                AT(square, i, j) = AT(square, j, i) = AT(square, i, j) + AT(square, j, i);
    }
}

void matrix_zero(matrix m) {
    if (m.stride == m.columns)
        m = matrix_of(m.at, 1, m.rows * m.columns);
    for (size_t i = 0; m.columns > 0 && i < m.rows; i++)
        memset(ROW(m, i), 0, m.columns * sizeof(double));
}

bool matrix_is_finite(matrix m) {
    for (size_t i = 0; i < m.rows; i++)
        for (size_t j = 0; j < m.columns; j++)
            if (!isfinite(AT(m, i, j)))
                return false;
    return true;
}
