/* What standard C cannot say, for gcc and clang and for MSVC.
 *
 * MSVC compiles the client as C++. Its C has nothing that runs at the end of a scope, and no way to
 * write an atomic operation for any type. */
#ifndef LAPSE_BASE_COMPILER_H
#define LAPSE_BASE_COMPILER_H

#include "../../include/lapse/base.h"

#ifdef LAPSE_DETAIL_GNU

#define LP_RARELY(condition) __builtin_expect(!!(condition), 0)
#define LP_ALWAYS_INLINE static inline __attribute__((always_inline))
#define LP_OUT_OF_LINE __attribute__((noinline))
#define LP_UNROLL _Pragma("GCC unroll 8")
#define LP_PREFETCH(address) __builtin_prefetch(address)
#define LP_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define LP_THREAD_LOCAL __thread
#define LP_KEPT __attribute__((used))
#define LP_UNCHECKED_FOR_RACES __attribute__((no_sanitize("thread")))
/* Somewhere in the frame of the function that this stands in. */
#define LP_FRAME_ADDRESS() __builtin_frame_address(0)

/* Heads a function that runs before the program's own constructors: of order 101, then of 102. */
#define LP_CONSTRUCTOR(order, name) __attribute__((constructor(order))) static void name(void)
/* Heads the definition of a pointer that Windows' runtime finds by its section's name. */
#define LP_IN_SECTION(section_name, type, name) \
    __attribute__((section(section_name), used)) static type const name

/* The place of the lowest or the highest bit that is set, of which there must be one. */
static inline size_t lp_lowest_bit(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

static inline size_t lp_highest_bit(uint64_t bits) {
    return 63 ^ (unsigned)__builtin_clzll(bits);
}

/* The high word of a product. */
static inline int64_t lp_multiply_high(int64_t a, int64_t b) {
    __extension__ typedef __int128 product;
    return (int64_t)((product)a * b >> 64);
}

#elif !defined(__cplusplus)
#error "MSVC must compile Lapse's client as C++: give it /TP, or end the file's name in .cpp"
#else

#include <intrin.h>

#define LP_RARELY(condition) (condition)
#define LP_ALWAYS_INLINE static __forceinline
#define LP_OUT_OF_LINE __declspec(noinline)
#define LP_UNROLL
#define LP_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define LP_ALIGNED(bytes) __declspec(align(bytes))
#define LP_THREAD_LOCAL __declspec(thread)
#define LP_KEPT
#define LP_UNCHECKED_FOR_RACES
#define LP_FRAME_ADDRESS() _AddressOfReturnAddress()

/* The linker drops what nothing refers to, unless it is told the name. */
#define LP_IN_SECTION(section_name, type, name)                                        \
    __pragma(section(section_name, read)) __pragma(comment(linker, "/include:" #name)) \
        LAPSE_C_LINKAGE __declspec(allocate(section_name)) type const name

/* The runtime goes through the sections by name. The program's own are in .CRT$XCU. */
typedef void (*lp_constructor)(void);
#define LP_IN_SECTION_101(name) LP_IN_SECTION(".CRT$XCM", lp_constructor, name)
#define LP_IN_SECTION_102(name) LP_IN_SECTION(".CRT$XCN", lp_constructor, name)
#define LP_CONSTRUCTOR(order, name)                  \
    static void name(void);                          \
    LP_IN_SECTION_##order(lp_calls_##name) = (name); \
    static void name(void)

static inline size_t lp_lowest_bit(uint64_t bits) {
    unsigned long place;
    _BitScanForward64(&place, bits);
    return place;
}

static inline size_t lp_highest_bit(uint64_t bits) {
    unsigned long place;
    _BitScanReverse64(&place, bits);
    return place;
}

static inline int64_t lp_multiply_high(int64_t a, int64_t b) {
    return __mulh(a, b);
}

#endif

#endif
