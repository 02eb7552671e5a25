/* With NO_ZONES the only use of Lapse is by -finstrument-functions. */
#include <lapse/lapse.h>

static void step(void) {
#ifndef NO_ZONES
    LAPSE_ZONE("work");
#endif
}

int main(void) {
    for (int i = 0; i < 3; i++)
        step();
    return 0;
}
