/* Atomic access to plain fields. It means the same in C and C++, which _Atomic does not, and the
 * pool's layout must be one for both.
 *
 * LP_PEEK and LP_POKE order nothing. LP_LOAD and those that follow it are sequentially consistent,
 * and those that change a value give the old one. LP_REPLACE is true if it stored; otherwise
 * *expected is what it found. LP_SIGNAL_FENCE orders a thread against its own signal handlers. */
#ifndef LAPSE_BASE_ATOMIC_H
#define LAPSE_BASE_ATOMIC_H

#include "compiler.h"

#ifdef LAPSE_DETAIL_GNU

#define LP_PEEK(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define LP_POKE(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#define LP_ACQUIRE(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define LP_RELEASE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)

#define LP_LOAD(place) __atomic_load_n(place, __ATOMIC_SEQ_CST)
#define LP_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_SEQ_CST)
#define LP_SUBTRACT(place, value) __atomic_fetch_sub(place, value, __ATOMIC_SEQ_CST)
#define LP_SET_BITS(place, bits) __atomic_fetch_or(place, bits, __ATOMIC_SEQ_CST)
#define LP_CLEAR_BITS(place, bits) \
    __atomic_fetch_and(place, ~(__typeof__(*(place)))(bits), __ATOMIC_SEQ_CST)
#define LP_EXCHANGE(place, value) __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST)
#define LP_REPLACE(place, expected, value) \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define LP_SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#else

#include <string.h>

/* On x64 every load acquires and every store releases, so only the compiler needs holding back. A
 * value has the type of its place, whatever the argument's is. */
template <typename T>
struct lp_atomic_value {
    typedef T type;
};
#define LP_VALUE(T) typename lp_atomic_value<T>::type

template <typename T>
static __forceinline T lp_atomic_load(const T *place) {
    const T value = *static_cast<const volatile T *>(place);
    _ReadWriteBarrier();
    return value;
}

template <typename T>
static __forceinline void lp_atomic_store(T *place, LP_VALUE(T) value) {
    _ReadWriteBarrier();
    *static_cast<volatile T *>(place) = value;
}

template <typename T>
static inline bool lp_atomic_replace(T *place, T *expected, LP_VALUE(T) value) {
    long long before = 0, after = 0;
    memcpy(&before, expected, sizeof(T));
    memcpy(&after, &value, sizeof(T));
    const long long found =
        sizeof(T) == 1 ? _InterlockedCompareExchange8((char *)place, (char)after, (char)before)
        : sizeof(T) == 2
            ? _InterlockedCompareExchange16((short *)place, (short)after, (short)before)
        : sizeof(T) == 4 ? _InterlockedCompareExchange((long *)place, (long)after, (long)before)
                         : _InterlockedCompareExchange64((long long *)place, after, before);
    memcpy(expected, &found, sizeof(T));
    return memcmp(&found, &before, sizeof(T)) == 0;
}

#define LP_DEFINE_CHANGE(name, result)                         \
    template <typename T>                                      \
    static inline T name(T *place, LP_VALUE(T) value) {        \
        T old = lp_atomic_load(place);                         \
        while (!lp_atomic_replace(place, &old, (T)(result))) { \
        }                                                      \
        return old;                                            \
    }
LP_DEFINE_CHANGE(lp_atomic_add, old + value)
LP_DEFINE_CHANGE(lp_atomic_subtract, old - value)
LP_DEFINE_CHANGE(lp_atomic_set_bits, old | value)
LP_DEFINE_CHANGE(lp_atomic_clear_bits, old & ~value)
LP_DEFINE_CHANGE(lp_atomic_exchange, value)

#define LP_PEEK lp_atomic_load
#define LP_POKE lp_atomic_store
#define LP_ACQUIRE lp_atomic_load
#define LP_RELEASE lp_atomic_store
#define LP_LOAD lp_atomic_load
#define LP_ADD lp_atomic_add
#define LP_SUBTRACT lp_atomic_subtract
#define LP_SET_BITS lp_atomic_set_bits
#define LP_CLEAR_BITS lp_atomic_clear_bits
#define LP_EXCHANGE lp_atomic_exchange
#define LP_REPLACE lp_atomic_replace
#define LP_SIGNAL_FENCE _ReadWriteBarrier

#endif

#endif
