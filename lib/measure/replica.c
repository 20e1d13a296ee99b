/* A plain sample would hold nobody with a rare answer, and too few of a rare class, and so miss
 * most of what is known of their parameters. People are therefore drawn in strata, and weighted
 * back to the model: each class gets as many, and each answer that is rare in a class some more. */
#include "measure/replica.h"

#include "measure/draw.h"
#include "measure/information.h"
#include "numeric/linear.h"

enum { FEWEST_PEOPLE = 8192, PEOPLE_PER_PARAMETER = 8, PEOPLE_PER_ANSWER = 64, MOST_GROWTH = 4 };

/* People of class k; with a column, only those at this level of it. */
typedef struct stratum {
    size_t k, column, level; /* column 0 holds the groups, and stands for none */
} stratum;

typedef struct strata {
    const measurement *me;
    stratum *rare;
    size_t rare_count;
    size_t per_class, per_answer;
} strata;

static double chance_of(const density *d, size_t j, size_t level, size_t k) {
    return AT(d->table, d->m->data.column[j].first_feature + level, k);
}

static lca_status plan_strata(lca_context *ctx, arena *memory, const measurement *me, strata *out) {
    const mixture *m = &me->m;
    const size_t people = FEWEST_PEOPLE + PEOPLE_PER_PARAMETER * m->parameters;
    *out = (strata){.me = me, .per_class = divide_up(people, m->classes)};
    ALLOCATE(ctx, memory, out->rare, m->data.features * m->classes);
    for (size_t j = 1; j < m->data.columns; j++)
        for (size_t level = 0; level < m->data.column[j].levels; level++)
            for (size_t k = 0; k < m->classes; k++) {
                const double p = chance_of(&me->d, j, level, k);
                if (p >= BOUNDARY_PROBABILITY && p * (double)out->per_class < PEOPLE_PER_ANSWER)
                    out->rare[out->rare_count++] = (stratum){k, j, level};
            }
    out->per_answer =
        size_min(PEOPLE_PER_ANSWER, divide_up(MOST_GROWTH * people, size_max(out->rare_count, 1)));
    return LCA_OK;
}

static size_t strata_people(const strata *s) {
    return s->per_class * s->me->m.classes + s->per_answer * s->rare_count;
}

/* Multiples of the golden ratio give each stratum its share of any stretch of people, and so of
 * each group and each kind of gap. */
static stratum stratum_of(const strata *s, size_t person) {
    const uint64_t fraction = (person + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    const size_t place = (size_t)(fraction * strata_people(s) >> 32);
    const size_t plain = s->per_class * s->me->m.classes;
    return place < plain ? (stratum){.k = place / s->per_class}
                         : s->rare[(place - plain) / s->per_answer];
}

/* Replaces the answers of pattern i, and keeps its group and its gaps. */
static void redraw(const measurement *me, stratum from, random_stream *stream, patterns *p,
                   size_t i) {
    for (size_t j = 0, index = 1; j < me->model->items; j++) {
        const component *c = &me->m.component[j + 1];
        const double answer = model_draw_answer(me->model, stream, from.k, j);
        if (c->item->kind == ITEM_CONTINUOUS) {
            double *y = &AT(p->values, i, c->first_value);
            *y = isnan(*y) ? NAN : (answer - c->centre) / c->scale;
            continue;
        }
        const pattern_column *of = &p->column[index];
        const size_t level = index == from.column ? from.level : (size_t)answer;
        const size_t was = pattern_level(p, i, index++);
        uint8_t *state = &p->state[i * p->pitch + of->block];
        if (was < of->levels)
            *state = (uint8_t)(*state - was * of->place + level * of->place);
    }
}

/* The density of pattern i under the model, over that under all the strata together. */
static double importance(const strata *s, const patterns *p, size_t i, const double *posterior) {
    const density *d = &s->me->d;
    const double *share = ROW(d->table, pattern_level(p, i, 0));
    double people = 0;
    for (size_t k = 0; k < d->m->classes; k++)
        people += (double)s->per_class * posterior[k] / share[k];
    for (const stratum *r = s->rare; r < s->rare + s->rare_count; r++) {
        const size_t level = pattern_level(p, i, r->column);
        const double in_class = (double)s->per_answer * posterior[r->k] / share[r->k];
        if (level == r->level)
            people += in_class / chance_of(d, r->column, level, r->k);
        else if (level == p->column[r->column].levels)
            people += in_class;
    }
    return (double)strata_people(s) / people;
}

static lca_status weigh_back(lca_context *ctx, const strata *s, patterns *drawn) {
    const measurement *me = s->me;
    SCRATCH(scratch);
    mixture m;
    density d;
    tile *t = NULL;
    TRY(mixture_vary(ctx, &scratch, &me->m, drawn, me->m.classes, &m));
    TRY(density_at(ctx, &scratch, &m, me->d.x, &d));
    TRY(tile_create(ctx, &scratch, &m, drawn->count, &t));
    for (size_t first = 0; first < drawn->count; first += TILE_ROWS) {
        tile_load_range(t, &d, first, drawn->count);
        for (size_t i = 0; i < t->rows; i++)
            drawn->weight[first + i] *= importance(s, drawn, first + i, ROW(t->joint, i));
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}

static lca_status draw_replica(lca_context *ctx, arena *memory, const measurement *me,
                               mixture *out) {
    SCRATCH(scratch);
    random_stream stream = random_open(0, RANDOM_SIMULATION, 0);
    strata s;
    patterns drawn;
    TRY(plan_strata(ctx, &scratch, me, &s));
    TRY(patterns_thin(ctx, memory, &me->m.data, strata_people(&s), ONE_PER_DRAW, &drawn));
    for (size_t i = 0; i < drawn.count; i++)
        redraw(me, stratum_of(&s, i), &stream, &drawn, i);
    TRY(weigh_back(ctx, &s, &drawn));
    return mixture_vary(ctx, memory, &me->m, &drawn, me->m.classes, out);
}

lca_status expected_information(lca_context *ctx, arena *memory, const measurement *me,
                                coordinates *at, matrix *out) {
    mixture *m = NULL;
    ALLOCATE(ctx, memory, m, 1);
    TRY(draw_replica(ctx, memory, me, m));
    TRY(coordinates_create(ctx, memory, m, me->d.x, at));

    SCRATCH(scratch);
    const patterns *drawn = &m->data;
    tile *t = NULL;
    matrix scores;
    TRY(check_information_size(ctx, at->count, 0));
    TRY(tile_create(ctx, &scratch, m, drawn->count, &t));
    TRY(matrix_create(ctx, &scratch, TILE_ROWS, at->count, &scores));
    TRY(matrix_create(ctx, memory, at->count, at->count, out));
    for (size_t first = 0; first < drawn->count; first += TILE_ROWS) {
        tile_load_range(t, &at->d, first, drawn->count);
        scores.rows = t->rows;
        for (size_t i = 0; i < t->rows; i++)
            for (size_t k = 0; k < m->classes; k++)
                AT(t->joint, i, k) *= sqrt(drawn->weight[first + i] / m->size);
        TRY(coordinates_scores(ctx, at, t, t->joint, scores));
        add_symmetric_product(*out, scores, scores);
        TRY(checkpoint(ctx));
    }
    return LCA_OK;
}
