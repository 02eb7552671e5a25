/* What the inline path needs of a processor. Not part of the contract.
 *
 * lapse_detail_add adds to a word that only the calling thread writes, and gives the old value. It
 * is atomic against the thread's own signal handlers, and orders nothing between threads.
 * lapse_detail_read_counter gives the halves of the cycle counter. */
#ifndef LAPSE_DETAIL_PROCESSOR_H
#define LAPSE_DETAIL_PROCESSOR_H

#if defined(__GNUC__) && defined(__x86_64__)
#define LAPSE_DETAIL_HAS_INLINE_PATH 1

LAPSE_DETAIL_INLINE uint64_t lapse_detail_add(uint64_t *word, uint64_t value) {
    __asm__ __volatile__("xadd {%0, %1|%1, %0}" : "+r"(value), "+m"(*word) : : "memory");
    return value;
}

LAPSE_DETAIL_INLINE void lapse_detail_read_counter(uint64_t *low, uint64_t *high) {
    uint64_t eax, edx;
    __asm__ __volatile__("rdtsc" : "=a"(eax), "=d"(edx));
    *low = eax;
    *high = edx;
}

#elif defined(__GNUC__) && defined(__aarch64__) && defined(__linux__)
#define LAPSE_DETAIL_HAS_INLINE_PATH 1

/* The return from a signal handler makes the exclusive store fail. Without LSE the builtin would be
 * a call into libgcc. */
LAPSE_DETAIL_INLINE uint64_t lapse_detail_add(uint64_t *word, uint64_t value) {
    uint64_t before;
#ifdef __ARM_FEATURE_ATOMICS
    __asm__ __volatile__("ldadd %2, %0, %1" : "=r"(before), "+Q"(*word) : "r"(value) : "memory");
#else
    uint64_t after;
    uint32_t failed;
    __asm__ __volatile__("1: ldxr %0, %3\n\tadd %1, %0, %4\n\tstxr %w2, %1, %3\n\tcbnz %w2, 1b"
                         : "=&r"(before), "=&r"(after), "=&r"(failed), "+Q"(*word)
                         : "r"(value)
                         : "memory");
#endif
    return before;
}

LAPSE_DETAIL_INLINE void lapse_detail_read_counter(uint64_t *low, uint64_t *high) {
    uint64_t ticks;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
    *low = (uint32_t)ticks;
    *high = ticks >> 32;
}

#endif

#endif
