/* The command's reader of delimited text. The first two bytes choose how it is asked to read.
 * Each file is read on one thread and on two, to the same end. */
#include "fuzz/support/fuzz.h"
#include "fuzz/support/process.h"
#include "read/delimited.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LONG_FILE = 512 }; /* a block, as CMakeLists.txt sets it */

typedef struct reading {
    char path[32];
    uint8_t manner, columns;
    bool one_thread;
    char found[4096]; /* "" if the file was refused */
} reading;

/* The data are opaque, so a model of one class stands for them. */
static void describe(lca_context *ctx, const lca_data *data, const line_map *lines, reading *r) {
    lca_options *options = NULL;
    lca_result *result = NULL;
    char *profiles = NULL;
    must(ctx, lca_options_create(ctx, &options));
    set_options(ctx, options, "items=b classes=1 starts=1 tables=profiles");
    if (r->columns & 8)
        set_options(ctx, options, "continuous=b tables=means");
    if (lca_analysis_run(ctx, "fit", data, options, &result) == LCA_OK)
        must(ctx, lca_result_render(ctx, result, "csv", r->columns & 8 ? "means" : "profiles",
                                    &profiles));
    (void)snprintf(r->found, sizeof r->found, "%zu %zu %s", lines->count,
                   lines->runs[lines->count - 1].line,
                   profiles != NULL ? profiles : lca_context_message(ctx));
    lca_text_free(profiles);
    lca_result_free(result);
    lca_options_free(options);
}

static void read_file(void *user) {
    static const char delimiters[] = {0, 0, ';', '\t'}, decimals[] = {0, 0, '.', ','};
    static const char *const encodings[] = {NULL, NULL, "windows-1252", "UTF-16"};
    static const char *const lists[] = {NULL, "a,b,c", "a:c", "b"};
    reading *r = user;
    const char *const paths[] = {r->path, r->path}, *list = lists[r->columns & 3];
    lca_context *ctx = NULL;
    ENSURE(lca_context_create(&ctx) == LCA_OK, "context");
    lca_options *options = NULL;
    if (list != NULL) {
        must(ctx, lca_options_create(ctx, &options));
        must(ctx, lca_options_set(ctx, options, "items", list));
    }
    const read_request request = {.paths = paths,
                                  .path_count = 1 + (r->manner >> 7),
                                  .options = options,
                                  .mentions = list != NULL ? list : "",
                                  .id = r->columns & 4 ? "a" : NULL,
                                  .delimiter = delimiters[r->manner & 3],
                                  .decimal = decimals[r->manner >> 2 & 3],
                                  .encoding = encodings[r->manner >> 4 & 3],
                                  .skip = r->manner >> 6 & 1,
                                  .one_thread = r->one_thread};
    line_map lines = {0};
    input file = input_open(r->path);
    input_require_text(&file);
    lca_data *data = read_delimited(ctx, &request, &file, &lines);
    ENSURE(lines.count > 0 && line_map_find(&lines, 0).line > 1, "the first row's line");
    describe(ctx, data, &lines, r);
    free(lines.runs);
    lca_data_free(data);
    lca_options_free(options);
    lca_context_free(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    choices from = {bytes, size};
    reading r = {.manner = choose_byte(&from)};
    r.columns = choose_byte(&from);
    const int file = memfd_create("csv", 0);
    ENSURE(write(file, from.next, from.left) == (ssize_t)from.left, "a file in memory");
    (void)snprintf(r.path, sizeof r.path, "/dev/fd/%d", file);
    reading alone = r;
    alone.one_thread = true;
    run_as_process(read_file, &alone);
    if (from.left >= LONG_FILE) {
        run_as_process(read_file, &r);
        ENSURE(strcmp(r.found, alone.found) == 0, r.found);
    }
    close(file);
    return 0;
}
