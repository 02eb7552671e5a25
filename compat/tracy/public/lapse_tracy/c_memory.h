/* Memory tracking in C. Tracy 0.14 dropped the argument `secure` from ten functions and kept their
 * names, so a direct call is told apart by its number of arguments: the longer form goes to the
 * exported function, and the shorter one to what the macros use. Include <tracy/TracyC.h>. */
#ifndef LAPSE_TRACY_C_MEMORY_H
#define LAPSE_TRACY_C_MEMORY_H

#include "abi.h"

#define TracyCAllocNS(address, size, depth, pool) LAPSE_TRACY_ALLOC(address, size, depth, pool)
#define TracyCAllocN(address, size, pool) TracyCAllocNS(address, size, TRACY_CALLSTACK, pool)
#define TracyCAllocS(address, size, depth) TracyCAllocNS(address, size, depth, NULL)
#define TracyCAlloc(address, size) TracyCAllocNS(address, size, TRACY_CALLSTACK, NULL)
#define TracyCFreeNS(address, depth, pool) LAPSE_TRACY_FREE(address, depth, pool)
#define TracyCFreeN(address, pool) TracyCFreeNS(address, TRACY_CALLSTACK, pool)
#define TracyCFreeS(address, depth) TracyCFreeNS(address, depth, NULL)
#define TracyCFree(address) TracyCFreeNS(address, TRACY_CALLSTACK, NULL)
#define TracyCMemoryDiscardS(pool, depth) LAPSE_TRACY_FREE_ALL(pool, depth)
#define TracyCMemoryDiscard(pool) TracyCMemoryDiscardS(pool, TRACY_CALLSTACK);

#define TracyCSecureAlloc(address, size) TracyCAlloc(address, size)
#define TracyCSecureAllocS(address, size, depth) TracyCAllocS(address, size, depth)
#define TracyCSecureAllocN(address, size, pool) TracyCAllocN(address, size, pool)
#define TracyCSecureAllocNS(address, size, depth, pool) TracyCAllocNS(address, size, depth, pool)
#define TracyCSecureFree(address) TracyCFree(address)
#define TracyCSecureFreeS(address, depth) TracyCFreeS(address, depth)
#define TracyCSecureFreeN(address, pool) TracyCFreeN(address, pool)
#define TracyCSecureFreeNS(address, depth, pool) TracyCFreeNS(address, depth, pool)
#define TracyCSecureMemoryDiscard(pool) TracyCMemoryDiscard(pool)
#define TracyCSecureMemoryDiscardS(pool, depth) TracyCMemoryDiscardS(pool, depth)

/* The functions without _callstack take no stack, whatever TRACY_CALLSTACK is. */
#define LAPSE_TRACY_PLAIN_ALLOC_IN(address, size, pool) TracyCAllocNS(address, size, 0, pool)
#define LAPSE_TRACY_PLAIN_ALLOC(address, size) TracyCAllocS(address, size, 0)
#define LAPSE_TRACY_PLAIN_FREE_IN(address, pool) TracyCFreeNS(address, 0, pool)
#define LAPSE_TRACY_PLAIN_FREE(address) TracyCFreeS(address, 0)
#define LAPSE_TRACY_PLAIN_FREE_ALL(pool) TracyCMemoryDiscardS(pool, 0)

/* LAPSE_TRACY_AFTER_n gives its argument number n + 1. */
#define LAPSE_TRACY_AFTER_2(a, b, chosen, ...) chosen
#define LAPSE_TRACY_AFTER_3(a, b, c, chosen, ...) chosen
#define LAPSE_TRACY_AFTER_4(a, b, c, d, chosen, ...) chosen
#define LAPSE_TRACY_AFTER_5(a, b, c, d, e, chosen, ...) chosen
#define LAPSE_TRACY_BY_COUNT(longer, exported, shorter, ...) \
    LAPSE_TRACY_AGAIN(LAPSE_TRACY_AGAIN(                     \
        LAPSE_TRACY_AFTER_##longer(__VA_ARGS__, (exported), shorter, 0))(__VA_ARGS__))

#define ___tracy_emit_memory_alloc(...) \
    LAPSE_TRACY_BY_COUNT(3, ___tracy_emit_memory_alloc, LAPSE_TRACY_PLAIN_ALLOC, __VA_ARGS__)
#define ___tracy_emit_memory_alloc_callstack(...) \
    LAPSE_TRACY_BY_COUNT(4, ___tracy_emit_memory_alloc_callstack, TracyCAllocS, __VA_ARGS__)
#define ___tracy_emit_memory_alloc_named(...)                                             \
    LAPSE_TRACY_BY_COUNT(4, ___tracy_emit_memory_alloc_named, LAPSE_TRACY_PLAIN_ALLOC_IN, \
                         __VA_ARGS__)
#define ___tracy_emit_memory_alloc_callstack_named(...) \
    LAPSE_TRACY_BY_COUNT(5, ___tracy_emit_memory_alloc_callstack_named, TracyCAllocNS, __VA_ARGS__)
#define ___tracy_emit_memory_free(...) \
    LAPSE_TRACY_BY_COUNT(2, ___tracy_emit_memory_free, LAPSE_TRACY_PLAIN_FREE, __VA_ARGS__)
#define ___tracy_emit_memory_free_callstack(...) \
    LAPSE_TRACY_BY_COUNT(3, ___tracy_emit_memory_free_callstack, TracyCFreeS, __VA_ARGS__)
#define ___tracy_emit_memory_free_named(...) \
    LAPSE_TRACY_BY_COUNT(3, ___tracy_emit_memory_free_named, LAPSE_TRACY_PLAIN_FREE_IN, __VA_ARGS__)
#define ___tracy_emit_memory_free_callstack_named(...) \
    LAPSE_TRACY_BY_COUNT(4, ___tracy_emit_memory_free_callstack_named, TracyCFreeNS, __VA_ARGS__)
#define ___tracy_emit_memory_discard(...) \
    LAPSE_TRACY_BY_COUNT(2, ___tracy_emit_memory_discard, LAPSE_TRACY_PLAIN_FREE_ALL, __VA_ARGS__)
#define ___tracy_emit_memory_discard_callstack(...)                                       \
    LAPSE_TRACY_BY_COUNT(3, ___tracy_emit_memory_discard_callstack, TracyCMemoryDiscardS, \
                         __VA_ARGS__)

#endif
