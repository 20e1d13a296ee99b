/* Probabilities of step three that are estimated as 0. */
#ifndef LCA_STRUCTURAL_BOUNDARY_H
#define LCA_STRUCTURAL_BOUNDARY_H

#include "structural/support.h"

/* A class that is empty in an arm has nobody there to have an outcome. */
void drop_empty_cells(targets *t);

/* Makes a share, risk or mean count that is all but 0, or a probability all but 1, exactly so. */
void round_boundary_means(targets *t);

/* Whether any mean is, or any class share of a model without covariates. */
bool is_on_boundary(const targets *t);

/* Where classes are clear and a cell is empty, a sandwich gives next to no variance. Raises that of
 * a mean with under half an event, or non-event, to what Agresti and Coull's (1998) interval has
 * for the cell's size. An outcome or a coefficient that rests on two units or fewer, or on
 * a trace of an event, gets no variance; nor does a mean on which all agree. */
void guard_sparse_cells(const targets *t, const support *units, matrix covariance);

#endif
