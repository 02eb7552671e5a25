// Colours by name, as 0xRRGGBB.
#ifndef LAPSE_TRACY_COLOR_HPP
#define LAPSE_TRACY_COLOR_HPP

namespace tracy {

struct Color {
    enum ColorType {
#define LAPSE_TRACY_COLOR(name, red, green, blue) name = (red) << 16 | (green) << 8 | (blue),
#include "../lapse_tracy/colors.def"
#undef LAPSE_TRACY_COLOR
    };
};

} // namespace tracy

#endif
