// easy_profiler's classes and functions as stubs, which need no library.
#ifndef LAPSE_EASY_DISABLED_H
#define LAPSE_EASY_DISABLED_H

#include "profiler_public_types.h"

namespace profiler {
inline namespace disabled {

class BaseBlockDescriptor {
public:
    block_id_t id() const { return 0; }
    int32_t line() const { return 0; }
    color_t color() const { return 0; }
    block_type_t type() const { return BlockType::Event; }
    EasyBlockStatus status() const { return OFF; }
};

class Block {
public:
    Block(const BaseBlockDescriptor *, const char *, bool = true) {}
    const char *name() const { return ""; }
};

class ThreadGuard {};

inline const BaseBlockDescriptor *registerDescription(EasyBlockStatus, const char *, const char *,
                                                      const char *, int, block_type_t, color_t,
                                                      bool = false) {
    static const BaseBlockDescriptor none{};
    return &none;
}

inline void beginBlock(Block &) {}
inline void beginNonScopedBlock(const BaseBlockDescriptor *, const char * = "") {}
inline void endBlock() {}
inline void storeEvent(const BaseBlockDescriptor *, const char * = "") {}
inline void storeBlock(const BaseBlockDescriptor *, const char *, timestamp_t, timestamp_t) {}
inline void storeValue(const BaseBlockDescriptor *, DataType, const void *, size_t, bool, ValueId) {
}

inline void setEnabled(bool) {}
inline bool isEnabled() {
    return false;
}
inline uint32_t dumpBlocksToFile(const char *) {
    return 0;
}

inline void startListen(uint16_t = DEFAULT_PORT) {}
inline void stopListen() {}
inline bool isListening() {
    return false;
}

inline timestamp_t now() {
    return 0;
}
inline timestamp_t toNanoseconds(timestamp_t) {
    return 0;
}

inline const char *registerThread(const char *) {
    return "";
}
inline const char *registerThreadScoped(const char *, ThreadGuard &) {
    return "";
}
inline bool isMainThread() {
    return false;
}

inline uint32_t version() {
    return 0;
}
inline const char *versionName() {
    return "";
}

inline timestamp_t lapse_frame_ticks(bool, int) {
    return 0;
}

inline void setEventTracingEnabled(bool) {}
inline bool isEventTracingEnabled() {
    return false;
}
inline void setLowPriorityEventTracing(bool) {}
inline bool isLowPriorityEventTracing() {
    return false;
}
inline void setContextSwitchLogFilename(const char *) {}
inline const char *getContextSwitchLogFilename() {
    return "";
}

} // namespace disabled
} // namespace profiler

#endif
