/* The file of LAPSE_OUTPUT: which name this process gets, and its children after it. */
#include "../base/map.h"
#include "../capture/outputs/destination.h"
#include "../os/folders.h"
#include "client.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Tells programs that this one starts that their LAPSE_OUTPUT is already being written:
 * the recording's id, a hash of LAPSE_OUTPUT, and the file's real path, with colons between. */
#define LP_PARENT_VARIABLE "LAPSE_PARENT_OUTPUT"

static struct {
    bool is_asked_for, is_open, is_child;
    uint64_t recording_id;
    char path[LP_PATH_SIZE];
    lp_os_file file;
} own_output;

bool lp_plan_output(bool in_forked_child) {
    if (own_output.is_open)
        lp_os_leave_file(&own_output.file);
    own_output.is_open = false;
    own_output.is_child = in_forked_child;
    if (!in_forked_child)
        own_output.is_asked_for = lp_os_environment("LAPSE_OUTPUT") != NULL;
    return own_output.is_asked_for;
}

static uint64_t hash_of_output(const char *asked) {
    return lp_hash_string(0, asked);
}

static bool joins_parent_recording(const char *asked) {
    const char *parent = lp_os_environment(LP_PARENT_VARIABLE);
    char *rest;
    if (!parent)
        return false;
    own_output.recording_id = strtoull(parent, &rest, 16);
    if (*rest != ':' || strtoull(rest + 1, &rest, 16) != hash_of_output(asked) || *rest != ':')
        return false;
    snprintf(own_output.path, sizeof own_output.path, "%s", rest + 1);
    return true;
}

/* A process that has replaced its program finds its own number taken, and adds a digit. */
static int create_child_output(void) {
    char path[LP_PATH_SIZE + 32];
    if (strncmp(own_output.path, "/dev/", 5) == 0 &&
        lp_os_path_kind(own_output.path) == LP_PATH_DEVICE)
        return ENOTSUP; /* there is no place beside /dev/null */
    int error = EEXIST;
    const unsigned flags = LP_FILE_UNLOCKED; /* the name is this process's alone */
    for (unsigned attempt = 0; error == EEXIST && attempt < 1000; attempt++) {
        snprintf(path, sizeof path, "%s.%" PRIu32 "%.0u", own_output.path, lp_os_process_id(),
                 attempt);
        error =
            lp_os_create_file_as(&own_output.file, path, flags, lp_os_permissions(own_output.path));
    }
    return error;
}

/* A rank whose own job has written its file is running a second program. */
static int create_output_at(lp_destination *place, bool overwrite) {
    int error = lp_prepare_destination(place, overwrite);
    if (error)
        return error;
    error = lp_create_destination_file(place, overwrite, &own_output.file);
    if (error == EBUSY)
        return EEXIST;
    if (error != EEXIST || place->rank == LP_NO_RANK || !place->job_is_known)
        return error;
    error = lp_os_absolute_path(place->path, own_output.path);
    return error ? error : create_child_output();
}

/* Refusing would lose this run and overwriting the last one, so the name gets a number. */
static int create_numbered_output(lp_destination *place) {
    char asked[LP_PATH_SIZE];
    memcpy(asked, place->name, sizeof asked);
    for (size_t size = strlen(asked); size > 1 && asked[size - 1] == '/';)
        asked[--size] = '\0';
    const char *extension = strrchr(asked, '.');
    if (!extension || strpbrk(extension, "/\\"))
        extension = asked + strlen(asked);
    const bool is_in_use = own_output.file.is_in_use;
    const char *trouble = place->other_job[0] ? "belongs to another job"
                          : is_in_use         ? "is being written by another process"
                                              : "exists";
    int error = EEXIST;
    for (unsigned number = 2; error == EEXIST && number < 100000; number++) {
        int size = snprintf(place->name, sizeof place->name, "%.*s-%u%s", (int)(extension - asked),
                            asked, number, extension);
        error = size < LP_PATH_SIZE ? create_output_at(place, false) : ENAMETOOLONG;
    }
    if (!error)
        lp_os_say("%s %s, so recording to %s%s", asked, trouble, place->name,
                  is_in_use ? "" : " (LAPSE_OVERWRITE=1 replaces it)");
    return error;
}

static int create_own_output(const lp_pool *pool, const char *asked) {
    lp_destination place;
    int error = lp_find_destination(&place, asked);
    if (!error)
        error = create_output_at(&place, pool->settings.overwrite);
    if (error == EEXIST)
        error = create_numbered_output(&place);
    if (error)
        return error;
    char note[LP_PATH_SIZE + 64];
    own_output.recording_id = lp_os_random() | 1;
    memcpy(own_output.path, own_output.file.path, sizeof own_output.path);
    snprintf(note, sizeof note, "%" PRIx64 ":%" PRIx64 ":%s", own_output.recording_id,
             hash_of_output(asked), own_output.path);
    lp_os_set_environment(LP_PARENT_VARIABLE, note);
    return 0;
}

static bool create_output(lp_pool *pool) {
    if (pool->settings.rank != LP_NO_RANK && !pool->settings.write_interval_ns)
        pool->settings.write_interval_ns = LP_RANK_WRITE_INTERVAL_NS;
    const char *asked = own_output.is_child ? own_output.path : lp_os_environment("LAPSE_OUTPUT");
    if (!asked)
        return false;
    int error = own_output.is_child || joins_parent_recording(asked)
                    ? create_child_output()
                    : create_own_output(pool, asked);
    if (error)
        lp_os_say("not recording: cannot write %s: %s", asked, strerror(error));
    return !error;
}

void lp_create_output(lp_pool *pool) {
    own_output.is_open = own_output.is_asked_for = own_output.is_asked_for && create_output(pool);
}

/* A daemon's parent leaves by _exit right after its fork. */
void lp_flush_output_before_fork(void) {
    uint64_t unused = 0;
    if (lp_has_own_drain() && own_output.is_open && !lp_thread_is_muted())
        lp_ask_drain(LP_REQUEST_FLUSH, "", &unused);
}

int lp_record_to_output(lp_source *source) {
    return own_output.is_open
               ? lp_source_record_to(source, &own_output.file, own_output.recording_id)
               : 0;
}
