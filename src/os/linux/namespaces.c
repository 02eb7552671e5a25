#include "namespaces.h"

#include "../../base/atomic.h"
#include "../../base/map.h"
#include "survey.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A thread is announced by the page with its number from one of these. All layouts of memory reach
 * the first, but AddressSanitizer has its shadow there. */
static const uint64_t announcement_ranges[] = {(uint64_t)1 << 37, (uint64_t)1 << 45};

enum {
    LP_THREAD_ID_LIMIT = 1 << 22, /* the kernel's */
    LP_ANNOUNCEMENT_RANGES = sizeof announcement_ranges / sizeof *announcement_ranges,
    LP_MOST_NAMESPACE_LEVELS = 33,
    LP_REMEMBERED_NUMBERS = 1024
};

/* Ids */

/* Each is a thread's id above its number in /proc. */
static uint64_t numbers_in_proc[LP_REMEMBERED_NUMBERS];

/* The ids after NSpid in a file of /proc, from its own namespace inwards. Returns how many. */
static unsigned read_nested_ids(const char *path, uint32_t ids[LP_MOST_NAMESPACE_LEVELS]) {
    char text[4096];
    lp_linux_read_proc_file(path, text, sizeof text);
    char *at = strstr(text, "\nNSpid:");
    unsigned count = 0;
    for (at = at ? at + strlen("\nNSpid:") : NULL;
         at && *at == '\t' && count < LP_MOST_NAMESPACE_LEVELS;)
        ids[count++] = (uint32_t)strtoul(at, &at, 10);
    return count;
}

bool lp_linux_proc_is_foreign(void) {
    LP_KEEP_ERRNO;
    char text[16] = "";
    return readlink("/proc/self", text, sizeof text - 1) < 0 ||
           strtoul(text, NULL, 10) != (unsigned long)getpid();
}

uint32_t lp_linux_id_of_listed_thread(uint32_t number) {
    uint32_t ids[LP_MOST_NAMESPACE_LEVELS];
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/status", (unsigned)number);
    unsigned level = read_nested_ids("/proc/self/status", ids);
    if (!level || read_nested_ids(path, ids) < level)
        return 0;
    uint32_t id = ids[level - 1];
    LP_POKE(&numbers_in_proc[id % LP_REMEMBERED_NUMBERS], (uint64_t)id << 32 | number);
    return id;
}

uint32_t lp_linux_inner_id(uint32_t number) {
    uint32_t ids[LP_MOST_NAMESPACE_LEVELS];
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/status", (unsigned)number);
    unsigned levels = read_nested_ids(path, ids);
    return levels ? ids[levels - 1] : 0;
}

/* A descriptor for a process says what its number is. Other threads have to have been listed. */
uint32_t lp_linux_number_in_proc(uint32_t id) {
    LP_KEEP_ERRNO;
    if (!lp_linux_proc_is_foreign())
        return id;
    uint64_t remembered = LP_PEEK(&numbers_in_proc[id % LP_REMEMBERED_NUMBERS]);
    uint32_t ids[LP_MOST_NAMESPACE_LEVELS] = {remembered >> 32 == id ? (uint32_t)remembered : 0};
#ifdef SYS_pidfd_open
    char path[48];
    int process = (int)syscall(SYS_pidfd_open, id, 0);
    if (process >= 0) {
        snprintf(path, sizeof path, "/proc/thread-self/fdinfo/%d", process);
        read_nested_ids(path, ids);
        syscall(SYS_close, process);
    }
#endif
    return ids[0];
}

uint32_t lp_os_inner_id(uint32_t thread) {
    LP_KEEP_ERRNO;
    uint32_t ids[LP_MOST_NAMESPACE_LEVELS];
    char path[48];
    snprintf(path, sizeof path, "/proc/%u/status", (unsigned)lp_linux_number_in_proc(thread));
    unsigned count = read_nested_ids(path, ids);
    return count ? ids[count - 1] : 0;
}

uint64_t lp_linux_pid_namespace(void) {
    LP_KEEP_ERRNO;
    struct stat status;
    return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

/* Announcements */

static bool recorder_is_outside;

/* A process of an outer namespace has no id here. */
void lp_linux_note_recorder(int link) {
    LP_KEEP_ERRNO;
    struct ucred peer = {0, 0, 0};
    socklen_t size = sizeof peer;
    LP_POKE(&recorder_is_outside, getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                                      !peer.pid && peer.uid != (uid_t)-1);
}

/* By the time that the recorder looks for a thread in /proc, it may have ended. But perf events
 * report each mapping of code with the outer id of its thread, so one of those carries the inner.
 */
void lp_linux_announce_thread(void) {
    LP_KEEP_ERRNO;
    if (!LP_PEEK(&recorder_is_outside))
        return;
    long size = getpagesize();
    for (size_t i = 0; i < LP_ANNOUNCEMENT_RANGES; i++) {
        /* Every other page, or the kernel would join two threads' and report them as one. */
        uint64_t wanted = announcement_ranges[i] + (uint64_t)(syscall(SYS_gettid) * 2 * size);
        long page = syscall(SYS_mmap, wanted, size, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
        if (page != -1)
            syscall(SYS_munmap, page, size);
        if ((uint64_t)page == wanted)
            return;
    }
}

uint32_t lp_linux_announced_thread(uint64_t start, uint64_t size) {
    uint64_t page_size = (uint64_t)getpagesize();
    for (size_t i = 0; size == page_size && i < LP_ANNOUNCEMENT_RANGES; i++) {
        uint64_t id = (start - announcement_ranges[i]) / (2 * page_size);
        if (id < LP_THREAD_ID_LIMIT)
            return (uint32_t)id;
    }
    return 0;
}

/* Roots */

/* 0 if it cannot be reached. */
static uint64_t key_of_file(const char *path) {
    struct stat status;
    return stat(path, &status) ? 0 : lp_hash_number(status.st_dev, status.st_ino) | 1;
}

/* The mounts of a namespace go when its last process does, unless a descriptor names it. A mere
 * chroot is known by its path, since a descriptor would keep its disk from being unmounted. */
int lp_os_open_root(lp_os_root *root, uint32_t process_id) {
    LP_KEEP_ERRNO;
    unsigned number = lp_linux_number_in_proc(process_id);
    char folder[48], mounts[48];
    snprintf(folder, sizeof folder, "/proc/%u/root", number);
    snprintf(mounts, sizeof mounts, "/proc/%u/ns/mnt", number);
    uint64_t folder_key = key_of_file(folder), mounts_key = key_of_file(mounts);
    if (!folder_key || !mounts_key)
        return ESRCH;
    root->key = lp_hash_number(folder_key, mounts_key);
    root->folder = root->mounts = -1;
    if (mounts_key == key_of_file("/proc/self/ns/mnt")) {
        ssize_t size = readlink(folder, root->path, sizeof root->path - 1);
        root->path[LP_MAX(size, 0)] = '\0';
        return size < 0 ? ESRCH : strcmp(root->path, "/") == 0 ? EEXIST : 0;
    }
    root->mounts = open(mounts, O_RDONLY | O_CLOEXEC);
    root->folder = open(folder, O_PATH | O_CLOEXEC);
    snprintf(root->path, sizeof root->path, "/proc/self/fd/%d", root->folder);
    if (root->mounts >= 0 && root->folder >= 0)
        return 0;
    lp_os_close_root(root);
    return ESRCH;
}

void lp_os_close_root(lp_os_root *root) {
    LP_KEEP_ERRNO;
    if (root->folder >= 0)
        close(root->folder);
    if (root->mounts >= 0)
        close(root->mounts);
}
