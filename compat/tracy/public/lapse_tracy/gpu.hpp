// What Tracy's headers for the graphics APIs that Lapse records share. A GPU zone has no call
// stack, so a depth is not used.
#ifndef LAPSE_TRACY_GPU_HPP
#define LAPSE_TRACY_GPU_HPP

#include "../tracy/Tracy.hpp"

#ifdef TRACY_ENABLE

#include "../lapse/gpu.h"

#include <string.h>
#include <string>

namespace tracy {
namespace detail {

// The site of a GPU zone, or null if it is not to be recorded.
struct GpuSite {
    lapse_site *site;
};

inline GpuSite GpuSiteOf(const SourceLocationData *location, bool active) {
    return GpuSite{active && lapse_is_recording() ? SiteAt(location) : nullptr};
}

inline GpuSite GpuSiteOf(uint32_t line, const char *file, size_t file_size, const char *function,
                         size_t function_size, const char *name, size_t name_size, bool active) {
    if (!active || !lapse_is_recording())
        return GpuSite{nullptr};
    return GpuSite{reinterpret_cast<lapse_site *>(static_cast<uintptr_t>(___tracy_alloc_srcloc_name(
        line, file, file_size, function, function_size, name, name_size, 0)))};
}

class GpuQueue {
public:
    GpuQueue() = default;
    GpuQueue(const GpuQueue &) = delete;
    GpuQueue &operator=(const GpuQueue &) = delete;

    void Name(const char *name, uint16_t size) {
        lapse_gpu_queue_name(m_queue, std::string(name, strnlen(name, size)).c_str());
    }

protected:
    lapse_id m_queue = 0;
};

} // namespace detail
} // namespace tracy

// The constructors that programs call themselves, which lead to the one for a GpuSite. The
// parameters and arguments for a context and for a command buffer come in parentheses.
#define LAPSE_TRACY_OPENED(...) __VA_ARGS__
#define LAPSE_TRACY_GPU_CONSTRUCTORS(Scope, context, commands, arguments)                          \
    Scope(LAPSE_TRACY_OPENED context const SourceLocationData *location,                           \
          LAPSE_TRACY_OPENED commands bool active)                                                 \
        : Scope(detail::GpuSiteOf(location, active), LAPSE_TRACY_OPENED arguments) {}              \
    Scope(LAPSE_TRACY_OPENED context const SourceLocationData *location,                           \
          LAPSE_TRACY_OPENED commands int32_t, bool active)                                        \
        : Scope(detail::GpuSiteOf(location, active), LAPSE_TRACY_OPENED arguments) {}              \
    Scope(LAPSE_TRACY_OPENED context uint32_t line, const char *file, size_t file_size,            \
          const char *function, size_t function_size, const char *name, size_t name_size,          \
          LAPSE_TRACY_OPENED commands bool active)                                                 \
        : Scope(detail::GpuSiteOf(line, file, file_size, function, function_size, name, name_size, \
                                  active),                                                         \
                LAPSE_TRACY_OPENED arguments) {}                                                   \
    Scope(LAPSE_TRACY_OPENED context uint32_t line, const char *file, size_t file_size,            \
          const char *function, size_t function_size, const char *name, size_t name_size,          \
          LAPSE_TRACY_OPENED commands int32_t, bool active)                                        \
        : Scope(detail::GpuSiteOf(line, file, file_size, function, function_size, name, name_size, \
                                  active),                                                         \
                LAPSE_TRACY_OPENED arguments) {}                                                   \
    Scope(const Scope &) = delete;                                                                 \
    Scope &operator=(const Scope &) = delete

// Tracy's own macros end in a semicolon, which programs may therefore leave out.
#define LAPSE_TRACY_GPU_SCOPE(Scope, var, name, color, depth, active, ...)                         \
    LAPSE_TRACY_SITE(var, name, TracyFunction, color);                                             \
    ::tracy::Scope var(                                                                            \
        ::tracy::detail::GpuSite{((void)(depth), (active)) ? &LAPSE_TRACY_SITE_OF(var) : nullptr}, \
        __VA_ARGS__);
#define LAPSE_TRACY_GPU_TRANSIENT(Scope, var, name, depth, active, ...)                         \
    ::tracy::Scope var(::tracy::detail::GpuSiteOf(TracyLine, TracyFile, LAPSE_TERMINATED,       \
                                                  TracyFunction, LAPSE_TERMINATED, name,        \
                                                  LAPSE_TERMINATED, ((void)(depth), (active))), \
                       __VA_ARGS__);
#define LAPSE_TRACY_GPU_UNNAMED SuppressVarShadowWarning
#define LAPSE_TRACY_GPU_DO(...) __VA_ARGS__;
#define LAPSE_TRACY_GPU_NEW(...) __VA_ARGS__;

#else

#define LAPSE_TRACY_GPU_SCOPE(...)
#define LAPSE_TRACY_GPU_TRANSIENT(...)
#define LAPSE_TRACY_GPU_UNNAMED(zone)
#define LAPSE_TRACY_GPU_DO(...)
#define LAPSE_TRACY_GPU_NEW(...) nullptr

#endif

#endif
