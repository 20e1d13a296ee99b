#include "measure/coordinates.h"

#include "base/limits.h"
#include "measure/model.h"
#include "numeric/linear.h"
#include <string.h>

/* Where a free probability is evaluated if it lies closer to 0 than this. */
#define NEAREST_TO_ZERO 1e-7

/* A set of probabilities that sum to 1, as positions in the table. */
typedef struct simplex_set {
    size_t first, step, count;
} simplex_set;

static size_t simplex_sets(const component *c) {
    return c->family->sums == SIMPLEX_OF_LEVELS ? c->classes : c->features;
}

static simplex_set simplex_set_of(const component *c, size_t index) {
    if (c->family->sums == SIMPLEX_OF_LEVELS)
        return (simplex_set){c->first_feature * c->stride + index, c->stride, c->features};
    return (simplex_set){(c->first_feature + index) * c->stride, 1, c->classes};
}

#define EACH_ENTRY(entry, set)                                                                     \
    for (size_t entry = (set).first; (entry) < (set).first + (set).count * (set).step;             \
         (entry) += (set).step)

static double total_count(const coordinates *at, simplex_set set) {
    double total = 0;
    EACH_ENTRY(entry, set) total += at->counts.at[entry];
    return total;
}

/* With known classes the estimates are the proportions themselves, even if negative. */
static void take_proportions(coordinates *at, const component *c) {
    for (size_t index = 0; index < simplex_sets(c); index++) {
        const simplex_set set = simplex_set_of(c, index);
        const double total = total_count(at, set);
        EACH_ENTRY(entry, set) {
            const double p = at->counts.at[entry] / total;
            at->d.table.at[entry] = fabs(p) > NEAREST_TO_ZERO && isfinite(p) ? p : NEAREST_TO_ZERO;
            at->counts.at[entry] = at->d.table.at[entry] * total;
        }
    }
}

static void add_slope(coordinates *at, size_t entry, size_t coordinate, double value) {
    const size_t stride = at->d.m->stride;
    at->slopes[at->end_slope[entry / stride]++] =
        (slope){(uint32_t)(entry % stride), (uint32_t)coordinate, value};
}

static void chart_simplex(coordinates *at, const component *c) {
    const double *p = at->d.table.at;
    const bool holds = at->d.m->given != CLASS_KNOWN;
    for (size_t index = 0; index < simplex_sets(c); index++) {
        const simplex_set set = simplex_set_of(c, index);
        const bool empty = fabs(total_count(at, set)) < 1e-9 * at->d.m->size;
        size_t largest = set.first;
        EACH_ENTRY(entry, set) largest = p[entry] > p[largest] ? entry : largest;
        EACH_ENTRY(entry, set) {
            if (entry == largest || empty || (holds && p[entry] < BOUNDARY_PROBABILITY))
                continue;
            add_slope(at, entry, at->count, 1 / p[entry]);
            add_slope(at, largest, at->count++, -1 / p[largest]);
        }
    }
}

/* Takes the parameters in order, and holds each that adds no information to those before it: it
 * has run off to infinity, or was never estimable. */
static lca_status choose_parameters(lca_context *ctx, coordinates *at, const component *c,
                                    matrix complete) {
    SCRATCH(scratch);
    matrix rest;
    TRY(matrix_clone(ctx, &scratch, complete, &rest));
    const double least = 1e-8 * fmin(at->d.m->size, 1e4);
    for (size_t i = 0; i < rest.rows; i++) {
        if (!(fabs(AT(rest, i, i)) > fmax(least, 1e-10 * fabs(AT(complete, i, i)))))
            continue;
        at->of_parameter[c->first_parameter + i] = (int32_t)at->count++;
        for (size_t j = i + 1; j < rest.rows; j++)
            add_scaled(&AT(rest, j, j), -AT(rest, i, j) / AT(rest, i, i), &AT(rest, i, j),
                       rest.rows - j);
    }
    return LCA_OK;
}

static lca_status chart_smooth(lca_context *ctx, arena *memory, coordinates *at,
                               const component *c) {
    const mixture *m = at->d.m;
    const piece p = piece_of(c, at->d.x, at->d.table, at->counts);
    matrix *complete = &at->complete[c - m->component];
    TRY(matrix_create(ctx, memory, c->parameters, c->parameters, complete));
    if (is_regression(c))
        TRY(pass_add_curvature(ctx, &at->d, c != m->regression[0], *complete));
    else
        c->family->add_information(p, *complete);
    /* A coefficient on its way to infinity stays in, so that it can be seen to be unbounded. */
    for (size_t i = 0; is_regression(c) && i < c->parameters; i++) {
        AT(*complete, i, i) += 1e-12 * m->size;
        at->of_parameter[c->first_parameter + i] = (int32_t)at->count++;
    }
    if (!is_regression(c))
        TRY(choose_parameters(ctx, at, c, *complete));

    double *slopes = NULL;
    ALLOCATE(ctx, memory, slopes, c->parameters);
    for (size_t f = 0; f < c->features; f++)
        for (size_t k = 0; k < c->classes; k++) {
            memset(slopes, 0, c->parameters * sizeof *slopes);
            c->family->entry_slopes(p, f, k, slopes);
            for (size_t i = 0; i < c->parameters; i++) {
                const int32_t coordinate = at->of_parameter[c->first_parameter + i];
                if (slopes[i] != 0 && coordinate >= 0)
                    add_slope(at, (c->first_feature + f) * c->stride + k, (size_t)coordinate,
                              slopes[i]);
            }
        }
    return LCA_OK;
}

/* No entry of the table depends on more parameters than its component has features, bar shares. */
static lca_status make_room(lca_context *ctx, arena *memory, coordinates *at) {
    const mixture *m = at->d.m;
    ALLOCATE(ctx, memory, at->first, m->components + 1);
    ALLOCATE(ctx, memory, at->complete, m->components);
    ALLOCATE(ctx, memory, at->first_slope, m->features);
    ALLOCATE(ctx, memory, at->end_slope, m->features);
    ALLOCATE(ctx, memory, at->of_parameter, m->parameters);
    memset(at->of_parameter, -1, m->parameters * sizeof *at->of_parameter);
    size_t slopes = 0;
    for (const component *c = m->component; c < m->component + m->components && !c->fixed; c++)
        for (size_t f = c->first_feature; f < c->first_feature + c->features; f++) {
            at->first_slope[f] = at->end_slope[f] = slopes;
            slopes += c->classes * (c->features + 1);
        }
    ALLOCATE(ctx, memory, at->slopes, slopes);
    return LCA_OK;
}

lca_status coordinates_create(lca_context *ctx, arena *memory, const mixture *m, const double *x,
                              coordinates *out) {
    pass p;
    TRY(pass_at(ctx, memory, m, x, &p));
    *out = (coordinates){.d = p.d, .counts = p.counts};
    for (size_t j = 0; m->given == CLASS_KNOWN && j < m->components; j++)
        if (m->component[j].family->sums != NO_SIMPLEX)
            take_proportions(out, &m->component[j]);
    TRY(make_room(ctx, memory, out));
    for (size_t j = 0; j < m->components; j++) {
        const component *c = &m->component[j];
        if (!c->fixed && c->family->sums != NO_SIMPLEX)
            chart_simplex(out, c);
        else if (!c->fixed)
            TRY(chart_smooth(ctx, memory, out, c));
        out->first[j + 1] = out->count;
    }
    return LCA_OK;
}

void coordinates_add_entry(const coordinates *at, size_t feature, size_t k, double scale,
                           double *gradient) {
    EACH_SLOPE(s, at, feature) {
        if (s->k == k)
            gradient[s->coordinate] += scale * s->value;
    }
}

void coordinates_add_own(const coordinates *at, const component *c, const double *by_parameter,
                         double scale, double *gradient) {
    const int32_t *coordinate = at->of_parameter + c->first_parameter;
    for (size_t i = 0; i < c->parameters; i++)
        if (coordinate[i] >= 0)
            gradient[coordinate[i]] += scale * by_parameter[i];
}

size_t coordinates_room(const coordinates *at) {
    const mixture *m = at->d.m;
    size_t room = 0;
    for (size_t j = 0; j < m->regressions; j++)
        room += m->classes * m->regression[j]->parameters;
    return room;
}

/* Class k's derivatives go into the row `out + k * row_step`, so a step of 0 sums over classes. */
static inline void add_pattern_slopes(const coordinates *at, const tile *t, size_t i,
                                      slope_source from, const double *weight, double *room,
                                      double *out, size_t row_step) {
    const mixture *m = at->d.m;
    const patterns *p = &m->data;
    for (size_t j = 0; from == FROM_ALL && j < p->columns; j++) {
        const size_t level = pattern_level(p, t->pattern[i], j);
        if (level < p->column[j].levels)
            EACH_SLOPE(s, at, p->column[j].first_feature + level) {
                out[s->k * row_step + s->coordinate] += weight[s->k] * s->value;
            }
    }
    for (size_t f = 0; f < tile_moments(t); f++) {
        const double moment = tile_moment(t, i, f);
        EACH_SLOPE(s, at, p->features + f) {
            out[s->k * row_step + s->coordinate] += weight[s->k] * s->value * moment;
        }
    }
    for (size_t j = 0; j < m->regressions; j++) {
        const component *c = m->regression[j];
        const matrix slopes = matrix_of(room, m->classes, c->parameters);
        c->family->pattern_slopes(tile_regression(t, &at->d, j), i, slopes);
        for (size_t k = 0; k < m->classes; k++)
            coordinates_add_own(at, c, ROW(slopes, k), weight[k], out + k * row_step);
    }
}

lca_status coordinates_scores(lca_context *ctx, const coordinates *at, const tile *t, matrix weight,
                              matrix scores) {
    SCRATCH(scratch);
    double *room = NULL;
    ALLOCATE(ctx, &scratch, room, coordinates_room(at));
    matrix_zero(scores);
    for (size_t i = 0; i < t->rows; i++)
        add_pattern_slopes(at, t, i, FROM_ALL, ROW(weight, i), room, ROW(scores, i), 0);
    return LCA_OK;
}

void coordinates_class_slopes(const coordinates *at, const tile *t, size_t i, slope_source from,
                              double *room, matrix out) {
    double ones[MOST_CLASSES] = {0};
    for (size_t k = 0; k < out.rows; k++)
        ones[k] = 1;
    matrix_zero(out);
    add_pattern_slopes(at, t, i, from, ones, room, out.at, out.stride);
}
