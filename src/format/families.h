/* What the format knows of each family of events, and so all that the store needs of a kind. */
#ifndef LAPSE_FORMAT_FAMILIES_H
#define LAPSE_FORMAT_FAMILIES_H

#include "../../include/lapse/model.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct lp_family_format {
    uint32_t last_type;
    lapse_definition_kind subject; /* what its events are about */
    const char *subject_word;
    bool subject_has_row;     /* which all of its process's events of the family may add to */
    uint32_t type_about_site; /* one whose subject is a site all the same, or 0 */
    uint32_t named_by_symbol; /* the flag of a subject whose name holds a mangled one, or 0 */
} lp_family_format;

/* Null if this release does not know it. */
static inline const lp_family_format *lp_family_numbered(uint32_t number) {
    /* clang-format off */
    static const lp_family_format families[] = {
        {LAPSE_EVENT_STALL, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_FRAME, LAPSE_DEFINES_FRAME_SET, "frame set", true, 0, 0},
        {LAPSE_EVENT_INSTANT, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_VALUE, LAPSE_DEFINES_PLOT, "plot", true, 0, 0},
        {LAPSE_EVENT_LOCK_MARK, LAPSE_DEFINES_LOCK, "lock", false, LAPSE_EVENT_LOCK_MARK,
         LAPSE_LOCK_IS_AUTOMATIC},
        {LAPSE_EVENT_ALLOCATE, LAPSE_DEFINES_MEMORY_POOL, "memory pool", true, 0, 0},
        {LAPSE_EVENT_FLOW_END, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_SAMPLES_LOST, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_SWITCHES_END, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_MODULE, LAPSE_DEFINES_MODULE, "module", false, 0, 0},
        {LAPSE_EVENT_CONDITION_NOTIFY, LAPSE_DEFINES_LOCK, "lock", false, 0, 0},
        {LAPSE_EVENT_COUNTS_LOST, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_GPU_ZONE, LAPSE_DEFINES_SITE, "site", false, 0, 0},
        {LAPSE_EVENT_FRAME_IMAGE, LAPSE_DEFINES_FRAME_SET, "frame set", false, 0, 0}};
    /* clang-format on */
    number -= LAPSE_FAMILY_STATE;
    return number < sizeof families / sizeof *families ? &families[number] : NULL;
}

/* The first whose events are about such definitions, or null. */
static inline const lp_family_format *lp_family_about(lapse_definition_kind kind) {
    const lp_family_format *family;
    for (uint32_t number = LAPSE_FAMILY_STATE;
         (family = lp_family_numbered(number)) && family->subject != kind;)
        number++;
    return family;
}

#endif
