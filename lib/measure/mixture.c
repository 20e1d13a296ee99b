#include "measure/mixture.h"

#include "base/limits.h"
#include "base/parallel.h"
#include <string.h>

lca_status plan_create(lca_context *ctx, arena *memory, size_t capacity, mixture_plan *out) {
    *out = (mixture_plan){0};
    ALLOCATE(ctx, memory, out->component, capacity);
    ALLOCATE(ctx, memory, out->coded, capacity);
    ALLOCATE(ctx, memory, out->measured, capacity);
    return LCA_OK;
}

component *plan_add_coded(mixture_plan *plan, const family *kind, const coded_column *coded) {
    component *c = &plan->component[plan->components++];
    *c = (component){.family = kind, .first_feature = plan->features, .features = coded->levels};
    plan->features += coded->levels;
    plan->coded[plan->coded_count++] = *coded;
    return c;
}

component *plan_add_measured(mixture_plan *plan, const family *kind, measured_columns measured) {
    component *c = &plan->component[plan->components++];
    *c = (component){.family = kind, .first_value = plan->values, .values = measured.width};
    plan->values += measured.width;
    plan->measured[plan->measured_count++] = measured;
    return c;
}

component *plan_add_shares(mixture_plan *plan, const factor *groups) {
    const coded_column coded =
        groups != NULL ? coded_from_factor(groups) : (coded_column){.levels = 1};
    return plan_add_coded(plan, &shares_family, &coded);
}

lca_status mixture_create_table(lca_context *ctx, arena *memory, const mixture *m, size_t rows,
                                matrix *out) {
    TRY(matrix_create(ctx, memory, rows, m->stride, out));
    out->columns = m->classes;
    return LCA_OK;
}

static void place_components(mixture *m) {
    m->features = m->data.features;
    m->parameters = m->free_parameters = m->regressions = 0;
    for (size_t j = 0; j < m->components; j++) {
        component *c = &m->component[j];
        c->classes = m->classes;
        c->stride = m->stride;
        if (c->family == &continuous_family) {
            c->first_feature = m->features;
            c->features = CONTINUOUS_FEATURES;
            m->features += CONTINUOUS_FEATURES;
        }
        if (is_regression(c))
            m->regression[m->regressions++] = c;
        c->first_parameter = m->parameters;
        c->parameters = c->family->parameter_count(c);
        m->parameters += c->parameters;
        if (!c->fixed)
            m->free_parameters = m->parameters;
    }
}

/* The weight of each state, and last of all. */
static lca_status sum_states(lca_context *ctx, void *shared, size_t first, size_t end,
                             double *sums) {
    const patterns *p = shared;
    for (size_t i = first; i < end; i++) {
        sums[p->states] += p->weight[i];
        for (size_t b = 0; b < p->blocks; b++)
            sums[p->block[b].first_state + p->state[i * p->pitch + b]] += p->weight[i];
    }
    return checkpoint(ctx);
}

static lca_status total_features(lca_context *ctx, arena *memory, mixture *m) {
    const patterns *p = &m->data;
    SCRATCH(scratch);
    double *of_state = NULL;
    ALLOCATE(ctx, &scratch, of_state, p->states + 1);
    ALLOCATE(ctx, memory, m->totals, m->features);
    TRY(parallel_sum(ctx, p->count, p->states + 1, sum_states, &m->data, of_state));
    m->size = of_state[p->states];
    for (size_t b = 0; b < p->blocks; b++) {
        const pattern_block *block = &p->block[b];
        for (size_t state = 0; state < block->design.rows; state++)
            add_scaled(m->totals + block->first_feature, of_state[block->first_state + state],
                       ROW(block->design, state), block->design.columns);
    }
    return LCA_OK;
}

/* The prior's observations are split evenly over the classes, and follow each item's margin. */
static void add_prior(mixture *m, const component *c) {
    double answered = 1e-300;
    for (size_t f = c->first_feature; f < c->first_feature + c->features; f++)
        answered += m->totals[f];
    for (size_t r = 0; r < c->features; r++) {
        const size_t f = c->first_feature + r;
        const double standard_moment = r == 1 ? 0 : 1;
        const double margin =
            c->family == &continuous_family ? standard_moment : m->totals[f] / answered;
        for (size_t k = 0; k < m->classes; k++)
            AT(m->pseudo_counts, f, k) = m->prior / (double)m->classes * margin;
    }
}

lca_status mixture_vary(lca_context *ctx, arena *memory, const mixture *from, const patterns *data,
                        size_t classes, mixture *out) {
    mixture m = *from;
    m.data = *data;
    m.classes = classes;
    m.stride = classes <= 4 ? 4 : round_up(classes, 8);
    ALLOCATE(ctx, memory, m.component, m.components);
    memcpy(m.component, from->component, m.components * sizeof *m.component);
    place_components(&m);
    if (m.parameters > MOST_PARAMETERS)
        return FAIL(ctx, LCA_ERROR_LIMIT, "the model has more than the limit of %d parameters",
                    MOST_PARAMETERS);
    TRY(total_features(ctx, memory, &m));
    TRY(mixture_create_table(ctx, memory, &m, m.prior > 0 ? m.features : 0, &m.pseudo_counts));
    for (size_t j = 0; m.prior > 0 && j < m.components; j++)
        add_prior(&m, &m.component[j]);
    *out = m;
    return LCA_OK;
}

lca_status plan_finish(lca_context *ctx, arena *memory, const mixture_plan *plan, size_t rows,
                       const double *weight, size_t classes, double prior, mixture *out) {
    const pattern_request request = {
        rows, weight, plan->coded, plan->coded_count, plan->measured, plan->measured_count};
    patterns data;
    TRY(patterns_create(ctx, memory, &request, &data));
    const mixture bare = {
        .component = plan->component, .components = plan->components, .prior = prior};
    return mixture_vary(ctx, memory, &bare, &data, classes, out);
}

size_t mixture_first_item(const mixture *m) {
    size_t j = 0;
    while (j < m->components && m->component[j].item == NULL)
        j++;
    return j;
}

size_t free_columns(const mixture *m) {
    size_t columns = 0;
    for (size_t j = 0; j < m->components && !m->component[j].fixed; j++)
        columns += m->component[j].values == 0;
    return columns;
}

void mixture_fix_from(mixture *m, size_t first) {
    for (size_t j = 0; j < m->components; j++)
        m->component[j].fixed = j >= first;
    place_components(m);
}

void mixture_draw(const mixture *m, random_stream *stream, double *x) {
    memset(x, 0, m->free_parameters * sizeof *x);
    for (size_t j = 0; j < m->components && !m->component[j].fixed; j++) {
        const component *c = &m->component[j];
        c->family->draw(c, m->totals + c->first_feature, stream, x + c->first_parameter);
    }
}
