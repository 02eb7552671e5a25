#include "cli/record/settings.h"

#include "capture/sampling/sampler.h"
#include "cli/live_session.h"
#include "cli/record/layers.h"

#include <stdio.h>
#include <stdlib.h>

void lp_add_record_settings(lp_option *options) {
    while (options->name)
        options++;
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++)
        if (setting->flag)
            *options++ = (lp_option){setting->flag, 0, setting->value, setting->help};
    *options = (lp_option){"no-context-switches", 0, NULL,
                           "leave out the context switches, which are recorded by default"};
}

/* A list goes behind what the environment has, and so overrides it where both match. */
static void export_setting(const lp_setting *setting, const char *value) {
    const char *before = setting->is_list ? lp_os_environment(setting->variable) : NULL;
    char *joined;
    lp_require_memory(asprintf(&joined, "%s%s%s", before ? before : "", before ? "," : "", value) >=
                      0);
    lp_require_memory(setenv(setting->variable, joined, 1) == 0);
    free(joined);
}

static void require_flight(const lp_arguments *arguments) {
    static const char *const need_it[] = {"snapshot-signal", "frame-budget", "zone-budget"};
    for (size_t i = 0; i < sizeof need_it / sizeof *need_it; i++)
        if (lp_option_given(arguments, need_it[i]) && !lp_os_environment("LAPSE_FLIGHT"))
            lp_fail_usage(arguments, "--%s needs a flight recorder, such as --flight 64M",
                          need_it[i]);
}

/* To say how to sample is to ask for it. */
static void imply_sampling(const lp_arguments *arguments) {
    bool is_tuned = lp_option_given(arguments, "sample-rate") ||
                    lp_option_given(arguments, "sample-unwind") ||
                    lp_option_given(arguments, "sampler");
    if (is_tuned && !lp_environment_mentions_sampling())
        lp_require_memory(setenv("LAPSE_SAMPLE", "1", 1) == 0);
}

static void imply_heap(const lp_arguments *arguments) {
    if (lp_option_given(arguments, "heap-sample") || lp_option_given(arguments, "heap-resolution"))
        lp_require_memory(setenv("LAPSE_HEAP", "1", 1) == 0);
}

/* A bad variable is passed over in silence, since the program will tell of it. */
static lp_settings read_environment(void) {
    lp_settings settings = {.sampling.rate = LP_USUAL_SAMPLE_RATE};
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++)
        if (lp_os_environment(setting->variable))
            setting->parse(&settings, lp_os_environment(setting->variable));
    return settings;
}

lp_settings lp_export_record_settings(const lp_arguments *arguments) {
    lp_settings settings = {0};
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++) {
        unsigned position = 0;
        for (const char *value;
             setting->flag && (value = lp_option_next(arguments, setting->flag, &position));) {
            if (!setting->value)
                value = "1";
            if (!setting->parse(&settings, value))
                lp_option_refuse(setting->flag, value, setting->forms);
            export_setting(setting, value);
        }
    }
    require_flight(arguments);
    imply_sampling(arguments);
    if (lp_option_refuses_switches(arguments))
        lp_require_memory(setenv("LAPSE_CONTEXT_SWITCHES", "0", 1) == 0);
    imply_heap(arguments);
    settings = read_environment();
    if (lp_sampling_needs_agents(&settings.sampling))
        lp_load_timer_agent();
    lp_load_interposers(&settings, arguments->program[0]);
    return settings;
}
