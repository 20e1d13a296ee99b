/* The progress bar and Ctrl-C, on a pseudo-terminal. */
#include "cli/support/shell.h"
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 60000 };

typedef struct terminal {
    pid_t child;
    int keyboard;
    char screen[1 << 16];
    size_t length;
} terminal;

static void start(terminal *t, const char *call) {
    if (access("/dev/pts/ptmx", F_OK) != 0)
        skip(); /* a bare chroot has no pseudo-terminals */
    *t = (terminal){0};
    t->child = forkpty(&t->keyboard, NULL, NULL, NULL);
    assert_true(t->child >= 0);
    if (t->child == 0) {
        signal(SIGINT, SIG_DFL);
        execlp("sh", "sh", "-c", call, NULL);
        _exit(127);
    }
}

/* Until these words appear; if they are NULL, until the command ends. */
static void watch(terminal *t, const char *words) {
    while (words == NULL || strstr(t->screen, words) == NULL) {
        struct pollfd waiting = {t->keyboard, POLLIN, 0};
        assert_int_equal(poll(&waiting, 1, PATIENCE_MILLISECONDS), 1);
        ssize_t got = read(t->keyboard, t->screen + t->length, sizeof t->screen - 1 - t->length);
        if (got <= 0)
            break;
        t->length += (size_t)got;
    }
    assert_holds(t->screen, words != NULL ? words : "");
}

static int finish(terminal *t) {
    int status = 0;
    watch(t, NULL);
    close(t->keyboard);
    assert_int_equal(waitpid(t->child, &status, 0), t->child);
    return status;
}

static void interrupt(terminal *t) {
    assert_int_equal(write(t->keyboard, "\3", 1), 1);
    int status = finish(t);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGINT);
}

TEST(ctrl_c_erases_the_bar_and_leaves_files_as_they_were) {
    static terminal t;
    output_of("mkdir work; echo old >work/report.html");
    start(&t, "exec lca fit survey.csv --items pain:y3,age --continuous age --classes 12 --starts "
              "100000 --threads 1 --report work/report.html --save work/model.json");
    watch(&t, "% ");
    interrupt(&t);
    assert_holds(t.screen + t.length - 8, "\r\033[K");
    assert_string_equal(output_of("ls -A work; cat work/*"), "report.html\nold\n");
}

TEST(ctrl_c_stops_reading) {
    static terminal t;
    start(&t, "mkfifo endless; (echo a,b; exec yes '') >endless & "
              "exec lca fit endless --items a,b --classes 2");
    watch(&t, "reading");
    interrupt(&t);
}

TEST(no_bar_is_drawn_into_a_file) {
    outcome o = shell("(echo a,b; exec yes '') | timeout 1 lca fit - --items a,b --classes 2");
    assert_int_equal(o.status, 124);
    assert_string_equal(o.err, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ctrl_c_erases_the_bar_and_leaves_files_as_they_were),
        cmocka_unit_test(ctrl_c_stops_reading),
        cmocka_unit_test(no_bar_is_drawn_into_a_file),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
