/* What the parts of the Linux layer share. */
#ifndef LAPSE_OS_LINUX_LINUX_H
#define LAPSE_OS_LINUX_LINUX_H

#include "../os.h"

#include <errno.h>

static inline void lp_restore_errno(const int *saved) {
    errno = *saved;
}
#define LP_KEEP_ERRNO \
    const int lp_saved_errno __attribute__((cleanup(lp_restore_errno), unused)) = errno

/* Reads a small file of /proc or /sys, ends it with a NUL, and returns its size; 0 on failure. */
size_t lp_linux_read_text(const char *path, char *text, size_t capacity);

struct stat;
void lp_linux_adopt_descriptor(lp_os_handle *handle, int descriptor, struct stat *status);
/* False if the program has closed it, whatever has its number now. */
bool lp_linux_is_still_ours(const lp_os_handle *handle);
int lp_linux_close_handle(lp_os_handle *handle);

/* For a thread that the callers of lp_os_only_threads_left know nothing of, while it runs. */
void lp_linux_count_hidden_thread(bool is_there);

/* Gives back what lp_os_prepare_thread_for_crash took. */
void lp_linux_release_signal_stack(void);

#endif
