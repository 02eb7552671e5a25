#include "cli/output_file.h"

#include "cli/terminal.h"
#include "server/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *given_path;
    char final_path[PATH_MAX], temporary_path[PATH_MAX + 32];
    bool overwrite;
    volatile sig_atomic_t temporary_exists;
} file;

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void lp_output_file_abandon(void) {
    if (file.temporary_exists)
        unlink(file.temporary_path);
    file.temporary_exists = 0;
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

_Noreturn static void fail_with(int error) {
    if (error == EEXIST)
        lp_fail("%s exists; use -f to overwrite it", file.given_path);
    lp_fail("cannot write %s: %s", file.given_path, strerror(error));
}

static int create_temporary(void) {
    const char *slash = strrchr(file.final_path, '/');
    (void)snprintf(file.temporary_path, sizeof file.temporary_path, "%.*s.lapse-XXXXXX",
                   slash ? (int)(slash + 1 - file.final_path) : 0, file.final_path);
    sigset_t fatal, before;
    catch_fatal_signals(&fatal);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int descriptor = mkostemp(file.temporary_path, O_CLOEXEC);
    if (descriptor < 0)
        fail_with(errno);
    file.temporary_exists = 1;
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, 0666 & ~mask);
    return descriptor;
}

static int open_descriptor(const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        fail_with(errno);
    if (exists && !S_ISREG(status.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && !file.overwrite)
        fail_with(EEXIST);
    /* Through a symbolic link, it is the target that is replaced. */
    if (!exists || !realpath(path, file.final_path))
        (void)snprintf(file.final_path, sizeof file.final_path, "%s", path);
    return create_temporary();
}

FILE *lp_output_file_open(const char *path, bool overwrite) {
    /* Both become errors of write, which can be reported and cleaned up after. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    bool is_standard = strcmp(path, "-") == 0;
    file.given_path = is_standard ? "the standard output" : path;
    file.overwrite = overwrite;
    if (is_standard)
        return stdout;
    int descriptor = open_descriptor(path);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!stream)
        fail_with(errno);
    return stream;
}

void lp_output_file_finish(FILE *stream, int write_error) {
    int error = write_error;
    if (fflush(stream) != 0 && !error)
        error = errno;
    if (ferror(stream) && !error)
        error = EIO;
    if (stream != stdout && fclose(stream) != 0 && !error)
        error = errno;
    if (!error && file.temporary_exists)
        error = lp_give_final_name(file.temporary_path, file.final_path, file.overwrite);
    if (error && error != EPIPE)
        fail_with(error);
    file.temporary_exists = 0;
}
