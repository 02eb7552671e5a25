/* A session on a process that is already running.
 *
 * One that listens is asked for its zones, and samples itself for as long as the connection lasts,
 * so that all comes in one stream. Any other is sampled from outside, by a recorder. The only port
 * that is ever tried is the one that Lapse's client has advertised: the others are the program's.
 */
#include "common/error.h"
#include "os/sampling.h"
#include "os/tools/running.h"
#include "session_core.h"

#include <stdio.h>

#define ANSWER_PATIENCE_NS (5 * LP_SECOND)

/* The process chooses what it advertises, so nothing but loopback is followed. */
static bool find_endpoint(const char *advertised, lp_endpoint *endpoint, lapse_error *why) {
    static const uint8_t zeros[15];
    char host[LP_HOST_SIZE], loopback[32];
    lp_os_address address = {0};
    bool is_sound = lp_parse_listening_address(advertised, host, &address);
    const uint8_t *bytes = address.host;
    bool is_wildcard = memcmp(bytes, zeros, address.is_ipv6 ? sizeof zeros : 4) == 0 &&
                       (!address.is_ipv6 || bytes[15] <= 1);
    if (!is_sound || !(is_wildcard || (!address.is_ipv6 && bytes[0] == 127))) {
        lp_set_error(why, "it does not listen on loopback; use --connect");
        return false;
    }
    (void)snprintf(loopback, sizeof loopback, address.is_ipv6 ? "[::1]:%u" : "%u",
                   (unsigned)address.port);
    return lp_endpoint_parse(endpoint, is_wildcard ? loopback : advertised, why);
}

/* Asks as lapse control does, which the program does not count as being attached to. */
static bool is_admitted(const lp_endpoint *endpoint, lapse_error *why) {
    lp_link link;
    int64_t deadline_ns = lp_os_monotonic_ns() + ANSWER_PATIENCE_NS;
    lp_link_open(&link, endpoint, LP_ATTACH_MODE_CONTROL);
    while (!link.end && !link.is_welcome && lp_os_monotonic_ns() < deadline_ns)
        if (lp_link_receive(&link, 10))
            lp_link_next(&link);
    lp_link_fail(&link, LP_END_DROPPED, "it does not answer at %s", endpoint->name);
    lp_link_close(&link);
    *why = link.reason;
    return link.is_welcome;
}

static bool offers_zones(uint32_t process, lp_endpoint *endpoint) {
    char advertised[LP_HOST_SIZE];
    lapse_error why;
    if (!lp_os_advertised_address(process, advertised, sizeof advertised))
        return false;
    if (!lp_os_shares_network(process))
        lp_set_error(&why, "it listens in another network namespace");
    else if (lp_os_process_is_stopped(process))
        lp_set_error(&why, "it is stopped, and cannot answer");
    else if (find_endpoint(advertised, endpoint, &why) && is_admitted(endpoint, &why))
        return true;
    lp_os_say("the zones of process %u are not recorded: %s", (unsigned)process, why.text);
    return false;
}

/* On the process itself, since what it takes depends on how many threads that has. */
static bool can_sample(uint32_t process, lapse_error *error) {
    const lp_sampling_plan least = {.has_switches = true};
    lp_os_perf *perf;
    lp_os_allow_many_files(); /* each takes some for each core */
    int failure = lp_os_perf_create(&perf, &least);
    if (!failure) {
        failure = lp_os_perf_watch(perf, process, true);
        lp_os_perf_close(perf, NULL);
    }
    if (!failure)
        return true;
    char why[256];
    lp_os_explain_perf_failure(failure, why, sizeof why);
    lp_set_error(error, "cannot attach to process %u, because %s", (unsigned)process, why);
    return false;
}

lp_session *lp_session_attach_process(uint32_t process, const lp_sampling_config *sampling,
                                      unsigned flags, const lp_os_file *file, lapse_error *error) {
    lp_endpoint endpoint;
    bool may_watch = lp_os_may_watch(process, error->text, sizeof error->text);
    if (may_watch && offers_zones(process, &endpoint)) {
        endpoint.sampling = *sampling;
        return lp_session_attach_endpoint(&endpoint, flags | LP_ATTACH_AT_ONCE, file, error);
    }
    if (may_watch && can_sample(process, error))
        return lp_session_watch(process, sampling, flags, file, error);
    lp_abandon_file(file);
    return NULL;
}
