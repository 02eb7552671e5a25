#include "os/tools/signal_relay.h"

#include "base/atomic.h"
#include "os/linux/worker.h"
#include "witness.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* The same signal, to the recorder and to a witness this close together, was sent to both. */
#define TOGETHER_NS (50 * LP_MILLISECOND)
#define OFFER_PATIENCE_NS (500 * LP_MILLISECOND)
#define HURRIED_PIPE_PATIENCE_NS LP_SECOND

enum {
    LOOK_PERIOD_MS = 20
};

enum {
    LP_MOST_ARRIVALS = 64
};

typedef struct lp_arrival {
    int number;
    int64_t after_ns, before_ns;
    bool was_for_group;
    bool is_own; /* set by the recorder's thread */
} lp_arrival;

struct lp_signal_relay {
    sigset_t watched, blocked_before;
    sigset_t own; /* those that are watched but never passed on */
    int program;
    lp_witness inside, outside;
    bool has_thread;
    pthread_t thread;
    int pending, wake_ups;
    lp_arrival arrivals[LP_MOST_ARRIVALS]; /* a ring */
    uint32_t arrived, offered, settled;
    bool is_in_a_hurry;   /* a signal has asked for the end */
    bool is_told_to_stop; /* one has since the program's end */
};

/* SIGPIPE and SIGXFSZ are not passed on: a write then fails like any other. */
lp_signal_relay *lp_signal_relay_create(int toggle_signal, int snapshot_signal) {
    static const int passed_on[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGURG, SIGXCPU, SIGPWR,  SIGWINCH};
    lp_signal_relay *relay = calloc(1, sizeof *relay);
    if (!relay)
        return NULL;
    sigemptyset(&relay->own);
    if (toggle_signal)
        sigaddset(&relay->own, toggle_signal);
    if (snapshot_signal)
        sigaddset(&relay->own, snapshot_signal);
    relay->watched = relay->own;
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        sigaddset(&relay->watched, passed_on[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&relay->watched, number);
    sigset_t blocked = relay->watched;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &relay->blocked_before);
    return relay;
}

void lp_signal_relay_destroy(lp_signal_relay *relay) {
    if (relay && relay->has_thread)
        lp_signal_relay_stop(relay);
    free(relay);
}

void lp_signal_relay_restore_signals(const lp_signal_relay *relay) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, relay ? &relay->blocked_before : &none, NULL);
}

static bool has_program_ended(const lp_signal_relay *relay) {
    siginfo_t end = {0};
    return !relay->program ||
           waitid(P_PID, (id_t)relay->program, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid;
}

/* Under nohup, a hang-up does not. */
static bool asks_for_the_end(const lp_signal_relay *relay, int number) {
    struct sigaction action;
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           !sigismember(&relay->own, number) && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler != SIG_IGN;
}

static bool has_room(const lp_signal_relay *relay) {
    /* Pairs with the add in lp_signal_relay_offer, which is then done with the entry. */
    return relay->arrived - relay->settled < LP_MOST_ARRIVALS &&
           relay->arrived - LP_LOAD(&relay->offered) < LP_MOST_ARRIVALS;
}

/* What the kernel says of processor time is about the recorder's own. */
static void take_arrivals(lp_signal_relay *relay, int64_t after_ns) {
    for (struct signalfd_siginfo info; read(relay->pending, &info, sizeof info) > 0;) {
        int number = (int)info.ssi_signo;
        if (asks_for_the_end(relay, number)) {
            relay->is_in_a_hurry = true;
            LP_POKE(&relay->is_told_to_stop, !relay->program);
        }
        if (number == SIGXCPU && info.ssi_code == SI_KERNEL)
            continue;
        bool was_for_group = lp_witness_saw(&relay->inside, number, after_ns);
        bool is_own = sigismember(&relay->own, number);
        if (has_room(relay)) {
            relay->arrivals[relay->arrived % LP_MOST_ARRIVALS] =
                (lp_arrival){number, after_ns, lp_os_monotonic_ns(), was_for_group, is_own};
            LP_ADD(&relay->arrived, 1); /* pairs with the load in lp_signal_relay_offer */
        } else if (!was_for_group && !is_own && !has_program_ended(relay)) {
            kill(relay->program, number);
        }
    }
}

static void pass_on_what_is_due(lp_signal_relay *relay) {
    for (; relay->settled != relay->arrived; relay->settled++) {
        const lp_arrival *arrival = &relay->arrivals[relay->settled % LP_MOST_ARRIVALS];
        bool was_offered = (int32_t)(LP_LOAD(&relay->offered) - relay->settled) > 0;
        if (lp_os_monotonic_ns() - arrival->before_ns <
            (was_offered ? TOGETHER_NS : OFFER_PATIENCE_NS))
            return;
        lp_witness *witness =
            getpgid(relay->program) == getpgrp() ? &relay->inside : &relay->outside;
        if (!LP_PEEK(&arrival->is_own) &&
            !lp_witness_saw(witness, arrival->number, arrival->after_ns - TOGETHER_NS) &&
            !has_program_ended(relay))
            kill(relay->program, arrival->number);
    }
}

/* A signal came after the last look, which is long ago if the recorder was stopped. */
static void *run_relay(void *argument) {
    lp_signal_relay *relay = argument;
    struct pollfd inputs[] = {{relay->pending, POLLIN, 0}, {relay->wake_ups, POLLIN, 0}};
    for (int64_t last_look_ns = 0; !inputs[1].revents;) {
        int64_t look_ns = lp_os_monotonic_ns();
        take_arrivals(relay, last_look_ns);
        last_look_ns = look_ns;
        pass_on_what_is_due(relay);
        if (has_program_ended(relay))
            lp_os_limit_pipe_waits(relay->is_in_a_hurry ? HURRIED_PIPE_PATIENCE_NS
                                                        : LP_PIPE_PATIENCE_NS);
        poll(inputs, 2, LOOK_PERIOD_MS);
    }
    take_arrivals(relay, 0);
    return NULL;
}

int lp_signal_relay_start(lp_signal_relay *relay, pid_t program, char *const *words) {
    const sigset_t *watched = &relay->watched;
    relay->program = program;
    relay->pending = signalfd(-1, watched, SFD_NONBLOCK | SFD_CLOEXEC);
    relay->wake_ups = eventfd(0, EFD_CLOEXEC);
    int error = relay->pending < 0 || relay->wake_ups < 0 ? errno : 0;
    if (!error && program)
        error = lp_witness_start(&relay->inside, watched, words, false);
    if (!error && program)
        error = lp_witness_start(&relay->outside, watched, words, true);
    if (!error)
        error = lp_start_worker(&relay->thread, run_relay, relay);
    relay->has_thread = !error;
    if (error)
        lp_signal_relay_stop(relay);
    return error;
}

void lp_signal_relay_stop(lp_signal_relay *relay) {
    if (relay->has_thread && eventfd_write(relay->wake_ups, 1) == 0)
        pthread_join(relay->thread, NULL);
    relay->has_thread = false;
    lp_witness_end(&relay->inside);
    lp_witness_end(&relay->outside);
    close(relay->pending);
    close(relay->wake_ups);
    relay->pending = relay->wake_ups = -1;
}

void lp_signal_relay_offer(lp_signal_relay *relay, lp_signal_taker *take, void *context) {
    /* Pairs with the add in take_arrivals, which publishes the entry. */
    while (LP_PEEK(&relay->offered) != LP_LOAD(&relay->arrived)) {
        lp_arrival *arrival = &relay->arrivals[LP_PEEK(&relay->offered) % LP_MOST_ARRIVALS];
        if (take(context, arrival->number, arrival->was_for_group))
            LP_POKE(&arrival->is_own, true);
        LP_ADD(&relay->offered, 1); /* pairs with the loads on the relay's thread */
    }
}

bool lp_signal_relay_is_told_to_stop(const lp_signal_relay *relay) {
    return LP_PEEK(&relay->is_told_to_stop);
}
