/* Atomic access to plain fields. These builtins mean the same in C and C++, which _Atomic does not,
 * and the pool's layout must be one for both. */
#ifndef LAPSE_OS_ATOMIC_H
#define LAPSE_OS_ATOMIC_H

#define LP_PEEK(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define LP_POKE(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#define LP_ACQUIRE(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define LP_RELEASE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)

/* These are all sequentially consistent, and those that change a value give the old one. */
#define LP_LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define LP_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_SEQ_CST)
#define LP_SUBTRACT(place, value) __atomic_fetch_sub(place, value, __ATOMIC_SEQ_CST)
#define LP_SET_BITS(place, bits) __atomic_fetch_or(place, bits, __ATOMIC_SEQ_CST)
#define LP_CLEAR_BITS(place, bits) \
    __atomic_fetch_and(place, ~(__typeof__(*(place)))(bits), __ATOMIC_SEQ_CST)
#define LP_EXCHANGE(place, value) __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST)
/* True if it stored; otherwise *expected is what it found. */
#define LP_REPLACE(place, expected, value) \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#endif
