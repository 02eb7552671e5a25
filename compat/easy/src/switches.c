/* Event tracing, which is Lapse's recording of context switches. A program that names a log gets
 * that instead, as does one whose system has no other way. The log is read at each dump. */
#include "runtime.h"

#include "../../../src/convert/prof/switch_log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under the capture's lock. */
static bool is_tracing, has_named_log, has_asked_lapse;
static char log_path[4096] = "/tmp/cs_profiling_info.log";

/* Switches that the user asked for from outside stay on. */
void lapse_easy_set_event_tracing(bool enabled, const char *log) {
    lapse_easy_lock(EASY_CAPTURE_LOCK);
    is_tracing = enabled;
    has_named_log = has_named_log || log;
    if (log)
        snprintf(log_path, sizeof log_path, "%s", log);
    if (has_asked_lapse != (is_tracing && !has_named_log))
        lapse_record_context_switches(has_asked_lapse = !has_asked_lapse);
    lapse_easy_unlock(EASY_CAPTURE_LOCK);
}

/* The log has the whole machine, and each core's lines may come in batches. So a first pass notes
 * the threads that it says are ours, and a second gathers their switches, to be sorted. */
typedef struct reading {
    uint32_t process;
    bool may_be_ours[1 << 16]; /* by the low half of an id; the library has the last word */
    lapse_detail_switch *switches;
    size_t count, capacity;
} reading;

static void note_thread(void *context, const lapse_detail_switch *logged) {
    reading *state = (reading *)context;
    state->may_be_ours[(uint16_t)logged->next_thread] |= logged->next_process == state->process;
}

static void gather(void *context, const lapse_detail_switch *logged) {
    reading *state = (reading *)context;
    if (!state->may_be_ours[(uint16_t)logged->previous_thread] &&
        !state->may_be_ours[(uint16_t)logged->next_thread])
        return;
    if (state->count == state->capacity) {
        size_t capacity = 2 * state->capacity + 1024;
        lapse_detail_switch *more =
            (lapse_detail_switch *)realloc(state->switches, capacity * sizeof *more);
        if (!more)
            return;
        state->switches = more;
        state->capacity = capacity;
    }
    state->switches[state->count++] = *logged;
}

static int compare_times(const void *first, const void *second) {
    const lapse_detail_switch *a = (const lapse_detail_switch *)first,
                              *b = (const lapse_detail_switch *)second;
    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

static void read_through(FILE *file, lp_switch_log *log) {
    char piece[4096];
    rewind(file);
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        lp_switch_log_read(log, piece, size);
    lp_switch_log_end(log);
}

static int add_from(FILE *file, int64_t since) {
    reading *state = (reading *)calloc(1, sizeof *state);
    if (!state)
        return ENOMEM;
    state->process = lapse_easy_process_id();
    state->may_be_ours[(uint16_t)state->process] = true;
    lp_switch_log first_pass, log;
    memset(&log, 0, sizeof log);
    log.context = state;
    first_pass = log;
    first_pass.take = note_thread;
    log.take = gather;
    read_through(file, &first_pass);
    read_through(file, &log);
    if (state->count)
        qsort(state->switches, state->count, sizeof *state->switches, compare_times);
    int error = lapse_detail_add_switches(state->switches, state->count, since);
    free(state->switches);
    free(state);
    char text[512];
    snprintf(text, sizeof text, LP_BAD_SWITCH_LINES_TEXT, (unsigned long long)log.first_bad_line);
    for (uint64_t i = 0; i < log.bad_lines; i++)
        lapse_warn(LP_BAD_SWITCH_LINES_KIND, text);
    return ferror(file) ? EIO : error;
}

/* Adding none tells whether any are wanted. */
static int add_from_log(int64_t since) {
    int error = lapse_detail_add_switches(NULL, 0, since);
    if (error != ENODATA)
        return error == EBUSY ? 0 : error;
    FILE *file;
    error = lapse_easy_open_trusted_file(log_path, &file);
    if (error)
        return error;
    error = add_from(file, since);
    fclose(file);
    return error;
}

static const char *explain(int error) {
    if (error == ENODATA)
        return "it has nothing on these threads in this time";
    if (error == EPERM)
        return "another user owns it or may write to it";
    if (error == EINVAL)
        return "it is not a regular file";
    return error == ENOTSUP ? "the cycle counter is not in use" : strerror(error);
}

void lapse_easy_read_switch_log(int64_t since) {
    char text[512];
    int error = is_tracing ? add_from_log(since) : 0;
    snprintf(text, sizeof text, "no context switches were read from %.300s: %s", log_path,
             explain(error));
    if (error && (has_named_log || error == EPERM))
        lapse_warn("switches_missing", text);
}
