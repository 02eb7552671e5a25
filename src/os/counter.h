/* The processor's cycle counter, and the barriers that the atomic builtins cannot say. Where there
 * is no counter, lp_os_counter_is_trustworthy is false.
 *
 * lp_fence_counter keeps a reading of the counter behind the loads before it, and ahead of what
 * follows. lp_order_stores shows other threads the stores before it ahead of those after it.
 * lp_complete_stores waits until they can see an atomic change that was just made. */
#ifndef LAPSE_OS_COUNTER_H
#define LAPSE_OS_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)

#include "../base/x86_features.h"

#define LP_COUNTER_KIND 1

/* Whether the processor says that it counts at one rate, asleep or awake. */
static inline bool lp_counter_is_invariant(void) {
    return lp_x86_cpuid(0x80000007).edx & 1u << 8;
}

#ifdef LAPSE_DETAIL_GNU
static inline uint64_t lp_read_counter(void) {
    return __builtin_ia32_rdtsc();
}
static inline void lp_fence_counter(void) {
    __asm__ __volatile__("lfence" ::: "memory");
}
#else
static inline uint64_t lp_read_counter(void) {
    return __rdtsc();
}
static inline void lp_fence_counter(void) {
    _mm_lfence();
}
#endif
static inline void lp_order_stores(void) {
    LP_SIGNAL_FENCE();
}
static inline void lp_complete_stores(void) {}

#elif defined(__aarch64__)

#define LP_COUNTER_KIND 2

static inline uint64_t lp_read_counter(void) {
    uint64_t ticks;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
static inline void lp_fence_counter(void) {
    __asm__ __volatile__("dsb ishld\n\tisb" ::: "memory");
}
static inline void lp_order_stores(void) {
    __asm__ __volatile__("dmb ishst" ::: "memory");
}
static inline void lp_complete_stores(void) {
    __asm__ __volatile__("dsb ishst" ::: "memory");
}

#else

#define LP_COUNTER_KIND 0

static inline uint64_t lp_read_counter(void) {
    return 0;
}
static inline void lp_fence_counter(void) {}
static inline void lp_order_stores(void) {
    __atomic_thread_fence(__ATOMIC_RELEASE);
}
static inline void lp_complete_stores(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#endif

#endif
