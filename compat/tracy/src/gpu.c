/* The GPU zones and frame images of the C ABI.
 *
 * A context is a queue. A begin and an end each name a 16-bit query, whose timestamp comes later,
 * so a table by query says what each one is awaited for. Every call takes one lock, which orders
 * it as the _serial twins promise. */
#include "layer.h"
#include "system.h"

#include "../public/lapse/gpu.h"

enum {
    TRACY_GPU_DEPTH = 256,
    /* The program read the counter at about the time of its call; the ABI does not say when. */
    TRACY_GPU_READING_ERROR_NS = 100000
};

typedef struct tracy_open_gpu_zone {
    lapse_gpu_zone zone;
    uintptr_t thread;
} tracy_open_gpu_zone;

typedef struct tracy_gpu_context {
    lapse_id queue;
    size_t depth;
    tracy_open_gpu_zone open[TRACY_GPU_DEPTH];
    lapse_gpu_zone latest_end;              /* the greatest that was answered */
    lapse_gpu_timestamp held;               /* a begin's, which its end's mostly follows at once */
    lapse_gpu_zone awaited[UINT16_MAX + 1]; /* with LAPSE_GPU_END for an end */
} tracy_gpu_context;

static tracy_mutex tracy_gpu_mutex = TRACY_MUTEX_INITIALIZER;
static tracy_gpu_context *tracy_gpu_contexts[UINT8_MAX + 1];

/* If it is not null, the lock is held. */
static tracy_gpu_context *tracy_lock_gpu_context(uint8_t number) {
    tracy_lock(&tracy_gpu_mutex);
    tracy_gpu_context *context = tracy_gpu_contexts[number];
    if (!context) {
        tracy_unlock(&tracy_gpu_mutex);
        lapse_warn("unknown_id", "a Tracy GPU call named a context that was never made");
    }
    return context;
}

static lapse_id tracy_gpu_queue(uint8_t number) {
    const tracy_gpu_context *context = tracy_lock_gpu_context(number);
    if (!context)
        return 0;
    lapse_id queue = context->queue;
    tracy_unlock(&tracy_gpu_mutex);
    return queue;
}

static void tracy_calibrate_gpu(lapse_id queue, int64_t ticks, int64_t now) {
    lapse_gpu_calibrate(queue, (uint64_t)ticks, now - TRACY_GPU_READING_ERROR_NS,
                        now + TRACY_GPU_READING_ERROR_NS);
}

static const char *tracy_gpu_api_name(uint8_t type) {
    static const char *const names[] = {"GPU",         "OpenGL",      "Vulkan", "OpenCL",
                                        "Direct3D 12", "Direct3D 11", "Metal",  "GPU",
                                        "CUDA",        "ROCm",        "WebGPU"};
    return names[type < sizeof names / sizeof *names ? type : 0];
}

void ___tracy_emit_gpu_new_context(struct ___tracy_gpu_new_context_data data) {
    int64_t now = lapse_now();
    tracy_gpu_context *context = (tracy_gpu_context *)calloc(1, sizeof *context);
    if (!context)
        return;
    context->queue = lapse_gpu_queue_define(tracy_gpu_api_name(data.type), data.period, 64);
    tracy_calibrate_gpu(context->queue, data.gpuTime, now);
    tracy_lock(&tracy_gpu_mutex);
    tracy_gpu_context *replaced = tracy_gpu_contexts[data.context];
    tracy_gpu_contexts[data.context] = context;
    tracy_unlock(&tracy_gpu_mutex);
    if (replaced)
        lapse_gpu_disjoint(replaced->queue);
    free(replaced);
}

void ___tracy_emit_gpu_context_name(struct ___tracy_gpu_context_name_data data) {
    tracy_name name;
    lapse_gpu_queue_name(tracy_gpu_queue(data.context),
                         tracy_terminate(name.text, data.name, data.len));
}

void ___tracy_emit_gpu_calibration(struct ___tracy_gpu_calibration_data data) {
    tracy_calibrate_gpu(tracy_gpu_queue(data.context), data.gpuTime, lapse_now());
}

void ___tracy_emit_gpu_time_sync(struct ___tracy_gpu_time_sync_data data) {
    tracy_calibrate_gpu(tracy_gpu_queue(data.context), data.gpuTime, lapse_now());
}

/* If the query was still awaited, its next answer is not that zone's. */
static void tracy_await_query(tracy_gpu_context *context, uint16_t query, lapse_gpu_zone zone) {
    if (context->awaited[query])
        lapse_gpu_lose(context->awaited[query] & ~LAPSE_GPU_END);
    context->awaited[query] = zone;
}

/* One more than the place of this thread's innermost open zone, or 0. */
static size_t tracy_own_gpu_depth(const tracy_gpu_context *context) {
    size_t depth = context->depth;
    while (depth && context->open[depth - 1].thread != tracy_this_thread())
        depth--;
    return depth;
}

static lapse_gpu_zone tracy_close_gpu_zone(tracy_gpu_context *context, size_t place) {
    lapse_gpu_zone zone = context->open[place].zone;
    memmove(context->open + place, context->open + place + 1,
            (--context->depth - place) * sizeof *context->open);
    return zone;
}

static void tracy_begin_gpu_zone(uint8_t number, uint16_t query, lapse_site *site) {
    tracy_gpu_context *context = tracy_lock_gpu_context(number);
    if (!context)
        return;
    if (context->depth == TRACY_GPU_DEPTH)
        lapse_gpu_lose(tracy_close_gpu_zone(context, 0));
    size_t own = tracy_own_gpu_depth(context);
    tracy_open_gpu_zone *opened = &context->open[context->depth++];
    opened->zone =
        lapse_gpu_submit(context->queue, site, NULL, own ? context->open[own - 1].zone : 0);
    opened->thread = tracy_this_thread();
    tracy_await_query(context, query, opened->zone);
    tracy_unlock(&tracy_gpu_mutex);
}

static lapse_site *tracy_gpu_site_of(uint64_t location) {
    return location && lapse_is_recording()
               ? tracy_site_of((const struct ___tracy_source_location_data *)(uintptr_t)location)
               : NULL;
}

void ___tracy_emit_gpu_zone_begin(struct ___tracy_gpu_zone_begin_data data) {
    tracy_begin_gpu_zone(data.context, data.queryId, tracy_gpu_site_of(data.srcloc));
}

void ___tracy_emit_gpu_zone_begin_callstack(struct ___tracy_gpu_zone_begin_callstack_data data) {
    tracy_begin_gpu_zone(data.context, data.queryId, tracy_gpu_site_of(data.srcloc));
}

void ___tracy_emit_gpu_zone_begin_alloc(struct ___tracy_gpu_zone_begin_data data) {
    tracy_begin_gpu_zone(data.context, data.queryId, (lapse_site *)(uintptr_t)data.srcloc);
}

void ___tracy_emit_gpu_zone_begin_alloc_callstack(
    struct ___tracy_gpu_zone_begin_callstack_data data) {
    tracy_begin_gpu_zone(data.context, data.queryId, (lapse_site *)(uintptr_t)data.srcloc);
}

/* A thread with no zone of its own ends another's. */
void ___tracy_emit_gpu_zone_end(struct ___tracy_gpu_zone_end_data data) {
    tracy_gpu_context *context = tracy_lock_gpu_context(data.context);
    if (!context)
        return;
    size_t own = tracy_own_gpu_depth(context), depth = own ? own : context->depth;
    tracy_await_query(context, data.queryId,
                      depth ? tracy_close_gpu_zone(context, depth - 1) | LAPSE_GPU_END : 0);
    tracy_unlock(&tracy_gpu_mutex);
    if (!depth)
        lapse_warn("unmatched_end", "a Tracy GPU zone was ended while none was open");
}

/* Reporting reads the clock, so a begin is held until the next timestamp. That is sure to come
 * before the zone is complete, if the begin is greater than every end so far. */
static void tracy_report_timestamp(tracy_gpu_context *context, lapse_gpu_timestamp timestamp) {
    const lapse_gpu_timestamp both[] = {context->held, timestamp};
    const bool is_end = timestamp.zone & LAPSE_GPU_END;
    if (is_end && timestamp.zone > context->latest_end)
        context->latest_end = timestamp.zone;
    const bool waits = !is_end && (timestamp.zone | LAPSE_GPU_END) > context->latest_end;
    const bool has_held = context->held.zone != 0;
    if (has_held || !waits)
        lapse_gpu_report(both + !has_held, (size_t)has_held + !waits);
    context->held.zone = waits ? timestamp.zone : 0;
    context->held.ticks = timestamp.ticks;
}

void ___tracy_emit_gpu_time(struct ___tracy_gpu_time_data data) {
    tracy_gpu_context *context = tracy_lock_gpu_context(data.context);
    if (!context)
        return;
    const lapse_gpu_timestamp timestamp = {context->awaited[data.queryId], (uint64_t)data.gpuTime};
    context->awaited[data.queryId] = 0;
    if (LAPSE_GPU_IS_RECORDED(timestamp.zone))
        tracy_report_timestamp(context, timestamp);
    tracy_unlock(&tracy_gpu_mutex);
}

#define TRACY_DEFINE_SERIAL_CALL(name, Data)                   \
    void ___tracy_emit_gpu_##name##_serial(struct Data data) { \
        ___tracy_emit_gpu_##name(data);                        \
    }

LAPSE_TRACY_GPU_CALLS(TRACY_DEFINE_SERIAL_CALL)

void ___tracy_emit_frame_image(const void *image, uint16_t width, uint16_t height, uint8_t offset,
                               int32_t flip) {
    ptrdiff_t pitch = 4 * (ptrdiff_t)width;
    if (flip && image && height)
        lapse_frame_image((const char *)image + (height - 1) * pitch, width, height, -pitch, offset,
                          0);
    else
        lapse_frame_image(image, width, height, pitch, offset, 0);
}

lapse_tracy_gpu_thread *lapse_tracy_own_gpu_thread(void) {
    static LP_THREAD_LOCAL lapse_tracy_gpu_thread thread;
    return &thread;
}

void lapse_tracy_warn_of_gpu(void) {
    lapse_warn("gpu_not_recorded",
               "the program has Tracy's zones for CUDA, Metal or WebGPU, which are not recorded");
}
