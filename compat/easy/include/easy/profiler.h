// easy_profiler 2.1's interface, on the Lapse profiler. docs/migrating-from-easy-profiler.md lists
// the differences.
#ifndef LAPSE_EASY_PROFILER_H
#define LAPSE_EASY_PROFILER_H

#include "details/profiler_public_types.h"

#if defined(EASY_OPTION_PRETTY_PRINT_FUNCTIONS) && EASY_OPTION_PRETTY_PRINT_FUNCTIONS
#ifdef __GNUC__
#define EASY_FUNC_NAME __PRETTY_FUNCTION__
#else
#define EASY_FUNC_NAME __FUNCSIG__
#endif
#else
#define EASY_FUNC_NAME __func__
#endif

#ifdef USING_EASY_PROFILER

#include "details/lapse_enabled.h"

#define LAPSE_EASY_NAMESPACE enabled

// MSVC's older preprocessor passes __VA_ARGS__ on as one argument, unless it reads the call again.
#define LAPSE_EASY_AGAIN(call) call

// The added 0 is an argument of a type that is ignored: before C++20 there must be one after the
// name.
#define EASY_BLOCK(...) LAPSE_EASY_AGAIN(LAPSE_EASY_BLOCK(__VA_ARGS__, 0));
#define EASY_NONSCOPED_BLOCK(...) \
    LAPSE_EASY_AGAIN(LAPSE_EASY_CALL(beginNonScopedBlock, Block, __VA_ARGS__, 0));
#define EASY_EVENT(...) LAPSE_EASY_AGAIN(LAPSE_EASY_CALL(storeEvent, Event, __VA_ARGS__, 0));
#define EASY_FUNCTION(...)                                      \
    LAPSE_EASY_DESCRIBE_AS(Block, EASY_FUNC_NAME, __VA_ARGS__); \
    LAPSE_EASY_OPEN_SCOPED("", false);
#define EASY_END_BLOCK ::profiler::endBlock();
#define EASY_CONST_NAME(name) ::profiler::lapse_detail::const_name(name)

#define EASY_PROFILER_ENABLE ::profiler::setEnabled(true);
#define EASY_PROFILER_DISABLE ::profiler::setEnabled(false);

#define EASY_THREAD(name) ::profiler::registerThread(name);
#define EASY_THREAD_SCOPE(name)                      \
    ::profiler::ThreadGuard LAPSE_EASY_LOCAL(guard); \
    ::profiler::registerThreadScoped(name, LAPSE_EASY_LOCAL(guard));

#define EASY_SET_EVENT_TRACING_ENABLED(on) ::profiler::setEventTracingEnabled(on);
#define EASY_SET_LOW_PRIORITY_EVENT_TRACING(low) ::profiler::setLowPriorityEventTracing(low);
#define EASY_EVENT_TRACING_SET_LOG(path) ::profiler::setContextSwitchLogFilename(path);
#define EASY_EVENT_TRACING_LOG ::profiler::getContextSwitchLogFilename()

#else

#include "details/lapse_disabled.h"

#define LAPSE_EASY_NAMESPACE disabled

#define EASY_BLOCK(...)
#define EASY_NONSCOPED_BLOCK(...)
#define EASY_EVENT(...)
#define EASY_FUNCTION(...)
#define EASY_END_BLOCK
#define EASY_CONST_NAME(name)
#define EASY_PROFILER_ENABLE
#define EASY_PROFILER_DISABLE
#define EASY_THREAD(name)
#define EASY_THREAD_SCOPE(name)
#define EASY_SET_EVENT_TRACING_ENABLED(on)
#define EASY_SET_LOW_PRIORITY_EVENT_TRACING(low)
#define EASY_EVENT_TRACING_SET_LOG(path)
#define EASY_EVENT_TRACING_LOG ""

#endif

#define EASY_START_CAPTURE EASY_PROFILER_ENABLE
#define EASY_STOP_CAPTURE EASY_PROFILER_DISABLE
#define EASY_MAIN_THREAD EASY_THREAD("Main")

// The rest follows from the functions above, enabled or not.
namespace profiler {
inline namespace LAPSE_EASY_NAMESPACE {

inline void startCapture() {
    setEnabled(true);
}
inline void stopCapture() {
    setEnabled(false);
}
inline bool isCapturing() {
    return isEnabled();
}

inline timestamp_t currentTime() {
    return now();
}
inline timestamp_t toMicroseconds(timestamp_t ticks) {
    return toNanoseconds(ticks) / 1000;
}

inline uint8_t versionMajor() {
    return static_cast<uint8_t>(version() >> 24);
}
inline uint8_t versionMinor() {
    return static_cast<uint8_t>(version() >> 16);
}
inline uint16_t versionPatch() {
    return static_cast<uint16_t>(version());
}

#define LAPSE_EASY_FRAME_TIME(thread, is_main, name, figure)           \
    inline timestamp_t thread##_##name(Duration unit = MICROSECONDS) { \
        timestamp_t ticks = lapse_frame_ticks(is_main, figure);        \
        return unit == TICKS ? ticks : toMicroseconds(ticks);          \
    }                                                                  \
    namespace thread {                                                 \
    inline timestamp_t name(Duration unit = MICROSECONDS) {            \
        return thread##_##name(unit);                                  \
    }                                                                  \
    }

LAPSE_EASY_FRAME_TIME(this_thread, false, frameTime, 0)
LAPSE_EASY_FRAME_TIME(this_thread, false, frameTimeLocalMax, 1)
LAPSE_EASY_FRAME_TIME(this_thread, false, frameTimeLocalAvg, 2)
LAPSE_EASY_FRAME_TIME(main_thread, true, frameTime, 0)
LAPSE_EASY_FRAME_TIME(main_thread, true, frameTimeLocalMax, 1)
LAPSE_EASY_FRAME_TIME(main_thread, true, frameTimeLocalAvg, 2)

namespace this_thread {
inline const char *registrate(const char *name) {
    return registerThread(name);
}
inline const char *registrate(const char *name, ThreadGuard &guard) {
    return registerThreadScoped(name, guard);
}
inline bool isMain() {
    return isMainThread();
}
} // namespace this_thread

namespace main_thread {
inline bool isMain() {
    return isMainThread();
}
} // namespace main_thread

#if defined(USING_EASY_PROFILER) && defined(EASY_OPTION_START_LISTEN_ON_STARTUP) && \
    EASY_OPTION_START_LISTEN_ON_STARTUP
static const bool lapse_listens_from_the_start = (startListen(), true);
#endif

} // namespace LAPSE_EASY_NAMESPACE
} // namespace profiler

#endif
