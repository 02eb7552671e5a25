/* Tracy's C ABI, which the library exports as version 0.13 has it, with the functions that 0.14
 * added. Include <tracy/TracyC.h>. `secure` is accepted and ignored. */
#ifndef LAPSE_TRACY_ABI_H
#define LAPSE_TRACY_ABI_H

#include "library.h"

struct ___tracy_source_location_data {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

/* `id` is the zone's lapse_token, which is all that the library looks at. */
struct ___tracy_c_zone_context {
    uint32_t id;
    int32_t active;
};

typedef struct ___tracy_c_zone_context TracyCZoneCtx;
typedef struct __tracy_lockable_context_data *TracyCLockCtx;
typedef struct __tracy_shared_lockable_context_data *TracyCSharedLockCtx;

LAPSE_TRACY_INLINE TracyCZoneCtx lapse_tracy_context(lapse_token zone) {
    TracyCZoneCtx context = {zone, zone != 0};
    return context;
}

LAPSE_API void ___tracy_startup_profiler(void);
LAPSE_API void ___tracy_shutdown_profiler(void);
LAPSE_API int32_t ___tracy_profiler_started(void);
LAPSE_API int32_t ___tracy_connected(void);
LAPSE_API int64_t ___tracy_get_time(void);
LAPSE_API int ___tracy_begin_sampling_profiling(void);
LAPSE_API void ___tracy_end_sampling_profiling(void);

LAPSE_API void ___tracy_set_thread_name(const char *name);
LAPSE_API void ___tracy_fiber_enter(const char *fiber);
LAPSE_API void ___tracy_fiber_leave(void);

/* A handle may be used any number of times. */
LAPSE_API uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size,
                                         const char *function, size_t function_size,
                                         uint32_t color);
LAPSE_API uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_size,
                                              const char *function, size_t function_size,
                                              const char *name, size_t name_size, uint32_t color);

LAPSE_API TracyCZoneCtx
___tracy_emit_zone_begin(const struct ___tracy_source_location_data *location, int32_t active);
LAPSE_API TracyCZoneCtx ___tracy_emit_zone_begin_callstack(
    const struct ___tracy_source_location_data *location, int32_t depth, int32_t active);
LAPSE_API TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t handle, int32_t active);
LAPSE_API TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t handle, int32_t depth,
                                                                 int32_t active);
LAPSE_API void ___tracy_emit_zone_end(TracyCZoneCtx zone);
LAPSE_API void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size);
LAPSE_API void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *name, size_t size);
LAPSE_API void ___tracy_emit_zone_text_fmt(TracyCZoneCtx zone, const char *format, ...)
    LAPSE_PRINTF(2, 3);
LAPSE_API void ___tracy_emit_zone_name_fmt(TracyCZoneCtx zone, const char *format, ...)
    LAPSE_PRINTF(2, 3);
LAPSE_API void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color);
LAPSE_API void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value);

LAPSE_API void ___tracy_emit_memory_alloc(const void *address, size_t size, int32_t secure);
LAPSE_API void ___tracy_emit_memory_alloc_callstack(const void *address, size_t size, int32_t depth,
                                                    int32_t secure);
LAPSE_API void ___tracy_emit_memory_alloc_named(const void *address, size_t size, int32_t secure,
                                                const char *pool);
LAPSE_API void ___tracy_emit_memory_alloc_callstack_named(const void *address, size_t size,
                                                          int32_t depth, int32_t secure,
                                                          const char *pool);
LAPSE_API void ___tracy_emit_memory_free(const void *address, int32_t secure);
LAPSE_API void ___tracy_emit_memory_free_callstack(const void *address, int32_t depth,
                                                   int32_t secure);
LAPSE_API void ___tracy_emit_memory_free_named(const void *address, int32_t secure,
                                               const char *pool);
LAPSE_API void ___tracy_emit_memory_free_callstack_named(const void *address, int32_t depth,
                                                         int32_t secure, const char *pool);
LAPSE_API void ___tracy_emit_memory_discard(const char *pool, int32_t secure);
LAPSE_API void ___tracy_emit_memory_discard_callstack(const char *pool, int32_t secure,
                                                      int32_t depth);

LAPSE_API void ___tracy_emit_message(const char *text, size_t size, int32_t depth);
LAPSE_API void ___tracy_emit_messageL(const char *text, int32_t depth);
LAPSE_API void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color, int32_t depth);
LAPSE_API void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth);
LAPSE_API void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth, size_t size,
                                       const char *text);
LAPSE_API void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth,
                                        const char *text);
LAPSE_API void ___tracy_emit_message_appinfo(const char *text, size_t size);

LAPSE_API void ___tracy_emit_frame_mark(const char *set);
LAPSE_API void ___tracy_emit_frame_mark_start(const char *set);
LAPSE_API void ___tracy_emit_frame_mark_end(const char *set);
LAPSE_API void ___tracy_emit_frame_image(const void *image, uint16_t width, uint16_t height,
                                         uint8_t offset, int32_t flip);

LAPSE_API void ___tracy_emit_plot(const char *plot, double value);
LAPSE_API void ___tracy_emit_plot_float(const char *plot, float value);
LAPSE_API void ___tracy_emit_plot_int(const char *plot, int64_t value);
LAPSE_API void ___tracy_emit_plot_config(const char *plot, int32_t format, int32_t step,
                                         int32_t fill, uint32_t color);

/* The four steps of taking and releasing a lock in one mode. */
#define LAPSE_TRACY_DECLARE_LOCKING(suffix, Lock)                                 \
    LAPSE_API int32_t ___tracy_before_lock_##suffix(Lock lock);                   \
    LAPSE_API void ___tracy_after_lock_##suffix(Lock lock);                       \
    LAPSE_API void ___tracy_after_try_lock_##suffix(Lock lock, int32_t obtained); \
    LAPSE_API void ___tracy_after_unlock_##suffix(Lock lock);

#define LAPSE_TRACY_DECLARE_LOCK(suffix, Lock)                                                   \
    LAPSE_API Lock ___tracy_announce_##suffix(                                                   \
        const struct ___tracy_source_location_data *location);                                   \
    LAPSE_API void ___tracy_terminate_##suffix(Lock lock);                                       \
    LAPSE_API void ___tracy_mark_##suffix(Lock lock,                                             \
                                          const struct ___tracy_source_location_data *location); \
    LAPSE_API void ___tracy_custom_name_##suffix(Lock lock, const char *name, size_t size);      \
    LAPSE_TRACY_DECLARE_LOCKING(suffix, Lock)

LAPSE_TRACY_DECLARE_LOCK(lockable_ctx, TracyCLockCtx)
LAPSE_TRACY_DECLARE_LOCK(shared_lockable_ctx, TracyCSharedLockCtx)
LAPSE_TRACY_DECLARE_LOCKING(shared_shared_lockable_ctx, TracyCSharedLockCtx)

struct ___tracy_gpu_time_data {
    int64_t gpuTime;
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_zone_begin_data {
    uint64_t srcloc;
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_zone_begin_callstack_data {
    uint64_t srcloc;
    int32_t depth;
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_zone_end_data {
    uint16_t queryId;
    uint8_t context;
};

struct ___tracy_gpu_new_context_data {
    int64_t gpuTime;
    float period;
    uint8_t context;
    uint8_t flags;
    uint8_t type;
};

struct ___tracy_gpu_context_name_data {
    uint8_t context;
    const char *name;
    uint16_t len;
};

struct ___tracy_gpu_calibration_data {
    int64_t gpuTime;
    int64_t cpuDelta;
    uint8_t context;
};

struct ___tracy_gpu_time_sync_data {
    int64_t gpuTime;
    uint8_t context;
};

/* Each is ___tracy_emit_gpu_NAME and ___tracy_emit_gpu_NAME_serial, and takes one struct. */
#define LAPSE_TRACY_GPU_CALLS(CALL)                                          \
    CALL(zone_begin, ___tracy_gpu_zone_begin_data)                           \
    CALL(zone_begin_callstack, ___tracy_gpu_zone_begin_callstack_data)       \
    CALL(zone_begin_alloc, ___tracy_gpu_zone_begin_data)                     \
    CALL(zone_begin_alloc_callstack, ___tracy_gpu_zone_begin_callstack_data) \
    CALL(zone_end, ___tracy_gpu_zone_end_data)                               \
    CALL(time, ___tracy_gpu_time_data)                                       \
    CALL(new_context, ___tracy_gpu_new_context_data)                         \
    CALL(context_name, ___tracy_gpu_context_name_data)                       \
    CALL(calibration, ___tracy_gpu_calibration_data)                         \
    CALL(time_sync, ___tracy_gpu_time_sync_data)

#define LAPSE_TRACY_DECLARE_GPU_CALL(name, Data)               \
    LAPSE_API void ___tracy_emit_gpu_##name(struct Data data); \
    LAPSE_API void ___tracy_emit_gpu_##name##_serial(struct Data data);

LAPSE_TRACY_GPU_CALLS(LAPSE_TRACY_DECLARE_GPU_CALL)

#endif
