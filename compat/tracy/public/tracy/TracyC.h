/* Tracy's C interface, in versions 0.11 to 0.14, on Lapse. See docs/migrating-from-tracy.md.
 *
 * A zone macro owns a writable site and takes Lapse's inline path. As in Tracy, most macros end in
 * a semicolon of their own, which programs may rely on. */
#ifndef LAPSE_TRACY_TRACYC_H
#define LAPSE_TRACY_TRACYC_H

#include "../common/TracyApi.h"

#include <stddef.h>
#include <stdint.h>

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

enum TracyMessageSeverity {
    TracyMessageSeverityTrace,
    TracyMessageSeverityDebug,
    TracyMessageSeverityInfo,
    TracyMessageSeverityWarning,
    TracyMessageSeverityError,
    TracyMessageSeverityFatal
};

#ifndef TRACY_ENABLE
#include "../lapse_tracy/c_disabled.h"
#else

#include "../lapse_tracy/c_memory.h"

/* Zones */

#define LAPSE_TRACY_C_ZONE(ctx, name, color, active, begin) \
    LAPSE_TRACY_SITE(ctx, name, __func__, color);           \
    TracyCZoneCtx ctx = lapse_tracy_context((active) ? begin : 0u);

#define TracyCZoneNC(ctx, name, color, active) \
    TracyCZoneNCS(ctx, name, color, TRACY_CALLSTACK, active)
#define TracyCZoneN(ctx, name, active) TracyCZoneNC(ctx, name, 0, active)
#define TracyCZoneC(ctx, color, active) TracyCZoneNC(ctx, NULL, color, active)
#define TracyCZone(ctx, active) TracyCZoneNC(ctx, NULL, 0, active)
#define TracyCZoneNCS(ctx, name, color, depth, active) \
    LAPSE_TRACY_C_ZONE(ctx, name, color, active,       \
                       LAPSE_TRACY_BEGIN(&LAPSE_TRACY_SITE_OF(ctx), depth))
#define TracyCZoneNS(ctx, name, depth, active) TracyCZoneNCS(ctx, name, 0, depth, active)
#define TracyCZoneCS(ctx, color, depth, active) TracyCZoneNCS(ctx, NULL, color, depth, active)
#define TracyCZoneS(ctx, depth, active) TracyCZoneNCS(ctx, NULL, 0, depth, active)

LAPSE_TRACY_INLINE void lapse_tracy_end(TracyCZoneCtx zone) {
    lapse_end(zone.id);
}

/* A context may be written in place, with commas in it. */
#define TracyCZoneEnd(...) lapse_tracy_end(__VA_ARGS__);
#define TracyCZoneText(...) ___tracy_emit_zone_text(__VA_ARGS__);
#define TracyCZoneTextF(...) ___tracy_emit_zone_text_fmt(__VA_ARGS__);
#define TracyCZoneName(...) ___tracy_emit_zone_name(__VA_ARGS__);
#define TracyCZoneNameF(...) ___tracy_emit_zone_name_fmt(__VA_ARGS__);
#define TracyCZoneColor(...) ___tracy_emit_zone_color(__VA_ARGS__);
#define TracyCZoneValue(...) ___tracy_emit_zone_value(__VA_ARGS__);

/* Frames, plots and messages */

#define TracyCFrameMark ___tracy_emit_frame_mark(NULL);
#define TracyCFrameMarkNamed(name) ___tracy_emit_frame_mark(name);
#define TracyCFrameMarkStart(name) ___tracy_emit_frame_mark_start(name);
#define TracyCFrameMarkEnd(name) ___tracy_emit_frame_mark_end(name);
#define TracyCFrameImage(image, width, height, offset, flip) \
    ___tracy_emit_frame_image(image, width, height, offset, flip);

#define TracyCPlot(name, value) ___tracy_emit_plot(name, value);
#define TracyCPlotF(name, value) ___tracy_emit_plot_float(name, value);
#define TracyCPlotI(name, value) ___tracy_emit_plot_int(name, value);
#define TracyCPlotConfig(name, format, step, fill, color) \
    ___tracy_emit_plot_config(name, format, step, fill, color);

#define TracyCMessageS(text, size, depth) LAPSE_TRACY_MESSAGE(text, size, 0, depth)
#define TracyCMessageLS(text, depth) LAPSE_TRACY_MESSAGE(text, LAPSE_TERMINATED, 0, depth)
#define TracyCMessageCS(text, size, color, depth) LAPSE_TRACY_MESSAGE(text, size, color, depth)
#define TracyCMessageLCS(text, color, depth) \
    LAPSE_TRACY_MESSAGE(text, LAPSE_TERMINATED, color, depth)
#define TracyCMessage(text, size) TracyCMessageS(text, size, TRACY_CALLSTACK)
#define TracyCMessageL(text) TracyCMessageLS(text, TRACY_CALLSTACK)
#define TracyCMessageC(text, size, color) TracyCMessageCS(text, size, color, TRACY_CALLSTACK)
#define TracyCMessageLC(text, color) TracyCMessageLCS(text, color, TRACY_CALLSTACK)
#define TracyCAppInfo(text, size) ___tracy_emit_message_appinfo(text, size);

/* Locks */

#define LAPSE_TRACY_C_HERE(statement)                                          \
    {                                                                          \
        static const struct ___tracy_source_location_data lapse_tracy_here = { \
            NULL, __func__, TracyFile, (uint32_t)(TracyLine), 0};              \
        statement;                                                             \
    }

#define TracyCLockAnnounce(lock) \
    LAPSE_TRACY_C_HERE((lock) = ___tracy_announce_lockable_ctx(&lapse_tracy_here))
#define TracyCLockTerminate(lock) ___tracy_terminate_lockable_ctx(lock);
#define TracyCLockBeforeLock(lock) ___tracy_before_lock_lockable_ctx(lock);
#define TracyCLockAfterLock(lock) ___tracy_after_lock_lockable_ctx(lock);
#define TracyCLockAfterUnlock(lock) ___tracy_after_unlock_lockable_ctx(lock);
#define TracyCLockAfterTryLock(lock, obtained) ___tracy_after_try_lock_lockable_ctx(lock, obtained);
#define TracyCLockMark(lock) LAPSE_TRACY_C_HERE(___tracy_mark_lockable_ctx(lock, &lapse_tracy_here))
#define TracyCLockCustomName(lock, name, size) ___tracy_custom_name_lockable_ctx(lock, name, size);

#define TracyCSharedLockAnnounce(lock) \
    LAPSE_TRACY_C_HERE((lock) = ___tracy_announce_shared_lockable_ctx(&lapse_tracy_here))
#define TracyCSharedLockTerminate(lock) ___tracy_terminate_shared_lockable_ctx(lock);
#define TracyCSharedLockBeforeLock(lock) ___tracy_before_lock_shared_lockable_ctx(lock);
#define TracyCSharedLockAfterLock(lock) ___tracy_after_lock_shared_lockable_ctx(lock);
#define TracyCSharedLockAfterUnlock(lock) ___tracy_after_unlock_shared_lockable_ctx(lock);
#define TracyCSharedLockAfterTryLock(lock, obtained) \
    ___tracy_after_try_lock_shared_lockable_ctx(lock, obtained);
#define TracyCSharedLockBeforeSharedLock(lock) \
    ___tracy_before_lock_shared_shared_lockable_ctx(lock);
#define TracyCSharedLockAfterSharedLock(lock) ___tracy_after_lock_shared_shared_lockable_ctx(lock);
#define TracyCSharedLockAfterSharedUnlock(lock) \
    ___tracy_after_unlock_shared_shared_lockable_ctx(lock);
#define TracyCSharedLockAfterTrySharedLock(lock, obtained) \
    ___tracy_after_try_lock_shared_shared_lockable_ctx(lock, obtained);
#define TracyCSharedLockMark(lock) \
    LAPSE_TRACY_C_HERE(___tracy_mark_shared_lockable_ctx(lock, &lapse_tracy_here))
#define TracyCSharedLockCustomName(lock, name, size) \
    ___tracy_custom_name_shared_lockable_ctx(lock, name, size);

/* Threads and the profiler */

#define TracyCSetThreadName(name) ___tracy_set_thread_name(name);
#define TracyCFiberEnter(name) ___tracy_fiber_enter(name);
#define TracyCFiberLeave ___tracy_fiber_leave();
#define TracyCIsConnected ___tracy_connected()
#define TracyCIsStarted ___tracy_profiler_started()
#define TracyCBeginSamplingProfiling() ___tracy_begin_sampling_profiling()
#define TracyCEndSamplingProfiling() ___tracy_end_sampling_profiling()

/* What Lapse adds. See lapse_suspend, lapse_begin_if_slower and lapse_discard. */

#define TracyCSuspend lapse_suspend();
#define TracyCResume lapse_resume();
#define TracyCZoneIfSlowerN(ctx, name, threshold_ns, active) \
    LAPSE_TRACY_C_ZONE(ctx, name, 0, active,                 \
                       lapse_begin_if_slower(&LAPSE_TRACY_SITE_OF(ctx), threshold_ns))
#define TracyCZoneIfSlower(ctx, threshold_ns, active) \
    TracyCZoneIfSlowerN(ctx, NULL, threshold_ns, active)
#define TracyCZoneDiscardableN(ctx, name, active) \
    LAPSE_TRACY_C_ZONE(ctx, name, 0, active, lapse_begin_discardable(&LAPSE_TRACY_SITE_OF(ctx)))
#define TracyCZoneDiscardable(ctx, active) TracyCZoneDiscardableN(ctx, NULL, active)
#define TracyCZoneDiscard(ctx) lapse_discard((ctx).id);

#endif

#endif
