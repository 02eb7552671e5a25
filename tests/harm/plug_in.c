/* A plug-in with its own copy of the client, and more thread-local data than a process has spare
 * room for. */
#include <lapse/lapse.h>

static _Thread_local volatile char data[4096];
static int runs;

/* Returns how often it has run since it was loaded. */
__attribute__((visibility("default"))) int run(void (*inside)(void)) {
    LAPSE_ZONE_AS(zone, LABEL);
    data[7] = 1;
    lapse_zone_value(zone, data[7]);
    if (inside)
        inside();
    lapse_flush();
    return __atomic_add_fetch(&runs, 1, __ATOMIC_RELAXED);
}
