#ifndef LCA_MEASURE_REPLICA_H
#define LCA_MEASURE_REPLICA_H

#include "measure/coordinates.h"
#include "measure/measurement.h"

/* One person's expected information under the model that `me` has adopted, by simulating people
 * with the data's own groups and gaps. `at` becomes its coordinates. */
lca_status expected_information(lca_context *ctx, arena *memory, const measurement *me,
                                coordinates *at, matrix *out);

#endif
