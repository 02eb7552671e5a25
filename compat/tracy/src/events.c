/* Frames, plots, messages and memory. Tracy tells sets, plots and pools by the address of their
 * name; here it is by the text, which is what programs mean when a literal has two addresses. */
#include "layer.h"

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
static void tracy_message(int severity, uint32_t color, const char *text, size_t size,
                          int32_t depth, const void *from) {
    bool is_known = severity >= LAPSE_TRACE && severity <= LAPSE_FATAL;
    (lapse_message_with_stack)(is_known ? (lapse_severity)severity : LAPSE_INFO, color,
                               text ? text : "", tracy_text_size(text, size, LAPSE_MAX_TEXT),
                               tracy_depth(depth), from);
}

TRACY_TAKES_STACK void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth,
                                               size_t size, const char *text) {
    tracy_message(severity, (uint32_t)color, text, size, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth,
                                                const char *text) {
    tracy_message(severity, (uint32_t)color, text, LAPSE_TERMINATED, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color,
                                              int32_t depth) {
    tracy_message(LAPSE_INFO, color, text, size, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth) {
    tracy_message(LAPSE_INFO, color, text, LAPSE_TERMINATED, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_message(const char *text, size_t size, int32_t depth) {
    tracy_message(LAPSE_INFO, 0, text, size, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_messageL(const char *text, int32_t depth) {
    tracy_message(LAPSE_INFO, 0, text, LAPSE_TERMINATED, depth, LAPSE_CALLER);
}

void ___tracy_emit_message_appinfo(const char *text, size_t size) {
    lapse_about(text, tracy_text_size(text, size, LAPSE_MAX_NAME));
}

static lapse_id tracy_memory_pool(const char *pool) {
    return pool && lapse_is_recording() ? lapse_memory_pool_define(pool) : 0;
}

/* A named pool has no id while nothing is recorded, and must not then pass for the default one. */
static void tracy_record_alloc(const void *address, size_t size, const char *pool, int32_t depth,
                               const void *from) {
    lapse_id id = tracy_memory_pool(pool);
    if (id || !pool)
        (lapse_alloc_with_stack)(id, address, size, tracy_depth(depth), from);
}

static void tracy_record_free(const void *address, const char *pool, int32_t depth,
                              const void *from) {
    lapse_id id = tracy_memory_pool(pool);
    if (id || !pool)
        (lapse_free_with_stack)(id, address, tracy_depth(depth), from);
}

static void tracy_record_free_all(const char *pool, int32_t depth, const void *from) {
    lapse_id id = tracy_memory_pool(pool);
    if (id || !pool)
        (lapse_free_all_with_stack)(id, tracy_depth(depth), from);
}

TRACY_TAKES_STACK void lapse_tracy_alloc(uintptr_t address, size_t size, int32_t depth,
                                         const char *pool) {
    tracy_record_alloc((const void *)address, size, pool, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void lapse_tracy_free(uintptr_t address, int32_t depth, const char *pool) {
    tracy_record_free((const void *)address, pool, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void lapse_tracy_free_all(const char *pool, int32_t depth) {
    tracy_record_free_all(pool, depth, LAPSE_CALLER);
}

void ___tracy_emit_memory_alloc(const void *address, size_t size, int32_t secure) {
    (void)secure;
    tracy_record_alloc(address, size, NULL, 0, NULL);
}
void ___tracy_emit_memory_alloc_named(const void *address, size_t size, int32_t secure,
                                      const char *pool) {
    (void)secure;
    tracy_record_alloc(address, size, pool, 0, NULL);
}
TRACY_TAKES_STACK void ___tracy_emit_memory_alloc_callstack(const void *address, size_t size,
                                                            int32_t depth, int32_t secure) {
    (void)secure;
    tracy_record_alloc(address, size, NULL, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_memory_alloc_callstack_named(const void *address, size_t size,
                                                                  int32_t depth, int32_t secure,
                                                                  const char *pool) {
    (void)secure;
    tracy_record_alloc(address, size, pool, depth, LAPSE_CALLER);
}

void ___tracy_emit_memory_free(const void *address, int32_t secure) {
    (void)secure;
    tracy_record_free(address, NULL, 0, NULL);
}
void ___tracy_emit_memory_free_named(const void *address, int32_t secure, const char *pool) {
    (void)secure;
    tracy_record_free(address, pool, 0, NULL);
}
TRACY_TAKES_STACK void ___tracy_emit_memory_free_callstack(const void *address, int32_t depth,
                                                           int32_t secure) {
    (void)secure;
    tracy_record_free(address, NULL, depth, LAPSE_CALLER);
}
TRACY_TAKES_STACK void ___tracy_emit_memory_free_callstack_named(const void *address, int32_t depth,
                                                                 int32_t secure, const char *pool) {
    (void)secure;
    tracy_record_free(address, pool, depth, LAPSE_CALLER);
}

void ___tracy_emit_memory_discard(const char *pool, int32_t secure) {
    (void)secure;
    tracy_record_free_all(pool, 0, NULL);
}
TRACY_TAKES_STACK void ___tracy_emit_memory_discard_callstack(const char *pool, int32_t secure,
                                                              int32_t depth) {
    (void)secure;
    tracy_record_free_all(pool, depth, LAPSE_CALLER);
}
