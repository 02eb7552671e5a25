/* The processor's cycle counter. Where there is none, lp_os_counter_is_trustworthy is false. */
#ifndef LAPSE_OS_COUNTER_H
#define LAPSE_OS_COUNTER_H

#include <stdint.h>

static inline uint64_t lp_read_counter(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* Keeps a reading of the counter from moving across this point. */
static inline void lp_fence_counter(void) {
#ifdef __x86_64__
    __asm__ __volatile__("lfence" ::: "memory");
#endif
}

#endif
