/* The .cpuprofile files of Node and of Chrome's DevTools: one JavaScript profile, by itself.
 *
 * It is one object, of any size, whose lists of samples and of times each come whole. So this steps
 * through the lists, and those two wait in temporary files until they can be read side by side. */
#ifndef LAPSE_CONVERT_CHROME_CPU_PROFILE_H
#define LAPSE_CONVERT_CHROME_CPU_PROFILE_H

#include "convert/chrome/relay.h"
#include "convert/json/reader.h"

bool lp_starts_like_cpu_profile(lapse_text text);

typedef struct lp_cpu_profile_result {
    uint64_t samples;    /* that were passed on */
    lp_json_fault fault; /* where reading stopped early, if it has a cause */
    int error;           /* an errno value, of memory or a temporary file */
} lp_cpu_profile_result;

/* Passes it on as the events that a profile inside a trace gives. */
lp_cpu_profile_result lp_cpu_profile_parse(lp_json_reader *reader, lp_relay *relay);

#endif
