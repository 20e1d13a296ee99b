/* LAPACK stores column by column, so it sees each matrix transposed. Its routines are OpenBLAS's
 * own, called through lapack.h: linking LAPACKE would load a second BLAS of the system's choosing.
 */
#include "numeric/linear.h"

#include "base/size.h"
#include "numeric/kernels/rows.h"
#include "numeric/tridiagonal.h"
#include "numeric/vector.h"
#include <cblas.h>
#include <float.h>
#include <lapack.h>
#include <math.h>
#include <pthread.h>

enum {
    TILE_VOLUME = 262144, /* the largest m n k that OpenBLAS multiplies on the calling thread */
    TILE_SIDE = 64,
    SYMMETRIC_BAND = 32,

    /* LAPACK wakes OpenBLAS's threads, which then spin beside ours. Up to this order that costs far
     * more than its blocking saves. */
    PLAIN_ORDER = 256,
    SHORT_ROW = 16,
    WORK_PER_ROW = 70 /* lets LAPACK use its blocked algorithms */
};

/* The serial build of OpenBLAS shares its buffers without a lock of its own. */
static pthread_mutex_t serial_blas = PTHREAD_MUTEX_INITIALIZER;

static bool blas_enter(void) {
    return openblas_get_parallel() == 0 && pthread_mutex_lock(&serial_blas) == 0;
}

static void blas_leave(const bool *locked) {
    if (*locked)
        pthread_mutex_unlock(&serial_blas);
}

#define USING_BLAS __attribute__((cleanup(blas_leave), unused)) const bool locked = blas_enter()

/* Fortran takes every number by address. */
#define INT(value) (&(const int){(int)(value)})

/* BLAS wants a stride that spans a row even where there is only one. */
static int stride_of(matrix m) {
    return (int)(m.stride > m.columns ? m.stride : m.columns);
}

/* ---- Products ------------------------------------------------------------------------------ */

static operand operand_of(matrix m, orientation way) {
    return way == AS_IS ? (operand){m.at, m.stride, 1} : (operand){m.at, 1, m.stride};
}

static const double *cell(operand m, size_t row, size_t column) {
    return m.at + row * m.down + column * m.across;
}

/* The length of equal pieces, in whole vectors, that are no longer than `most`. */
static size_t piece_length(size_t length, size_t most) {
    if (length <= most)
        return length;
    most = most / 8 * 8;
    const size_t pieces = divide_up(length, most);
    return (length + 8 * pieces - 1) / (8 * pieces) * 8;
}

/* Tiles are cubes, which copy the least for each multiplication; where a side is too short for
 * that, the others grow. */
void multiply_by_blas(matrix c, double keep, double scale, matrix a, orientation of_a, matrix b,
                      orientation of_b) {
    const size_t depth = of_a == AS_IS ? a.columns : a.rows;
    const size_t face = size_min(c.rows, TILE_SIDE) * size_min(c.columns, TILE_SIDE);
    const size_t deep = piece_length(depth, TILE_VOLUME / face);
    const size_t wide = piece_length(c.columns, TILE_VOLUME / (deep * size_min(c.rows, TILE_SIDE)));
    const size_t high = piece_length(c.rows, TILE_VOLUME / (deep * wide));
    USING_BLAS;
    for (size_t k = 0; k < depth; k += deep)
        for (size_t i = 0; i < c.rows; i += high)
            for (size_t j = 0; j < c.columns; j += wide)
                cblas_dgemm(CblasRowMajor, of_a == AS_IS ? CblasNoTrans : CblasTrans,
                            of_b == AS_IS ? CblasNoTrans : CblasTrans,
                            (int)size_min(high, c.rows - i), (int)size_min(wide, c.columns - j),
                            (int)size_min(deep, depth - k), scale, cell(operand_of(a, of_a), i, k),
                            stride_of(a), cell(operand_of(b, of_b), k, j), stride_of(b),
                            k == 0 ? keep : 1, &AT(c, i, j), stride_of(c));
}

void multiply(matrix c, double keep, double scale, matrix a, orientation of_a, matrix b,
              orientation of_b) {
    const size_t depth = of_a == AS_IS ? a.columns : a.rows;
    if (c.rows == 0 || c.columns == 0)
        return;
    if (c.columns > NARROW_COLUMNS && depth > 0) {
        multiply_by_blas(c, keep, scale, a, of_a, b, of_b);
        return;
    }
    /* There are several strips only without depth, when `b` is never read. */
    const operand left = operand_of(a, of_a), right = operand_of(b, of_b);
    for (size_t j = 0; j < c.columns; j += NARROW_COLUMNS) {
        const matrix strip = matrix_block(c, 0, j, c.rows, size_min(c.columns - j, NARROW_COLUMNS));
        DISPATCH(rows_multiply)(strip, keep, scale, left, right, depth);
    }
}

static void mirror_lower_triangle(matrix a) {
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < i; j++)
            AT(a, j, i) = AT(a, i, j);
}

void add_symmetric_product(matrix c, matrix a, matrix b) {
    for (size_t first = 0; a.rows > 0 && first < c.rows; first += SYMMETRIC_BAND) {
        const size_t band = size_min(SYMMETRIC_BAND, c.rows - first), end = first + band;
        multiply(matrix_block(c, first, 0, band, end), 1, 1,
                 matrix_block(a, 0, first, a.rows, band), TRANSPOSED,
                 matrix_block(b, 0, 0, b.rows, end), AS_IS);
    }
    mirror_lower_triangle(c);
}

/* ---- Solving ------------------------------------------------------------------------------- */

static bool lower_triangle_is_finite(matrix a) {
    for (size_t i = 0; i < a.rows; i++)
        if (!matrix_is_finite(matrix_block(a, i, 0, 1, i + 1)))
            return false;
    return true;
}

static double row_product(const double *a, const double *b, size_t count) {
    return count <= SHORT_ROW ? dot(a, b, count) : vector_dot(a, b, count);
}

/* Column by column, so that the dot products of one column do not wait for each other. */
static bool cholesky_plainly(matrix a) {
    for (size_t j = 0; j < a.rows; j++) {
        const double pivot = AT(a, j, j) - row_product(ROW(a, j), ROW(a, j), j);
        if (!(pivot > 0 && pivot <= DBL_MAX))
            return false;
        AT(a, j, j) = sqrt(pivot);
        const double reciprocal = 1 / AT(a, j, j);
        for (size_t i = j + 1; i < a.rows; i++)
            AT(a, i, j) = (AT(a, i, j) - row_product(ROW(a, i), ROW(a, j), j)) * reciprocal;
    }
    return true;
}

bool cholesky(matrix a) {
    if (a.rows <= PLAIN_ORDER)
        return cholesky_plainly(a);
    if (!lower_triangle_is_finite(a))
        return false;
    USING_BLAS;
    int info;
    LAPACK_dpotrf("U", INT(a.rows), a.at, INT(stride_of(a)), &info);
    return info == 0 && lower_triangle_is_finite(a);
}

static void substitute(matrix factor, double *x) {
    for (size_t i = 0; i < factor.rows; i++)
        x[i] = (x[i] - row_product(ROW(factor, i), x, i)) * (1 / AT(factor, i, i));
    for (size_t i = factor.rows; i-- > 0;) {
        x[i] *= 1 / AT(factor, i, i);
        add_scaled(x, -x[i], ROW(factor, i), i);
    }
}

void cholesky_solve(matrix factor, matrix rows) {
    if (factor.rows <= PLAIN_ORDER || rows.rows == 1) {
        for (size_t i = 0; i < rows.rows; i++)
            substitute(factor, ROW(rows, i));
        return;
    }
    USING_BLAS;
    int info;
    LAPACK_dpotrs("U", INT(factor.rows), INT(rows.rows), factor.at, INT(stride_of(factor)), rows.at,
                  INT(stride_of(rows)), &info);
}

/* A row of the inverse is a combination of its rows above. */
static void invert_plainly(matrix factor) {
    for (size_t i = 0; i < factor.rows; i++) {
        double *row = ROW(factor, i);
        row[i] = 1 / row[i];
        for (size_t j = 0; j < i; j++) {
            const double scale = -row[j] * row[i];
            row[j] = 0;
            vector_step(row, row, scale, ROW(factor, j), j + 1);
        }
    }
}

void invert_lower_triangle(matrix factor) {
    for (size_t i = 0; i < factor.rows; i++)
        matrix_zero(matrix_block(factor, i, i + 1, 1, factor.rows - i - 1));
    if (factor.rows <= PLAIN_ORDER) {
        invert_plainly(factor);
        return;
    }
    USING_BLAS;
    int info;
    LAPACK_dtrtri("U", "N", INT(factor.rows), factor.at, INT(stride_of(factor)), &info);
}

typedef struct workspace {
    double *at;
    int size;
} workspace;

static lca_status workspace_for(lca_context *ctx, arena *memory, matrix a, workspace *out) {
    const size_t size = WORK_PER_ROW * (a.rows + a.columns);
    ALLOCATE(ctx, memory, out->at, size);
    out->size = (int)size;
    return LCA_OK;
}

static void multiply_by_sizes(matrix a, const double *x, double *product) {
    for (size_t i = 0; i < a.rows; i++) {
        product[i] = 0;
        for (size_t j = 0; j < a.columns; j++)
            product[i] += fabs(AT(a, i, j)) * x[j];
    }
}

/* Whether the condition number is beyond the precision under every scaling of rows and columns. At
 * its least it is the spectral radius of |inverse| |a| (Bauer 1963), which each step of the power
 * method bounds from above. `work` holds three rows. */
static bool is_ill_conditioned(matrix a, matrix inverse, double *work) {
    double *x = work, *halfway = x + a.rows, *next = halfway + a.rows;
    for (size_t i = 0; i < a.rows; i++)
        x[i] = 1;
    for (int step = 0; step < 4; step++) {
        multiply_by_sizes(a, x, halfway);
        multiply_by_sizes(inverse, halfway, next);
        bool bounded = true;
        for (size_t i = 0; i < a.rows; i++) {
            bounded &= next[i] / x[i] * (double)a.rows * DBL_EPSILON < 1;
            x[i] = next[i];
        }
        if (bounded)
            return false;
    }
    return true;
}

lca_status invert(lca_context *ctx, matrix a, bool *singular) {
    *singular = !matrix_is_finite(a);
    if (*singular || a.rows == 0)
        return LCA_OK;
    SCRATCH(memory);
    matrix original;
    workspace work;
    int *pivots;
    TRY(matrix_clone(ctx, &memory, a, &original));
    TRY(workspace_for(ctx, &memory, a, &work));
    ALLOCATE(ctx, &memory, pivots, a.rows);
    USING_BLAS;
    int info;
    LAPACK_dgetrf(INT(a.rows), INT(a.rows), a.at, INT(stride_of(a)), pivots, &info);
    if (info == 0)
        LAPACK_dgetri(INT(a.rows), a.at, INT(stride_of(a)), pivots, work.at, &work.size, &info);
    /* Rounding seldom leaves a pivot of exactly 0, so the condition number has the last word. */
    *singular = info != 0 || !matrix_is_finite(a) || is_ill_conditioned(original, a, work.at);
    return LCA_OK;
}

/* ---- Decompositions ------------------------------------------------------------------------ */

static lca_status require_finite(lca_context *ctx, matrix a) {
    if (matrix_is_finite(a))
        return LCA_OK;
    return FAIL(ctx, LCA_ERROR_NUMERIC, "a matrix holds a value that is not finite");
}

static lca_status converged(lca_context *ctx, int info) {
    if (info == 0)
        return LCA_OK;
    return FAIL(ctx, LCA_ERROR_NUMERIC, "a matrix decomposition did not converge");
}

static lca_status small_eigen(lca_context *ctx, matrix a, bool vectors, double *values) {
    SCRATCH(memory);
    matrix basis;
    double *beside, *work;
    TRY(matrix_create(ctx, &memory, vectors ? a.rows : 0, a.rows, &basis));
    ALLOCATE(ctx, &memory, beside, a.rows);
    ALLOCATE(ctx, &memory, work, 2 * a.rows);
    mirror_lower_triangle(a);
    reduce_to_tridiagonal(a, values, beside, basis, work);
    USING_BLAS;
    int info;
    if (!vectors) {
        LAPACK_dsterf(INT(a.rows), values, beside, &info);
        return converged(ctx, info);
    }
    LAPACK_dsteqr("V", INT(a.rows), values, beside, basis.at, INT(a.rows), work, &info);
    matrix_copy(a, basis);
    return converged(ctx, info);
}

lca_status symmetric_eigen(lca_context *ctx, matrix a, bool vectors, double *values) {
    if (a.rows == 0)
        return LCA_OK;
    TRY(require_finite(ctx, a));
    if (a.rows <= PLAIN_ORDER)
        return small_eigen(ctx, a, vectors, values);
    SCRATCH(memory);
    const size_t size = WORK_PER_ROW * a.rows + (vectors ? 2 * a.rows * a.rows : 0);
    const size_t index_size = 5 * a.rows + 3;
    if (size > INT32_MAX)
        return FAIL(ctx, LCA_ERROR_LIMIT, "a matrix of order %zu is too large", a.rows);
    double *work;
    int *indices;
    ALLOCATE(ctx, &memory, work, size);
    ALLOCATE(ctx, &memory, indices, index_size);
    USING_BLAS;
    int info;
    LAPACK_dsyevd(vectors ? "V" : "N", "U", INT(a.rows), a.at, INT(stride_of(a)), values, work,
                  INT(size), indices, INT(index_size), &info);
    return converged(ctx, info);
}

lca_status singular_values(lca_context *ctx, matrix a, double *values) {
    if (a.rows == 0 || a.columns == 0)
        return LCA_OK;
    TRY(require_finite(ctx, a));
    SCRATCH(memory);
    workspace work;
    TRY(workspace_for(ctx, &memory, a, &work));
    USING_BLAS;
    int info;
    LAPACK_dgesvd("N", "N", INT(a.columns), INT(a.rows), a.at, INT(stride_of(a)), values, NULL,
                  INT(1), NULL, INT(1), work.at, &work.size, &info);
    return converged(ctx, info);
}
