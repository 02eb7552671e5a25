/* The helper macros that programs use in their own copies of Tracy's macros. */
#ifndef LAPSE_TRACY_API_H
#define LAPSE_TRACY_API_H

#define TRACY_API __attribute__((visibility("default")))

#ifndef TracyFunction
#define TracyFunction __FUNCTION__
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif

#define LAPSE_TRACY_PASTE(x, y) x##y
#ifndef TracyConcat
#define TracyConcat(x, y) LAPSE_TRACY_PASTE(x, y)
#endif

#define tracy_force_inline __attribute__((always_inline, no_instrument_function)) inline
#define tracy_no_inline __attribute__((noinline))

#endif
