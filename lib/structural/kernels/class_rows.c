#include "structural/kernels/class_rows.h"

#include "base/limits.h"
#include "numeric/kernels/lanes.h"

/* A class or an assignment with less than this of a row is passed over. */
#define NEGLIGIBLE 1e-13

#define EACH_VECTOR(j, width) for (size_t j = 0; (j) < (width); (j) += 4)

/* The classes, or assignments, that hold some of a row. */
typedef struct blend {
    size_t count, k[MOST_CLASSES];
    double share[MOST_CLASSES];
} blend;

INLINE void blend_of(const double *share, size_t classes, blend *out) {
    size_t count = 0;
    for (size_t k = 0; k < classes; k++) {
        out->k[count] = k;
        out->share[count] = share[k];
        count += fabs(share[k]) > NEGLIGIBLE;
    }
    out->count = count;
}

INLINE void mix_vectors(double *out, bool adds, double scale, const blend *b, const double *rows,
                        size_t width, size_t vectors) {
    quad sum[8];
    UNROLLED for (size_t v = 0; v < vectors; v++) sum[v] = quad_of(0);
    for (size_t i = 0; i < b->count; i++) {
        const double *row = rows + b->k[i] * width;
        UNROLLED for (size_t v = 0; v < vectors; v++) sum[v] += b->share[i] * QUAD(row + 4 * v);
    }
    UNROLLED for (size_t v = 0; v < vectors; v++) QUAD(out + 4 * v) =
        adds ? QUAD(out + 4 * v) + scale * sum[v] : scale * sum[v];
}

/* Sets, or adds to, `out`: `scale` times the blend of `rows`, which are each `width` long. */
enum { SETS, ADDS };
INLINE void mix(double *out, bool adds, double scale, const blend *b, const double *rows,
                size_t width) {
    size_t j = 0;
    for (; j + 32 <= width; j += 32)
        mix_vectors(out + j, adds, scale, b, rows + j, width, 8);
    for (; j + 16 <= width; j += 16)
        mix_vectors(out + j, adds, scale, b, rows + j, width, 4);
    for (; j + 8 <= width; j += 8)
        mix_vectors(out + j, adds, scale, b, rows + j, width, 2);
    if (j < width)
        mix_vectors(out + j, adds, scale, b, rows + j, width, 1);
}

/* The derivatives by log densities, of something with derivatives `by` by the probabilities `p`. */
INLINE void through_softmax(size_t classes, size_t width, double scale, const double *p,
                            const double *by, double *by_log_joint) {
    EACH_VECTOR(j, width) {
        quad mean = {0};
        for (size_t k = 0; k < classes; k++)
            mean += p[k] * QUAD(by + k * width + j);
        for (size_t k = 0; k < classes; k++)
            QUAD(by_log_joint + k * width + j) = scale * p[k] * (QUAD(by + k * width + j) - mean);
    }
}

/* Rows with the same pattern of step three and the same error matrix. */
typedef struct run {
    const structure *fit;
    size_t classes, width, first_error;
    const double *joint, *pull;
    double *of_assignment; /* the pull of a unit of weight assigned to each class */
    double chance[MOST_CLASSES], assigned[MOST_CLASSES];
} run;

/* What each assignment says of the true classes, and so what it pulls. */
INLINE void begin_run(run *r) {
    const class_source known = r->fit->how->source;
    for (size_t s = 0; s < r->classes; s++) {
        blend says;
        double share[MOST_CLASSES];
        if (known == BY_ERROR_MATRIX)
            r->chance[s] = posterior_given_assignment(&r->fit->m, r->joint, s, share);
        for (size_t k = 0; known != BY_ERROR_MATRIX && k < r->classes; k++)
            share[k] = known == BY_INVERSE_ERRORS
                           ? AT(r->fit->inverse_errors, r->first_error + s, k)
                           : k == s;
        blend_of(share, r->classes, &says);
        mix(r->of_assignment + s * r->width, SETS, 1, &says, r->pull, r->width);
        r->assigned[s] = 0;
    }
}

INLINE void add_error_slopes(const run *r, matrix by_errors) {
    const bool inverted = r->fit->how->source == BY_INVERSE_ERRORS;
    const size_t classes = r->classes, width = r->width;
    double corrected[MOST_CLASSES];
    for (size_t k = 0; inverted && k < classes; k++) {
        corrected[k] = 0;
        for (size_t s = 0; s < classes; s++)
            corrected[k] += r->assigned[s] * AT(r->fit->inverse_errors, r->first_error + s, k);
    }
    for (size_t s = 0; s < classes; s++) {
        const double scale = inverted ? 1 : r->assigned[s] / r->chance[s], direct = !inverted;
        for (size_t k = 0; scale != 0 && k < classes; k++) {
            double *entry = ROW(by_errors, (r->first_error + k) * classes + s);
            const double share = scale * (inverted ? corrected[k] : r->joint[k]);
            EACH_VECTOR(j, width)
            QUAD(entry + j) += share * (direct * QUAD(r->pull + k * width + j) -
                                        QUAD(r->of_assignment + s * width + j));
        }
    }
}

INLINE void pull_by_assignment(const class_link *link, const link_tile *t, size_t i, run *r,
                               row_pulls out) {
    const classification *c = r->fit->classes;
    const size_t classes = r->classes, width = r->width, block = classes * width;
    const double *posterior = ROW(t->posterior, i), weight = r->fit->weight[t->rows[i]];
    double *by_posterior = ROW(t->room, 1);
    blend likely, modal;
    blend_of(posterior, classes, &likely);
    modal.count = 1;
    modal.share[0] = 1;
    modal.k[0] = c->modal ? modal_class(posterior, classes) : 0;
    const blend *assigned = c->modal ? &modal : &likely;
    for (size_t a = 0; out.by_errors.at != NULL && a < assigned->count; a++)
        r->assigned[assigned->k[a]] += weight * assigned->share[a];

    const bool linked = link->step_two.rows > 0;
    if (linked)
        mix(by_posterior, SETS, c->rows.weight[t->rows[i]], assigned,
            ROW(link->step_two, r->first_error), block);
    if (out.pull.at != NULL) {
        mix(ROW(out.pull, i), SETS, weight, assigned, r->of_assignment, width);
        if (linked) /* a quadratic form is half its derivatives times its variables */
            mix(ROW(out.pull, i), ADDS, c->modal ? 1 : 0.5, &likely, by_posterior, width);
    }
    if (out.by_log_joint.at == NULL)
        return;
    /* A modal assignment is flat in the posteriors; a proportional one is the posteriors. */
    const double follows = c->modal ? 0 : weight;
    EACH_VECTOR(j, block)
    QUAD(by_posterior + j) =
        (linked ? QUAD(by_posterior + j) : quad_of(0)) + follows * QUAD(r->of_assignment + j);
    through_softmax(classes, width, 1, posterior, by_posterior, ROW(out.by_log_joint, i));
}

/* The row's classes are weighted by their posteriors, which its items move. */
static void pull_by_items(const structure *fit, size_t width, const link_tile *t, row_pulls out) {
    for (size_t i = 0; i < t->count; i++) {
        const double *joint = ROW(t->joint, t->place[i]), *pull = ROW(t->pulls, t->place[i]);
        const double weight = fit->weight[t->rows[i]];
        blend likely;
        blend_of(joint, fit->m.classes, &likely);
        if (out.pull.at != NULL)
            mix(ROW(out.pull, i), SETS, weight, &likely, pull, width);
        if (out.by_log_joint.at != NULL)
            through_softmax(fit->m.classes, width, weight, joint, pull, ROW(out.by_log_joint, i));
    }
}

static size_t first_error_of(const structure *fit, size_t row) {
    return classification_stratum(fit->classes, row) * fit->m.classes;
}

void KERNEL(class_rows_pull)(const class_link *link, const link_tile *t, row_pulls out) {
    const structure *fit = link->t->fit;
    if (uses_items(fit->how)) {
        pull_by_items(fit, link->step_three.width, t, out);
        return;
    }
    run r = {.fit = fit,
             .classes = fit->m.classes,
             .width = link->step_three.width,
             .of_assignment = ROW(t->room, 0)};
    for (size_t turn = 0; turn < t->count;) {
        const size_t place = t->place[t->order[turn]];
        r.first_error = first_error_of(fit, t->rows[t->order[turn]]);
        r.joint = ROW(t->joint, place);
        r.pull = ROW(t->pulls, place);
        begin_run(&r);
        for (; turn < t->count && t->place[t->order[turn]] == place &&
               first_error_of(fit, t->rows[t->order[turn]]) == r.first_error;
             turn++)
            pull_by_assignment(link, t, t->order[turn], &r, out);
        if (out.by_errors.at != NULL)
            add_error_slopes(&r, out.by_errors);
    }
}

void KERNEL(class_rows_average)(const link_tile *t, const double *weight, matrix pulls,
                                matrix out) {
    for (size_t i = 0; i < t->count; i++) {
        blend likely;
        blend_of(ROW(t->posterior, i), t->posterior.columns, &likely);
        mix(ROW(out, i), ADDS, weight[t->rows[i]], &likely, ROW(pulls, i), out.columns);
    }
}
