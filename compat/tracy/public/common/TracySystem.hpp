// Threads' names and ids, which work without TRACY_ENABLE too.
#ifndef LAPSE_TRACY_SYSTEM_HPP
#define LAPSE_TRACY_SYSTEM_HPP

#include "../lapse_tracy/os.h"
#include "TracyApi.h"

#ifdef TRACY_ENABLE
#include "../lapse_tracy/library.h"
#endif

namespace tracy {

// Without TRACY_ENABLE these have other bodies, so they must have other symbols.
#ifdef TRACY_ENABLE
inline namespace enabled {

inline void SetThreadNameWithHint(const char *name, int32_t group) {
    lapse_tracy_name_thread(name, group);
}

inline const char *GetThreadName(uint32_t thread) {
    return lapse_tracy_thread_name(thread);
}

#else
inline namespace disabled {

inline void SetThreadNameWithHint(const char *name, int32_t) {
    lapse_tracy_os_name_thread(name);
}

inline const char *GetThreadName(uint32_t thread) {
    static thread_local char name[32];
    lapse_tracy_os_thread_name(thread, name, sizeof name);
    return name;
}

#endif

inline void SetThreadName(const char *name) {
    SetThreadNameWithHint(name, 0);
}

inline uint32_t GetThreadHandle() {
    return lapse_tracy_os_thread_id();
}

} // namespace enabled or disabled
} // namespace tracy

#endif
