/* Trace files and the link to the recorder, on Linux. */
#include "linux.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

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

static int close_handle(lp_os_handle *handle) {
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

int lp_os_create_file(lp_os_file *file, const char *path, bool overwrite) {
    LP_KEEP_ERRNO;
    int error = lp_os_absolute_path(path, file->path);
    if (error)
        return error;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    file->was_created = descriptor >= 0;
    if (descriptor < 0 && errno == EEXIST)
        descriptor = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_NOCTTY, 0666);
    if (descriptor < 0)
        return errno;
    struct stat status;
    lp_linux_adopt_descriptor(&file->handle, descriptor, &status);
    file->needs_truncating = S_ISREG(status.st_mode) && status.st_size > 0;
    if (file->needs_truncating && !overwrite) {
        close_handle(&file->handle);
        return EEXIST;
    }
    return 0;
}

static int reopen_file(lp_os_file *file) {
    file->handle.descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_APPEND);
    if (file->handle.descriptor < 0)
        return errno;
    if (lp_linux_is_still_ours(&file->handle))
        return 0;
    close(file->handle.descriptor);
    file->handle.descriptor = -1;
    return ESTALE;
}

int lp_os_write_file(lp_os_file *file, const void *bytes, size_t size) {
    LP_KEEP_ERRNO;
    int error = lp_linux_is_still_ours(&file->handle) ? 0 : reopen_file(file);
    if (error)
        return error;
    if (file->needs_truncating && ftruncate(file->handle.descriptor, 0))
        return errno;
    file->needs_truncating = false;
    for (const char *rest = (const char *)bytes; size;) {
        ssize_t written = write(file->handle.descriptor, rest, size);
        if (written < 0 && errno != EINTR)
            return errno;
        rest += written < 0 ? 0 : written;
        size -= written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

int lp_os_close_file(lp_os_file *file) {
    LP_KEEP_ERRNO;
    return close_handle(&file->handle);
}

static int send_with_descriptor(int link, const void *bytes, size_t size, int descriptor) {
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control;
    struct iovec content = {(void *)(uintptr_t)bytes, size};
    struct msghdr message;
    memset(&control, 0, sizeof control);
    memset(&message, 0, sizeof message);
    message.msg_iov = &content;
    message.msg_iovlen = 1;
    message.msg_control = &control;
    message.msg_controllen = sizeof control;
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
    memcpy(control.space + CMSG_LEN(0), &descriptor, sizeof descriptor);
    return sendmsg(link, &message, MSG_NOSIGNAL) < 0 ? errno : 0;
}

/* Anyone may take an abstract name once its owner has died, so the owner is checked. */
static int connect_to_recorder(int link, const char *address) {
    struct sockaddr_un name;
    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    memset(&name, 0, sizeof name);
    name.sun_family = AF_UNIX;
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%s", address);
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name.sun_path + 1);
    if (connect(link, (struct sockaddr *)&name, (socklen_t)size) ||
        getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size))
        return errno;
    return peer.uid == geteuid() || peer.uid == 0 ? 0 : EACCES;
}

int lp_os_greet_recorder(lp_os_handle *link, const char *address, const void *greeting, size_t size,
                         lp_os_mapping *mapping) {
    LP_KEEP_ERRNO;
    int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return errno;
    struct stat status;
    lp_linux_adopt_descriptor(link, descriptor, &status);
    int error = connect_to_recorder(link->descriptor, address);
    if (!error)
        error = send_with_descriptor(link->descriptor, greeting, size, mapping->handle);
    if (error)
        close_handle(link);
    close(mapping->handle);
    mapping->handle = -1;
    return error;
}

lp_link_state lp_os_link_state(const lp_os_handle *link) {
    LP_KEEP_ERRNO;
    if (!lp_linux_is_still_ours(link))
        return LP_LINK_UNKNOWN;
    struct pollfd hang_up = {link->descriptor, POLLIN, 0};
    return poll(&hang_up, 1, 0) > 0 ? LP_LINK_DOWN : LP_LINK_UP;
}

void lp_os_close_link(lp_os_handle *link) {
    LP_KEEP_ERRNO;
    close_handle(link);
}
