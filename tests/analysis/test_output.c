/* Output files and the progress bar, each in a child process, since they own signals and stderr. */
#include "analysis/answers.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "support/commands.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the status as a shell gives it. */
static int in_child(void (*body)(int), int argument, const char *error_path) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        dup2(open(error_path, O_WRONLY), STDERR_FILENO);
        body(argument);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void assert_folder(const char *expected) {
    process_run(&ran, "sh -c 'ls -A; cat out'");
    assert_string_equal(ran.output, expected);
}

static void write_whole(int overwrite) {
    FILE *stream = lp_output_file_open("out", overwrite);
    fputs(overwrite ? "second" : "first", stream);
    lp_output_file_finish(stream, 0);
}

static void write_until_signal(int number) {
    FILE *stream = lp_output_file_open("out", true);
    fputs("half", stream);
    fflush(stream);
    kill(getpid(), number);
    sleep(30);
}

static void write_past_limit(int bytes) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)bytes, (rlim_t)bytes});
    write_whole(true);
}

TEST(a_file_appears_whole_or_not_at_all) {
    assert_int_equal(in_child(write_until_signal, SIGINT, "/dev/null"), 128 + SIGINT);
    assert_folder("");
    assert_int_equal(in_child(write_whole, false, "/dev/null"), 0);
    assert_int_equal(in_child(write_whole, false, "/dev/null"), 2);
    assert_int_equal(in_child(write_until_signal, SIGTERM, "/dev/null"), 128 + SIGTERM);
    assert_int_equal(in_child(write_past_limit, 2, "/dev/null"), 2);
    assert_folder("out\nfirst");
    assert_int_equal(in_child(write_whole, true, "/dev/null"), 0);
    assert_folder("out\nsecond");
}

static void work_for(int milliseconds) {
    setenv("TERM", "xterm", 1);
    lp_progress_bar_start("Reading");
    sleep_ms(milliseconds);
    lp_progress_bar_update(NULL, 0.5);
    lp_progress_bar_clear();
}

TEST(the_bar_shows_after_a_second_and_is_cleared) {
    terminal screen;
    terminal_open(&screen, 80);
    assert_int_equal(in_child(work_for, 1050, screen.path), 0);
    assert_string_equal(terminal_close(&screen),
                        "\rReading [############............]  50%\033[K\r\033[K");
}
