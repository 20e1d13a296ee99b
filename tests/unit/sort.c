/* The radix sort and the panel kernels, against their definitions. */
#include "numeric/sort.h"
#include "base/parallel.h"
#include "numeric/panel.h"
#include "numeric/random.h"
#include "support/check.h"

static double draw_key(random_stream *stream, size_t kind) {
    const double x = random_normal(stream);
    const double keys[] = {x, round(3 * x) + 0.0, exp(100 * x), 1 + 1e-15 * x, x > 1 ? INFINITY : x,
                           7};
    return keys[kind];
}

TEST(rows_come_out_in_order_with_ties_as_they_stood) {
    const size_t counts[] = {0, 1, 24, 25, 700, 40000};
    assert_ok(call_begin(context()));
    parallel_set_threads(context(), 3);
    for (size_t trial = 0; trial < 6 * COUNT(counts); trial++) {
        SCRATCH(memory);
        const size_t count = counts[trial / 6];
        random_stream stream = random_open(1, RANDOM_SIMULATION, trial);
        keyed_row *rows = arena_take(&memory, count, sizeof *rows);
        double *key = arena_take(&memory, count, sizeof *key);
        for (uint32_t i = 0; i < count; i++)
            rows[i] = (keyed_row){key[i] = draw_key(&stream, trial % 6), i, ~i};
        assert_ok(sort_rows(context(), rows, count));
        for (const keyed_row *r = rows; r < rows + count; r++) {
            assert_true(r->key == key[r->row] && r->tag == ~r->row);
            assert_true(r == rows || r[-1].key < r->key ||
                        (r[-1].key == r->key && r[-1].row < r->row));
        }
    }
    assert_ok(call_end(context(), LCA_OK));
}

static matrix random_matrix(arena *memory, size_t rows, size_t columns, random_stream *stream) {
    matrix m;
    assert_ok(matrix_create(context(), memory, rows, columns, &m));
    for (size_t i = 0; i < rows * columns; i++)
        m.at[i] = random_normal(stream);
    return m;
}

TEST(panels_of_any_shape_give_their_sums) {
    for (size_t trial = 0; trial < 200; trial++) {
        SCRATCH(memory);
        random_stream stream = random_open(2, RANDOM_SIMULATION, trial);
        const size_t people = 1 + trial % 37, width = 1 + trial % 11;
        const matrix x = random_matrix(&memory, width, people, &stream);
        const matrix w = random_matrix(&memory, 3, people, &stream);
        double squares[121] = {0}, products[33] = {0}, linear[37];
        PANEL_ADD_SQUARES(matrix_of(squares, width, width), x, w.at);
        PANEL_ADD_PRODUCTS(matrix_of(products, 3, width), w, x);
        PANEL_COMBINE(linear, x, products);
        for (size_t j = 0; j < width; j++) {
            assert_near(products[2 * width + j], dot(ROW(w, 2), ROW(x, j), people), 1e-12);
            for (size_t i = 0; i < people; i++) {
                linear[i] -= products[j] * AT(x, j, i);
                for (size_t k = 0; k < width; k++)
                    squares[j * width + k] -= w.at[i] * AT(x, j, i) * AT(x, k, i);
            }
        }
        assert_near(dot(squares, squares, COUNT(squares)) + dot(linear, linear, people), 0, 1e-20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_out_in_order_with_ties_as_they_stood),
        cmocka_unit_test(panels_of_any_shape_give_their_sums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
