#include "os/tools/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

_Static_assert(LP_HERE == AT_FDCWD, "it is passed on as it is"); /* NOLINT(misc-redundant-*) */

static lp_os_status convert(int failure, const struct stat *status) {
    if (failure)
        return (lp_os_status){.kind = LP_PATH_NOTHING};
    int64_t modified_ns;
    if (__builtin_mul_overflow(status->st_mtim.tv_sec, LP_SECOND, &modified_ns) ||
        __builtin_add_overflow(modified_ns, status->st_mtim.tv_nsec, &modified_ns))
        modified_ns = status->st_mtim.tv_sec < 0 ? INT64_MIN : INT64_MAX;
    return (lp_os_status){.kind = S_ISREG(status->st_mode)   ? LP_PATH_FILE
                                  : S_ISDIR(status->st_mode) ? LP_PATH_FOLDER
                                                             : LP_PATH_DEVICE,
                          .is_private = !(status->st_mode & 077) && status->st_uid == geteuid(),
                          .size = (uint64_t)status->st_size,
                          .device = status->st_dev,
                          .inode = status->st_ino,
                          .modified_ns = modified_ns};
}

lp_os_status lp_os_status_of(int folder, const char *path) {
    struct stat status;
    return convert(fstatat(folder, path, &status, 0), &status);
}

lp_os_status lp_os_status_of_name(int folder, const char *path) {
    struct stat status;
    return convert(fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW), &status);
}

lp_os_status lp_os_status_of_open(int file) {
    struct stat status;
    return convert(fstat(file, &status), &status);
}

int lp_os_open(int folder, const char *path) {
    return openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int lp_os_open_to_change(const char *path) {
    return open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int lp_os_open_input(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC);
}

int lp_os_duplicate(int file) {
    return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

int lp_os_reopen(int file) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return lp_os_open_input(path);
}

void lp_os_path_for_others(int file, char path[LP_PATH_SIZE]) {
    (void)snprintf(path, LP_PATH_SIZE, "/proc/%d/fd/%d", (int)getpid(), file);
}

void lp_os_close(int file) {
    if (file >= 0)
        close(file);
}

int64_t lp_os_read_at(int file, void *bytes, size_t size, uint64_t offset) {
    size_t done = 0;
    for (ssize_t got = 1; got && done < size; done += (size_t)got) {
        got = TEMP_FAILURE_RETRY(
            pread(file, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (got < 0)
            return done ? (int64_t)done : -1;
    }
    return (int64_t)done;
}

bool lp_os_write_at(int file, const void *bytes, size_t size, uint64_t offset) {
    return pwrite(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool lp_os_truncate(int file, uint64_t size) {
    return ftruncate(file, (off_t)size) == 0;
}

void *lp_os_pin(int file) {
    void *pin = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    return pin == MAP_FAILED ? NULL : pin;
}

/* With an old size of 0, mremap maps the same file once more. The system does the copying, so that
 * a file that has shrunk raises no signal. */
size_t lp_os_read_pinned(void *pin, void *bytes, size_t size, uint64_t offset) {
    char *mapped = pin ? mremap(pin, 0, offset + size, MREMAP_MAYMOVE) : MAP_FAILED;
    if (mapped == MAP_FAILED)
        return 0;
    struct iovec to = {bytes, size}, from = {mapped + offset, size};
    ssize_t got = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    munmap(mapped, offset + size);
    return got > 0 ? (size_t)got : 0;
}

void lp_os_unpin(void *pin) {
    if (pin)
        munmap(pin, 1);
}

void lp_os_list_in_order(int folder, void (*visit)(void *context, const char *name),
                         void *context) {
    struct dirent **entries;
    int count = folder == -1 ? -1 : scandirat(folder, ".", &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
}

bool lp_os_resolve(const char *path, char resolved[LP_PATH_SIZE]) {
    return realpath(path, resolved);
}

bool lp_os_find_last(const char *pattern, char path[LP_PATH_SIZE]) {
    glob_t matches = {0};
    bool is_found = glob(pattern, 0, NULL, &matches) == 0 &&
                    realpath(matches.gl_pathv[matches.gl_pathc - 1], path);
    globfree(&matches);
    return is_found;
}

bool lp_os_make_private_folder(const char *path) {
    return mkdir(path, 0700) == 0;
}

bool lp_os_make_unique_folder(char *path) {
    return mkdtemp(path);
}

bool lp_os_make_link(const char *path, const char *target) {
    return symlink(target, path) == 0;
}

bool lp_os_may_write(const char *path) {
    return access(path, W_OK) == 0;
}

uint64_t lp_os_room_to_grow(int file) {
    struct statvfs system;
    struct rlimit limit;
    uint64_t size = lp_os_status_of_open(file).size;
    if (fstatvfs(file, &system) || getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur < size)
        return 0;
    uint64_t available = (uint64_t)system.f_bavail * system.f_frsize;
    return available < limit.rlim_cur - size ? available : limit.rlim_cur - size;
}

int lp_os_open_lock(const char *path) {
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    return lock;
}

/* Where this fails, as beside a writer's lock on NFS, so does the remover's. */
void lp_os_hold(int file) {
    flock(file, LOCK_SH | LOCK_NB);
}

/* NFS gives an exclusive lock only to a writer. */
bool lp_os_remove_unless_held(int folder, const char *name) {
    int file = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return false;
    bool is_held = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool is_removed = !is_held && unlinkat(folder, name, 0) == 0;
    close(file);
    return is_removed;
}

/* The system grants no lease for reading on a file that is open for writing. That also tells of a
 * rank's file, which has no lock. */
bool lp_os_is_being_written(int file) {
    (void)signal(SIGIO, SIG_IGN); /* by which it would ask for the lease back */
    if (fcntl(file, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN;
    fcntl(file, F_SETLEASE, F_UNLCK);
    return false;
}
