/* Events of a Chrome trace with all that they point to, as one thread hands them to another. */
#ifndef LAPSE_CONVERT_CHROME_BATCH_H
#define LAPSE_CONVERT_CHROME_BATCH_H

#include "convert/chrome/event.h"

/* The most that one event may take. */
#define LP_CHROME_MAX_ARGUMENTS 4096
#define LP_CHROME_MAX_TEXT (8 * LAPSE_MAX_TEXT)

enum {
    LP_BATCH_EVENTS = 2048
};

/* The events point into the other two arrays. */
typedef struct lp_chrome_batch {
    size_t event_count, argument_count, text_size;
    lp_chrome_event events[LP_BATCH_EVENTS];
    lp_chrome_argument arguments[2 * LP_CHROME_MAX_ARGUMENTS];
    char text[2 * LP_CHROME_MAX_TEXT];
} lp_chrome_batch;

static inline void lp_batch_clear(lp_chrome_batch *batch) {
    batch->event_count = batch->argument_count = batch->text_size = 0;
}

static inline bool lp_batch_has_room(const lp_chrome_batch *batch) {
    return batch->event_count < LP_BATCH_EVENTS &&
           batch->argument_count <= LP_CHROME_MAX_ARGUMENTS &&
           batch->text_size <= LP_CHROME_MAX_TEXT;
}

#endif
