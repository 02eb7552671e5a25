#include "own_drain.h"

#include "capture/outputs/flight.h"
#include "client/client.h"
#include "fuzz.h"

lp_drain *fuzz_own_drain(void) {
    static lp_drain *drain;
    if (drain)
        return drain;
    lp_pool *pool = lp_client_pool();
    drain = lp_drain_create();
    REQUIRE(pool && drain && lp_drain_add_source(drain, pool, pool->chunk_count));
    REQUIRE(lp_flight_start(drain, 1 << 12, pool->start_ns) == 0);
    lapse_parameter_define("speed", LAPSE_PARAMETER_INTEGER, 3, NULL, NULL);
    lapse_parameter_define("fog", LAPSE_PARAMETER_BOOL, 1, NULL, NULL);
    LAPSE_BEGIN(zone, "read");
    LAPSE_NEXT(zone, "caf\xc3\xa9 *");
    LAPSE_END(zone);
    lp_drain_step(drain);
    return drain;
}
