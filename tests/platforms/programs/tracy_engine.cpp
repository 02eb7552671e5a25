// A DLL that is written for Tracy.
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>

namespace {

struct whole_life {
    whole_life() { ZoneScopedN("engine starts"); }
    ~whole_life() { ZoneScopedN("engine ends"); }
} global;

} // namespace

__declspec(dllexport) void step_engine() {
    ZoneScopedN("step");
    TracyCZoneN(context, "in C", 1);
    TracyPlot("bodies", int64_t{12});
    TracyCZoneEnd(context);
}
