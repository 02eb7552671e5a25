/* os.h, on Linux. */
#ifndef LAPSE_TRACY_OS_LINUX_H
#define LAPSE_TRACY_OS_LINUX_H

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* <unistd.h> would bring names such as `pause` and `link` into programs that have their own. */
#ifdef __cplusplus
extern "C"
#endif
    int
    lapse_tracy_os_gettid(void) __asm__("gettid");

static inline uint32_t lapse_tracy_os_thread_id(void) {
    return (uint32_t)lapse_tracy_os_gettid();
}

/* The kernel keeps 15 bytes, and refuses more. */
static inline void lapse_tracy_os_name_thread(const char *name) {
    char start[16] = {0};
    memcpy(start, name, strnlen(name, sizeof start - 1));
    pthread_setname_np(pthread_self(), start);
}

/* The number, for a thread that is gone. */
static inline void lapse_tracy_os_thread_name(uint32_t thread, char *name, int capacity) {
    char path[48];
    snprintf(path, sizeof path, "/proc/self/task/%u/comm", thread);
    FILE *file = fopen(path, "rec"); /* with "c", glibc makes these no cancellation points */
    if (file && fgets(name, capacity, file))
        name[strcspn(name, "\n")] = '\0';
    else
        snprintf(name, (size_t)capacity, "%u", thread);
    if (file)
        fclose(file);
}

#endif
