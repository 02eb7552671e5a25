/* Zones: timed runs through marked code. Include <lapse/lapse.h>.
 *
 * Whether a zone is recorded is decided once, at its begin. Begin returns a token, which is zero if
 * there is nothing to undo; all that takes a token does nothing with zero. Zones end innermost
 * first, on the thread or fiber that began them. Beginning, ending and the notes that take no
 * format are safe in signal handlers and inside malloc. */
#ifndef LAPSE_ZONES_H
#define LAPSE_ZONES_H

#include "base.h"

#include <stdarg.h>

typedef uint32_t lapse_token;

/* "Suppressed" is what a zone is inside one whose status leaves out its children. No status
 * overrides suspension. */
typedef enum lapse_status {
    LAPSE_ON = 0,                       /* recorded unless suppressed */
    LAPSE_OFF = 1,                      /* not recorded; its children are not affected */
    LAPSE_FORCE_ON = 2,                 /* recorded even if suppressed */
    LAPSE_OFF_WITH_DESCENDANTS = 3,     /* not recorded, and suppresses */
    LAPSE_ON_WITHOUT_CHILDREN = 4,      /* recorded unless suppressed, and suppresses */
    LAPSE_FORCE_ON_WITHOUT_CHILDREN = 5 /* recorded even if suppressed, and suppresses */
} lapse_status;

/* A place in the source. It must be writable, and is copied at its first recorded use; sites with
 * equal content are one site. */
typedef struct lapse_site {
    const char *name; /* null: the function's name */
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;  /* 0xRRGGBB, or 0 for none */
    uint16_t status; /* a lapse_status */
    uint16_t flags;  /* 0, or the LAPSE_SITE_ flags of model.h */
    lapse_id id;     /* the library's: start it at 0 */
} lapse_site;

/* As a size: the text ends at its NUL. */
#define LAPSE_TERMINATED SIZE_MAX

typedef uint64_t lapse_span;

#ifdef LAPSE_ENABLE

LAPSE_API lapse_token lapse_begin(lapse_site *site);
LAPSE_API void lapse_end(lapse_token zone);
/* Ends `zone` and begins another at the same instant, with one reading of the clock. */
LAPSE_API lapse_token lapse_next(lapse_token zone, lapse_site *site);

/* The zone is kept, with its children and notes, only if it lasts at least threshold_ns. */
LAPSE_API lapse_token lapse_begin_if_slower(lapse_site *site, int64_t threshold_ns);
/* The zone is always kept, and counts under `slow_site` if it lasts at least threshold_ns. */
LAPSE_API lapse_token lapse_begin_renamed_if_slower(lapse_site *site, int64_t threshold_ns,
                                                    lapse_site *slow_site);
/* The zone is held back until it ends, so that lapse_discard works on it however long it lasts. */
LAPSE_API lapse_token lapse_begin_discardable(lapse_site *site);
/* Drops an open zone, with its children and notes, when it ends. That always works for a zone with
 * no children; for a conditional or discardable one that holds up to 65,000 zones and 4 MiB of
 * text; and for any other that holds up to 8,000 zones and 512 KiB, is under 30 ms old, and has
 * seen no flush or start of a file. Past that it may be kept, with a warning. */
LAPSE_API void lapse_discard(lapse_token zone);

/* A site made at run time, as for a script's function. It lasts as long as the process, and equal
 * descriptions give the same one. Never null. */
LAPSE_API lapse_site *lapse_site_define(const lapse_site *description);
/* Whether a zone begun here and now would be recorded. */
LAPSE_API int lapse_site_is_recording(lapse_site *site);

/* Notes on an open zone. Texts add up, one a line; of the others the last one counts. */
LAPSE_API void lapse_zone_name(lapse_token zone, const char *name, size_t size);
LAPSE_API void lapse_zone_text(lapse_token zone, const char *text, size_t size);
LAPSE_API void lapse_zone_namef(lapse_token zone, const char *format, ...) LAPSE_PRINTF(2, 3);
LAPSE_API void lapse_zone_textf(lapse_token zone, const char *format, ...) LAPSE_PRINTF(2, 3);
LAPSE_API void lapse_zone_vnamef(lapse_token zone, const char *format, va_list arguments)
    LAPSE_PRINTF(2, 0);
LAPSE_API void lapse_zone_vtextf(lapse_token zone, const char *format, va_list arguments)
    LAPSE_PRINTF(2, 0);
LAPSE_API void lapse_zone_value(lapse_token zone, int64_t value);
LAPSE_API void lapse_zone_color(lapse_token zone, uint32_t color);

/* Nanoseconds on the trace's clock, which on Linux is CLOCK_MONOTONIC. */
LAPSE_API int64_t lapse_now(void);
/* A finished zone with times from lapse_now, and a run-time name or null. If nothing was recorded
 * on this thread since `begin`, it is a child of the open zone; else it goes on a lane beside the
 * thread. */
LAPSE_API void lapse_zone_at(lapse_site *site, const char *name, int64_t begin, int64_t end);

/* A span is a zone outside any nesting: spans may overlap, and any thread may end one. `name` may
 * be null. Zero means that it is not recorded. Up to 4,096 may be open at once. */
LAPSE_API lapse_span lapse_span_begin(lapse_site *site, const char *name);
LAPSE_API void lapse_span_end(lapse_span span);

/* Threads of one group are shown together; the default group is 0. The last name counts. */
LAPSE_API void lapse_thread_name(const char *name);
LAPSE_API void lapse_thread_group(int32_t group);

/* From lapse_fiber_enter on, this thread's zones and events belong to the fiber, until it enters
 * another or leaves. A fiber may go on, with its open zones, on another thread. Fibers with one
 * name and group are one fiber. */
LAPSE_API lapse_id lapse_fiber_define(const char *name, int32_t group);
LAPSE_API void lapse_fiber_enter(lapse_id fiber);
LAPSE_API void lapse_fiber_leave(void);

#include "detail/hot_path.h"

#else
#include "detail/zones_disabled.h"
#endif

/* In these macros names, colours and statuses are constants; `active` and thresholds are not.
 * Scoped zones need C++ or the cleanup attribute of gcc and clang. */

/* A zone to the end of the scope. */
#define LAPSE_ZONE(name) LAPSE_ZONE_AS(LAPSE_DETAIL_UNIQUE, name)
#define LAPSE_FUNCTION() LAPSE_ZONE(NULL)
#define LAPSE_ZONE_COLORED(name, color) \
    LAPSE_ZONE_WITH(LAPSE_DETAIL_UNIQUE, name, color, LAPSE_ON, 1)
#define LAPSE_ZONE_STATUS(name, status) LAPSE_ZONE_WITH(LAPSE_DETAIL_UNIQUE, name, 0, status, 1)
#define LAPSE_ZONE_IF(name, active) LAPSE_ZONE_WITH(LAPSE_DETAIL_UNIQUE, name, 0, LAPSE_ON, active)
#define LAPSE_ZONE_IF_SLOWER(name, threshold_ns) \
    LAPSE_ZONE_IF_SLOWER_AS(LAPSE_DETAIL_UNIQUE, name, threshold_ns)
#define LAPSE_ZONE_RENAMED_IF_SLOWER(name, threshold_ns, slow_name) \
    LAPSE_ZONE_RENAMED_IF_SLOWER_AS(LAPSE_DETAIL_UNIQUE, name, threshold_ns, slow_name)

/* The same, declaring the token `z` for notes, LAPSE_NEXT and lapse_discard. */
#define LAPSE_ZONE_AS(z, name) LAPSE_ZONE_WITH(z, name, 0, LAPSE_ON, 1)
#define LAPSE_ZONE_WITH(z, name, color, status, active) \
    LAPSE_DETAIL_ZONE(SCOPED, z, name, color, status, active)
#define LAPSE_ZONE_IF_SLOWER_AS(z, name, threshold_ns) \
    LAPSE_DETAIL_IF_SLOWER(SCOPED, z, name, threshold_ns)
#define LAPSE_ZONE_RENAMED_IF_SLOWER_AS(z, name, threshold_ns, slow_name) \
    LAPSE_DETAIL_RENAMED(SCOPED, z, name, threshold_ns, slow_name)
#define LAPSE_ZONE_DISCARDABLE(z, name) LAPSE_DETAIL_DISCARDABLE(SCOPED, z, name)

/* A zone until LAPSE_END. The token `z` is a plain value that may outlive the scope. */
#define LAPSE_BEGIN(z, name) LAPSE_BEGIN_WITH(z, name, 0, LAPSE_ON, 1)
#define LAPSE_BEGIN_WITH(z, name, color, status, active) \
    LAPSE_DETAIL_ZONE(EXPLICIT, z, name, color, status, active)
#define LAPSE_BEGIN_IF_SLOWER(z, name, threshold_ns) \
    LAPSE_DETAIL_IF_SLOWER(EXPLICIT, z, name, threshold_ns)
#define LAPSE_BEGIN_DISCARDABLE(z, name) LAPSE_DETAIL_DISCARDABLE(EXPLICIT, z, name)
#define LAPSE_NEXT(z, name) LAPSE_DETAIL_WITH_SITE(name, (z) = lapse_next(z, &lapse_detail_here))
#define LAPSE_END(z) lapse_end(z)

/* Declares `variable` as a static site for this line, for the functions that take one. */
#define LAPSE_SITE(variable, name) LAPSE_DETAIL_SITE(variable, name, 0, LAPSE_ON)

#include "detail/macros.h"

#endif
