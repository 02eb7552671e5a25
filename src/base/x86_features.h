/* What an x86-64 processor can do. __builtin_cpu_supports would need a part of gcc's runtime that
 * zig's lacks. Asking is slow, above all in a virtual machine, so each file asks once. */
#ifndef LAPSE_BASE_X86_FEATURES_H
#define LAPSE_BASE_X86_FEATURES_H

#include <cpuid.h>
#include <stdbool.h>

/* For a function that is called only if the processor has LP_X86_AVX2. */
#define LP_AVX2 __attribute__((target("avx2")))

enum {
    LP_X86_WAS_ASKED = 1,
    LP_X86_SSE42 = 2,
    LP_X86_AVX2 = 4
};

/* AVX also needs a system that saves the wide registers. */
static inline unsigned lp_x86_ask(void) {
    const unsigned sse_and_avx_state = 6;
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0, saved = 0;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    unsigned features = LP_X86_WAS_ASKED | (ecx & bit_SSE4_2 ? LP_X86_SSE42 : 0);
    if (ecx & bit_OSXSAVE)
        __asm__ __volatile__("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if ((saved & sse_and_avx_state) == sse_and_avx_state &&
        __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_AVX2)
        features |= LP_X86_AVX2;
    return features;
}

static inline bool lp_x86_has(unsigned feature) {
    static unsigned known;
    unsigned features = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!features)
        __atomic_store_n(&known, features = lp_x86_ask(), __ATOMIC_RELAXED);
    return features & feature;
}

#endif
