/* What the files of this library share. */
#ifndef LAPSE_EASY_SRC_RUNTIME_H
#define LAPSE_EASY_SRC_RUNTIME_H

#include "system.h"

#include <easy/details/lapse_runtime.h>

static inline bool has_text(const char *name) {
    return name && *name;
}

static inline lapse_site *site_for(const lapse_easy_descriptor *block, const char *name) {
    return has_text(name) ? block->nameless_site : block->site;
}

/* Sees to it that the calling thread's end is recorded. */
void lapse_easy_join_thread(void);

/* If event tracing is on, for a capture that began at `since`. The caller has its lock. */
void lapse_easy_read_switch_log(int64_t since);

/* Set in the forked child of a process that was capturing, until that call. */
extern bool lapse_easy_capture_is_due;
void lapse_easy_capture_in_child(void);

static inline void prepare_to_record(void) {
    /* Pairs with the release in lapse_easy_capture_in_child. */
    if (LP_ACQUIRE(&lapse_easy_capture_is_due))
        lapse_easy_capture_in_child();
}

#endif
