/* Plain begins and ends, which are nearly all that a drain reads.
 *
 * This is most of the step that frees buffers, and one thread's cannot be spread over cores. So a
 * long run of them is taken 64 words at a time, with AVX2 if the processor turns out to have that.
 * The outcome is the same, which the test client_plain_steps checks. */
#ifndef LAPSE_CAPTURE_DRAIN_PLAIN_STEPS_H
#define LAPSE_CAPTURE_DRAIN_PLAIN_STEPS_H

#include "source.h"

/* A thread's next words, all with the same high half of the time. */
typedef struct lp_word_run {
    const uint64_t *words;
    size_t count;        /* one more may be read, and is taken if it ends the last */
    uint32_t slot;       /* of the first */
    uint32_t last_ticks; /* the low half of the latest time to take */
    lp_time_line line;   /* from the low halves */
    const lapse_id *ids; /* in the trace, by id in the pool; 0 for one that is not there yet */
    size_t id_count;
} lp_word_run;

/* Stops at anything but a plain begin of a known site, or the plain end of the innermost zone, and
 * returns how many steps it has added. The track must have a stack, and room for them. */
size_t lp_take_plain_steps(lp_track *track, const lp_word_run *run);
size_t lp_take_plain_steps_portably(lp_track *track, const lp_word_run *run);

#endif
