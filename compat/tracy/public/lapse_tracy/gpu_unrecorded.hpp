// What Tracy's headers for CUDA, Metal and WebGPU share. Their contexts and zones only leave a
// warning in the trace. They never call the graphics API, and need none of its headers.
#ifndef LAPSE_TRACY_GPU_UNRECORDED_HPP
#define LAPSE_TRACY_GPU_UNRECORDED_HPP

#include "../tracy/Tracy.hpp"

#ifdef TRACY_ENABLE

namespace tracy {
namespace detail {

// Arguments are evaluated, as in Tracy, so that their variables do not count as unused.
template <typename... Arguments>
void IgnoreGpuCall(const Arguments &...) {}

class GpuContext {
public:
    void Name(const char *, uint16_t) {}
    template <typename... Arguments>
    void Collect(const Arguments &...) {}
    uint8_t GetId() const { return 0; }
};

// All contexts of one API are one object, so a program that never destroys them leaks nothing.
template <typename Context, typename... Arguments>
Context *CreateGpuContext(const Arguments &...) {
    static Context context;
    lapse_tracy_warn_of_gpu();
    return &context;
}

class GpuZone {
public:
    template <typename... Arguments>
    explicit GpuZone(const Arguments &...) {
        lapse_tracy_warn_of_gpu();
    }
    GpuZone(const GpuZone &) = delete;
    GpuZone &operator=(const GpuZone &) = delete;
};

} // namespace detail
} // namespace tracy

#define LAPSE_TRACY_GPU_CREATE(Context, ...) \
    ::tracy::detail::CreateGpuContext<::tracy::Context>(__VA_ARGS__)
#define LAPSE_TRACY_GPU_CALL(...) ::tracy::detail::IgnoreGpuCall(__VA_ARGS__);
#define LAPSE_TRACY_GPU_DECLARE(var, ...) ::tracy::detail::GpuZone var(__VA_ARGS__)
#define LAPSE_TRACY_GPU_NAMED_ZONE(...) LAPSE_TRACY_AGAIN(LAPSE_TRACY_GPU_DECLARE(__VA_ARGS__));
#define LAPSE_TRACY_GPU_ZONE(...) \
    SuppressVarShadowWarning(::tracy::detail::GpuZone ___tracy_gpu_zone(__VA_ARGS__))

#else

namespace tracy {
namespace detail {
class GpuContext {};
class GpuZone {};
} // namespace detail
} // namespace tracy

#define LAPSE_TRACY_GPU_CREATE(...) nullptr
#define LAPSE_TRACY_GPU_CALL(...)
#define LAPSE_TRACY_GPU_NAMED_ZONE(...)
#define LAPSE_TRACY_GPU_ZONE(...)

#endif

#endif
