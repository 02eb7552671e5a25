#include <tracy/TracyC.h>

void work(void) {
    TracyCZone(zone, 1);
    TracyCMessageL("working");
    TracyCZoneEnd(zone);
}
