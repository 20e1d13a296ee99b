/* The linker's --wrap sends here every call that takes or gives back a resource. */
#include "fuzz/support/process.h"

#include "fuzz/support/fuzz.h"
#include <csv.h>
#include <iconv.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t bytes);
void __real_free(void *block);
char *__real_strdup(const char *chars);
int __real_vasprintf(char **out, const char *format, va_list arguments);
FILE *__real_fopen(const char *path, const char *mode);
int __real_fclose(FILE *file);
iconv_t __real_iconv_open(const char *to, const char *from);
int __real_iconv_close(iconv_t decoder);
int __real_csv_init(struct csv_parser *parser, unsigned char options);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *user);
int __real_pthread_join(pthread_t thread, void **result);
_Noreturn void __real__Exit(int status);

typedef enum resource_kind { BLOCK, STREAM, DECODER } resource_kind;

static struct resource {
    void *address;
    resource_kind kind;
} held[1 << 16];
static size_t held_count;
static _Thread_local bool running; /* libFuzzer has threads of its own */
static jmp_buf exit_point;

static void *taken(void *address, resource_kind kind) {
    if (running && address != NULL && (intptr_t)address != -1) {
        ENSURE(held_count < LENGTH(held), "resources");
        held[held_count++] = (struct resource){address, kind};
    }
    return address;
}

static void *given_back(void *address) {
    for (size_t i = running ? held_count : 0; i-- > 0;)
        if (held[i].address == address) {
            held[i] = held[--held_count];
            break;
        }
    return address;
}

void *__wrap_malloc(size_t bytes) {
    return taken(__real_malloc(bytes), BLOCK);
}

void *__wrap_calloc(size_t count, size_t size) {
    return taken(__real_calloc(count, size), BLOCK);
}

void *__wrap_realloc(void *block, size_t bytes) {
    return taken(__real_realloc(given_back(block), bytes), BLOCK);
}

void __wrap_free(void *block) {
    __real_free(given_back(block));
}

char *__wrap_strdup(const char *chars) {
    return taken(__real_strdup(chars), BLOCK);
}

int __wrap_vasprintf(char **out, const char *format, va_list arguments) {
    const int length = __real_vasprintf(out, format, arguments);
    taken(length < 0 ? NULL : *out, BLOCK);
    return length;
}

FILE *__wrap_fopen(const char *path, const char *mode) {
    return taken(__real_fopen(path, mode), STREAM);
}

int __wrap_fclose(FILE *file) {
    return __real_fclose(given_back(file));
}

iconv_t __wrap_iconv_open(const char *to, const char *from) {
    return taken(__real_iconv_open(to, from), DECODER);
}

int __wrap_iconv_close(iconv_t decoder) {
    return __real_iconv_close(given_back(decoder));
}

/* libcsv frees a buffer that the command allocated for it. */
int __wrap_csv_init(struct csv_parser *parser, unsigned char options) {
    const int status = __real_csv_init(parser, options);
    csv_set_free_func(parser, __wrap_free);
    return status;
}

/* The one other thread runs as late as it could, when it is joined, so its exit can return too. */
static void *(*postponed)(void *);
static void *postponed_user;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *user) {
    if (!running)
        return __real_pthread_create(thread, attributes, run, user);
    ENSURE(postponed == NULL, "one thread at a time");
    postponed = run;
    postponed_user = user;
    return 0;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    if (!running)
        return __real_pthread_join(thread, result);
    ENSURE(postponed != NULL, "a thread to join");
    postponed(postponed_user);
    postponed = NULL;
    return 0;
}

_Noreturn void __wrap__Exit(int status) {
    if (!running)
        __real__Exit(status);
    ENSURE(status == 1 || status == 2, "the exit status");
    longjmp(exit_point, 1);
}

void run_as_process(void (*work)(void *), void *user) {
    running = true;
    postponed = NULL;
    if (setjmp(exit_point) == 0) {
        work(user);
        ENSURE(held_count == 0 && postponed == NULL, "a leak");
    }
    running = false;
    while (held_count > 0) {
        const struct resource left = held[--held_count];
        if (left.kind == BLOCK)
            __real_free(left.address);
        else if (left.kind == STREAM)
            (void)__real_fclose(left.address);
        else
            __real_iconv_close(left.address);
    }
}
