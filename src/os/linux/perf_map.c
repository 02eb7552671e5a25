#include "../perf_map.h"

#include "../../base/bytes.h"
#include "survey.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* In /proc/PID/stat, counted from 1. */
#define PERF_MAP_START_FIELD 22
/* The times of files and processes are coarse, and the date may be adjusted. */
#define PERF_MAP_SLACK_NS LP_SECOND

static int64_t perf_map_clock_ns(clockid_t clock) {
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return now.tv_sec * LP_SECOND + now.tv_nsec;
}

/* How long the process has lived; less than 0 if it is gone. */
static int64_t perf_map_age_of(uint32_t process_id) {
    char line[1024];
    lp_linux_read_thread_file(process_id, "stat", line, sizeof line);
    const char *at = strrchr(line, ')');
    if (!at || !at[1] || at[2] == 'Z')
        return -1;
    for (int field = 2; at && field < PERF_MAP_START_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? perf_map_clock_ns(CLOCK_BOOTTIME) -
                    strtoll(at, NULL, 10) * (LP_SECOND / sysconf(_SC_CLK_TCK))
              : -1;
}

static int perf_map_open_at(lp_os_handle *file, const char *path, uid_t user, int64_t age_ns) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return errno == ELOOP ? EPERM : ENOENT;
    struct stat status;
    lp_linux_adopt_descriptor(file, descriptor, &status);
    int64_t idle_ns = perf_map_clock_ns(CLOCK_REALTIME) - status.st_mtim.tv_sec * LP_SECOND -
                      status.st_mtim.tv_nsec;
    int error = idle_ns > age_ns + PERF_MAP_SLACK_NS                                   ? ENOENT
                : !S_ISREG(status.st_mode) || (status.st_uid && status.st_uid != user) ? EPERM
                                                                                       : 0;
    if (error)
        lp_linux_close_handle(file);
    return error;
}

int lp_os_open_perf_map(lp_os_handle *file, uint32_t process_id, int64_t seen_ns) {
    LP_KEEP_ERRNO;
    char path[64];
    struct stat process;
    unsigned number = lp_linux_number_in_proc(process_id), inner = lp_linux_inner_id(number);
    int64_t age_ns = perf_map_age_of(process_id);
    snprintf(path, sizeof path, "/proc/%u", number);
    if (age_ns >= 0 && inner && stat(path, &process) == 0) {
        snprintf(path, sizeof path, "/proc/%u/root/tmp/perf-%u.map", number, inner);
        return perf_map_open_at(file, path, process.st_uid, age_ns);
    }
    snprintf(path, sizeof path, "/tmp/perf-%u.map", (unsigned)process_id);
    return perf_map_open_at(file, path, geteuid(), lp_os_monotonic_ns() - seen_ns);
}

size_t lp_os_read_perf_map(const lp_os_handle *file, void *bytes, size_t size, uint64_t offset) {
    LP_KEEP_ERRNO;
    ssize_t got =
        lp_linux_is_still_ours(file) ? pread(file->descriptor, bytes, size, (off_t)offset) : 0;
    return (size_t)LP_MAX(got, 0);
}

void lp_os_close_perf_map(lp_os_handle *file) {
    LP_KEEP_ERRNO;
    lp_linux_close_handle(file);
}
