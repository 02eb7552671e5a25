/* Takes the signals of `lapse record`, and sees to it that each reaches the program once.
 *
 * A signal does not say whom else it was sent to, so two witnesses are asked: one in the recorder's
 * process group, and one outside it for a program that has left the group. Launchers signal the
 * processes of a job one after the other, so the question waits a moment.
 *
 * The relay has a thread of its own, since the recorder's may be held up by its output. That thread
 * also limits the wait for a pipe once the program has ended. */
#ifndef LAPSE_RECORD_SIGNAL_RELAY_H
#define LAPSE_RECORD_SIGNAL_RELAY_H

#include "os/os.h"
#include "witness.h"

#include <pthread.h>

typedef struct lp_relayed_signals {
    sigset_t watched; /* blocked by the caller */
    sigset_t own;     /* those of them that are never passed on */
} lp_relayed_signals;

/* How long a pipe may take nothing, once nothing else is waited for. */
#define LP_PIPE_PATIENCE_NS (5 * LP_SECOND)

enum {
    LP_MOST_ARRIVALS = 64
};

typedef struct lp_arrival {
    int number;
    int64_t after_ns, before_ns;
    bool was_for_group;
    bool is_own; /* set by the recorder's thread */
} lp_arrival;

/* It starts as zeroes but for `signals`. */
typedef struct lp_signal_relay {
    lp_relayed_signals signals;
    pid_t program;
    lp_witness inside, outside;
    bool has_thread;
    pthread_t thread;
    int pending, wake_ups;
    lp_arrival arrivals[LP_MOST_ARRIVALS]; /* a ring */
    uint32_t arrived, offered, settled;
    bool is_in_a_hurry;   /* a signal has asked for the end */
    bool is_told_to_stop; /* one has since the program's end */
} lp_signal_relay;

/* For a child that has yet to run `words`; with 0 and null, for the time after its end. Returns 0
 * or an errno value. */
int lp_relay_start(lp_signal_relay *relay, pid_t program, char *const *words);
/* Leaves no thread and no process. It may then be started again. */
void lp_relay_stop(lp_signal_relay *relay);

/* True if the signal was meant for the recorder. */
typedef bool lp_signal_taker(void *context, int signal_number, bool was_for_group);
/* Offers each new signal to `take`. One that waits too long for this is passed on. */
void lp_relay_offer(lp_signal_relay *relay, lp_signal_taker *take, void *context);
bool lp_relay_is_told_to_stop(const lp_signal_relay *relay);

#endif
