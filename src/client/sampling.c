/* The program's side of sampling. The sampler itself is in the drain, wherever that runs. */
#include "client.h"

#include <errno.h>

void lp_start_agent_if_asked(lp_pool *pool) {
    if (lp_first_copy()) {
        lp_first_copy()->start_agent_if_asked(pool);
        return;
    }
    lp_os_interruptions saved;
    lp_os_block_interruptions(&saved);
    /* Pairs with the setting of this bit in send_for_agent, which comes after the address. */
    if (LP_CLEAR_BITS(&pool->gate, LP_GATE_NEEDS_AGENT) & LP_GATE_NEEDS_AGENT &&
        lp_os_threads_can_start())
        lp_os_start_timer_agent(pool->timer_address);
    lp_os_restore_interruptions(&saved);
}

/* Without a drain the configuration waits in the pool for one. */
static int change_sampling_part(lp_sampling_part part, uint32_t value) {
    lp_pool *pool = lp_client_pool();
    if (!pool)
        return ENOMEM;
    if (!lp_change_sampling_config(&pool->settings.sampling, part, value))
        return EINVAL;
    uint64_t number = (uint64_t)part << 32 | value;
    int error = lp_has_drain() ? lp_ask_drain(LP_REQUEST_SAMPLING, "", &number) : 0;
    lp_start_agent_if_asked(pool);
    return error;
}

/* Any answer of the drain comes after it has seen to the sampler. */
void lp_await_sampling(lp_pool *pool) {
    if (!lp_sampling_is_enabled(&pool->settings.sampling))
        return;
    lapse_flush();
    lp_start_agent_if_asked(pool);
}

int lapse_record_cpu_samples(int on) {
    return change_sampling_part(LP_SAMPLING_CPU, on != 0);
}

int lapse_record_context_switches(int on) {
    return change_sampling_part(LP_SAMPLING_SWITCHES, on != 0);
}

int lapse_set_sample_rate(uint32_t per_second) {
    return change_sampling_part(LP_SAMPLING_RATE, per_second);
}
