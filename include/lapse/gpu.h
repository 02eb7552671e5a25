/* Frame images, and zones on a GPU or any device that works through a queue and has a clock of its
 * own. The headers in gpu/, for particular APIs, are built on this one.
 *
 * A zone is announced when its work is submitted, and its two timestamps follow when the device has
 * them: from any thread, in any order. Lapse puts them on the trace's clock. No call waits for the
 * device, allocates or takes a lock. Without LAPSE_ENABLE they compile to nothing. */
#ifndef LAPSE_GPU_H
#define LAPSE_GPU_H

#include "lapse.h"

/* Zero means that there is nothing to report; all that takes one does nothing with zero. */
typedef uint64_t lapse_gpu_zone;
/* One that is not recorded needs no timestamps. It is still the parent of the zones inside it. */
#define LAPSE_GPU_IS_RECORDED(zone) (((zone) >> 40 & 0x3fffff) != 0)

typedef struct lapse_gpu_timestamp {
    lapse_gpu_zone zone; /* plus LAPSE_GPU_END for its end */
    uint64_t ticks;
} lapse_gpu_timestamp;
#define LAPSE_GPU_END ((uint64_t)1 << 63)

#define LAPSE_IMAGE_IS_BGRA 1u

#ifdef LAPSE_ENABLE

/* Each call makes a new queue, whose counter has `bits` bits, up to 64, and wraps round. With no
 * bits, as for a driver without timestamps, it leaves a warning and returns 0, which all that takes
 * a queue accepts. */
LAPSE_API lapse_id lapse_gpu_queue_define(const char *name, double ns_per_tick, unsigned bits);
/* The last name counts. */
LAPSE_API void lapse_gpu_queue_name(lapse_id queue, const char *name);

/* The counter read `ticks` at some moment between two times from lapse_now. Say so at the start and
 * then about once a frame or a second, also while nothing is recorded. Lapse fits the offset and
 * the rate, and notices a counter that was reset. Without any, it knows only that work ran after it
 * was submitted and before its timestamps came. */
LAPSE_API void lapse_gpu_calibrate(lapse_id queue, uint64_t ticks, int64_t before, int64_t after);
/* The counter cannot be trusted across this moment, as when the device was lost. Zones that still
 * lack a timestamp are counted as lost, and earlier calibrations are forgotten. */
LAPSE_API void lapse_gpu_disjoint(lapse_id queue);

/* Call it before the device can start the work, and again for each time that the same commands are
 * submitted. Whether the zone is recorded is decided here. `name` is a run-time name or null, and
 * `parent` the zone that it lies in, or 0. Zones that overlap otherwise go on lanes. */
LAPSE_API lapse_gpu_zone lapse_gpu_submit(lapse_id queue, lapse_site *site, const char *name,
                                          lapse_gpu_zone parent);
/* A queue waits for the timestamps of its latest 32,768 zones at least. Those that never get them
 * are counted in a warning. */
LAPSE_API void lapse_gpu_began(lapse_gpu_zone zone, uint64_t ticks);
LAPSE_API void lapse_gpu_ended(lapse_gpu_zone zone, uint64_t ticks);
/* The same for many at once, with one reading of the clock. */
LAPSE_API void lapse_gpu_report(const lapse_gpu_timestamp *timestamps, size_t count);
/* In place of those: the work never ran, or it did and its timestamps will not come. */
LAPSE_API void lapse_gpu_cancel(lapse_gpu_zone zone);
LAPSE_API void lapse_gpu_lose(lapse_gpu_zone zone);

/* A picture of the main set's present frame, or of an earlier one. A pixel is a byte each of red,
 * green, blue and alpha, which is not used. `pixels` is the top row, and `pitch` the bytes from a
 * row to the one below it, so negative for OpenGL. A side has 1 to 4096 pixels; 320 by 180 is a
 * good size, and more than 640 by 360 is scaled down. The call only copies. If the drain is behind,
 * the image is dropped and counted in a warning. */
LAPSE_API void lapse_frame_image(const void *pixels, unsigned width, unsigned height,
                                 ptrdiff_t pitch, unsigned frames_ago, unsigned flags);

#else
#include "detail/gpu_disabled.h"
#endif

#endif
