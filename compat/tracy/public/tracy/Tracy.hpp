// Tracy's C++ interface, in versions 0.11 to 0.14, on Lapse. See docs/migrating-from-tracy.md.
//
// A zone macro owns a writable site and takes Lapse's inline path.
#ifndef LAPSE_TRACY_TRACY_HPP
#define LAPSE_TRACY_TRACY_HPP

#include "../common/TracyColor.hpp"
#include "../common/TracySystem.hpp"

namespace tracy {
namespace detail {

// What TracySuspend and TracyResume give, so that parentheses after them do no harm.
struct Done {
    void operator()() const {}
};

inline Done Nothing() {
    return Done();
}

} // namespace detail
} // namespace tracy

#ifndef TRACY_ENABLE
#include "../lapse_tracy/disabled.hpp"
#else

#include "../client/TracyLock.hpp"
#include "../client/TracyProfiler.hpp"
#include "../client/TracyScoped.hpp"

// Zones

#define LAPSE_TRACY_ZONE(var, name, color, active, begin) \
    LAPSE_TRACY_SITE(var, name, TracyFunction, color);    \
    ::tracy::ScopedZone var(::tracy::detail::Begun{(active) ? begin : 0u})

#define ZoneNamedNC(var, name, color, active) \
    ZoneNamedNCS(var, name, color, TRACY_CALLSTACK, active)
#define ZoneNamedN(var, name, active) ZoneNamedNC(var, name, 0, active)
#define ZoneNamedC(var, color, active) ZoneNamedNC(var, nullptr, color, active)
#define ZoneNamed(var, active) ZoneNamedNC(var, nullptr, 0, active)
#define ZoneNamedNCS(var, name, color, depth, active) \
    LAPSE_TRACY_ZONE(var, name, color, active, LAPSE_TRACY_BEGIN(&LAPSE_TRACY_SITE_OF(var), depth))
#define ZoneNamedNS(var, name, depth, active) ZoneNamedNCS(var, name, 0, depth, active)
#define ZoneNamedCS(var, color, depth, active) ZoneNamedNCS(var, nullptr, color, depth, active)
#define ZoneNamedS(var, depth, active) ZoneNamedNCS(var, nullptr, 0, depth, active)

// Nested zones all have one name. gcc files that under any of three warnings.
#if defined(TRACY_ALLOW_SHADOW_WARNING)
#define SuppressVarShadowWarning(zone) zone;
#elif defined(__clang__)
#define SuppressVarShadowWarning(zone)                                                      \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wshadow\"") zone; \
    _Pragma("clang diagnostic pop")
#elif !defined(__GNUC__)
#define SuppressVarShadowWarning(zone)                              \
    __pragma(warning(push)) __pragma(warning(disable : 4456)) zone; \
    __pragma(warning(pop))
#else
#define SuppressVarShadowWarning(zone)                                            \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
        _Pragma("GCC diagnostic ignored \"-Wshadow=local\"")                      \
            _Pragma("GCC diagnostic ignored \"-Wshadow=compatible-local\"") zone; \
    _Pragma("GCC diagnostic pop")
#endif

#define ZoneScopedNC(name, color) \
    SuppressVarShadowWarning(ZoneNamedNC(___tracy_scoped_zone, name, color, true))
#define ZoneScopedN(name) ZoneScopedNC(name, 0)
#define ZoneScopedC(color) ZoneScopedNC(nullptr, color)
#define ZoneScoped ZoneScopedNC(nullptr, 0)
#define ZoneScopedNCS(name, color, depth) \
    SuppressVarShadowWarning(ZoneNamedNCS(___tracy_scoped_zone, name, color, depth, true))
#define ZoneScopedNS(name, depth) ZoneScopedNCS(name, 0, depth)
#define ZoneScopedCS(color, depth) ZoneScopedNCS(nullptr, color, depth)
#define ZoneScopedS(depth) ZoneScopedNCS(nullptr, 0, depth)

#define LAPSE_TRACY_TRANSIENT(var, name, color, depth, active)                        \
    ::tracy::ScopedZone var(::tracy::detail::Begun{LAPSE_TRACY_BEGIN_AT(              \
        static_cast<uint32_t>(TracyLine), TracyFile, LAPSE_TERMINATED, TracyFunction, \
        LAPSE_TERMINATED, name, LAPSE_TERMINATED, static_cast<uint32_t>(color), depth, active)})

#define ZoneTransient(var, active) LAPSE_TRACY_TRANSIENT(var, nullptr, 0, TRACY_CALLSTACK, active)
#define ZoneTransientN(var, name, active) \
    LAPSE_TRACY_TRANSIENT(var, name, 0, TRACY_CALLSTACK, active)
#define ZoneTransientNC(var, name, color, active) \
    LAPSE_TRACY_TRANSIENT(var, name, color, TRACY_CALLSTACK, active)
#define ZoneTransientS(var, depth, active) LAPSE_TRACY_TRANSIENT(var, nullptr, 0, depth, active)
#define ZoneTransientNS(var, name, depth, active) LAPSE_TRACY_TRANSIENT(var, name, 0, depth, active)

#define ZoneTextV(var, text, size) (var).Text(text, size)
#define ZoneTextVF(var, ...) (var).TextFmt(__VA_ARGS__)
#define ZoneNameV(var, name, size) (var).Name(name, size)
#define ZoneNameVF(var, ...) (var).NameFmt(__VA_ARGS__)
#define ZoneColorV(var, color) (var).Color(color)
#define ZoneValueV(var, value) (var).Value(value)
#define ZoneIsActiveV(var) (var).IsActive()
#define ZoneText(text, size) ___tracy_scoped_zone.Text(text, size)
#define ZoneTextF(...) ___tracy_scoped_zone.TextFmt(__VA_ARGS__)
#define ZoneName(name, size) ___tracy_scoped_zone.Name(name, size)
#define ZoneNameF(...) ___tracy_scoped_zone.NameFmt(__VA_ARGS__)
#define ZoneColor(color) ___tracy_scoped_zone.Color(color)
#define ZoneValue(value) ___tracy_scoped_zone.Value(value)
#define ZoneIsActive ___tracy_scoped_zone.IsActive()

#define TracySectionEnter(...) lapse_tracy_section_enter(0, __VA_ARGS__)
#define TracySectionEnterCategory(category, ...) lapse_tracy_section_enter(category, __VA_ARGS__)
#define TracySectionLeave(id) lapse_tracy_section_leave(id)
#define TracySectionSetup(category, ...) lapse_tracy_section_setup(category, __VA_ARGS__)

// Frames, plots and messages

#define FrameMark ::tracy::Profiler::SendFrameMark(nullptr)
#define FrameMarkNamed(name) ::tracy::Profiler::SendFrameMark(name)
#define FrameMarkStart(name) ___tracy_emit_frame_mark_start(name)
#define FrameMarkEnd(name) ___tracy_emit_frame_mark_end(name)
#define FrameImage(image, width, height, offset, flip) \
    ::tracy::Profiler::SendFrameImage(image, width, height, offset, flip)

#define TracyPlot(name, value) ::tracy::Profiler::PlotData(name, value)
#define TracyPlotConfig(name, format, step, fill, color) \
    ::tracy::Profiler::ConfigurePlot(name, format, step, fill, color)

#define TracyMessageS(text, size, depth) LAPSE_TRACY_MESSAGE(text, size, 0, depth)
#define TracyMessageLS(text, depth) LAPSE_TRACY_MESSAGE(text, LAPSE_TERMINATED, 0, depth)
#define TracyMessageCS(text, size, color, depth) LAPSE_TRACY_MESSAGE(text, size, color, depth)
#define TracyMessageLCS(text, color, depth) \
    LAPSE_TRACY_MESSAGE(text, LAPSE_TERMINATED, color, depth)
#define TracyMessage(text, size) TracyMessageS(text, size, TRACY_CALLSTACK)
#define TracyMessageL(text) TracyMessageLS(text, TRACY_CALLSTACK)
#define TracyMessageC(text, size, color) TracyMessageCS(text, size, color, TRACY_CALLSTACK)
#define TracyMessageLC(text, color) TracyMessageLCS(text, color, TRACY_CALLSTACK)
#define TracyLogString(severity, color, depth, ...)                                        \
    ::tracy::Profiler::LogString(::tracy::MessageSourceType::User, severity, color, depth, \
                                 __VA_ARGS__)
#define TracyAppInfo(text, size) ::tracy::Profiler::MessageAppInfo(text, size)

// Locks

#define LAPSE_TRACY_LOCATION(label)                                        \
    []() -> const ::tracy::SourceLocationData * {                          \
        static constexpr ::tracy::SourceLocationData lapse_tracy_declared{ \
            nullptr, label, TracyFile, TracyLine, 0};                      \
        return &lapse_tracy_declared;                                      \
    }()

#define LockableBase(type) ::tracy::Lockable<type>
#define SharedLockableBase(type) ::tracy::SharedLockable<type>
#define TracyLockableN(type, var, label) \
    LockableBase(type) var {             \
        LAPSE_TRACY_LOCATION(label)      \
    }
#define TracySharedLockableN(type, var, label) \
    SharedLockableBase(type) var {             \
        LAPSE_TRACY_LOCATION(label)            \
    }
#define TracyLockable(type, var) TracyLockableN(type, var, #type " " #var)
#define TracySharedLockable(type, var) TracySharedLockableN(type, var, #type " " #var)
#define LockableName(lock, name, size) (lock).CustomName(name, size)
#define LockMark(lock)                                                                          \
    do {                                                                                        \
        static constexpr ::tracy::SourceLocationData lapse_tracy_here{nullptr, TracyFunction,   \
                                                                      TracyFile, TracyLine, 0}; \
        (lock).Mark(&lapse_tracy_here);                                                         \
    } while (false)

// Memory

#define TracyAllocNS(address, size, depth, pool) LAPSE_TRACY_ALLOC(address, size, depth, pool)
#define TracyAllocN(address, size, pool) TracyAllocNS(address, size, TRACY_CALLSTACK, pool)
#define TracyAllocS(address, size, depth) TracyAllocNS(address, size, depth, nullptr)
#define TracyAlloc(address, size) TracyAllocNS(address, size, TRACY_CALLSTACK, nullptr)
#define TracyFreeNS(address, depth, pool) LAPSE_TRACY_FREE(address, depth, pool)
#define TracyFreeN(address, pool) TracyFreeNS(address, TRACY_CALLSTACK, pool)
#define TracyFreeS(address, depth) TracyFreeNS(address, depth, nullptr)
#define TracyFree(address) TracyFreeNS(address, TRACY_CALLSTACK, nullptr)
#define TracyMemoryDiscard(pool) LAPSE_TRACY_FREE_ALL(pool, TRACY_CALLSTACK)
#define TracyMemoryDiscardS(pool, depth) LAPSE_TRACY_FREE_ALL(pool, depth)

#define TracySecureAlloc(address, size) TracyAlloc(address, size)
#define TracySecureAllocN(address, size, pool) TracyAllocN(address, size, pool)
#define TracySecureAllocS(address, size, depth) TracyAllocS(address, size, depth)
#define TracySecureAllocNS(address, size, depth, pool) TracyAllocNS(address, size, depth, pool)
#define TracySecureFree(address) TracyFree(address)
#define TracySecureFreeN(address, pool) TracyFreeN(address, pool)
#define TracySecureFreeS(address, depth) TracyFreeS(address, depth)
#define TracySecureFreeNS(address, depth, pool) TracyFreeNS(address, depth, pool)
#define TracySecureMemoryDiscard(pool) TracyMemoryDiscard(pool)
#define TracySecureMemoryDiscardS(pool, depth) TracyMemoryDiscardS(pool, depth)

// Fibers and the profiler

#define TracyFiberEnter(name) ::tracy::Profiler::EnterFiber(name, 0)
#define TracyFiberEnterHint(name, group) ::tracy::Profiler::EnterFiber(name, group)
#define TracyFiberLeave ::tracy::Profiler::LeaveFiber()

// A callback may be a lambda, with commas in it.
#define TracyParameterRegister(...) ::tracy::Profiler::ParameterRegister(__VA_ARGS__)
#define TracySourceCallbackRegister(...) ::tracy::Profiler::SourceCallbackRegister(__VA_ARGS__)
#define TracyParameterSetup(index, name, type, value) \
    ::tracy::Profiler::ParameterSetup(index, name, type, value)
#define TracyIsConnected ::tracy::GetProfiler().IsConnected()
#define TracyIsStarted ::tracy::IsProfilerStarted()
#define TracySetProgramName(name) ::tracy::GetProfiler().SetProgramName(name);
#define TracyNoop ::tracy::ProfilerAvailable()

// What Lapse adds. See lapse_suspend, lapse_begin_if_slower and lapse_discard.

#define TracySuspend (lapse_suspend(), ::tracy::detail::Nothing())
#define TracyResume (lapse_resume(), ::tracy::detail::Nothing())

#define ZoneNamedIfSlowerN(var, name, threshold_ns, active) \
    LAPSE_TRACY_ZONE(var, name, 0, active,                  \
                     lapse_begin_if_slower(&LAPSE_TRACY_SITE_OF(var), threshold_ns))
#define ZoneNamedIfSlower(var, threshold_ns, active) \
    ZoneNamedIfSlowerN(var, nullptr, threshold_ns, active)
#define ZoneScopedIfSlowerN(name, threshold_ns) \
    SuppressVarShadowWarning(ZoneNamedIfSlowerN(___tracy_scoped_zone, name, threshold_ns, true))
#define ZoneScopedIfSlower(threshold_ns) ZoneScopedIfSlowerN(nullptr, threshold_ns)

#define ZoneNamedDiscardableN(var, name, active) \
    LAPSE_TRACY_ZONE(var, name, 0, active, lapse_begin_discardable(&LAPSE_TRACY_SITE_OF(var)))
#define ZoneNamedDiscardable(var, active) ZoneNamedDiscardableN(var, nullptr, active)
#define ZoneScopedDiscardableN(name) \
    SuppressVarShadowWarning(ZoneNamedDiscardableN(___tracy_scoped_zone, name, true))
#define ZoneScopedDiscardable ZoneScopedDiscardableN(nullptr)
#define ZoneDiscardV(var) (var).Discard()
#define ZoneDiscard ___tracy_scoped_zone.Discard()

#endif

#endif
