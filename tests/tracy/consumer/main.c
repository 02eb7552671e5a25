#include <TracyC.h>

void work(void);

int main(void) {
    TracyCZone(zone, 1);
    work();
    TracyCZoneEnd(zone);
    return 0;
}
