/* What an x86-64 processor can do. __builtin_cpu_supports would need a part of gcc's runtime that
 * zig's lacks. Asking is slow, above all in a virtual machine, so each file asks once. */
#ifndef LAPSE_BASE_X86_FEATURES_H
#define LAPSE_BASE_X86_FEATURES_H

#include "atomic.h"

#include <stdbool.h>

enum {
    LP_X86_WAS_ASKED = 1,
    LP_X86_SSE42 = 2,
    LP_X86_AVX2 = 4
};

typedef struct lp_x86_leaf {
    unsigned eax, ebx, ecx, edx;
} lp_x86_leaf;

#ifdef LAPSE_DETAIL_GNU

/* For a function that is called only if the processor has LP_X86_AVX2. */
#define LP_AVX2 __attribute__((target("avx2")))

static inline lp_x86_leaf lp_x86_read_leaf(unsigned number) {
    lp_x86_leaf leaf;
    __asm__("cpuid"
            : "=a"(leaf.eax), "=b"(leaf.ebx), "=c"(leaf.ecx), "=d"(leaf.edx)
            : "a"(number), "c"(0));
    return leaf;
}

static inline unsigned lp_x86_saved_state(void) {
    unsigned eax, edx;
    __asm__ __volatile__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return eax;
}

#else

static inline lp_x86_leaf lp_x86_read_leaf(unsigned number) {
    int words[4];
    __cpuidex(words, (int)number, 0);
    const lp_x86_leaf leaf = {(unsigned)words[0], (unsigned)words[1], (unsigned)words[2],
                              (unsigned)words[3]};
    return leaf;
}

static inline unsigned lp_x86_saved_state(void) {
    return (unsigned)_xgetbv(0);
}

#endif

/* Zeros if the processor has no such leaf. The first of each range gives the last. */
static inline lp_x86_leaf lp_x86_cpuid(unsigned number) {
    const lp_x86_leaf none = {0, 0, 0, 0};
    return lp_x86_read_leaf(number & 0x80000000).eax < number ? none : lp_x86_read_leaf(number);
}

/* AVX also needs a system that saves the wide registers. */
static inline unsigned lp_x86_ask(void) {
    const unsigned sse42 = 1u << 20, says_what_is_saved = 1u << 27, sse_and_avx_state = 6,
                   avx2 = 1u << 5, basics = lp_x86_cpuid(1).ecx;
    unsigned features = LP_X86_WAS_ASKED | (basics & sse42 ? LP_X86_SSE42 : 0);
    if (basics & says_what_is_saved &&
        (lp_x86_saved_state() & sse_and_avx_state) == sse_and_avx_state &&
        lp_x86_cpuid(7).ebx & avx2)
        features |= LP_X86_AVX2;
    return features;
}

static inline bool lp_x86_has(unsigned feature) {
    static unsigned known;
    unsigned features = LP_PEEK(&known);
    if (!features)
        LP_POKE(&known, features = lp_x86_ask());
    return features & feature;
}

#endif
