#include "measure/item_codes.h"

#include "base/limits.h"
#include "data/reading.h"

lca_status item_take_codes(lca_context *ctx, arena *memory, const sample *rows, item *it) {
    SCRATCH(scratch);
    reading r;
    double *codes;
    TRY(reading_open(ctx, &scratch, sample_source(rows), it->name, &r));
    if (r.missing.count > MOST_MISSING_CODES)
        return FAIL(ctx, LCA_ERROR_LIMIT, "item '%s' has more than the limit of %d missing codes",
                    it->name, MOST_MISSING_CODES);
    ALLOCATE(ctx, memory, codes, r.missing.count);
    it->missing = codes;
    for (size_t i = 0; i < r.missing.count; i++)
        if (!isnan(r.missing.item[i].value))
            codes[it->missing_codes++] = r.missing.item[i].value;
    return LCA_OK;
}

/* As the option "missing" spells it. */
static void add_code(text *codes, const char *name, double code) {
    char digits[NUMBER_TEXT_SIZE];
    number_to_text(code, digits);
    text_add(codes, codes->length > 0 ? "," : "");
    for (; *name != '\0'; name++)
        text_printf(codes, "\\%c", *name);
    text_printf(codes, "=%s", digits);
}

lca_status model_require_answer(lca_context *ctx, arena *memory, const lca_model *model,
                                sample *rows) {
    TEXT(codes);
    text_add(&codes, rows->missing);
    for (const item *it = model->item; it < model->item + model->items; it++)
        for (size_t i = 0; i < it->missing_codes; i++)
            add_code(&codes, it->name, it->missing[i]);
    if (codes.failed)
        return OUT_OF_MEMORY(ctx);
    if (codes.length > 0)
        TRY(text_copy(ctx, memory, codes.chars, &rows->missing));
    return sample_require_answer(ctx, rows, (text_list){model->names, model->items});
}
