#include "measure/doubts.h"

#include "base/limits.h"
#include <string.h>

bool find_doubts(const mixture *m, const tile *t, size_t i, double *doubt) {
    const double *joint = ROW(t->joint, i), weight = m->data.weight[t->pattern[i]];
    const size_t pairs = class_pairs(m->classes);
    memset(doubt, 0, pairs * sizeof *doubt);
    if (m->given == CLASS_LATENT)
        add_class_doubts(joint, weight, m->classes, doubt);
    for (size_t s = 0; m->given == CLASS_MISCLASSIFIED && s < m->classes; s++) {
        double posterior[MOST_CLASSES];
        posterior_given_assignment(m->errors, m->classes, joint, s, posterior);
        add_class_doubts(posterior, AT(m->assigned, t->pattern[i], s), m->classes, doubt);
    }
    for (size_t pair = 0; pair < pairs; pair++)
        if (doubt[pair] > NEGLIGIBLE_DOUBT * weight)
            return true;
    memset(doubt, 0, pairs * sizeof *doubt);
    return false;
}

void read_doubts(const double *doubt, matrix c) {
    for (size_t k = 0; k < c.rows; k++) {
        AT(c, k, k) = 0;
        for (size_t l = 0; l < k; l++, doubt++) {
            AT(c, k, l) = AT(c, l, k) = *doubt;
            AT(c, k, k) -= *doubt;
            AT(c, l, l) -= *doubt;
        }
    }
}
