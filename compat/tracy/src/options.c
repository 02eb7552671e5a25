/* What the environment and the macros of the build ask for. */
#include "layer.h"
#include "system.h"

const char *tracy_environment(const char *name) {
    const char *value = tracy_getenv(name);
    return value && *value ? value : NULL;
}

lapse_tracy_options tracy_compiled_options(void) {
    lapse_tracy_options options = LAPSE_TRACY_OPTIONS;
    const lapse_tracy_options *program = LAPSE_TRACY_PROGRAM_OPTIONS;
    if (program) {
        options.port = program->port ? program->port : options.port;
        options.on_demand |= program->on_demand;
        options.no_exit |= program->no_exit;
        options.manual_lifetime |= program->manual_lifetime;
        options.sampling_hz = program->sampling_hz ? program->sampling_hz : options.sampling_hz;
        options.no_sampling |= program->no_sampling;
        options.no_context_switch |= program->no_context_switch;
        options.samples_by_hand |= program->samples_by_hand;
    }
    return options;
}
