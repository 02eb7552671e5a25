/* Choosing what is recorded, and where it goes. Include <lapse/lapse.h>.
 *
 * Functions that return int give 0 on success and otherwise an errno value, unless they ask a
 * question. Only those that say so are safe in signal handlers. Those that wait for a file give
 * EPIPE once the recording has made no progress for 5 s. No call of Lapse is a cancellation point.
 */
#ifndef LAPSE_CONTROL_H
#define LAPSE_CONTROL_H

#include "zones.h"

#define LAPSE_OVERWRITE 1u

/* As a threshold: go back to what the source says. */
#define LAPSE_NO_THRESHOLD (-1)

#ifdef LAPSE_ENABLE

/* Pause and go on, for the whole process or the calling thread; an event is recorded only if
 * neither is suspended. A zone begun while recording is still recorded whole. The calls do not
 * nest, and are safe in signal handlers. */
LAPSE_API void lapse_suspend(void);
LAPSE_API void lapse_resume(void);
LAPSE_API void lapse_suspend_thread(void);
LAPSE_API void lapse_resume_thread(void);
/* Whether the process is suspended. */
LAPSE_API int lapse_is_suspended(void);
/* Whether this thread's events go anywhere now: there is an output, and nothing is suspended. */
LAPSE_API int lapse_is_recording(void);

/* These apply to the sites, present and future, whose whole name matches `pattern`, in which * is
 * any text, ? any character, and \ makes the next character plain. The last matching call counts.
 * EINVAL for a bad pattern; ENOSPC past 256 different patterns. */
LAPSE_API int lapse_set_status(const char *pattern, lapse_status status);
LAPSE_API int lapse_set_min_duration(const char *pattern, int64_t threshold_ns);

/* Start or stop the sampling of call stacks, and the recording of context switches, as
 * LAPSE_CPU_SAMPLES and LAPSE_CONTEXT_SWITCHES do at the start. They apply to all threads, and
 * under `lapse record` to all processes. They take some milliseconds, and hold from their return
 * on, or from when there is an output. ENOTSUP if the system does not allow it. */
LAPSE_API int lapse_record_cpu_samples(int on);
LAPSE_API int lapse_record_context_switches(int on);
/* Samples for each second that a thread runs: from 1 to 50,000, else EINVAL. At first 1,000. */
LAPSE_API int lapse_set_sample_rate(uint32_t per_second);

/* Records to a file, beside any other output, until lapse_stop or the end of the program.
 * EEXIST if the file exists and `flags` lacks LAPSE_OVERWRITE; EBUSY if one is already started,
 * or if the file to overwrite is still being written. */
LAPSE_API int lapse_start(const char *path, unsigned flags);
/* Returns once all that was recorded before the call is in every open file, except what
 * conditional zones still hold back. */
LAPSE_API int lapse_flush(void);
/* Completes the file; zones still open are in it as unfinished. ENOENT if none is started. */
LAPSE_API int lapse_stop(void);

/* Keeps the latest `bytes` of packed data in memory, as LAPSE_FLIGHT does. */
LAPSE_API int lapse_start_flight_recorder(size_t bytes);
/* Writes what the flight recorder has to a file, which it replaces, and returns when that is
 * done. Other threads go on recording. ENODATA if there is no flight recorder; EBUSY if the file
 * is still being written. */
LAPSE_API int lapse_snapshot(const char *path);

/* While `ignore` is nonzero, as during a loading screen, no frame or zone that is over its budget
 * triggers a snapshot. */
LAPSE_API void lapse_ignore_budgets(int ignore);

/* The number of finished zones and of events other than frames, samples and switches, in the file
 * that lapse_stop or lapse_snapshot last completed. */
LAPSE_API uint64_t lapse_last_record_count(void);

#else
#include "detail/control_disabled.h"
#endif

#endif
