#include "cli/output_file.h"

#include "cli/notify.h"
#include "common/whole_file.h"
#include "os/tools/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

static struct {
    const char *given_path;
    lp_os_file own;
    atomic_bool is_open;
} file;

/* Safe in a signal handler. */
static void abandon(void) {
    if (file.is_open)
        lp_os_abandon_file(&file.own);
    file.is_open = false;
}

void lp_fail_to_write(const char *path, const lp_os_file *refused, int error) {
    if (error == EEXIST && !refused->is_in_use)
        lp_fail("%s exists; use -f to overwrite it", path);
    if (error == EEXIST)
        lp_fail("%s exists, and another process is writing it", path);
    lp_fail("cannot write %s: %s", path, lp_os_explain_file_error(error));
}

FILE *lp_output_file_open(const char *path, bool overwrite) {
    lp_os_survive_failed_writes();
    bool is_standard = strcmp(path, "-") == 0;
    file.given_path = is_standard ? "the standard output" : path;
    if (is_standard)
        return stdout;
    lp_os_interruptions before;
    FILE *stream;
    lp_before_failing = abandon;
    lp_os_clean_up_at_interrupt(abandon);
    lp_os_block_interruptions(&before);
    int error = lp_open_whole_file(&file.own, path, overwrite, &stream);
    file.is_open = !error;
    lp_os_restore_interruptions(&before);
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
    file.is_open = false;
    if (error && error != EPIPE)
        lp_fail_to_write(file.given_path, &file.own, error);
}
