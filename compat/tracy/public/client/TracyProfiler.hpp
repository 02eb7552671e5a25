// The names of Tracy's profiler that programs use directly. Where versions differ in a signature,
// each is an overload. Tracy's queue is not here.
#ifndef LAPSE_TRACY_PROFILER_HPP
#define LAPSE_TRACY_PROFILER_HPP

#include "../common/TracyAlloc.hpp"
#include "../common/TracySystem.hpp"

#include <stddef.h>
#include <stdint.h>

enum TracyParamType {
    TracyParamTypeInt,
    TracyParamTypeBool,
    TracyParamTypeTrigger
};

namespace tracy {

enum class PlotFormatType : uint8_t {
    Number,
    Memory,
    Percentage
};

enum class MessageSeverity : uint8_t {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Fatal
};

enum class MessageSourceType : uint8_t {
    User,
    Tracy
};

struct SourceLocationData {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

} // namespace tracy

#ifdef TRACY_ENABLE

#include "../lapse_tracy/abi.h"

// Programs get these through Tracy's headers, and not all include them themselves.
#include <assert.h>
#include <atomic>
#include <chrono>
#include <limits>
#include <mutex>
#include <thread>

namespace tracy {

typedef void (*ParameterCallback)(void *data, uint32_t index, int32_t value);
typedef char *(*SourceContentsCallback)(void *data, const char *file, size_t &size);

namespace detail {

tracy_force_inline lapse_site *SiteAt(const SourceLocationData *location) {
    return lapse_tracy_site_at(location, location->name, location->function, location->file,
                               location->line, location->color);
}

} // namespace detail

class Profiler {
public:
    bool IsConnected() const { return ___tracy_connected() != 0; }
    uint64_t ConnectionId() const { return lapse_tracy_connection_id(); }
    void SetProgramName(const char *name) { lapse_tracy_name_program(name); }
    void RequestShutdown() { lapse_tracy_request_shutdown(); }
    bool HasShutdownFinished() const { return lapse_tracy_has_shut_down() != 0; }

    // A tick is a nanosecond.
    static int64_t GetTime() { return lapse_now(); }

    static void SendFrameMark(const char *set) { ___tracy_emit_frame_mark(set); }
    static void SendFrameImage(const void *image, uint16_t width, uint16_t height, uint8_t offset,
                               bool flip) {
        ___tracy_emit_frame_image(image, width, height, offset, flip);
    }

    static void PlotData(const char *plot, int64_t value) { ___tracy_emit_plot_int(plot, value); }
    static void PlotData(const char *plot, float value) { ___tracy_emit_plot_float(plot, value); }
    static void PlotData(const char *plot, double value) { ___tracy_emit_plot(plot, value); }
    static void ConfigurePlot(const char *plot, PlotFormatType format, bool step, bool fill,
                              uint32_t color) {
        ___tracy_emit_plot_config(plot, static_cast<int32_t>(format), step, fill, color);
    }

    static tracy_force_inline void Message(const char *text, size_t size, int32_t depth) {
        LAPSE_TRACY_MESSAGE(text, size, 0, depth);
    }
    static tracy_force_inline void Message(const char *text, int32_t depth) {
        LAPSE_TRACY_MESSAGE(text, LAPSE_TERMINATED, 0, depth);
    }
    static tracy_force_inline void MessageColor(const char *text, size_t size, uint32_t color,
                                                int32_t depth) {
        LAPSE_TRACY_MESSAGE(text, size, color, depth);
    }
    static tracy_force_inline void MessageColor(const char *text, uint32_t color, int32_t depth) {
        LAPSE_TRACY_MESSAGE(text, LAPSE_TERMINATED, color, depth);
    }
    static tracy_force_inline void LogString(MessageSourceType, MessageSeverity severity,
                                             uint32_t color, int32_t depth, size_t size,
                                             const char *text) {
        LAPSE_DETAIL_IN_FRAME(___tracy_emit_logString(static_cast<int8_t>(severity),
                                                      static_cast<int32_t>(color),
                                                      lapse_tracy_depth(depth), size, text));
    }
    static tracy_force_inline void LogString(MessageSourceType source, MessageSeverity severity,
                                             uint32_t color, int32_t depth, const char *text) {
        LogString(source, severity, color, depth, LAPSE_TERMINATED, text);
    }
    static void MessageAppInfo(const char *text, size_t size) {
        ___tracy_emit_message_appinfo(text, size);
    }

    // In these the bool is `secure`.
    static void MemAllocNamed(const void *address, size_t size, const char *pool) {
        LAPSE_TRACY_ALLOC(address, size, 0, pool);
    }
    static void MemAllocNamed(const void *address, size_t size, bool, const char *pool) {
        MemAllocNamed(address, size, pool);
    }
    static void MemAlloc(const void *address, size_t size, bool = false) {
        MemAllocNamed(address, size, nullptr);
    }
    static tracy_force_inline void MemAllocCallstack(const void *address, size_t size,
                                                     int32_t depth, bool = false) {
        LAPSE_TRACY_ALLOC(address, size, depth, nullptr);
    }
    static tracy_force_inline void MemAllocCallstackNamed(const void *address, size_t size,
                                                          int32_t depth, const char *pool) {
        LAPSE_TRACY_ALLOC(address, size, depth, pool);
    }
    static tracy_force_inline void MemAllocCallstackNamed(const void *address, size_t size,
                                                          int32_t depth, bool, const char *pool) {
        LAPSE_TRACY_ALLOC(address, size, depth, pool);
    }
    static void MemFreeNamed(const void *address, const char *pool) {
        LAPSE_TRACY_FREE(address, 0, pool);
    }
    static void MemFreeNamed(const void *address, bool, const char *pool) {
        MemFreeNamed(address, pool);
    }
    static void MemFree(const void *address, bool = false) { MemFreeNamed(address, nullptr); }
    static tracy_force_inline void MemFreeCallstack(const void *address, int32_t depth,
                                                    bool = false) {
        LAPSE_TRACY_FREE(address, depth, nullptr);
    }
    static tracy_force_inline void MemFreeCallstackNamed(const void *address, int32_t depth,
                                                         const char *pool) {
        LAPSE_TRACY_FREE(address, depth, pool);
    }
    static tracy_force_inline void MemFreeCallstackNamed(const void *address, int32_t depth, bool,
                                                         const char *pool) {
        LAPSE_TRACY_FREE(address, depth, pool);
    }
    static void MemDiscard(const char *pool, bool = false) { LAPSE_TRACY_FREE_ALL(pool, 0); }
    static tracy_force_inline void MemDiscardCallstack(const char *pool, int32_t depth) {
        LAPSE_TRACY_FREE_ALL(pool, depth);
    }
    static tracy_force_inline void MemDiscardCallstack(const char *pool, bool, int32_t depth) {
        LAPSE_TRACY_FREE_ALL(pool, depth);
    }

    static void ParameterRegister(ParameterCallback callback, void *data) {
        lapse_tracy_parameter_register(callback, data);
    }
    // `type` is a TracyParamType, or a bool that says whether the parameter is one.
    static void ParameterSetup(uint32_t index, const char *name, int32_t type, int32_t value) {
        lapse_tracy_parameter_setup(index, name, type, value);
    }
    // The viewer reads sources from the disk or the trace, so the callback is never called.
    static void SourceCallbackRegister(SourceContentsCallback, void *) {}

    static void EnterFiber(const char *fiber, int32_t group = 0) {
        lapse_fiber_enter(lapse_fiber_define(fiber, group));
    }
    static void LeaveFiber() { lapse_fiber_leave(); }
};

inline Profiler &GetProfiler() {
    static Profiler stateless;
    return stateless;
}

inline void StartupProfiler() {
    ___tracy_startup_profiler();
}
inline void ShutdownProfiler() {
    ___tracy_shutdown_profiler();
}
inline bool IsProfilerStarted() {
    return ___tracy_profiler_started() != 0;
}
inline bool ProfilerAvailable() {
    return IsProfilerStarted();
}
inline bool BeginSamplingProfiling() {
    return ___tracy_begin_sampling_profiling() != 0;
}
inline void EndSamplingProfiling() {
    ___tracy_end_sampling_profiling();
}

} // namespace tracy

#endif

#endif
