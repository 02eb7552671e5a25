#include "server/live.h"

#include "os/tools/files.h"
#include "os/tools/threads.h"
#include "query/names.h"
#include "server/run_trace.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* After something that is no program of ours has answered, such as a tunnel with nothing behind. */
#define RETRY_AFTER_NS LP_SECOND

/* Each reading moves on to a new run by itself, so a long scan of the old one holds up nothing. */
typedef struct shown_run {
    lp_reading *reading;
    lp_os_mutex changing;
    atomic_uint number, opened_number; /* the second, once it is not the empty trace */
    _Atomic lp_session_state state;
} shown_run;

/* Locks are taken in the order `starting` or a reading's `changing`, the reading's own, `lock`. */
struct lp_live {
    lp_live_options options;
    shown_run shown[2]; /* the quick one first */
    atomic_uint run_count;

    lp_os_mutex starting;
    int64_t retry_at_ns;
    bool was_stopped;

    lp_os_rwlock lock;   /* guards the rest, and the runs */
    lp_live_run *latest; /* these two also change only under `starting` */
    lp_live_run *next;   /* waits for the program to start again */
    bool awaits_restart;
    lapse_error open_error;
};

#define OUT_OF_MEMORY ((lapse_error){"out of memory"})

lp_live *lp_live_create(const lp_live_options *options, lp_reading **quick, lp_reading **scans,
                        lapse_error *error) {
    *error = OUT_OF_MEMORY;
    lapse_trace *empty = lp_open_run_trace(-1, error);
    *quick = empty ? lp_reading_create(empty) : NULL;
    empty = *quick ? lp_open_run_trace(-1, error) : NULL;
    *scans = empty ? lp_reading_create(empty) : NULL;
    lp_live *live = *scans ? malloc(sizeof *live) : NULL;
    if (!live) {
        lp_reading_destroy(*quick);
        lp_reading_destroy(*scans);
        return NULL;
    }
    *live = (lp_live){.options = *options, .shown = {{*quick, .number = 1}, {*scans, .number = 1}}};
    return live;
}

lp_session_status lp_live_run_status(const lp_live_run *run) {
    return run->session ? lp_session_get_status(run->session) : run->last;
}

const lp_live_run *lp_live_run_before(const lp_live_run *run) {
    do
        run = run->earlier;
    while (run && !lp_live_run_status(run).has_trace);
    return run;
}

const char *lp_live_run_path(const lp_live_run *run) {
    return run->saved.is_whole ? run->saved.path : run->file.path ? run->file.path : "";
}

static void close_reader(lp_live_run *run) {
    lp_os_close(run->file.reader);
    run->file.reader = -1;
}

static void close_session(lp_live_run *run) {
    if (run->session)
        run->last = lp_session_close(run->session);
    run->session = NULL;
}

static void free_run(lp_live_run *run) {
    close_session(run);
    close_reader(run);
    free(run->file.path);
    free(run->saved.path);
    free(run);
}

static bool make_run_file(void *context, lp_os_file *writer, lapse_error *error) {
    lp_live_run *run = context;
    lp_live *live = run->live;
    const lp_live_options *options = &live->options;
    char process[32];
    (void)snprintf(process, sizeof process, "pid-%u", (unsigned)options->process);
    lp_run_naming naming = {options->output, options->overwrite,
                            options->program   ? lp_base_name(*options->program)
                            : options->address ? options->address
                                               : process};
    lp_live_hold(live);
    const lp_live_run *before = lp_live_run_before(run);
    unsigned after = before ? before->file.number : 0;
    lp_live_let_go(live);
    lp_run_file file;
    if (!lp_run_file_create(&naming, after, &file, writer, error))
        return false;
    lp_os_rwlock_write(&live->lock);
    run->file = file;
    lp_os_rwlock_unlock(&live->lock);
    return true;
}

static lp_session *start_session(lp_live_run *run, bool is_lazy, lapse_error *error) {
    const lp_live_options *options = &run->live->options;
    if (is_lazy)
        return lp_session_attach_lazily(options->address, options->attach_flags, make_run_file, run,
                                        error);
    lp_os_file file;
    if (!make_run_file(run, &file, error))
        return NULL;
    if (options->process)
        return lp_session_attach_process(options->process, &options->sampling,
                                         options->attach_flags, &file, error);
    return options->program
               ? lp_session_run(options->program, &file, error)
               : lp_session_attach(options->address, options->attach_flags, &file, error);
}

/* It is not yet the latest. A lazy one has a file only once it has reached a program. */
static lp_live_run *start_run(lp_live *live, bool is_lazy, lapse_error *error) {
    lp_live_run *run = malloc(sizeof *run);
    if (!run) {
        *error = OUT_OF_MEMORY;
        return NULL;
    }
    *run = (lp_live_run){.live = live,
                         .number = live->run_count + 1,
                         .earlier = live->latest,
                         .file.reader = -1,
                         .is_named = live->options.output};
    run->session = start_session(run, is_lazy, error);
    if (run->session)
        return run;
    free_run(run);
    return NULL;
}

/* The run before stays open, which keeps it from being pruned while it is offered to compare with.
 */
static void make_latest(lp_live *live, lp_live_run *run) {
    lp_os_rwlock_write(&live->lock);
    if (live->latest)
        close_session(live->latest);
    const lp_live_run *before = lp_live_run_before(run);
    for (lp_live_run *old = run->earlier; old; old = old->earlier)
        if (old != before)
            close_reader(old);
    live->latest = run;
    live->next = NULL;
    live->awaits_restart = false;
    live->open_error.text[0] = '\0';
    live->run_count = run->number;
    lp_os_rwlock_unlock(&live->lock);
}

static bool has_ended(const lp_live_run *run) {
    return lp_live_run_status(run).state == LP_SESSION_DISCONNECTED;
}

static bool start_unless_running(lp_live *live, lapse_error *error) {
    if (live->latest && !has_ended(live->latest)) {
        *error = (lapse_error){"the session has not ended"};
        return false;
    }
    lp_live_run *run = live->next ? live->next : start_run(live, false, error);
    if (!run)
        return false;
    make_latest(live, run);
    live->was_stopped = false;
    return true;
}

bool lp_live_start(lp_live *live, lapse_error *error) {
    lp_os_lock(&live->starting);
    bool started = start_unless_running(live, error);
    lp_os_unlock(&live->starting);
    return started;
}

static void set_next(lp_live *live, lp_live_run *next, bool awaits_restart) {
    lp_os_rwlock_write(&live->lock);
    live->next = next;
    live->awaits_restart = awaits_restart;
    lp_os_rwlock_unlock(&live->lock);
}

/* A program may have answered at the last moment. */
static void stop_waiting(lp_live *live) {
    lp_live_run *next = live->next;
    if (next)
        lp_session_stop(next->session);
    if (next && lp_session_await(next->session, LP_SESSION_WAITING, INT64_MAX).has_trace) {
        make_latest(live, next);
        return;
    }
    set_next(live, NULL, false);
    if (next)
        free_run(next);
}

void lp_live_stop(lp_live *live) {
    lp_os_lock(&live->starting);
    live->was_stopped = true;
    lp_session_stop(live->latest->session);
    stop_waiting(live);
    lp_os_unlock(&live->starting);
}

/* A refusal, or a file that cannot be written, is shown as a run, and ends the waiting. */
static void look_at_next(lp_live *live) {
    lp_live_run *next = live->next;
    lp_session_status status = lp_session_get_status(next->session);
    if (status.end == LP_END_DROPPED || status.end == LP_END_UNREACHABLE ||
        (status.end == LP_END_LOST && !status.has_trace)) {
        set_next(live, NULL, true);
        free_run(next);
        live->retry_at_ns = lp_os_monotonic_ns() + RETRY_AFTER_NS;
    } else if (status.state != LP_SESSION_WAITING) {
        make_latest(live, next);
    }
}

static bool program_has_gone(const lp_live *live) {
    lp_session_status status = lp_live_run_status(live->latest);
    return status.has_trace && (status.end == LP_END_FINISHED || status.end == LP_END_LOST);
}

void lp_live_attend(lp_live *live) {
    lp_os_lock(&live->starting);
    if (live->next)
        look_at_next(live);
    if (live->options.address && !live->next && !live->was_stopped && program_has_gone(live) &&
        lp_os_monotonic_ns() >= live->retry_at_ns)
        set_next(live, start_run(live, true, &(lapse_error){""}), true);
    lp_os_unlock(&live->starting);
}

static bool is_same_file(lp_os_status file, const char *path) {
    lp_os_status other = lp_os_status_of(LP_HERE, path);
    return other.kind != LP_PATH_NOTHING && file.device == other.device &&
           file.inode == other.inode;
}

static void remove_if_saved(const lp_live_run *run) {
    if (run->is_named || !run->saved.is_whole)
        return;
    lp_os_status copy = lp_os_status_of(LP_HERE, run->saved.path);
    if (copy.kind != LP_PATH_NOTHING && !is_same_file(copy, run->file.path))
        (void)remove(run->file.path);
}

void lp_live_destroy(lp_live *live, void (*emit)(void *context, const lp_live_run *run),
                     void *context) {
    lp_live_stop(live);
    close_session(live->latest);
    /* The list is turned round. */
    lp_live_run *first = NULL;
    for (lp_live_run *run = live->latest, *earlier; run; first = run, run = earlier) {
        earlier = run->earlier;
        run->earlier = first;
    }
    for (lp_live_run *run = first, *later; run; run = later) {
        later = run->earlier;
        remove_if_saved(run);
        emit(context, run);
        free_run(run);
    }
    free(live);
}

/* Takes over the file; -1 is an empty trace. */
static bool show_trace(shown_run *shown, int file, lapse_error *error) {
    lapse_trace *trace = lp_open_run_trace(file, error);
    if (!trace || lp_reading_replace(shown->reading, trace))
        return trace;
    *error = OUT_OF_MEMORY;
    return false;
}

static void show_run(lp_live *live, shown_run *shown, unsigned number, int file) {
    lapse_error error = {""};
    shown->state = LP_SESSION_WAITING;
    if (file >= 0 && show_trace(shown, file, &error)) {
        shown->number = shown->opened_number = number;
        error.text[0] = '\0';
    } else if (shown->number != number && show_trace(shown, -1, &error)) {
        shown->number = number;
    }
    lp_os_rwlock_write(&live->lock);
    live->open_error = error;
    lp_os_rwlock_unlock(&live->lock);
}

void lp_live_follow(lp_live *live, const lp_reading *reading, bool catch_up) {
    shown_run *shown = &live->shown[reading != live->shown[0].reading];
    if (!catch_up && shown->opened_number == live->run_count)
        return;
    lp_os_lock(&shown->changing);
    const lp_live_run *run = lp_live_hold(live);
    lp_session_status status = lp_live_run_status(run);
    int file = status.has_trace && shown->opened_number != run->number
                   ? lp_os_duplicate(run->file.reader)
                   : -1;
    lp_live_let_go(live);
    if (file >= 0 || shown->number != run->number)
        show_run(live, shown, run->number, file);
    if (catch_up && lp_reading_catch_up(shown->reading))
        shown->state = status.state;
    lp_os_unlock(&shown->changing);
}

bool lp_live_has_ended(const lp_live *live) {
    return live->shown[0].state == LP_SESSION_DISCONNECTED;
}

const lp_live_run *lp_live_hold(lp_live *live) {
    lp_os_rwlock_read(&live->lock);
    return live->latest;
}

void lp_live_let_go(lp_live *live) {
    lp_os_rwlock_unlock(&live->lock);
}

lp_session_status lp_live_status(lp_live *live) {
    lp_session_status status = lp_live_run_status(live->latest);
    const shown_run *quick = &live->shown[0];
    status.state = quick->number == live->latest->number ? quick->state : LP_SESSION_WAITING;
    if (*live->open_error.text)
        (void)snprintf(status.detail, sizeof status.detail, "%.*s", (int)sizeof status.detail - 1,
                       live->open_error.text);
    return status;
}

bool lp_live_awaits_restart(const lp_live *live) {
    return live->awaits_restart;
}

bool lp_live_writes_to(lp_live *live, const char *path) {
    const lp_live_run *run = live->next ? live->next : live->latest;
    return !has_ended(run) && is_same_file(lp_os_status_of_open(run->file.reader), path);
}

void lp_live_note_saved(lp_live *live, unsigned number, const lp_saved_copy *copy) {
    lp_os_status file = lp_os_status_of(LP_HERE, copy->path);
    lp_os_rwlock_write(&live->lock);
    for (lp_live_run *run = live->latest; run; run = run->earlier) {
        bool is_overwritten = run->saved.path && is_same_file(file, run->saved.path);
        if (run->number != number && !is_overwritten)
            continue;
        free(run->saved.path);
        char *path = run->number == number ? strdup(copy->path) : NULL;
        run->saved = path ? *copy : (lp_saved_copy){0};
        run->saved.path = path;
    }
    lp_os_rwlock_unlock(&live->lock);
}
