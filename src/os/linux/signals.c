/* Signal handlers that take nothing from the program: each does its work and then lets happen what
 * would have happened without it.
 *
 * A program may put its own handler over ours and pass on to ours in turn. Covering that one with
 * the same function would loop, so each covering is a layer with its own function and its own
 * memory of what lay under it. */
#include "../../format/notation.h"
#include "../atomic.h"
#include "linux.h"

#include <signal.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

enum {
    LP_CRASH_LAYERS = 3,
    LP_SIGNAL_STACK_SIZE = 256 * 1024
};

typedef void lp_signal_action(int, siginfo_t *, void *);

static lp_os_crash_report *crash_reporter;
static struct sigaction under_crash_layer[LP_CRASH_LAYERS][SIGSYS + 1];
static unsigned crash_layers_used[SIGSYS + 1];
static uint32_t covering_crash_signals;

static void (*signal_handlers[NSIG])(void);
static struct sigaction under_signal_handler[NSIG];

static bool is_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void call_handler(const struct sigaction *action, int number, siginfo_t *info,
                         void *context) {
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
}

static void on_crash(int layer, int number, siginfo_t *info, void *context) {
    const struct sigaction *under = &under_crash_layer[layer][number];
    bool is_fault = info && info->si_code > 0;
    crash_reporter(number, is_fault ? (uint64_t)(uintptr_t)info->si_addr : 0, context);
    if (is_handler(under)) {
        call_handler(under, number, info, context);
        return;
    }
    /* A fault happens again on return, which leaves the core dump as it would have been. */
    sigaction(number, under, NULL);
    if (!is_fault)
        raise(number);
}

static void on_crash_0(int number, siginfo_t *info, void *at) {
    on_crash(0, number, info, at);
}
static void on_crash_1(int number, siginfo_t *info, void *at) {
    on_crash(1, number, info, at);
}
static void on_crash_2(int number, siginfo_t *info, void *at) {
    on_crash(2, number, info, at);
}

static void cover_crash_signal(int number) {
    static lp_signal_action *const layers[LP_CRASH_LAYERS] = {on_crash_0, on_crash_1, on_crash_2};
    unsigned layer = crash_layers_used[number];
    struct sigaction action;
    if (layer >= LP_CRASH_LAYERS || sigaction(number, NULL, &action) ||
        action.sa_handler == SIG_IGN)
        return;
    for (unsigned i = 0; i < layer; i++)
        if (action.sa_sigaction == layers[i])
            return;
    /* The program's mask and flags stay, so that its handler runs as it asked to. */
    under_crash_layer[layer][number] = action;
    action.sa_flags = is_handler(&action) ? action.sa_flags | SA_SIGINFO : SA_SIGINFO | SA_ONSTACK;
    action.sa_sigaction = layers[layer];
    crash_layers_used[number]++;
    sigaction(number, &action, NULL);
}

void lp_os_catch_crashes(lp_os_crash_report *report) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    LP_KEEP_ERRNO;
    if (LP_EXCHANGE(&covering_crash_signals, 1))
        return;
    if (!crash_reporter)
        crash_reporter = report;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        cover_crash_signal(fatal[i]);
    LP_RELEASE(&covering_crash_signals, 0); /* pairs with the exchange above */
}

/* The odd size tells our stacks from any that the program set. */
#define LP_SIGNAL_STACK_MARK (LP_SIGNAL_STACK_SIZE - 48)

void lp_os_prepare_thread_for_crash(void) {
    LP_KEEP_ERRNO;
    stack_t stack;
    if (sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE))
        return;
    stack.ss_sp = mmap(NULL, LP_SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    stack.ss_size = LP_SIGNAL_STACK_MARK;
    stack.ss_flags = 0;
    if (stack.ss_sp != MAP_FAILED && sigaltstack(&stack, NULL))
        munmap(stack.ss_sp, LP_SIGNAL_STACK_SIZE);
}

void lp_linux_release_signal_stack(void) {
    LP_KEEP_ERRNO;
    stack_t stack;
    if (sigaltstack(NULL, &stack) || stack.ss_flags || stack.ss_size != LP_SIGNAL_STACK_MARK)
        return;
    stack.ss_flags = SS_DISABLE;
    if (sigaltstack(&stack, NULL) == 0)
        munmap(stack.ss_sp, LP_SIGNAL_STACK_SIZE);
}

static void on_caught_signal(int number, siginfo_t *info, void *context) {
    signal_handlers[number]();
    if (is_handler(&under_signal_handler[number]))
        call_handler(&under_signal_handler[number], number, info, context);
}

void lp_os_catch_signal(int signal_number, void (*handler)(void)) {
    LP_KEEP_ERRNO;
    if (signal_handlers[signal_number])
        return;
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_sigaction = on_caught_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    signal_handlers[signal_number] = handler;
    sigaction(signal_number, &action, &under_signal_handler[signal_number]);
}

bool lp_os_parse_signal(const char *text, int *signal_number) {
    static const struct {
        const char *name;
        int number;
    } named[] = {{"HUP", SIGHUP},   {"INT", SIGINT},     {"QUIT", SIGQUIT}, {"USR1", SIGUSR1},
                 {"USR2", SIGUSR2}, {"ALRM", SIGALRM},   {"TERM", SIGTERM}, {"CONT", SIGCONT},
                 {"TSTP", SIGTSTP}, {"URG", SIGURG},     {"XCPU", SIGXCPU}, {"VTALRM", SIGVTALRM},
                 {"PROF", SIGPROF}, {"WINCH", SIGWINCH}, {"PWR", SIGPWR}};
    uint64_t number = 0;
    if (strncasecmp(text, "SIG", 3) == 0)
        text += 3;
    if (strncasecmp(text, "RTMIN", 5) == 0) {
        if (text[5] && (text[5] != '+' || !lp_parse_count(text + 6, &number)))
            return false;
        number += (uint64_t)SIGRTMIN;
    } else if (!lp_parse_count(text, &number)) {
        number = 0;
    }
    *signal_number = number >= (uint64_t)SIGRTMIN && number <= (uint64_t)SIGRTMAX ? (int)number : 0;
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (strcasecmp(text, named[i].name) == 0 || number == (uint64_t)named[i].number)
            *signal_number = named[i].number;
    return *signal_number != 0;
}
