#include "analysis/early_limit.h"

#include "base/limits.h"
#include "base/size.h"
#include "measure/fit_statistics.h"
#include "measure/information.h"

/* From the columns' dictionaries alone, so that a usual model costs no pass over the rows. */
static lca_status most_parameters(lca_context *ctx, const lca_data *data, const char *items,
                                  size_t classes, size_t *out) {
    SCRATCH(scratch);
    text_list names;
    TRY(column_list_expand(ctx, &scratch, items, data->names, data->count, &names));
    *out = classes;
    for (size_t j = 0; j < names.count; j++) {
        const column *c = NULL;
        TRY(data_column(ctx, data, names.item[j], &c));
        *out += classes * size_min(size_max(c->entries, 2), MOST_LEVELS);
    }
    return LCA_OK;
}

lca_status check_information_early(lca_context *ctx, const lca_data *data,
                                   const lca_options *options) {
    const char *items = option_text(options, OPTION_ITEMS);
    const size_t classes = option_count(options, OPTION_CLASSES);
    size_t most = 0;
    if (data->rows > 0)
        TRY(most_parameters(ctx, data, items, classes, &most));
    if (most <= MOST_INFORMATION_ORDER)
        return LCA_OK;
    RELEASED measurement *me = NULL;
    TRY(measurement_open(ctx, data, items, classes, options, &me));
    return check_information_size(ctx, measurement_free_parameters(me), 0);
}
