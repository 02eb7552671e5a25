/* All that the client and the drain need from the operating system. Each platform has a folder.
 *
 * Functions that can fail return 0 or an errno value. None changes errno, since the program's own
 * code may be about to read it, and none allocates unless it says so. */
#ifndef LAPSE_OS_OS_H
#define LAPSE_OS_OS_H

#include "../../include/lapse/base.h"
#include "memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LP_PATH_SIZE 4096
#define LP_LINE_SIZE 1024
#define LP_MILLISECOND ((int64_t)1000000)
#define LP_SECOND (1000 * LP_MILLISECOND)

/* Clocks */

int64_t lp_os_monotonic_ns(void);
int64_t lp_os_unix_ns(void);
/* Whether the cycle counter runs at one rate and agrees between cores. */
bool lp_os_counter_is_trustworthy(void);

/* Waiting */

/* Sleeps while *word is `expected`, at most for timeout_ns. Works across processes that
 * share a mapping. */
void lp_os_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns);
void lp_os_wake(uint32_t *word);

typedef struct lp_os_interruptions {
    uint64_t signals[16];
    int cancel_state;
} lp_os_interruptions;

/* Between these two the thread runs no signal handler, except for a fault, and is not cancelled. So
 * it is sure to reach the second. */
void lp_os_block_interruptions(lp_os_interruptions *saved);
void lp_os_restore_interruptions(const lp_os_interruptions *saved);

/* Processes and threads */

uint32_t lp_os_process_id(void);
uint32_t lp_os_thread_id(void);
bool lp_os_is_main_thread(void);
/* For a thread of this process. */
bool lp_os_thread_has_ended(uint32_t thread_id);
/* Whether the main thread has ended and no more than `count` others run. */
bool lp_os_only_threads_left(unsigned count);
/* Starts a detached thread that takes no signals. It allocates. ENOSYS where none can ever start.
 */
int lp_os_start_thread(void (*run)(void *argument), void *argument, bool runs_programs_code);
/* False while a new thread could not run until some other has gone on: on Windows, while a DLL is
 * being loaded or unloaded. False for good where none can start. */
bool lp_os_threads_can_start(void);
/* In a child. One that was made without the C library's fork may find that library's locks taken,
 * so it starts no threads. */
void lp_os_note_fork(bool ran_fork_handlers);
/* Whether the exit has ended all threads but the caller, wherever they were. */
bool lp_os_has_ended_other_threads(void);

typedef struct lp_os_hooks {
    void (*thread_ends)(void);  /* on each thread that called lp_os_watch_thread */
    void (*process_ends)(void); /* after the program's own exit handlers and destructors */
    void (*before_fork)(void);
    void (*in_forked_child)(void);
    void (*own_thread_starts)(void); /* first thing on each thread from lp_os_start_thread */
    void (*threads_will_end)(void);  /* at an exit that ends other threads before process_ends */
} lp_os_hooks;

/* It may allocate. */
void lp_os_install_hooks(const lp_os_hooks *hooks);
void lp_os_watch_thread(void);
/* The module that holds this code will outlive its unloading. Until then the hooks go with it, and
 * process_ends is not called. It may allocate. */
void lp_os_stay_loaded(void);

/* The first copy of the client in this process that `is_wanted` accepts, or null. With null, the
 * caller's `own` may be offered to the copies that come later. */
struct lapse_client;
const struct lapse_client *lp_os_find_client(const struct lapse_client *own,
                                             bool (*is_wanted)(const struct lapse_client *));

/* Signals; see also crashes.h */

/* Calls `handler` on that signal, and then any handler that the program had for it. */
void lp_os_catch_signal(int signal_number, void (*handler)(void));
#ifdef _WIN32
#define LP_SIGNAL_FORMS "a signal, of which Windows has none"
#else
#define LP_SIGNAL_FORMS "a signal that can be caught, as in USR1, SIGUSR2, RTMIN+1 or 10"
#endif
bool lp_os_parse_signal(const char *text, int *signal_number);

/* False while the C library has not yet been given the environment. */
bool lp_os_has_environment(void);
/* Null if it is unset or empty, or if the program runs with privileges that its user lacks. */
const char *lp_os_environment(const char *name);
/* It allocates. */
void lp_os_set_environment(const char *name, const char *value);
uint64_t lp_os_random(void);
/* One line on standard error, after "lapse: ". */
void lp_os_say(const char *format, ...) LAPSE_PRINTF(1, 2);
/* What that writes with: at most LP_LINE_SIZE bytes, with the NUL. */
void lp_os_write_error(const char *line);

typedef struct lp_os_facts {
    char executable[LP_PATH_SIZE];
    char command_line[LP_PATH_SIZE];
    char host[256];
    char processor[64];
} lp_os_facts;

void lp_os_gather_facts(lp_os_facts *facts);

/* Files */

/* A descriptor that knows what it was opened on, because programs close descriptors that are not
 * theirs and then get the same numbers for files of their own. */
typedef struct lp_os_handle {
    int descriptor;
    uint64_t device, inode;
} lp_os_handle;

enum {
    /* An older file stays until the first write. Whoever has it open keeps it, and the new file
     * gets its permissions. */
    LP_FILE_REPLACES = 1,
    /* It gets its name only when it is closed. Not on Windows. */
    LP_FILE_WHOLE = 2,
    /* No file lock, for names that are shared out by other means. */
    LP_FILE_UNLOCKED = 4
};

#define LP_USUAL_PERMISSIONS 0666u

/* A file that is being written. Until it is closed, no other can be created under its name. */
typedef struct lp_os_file {
    lp_os_handle handle;
    unsigned flags;
    bool was_created;
    bool is_pending; /* it has yet to take the place of what has its name */
    bool is_device;  /* or a pipe */
    bool is_in_use;  /* why it could not be created */
    char path[LP_PATH_SIZE];
} lp_os_file;

int lp_os_absolute_path(const char *path, char absolute[LP_PATH_SIZE]);
/* EEXIST if the file has something in it or is being written; with LP_FILE_REPLACES, EBUSY if it is
 * being written. `permissions` are for a new name, and the umask applies to them. */
int lp_os_create_file_as(lp_os_file *file, const char *path, unsigned flags, unsigned permissions);
static inline int lp_os_create_file(lp_os_file *file, const char *path, unsigned flags) {
    return lp_os_create_file_as(file, path, flags, LP_USUAL_PERMISSIONS);
}
/* Those of LP_USUAL_PERMISSIONS that a regular file has; all of them for anything else. */
unsigned lp_os_permissions(const char *path);
/* Waits for a pipe to be opened and read. */
int lp_os_write_file(lp_os_file *file, const void *bytes, size_t size);
/* From now on, a write of any thread fails with EAGAIN once its pipe has taken nothing for so long.
 * Not on Windows. */
void lp_os_limit_pipe_waits(int64_t patience_ns);
/* Takes back the last bytes that were written to a regular file. */
int lp_os_shorten_file(lp_os_file *file, size_t by);
int lp_os_close_file(lp_os_file *file);
/* Closes it, and removes it if it was made for this. Safe in a signal handler. */
void lp_os_abandon_file(lp_os_file *file);
/* For a forked child: the file stays its parent's. */
void lp_os_leave_file(lp_os_file *file);
/* As strerror, for what the functions above return. */
const char *lp_os_explain_file_error(int error);

/* The link to `lapse record` */

/* Sends the greeting and the mapping's handle to the recorder at `address`, and keeps the link. */
int lp_os_greet_recorder(lp_os_handle *link, const char *address, const void *greeting, size_t size,
                         lp_os_mapping *mapping);

typedef enum lp_link_state {
    LP_LINK_UP,
    LP_LINK_DOWN,
    LP_LINK_UNKNOWN
} lp_link_state;

/* Unknown if the program closed our end, or the recorder said that it had to close its own. */
lp_link_state lp_os_link_state(const lp_os_handle *link);
void lp_os_close_link(lp_os_handle *link);

#endif
