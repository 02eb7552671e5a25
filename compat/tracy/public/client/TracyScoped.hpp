// tracy::ScopedZone: a zone from its construction to its destruction. It holds only the token.
#ifndef LAPSE_TRACY_SCOPED_HPP
#define LAPSE_TRACY_SCOPED_HPP

#include "TracyProfiler.hpp"

#ifdef TRACY_ENABLE

#include <stdarg.h>
#include <type_traits>

// Begins a zone at a location that is described at run time, and gives its token.
#define LAPSE_TRACY_BEGIN_AT(line, file, file_size, function, function_size, name, name_size,   \
                             color, depth, active)                                              \
    ((active) && lapse_is_recording()                                                           \
         ? ___tracy_emit_zone_begin_alloc_callstack(                                            \
               ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, name, \
                                          name_size, color),                                    \
               LAPSE_TRACY_DEPTH(depth), 1)                                                     \
               .id                                                                              \
         : 0u)

namespace tracy {
namespace detail {

// A zone that a macro has begun at a site of its own.
struct Begun {
    lapse_token zone;
};

// Tracy 0.11 takes `active` where later versions take a depth, so only a real bool may match it.
template <typename T>
using IfBool = typename std::enable_if<std::is_same<T, bool>::value>::type;

} // namespace detail

class ScopedZone {
public:
    tracy_force_inline explicit ScopedZone(detail::Begun begun) : m_zone(begun.zone) {}

    tracy_force_inline ScopedZone(const SourceLocationData *location, int32_t depth = -1,
                                  bool active = true)
        : m_zone(active && lapse_is_recording() ? LAPSE_TRACY_BEGIN(detail::SiteAt(location), depth)
                                                : 0) {}

    template <typename Bool, typename = detail::IfBool<Bool>>
    tracy_force_inline ScopedZone(const SourceLocationData *location, Bool active)
        : ScopedZone(location, -1, active) {}

    tracy_force_inline ScopedZone(uint32_t line, const char *file, size_t file_size,
                                  const char *function, size_t function_size, const char *name,
                                  size_t name_size, uint32_t color = 0, int32_t depth = -1,
                                  bool active = true)
        : m_zone(LAPSE_TRACY_BEGIN_AT(line, file, file_size, function, function_size, name,
                                      name_size, color, depth, active)) {}

    tracy_force_inline ScopedZone(uint32_t line, const char *file, size_t file_size,
                                  const char *function, size_t function_size, const char *name,
                                  size_t name_size, int32_t depth, bool active = true)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0u, depth,
                     active) {}

    template <typename Bool, typename = detail::IfBool<Bool>>
    tracy_force_inline ScopedZone(uint32_t line, const char *file, size_t file_size,
                                  const char *function, size_t function_size, const char *name,
                                  size_t name_size, Bool active)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0u, -1,
                     active) {}

    template <typename Bool, typename = detail::IfBool<Bool>>
    tracy_force_inline ScopedZone(uint32_t line, const char *file, size_t file_size,
                                  const char *function, size_t function_size, const char *name,
                                  size_t name_size, uint32_t color, Bool active)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, color, -1,
                     active) {}

    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;

    tracy_force_inline ~ScopedZone() { lapse_end(m_zone); }

    tracy_force_inline void Text(const char *text, size_t size) {
        ___tracy_emit_zone_text(lapse_tracy_context(m_zone), text, size);
    }
    tracy_force_inline void Name(const char *name, size_t size) {
        ___tracy_emit_zone_name(lapse_tracy_context(m_zone), name, size);
    }
    tracy_force_inline void Value(uint64_t value) {
        ___tracy_emit_zone_value(lapse_tracy_context(m_zone), value);
    }
    tracy_force_inline void Color(uint32_t color) { lapse_zone_color(m_zone, color); }
    tracy_force_inline void Discard() { lapse_discard(m_zone); }
    tracy_force_inline bool IsActive() const { return m_zone != 0; }

    LAPSE_PRINTF(2, 3) void TextFmt(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        lapse_zone_vtextf(m_zone, format, arguments);
        va_end(arguments);
    }

    LAPSE_PRINTF(2, 3) void NameFmt(const char *format, ...) {
        va_list arguments;
        va_start(arguments, format);
        lapse_zone_vnamef(m_zone, format, arguments);
        va_end(arguments);
    }

private:
    lapse_token m_zone;
};

} // namespace tracy

#endif

#endif
