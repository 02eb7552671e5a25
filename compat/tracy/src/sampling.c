/* Tracy's sampling options and calls. Tracy samples by default, but only with privilege; here it
 * takes a rate or a call. The options that forbid it do not overrule `lapse record --sample`. */
#include "layer.h"

#include <stdio.h>
#include <stdlib.h>

static bool tracy_is_set(const char *name) {
    const char *value = tracy_environment(name);
    return value && *value == '1';
}

static bool tracy_may_sample(const lapse_tracy_options *options) {
    return !options->no_sampling && !tracy_is_set("TRACY_NO_SAMPLING") &&
           !tracy_is_set("TRACY_NO_SYS_TRACE");
}

static bool tracy_may_trace_switches(const lapse_tracy_options *options) {
    return !options->no_context_switch && !tracy_is_set("TRACY_NO_CONTEXT_SWITCH") &&
           !tracy_is_set("TRACY_NO_SYS_TRACE");
}

void tracy_start_sampling(const lapse_tracy_options *options) {
    const char *text = tracy_environment("TRACY_SAMPLING_HZ");
    char *rest = NULL;
    unsigned long rate = text ? strtoul(text, &rest, 10) : options->sampling_hz;
    if (!text && !rate)
        return;
    if ((rest && *rest) || rate > UINT32_MAX ||
        (!tracy_environment("LAPSE_SAMPLE_RATE") && lapse_set_sample_rate((uint32_t)rate)))
        fputs("lapse: ignoring TRACY_SAMPLING_HZ: expected a rate from 1 to 50000\n", stderr);
    else if (!options->samples_by_hand &&
             (tracy_may_sample(options) || tracy_may_trace_switches(options)))
        ___tracy_begin_sampling_profiling();
}

int ___tracy_begin_sampling_profiling(void) {
    lapse_tracy_options options = tracy_compiled_options();
    bool has_switches = tracy_may_trace_switches(&options) && !lapse_record_context_switches(1);
    bool has_samples = tracy_may_sample(&options) && !lapse_record_cpu_samples(1);
    if (!has_switches && !has_samples)
        lapse_warn("sampling_not_started",
                   "the program asked Tracy to begin sampling, which its options or the system "
                   "do not allow");
    return has_switches || has_samples;
}

void ___tracy_end_sampling_profiling(void) {
    lapse_tracy_options options = tracy_compiled_options();
    if (tracy_may_sample(&options))
        lapse_record_cpu_samples(0);
    if (tracy_may_trace_switches(&options))
        lapse_record_context_switches(0);
}
