/* The lca command: arguments and files in, one call to the library, text and files out. */
#include "help.h"
#include "output.h"
#include "progress.h"
#include <cblas.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The library runs threads of its own, which OpenBLAS's would only compete with. Linked in,
 * OpenBLAS starts after this and makes none; shared, it has started, and is told to use none. */
__attribute__((constructor(101))) static void forestall_blas_threads(void) {
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
}

/* The library counts rows of data; the user needs the line of the file. */
_Noreturn static void fail_analysis(const lca_context *ctx, lca_status status,
                                    const line_map *lines) {
    const char *message = lca_context_message(ctx);
    for (const char *c = strcasestr(message, "row "); c != NULL && lines->count > 0;
         c = strcasestr(c + 1, "row ")) {
        size_t row = strtoul(c + strlen("row "), NULL, 10);
        if (row > 0) {
            line_run at = line_map_find(lines, row - 1);
            die(exit_status_of(status), "%s (row %zu is line %zu of %s)", message, row, at.line,
                at.file);
        }
    }
    die(exit_status_of(status), "%s", message);
}

/* The library checks a call before it counts the rows, so a mistake need not wait for the file. */
static void rehearse(lca_context *ctx, const call *c) {
    lca_data *no_rows = NULL;
    lca_result *result = NULL;
    must(ctx, lca_data_create(ctx, 0, &no_rows));
    const lca_status status = lca_analysis_run(ctx, c->command->name, no_rows, c->options, &result);
    if (status == LCA_ERROR_ARGUMENT)
        must(ctx, status);
    lca_result_free(result);
    lca_data_free(no_rows);
}

static int analyse(lca_context *ctx, const command *chosen, const lca_table *options,
                   char *const *words) {
    openblas_set_num_threads(1);
#if defined(__GLIBC__)
    /* Studies and bootstraps take and free the same memory thousands of times a second. */
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    progress_start(ctx);
    call c = call_parse(ctx, chosen, options, words);
    read_request request = call_read_request(&c);
    output_check(&c);
    if (command_has(chosen, READS_DATA))
        rehearse(ctx, &c);
    line_map lines = {0};
    lca_data *data = c.data_count > 0 ? read_data(ctx, &request, &lines) : NULL;
    lca_result *result = NULL;
    lca_status status = lca_analysis_run(ctx, chosen->name, data, c.options, &result);
    if (status != LCA_OK)
        fail_analysis(ctx, status, &lines);
    lca_data_free(data);
    free(lines.runs);
    int exit_status = output_write(ctx, &c, result);
    lca_result_free(result);
    call_free(&c);
    return exit_status;
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(char *const *words) {
    for (; *words != NULL && strcmp(*words, "--") != 0; words++)
        if (is_help(*words))
            return true;
    return false;
}

static int dispatch(lca_context *ctx, const lca_table *options, char *const *words) {
    if (words[0] == NULL) {
        help_overview();
        return EXIT_WRONG_CALL;
    }
    bool help_first = is_help(words[0]) || strcmp(words[0], "help") == 0;
    if (help_first && words[1] == NULL)
        help_overview();
    else if (help_first || asks_for_help(words))
        help_command(command_find(words[help_first]), options);
    else if (strcmp(words[0], "--version") == 0)
        printf("lca %s\n", lca_version());
    else if (strcmp(words[0], "--man") == 0)
        help_man_page(options);
    else
        return analyse(ctx, command_find(words[0]), options, words + 1);
    return EXIT_SUCCESS;
}

int main(int count, char **words) {
    lca_context *ctx = NULL;
    lca_status status = lca_context_create(&ctx);
    if (status != LCA_OK)
        die(EXIT_FAILED, "%s", lca_status_text(status));
    lca_result *described = NULL;
    must(ctx, lca_options_describe(ctx, NULL, &described));
    int exit_status = dispatch(ctx, lca_result_table(described, "options"), words + (count > 0));
    output_flush();
    lca_result_free(described);
    lca_context_free(ctx);
    return exit_status;
}
