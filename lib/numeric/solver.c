#include "numeric/solver.h"

#include "numeric/linear.h"
#include <math.h>

/* On the scale of a unit diagonal. A ridge at a converged maximum lies well below this. */
#define FLAT 1e-7

static bool try_cholesky(matrix a) {
    if (!cholesky(a))
        return false;
    for (size_t i = 0; i < a.rows; i++)
        if (AT(a, i, i) * AT(a, i, i) < 10 * FLAT)
            return false;
    return true;
}

lca_status solver_create(lca_context *ctx, arena *memory, matrix information, solver *out) {
    const size_t n = information.rows;
    *out = (solver){0};
    ALLOCATE(ctx, memory, out->scale, n);
    for (size_t i = 0; i < n; i++)
        out->scale[i] = AT(information, i, i) != 0 ? 1 / sqrt(fabs(AT(information, i, i))) : 1;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            AT(information, i, j) *= out->scale[i] * out->scale[j];
    TRY(matrix_clone(ctx, memory, information, &out->factor));
    if (n == 0 || try_cholesky(out->factor))
        return LCA_OK;

    out->factor = information;
    ALLOCATE(ctx, memory, out->spectrum, n);
    TRY(symmetric_eigen(ctx, out->factor, true, out->spectrum));
    for (size_t i = 0; i < n; i++) {
        out->flat += fabs(out->spectrum[i]) <= FLAT;
        out->rising += out->spectrum[i] < -FLAT;
    }
    return LCA_OK;
}

static void scale_columns(const solver *s, matrix rows) {
    for (size_t r = 0; r < rows.rows; r++)
        for (size_t i = 0; i < rows.columns; i++)
            AT(rows, r, i) *= s->scale[i];
}

static lca_status apply_spectrum(lca_context *ctx, const solver *s, matrix rows) {
    SCRATCH(scratch);
    matrix along;
    TRY(matrix_create(ctx, &scratch, rows.rows, rows.columns, &along));
    multiply(along, 0, 1, rows, AS_IS, s->factor, TRANSPOSED);
    for (size_t r = 0; r < rows.rows; r++) {
        const double negligible = 1e-4 * sqrt(dot(ROW(along, r), ROW(along, r), along.columns));
        for (size_t i = 0; i < along.columns; i++) {
            double *part = &AT(along, r, i);
            if (fabs(s->spectrum[i]) > FLAT)
                *part /= s->spectrum[i];
            else
                *part = fabs(*part) > negligible ? NAN : 0;
        }
    }
    multiply(rows, 0, 1, along, AS_IS, s->factor, AS_IS);
    return LCA_OK;
}

lca_status solver_apply(lca_context *ctx, const solver *s, matrix rows) {
    scale_columns(s, rows);
    if (s->spectrum != NULL)
        TRY(apply_spectrum(ctx, s, rows));
    else if (rows.columns > 0)
        cholesky_solve(s->factor, rows);
    scale_columns(s, rows);
    return LCA_OK;
}

lca_status solver_inverse_root(lca_context *ctx, arena *memory, const solver *s, matrix *out) {
    TRY(matrix_clone(ctx, memory, s->factor, out));
    if (s->spectrum == NULL)
        invert_lower_triangle(*out);
    for (size_t i = 0; s->spectrum != NULL && i < out->rows; i++)
        for (size_t j = 0; j < out->columns; j++)
            AT(*out, i, j) /= sqrt(s->spectrum[i]);
    scale_columns(s, *out);
    return LCA_OK;
}
