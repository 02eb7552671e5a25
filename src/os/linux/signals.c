/* Signal handlers that take nothing from the program: each does its work and then lets happen what
 * would have happened without it.
 *
 * A program may put its own handler over ours and pass on to ours in turn. Covering that one with
 * the same function would loop, so each covering is a layer with its own function and its own
 * memory of what lay under it. */
#include "../../base/atomic.h"
#include "../../base/notation.h"
#include "../crashes.h"
#include "linux.h"
#include "own_mapping.h"

#include <signal.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LP_CRASH_LAYERS = 3,
    LP_DEEPEST_HANDLER = 1 << 20, /* bytes of stack */
    LP_SIGNAL_STACK_SIZE = 256 * 1024
};

typedef void lp_signal_action(int, siginfo_t *, void *);

static lp_os_crash_report *crash_reporter;
static struct sigaction under_crash_layer[LP_CRASH_LAYERS][SIGSYS + 1];
static unsigned crash_layers_used[SIGSYS + 1];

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

static lp_os_fault describe_fault(int number, const siginfo_t *info, const void *context) {
    bool has_address = info && info->si_code > 0;
    lp_os_fault fault = {number, has_address ? (uint64_t)(uintptr_t)info->si_addr : 0, context,
                         info, NULL};
    return fault;
}

/* A fault happens again on return, which leaves the core dump as it would have been. */
static void on_unhandled_crash(int number, siginfo_t *info, void *context) {
    lp_os_fault fault = describe_fault(number, info, context);
    crash_reporter(LP_FAULT_IS_FATAL, &fault);
    signal(number, SIG_DFL);
    if (!info || info->si_code <= 0)
        raise(number);
}

static void cover_default_action(int number) {
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_sigaction = on_unhandled_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, NULL);
}

/* After the program's handler has returned. abort goes on to end the process. A handler that gives
 * up puts the default action back, and raises the signal or lets the fault happen again. */
static bool is_fatal_after_all(int number, const siginfo_t *info) {
    LP_KEEP_ERRNO;
    struct sigaction action;
    sigset_t pending;
    if (number == SIGABRT && (!info || (info->si_code == SI_TKILL && info->si_pid == getpid())))
        return true;
    if (sigaction(number, NULL, &action) || action.sa_handler != SIG_DFL)
        return false;
    if (sigpending(&pending) == 0 && sigismember(&pending, number))
        return true;
    cover_default_action(number);
    return false;
}

static void on_crash(int layer, int number, siginfo_t *info, void *context) {
    lp_os_fault fault = describe_fault(number, info, context);
    fault.frame = __builtin_frame_address(0);
    crash_reporter(LP_FAULT_GOES_TO_HANDLER, &fault);
    call_handler(&under_crash_layer[layer][number], number, info, context);
    crash_reporter(is_fatal_after_all(number, info) ? LP_FAULT_IS_FATAL : LP_FAULT_WAS_HANDLED,
                   &fault);
}

static uintptr_t stack_pointer_at(const void *interrupted) {
    const mcontext_t *machine = &((const ucontext_t *)interrupted)->uc_mcontext;
#ifdef __x86_64__
    return (uintptr_t)machine->gregs[REG_RSP];
#else
    return (uintptr_t)machine->sp;
#endif
}

/* The handler's frames lie a little above the caller's on the same stack, and the kernel's record
 * of the signal has not been written over. */
__attribute__((no_sanitize("address"))) bool lp_os_is_handling(const lp_os_fault *fault,
                                                               const lp_os_fault *later) {
    LP_KEEP_ERRNO;
    const uintptr_t there = (uintptr_t)fault->frame;
    /* A handler may pass its own fault on to an older handler. */
    const uintptr_t here = later && later->interrupted && later->interrupted != fault->interrupted
                               ? stack_pointer_at(later->interrupted)
                               : (uintptr_t)__builtin_frame_address(0);
    const siginfo_t *info = (const siginfo_t *)fault->record;
    stack_t stack;
    if (there - here > LP_DEEPEST_HANDLER || sigaltstack(NULL, &stack) ||
        (here - (uintptr_t)stack.ss_sp < stack.ss_size) !=
            (there - (uintptr_t)stack.ss_sp < stack.ss_size))
        return false;
    return !info || (info->si_signo == fault->signal_number &&
                     (info->si_code <= 0 || (uintptr_t)info->si_addr == fault->address));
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
    if (sigaction(number, NULL, &action))
        return;
    if (action.sa_handler == SIG_DFL)
        cover_default_action(number);
    if (!is_handler(&action) || action.sa_sigaction == on_unhandled_crash ||
        layer >= LP_CRASH_LAYERS)
        return;
    for (unsigned i = 0; i < layer; i++)
        if (action.sa_sigaction == layers[i])
            return;
    /* The program's mask and flags stay, so that its handler runs as it asked to. */
    under_crash_layer[layer][number] = action;
    action.sa_flags |= SA_SIGINFO;
    action.sa_sigaction = layers[layer];
    crash_layers_used[number]++;
    sigaction(number, &action, NULL);
}

void lp_os_catch_crashes(lp_os_crash_report *report) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    LP_KEEP_ERRNO;
    if (!crash_reporter)
        crash_reporter = report;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        cover_crash_signal(fatal[i]);
}

/* The odd size tells our stacks from any that the program set. */
#define LP_SIGNAL_STACK_MARK (LP_SIGNAL_STACK_SIZE - 48)

void lp_os_prepare_thread_for_crash(void) {
    LP_KEEP_ERRNO;
    stack_t stack;
    if (sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE))
        return;
    stack.ss_sp = mmap(NULL, LP_SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE | LP_MAP_OWN, -1, 0);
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
