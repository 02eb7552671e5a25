// Lapse's zones and Tracy's, one inside the other.
#include <lapse/lapse.h>
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>

int main() {
    LAPSE_ZONE("lapse");
    ZoneScopedN("tracy");
    LAPSE_ZONE("lapse again");
    TracyCZoneN(zone, "tracy C", 1);
    TracyCZoneEnd(zone);
}
