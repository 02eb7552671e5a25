// The newest version of Tracy whose interface these headers have.
#ifndef LAPSE_TRACY_VERSION_HPP
#define LAPSE_TRACY_VERSION_HPP

namespace tracy {
namespace Version {
constexpr int Major = 0;
constexpr int Minor = 14;
constexpr int Patch = 0;
} // namespace Version
} // namespace tracy

#endif
