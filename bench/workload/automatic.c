/* The loop with nothing in it, for -finstrument-functions to give it zones. */
#include "loop.h"

DEFINE_KIND(instrumented, KEEP_ORDER(), KEEP_ORDER())

__attribute__((no_instrument_function)) void automatic_outer(void) {
    instrumented_outer();
}
