#include "os/tools/signals.h"

#include "os/os.h"

#include <signal.h>

static void (*cleaner)(void);
static sigset_t held;

static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void lp_os_survive_failed_writes(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static void clean_up_and_die(int number) {
    cleaner();
    (void)raise(number);
}

void lp_os_clean_up_at_interrupt(void (*clean_up)(void)) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = clean_up_and_die, .sa_flags = SA_RESETHAND};
    cleaner = clean_up;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (!is_ignored(fatal[i]))
            sigaction(fatal[i], &action, NULL);
}

/* Those of a write are blocked and not ignored, which a command would inherit. */
void lp_os_hold_interrupts(bool even_ignored) {
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&held);
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++)
        if (even_ignored || !is_ignored(interrupts[i]))
            sigaddset(&held, interrupts[i]);
    sigset_t blocked = held;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

void lp_os_release_interrupts(void) {
    pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}

lp_interrupt lp_os_take_interrupt(int64_t timeout_ns) {
    const struct timespec timeout = {timeout_ns / LP_SECOND, timeout_ns % LP_SECOND};
    siginfo_t info;
    int number = sigtimedwait(&held, &info, &timeout);
    return (lp_interrupt){number > 0 ? number : 0, number == SIGINT && info.si_code == SI_KERNEL};
}
