// Built with TRACY_CALLSTACK=2, and once more with TRACY_NO_CALLSTACK as well.
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>

static char block[8];

// clang-format off
#line 100
extern "C" __attribute__((noinline)) void user(int depth) {
    { ZoneScopedN("by default"); }
    { ZoneScopedNS("one", depth); }
    { ZoneScopedNS("none", -1); }
    { ZoneTransientNS(zone, "transient", 1, true); }
    TracyCZoneNS(zone, "in C", 1, 1) TracyCZoneEnd(zone);
    static const ___tracy_source_location_data location = {"by function", "f", "f.c", 1, 0};
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_callstack(&location, 1, 1));
    TracyAlloc(block, 1);
    TracyFreeS(block, 1);
    (___tracy_emit_memory_alloc_callstack)(block, 2, 1, 0);
    TracyMemoryDiscardS(nullptr, 1);
    ___tracy_emit_memory_alloc(block, 3);
    TracyLogString(tracy::MessageSeverity::Info, 0, 1, 3, "log");
    TracyMessageLS("last", 1);
}

// clang-format on
#line 200
int main(int count, char **) {
    user(count);
    return 0;
}
