#include "server/live.h"

#include "convert/temporary.h"
#include "convert/trace_output.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRACE_NAME "the live trace"

/* Locks are taken in the order `changing`, a reading's, `lock`. */
struct lp_live {
    lp_live_options options;
    lp_reading *readings[2]; /* the quick one first */

    pthread_mutex_t changing; /* held while a session starts, and while its trace is opened */
    bool is_opened;
    _Atomic lp_session_state shown_state;

    pthread_rwlock_t lock; /* guards the rest, which also changes only under `changing` */
    lp_session *session;
    int file; /* for reading */
    lapse_error open_error;
    char path[LP_PATH_SIZE]; /* changes under `lock` alone */
};

static bool refuse(lapse_error *error, const char *format, ...) LAPSE_PRINTF(2, 3);

static bool refuse(lapse_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_temporary(lapse_error *error, int cause) {
    return refuse(error, "cannot write a temporary file in %s: %s; TMPDIR chooses another folder",
                  lp_temporary_folder(), strerror(cause));
}

static lapse_trace *open_trace_in(int file, lapse_error *error) {
    return lp_store_open_descriptor(fcntl(file, F_DUPFD_CLOEXEC, 0), TRACE_NAME, LP_OPEN_LAZILY,
                                    error);
}

static lapse_trace *open_empty_trace(lapse_error *error) {
    FILE *file = lp_temporary_file();
    lp_trace_output output;
    int cause = !file                                     ? errno
                : !lp_trace_output_open(&output, file, 0) ? ENOMEM
                                                          : lp_trace_output_close(&output, true);
    if (file && !cause && fflush(file) != 0)
        cause = errno;
    lapse_trace *trace = file && !cause ? open_trace_in(fileno(file), error) : NULL;
    if (cause)
        refuse_temporary(error, cause);
    if (file)
        (void)fclose(file);
    return trace;
}

lp_live *lp_live_create(const lp_live_options *options, lp_reading **quick, lp_reading **scans,
                        lapse_error *error) {
    refuse(error, "%s", strerror(ENOMEM));
    lapse_trace *empty = open_empty_trace(error);
    *quick = empty ? lp_reading_create(empty) : NULL;
    empty = *quick ? open_empty_trace(error) : NULL;
    *scans = empty ? lp_reading_create(empty) : NULL;
    lp_live *live = *scans ? malloc(sizeof *live) : NULL;
    if (!live) {
        lp_reading_destroy(*quick);
        lp_reading_destroy(*scans);
        return NULL;
    }
    *live = (lp_live){.options = *options,
                      .readings = {*quick, *scans},
                      .changing = PTHREAD_MUTEX_INITIALIZER,
                      .lock = PTHREAD_RWLOCK_INITIALIZER,
                      .file = -1};
    return live;
}

static lp_session_status end_session(lp_session *session, int file) {
    if (!session)
        return (lp_session_status){0};
    close(file);
    return lp_session_close(session);
}

lp_session_status lp_live_destroy(lp_live *live) {
    lp_session_status last = end_session(live->session, live->file);
    pthread_mutex_destroy(&live->changing);
    pthread_rwlock_destroy(&live->lock);
    free(live);
    return last;
}

/* Both return a descriptor to read the file with, or -1. */

static int create_nameless(lp_os_file *file, lapse_error *error) {
    char path[LP_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/lapse-live-XXXXXX", lp_temporary_folder());
    int reader = mkostemp(path, O_CLOEXEC);
    int cause = reader < 0 ? errno : lp_os_create_file(file, path, false);
    if (reader >= 0)
        unlink(path);
    if (!cause)
        return reader;
    if (reader >= 0)
        close(reader);
    refuse_temporary(error, cause);
    return -1;
}

static int create_named(const lp_live_options *options, lp_os_file *file, lapse_error *error) {
    struct stat status;
    if (stat(options->output, &status) == 0 && !S_ISREG(status.st_mode)) {
        refuse(error, "%s is not a regular file, so the viewer could not read it", options->output);
        return -1;
    }
    int cause = lp_os_create_file(file, options->output, options->overwrite);
    int reader = cause ? -1 : open(options->output, O_RDONLY | O_CLOEXEC);
    if (cause == EEXIST)
        refuse(error, "%s exists; use -f to overwrite it", options->output);
    else if (reader < 0)
        refuse(error, "cannot write %s: %s", options->output, strerror(cause ? cause : errno));
    if (reader < 0 && !cause)
        lp_os_close_file(file);
    return reader;
}

/* With the file -1, empty traces. */
static bool replace_traces(lp_live *live, int file, lapse_error *error) {
    for (size_t i = 0; i < 2; i++) {
        lapse_trace *trace = file < 0 ? open_empty_trace(error) : open_trace_in(file, error);
        if (!trace)
            return false;
        if (!lp_reading_replace(live->readings[i], trace))
            return refuse(error, "%s", strerror(ENOMEM));
    }
    return true;
}

static bool start_session(lp_live *live, lapse_error *error) {
    const lp_live_options *options = &live->options;
    lp_session *earlier = live->session;
    int earlier_file = live->file;
    if (earlier && lp_session_get_status(earlier).state != LP_SESSION_DISCONNECTED)
        return refuse(error, "the session has not ended");
    const char *path = options->output && !earlier ? options->output : "";
    lp_os_file file;
    int reader = *path ? create_named(options, &file, error) : create_nameless(&file, error);
    if (reader < 0)
        return false;
    lp_session *session =
        options->program ? lp_session_run(options->program, &file, error)
                         : lp_session_attach(options->address, options->attach_flags, &file, error);
    if (!session) {
        close(reader);
        return false;
    }
    pthread_rwlock_wrlock(&live->lock);
    live->session = session;
    live->file = reader;
    live->open_error.text[0] = '\0';
    live->shown_state = LP_SESSION_WAITING;
    (void)snprintf(live->path, sizeof live->path, "%s", path);
    pthread_rwlock_unlock(&live->lock);
    live->is_opened = false;
    end_session(earlier, earlier_file);
    return !earlier || replace_traces(live, -1, error);
}

bool lp_live_start(lp_live *live, lapse_error *error) {
    pthread_mutex_lock(&live->changing);
    bool started = start_session(live, error);
    pthread_mutex_unlock(&live->changing);
    return started;
}

static void open_session_trace(lp_live *live) {
    lapse_error error;
    live->is_opened = replace_traces(live, live->file, &error);
    pthread_rwlock_wrlock(&live->lock);
    live->open_error = live->is_opened ? (lapse_error){""} : error;
    pthread_rwlock_unlock(&live->lock);
}

void lp_live_follow(lp_live *live, bool catch_up) {
    if (!catch_up && live->shown_state != LP_SESSION_WAITING)
        return;
    pthread_mutex_lock(&live->changing);
    lp_session_status status = lp_session_get_status(live->session);
    if (status.has_trace && !live->is_opened)
        open_session_trace(live);
    if (catch_up && lp_reading_catch_up(live->readings[0]))
        live->shown_state = status.state;
    pthread_mutex_unlock(&live->changing);
}

lp_session *lp_live_hold(lp_live *live) {
    pthread_rwlock_rdlock(&live->lock);
    return live->session;
}

void lp_live_let_go(lp_live *live) {
    pthread_rwlock_unlock(&live->lock);
}

lp_session_status lp_live_status(lp_live *live) {
    lp_session_status status = lp_session_get_status(live->session);
    status.state = live->shown_state;
    if (*live->open_error.text)
        (void)snprintf(status.detail, sizeof status.detail, "%.*s", (int)sizeof status.detail - 1,
                       live->open_error.text);
    return status;
}

const char *lp_live_path(const lp_live *live) {
    return live->path;
}

bool lp_live_writes_to(lp_live *live, const char *path) {
    struct stat own, other;
    return lp_session_get_status(live->session).state != LP_SESSION_DISCONNECTED &&
           fstat(live->file, &own) == 0 && stat(path, &other) == 0 && own.st_dev == other.st_dev &&
           own.st_ino == other.st_ino;
}

void lp_live_note_saved(lp_live *live, const char *path) {
    pthread_rwlock_wrlock(&live->lock);
    (void)snprintf(live->path, sizeof live->path, "%s", path);
    pthread_rwlock_unlock(&live->lock);
}
