/* Parses the second half of a piece of JSON on another thread, while the parser does the first.
 *
 * It guesses that what lies between two places that read "},{" is a run of whole events. The guess
 * is checked at both ends. If it was wrong, or anything there is amiss, the work is thrown away and
 * the parser goes through that part itself, so the result and the errors are always the parser's.
 */
#ifndef LAPSE_CONVERT_CHROME_LOOKAHEAD_H
#define LAPSE_CONVERT_CHROME_LOOKAHEAD_H

#include "convert/chrome/builder.h"
#include "convert/chrome/relay.h"

#include <pthread.h>

enum {
    LP_LOOKAHEAD_BATCHES = 8
};

/* A zeroed struct is ready for use. */
typedef struct lp_lookahead {
    pthread_t thread;
    lapse_text text;
    lp_chrome_builder builder;
    lp_chrome_batch *batches[LP_LOOKAHEAD_BATCHES];
    size_t filling;
    unsigned list_depth;
    bool has_failed;
} lp_lookahead;

/* True if it has started on the bytes of `piece` from `from` to `to`, each of which follows a
 * closing brace. `parser` stands at the start of the piece. */
bool lp_lookahead_start(lp_lookahead *ahead, const lp_chrome_builder *parser, lapse_text piece,
                        size_t *from, size_t *to);
/* Waits for it. `parser` has come to `from` and closed an object there, or else is null. True if
 * the events have gone to the relay, and the parser is to go on at `to`. */
bool lp_lookahead_finish(lp_lookahead *ahead, lp_chrome_builder *parser, lp_relay *relay);
void lp_lookahead_free(lp_lookahead *ahead);

#endif
