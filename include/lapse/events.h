/* Frames, messages, plots, memory and flows. Include <lapse/lapse.h>.
 *
 * The define functions give equal ids for equal names, at the cost of a hash look-up; the macros
 * take a string literal and look it up once. Nothing here allocates or takes a lock, apart from
 * what printf does, so it may be called inside malloc and in signal handlers. */
#ifndef LAPSE_EVENTS_H
#define LAPSE_EVENTS_H

#include "zones.h"

typedef struct lapse_frame_times {
    int64_t last_ns;
    int64_t longest_ns; /* this and the mean cover `count` frames */
    int64_t mean_ns;
    uint64_t count;
} lapse_frame_times;

#define LAPSE_THIS_THREAD 0u
#define LAPSE_MAIN_THREAD 1u
#define LAPSE_RESTART_TIMES 2u /* after this reading, start longest, mean and count anew */

#ifdef LAPSE_ENABLE

/* Frame set 0 is the main one. Frames are numbered from 0, also while nothing is recorded. */
LAPSE_API lapse_id lapse_frame_set_define(const char *name);
/* Ends a frame and begins the next. Frame 0 runs from the program's start to the first mark. */
LAPSE_API void lapse_frame(lapse_id set);
/* For a set with gaps between its frames. */
LAPSE_API void lapse_frame_begin(lapse_id set);
LAPSE_API void lapse_frame_end(lapse_id set);
/* Times of the frames that a thread ended, even while nothing is recorded: those of the main set,
 * or if it marks none, of the first set that it marked. The start-up frame is left out. `flags`
 * is LAPSE_THIS_THREAD or LAPSE_MAIN_THREAD, perhaps with LAPSE_RESTART_TIMES. */
LAPSE_API lapse_frame_times lapse_get_frame_times(unsigned flags);

LAPSE_API void lapse_message(lapse_severity severity, uint32_t color, const char *text,
                             size_t size);
LAPSE_API void lapse_messagef(lapse_severity severity, uint32_t color, const char *format, ...)
    LAPSE_PRINTF(3, 4);
/* A moment with no length. It obeys its site's status. `name` may be null. */
LAPSE_API void lapse_instant(lapse_site *site, const char *name);
/* Free text about the program, such as its version. Every recording of this process has it. */
LAPSE_API void lapse_about(const char *text, size_t size);
/* The process's place in a parallel job, from 0, in place of what its launcher said. */
LAPSE_API void lapse_set_rank(int32_t rank);
/* Says that when lapse_now gave `now`, a clock that all processes of the job go by read `unix_ns`,
 * give or take `error_ns`. Readers align the files of a trace by the first and the last reading in
 * each, along a straight line. */
LAPSE_API void lapse_clock_reading(int64_t now, int64_t unix_ns, int64_t error_ns);

LAPSE_API lapse_id lapse_plot_define(const char *name);
/* `flags` is any of LAPSE_PLOT_STEP and LAPSE_PLOT_FILL. The last call counts. */
LAPSE_API void lapse_plot_configure(lapse_id plot, lapse_plot_format format, unsigned flags,
                                    uint32_t color);
LAPSE_API void lapse_plot(lapse_id plot, double value);
/* One value of `type` at `value`; for LAPSE_STRING, the C string itself. */
LAPSE_API void lapse_value(lapse_id plot, lapse_value_type type, const void *value);
/* `count` values; for LAPSE_STRING, pointers to C strings. What does not fit in LAPSE_MAX_TEXT
 * bytes is left out, with a warning. */
LAPSE_API void lapse_array(lapse_id plot, lapse_value_type type, const void *values, size_t count);

/* Pool 0 is the default one. Report an allocation after making it, and a free before doing it, so
 * that threads that reuse an address stay in order. The default pool ignores a null address; in
 * any other it is an address like the rest, so that a pool may hand out offsets. */
LAPSE_API lapse_id lapse_memory_pool_define(const char *name);
LAPSE_API void lapse_alloc(lapse_id pool, const void *address, size_t size);
LAPSE_API void lapse_free(lapse_id pool, const void *address);
LAPSE_API void lapse_free_all(lapse_id pool);

/* A flow links the zones that are open at its begin, its steps and its end. `flow` is any number
 * that no other flow has meanwhile, such as a job's address. */
LAPSE_API void lapse_flow_begin(uint64_t flow);
LAPSE_API void lapse_flow_step(uint64_t flow);
LAPSE_API void lapse_flow_end(uint64_t flow);

/* A warning for the trace itself, for libraries built on Lapse. `kind` is a short lower-case name.
 * Equal warnings are counted. */
LAPSE_API void lapse_warn(const char *kind, const char *text);

#else
#include "detail/events_disabled.h"
#endif

#define LAPSE_FRAME() lapse_frame(0)
#define LAPSE_FRAME_NAMED(name) LAPSE_DETAIL_WITH_ID(frame_set, name, lapse_frame(lapse_detail_id))
#define LAPSE_FRAME_BEGIN(name) \
    LAPSE_DETAIL_WITH_ID(frame_set, name, lapse_frame_begin(lapse_detail_id))
#define LAPSE_FRAME_END(name) \
    LAPSE_DETAIL_WITH_ID(frame_set, name, lapse_frame_end(lapse_detail_id))

#define LAPSE_MESSAGE(text) lapse_message(LAPSE_INFO, 0, text, LAPSE_TERMINATED)
#define LAPSE_MESSAGEF(...) lapse_messagef(LAPSE_INFO, 0, __VA_ARGS__)
#define LAPSE_INSTANT(name) LAPSE_DETAIL_WITH_SITE(name, lapse_instant(&lapse_detail_here, NULL))

#define LAPSE_PLOT(name, value) \
    LAPSE_DETAIL_WITH_ID(plot, name, lapse_plot(lapse_detail_id, (double)(value)))
#define LAPSE_VALUE(name, type, value) \
    LAPSE_DETAIL_WITH_ID(plot, name, lapse_value(lapse_detail_id, type, value))
#define LAPSE_ARRAY(name, type, values, count) \
    LAPSE_DETAIL_WITH_ID(plot, name, lapse_array(lapse_detail_id, type, values, count))

#define LAPSE_ALLOC(address, size) lapse_alloc(0, address, size)
#define LAPSE_FREE(address) lapse_free(0, address)
#define LAPSE_ALLOC_IN(pool, address, size) \
    LAPSE_DETAIL_WITH_ID(memory_pool, pool, lapse_alloc(lapse_detail_id, address, size))
#define LAPSE_FREE_IN(pool, address) \
    LAPSE_DETAIL_WITH_ID(memory_pool, pool, lapse_free(lapse_detail_id, address))

#endif
