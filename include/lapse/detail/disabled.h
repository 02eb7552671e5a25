/* Without LAPSE_ENABLE every function is one of these macros. Not part of the contract.
 *
 * Arguments stand behind a constant false: they are not evaluated and leave no code, yet a
 * variable that only the profiler uses does not count as unused. */
#ifndef LAPSE_DETAIL_DISABLED_H
#define LAPSE_DETAIL_DISABLED_H

#include <errno.h>

#ifdef LAPSE_DETAIL_GNU
#define LAPSE_DETAIL_UNUSED __attribute__((unused))
#define LAPSE_DETAIL_STUB static inline __attribute__((always_inline, no_instrument_function))
#else
#define LAPSE_DETAIL_UNUSED
#define LAPSE_DETAIL_STUB static inline
#endif

#ifdef __cplusplus
template <typename... Arguments>
inline int lapse_detail_mention(const Arguments &...) {
    return 0;
}
#else
static inline int lapse_detail_mention(int first, ...) {
    return first;
}
#endif

/* A result from a call, unlike a constant, may be ignored without a warning. */
LAPSE_DETAIL_STUB int lapse_detail_int(int value) {
    return value;
}
LAPSE_DETAIL_STUB uint32_t lapse_detail_zero_32(void) {
    return 0;
}
LAPSE_DETAIL_STUB uint64_t lapse_detail_zero_64(void) {
    return 0;
}
LAPSE_DETAIL_STUB int64_t lapse_detail_zero_signed(void) {
    return 0;
}
LAPSE_DETAIL_STUB lapse_site *lapse_detail_no_site(void) {
    static lapse_site site;
    return &site;
}

#define LAPSE_DETAIL_MENTION(...) ((void)(0 && lapse_detail_mention(0, __VA_ARGS__)))
#define LAPSE_DETAIL_GIVES(result, ...) (LAPSE_DETAIL_MENTION(__VA_ARGS__), result)

#endif
