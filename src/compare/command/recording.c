#include "compare/command/recording.h"

#include "cli/progress_bar.h"
#include "cli/trace_input.h"
#include "os/tools/files.h"
#include "os/tools/processes.h"
#include "os/tools/signals.h"
#include "os/tools/spawn.h"
#include "os/tools/system.h"
#include "os/tools/temporary.h"
#include "text/text.h"

#include <errno.h>
#include <inttypes.h>

#define POLL_NS (10 * LP_MILLISECOND)

static lp_buffer own_folder, path;

static void remove_own_files(void) {
    if (!own_folder.size)
        return;
    lp_os_remove(lp_buffer_chars(&path));
    lp_os_remove(lp_buffer_chars(&own_folder));
}

static const char *make_own_folder(void) {
    uint64_t secret = 0;
    bool is_secret = lp_os_fill_secret(&secret, sizeof secret);
    lp_put_format(&own_folder, "%s/lapse-diff-%016" PRIx64, lp_temporary_folder(), secret);
    if (!is_secret || !lp_os_make_private_folder(lp_buffer_chars(&own_folder)))
        lp_fail(LP_TEMPORARY_FAILURE, lp_temporary_folder(), strerror(errno));
    return lp_buffer_chars(&own_folder);
}

/* The recorder passes an interrupt on to the command, and is waited for all the same. */
static lp_os_ending wait_for(int recorder, bool *was_interrupted) {
    lp_os_ending ending = {0};
    while (lp_os_reap(recorder, &ending) == 0) {
        lp_interrupt interrupt = lp_os_take_interrupt(POLL_NS);
        *was_interrupted |= interrupt.signal_number != 0;
        if (interrupt.signal_number && !interrupt.was_typed)
            lp_os_ask_to_end(recorder, LP_ASK_TO_END);
    }
    return ending;
}

static void run_recorder(const char *command) {
    char lapse[LP_PATH_SIZE];
    if (!lp_os_own_path(lapse))
        lp_fail("cannot find the program lapse itself: %s", strerror(errno));
    lp_buffer script = {0}, output = {0};
    lp_put_format(&script, "exec >&2 </dev/null\n%s", command);
    /* The recorder takes a per cent sign for a placeholder. */
    for (const char *next = lp_buffer_chars(&path); *next; next++)
        lp_put_bytes(&output, *next == '%' ? "%%" : next, *next == '%' ? 2 : 1);
    const char *words[] = {lapse,
                           "record",
                           "--quiet",
                           "--force",
                           "--context-switches",
                           "--output",
                           lp_buffer_chars(&output),
                           "--",
                           "/bin/sh",
                           "-c",
                           lp_buffer_chars(&script),
                           NULL};
    lp_require_memory(!script.failed && !output.failed);
    lp_spawn spawn;
    int error = lp_spawn_prepare(&spawn, (char *const *)words, (char *[]){NULL}, NULL);
    error = error ? error : lp_spawn_release(&spawn);
    if (error)
        lp_fail("cannot run %s: %s", lapse, strerror(error));
    bool was_interrupted = false;
    lp_os_ending ending = wait_for(spawn.child, &was_interrupted);
    if (was_interrupted)
        lp_fail("interrupted, so nothing is decided");
    if (ending.signal_number || ending.exit_status)
        lp_fail("'%s' failed with %s %d, so its time says nothing", command,
                ending.signal_number ? "signal" : "status",
                ending.signal_number ? ending.signal_number : ending.exit_status);
    lp_buffer_free(&script);
    lp_buffer_free(&output);
}

lapse_trace *lp_record_run(const char *command, const char *folder, const char *name) {
    lp_progress_bar_clear();
    lp_os_hold_interrupts(false);
    lp_put_format(&path, "%s/%s", folder ? folder : make_own_folder(), name);
    lp_before_failing = remove_own_files;
    run_recorder(command);
    if (lp_os_status_of(LP_HERE, lp_buffer_chars(&path)).kind == LP_PATH_NOTHING)
        lp_fail("'%s' left no trace; instrument it, or set LAPSE_SAMPLE=1", command);
    lapse_trace *trace = lp_trace_input_open(lp_buffer_chars(&path), 0);
    remove_own_files();
    lp_before_failing = NULL;
    lp_buffer_free(&own_folder);
    lp_buffer_free(&path);
    lp_os_release_interrupts();
    return trace;
}
