/* For a compatibility layer that learns of context switches from elsewhere. Not part of the
 * contract. */
#ifndef LAPSE_DETAIL_SWITCHES_H
#define LAPSE_DETAIL_SWITCHES_H

#include "../model.h"

#include <string.h>

/* The threads and the process go by their ids in the system. */
typedef struct lapse_detail_switch {
    uint64_t ticks; /* of the cycle counter */
    uint32_t previous_thread, next_thread, next_process;
    char next_name[68];
} lapse_detail_switch;

/* Adds to the recording those that concern this process's threads from `since` on, a time from
 * lapse_now. They must be in order of time. EBUSY if Lapse records switches itself, ENOTSUP if its
 * clock is not the cycle counter, or else ENODATA if none was added. */
LAPSE_API int lapse_detail_add_switches(const lapse_detail_switch *switches, size_t count,
                                        int64_t since);

/* The event for the thread that left, or for the one that came. Its text lies in `given`. */
static inline lapse_event lapse_detail_switch_event(const lapse_detail_switch *given, int is_out,
                                                    lapse_id track, int64_t time) {
    lapse_event event;
    memset(&event, 0, sizeof event);
    event.type = is_out ? LAPSE_EVENT_SWITCH_OUT : LAPSE_EVENT_SWITCH_IN;
    event.track = track;
    event.time = time;
    if (is_out) {
        event.flags = LAPSE_SWITCH_HAS_NEXT;
        event.number = given->next_thread;
        event.size = given->next_process;
        event.text.bytes = given->next_name;
        event.text.size = strlen(given->next_name);
    }
    return event;
}

#endif
