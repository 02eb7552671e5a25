/* Event tracing, which is Lapse's recording of context switches. A program that names a log gets
 * that instead, as does one whose system has no other way. The log is read at each dump. */
#include "runtime.h"

#include <errno.h>
#include <stdio.h>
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
    int error = is_tracing ? lapse_detail_read_switch_log(log_path, since) : 0;
    snprintf(text, sizeof text, "no context switches were read from %.300s: %s", log_path,
             explain(error));
    if (error && (has_named_log || error == EPERM))
        lapse_warn("switches_missing", text);
}
