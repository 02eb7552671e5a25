// Compile this with the program, or as a library of its own: it is Lapse's client and Tracy's face
// in one translation unit, and needs no flag but TRACY_ENABLE.
#ifdef TRACY_ENABLE

#include "../../../src/whole_client.c"

#include "../src/events.c"
#include "../src/lifetime.c"
#include "../src/locations.c"
#include "../src/locks.c"
#include "../src/parameters.c"
#include "../src/sections.c"
#include "../src/threads.c"
#include "../src/unrecorded.c"
#include "../src/zones.c"

#endif
