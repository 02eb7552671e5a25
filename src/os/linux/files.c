/* Files on Linux.
 *
 * A free name is taken by creating the file exclusively. While the file is open it has a lock,
 * which tells it from one that mktemp made or that a killed run left. A file that replaces another,
 * or must appear whole, starts under a temporary name and is renamed, so that no reader sees its
 * own file change. That name follows from the real one, so whoever locks it owns both, and the next
 * run clears away what a killed one left. Where the file system has no locks, only a free name is
 * exclusive. */
#include "../../base/atomic.h"
#include "../../base/map.h"
#include "linux.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    LP_TEMPORARY_PATH_SIZE = LP_PATH_SIZE + 32,
    LP_RENAME_NOREPLACE = 1,
    LP_PIPE_NAP_MS = 20
};

static int64_t pipe_patience_ns; /* 0 for no limit */

/* A program that runs with a standard stream closed must not find our descriptor in its place. */
void lp_linux_adopt_descriptor(lp_os_handle *handle, int descriptor, struct stat *status) {
    int moved = descriptor <= STDERR_FILENO ? fcntl(descriptor, F_DUPFD_CLOEXEC, 3) : -1;
    if (moved >= 0) {
        close(descriptor);
        descriptor = moved;
    }
    memset(status, 0, sizeof *status);
    fstat(descriptor, status);
    handle->descriptor = descriptor;
    handle->device = status->st_dev;
    handle->inode = status->st_ino;
}

bool lp_linux_is_still_ours(const lp_os_handle *handle) {
    struct stat status;
    return handle->descriptor >= 0 && fstat(handle->descriptor, &status) == 0 &&
           status.st_dev == handle->device && status.st_ino == handle->inode;
}

int lp_linux_close_handle(lp_os_handle *handle) {
    int error =
        lp_linux_is_still_ours(handle) && close(handle->descriptor) && errno != EINTR ? errno : 0;
    handle->descriptor = -1;
    return error;
}

int lp_os_absolute_path(const char *path, char absolute[LP_PATH_SIZE]) {
    LP_KEEP_ERRNO;
    size_t size = 0;
    if (!path || !*path)
        return EINVAL;
    if (*path != '/') {
        if (!getcwd(absolute, LP_PATH_SIZE - 1))
            return errno;
        size = strlen(absolute);
        absolute[size++] = '/';
    }
    if (size + strlen(path) >= LP_PATH_SIZE)
        return ENAMETOOLONG;
    memcpy(absolute + size, path, strlen(path) + 1);
    return 0;
}

unsigned lp_os_permissions(const char *path) {
    LP_KEEP_ERRNO;
    struct stat status;
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_regular ? status.st_mode & LP_USUAL_PERMISSIONS : LP_USUAL_PERMISSIONS;
}

static int open_handle(lp_os_handle *handle, const char *path, int how, unsigned permissions) {
    struct stat status;
    int descriptor = open(path, how | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, permissions);
    if (descriptor < 0)
        return errno;
    lp_linux_adopt_descriptor(handle, descriptor, &status);
    return 0;
}

static bool is_at_path(const lp_os_handle *handle, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == handle->device &&
           status.st_ino == handle->inode;
}

static struct flock whole_file_lock(short type) {
    struct flock lock;
    memset(&lock, 0, sizeof lock);
    lock.l_type = type;
    return lock;
}

/* EBUSY if another has the lock. Any other failure means that there are no locks here. */
static int set_file_lock(const lp_os_file *file, short type) {
    struct flock lock = whole_file_lock(type);
    if (file->is_device || (file->flags & LP_FILE_UNLOCKED))
        return ENOLCK;
    if (fcntl(file->handle.descriptor, F_OFD_SETLK, &lock) == 0)
        return 0;
    return errno == EAGAIN || errno == EACCES ? EBUSY : errno;
}

static bool is_locked_by_another(const lp_os_file *file, const char *path) {
    struct flock lock = whole_file_lock(F_RDLCK);
    lp_os_handle other = {-1, 0, 0};
    if ((file->flags & LP_FILE_UNLOCKED) || open_handle(&other, path, O_RDONLY, 0))
        return false;
    bool is_locked = fcntl(other.descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    lp_linux_close_handle(&other);
    return is_locked;
}

/* A forked child may still have the descriptor, so closing alone would not release the lock. */
static int unlock_and_close(lp_os_file *file) {
    if (lp_linux_is_still_ours(&file->handle))
        set_file_lock(file, F_UNLCK);
    return lp_linux_close_handle(&file->handle);
}

/* Without snprintf, for the sake of signal handlers. */
static const char *temporary_path_of(const lp_os_file *file, char path[LP_TEMPORARY_PATH_SIZE]) {
    static const char prefix[] = ".lapse-";
    const char *name = strrchr(file->path, '/') + 1;
    char *end = (char *)mempcpy(path, file->path, (size_t)(name - file->path));
    end = (char *)mempcpy(end, prefix, sizeof prefix - 1);
    for (uint64_t hash = lp_hash_string(0, name); hash; hash >>= 4)
        *end++ = "0123456789abcdef"[hash & 15];
    *end = '\0';
    return path;
}

static int create_temporary_file(lp_os_file *file, unsigned permissions) {
    char path[LP_TEMPORARY_PATH_SIZE];
    temporary_path_of(file, path);
    for (;;) {
        int error = open_handle(&file->handle, path, O_WRONLY | O_CREAT | O_EXCL, permissions);
        bool is_leftover = error == EEXIST;
        if (is_leftover)
            error = open_handle(&file->handle, path, O_WRONLY | O_NOFOLLOW, 0);
        if (is_leftover && error == ENOENT)
            continue;
        if (error)
            return error;
        error = set_file_lock(file, F_WRLCK) == EBUSY ? EBUSY : 0;
        if (!error && is_at_path(&file->handle, path)) {
            file->is_pending = !is_leftover;
            if (file->is_pending)
                return 0;
            error = unlink(path) ? errno : 0;
        }
        unlock_and_close(file);
        if (error)
            return error;
    }
}

/* Through a symbolic link, it is the target that is replaced. */
static int create_pending_file(lp_os_file *file, bool exists, unsigned permissions) {
    char target[LP_PATH_SIZE];
    struct stat status;
    if (exists && lstat(file->path, &status) == 0 && S_ISLNK(status.st_mode)) {
        if (!realpath(file->path, target))
            return errno;
        memcpy(file->path, target, strlen(target) + 1);
    }
    int error = create_temporary_file(file, exists ? S_IRUSR | S_IWUSR : permissions);
    if (error || !is_locked_by_another(file, file->path))
        return error;
    lp_os_abandon_file(file);
    return EBUSY;
}

/* For a name that is free or has an empty file. EAGAIN if that has changed meanwhile. */
static int create_file_in_place(lp_os_file *file, unsigned permissions) {
    char temporary[LP_TEMPORARY_PATH_SIZE];
    if (is_locked_by_another(file, temporary_path_of(file, temporary)))
        return EBUSY;
    int error = open_handle(&file->handle, file->path, O_WRONLY | O_CREAT | O_EXCL, permissions);
    file->was_created = !error;
    if (error == EEXIST)
        error = open_handle(&file->handle, file->path, O_WRONLY | O_CREAT, permissions);
    if (error)
        return error;
    struct stat status;
    int locking = set_file_lock(file, F_WRLCK);
    if (locking == EBUSY)
        error = EBUSY;
    else if (fstat(file->handle.descriptor, &status))
        error = errno;
    else if (status.st_size || !is_at_path(&file->handle, file->path))
        error = EAGAIN;
    else if (locking && !file->was_created && !(file->flags & LP_FILE_REPLACES))
        error = EEXIST;
    if (error)
        unlock_and_close(file);
    return error;
}

/* A named pipe that nobody reads yet is opened by the first write. */
static int open_device(lp_os_file *file, const struct stat *status) {
    file->is_device = true;
    file->handle.device = status->st_dev;
    file->handle.inode = status->st_ino;
    int error = open_handle(&file->handle, file->path, O_WRONLY, 0);
    return error == ENXIO && S_ISFIFO(status->st_mode) ? 0 : error;
}

static int try_to_create_file(lp_os_file *file, unsigned permissions) {
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    if (exists && !S_ISREG(status.st_mode))
        return open_device(file, &status);
    if (!(file->flags & LP_FILE_WHOLE) && (!exists || status.st_size == 0))
        return create_file_in_place(file, permissions);
    if (exists && !(file->flags & LP_FILE_REPLACES))
        return is_locked_by_another(file, file->path) ? EBUSY : EEXIST;
    return create_pending_file(file, exists, permissions);
}

int lp_os_create_file_as(lp_os_file *file, const char *path, unsigned flags, unsigned permissions) {
    LP_KEEP_ERRNO;
    memset(file, 0, sizeof *file);
    file->handle.descriptor = -1;
    file->flags = flags;
    int error = lp_os_absolute_path(path, file->path);
    if (error)
        return error;
    int attempts = 100;
    do
        error = try_to_create_file(file, permissions);
    while (error == EAGAIN && --attempts);
    file->is_in_use = error == EBUSY;
    return file->is_in_use && !(flags & LP_FILE_REPLACES) ? EEXIST : error;
}

/* The group's bits mean something else with another group, or without the access list whose mask
 * they are. So they go, unless both can be kept. */
static void copy_permissions(const char *from, int to) {
    static const char list_name[] = "system.posix_acl_access";
    char list[1024];
    struct stat status;
    if (stat(from, &status))
        return;
    bool has_group =
        !fchown(to, status.st_uid, status.st_gid) || !fchown(to, (uid_t)-1, status.st_gid);
    ssize_t size = getxattr(from, list_name, list, sizeof list);
    bool has_list = size < 0 ? errno != ERANGE : !fsetxattr(to, list_name, list, (size_t)size, 0);
    if (size < 0)
        fremovexattr(to, list_name); /* the folder may have given it one */
    fchmod(to, status.st_mode & (has_group && has_list ? 0777u : 0707u));
}

static int rename_unless_taken(const char *from, const char *to) {
    if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, LP_RENAME_NOREPLACE) == 0)
        return 0;
    /* Network file systems lack the flag; there, looking first is the best to be had. */
    if (access(to, F_OK) == 0)
        return EEXIST;
    return rename(from, to) ? errno : 0;
}

static int give_file_its_name(lp_os_file *file) {
    char temporary[LP_TEMPORARY_PATH_SIZE];
    if (!is_at_path(&file->handle, temporary_path_of(file, temporary)))
        return ESTALE;
    int error;
    if (file->flags & LP_FILE_REPLACES) {
        copy_permissions(file->path, file->handle.descriptor);
        error = rename(temporary, file->path) ? errno : 0;
    } else {
        error = rename_unless_taken(temporary, file->path);
    }
    file->is_pending = error != 0;
    return error;
}

/* Only trying tells whether a name can be replaced: it may be a mount point, or another user's in
 * /tmp. By then the program runs, so its trace takes another name rather than be lost. */
static int replace_older_file(lp_os_file *file) {
    char temporary[LP_TEMPORARY_PATH_SIZE], other[LP_PATH_SIZE];
    int error = give_file_its_name(file);
    if (!error ||
        snprintf(other, sizeof other, "%s-%" PRIu32, file->path, lp_os_process_id()) >=
            LP_PATH_SIZE ||
        rename_unless_taken(temporary_path_of(file, temporary), other))
        return error;
    lp_os_say("cannot replace %s (%s), so writing %s", file->path, strerror(error), other);
    memcpy(file->path, other, sizeof other);
    file->is_pending = false;
    return 0;
}

static int reopen_file(lp_os_file *file) {
    char temporary[LP_TEMPORARY_PATH_SIZE];
    lp_os_handle found = {-1, 0, 0};
    file->handle.descriptor = -1;
    int error =
        open_handle(&found, file->is_pending ? temporary_path_of(file, temporary) : file->path,
                    O_WRONLY | O_APPEND, 0);
    if (error)
        return error == ENXIO ? EAGAIN : error;
    if (found.device != file->handle.device || found.inode != file->handle.inode) {
        lp_linux_close_handle(&found);
        return ESTALE;
    }
    file->handle = found;
    set_file_lock(file, F_WRLCK);
    return 0;
}

/* EAGAIN if a pipe is full or has no reader yet. */
static int write_some(lp_os_file *file, const char **rest, const char *end) {
    int error = lp_linux_is_still_ours(&file->handle) ? 0 : reopen_file(file);
    if (error)
        return error;
    ssize_t written = write(file->handle.descriptor, *rest, (size_t)(end - *rest));
    if (written < 0)
        return errno;
    *rest += written;
    return 0;
}

void lp_os_limit_pipe_waits(int64_t patience_ns) {
    LP_POKE(&pipe_patience_ns, patience_ns);
}

int lp_os_write_file(lp_os_file *file, const void *bytes, size_t size) {
    LP_KEEP_ERRNO;
    int64_t waited_ns = 0;
    for (const char *rest = (const char *)bytes, *end = rest + size; rest < end;) {
        int error = write_some(file, &rest, end);
        int64_t patience_ns = LP_PEEK(&pipe_patience_ns);
        if (error == EAGAIN && (!patience_ns || waited_ns < patience_ns)) {
            struct pollfd room = {file->handle.descriptor, POLLOUT, 0};
            if (poll(&room, 1, LP_PIPE_NAP_MS) == 0 && patience_ns)
                waited_ns += LP_PIPE_NAP_MS * LP_MILLISECOND;
        } else if (!error) {
            waited_ns = 0;
        } else if (error != EINTR) {
            return error;
        }
    }
    return file->is_pending && !(file->flags & LP_FILE_WHOLE) ? replace_older_file(file) : 0;
}

int lp_os_shorten_file(lp_os_file *file, size_t by) {
    LP_KEEP_ERRNO;
    int error = lp_linux_is_still_ours(&file->handle) ? 0 : reopen_file(file);
    if (error)
        return error;
    off_t end = lseek(file->handle.descriptor, -(off_t)by, SEEK_END);
    return end < 0 || ftruncate(file->handle.descriptor, end) ? errno : 0;
}

void lp_os_abandon_file(lp_os_file *file) {
    LP_KEEP_ERRNO;
    char temporary[LP_TEMPORARY_PATH_SIZE];
    const char *path = file->is_pending ? temporary_path_of(file, temporary) : file->path;
    if ((file->is_pending || file->was_created) && is_at_path(&file->handle, path))
        unlink(path);
    file->is_pending = file->was_created = false;
    unlock_and_close(file);
}

/* A network file system may report a failed write only when a descriptor is closed. That has to be
 * known before the rename, for which the lock is still needed. */
static int complete_whole_file(lp_os_file *file) {
    int copy = fcntl(file->handle.descriptor, F_DUPFD_CLOEXEC, 0);
    return copy >= 0 && close(copy) && errno != EINTR ? errno : give_file_its_name(file);
}

int lp_os_close_file(lp_os_file *file) {
    LP_KEEP_ERRNO;
    int error = file->is_pending && (file->flags & LP_FILE_WHOLE) ? complete_whole_file(file) : 0;
    if (!file->is_pending)
        return unlock_and_close(file);
    lp_os_abandon_file(file);
    return error;
}

void lp_os_leave_file(lp_os_file *file) {
    LP_KEEP_ERRNO;
    lp_linux_close_handle(&file->handle);
}
