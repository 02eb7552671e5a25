#include "cli/output_file.h"

#include "cli/notify.h"
#include "server/whole_file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static struct {
    const char *given_path;
    lp_os_file own;
    volatile sig_atomic_t is_open;
} file;

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void lp_output_file_abandon(void) {
    if (file.is_open)
        lp_os_abandon_file(&file.own);
    file.is_open = 0;
}

static void abandon_and_die(int number) {
    lp_output_file_abandon();
    (void)raise(number);
}

static void catch_fatal_signals(sigset_t *caught) {
    struct sigaction action = {.sa_handler = abandon_and_die, .sa_flags = SA_RESETHAND};
    sigemptyset(caught);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction before;
        sigaction(fatal_signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
        sigaddset(caught, fatal_signals[i]);
    }
}

void lp_fail_to_write(const char *path, const lp_os_file *refused, int error) {
    if (error == EEXIST && !refused->is_in_use)
        lp_fail("%s exists; use -f to overwrite it", path);
    if (error == EEXIST)
        lp_fail("%s exists, and another process is writing it", path);
    lp_fail("cannot write %s: %s", path, lp_os_explain_file_error(error));
}

FILE *lp_output_file_open(const char *path, bool overwrite) {
    /* Both become errors of write, which can be reported and cleaned up after. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    bool is_standard = strcmp(path, "-") == 0;
    file.given_path = is_standard ? "the standard output" : path;
    if (is_standard)
        return stdout;
    sigset_t fatal, before;
    FILE *stream;
    lp_before_failing = lp_output_file_abandon;
    catch_fatal_signals(&fatal);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int error = lp_open_whole_file(&file.own, path, overwrite, &stream);
    file.is_open = !error;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        lp_fail_to_write(path, &file.own, error);
    return stream;
}

void lp_output_file_finish(FILE *stream, int write_error) {
    int error = write_error;
    if (stream != stdout)
        error = lp_close_whole_file(&file.own, stream, error);
    else if (!error)
        error = fflush(stream) ? errno : ferror(stream) ? EIO : 0;
    file.is_open = 0;
    if (error && error != EPIPE)
        lp_fail_to_write(file.given_path, &file.own, error);
}
