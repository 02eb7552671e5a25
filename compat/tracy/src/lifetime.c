/* Starting and stopping as a Tracy program expects to: it listens from before main, unless it is
 * being recorded in another way or starts the profiler itself. */
#include "layer.h"
#include "system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define TRACY_FIRST_PORT 8086u
#define TRACY_LAST_PORT 8105u

static struct {
    bool is_started;
    bool owns_listener; /* as opposed to LAPSE_LISTEN or the program's own lapse_listen */
    bool waits_for_recorder;
    bool shutdown_is_requested;
} tracy_life;

#define TRACY_GET(field) LP_PEEK(&tracy_life.field)
#define TRACY_SET(field, value) LP_POKE(&tracy_life.field, value)
#define TRACY_SWAP(field, value) LP_EXCHANGE(&tracy_life.field, value)

static bool tracy_has_output_file(void) {
    return tracy_environment("LAPSE_OUTPUT") != NULL;
}

static void tracy_add_environment(lapse_tracy_options *options) {
    const char *no_exit = tracy_environment("TRACY_NO_EXIT"),
               *port = tracy_environment("TRACY_PORT");
    if (no_exit && *no_exit == '1')
        options->no_exit = 1;
    if (!port)
        return;
    char *rest;
    unsigned long number = strtoul(port, &rest, 10);
    if (*rest || number > UINT16_MAX)
        fprintf(stderr, "lapse: ignoring TRACY_PORT=%s: expected a port up to 65535\n", port);
    else if (number)
        options->port = (uint32_t)number;
}

static void tracy_listen(const lapse_tracy_options *options) {
    bool is_recorded = ___tracy_connected();
    if (lapse_is_listening() || (is_recorded && !options->port))
        return;
    bool waits = options->no_exit && !is_recorded;
    unsigned flags =
        (options->on_demand ? LAPSE_LISTEN_ON_DEMAND : 0) | (waits ? LAPSE_LISTEN_WAIT_AT_EXIT : 0);
    unsigned port = options->port ? options->port : TRACY_FIRST_PORT;
    unsigned last = options->port ? options->port : TRACY_LAST_PORT;
    int error;
    do {
        char address[16];
        snprintf(address, sizeof address, "%u", port);
        error = lapse_listen(address, flags);
    } while (error == EADDRINUSE && port++ < last);
    if (!error) {
        TRACY_SET(owns_listener, true);
        TRACY_SET(waits_for_recorder, waits);
    } else if (options->port) {
        fprintf(stderr, "lapse: cannot listen on port %u: %s\n", last,
                error == EADDRINUSE ? "Address already in use" : strerror(error));
    }
}

void ___tracy_startup_profiler(void) {
    if (TRACY_SWAP(is_started, true))
        return;
    TRACY_NO_CANCELLATION;
    int programs_errno = errno;
    TRACY_SET(shutdown_is_requested, false);
    lapse_tracy_options options = tracy_compiled_options();
    tracy_add_environment(&options);
    tracy_listen(&options);
    tracy_start_sampling(&options);
    errno = programs_errno;
}

/* If the process has several copies of this file, all calls go to the first, and so must this one.
 * It follows the client's own constructor. */
LP_CONSTRUCTOR(102, tracy_start_with_the_program) {
    if (!tracy_compiled_options().manual_lifetime)
        ___tracy_startup_profiler();
}

/* Under TRACY_NO_EXIT nothing may be lost, so a recorder has to have come first. */
static bool tracy_try_to_finish(void) {
    if (TRACY_GET(waits_for_recorder) && !lapse_connection_count())
        return false;
    lapse_flush();
    if (TRACY_SWAP(owns_listener, false))
        lapse_stop_listening();
    return true;
}

void ___tracy_shutdown_profiler(void) {
    TRACY_NO_CANCELLATION;
    while (!tracy_try_to_finish())
        tracy_sleep_ms(10);
    TRACY_SET(is_started, false);
}

void lapse_tracy_request_shutdown(void) {
    TRACY_SET(shutdown_is_requested, true);
    tracy_try_to_finish();
}

int lapse_tracy_has_shut_down(void) {
    return TRACY_GET(shutdown_is_requested) && tracy_try_to_finish();
}

int32_t ___tracy_profiler_started(void) {
    return TRACY_GET(is_started);
}

/* Programs wait for a connection before they start their work, so a file has to count as one. */
int32_t ___tracy_connected(void) {
    static int has_file = -1;
    int known = LP_PEEK(&has_file);
    if (known < 0)
        LP_POKE(&has_file, known = tracy_has_output_file());
    return known || lapse_is_connected();
}

uint64_t lapse_tracy_connection_id(void) {
    uint64_t attached = lapse_connection_count();
    return attached ? attached : (uint64_t)___tracy_connected();
}

int64_t ___tracy_get_time(void) {
    return lapse_now();
}

void lapse_tracy_name_program(const char *name) {
    tracy_name line;
    snprintf(line.text, sizeof line.text, "Program name: %s", name ? name : "");
    lapse_about(line.text, strlen(line.text));
}
