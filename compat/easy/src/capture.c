/* The capture switch, which is Lapse's suspension, and the capture that a dump saves.
 *
 * easy_profiler keeps a capture in memory until it is told a file name. Here it streams to a
 * temporary file without a name, which nothing can leave behind, and the dump copies that. */
#include "runtime.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int spool = -1;
static int64_t spool_start;
bool lapse_easy_capture_is_due;

/* The parent goes on with the file. Most children only run another program, so a new one waits for
 * the first block. */
static void leave_parents_capture(void) {
    if (spool < 0)
        return;
    lapse_easy_close_spool(spool);
    spool = -1;
    lapse_easy_capture_is_due = true;
}

/* Whoever gave the program an output, by `lapse record` or the environment, wants it to record. */
LP_CONSTRUCTOR(102, start_switched_off) {
    lapse_easy_call_in_forked_child(leave_parents_capture);
    if (!lapse_is_recording())
        lapse_suspend();
}

static void complain(const char *what, const char *name, int error) {
    fprintf(stderr, "lapse: cannot %s %s: %s\n", what, name, strerror(error));
}

static void open_spool(void) {
    char folder[4000];
    int error = lapse_easy_start_spool(&spool, folder, sizeof folder);
    spool_start = lapse_now();
    if (error)
        complain("keep a capture in", folder, error);
}

void lapse_easy_capture_in_child(void) {
    lapse_easy_lock(EASY_CAPTURE_LOCK);
    if (lapse_easy_capture_is_due && spool < 0)
        open_spool();
    /* Pairs with the acquire in prepare_to_record. */
    LP_RELEASE(&lapse_easy_capture_is_due, false);
    lapse_easy_unlock(EASY_CAPTURE_LOCK);
}

void lapse_easy_set_enabled(bool enabled) {
    lapse_easy_lock(EASY_CAPTURE_LOCK);
    if (enabled && spool < 0)
        open_spool();
    (enabled ? lapse_resume : lapse_suspend)();
    lapse_easy_unlock(EASY_CAPTURE_LOCK);
}

static int copy_spool(FILE *to) {
    char piece[16384];
    int size;
    for (int64_t at = 0; (size = lapse_easy_read_spool(spool, piece, sizeof piece, at)) > 0;
         at += size)
        if (fwrite(piece, 1, (size_t)size, to) != (size_t)size)
            return errno;
    return size < 0 ? errno : 0;
}

/* If the file cannot even be made, the capture stays for another try. */
static uint32_t save_capture(const char *path) {
    FILE *file = lapse_easy_create_file(path);
    if (!file) {
        complain("write", path, errno);
        return 0;
    }
    lapse_easy_read_switch_log(spool_start);
    int error = lapse_stop();
    error = error ? error : copy_spool(file);
    if (fclose(file) && !error)
        error = errno;
    lapse_easy_close_spool(spool);
    spool = -1;
    if (error)
        complain("write", path, error);
    uint64_t count = error ? 0 : lapse_last_record_count();
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

uint32_t lapse_easy_dump(const char *path) {
    lapse_easy_lock(EASY_CAPTURE_LOCK);
    lapse_suspend();
    if (spool < 0)
        open_spool();
    uint32_t count = spool >= 0 && path ? save_capture(path) : 0;
    lapse_easy_unlock(EASY_CAPTURE_LOCK);
    return count;
}

void lapse_easy_listen(uint16_t port) {
    char address[8];
    snprintf(address, sizeof address, "%u", (unsigned)port);
    lapse_easy_lock(EASY_CAPTURE_LOCK);
    int error = lapse_listen(address, LAPSE_LISTEN_ON_DEMAND | LAPSE_LISTEN_RESUMES);
    if (error && error != EBUSY)
        complain("listen on port", address, error);
    lapse_easy_unlock(EASY_CAPTURE_LOCK);
}
