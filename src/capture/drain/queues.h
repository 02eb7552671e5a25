/* GPU queues, whose zones get their times late, in any order, and on another clock.
 *
 * A zone waits for its timestamps, and then for those of the zones that were submitted before it
 * ended, since any of them may be its parent or come before it. Then it is laid out on the queue's
 * track or a lane, where it is a zone like any other. A flow leads to it from where it was
 * submitted. */
#ifndef LAPSE_CAPTURE_DRAIN_QUEUES_H
#define LAPSE_CAPTURE_DRAIN_QUEUES_H

#include "source.h"

/* These take LP_ENTRY_GPU_SUBMIT and LP_ENTRY_GPU_NEWS. */
void lp_queues_take_submission(lp_reader *reader, const lp_entry *entry, const lp_loose_zone *what,
                               int64_t time);
void lp_queues_take_news(lp_source *source, const lp_entry *entry, int64_t time);
/* Lays out what is ready, and follows the queues' names. */
void lp_queues_catch_up(lp_source *source);
void lp_queues_close(lp_source *source);

#endif
