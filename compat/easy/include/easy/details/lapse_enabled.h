// easy_profiler's classes and its functions that record, on Lapse.
#ifndef LAPSE_EASY_ENABLED_H
#define LAPSE_EASY_ENABLED_H

#ifndef LAPSE_ENABLE
#define LAPSE_ENABLE
#endif

#include "lapse_arguments.h"
#include "lapse_runtime.h"

namespace profiler {

// Its own namespace keeps these apart from the stubs in files that have DISABLE_EASY_PROFILER.
inline namespace enabled {

class BaseBlockDescriptor : public lapse_easy_descriptor {
public:
    block_id_t id() const { return lapse_easy_descriptor::id; }
    int32_t line() const { return lapse_easy_descriptor::line; }
    color_t color() const { return lapse_easy_descriptor::color; }
    block_type_t type() const { return static_cast<block_type_t>(lapse_easy_descriptor::type); }
    EasyBlockStatus status() const {
        return static_cast<EasyBlockStatus>(lapse_easy_descriptor::status);
    }
};

class Block {
public:
    Block(const BaseBlockDescriptor *descriptor, const char *runtime_name, bool is_scoped = true)
        : descriptor_(descriptor), name_(runtime_name), is_scoped_(is_scoped) {}
    Block(const Block &) = delete;
    Block &operator=(const Block &) = delete;
    ~Block() {
        if (is_open_)
            lapse_easy_end(&is_open_);
    }

    const char *name() const { return name_; }
    void lapse_begin_block(const char *name, bool rereads_name) {
        lapse_easy_begin(descriptor_, name, is_scoped_ ? &is_open_ : nullptr,
                         is_scoped_ && rereads_name);
    }

private:
    const BaseBlockDescriptor *descriptor_;
    const char *name_;
    bool is_scoped_;
    bool is_open_ = false;
};

class ThreadGuard {
public:
    ~ThreadGuard() {
        if (lapse_is_armed)
            lapse_easy_finish_thread();
    }
    bool lapse_is_armed = false;
};

inline const BaseBlockDescriptor *registerDescription(EasyBlockStatus status, const char *unique_id,
                                                      const char *name, const char *file, int line,
                                                      block_type_t type, color_t color,
                                                      bool = false, const char *function = "") {
    return static_cast<const BaseBlockDescriptor *>(lapse_easy_describe(
        status, unique_id, name, function, file, line, static_cast<uint8_t>(type), color));
}

inline void beginBlock(Block &block) {
    block.lapse_begin_block(block.name(), true);
}
inline void beginNonScopedBlock(const BaseBlockDescriptor *descriptor, const char *name = "") {
    lapse_easy_begin(descriptor, name, nullptr, false);
}
inline void endBlock() {
    lapse_easy_end(nullptr);
}
inline void storeEvent(const BaseBlockDescriptor *descriptor, const char *name = "") {
    lapse_easy_event(descriptor, name);
}
inline void storeBlock(const BaseBlockDescriptor *descriptor, const char *name, timestamp_t begin,
                       timestamp_t end) {
    lapse_easy_block_at(descriptor, name, static_cast<int64_t>(begin), static_cast<int64_t>(end));
}

// The two enums have the same values.
inline void storeValue(const BaseBlockDescriptor *descriptor, DataType type, const void *data,
                       size_t bytes, bool is_array, ValueId series) {
    lapse_easy_value(descriptor, static_cast<lapse_value_type>(type), data, bytes, is_array,
                     series.id());
}

inline void setEnabled(bool on) {
    lapse_easy_set_enabled(on);
}
inline bool isEnabled() {
    return !lapse_is_suspended();
}
inline uint32_t dumpBlocksToFile(const char *path) {
    return lapse_easy_dump(path);
}

inline void startListen(uint16_t port = DEFAULT_PORT) {
    lapse_easy_listen(port);
}
inline void stopListen() {
    lapse_stop_listening();
}
inline bool isListening() {
    return lapse_is_listening() != 0;
}

// A tick is a nanosecond.
inline timestamp_t now() {
    return static_cast<timestamp_t>(lapse_now());
}
inline timestamp_t toNanoseconds(timestamp_t ticks) {
    return ticks;
}

inline const char *registerThread(const char *name) {
    return lapse_easy_name_thread(name);
}
inline const char *registerThreadScoped(const char *name, ThreadGuard &guard) {
    guard.lapse_is_armed = true;
    return registerThread(name);
}
inline bool isMainThread() {
    return lapse_easy_is_main_thread();
}

inline uint32_t version() {
    return EASY_PROFILER_VERSION_MAJOR << 24 | EASY_PROFILER_VERSION_MINOR << 16 |
           EASY_PROFILER_VERSION_PATCH;
}
inline const char *versionName() {
    return "v2.1.0";
}

inline timestamp_t lapse_frame_ticks(bool of_main_thread, int figure) {
    return static_cast<timestamp_t>(
        lapse_easy_frame_ns(of_main_thread, static_cast<lapse_easy_frame_figure>(figure)));
}

} // namespace enabled

namespace lapse_detail {

// For the getters. The priority means nothing to Lapse.
struct switch_settings {
    bool is_enabled = false;
    bool has_low_priority = false;
    std::string log = "/tmp/cs_profiling_info.log";
};

inline switch_settings &switches() {
    static switch_settings settings;
    return settings;
}

inline const BaseBlockDescriptor *describe(BlockType type, const char *unique_id,
                                           const char *function, const char *file, int line,
                                           const char *name, options given) {
    return registerDescription(given.status, unique_id, name, file, line, type, given.color, true,
                               function);
}

} // namespace lapse_detail

inline namespace enabled {

inline void setEventTracingEnabled(bool on) {
    lapse_detail::switches().is_enabled = on;
    lapse_easy_set_event_tracing(on, nullptr);
}
inline bool isEventTracingEnabled() {
    return lapse_detail::switches().is_enabled;
}
inline void setLowPriorityEventTracing(bool low) {
    lapse_detail::switches().has_low_priority = low;
}
inline bool isLowPriorityEventTracing() {
    return lapse_detail::switches().has_low_priority;
}
inline void setContextSwitchLogFilename(const char *path) {
    lapse_detail::switches().log = lapse_detail::text_of(path);
    lapse_easy_set_event_tracing(isEventTracingEnabled(), lapse_detail::switches().log.c_str());
}
inline const char *getContextSwitchLogFilename() {
    return lapse_detail::switches().log.c_str();
}

} // namespace enabled
} // namespace profiler

#define LAPSE_EASY_QUOTE(text) #text
#define LAPSE_EASY_TEXT_OF(number) LAPSE_EASY_QUOTE(number)
#define LAPSE_EASY_HERE __FILE__ ":" LAPSE_EASY_TEXT_OF(__LINE__)
#define LAPSE_EASY_LOCAL(name) LAPSE_DETAIL_JOIN(lapse_easy_##name##_, __LINE__)

#define LAPSE_EASY_IS_STATIC(name) ::profiler::lapse_detail::is_static<decltype(name)>::value
#define LAPSE_EASY_IS_READ_AT_END(name) \
    (::profiler::lapse_detail::is_read_at_end<decltype(name), decltype((name))>::value)
#define LAPSE_EASY_RUNTIME_NAME(name) \
    (LAPSE_EASY_IS_STATIC(name) ? "" : ::profiler::lapse_detail::text_of(name))

#define LAPSE_EASY_DESCRIBE_AS(type, static_name, ...)                                             \
    static const ::profiler::BaseBlockDescriptor *const LAPSE_EASY_LOCAL(descriptor) =             \
        ::profiler::lapse_detail::describe(::profiler::BlockType::type, LAPSE_EASY_HERE, __func__, \
                                           __FILE__, LAPSE_DETAIL_LINE, static_name,               \
                                           ::profiler::lapse_detail::options_of(__VA_ARGS__))

// A run-time name is not evaluated here, so that each use evaluates it once.
#define LAPSE_EASY_DESCRIBE(type, name, ...)                                                    \
    LAPSE_EASY_DESCRIBE_AS(type,                                                                \
                           LAPSE_EASY_IS_STATIC(name) ? ::profiler::lapse_detail::text_of(name) \
                                                      : LAPSE_EASY_HERE,                        \
                           __VA_ARGS__)

#define LAPSE_EASY_OPEN_SCOPED(runtime_name, rereads_name)                       \
    ::profiler::Block LAPSE_EASY_LOCAL(block)(LAPSE_EASY_LOCAL(descriptor), ""); \
    LAPSE_EASY_LOCAL(block).lapse_begin_block(runtime_name, rereads_name)

#define LAPSE_EASY_BLOCK(name, ...)                \
    LAPSE_EASY_DESCRIBE(Block, name, __VA_ARGS__); \
    LAPSE_EASY_OPEN_SCOPED(LAPSE_EASY_RUNTIME_NAME(name), LAPSE_EASY_IS_READ_AT_END(name))

#define LAPSE_EASY_CALL(function, type, name, ...) \
    LAPSE_EASY_DESCRIBE(type, name, __VA_ARGS__);  \
    ::profiler::function(LAPSE_EASY_LOCAL(descriptor), LAPSE_EASY_RUNTIME_NAME(name))

#endif
