/* lapse_detail_locals: the one thread-local variable, from any module. Not part of the contract. */
#ifndef LAPSE_DETAIL_SELF_H
#define LAPSE_DETAIL_SELF_H

#define lapse_detail_self (lapse_detail_locals.thread)

#if defined(__GNUC__) && defined(_WIN32)

/* A DLL cannot export a thread-local variable, and gcc would reach any with a call. So the client
 * exports where it lies among its own, and this does what Windows' compilers do for a module's own
 * variables: the thread's block of each module is in an array that gs:0x58 points to. */
typedef struct lapse_detail_tls_place {
    const unsigned long *module_index;
    const void *template_start, *in_template;
} lapse_detail_tls_place;

#define lapse_detail_tls lapse_detail_tls_v2
LAPSE_API const lapse_detail_tls_place lapse_detail_tls;

/* Volatile, since a fiber may wake on another thread. */
LAPSE_DETAIL_INLINE lapse_detail_local *lapse_detail_find_locals(void) {
    const uintptr_t *blocks;
    __asm__ __volatile__("mov {%%gs:0x58, %0|%0, gs:[0x58]}" : "=r"(blocks));
    return (lapse_detail_local *)(blocks[*lapse_detail_tls.module_index] +
                                  ((uintptr_t)lapse_detail_tls.in_template -
                                   (uintptr_t)lapse_detail_tls.template_start));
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
