/* lapse_detail_self: the one thread-local pointer, from any module. Not part of the contract. */
#ifndef LAPSE_DETAIL_SELF_H
#define LAPSE_DETAIL_SELF_H

#if defined(__GNUC__) && defined(_WIN32)

/* A DLL cannot export a thread-local variable, and gcc would reach any with a call. So the client
 * exports where it lies among its own, and this does what Windows' compilers do for a module's own
 * variables: the thread's block of each module is in an array that gs:0x58 points to. */
typedef struct lapse_detail_tls_place {
    const unsigned long *module_index;
    const void *template_start, *in_template;
} lapse_detail_tls_place;

#define lapse_detail_tls lapse_detail_tls_v1
LAPSE_API const lapse_detail_tls_place lapse_detail_tls;

/* Volatile, since a fiber may wake on another thread. */
LAPSE_DETAIL_INLINE lapse_detail_thread **lapse_detail_find_self(void) {
    const uintptr_t *blocks;
    __asm__ __volatile__("mov {%%gs:0x58, %0|%0, gs:[0x58]}" : "=r"(blocks));
    return (lapse_detail_thread **)(blocks[*lapse_detail_tls.module_index] +
                                    ((uintptr_t)lapse_detail_tls.in_template -
                                     (uintptr_t)lapse_detail_tls.template_start));
}

#define lapse_detail_self (*lapse_detail_find_self())

#elif defined(__GNUC__)

#define lapse_detail_self lapse_detail_self_v1
LAPSE_API __thread lapse_detail_thread *lapse_detail_self
    __attribute__((tls_model("initial-exec")));

#endif

#endif
