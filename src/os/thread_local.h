/* LP_DEFINE_LOCALS(...) defines what lapse/detail/self.h declares. With ELF on x86-64,
 * LP_LOCATE_THREAD_LOCAL is the body of a function for lapse_detail_thread_local. */
#ifndef LAPSE_OS_THREAD_LOCAL_H
#define LAPSE_OS_THREAD_LOCAL_H

#include "../base/compiler.h"

#ifdef _WIN32

/* The C runtime defines these. */
LAPSE_C_LINKAGE unsigned long _tls_index;
LAPSE_C_LINKAGE char *_tls_start;

/* gcc would only emulate the variable. The linker joins all .tls$ sections into the template that
 * the loader copies for each thread. */
#ifdef __MINGW32__
#define LP_IN_THREAD_BLOCK __attribute__((section(".tls$LAPSE")))
#define LP_THREAD_BLOCK ((uintptr_t)&_tls_start)
#else
#define LP_IN_THREAD_BLOCK LP_THREAD_LOCAL
#define LP_THREAD_BLOCK lapse_detail_thread_blocks()[_tls_index]
#endif

#define LP_DEFINE_LOCALS(...)                                                           \
    static LP_IN_THREAD_BLOCK lapse_detail_local own_locals = {__VA_ARGS__};            \
    uint64_t lapse_detail_locate_v2(void) {                                             \
        return (uint64_t)_tls_index << 32 | ((uintptr_t)&own_locals - LP_THREAD_BLOCK); \
    }                                                                                   \
    LAPSE_C_LINKAGE unsigned long _tls_index

#elif defined(__x86_64__) && defined(__ELF__)

/* It calls the variable's TLS descriptor, which compilers do only on request. The linker may turn
 * the descriptor's address into the offset itself. Otherwise its second word is the offset, if that
 * is the same in all threads. Some versions of glibc keep only the integer registers. The call
 * needs an aligned stack below the red zone, and the frame pointer lets unwinders follow that. */
#define LP_LOCATE_THREAD_LOCAL(variable, known)                                                   \
    const intptr_t *descriptor;                                                                   \
    intptr_t offset;                                                                              \
    __asm__ __volatile__("{|.att_syntax\n\t}mov %%rsp, %%rbx\n\t"                                 \
                         "lea -128(%%rsp), %%rsp\n\t"                                             \
                         "and $-16, %%rsp\n\t"                                                    \
                         "lea " #variable "@TLSDESC(%%rip), %%rax\n\t"                            \
                         "mov %%rax, %%rdx\n\t"                                                   \
                         "call *" #variable "@TLSCALL(%%rax)\n\t"                                 \
                         "mov %%rbx, %%rsp{|\n\t.intel_syntax noprefix}"                          \
                         : "=&a"(offset), "=&d"(descriptor)                                       \
                         : "r"(__builtin_frame_address(0))                                        \
                         : "memory", "cc", "rbx", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", \
                           "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",    \
                           "xmm14", "xmm15");                                                     \
    if ((intptr_t)descriptor == offset || descriptor[1] == offset)                                \
        __atomic_store_n(&(known), offset, __ATOMIC_RELAXED);                                     \
    return offset

#define LP_DEFINE_LOCALS(...)                                                   \
    intptr_t lapse_detail_offset_v2;                                            \
    __attribute__((noinline)) intptr_t lapse_detail_locate_v2(void) {           \
        LP_LOCATE_THREAD_LOCAL(lapse_detail_locals_v2, lapse_detail_offset_v2); \
    }                                                                           \
    __attribute__((used)) __thread lapse_detail_local lapse_detail_locals_v2 = {__VA_ARGS__}

#else

#define LP_DEFINE_LOCALS(...) __thread lapse_detail_local lapse_detail_locals = {__VA_ARGS__}

#endif

#endif
