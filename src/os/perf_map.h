/* The file in which a process lists the code that it generates: /tmp/perf-PID.map, as the process
 * sees it. Anyone may write to /tmp, and ids come round, so not every file there is its own.
 * Nothing here changes errno. */
#ifndef LAPSE_OS_PERF_MAP_H
#define LAPSE_OS_PERF_MAP_H

#include "os.h"

/* Returns 0; EPERM if it belongs to neither the process's user nor root, or is a link or no regular
 * file; or ENOENT if there is none that was written since the process began. For a process that has
 * ended, the user is the caller's, and `seen_ns`, a monotonic time, stands for its beginning. */
int lp_os_open_perf_map(lp_os_handle *file, uint32_t process_id, int64_t seen_ns);
/* Returns how many bytes there were. */
size_t lp_os_read_perf_map(const lp_os_handle *file, void *bytes, size_t size, uint64_t offset);
void lp_os_close_perf_map(lp_os_handle *file);

#endif
