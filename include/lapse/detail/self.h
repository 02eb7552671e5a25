/* lapse_detail_locals: the one thread-local variable, from any module. Not part of the contract. */
#ifndef LAPSE_DETAIL_SELF_H
#define LAPSE_DETAIL_SELF_H

#define lapse_detail_self (lapse_detail_locals.thread)

#if defined(_WIN32) && defined(LAPSE_DETAIL_HAS_INLINE_PATH)

/* A DLL cannot export a thread-local variable, and gcc would reach any with a call. So this does
 * what Windows' compilers do for a module's own variables: the thread's block of each module is in
 * an array that gs:0x58 points to. The client gives its index there, above the variable's offset in
 * the block, and that is never 0. It does so by a function, as MSVC imports no data unasked. */
LAPSE_API LAPSE_DETAIL_COLD uint64_t lapse_detail_locate_v2(void);

/* Volatile, since a fiber may wake on another thread. */
LAPSE_DETAIL_INLINE const uintptr_t *lapse_detail_thread_blocks(void) {
#ifdef LAPSE_DETAIL_GNU
    const uintptr_t *blocks;
    __asm__ __volatile__("mov {%%gs:0x58, %0|%0, gs:[0x58]}" : "=r"(blocks));
    return blocks;
#else
    return (const uintptr_t *)__readgsqword(0x58);
#endif
}

LAPSE_DETAIL_INLINE lapse_detail_local *lapse_detail_find_locals(void) {
    static volatile uint64_t known;
    uint64_t place = known;
    if (LAPSE_DETAIL_RARELY(!place))
        known = place = lapse_detail_locate_v2();
    return (lapse_detail_local *)(lapse_detail_thread_blocks()[place >> 32] + (uint32_t)place);
}

#define lapse_detail_locals (*lapse_detail_find_locals())

#elif defined(__GNUC__)

#define lapse_detail_locals lapse_detail_locals_v2
LAPSE_API __thread lapse_detail_local lapse_detail_locals;

#if defined(__x86_64__) && defined(__ELF__)

/* In a shared library, the compiler would call __tls_get_addr, which is slow and may allocate. The
 * initial-exec model would claim room for all the variables of a plug-in that holds the client,
 * and a process has little. But the loader mostly gives the variable one offset from every thread's
 * pointer anyway. The first of these is that offset, once it is known, and else 0. */
LAPSE_API intptr_t lapse_detail_offset_v2;
LAPSE_API LAPSE_DETAIL_COLD intptr_t lapse_detail_locate_v2(void);

/* Volatile, since a fiber may wake on another thread. */
LAPSE_DETAIL_INLINE void *lapse_detail_thread_local(intptr_t *known, intptr_t (*locate)(void)) {
    intptr_t offset = __atomic_load_n(known, __ATOMIC_RELAXED);
    uintptr_t thread_pointer;
    if (__builtin_expect(!offset, 0))
        offset = locate();
    __asm__ __volatile__("mov {%%fs:0, %0|%0, fs:[0]}" : "=r"(thread_pointer));
    return (void *)(thread_pointer + (uintptr_t)offset);
}

#if defined(__PIC__) && !defined(__PIE__)
#undef lapse_detail_locals
#define lapse_detail_locals                                                    \
    (*(lapse_detail_local *)lapse_detail_thread_local(&lapse_detail_offset_v2, \
                                                      lapse_detail_locate_v2))
#endif

#endif

#endif

#endif
