/* system.h, on Linux. */
#include "system.h"

#include <lapse/lapse.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static int holders_cancel_states[sizeof locks / sizeof *locks];
static pthread_key_t thread_key;
static bool has_thread_key;
static pthread_once_t thread_key_once = PTHREAD_ONCE_INIT;

/* A capture is saved under a lock, and a thread that was cancelled there would keep that. */
void lapse_easy_lock(easy_lock lock) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&locks[lock]);
    holders_cancel_states[lock] = cancel_state;
}

void lapse_easy_unlock(easy_lock lock) {
    int cancel_state = holders_cancel_states[lock];
    pthread_mutex_unlock(&locks[lock]);
    pthread_setcancelstate(cancel_state, NULL);
}

static void before_fork(void) {
    lapse_easy_lock(EASY_REGISTRY_LOCK);
}
static void in_parent(void) {
    lapse_easy_unlock(EASY_REGISTRY_LOCK);
}

/* The holder of the capture's lock, if any, is not in this process. */
static void in_child(void) {
    lapse_easy_unlock(EASY_REGISTRY_LOCK);
    pthread_mutex_init(&locks[EASY_CAPTURE_LOCK], NULL);
}

__attribute__((constructor(102))) static void keep_locks_over_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

void lapse_easy_call_in_forked_child(void (*call)(void)) {
    pthread_atfork(NULL, NULL, call);
}

uint32_t lapse_easy_process_id(void) {
    return (uint32_t)getpid();
}

bool lapse_easy_is_first_thread(void) {
    return gettid() == getpid();
}

static void on_thread_end(void *call) {
    ((void (*)(void))call)();
}

static void create_thread_key(void) {
    has_thread_key = pthread_key_create(&thread_key, on_thread_end) == 0;
}

/* The module may be a plug-in that is being unloaded. */
__attribute__((destructor(102))) static void delete_thread_key(void) {
    if (has_thread_key)
        pthread_key_delete(thread_key);
    has_thread_key = false;
}

void lapse_easy_call_at_thread_end(void (*call)(void)) {
    pthread_once(&thread_key_once, create_thread_key);
    if (has_thread_key)
        pthread_setspecific(thread_key, (void *)call);
}

int lapse_easy_start_spool(int *spool, char *folder, size_t capacity) {
    const char *asked = getenv("TMPDIR");
    char path[4096];
    snprintf(folder, capacity, "%s", asked && *asked ? asked : "/tmp");
    snprintf(path, sizeof path, "%s/lapse-easy-XXXXXX", folder);
    int made = mkostemp(path, O_CLOEXEC);
    if (made < 0)
        return errno;
    int error = lapse_start(path, 0);
    unlink(path);
    if (error)
        close(made);
    else
        *spool = made;
    return error;
}

int lapse_easy_read_spool(int spool, void *bytes, int size, int64_t at) {
    return (int)pread(spool, bytes, (size_t)size, at);
}

void lapse_easy_close_spool(int spool) {
    syscall(SYS_close, spool); /* no cancellation point, since a fork comes here too */
}

/* An older file is removed, not emptied, since a viewer may be reading it. */
FILE *lapse_easy_create_file(const char *path) {
    char target[PATH_MAX];
    struct stat older;
    if (stat(path, &older) || !S_ISREG(older.st_mode) || !realpath(path, target) || unlink(target))
        return fopen(path, "wbe");
    int made = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (made < 0)
        return NULL;
    bool has_group = fchown(made, (uid_t)-1, older.st_gid) == 0;
    fchmod(made, older.st_mode & (has_group ? 0777 : 0707));
    FILE *file = fdopen(made, "wb");
    if (!file)
        close(made);
    return file;
}

static bool has_trusted_owner(const struct stat *status) {
    return status->st_uid == 0 || status->st_uid == geteuid() || status->st_uid == getuid();
}

/* The name is looked at first, since merely opening a device can have effects. */
int lapse_easy_open_trusted_file(const char *path, FILE **file) {
    struct stat status;
    if (lstat(path, &status))
        return errno;
    if (!has_trusted_owner(&status))
        return EPERM;
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
                                (S_ISLNK(status.st_mode) ? 0 : O_NOFOLLOW));
    if (opened < 0)
        return errno;
    int error = fstat(opened, &status)                                      ? errno
                : !S_ISREG(status.st_mode)                                  ? EINVAL
                : !has_trusted_owner(&status) || (status.st_mode & S_IWOTH) ? EPERM
                                                                            : 0;
    *file = error ? NULL : fdopen(opened, "rb");
    if (*file)
        return 0;
    close(opened);
    return error ? error : ENOMEM;
}
