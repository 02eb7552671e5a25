/* Carries events from the parser to a second thread, in batches, so that parsing JSON and making
 * sense of it go on at once. A file of one batch starts no thread. */
#ifndef LAPSE_CONVERT_CHROME_RELAY_H
#define LAPSE_CONVERT_CHROME_RELAY_H

#include "convert/chrome/batch.h"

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
