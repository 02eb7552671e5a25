/* The C that the programs in other languages call, or are called by. */
#include <lapse/lapse.h>

void advance(int64_t ns);
void advance(int64_t ns) {
    lapse_detail_advance_clock(ns);
}

void step_engine(void (*call_back)(void));
void step_engine(void (*call_back)(void)) {
    LAPSE_ZONE("engine");
    call_back();
}
