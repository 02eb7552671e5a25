/* What the inline path needs of a processor and a compiler. Not part of the contract.
 *
 * lapse_detail_add adds *value to a word that only the calling thread writes, leaves the old word
 * in *value, and tells whether the sum is negative. It is atomic against the thread's own signal
 * handlers, and orders nothing between threads.
 * lapse_detail_read_counter gives the halves of the cycle counter.
 *
 * A port needs those two and the macros. The rest is plain C at the end of this file. On x86-64 it
 * is also spelled out, as compilers make it a quarter of a zone longer. */
#ifndef LAPSE_DETAIL_PROCESSOR_H
#define LAPSE_DETAIL_PROCESSOR_H

#ifdef LAPSE_DETAIL_GNU
#define LAPSE_DETAIL_RARELY(condition) __builtin_expect(!!(condition), 0)
#define LAPSE_DETAIL_NEVER() __builtin_unreachable()
#define LAPSE_DETAIL_PEEK(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define LAPSE_DETAIL_ACQUIRE(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define LAPSE_DETAIL_RELEASE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define LAPSE_DETAIL_FETCH(place) __builtin_prefetch(place, 1)
#endif

#if defined(LAPSE_DETAIL_GNU) && defined(__x86_64__)
#define LAPSE_DETAIL_HAS_INLINE_PATH 1

LAPSE_DETAIL_INLINE void lapse_detail_read_counter(uint32_t *low, uint32_t *high) {
    uint32_t eax, edx;
    __asm__ __volatile__("rdtsc" : "=a"(eax), "=d"(edx));
    *low = eax;
    *high = edx;
}

#if !defined(__GCC_ASM_FLAG_OUTPUTS__) || defined(__ILP32__)

LAPSE_DETAIL_INLINE int lapse_detail_add(uint64_t *word, uint64_t *value) {
    const uint64_t added = *value;
    __asm__ __volatile__("xadd {%0, %1|%1, %0}" : "+r"(*value), "+m"(*word) : : "memory");
    return (int64_t)(*value + added) < 0;
}

#else
#define LAPSE_DETAIL_IS_SPELLED_OUT 1

LAPSE_DETAIL_INLINE int lapse_detail_add(uint64_t *word, uint64_t *value) {
    int is_negative;
    __asm__ __volatile__("xadd {%0, %1|%1, %0}"
                         : "+r"(*value), "+m"(*word), "=@ccs"(is_negative)
                         :
                         : "memory");
    return is_negative;
}

LAPSE_DETAIL_INLINE int lapse_detail_any_bits(const uint64_t *word, uint64_t index,
                                              uint32_t *bits) {
    int has_any;
    __asm__ __volatile__("{movzbl 8(%2,%3), %0|movzx %0, byte ptr [%2+%3+8]}\n\t"
                         "or {(%2), %0|%0, [%2]}"
                         : "=&r"(*bits), "=@ccnz"(has_any)
                         : "r"(word), "r"(index));
    return has_any;
}

LAPSE_DETAIL_INLINE void lapse_detail_commit(uint64_t *words, uint64_t index, uint32_t high,
                                             uint32_t low) {
    __asm__ __volatile__("mov {%2, 4(%0,%1,8)|[%0+%1*8+4], %2}\n\t"
                         "mov {%3, (%0,%1,8)|[%0+%1*8], %3}"
                         :
                         : "r"(words), "r"(index), "r"(high), "r"(low)
                         : "memory");
}

LAPSE_DETAIL_INLINE uint32_t lapse_detail_with_low_byte(uint64_t value, const uint8_t *byte) {
    __asm__("mov {%1, %b0|%b0, %1}" : "+r"(value) : "m"(*byte));
    return (uint32_t)value;
}

#endif

#elif defined(_MSC_VER) && defined(_M_X64)
#define LAPSE_DETAIL_HAS_INLINE_PATH 1
#define LAPSE_DETAIL_IS_SPELLED_OUT 1

#include <intrin.h>

/* Volatile accesses stay in their order, and on x64 that is all that these need. */
#define LAPSE_DETAIL_RARELY(condition) (condition)
#define LAPSE_DETAIL_NEVER() __assume(0)
#define LAPSE_DETAIL_PEEK(place) (*(const volatile uint32_t *)(place))
#define LAPSE_DETAIL_ACQUIRE(place) LAPSE_DETAIL_PEEK(place)
#define LAPSE_DETAIL_FETCH(place) _mm_prefetch((const char *)(place), _MM_HINT_T0)

LAPSE_DETAIL_INLINE void lapse_detail_read_counter(uint32_t *low, uint32_t *high) {
    const uint64_t ticks = __rdtsc();
    *low = (uint32_t)ticks;
    *high = (uint32_t)(ticks >> 32);
}

/* Windows interrupts no thread to run the program's code on it, so this need not be one step. */
LAPSE_DETAIL_INLINE int lapse_detail_add(uint64_t *word, uint64_t *value) {
    const uint64_t before = *word, after = before + *value;
    *word = after;
    *value = before;
    return (int64_t)after < 0;
}

LAPSE_DETAIL_INLINE int lapse_detail_any_bits(const uint64_t *word, uint64_t index,
                                              uint32_t *bits) {
    *bits = LAPSE_DETAIL_PEEK(word) | ((const volatile uint8_t *)(word + 1))[index];
    return *bits != 0;
}

LAPSE_DETAIL_INLINE void lapse_detail_commit(uint64_t *words, uint64_t index, uint32_t high,
                                             uint32_t low) {
    *(volatile uint64_t *)(words + index) = (uint64_t)high << 32 | low;
}

LAPSE_DETAIL_INLINE uint32_t lapse_detail_with_low_byte(uint64_t value, const uint8_t *byte) {
    return ((uint32_t)value & ~0xffu) | *byte;
}

#elif defined(__GNUC__) && defined(__aarch64__) && defined(__linux__)
#define LAPSE_DETAIL_HAS_INLINE_PATH 1

/* The return from a signal handler makes the exclusive store fail. Without LSE the builtin would be
 * a call into libgcc. */
LAPSE_DETAIL_INLINE int lapse_detail_add(uint64_t *word, uint64_t *value) {
    uint64_t before, after;
#ifdef __ARM_FEATURE_ATOMICS
    __asm__ __volatile__("ldadd %2, %0, %1" : "=r"(before), "+Q"(*word) : "r"(*value) : "memory");
    after = before + *value;
#else
    uint32_t failed;
    __asm__ __volatile__("1: ldxr %0, %3\n\tadd %1, %0, %4\n\tstxr %w2, %1, %3\n\tcbnz %w2, 1b"
                         : "=&r"(before), "=&r"(after), "=&r"(failed), "+Q"(*word)
                         : "r"(*value)
                         : "memory");
#endif
    *value = before;
    return (int64_t)after < 0;
}

LAPSE_DETAIL_INLINE void lapse_detail_read_counter(uint32_t *low, uint32_t *high) {
    uint64_t ticks;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
    *low = (uint32_t)ticks;
    *high = (uint32_t)(ticks >> 32);
}

#endif

#if defined(LAPSE_DETAIL_HAS_INLINE_PATH) && !defined(LAPSE_DETAIL_IS_SPELLED_OUT)

/* Gives the bits of a word's low half and of one of the bytes that follow it, which other threads
 * may write, and tells whether there are any. */
LAPSE_DETAIL_INLINE int lapse_detail_any_bits(const uint64_t *word, uint64_t index,
                                              uint32_t *bits) {
    *bits =
        (uint32_t)LAPSE_DETAIL_PEEK(word) | LAPSE_DETAIL_PEEK((const uint8_t *)(word + 1) + index);
    return *bits != 0;
}

/* Stores a word, whose high half may show first. The release pairs with the acquire by which the
 * drain reads each word. */
LAPSE_DETAIL_INLINE void lapse_detail_commit(uint64_t *words, uint64_t index, uint32_t high,
                                             uint32_t low) {
    LAPSE_DETAIL_RELEASE(words + index, (uint64_t)high << 32 | low);
}

LAPSE_DETAIL_INLINE uint32_t lapse_detail_with_low_byte(uint64_t value, const uint8_t *byte) {
    return ((uint32_t)value & ~0xffu) | *byte;
}

#endif

#endif
