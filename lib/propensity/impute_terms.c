/* The products in the imputation models. If the treatment, the class or the outcome depends on x
 * times w, then x given them depends on their products with w. A model without those would impute
 * the interaction away, and leave the confounding that it causes. */
#include "propensity/impute_chain.h"

#include "base/limits.h"
#include <string.h>

/* The main columns of one variable, or of the classes. */
typedef struct span {
    size_t first, width;
} span;

typedef struct factors {
    size_t count;
    span of[MOST_DEGREE];
} factors;

static span span_of(const chain_variable *v) {
    return v != NULL ? (span){v->first_column, v->width} : (span){0};
}

static bool is_listed(const chain_variable *v, const product *wanted) {
    for (size_t i = 0; i < v->products; i++)
        if (memcmp(&v->product[i], wanted, sizeof *wanted) == 0)
            return true;
    return false;
}

/* Every choice of one column from each factor. Adding stops once the list is too long. */
static void add_products(chain_variable *v, factors f) {
    size_t choices = f.count > 1;
    for (size_t k = 0; k < f.count; k++)
        choices *= f.of[k].width;
    for (size_t choice = 0; choice < choices && v->products < MOST_PREDICTORS; choice++) {
        product p = {.parts = f.count};
        for (size_t k = 0, rest = choice; k < f.count; rest /= f.of[k++].width)
            p.column[k] = f.of[k].first + rest % f.of[k].width;
        if (!is_listed(v, &p))
            v->product[v->products++] = p;
    }
}

enum { TREATMENT, CLASSES, OUTCOME, RESPONSES };

static void add_term(const imputation *plan, const term *t, const span response[RESPONSES],
                     chain_variable *v) {
    factors others = {0};
    for (size_t k = 0; k < t->degree; k++) {
        const chain_variable *part =
            imputation_variable(plan, plan->rows.data->names[t->column[k]]);
        if (part != v)
            others.of[others.count++] = span_of(part);
    }
    v->curved |= others.count + 1 < t->degree;
    add_products(v, others);
    if (others.count == 0 || others.count == t->degree)
        return;
    others.count++;
    for (size_t r = 0; r < RESPONSES; r++) {
        others.of[others.count - 1] = response[r];
        add_products(v, others);
    }
}

lca_status imputation_add_products(lca_context *ctx, arena *memory, imputation_request request,
                                   term_list terms, imputation *plan) {
    const chain_variable *treatment = imputation_variable(plan, request.treatment);
    const chain_variable *outcome = imputation_variable(plan, request.outcome);
    for (chain_variable *v = plan->variable; v < plan->variable + plan->variables; v++) {
        if (v->gaps == 0)
            continue;
        const span response[RESPONSES] = {span_of(treatment != v ? treatment : NULL),
                                          {1, plan->membership.rows},
                                          span_of(outcome != v ? outcome : NULL)};
        ALLOCATE(ctx, memory, v->product, MOST_PREDICTORS);
        for (const term *t = terms.item; t < terms.item + terms.count; t++)
            add_term(plan, t, response, v);
        /* An outcome has a mean for each class and arm. */
        if (outcome != NULL)
            add_products(v, (factors){2, {response[TREATMENT], response[CLASSES]}});
    }
    return LCA_OK;
}
