/* Frames, plots, messages and memory. Tracy tells sets, plots and pools by the address of their
 * name; here it is by the text, which is what programs mean when a literal has two addresses. */
#include "face.h"

static lapse_id tracy_frame_set(const char *set) {
    return set ? lapse_frame_set_define(set) : 0;
}

void ___tracy_emit_frame_mark(const char *set) {
    lapse_frame(tracy_frame_set(set));
}
void ___tracy_emit_frame_mark_start(const char *set) {
    lapse_frame_begin(tracy_frame_set(set));
}
void ___tracy_emit_frame_mark_end(const char *set) {
    lapse_frame_end(tracy_frame_set(set));
}

void ___tracy_emit_plot(const char *plot, double value) {
    if (lapse_is_recording())
        lapse_plot(lapse_plot_define(plot), value);
}

void ___tracy_emit_plot_float(const char *plot, float value) {
    ___tracy_emit_plot(plot, (double)value);
}

void ___tracy_emit_plot_int(const char *plot, int64_t value) {
    if (lapse_is_recording())
        lapse_value(lapse_plot_define(plot), LAPSE_INT64, &value);
}

/* Tracy's formats have the numbers of Lapse's first four. */
void ___tracy_emit_plot_config(const char *plot, int32_t format, int32_t step, int32_t fill,
                               uint32_t color) {
    bool is_known = format >= LAPSE_PLOT_NUMBER && format <= LAPSE_PLOT_WATTS;
    lapse_plot_configure(lapse_plot_define(plot),
                         is_known ? (lapse_plot_format)format : LAPSE_PLOT_NUMBER,
                         (step ? LAPSE_PLOT_STEP : 0) | (fill ? LAPSE_PLOT_FILL : 0), color);
}

/* The severities have the same numbers in both. */
void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth, size_t size,
                             const char *text) {
    (void)depth;
    bool is_known = severity >= LAPSE_TRACE && severity <= LAPSE_FATAL;
    lapse_message(is_known ? (lapse_severity)severity : LAPSE_INFO, (uint32_t)color,
                  text ? text : "", tracy_text_size(text, size, LAPSE_MAX_TEXT));
}

void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth, const char *text) {
    ___tracy_emit_logString(severity, color, depth, LAPSE_TERMINATED, text);
}

void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color, int32_t depth) {
    ___tracy_emit_logString(LAPSE_INFO, (int32_t)color, depth, size, text);
}

void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth) {
    ___tracy_emit_messageC(text, LAPSE_TERMINATED, color, depth);
}
void ___tracy_emit_message(const char *text, size_t size, int32_t depth) {
    ___tracy_emit_messageC(text, size, 0, depth);
}
void ___tracy_emit_messageL(const char *text, int32_t depth) {
    ___tracy_emit_messageC(text, LAPSE_TERMINATED, 0, depth);
}

void ___tracy_emit_message_appinfo(const char *text, size_t size) {
    lapse_about(text, tracy_text_size(text, size, LAPSE_MAX_NAME));
}

static lapse_id tracy_memory_pool(const char *pool) {
    return pool && lapse_is_recording() ? lapse_memory_pool_define(pool) : 0;
}

/* A named pool has no id while nothing is recorded, and must not then pass for the default one. */
void lapse_tracy_alloc(uintptr_t address, size_t size, const char *pool) {
    lapse_id id = tracy_memory_pool(pool);
    if (id || !pool)
        lapse_alloc(id, (const void *)address, size);
}

void lapse_tracy_free(uintptr_t address, const char *pool) {
    lapse_id id = tracy_memory_pool(pool);
    if (id || !pool)
        lapse_free(id, (const void *)address);
}

void lapse_tracy_free_all(const char *pool) {
    lapse_id id = tracy_memory_pool(pool);
    if (id || !pool)
        lapse_free_all(id);
}

void ___tracy_emit_memory_alloc_callstack_named(const void *address, size_t size, int32_t depth,
                                                int32_t secure, const char *pool) {
    (void)depth, (void)secure;
    lapse_tracy_alloc((uintptr_t)address, size, pool);
}

void ___tracy_emit_memory_alloc_named(const void *address, size_t size, int32_t secure,
                                      const char *pool) {
    ___tracy_emit_memory_alloc_callstack_named(address, size, 0, secure, pool);
}
void ___tracy_emit_memory_alloc_callstack(const void *address, size_t size, int32_t depth,
                                          int32_t secure) {
    ___tracy_emit_memory_alloc_callstack_named(address, size, depth, secure, NULL);
}
void ___tracy_emit_memory_alloc(const void *address, size_t size, int32_t secure) {
    ___tracy_emit_memory_alloc_callstack_named(address, size, 0, secure, NULL);
}

void ___tracy_emit_memory_free_callstack_named(const void *address, int32_t depth, int32_t secure,
                                               const char *pool) {
    (void)depth, (void)secure;
    lapse_tracy_free((uintptr_t)address, pool);
}

void ___tracy_emit_memory_free_named(const void *address, int32_t secure, const char *pool) {
    ___tracy_emit_memory_free_callstack_named(address, 0, secure, pool);
}
void ___tracy_emit_memory_free_callstack(const void *address, int32_t depth, int32_t secure) {
    ___tracy_emit_memory_free_callstack_named(address, depth, secure, NULL);
}
void ___tracy_emit_memory_free(const void *address, int32_t secure) {
    ___tracy_emit_memory_free_callstack_named(address, 0, secure, NULL);
}

void ___tracy_emit_memory_discard_callstack(const char *pool, int32_t secure, int32_t depth) {
    (void)depth, (void)secure;
    lapse_tracy_free_all(pool);
}

void ___tracy_emit_memory_discard(const char *pool, int32_t secure) {
    ___tracy_emit_memory_discard_callstack(pool, secure, 0);
}
