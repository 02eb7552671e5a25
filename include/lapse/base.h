/* Types and constants that recording and reading share. */
#ifndef LAPSE_BASE_H
#define LAPSE_BASE_H

#include <stddef.h>
#include <stdint.h>

#define LAPSE_VERSION_MAJOR 0
#define LAPSE_VERSION_MINOR 1
#define LAPSE_VERSION_PATCH 0

#ifdef __cplusplus
#define LAPSE_C_LINKAGE extern "C"
#else
#define LAPSE_C_LINKAGE extern
#endif

/* Clang has gcc's extensions in MSVC's mode too, where it does not say so. */
#if defined(__GNUC__) || defined(__clang__)
#define LAPSE_DETAIL_GNU 1
#endif

#define LAPSE_DETAIL_PASTE(a, b) a##b
#define LAPSE_DETAIL_JOIN(a, b) LAPSE_DETAIL_PASTE(a, b)
/* Under MSVC's /ZI, __LINE__ is a variable unless it is pasted. */
#define LAPSE_DETAIL_LINE LAPSE_DETAIL_JOIN(__LINE__, U)

/* On Windows, whatever builds the client into a DLL defines one of these two. Its users need no
 * flag, whichever way they link. */
#if defined(_WIN32) && (defined(LAPSE_EXPORTS) || defined(TRACY_EXPORTS))
#define LAPSE_API LAPSE_C_LINKAGE __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define LAPSE_API LAPSE_C_LINKAGE __attribute__((visibility("default")))
#else
#define LAPSE_API LAPSE_C_LINKAGE
#endif

/* To MinGW's gcc, "printf" means Microsoft's, which is not the one that the client uses. */
#if defined(__MINGW32__) && !defined(__clang__)
#define LAPSE_PRINTF(format_at, arguments_at) \
    __attribute__((format(gnu_printf, format_at, arguments_at)))
#elif defined(__GNUC__)
#define LAPSE_PRINTF(format_at, arguments_at) \
    __attribute__((format(printf, format_at, arguments_at)))
#else
#define LAPSE_PRINTF(format_at, arguments_at)
#endif

/* Names a definition: a site, a track, a plot, a lock and so on. Zero means none. */
typedef uint32_t lapse_id;

/* Zones nested deeper than this are counted as lost. */
#define LAPSE_MAX_DEPTH 1024
/* A call stack has at most this many locations: the innermost ones. */
#define LAPSE_MAX_STACK_DEPTH 256
/* Longer text, on a zone or an event, is cut to this many bytes and then ends in "[cut]". */
#define LAPSE_MAX_TEXT 65536
/* The same for the strings of a definition. */
#define LAPSE_MAX_NAME 4096

typedef enum lapse_severity {
    LAPSE_TRACE = 0,
    LAPSE_DEBUG = 1,
    LAPSE_INFO = 2,
    LAPSE_WARNING = 3,
    LAPSE_ERROR = 4,
    LAPSE_FATAL = 5
} lapse_severity;

typedef enum lapse_plot_format {
    LAPSE_PLOT_NUMBER = 0,
    LAPSE_PLOT_BYTES = 1,
    LAPSE_PLOT_PERCENT = 2, /* 100 is 100 % */
    LAPSE_PLOT_WATTS = 3,
    LAPSE_PLOT_NANOSECONDS = 4
} lapse_plot_format;

#define LAPSE_PLOT_STEP 1u /* draw a staircase in place of slopes */
#define LAPSE_PLOT_FILL 2u /* fill the area under the line */

typedef enum lapse_value_type {
    LAPSE_BOOL = 0, /* one byte */
    LAPSE_CHAR = 1,
    LAPSE_INT8 = 2,
    LAPSE_UINT8 = 3,
    LAPSE_INT16 = 4,
    LAPSE_UINT16 = 5,
    LAPSE_INT32 = 6,
    LAPSE_UINT32 = 7,
    LAPSE_INT64 = 8,
    LAPSE_UINT64 = 9,
    LAPSE_FLOAT = 10,
    LAPSE_DOUBLE = 11,
    LAPSE_STRING = 12 /* in a trace, each string of an array ends in a NUL */
} lapse_value_type;

#define LAPSE_LOCK_EXCLUSIVE 0u
#define LAPSE_LOCK_SHARED 1u
/* Added to an obtain's mode if its release can only be reported after the unlock. Another thread's
 * obtain may then come first, which ends the hold and is no mistake. */
#define LAPSE_LOCK_LATE_RELEASE 2u

/* Of a condition variable: a notification is for all that wait, and a wait ended without one. */
#define LAPSE_CONDITION_ALL 1u
#define LAPSE_CONDITION_TIMED_OUT 2u

#endif
