/* Carries events from the parser to a second thread, in batches, so that parsing JSON and making
 * sense of it take a processor each. A file of one batch starts no thread. */
#ifndef LAPSE_CONVERT_CHROME_RELAY_H
#define LAPSE_CONVERT_CHROME_RELAY_H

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

/* Gets the batches in order, one at a time, on any thread. False asks for no more. */
typedef bool lp_chrome_consumer(void *context, const lp_chrome_batch *batch);

typedef struct lp_relay lp_relay;

/* Null if memory runs out. */
lp_relay *lp_relay_create(lp_chrome_consumer *consume, void *context);
/* The batch to fill, which has room for one more event. It passes on the last one if that has not.
 */
lp_chrome_batch *lp_relay_batch(lp_relay *relay);
/* Whether the consumer was seen to refuse. */
bool lp_relay_is_refused(const lp_relay *relay);
/* Passes on the last batch, waits until all are consumed, and frees the relay. */
void lp_relay_close(lp_relay *relay);

#endif
