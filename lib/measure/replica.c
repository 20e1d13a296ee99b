#include "measure/replica.h"

#include "measure/draw.h"
#include "measure/information.h"
#include "numeric/linear.h"

enum { FEWEST_PEOPLE = 8192, PEOPLE_PER_PARAMETER = 8 };

/* Replaces the answers of pattern i, and keeps its group and its gaps. */
static void redraw(const measurement *me, random_stream *stream, patterns *p, size_t i) {
    const double *share = ROW(me->d.table, pattern_level(p, i, 0));
    const size_t k = random_category(stream, share, me->m.classes, 1);
    for (size_t j = 0, index = 1; j < me->model->items; j++) {
        const component *c = &me->m.component[j + 1];
        const double answer = model_draw_answer(me->model, stream, k, j);
        if (c->item->kind == ITEM_CONTINUOUS) {
            double *y = &AT(p->values, i, c->first_value);
            *y = isnan(*y) ? NAN : (answer - c->centre) / c->scale;
            continue;
        }
        const pattern_column *of = &p->column[index];
        const size_t was = pattern_level(p, i, index++);
        uint8_t *state = &p->state[i * p->pitch + of->block];
        if (was < of->levels)
            *state = (uint8_t)(*state - was * of->place + (size_t)answer * of->place);
    }
}

lca_status expected_information(lca_context *ctx, arena *memory, const measurement *me,
                                coordinates *at, matrix *out) {
    const density *d = &me->d;
    const size_t people = FEWEST_PEOPLE + PEOPLE_PER_PARAMETER * d->m->parameters;
    random_stream stream = random_open(0, RANDOM_SIMULATION, 0);
    patterns drawn;
    mixture *m = NULL;
    ALLOCATE(ctx, memory, m, 1);
    TRY(patterns_thin(ctx, memory, &d->m->data, people, ONE_PER_DRAW, &drawn));
    for (size_t i = 0; i < drawn.count; i++)
        redraw(me, &stream, &drawn, i);
    TRY(mixture_vary(ctx, memory, d->m, &drawn, d->m->classes, m));
    TRY(coordinates_create(ctx, memory, m, d->x, at));

    SCRATCH(scratch);
    tile *t = NULL;
    matrix scores;
    TRY(check_information_size(ctx, at->count, 0));
    TRY(tile_create(ctx, &scratch, m, drawn.count, &t));
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, at->count, &scores));
    TRY(matrix_create(ctx, memory, at->count, at->count, out));
    for (size_t first = 0; first < drawn.count; first += TILE_ROWS) {
        tile_load_range(t, &at->d, first, drawn.count);
        scores.rows = t->rows;
        TRY(coordinates_scores(ctx, at, t, t->joint, scores));
        add_symmetric_product(*out, scores, scores);
        TRY(checkpoint(ctx));
    }
    for (size_t i = 0; i < at->count * at->count; i++)
        out->at[i] /= (double)drawn.count;
    return LCA_OK;
}
