/* Takes the signals of `lapse record`, and sees to it that each reaches the program once.
 *
 * A signal does not say whom else it was sent to, so two witnesses are asked: one in the recorder's
 * process group, and one outside it for a program that has left the group. Launchers signal the
 * processes of a job one after the other, so the question waits a moment.
 *
 * The relay has a thread of its own, since the recorder's may be held up by its output. That thread
 * also limits the wait for a pipe once the program has ended. */
#ifndef LAPSE_OS_TOOLS_SIGNAL_RELAY_H
#define LAPSE_OS_TOOLS_SIGNAL_RELAY_H

#include "os/os.h"

/* How long a pipe may take nothing, once nothing else is waited for. */
#define LP_PIPE_PATIENCE_NS (5 * LP_SECOND)

typedef struct lp_signal_relay lp_signal_relay;

/* Blocks the signals for good, so that the recorder outlives the program whatever comes. The two
 * named, which may be 0, are never passed on. Null if memory has run out. */
lp_signal_relay *lp_signal_relay_create(int toggle_signal, int snapshot_signal);
void lp_signal_relay_destroy(lp_signal_relay *relay);
/* In a child: blocks what was blocked before the relay, or with null nothing. */
void lp_signal_relay_restore_signals(const lp_signal_relay *relay);

/* For a child that has yet to run `words`; with 0 and null, for the time after its end. Returns 0
 * or an errno value. */
int lp_signal_relay_start(lp_signal_relay *relay, int program, char *const *words);
/* Leaves no thread and no process. It may then be started again. */
void lp_signal_relay_stop(lp_signal_relay *relay);

/* True if the signal was meant for the recorder. */
typedef bool lp_signal_taker(void *context, int signal_number, bool was_for_group);
/* Offers each new signal to `take`. One that waits too long for this is passed on. */
void lp_signal_relay_offer(lp_signal_relay *relay, lp_signal_taker *take, void *context);
bool lp_signal_relay_is_told_to_stop(const lp_signal_relay *relay);

#endif
