/* Lapse's client and Tracy's compatibility layer in one translation unit, as C11 or C++11; or
 * nothing. */
#ifdef TRACY_ENABLE

#include "../../../src/whole_client.c"

#include "events.c"
#include "gpu.c"
#include "lifetime.c"
#include "locations.c"
#include "locks.c"
#include "options.c"
#include "parameters.c"
#include "sampling.c"
#include "sections.c"
#include "threads.c"
#include "zones.c"

#else
typedef int lapse_tracy_is_disabled; /* ISO C wants a declaration in every file */
#endif
