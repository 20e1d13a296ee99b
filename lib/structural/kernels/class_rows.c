#include "structural/kernels/class_rows.h"

#include "base/limits.h"
#include "numeric/kernels/lanes.h"

/* A class or an assignment with less than this of a row is passed over. */
#define NEGLIGIBLE 1e-13

/* Up to this many classes, loops of fixed length gain more than passing any over. */
enum { FEW_CLASSES = 4 };
#define WITH_CLASSES(classes, function, ...)                                                       \
    ((classes) == 2   ? function(2, __VA_ARGS__)                                                   \
     : (classes) == 3 ? function(3, __VA_ARGS__)                                                   \
     : (classes) == 4 ? function(4, __VA_ARGS__)                                                   \
                      : function(classes, __VA_ARGS__))

#define EACH_VECTOR(j, width) for (size_t j = 0; (j) < (width); (j) += 4)

/* The classes, or assignments, that hold some of a row. */
typedef struct blend {
    size_t count;
    const double *share; /* of every class */
    const uint8_t *k;    /* NULL for all */
} blend;

INLINE blend blend_of(const double *share, size_t classes, uint8_t *room) {
    if (classes <= FEW_CLASSES)
        return (blend){classes, share, NULL};
    size_t count = 0;
    for (size_t k = 0; k < classes; k++) {
        room[count] = (uint8_t)k;
        count += !(fabs(share[k]) <= NEGLIGIBLE); /* a NaN must reach the result */
    }
    return (blend){count, share, room};
}

INLINE size_t class_in(blend b, size_t i) {
    return b.k != NULL ? b.k[i] : i;
}

INLINE void mix_vectors(double *out, bool adds, double scale, blend b, const double *rows,
                        size_t stride, size_t vectors) {
    quad sum[8];
    UNROLLED for (size_t v = 0; v < vectors; v++) sum[v] = quad_of(0);
    for (size_t i = 0; i < b.count; i++) {
        const size_t k = class_in(b, i);
        UNROLLED for (size_t v = 0; v < vectors; v++) sum[v] +=
            b.share[k] * QUAD(rows + k * stride + 4 * v);
    }
    UNROLLED for (size_t v = 0; v < vectors; v++) QUAD(out + 4 * v) =
        adds ? QUAD(out + 4 * v) + scale * sum[v] : scale * sum[v];
}

/* Sets, or adds to, `out`: `scale` times the blend of the rows. */
enum { SETS, ADDS };
INLINE void mix(double *out, bool adds, double scale, blend b, matrix rows) {
    size_t j = 0;
    for (; j + 32 <= rows.columns; j += 32)
        mix_vectors(out + j, adds, scale, b, rows.at + j, rows.stride, 8);
    for (; j + 8 <= rows.columns; j += 8)
        mix_vectors(out + j, adds, scale, b, rows.at + j, rows.stride, 2);
    if (j < rows.columns)
        mix_vectors(out + j, adds, scale, b, rows.at + j, rows.stride, 1);
}

INLINE double *state_row(const tile *t, const patterns *p, size_t i, size_t b, matrix of_state) {
    return ROW(of_state, p->block[b].first_state + t->state[i * p->pitch + b]);
}

INLINE void add_classes(double *out, double scale, blend b, matrix by_class) {
    for (size_t i = 0; i < b.count; i++) {
        const size_t first = class_in(b, i) * by_class.columns;
        EACH_VECTOR(j, by_class.columns)
        QUAD(out + first + j) += scale * QUAD(by_class.at + first + j);
    }
}

/* `by` holds derivatives by the probabilities of `likely`. They become those by the log densities,
 * and so by each of step one's features that the tile's i-th row has. */
INLINE void credit_features(const link_tile *t, size_t i, double scale, blend likely, matrix by,
                            feature_sums sums) {
    if (likely.count < 2)
        return;
    double *mean = ROW(t->room, ROOM_FOR_MEAN);
    mix(mean, SETS, 1, likely, by);
    for (size_t at = 0; at < likely.count; at++) {
        const size_t k = class_in(likely, at);
        EACH_VECTOR(j, by.columns)
        QUAD(&AT(by, k, j)) = scale * likely.share[k] * (QUAD(&AT(by, k, j)) - QUAD(mean + j));
    }
    const patterns *p = t->step_one_patterns;
    for (size_t b = 0; b < p->blocks; b++)
        add_classes(state_row(t->step_one, p, i, b, sums.of_state), 1, likely, by);
    for (size_t f = 0; f < tile_moments(t->step_one); f++)
        add_classes(ROW(sums.of_feature, p->features + f), tile_moment(t->step_one, i, f), likely,
                    by);
}

/* Rows with the same pattern of step three and the same error matrix. */
typedef struct run {
    const structure *fit;
    size_t first_error;
    const double *joint;
    matrix pull;
    matrix of_assignment; /* the pull of a unit of weight assigned to each class */
    double *chance;       /* of each assignment, under ML */
    double *assigned;     /* the run's weight on each assignment so far */
} run;

/* What each assignment says of the true classes, and so what it pulls. */
INLINE void begin_run(size_t classes, run r) {
    const class_source known = r.fit->how->source;
    for (size_t s = 0; s < classes; s++) {
        uint8_t room[MOST_CLASSES];
        double says[MOST_CLASSES];
        if (known == BY_ERROR_MATRIX)
            r.chance[s] = posterior_given_assignment(r.fit->m.errors, classes, r.joint, s, says);
        else
            for (size_t k = 0; k < classes; k++)
                says[k] = known == BY_INVERSE_ERRORS
                              ? AT(r.fit->inverse_errors, r.first_error + s, k)
                              : k == s;
        mix(ROW(r.of_assignment, s), SETS, 1, blend_of(says, classes, room), r.pull);
        r.assigned[s] = 0;
    }
}

/* The derivatives of the run's pull by each entry of the error matrix. BCH's come through the
 * inverse alone; ML's also directly, since the entry weighs its own class in the posterior. */
INLINE void add_error_slopes(size_t classes, run r, matrix by_errors) {
    const bool inverted = r.fit->how->source == BY_INVERSE_ERRORS;
    double corrected[MOST_CLASSES];
    for (size_t k = 0; k < classes; k++) {
        corrected[k] = 0;
        for (size_t s = 0; inverted && s < classes; s++)
            corrected[k] += r.assigned[s] * AT(r.fit->inverse_errors, r.first_error + s, k);
    }
    for (size_t s = 0; s < classes; s++) {
        const double scale = inverted ? 1 : r.assigned[s] / r.chance[s], direct = !inverted;
        for (size_t k = 0; scale != 0 && k < classes; k++) {
            double *entry = ROW(by_errors, (r.first_error + k) * classes + s);
            const double share = scale * (inverted ? corrected[k] : r.joint[k]);
            EACH_VECTOR(j, r.pull.columns)
            QUAD(entry + j) +=
                share * (direct * QUAD(&AT(r.pull, k, j)) - QUAD(&AT(r.of_assignment, s, j)));
        }
    }
}

INLINE void pull_by_assignment(size_t classes, const class_link *link, const link_tile *t, size_t i,
                               run r, row_pulls out) {
    const classification *c = r.fit->classes;
    const size_t width = r.pull.columns;
    const double weight = r.fit->weight[t->rows[i]], own_weight = c->rows.weight[t->rows[i]];
    const matrix by_posterior = matrix_of(ROW(t->room, ROOM_FOR_SLOPES), classes, width);
    uint8_t room[2][MOST_CLASSES];
    double modal[MOST_CLASSES];
    if (c->modal)
        assign(ROW(t->posterior, i), classes, true, modal);
    const blend likely = blend_of(ROW(t->posterior, i), classes, room[0]);
    const blend assigned = c->modal ? blend_of(modal, classes, room[1]) : likely;
    for (size_t a = 0; out.by_errors.at != NULL && a < assigned.count; a++)
        r.assigned[class_in(assigned, a)] += weight * assigned.share[class_in(assigned, a)];

    const bool linked = link->step_two.rows > 0;
    for (size_t at = 0; linked && at < likely.count; at++) {
        const size_t k = class_in(likely, at);
        mix(ROW(by_posterior, k), SETS, own_weight, assigned,
            matrix_block(link->step_two, r.first_error, k * width, classes, width));
    }
    if (out.pull.at != NULL) {
        mix(ROW(out.pull, i), SETS, weight, assigned, r.of_assignment);
        if (linked) /* a quadratic form is half its derivatives times its variables */
            mix(ROW(out.pull, i), ADDS, c->modal ? 1 : 0.5, likely, by_posterior);
    }
    if (out.by_feature.of_state.at == NULL)
        return;
    if (!linked)
        matrix_zero(by_posterior);
    /* A modal assignment is flat in the posteriors; a proportional one is the posteriors. */
    add_classes(by_posterior.at, c->modal ? 0 : weight, likely, r.of_assignment);
    credit_features(t, i, 1, likely, by_posterior, out.by_feature);
}

INLINE size_t first_error_of(const structure *fit, size_t row) {
    return classification_stratum(fit->classes, row) * fit->m.classes;
}

INLINE void pull_by_assignments(size_t classes, const class_link *link, const link_tile *t,
                                row_pulls out) {
    const size_t width = link->step_three.width;
    double chance[MOST_CLASSES] = {0}, assigned[MOST_CLASSES] = {0};
    run r = {.fit = link->t->fit,
             .of_assignment = matrix_of(ROW(t->room, ROOM_FOR_ASSIGNMENTS), classes, width),
             .chance = chance,
             .assigned = assigned};
    for (size_t turn = 0; turn < t->count;) {
        const size_t place = t->place[t->order[turn]];
        r.first_error = first_error_of(r.fit, t->rows[t->order[turn]]);
        r.joint = ROW(t->joint, place);
        r.pull = matrix_of(ROW(t->pulls, place), classes, width);
        begin_run(classes, r);
        for (; turn < t->count && t->place[t->order[turn]] == place &&
               first_error_of(r.fit, t->rows[t->order[turn]]) == r.first_error;
             turn++)
            pull_by_assignment(classes, link, t, t->order[turn], r, out);
        if (out.by_errors.at != NULL)
            add_error_slopes(classes, r, out.by_errors);
    }
}

/* The row's classes are weighted by their posteriors, which its items move. */
static void pull_by_items(const structure *fit, size_t width, const link_tile *t, row_pulls out) {
    const size_t classes = fit->m.classes;
    const matrix by_posterior = matrix_of(ROW(t->room, ROOM_FOR_SLOPES), classes, width);
    for (size_t i = 0; i < t->count; i++) {
        uint8_t room[MOST_CLASSES];
        const matrix pull = matrix_of(ROW(t->pulls, t->place[i]), classes, width);
        const blend likely = blend_of(ROW(t->joint, t->place[i]), classes, room);
        const double weight = fit->weight[t->rows[i]];
        if (out.pull.at != NULL)
            mix(ROW(out.pull, i), SETS, weight, likely, pull);
        if (out.by_feature.of_state.at != NULL) {
            matrix_copy(by_posterior, pull);
            credit_features(t, i, weight, likely, by_posterior, out.by_feature);
        }
    }
}

void KERNEL(class_rows_pull)(const class_link *link, const link_tile *t, row_pulls out) {
    const structure *fit = link->t->fit;
    if (uses_items(fit->how))
        pull_by_items(fit, link->step_three.width, t, out);
    else
        WITH_CLASSES(fit->m.classes, pull_by_assignments, link, t, out);
}

INLINE void add_scores(size_t classes, const link_tile *t, const double *weight, feature_sums pulls,
                       matrix out) {
    const patterns *p = t->step_one_patterns;
    for (size_t i = 0; i < t->count; i++) {
        uint8_t room[MOST_CLASSES];
        const blend likely = blend_of(ROW(t->posterior, i), classes, room);
        const double scale = weight[t->rows[i]];
        for (size_t b = 0; b < p->blocks; b++)
            mix(ROW(out, i), ADDS, scale, likely,
                matrix_of(state_row(t->step_one, p, i, b, pulls.of_state), classes, out.columns));
        for (size_t f = 0; f < tile_moments(t->step_one); f++)
            mix(ROW(out, i), ADDS, scale * tile_moment(t->step_one, i, f), likely,
                matrix_of(ROW(pulls.of_feature, p->features + f), classes, out.columns));
    }
}

void KERNEL(class_rows_add_scores)(const link_tile *t, const double *weight, feature_sums pulls,
                                   matrix out) {
    WITH_CLASSES(t->posterior.columns, add_scores, t, weight, pulls, out);
}
