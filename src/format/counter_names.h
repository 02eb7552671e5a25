/* What the counters are called in --counters and in a trace's properties, which is as in perf. */
#ifndef LAPSE_FORMAT_COUNTER_NAMES_H
#define LAPSE_FORMAT_COUNTER_NAMES_H

#include "../../include/lapse/model.h"

#include <string.h>

#define LP_COUNTERS (LAPSE_COUNTER_BRANCH_MISSES + 1)
#define LP_COUNTER_FORMS                                                                       \
    "any of page-faults, major-faults, cycles, instructions, cache-references, cache-misses, " \
    "branches and branch-misses, joined by commas"

static inline const char *lp_counter_name(unsigned counter) {
    static const char *const names[LP_COUNTERS] = {
        "page-faults",      "major-faults", "cycles",   "instructions",
        "cache-references", "cache-misses", "branches", "branch-misses"};
    return names[counter];
}

/* Adds a bit to `set` for each name at the start of a list, and returns the rest. */
static inline const char *lp_take_counter_names(const char *list, uint32_t *set) {
    for (const char *name = list;; name = list + 1 + (list[1] == ' ')) {
        size_t size = strcspn(name, ",;");
        unsigned counter = 0;
        while (counter < LP_COUNTERS && (strncmp(name, lp_counter_name(counter), size) != 0 ||
                                         lp_counter_name(counter)[size]))
            counter++;
        if (counter == LP_COUNTERS)
            return list;
        *set |= 1u << counter;
        list = name + size;
        if (*list != ',')
            return list;
    }
}

#endif
