/* The timer inside a sampled process: a thread that gives each of the others a timer on its own
 * processor time, and the signal handler that those timers call. See timer.h.
 *
 * The program must not notice. Such a timer fires only while its thread runs, so it ends no sleep.
 * The signal is one that the program does not handle: SIGURG if that is free, since it does no harm
 * after an exec or after the program has reset its handlers. If the program takes it later, the
 * agent moves on to another. A thread that blocks the signal or waits for signals gets no timer,
 * and its time is reported without a stack.
 * The agent's memory is mapped, since the program may be tracking malloc. */
#include "../stacks.h"
#include "timer.h"
#include "worker.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LP_AGENT_PERIOD_NS (10 * LP_MILLISECOND)

enum {
    LP_MAX_TIMED_THREADS = 1 << 14,
    LP_PASSES_PER_NAME_CHECK = 32,
    LP_AGENT_STACK_BYTES = 256 << 10,
    LP_KEEPER_STACK_BYTES = 1 << 20,
    LP_TIMER_MARK = 0x4c617073
};

typedef struct lp_timed_thread {
    uint32_t id;
    int timer; /* the kernel's number for it, or -1 */
    int64_t processor_ns;
    bool is_present, is_programs;
    char name[LP_THREAD_NAME_SIZE + 1];
} lp_timed_thread;

typedef struct lp_agent {
    char address[LP_TIMER_ADDRESS_SIZE];
    lp_timer_board *board;
    int signal_number; /* 0: it has none */
    int64_t period_ns;
    bool has_complained, program_lives;
    uint32_t keeper_is_named; /* the agent sleeps on this */
    uint32_t ending_thread; /* the agent's own, once its work is done; its keeper sleeps on this */
    uint32_t passes;
    size_t count, next_guess;
    lp_timed_thread threads[LP_MAX_TIMED_THREADS];
} lp_agent;

/* For the handler, which may run after the agent has ended: a board is never unmapped. */
static lp_timer_board *agents_board;
/* The process's id for the reader, if that is in another PID namespace; else 0. */
static uint32_t agents_outer_process;
/* The process in which this copy of the code has started an agent, until that is to stop. */
static uint32_t agents_process;

static lp_timer_slot *take_slot(lp_timer_board *board, lp_sampler_record_kind kind,
                                uint32_t thread) {
    for (size_t i = 0; i < LP_TIMER_SLOTS; i++) {
        uint8_t state = LP_TIMER_SLOT_FREE;
        if (LP_PEEK(&board->states[i]) != state ||
            !LP_REPLACE(&board->states[i], &state, LP_TIMER_SLOT_TAKEN))
            continue;
        uint32_t outer = LP_PEEK(&agents_outer_process), own = (uint32_t)getpid();
        bool is_main = thread == own;
        board->slots[i].record = lp_new_sampler_record(
            kind, outer ? outer : own, outer && is_main ? outer : thread, lp_os_monotonic_ns());
        board->slots[i].record.has_inner_id = outer && !is_main;
        return &board->slots[i];
    }
    return NULL;
}

static void post_slot(lp_timer_board *board, const lp_timer_slot *slot) {
    /* Pairs with the acquire in lp_os_timer_read. */
    LP_RELEASE(&board->states[slot - board->slots], LP_TIMER_SLOT_FILLED);
}

static void post_news(lp_timer_board *board, lp_sampler_record_kind kind, uint32_t thread,
                      const char *name) {
    lp_timer_slot *slot = take_slot(board, kind, thread);
    if (!slot)
        return;
    slot->record.size = name ? strlen(name) + 1 : 0;
    /* ThreadSanitizer would see a memcpy here, but not that the slot has changed hands. */
    for (size_t i = 0; i < slot->record.size; i++)
        LP_POKE(&slot->content.name[i], name[i]);
    post_slot(board, slot);
}

/* A signal that comes during a system call waits for its end. The instruction of that name leaves
 * the address after it in rcx. */
static bool has_just_left_kernel(const ucontext_t *context) {
#ifdef __x86_64__
    const greg_t *registers = context->uc_mcontext.gregs;
    return registers[REG_RCX] == registers[REG_RIP] || registers[REG_RCX] == registers[REG_RIP] + 2;
#else
    (void)context;
    return false;
#endif
}

/* The kernel looks at these timers only on its own tick, and counts the periods that passed. */
static void on_timer(int number, siginfo_t *info, void *context) {
    LP_KEEP_ERRNO;
    (void)number;
    lp_timer_board *board = LP_ACQUIRE(&agents_board); /* pairs with join_board */
    int64_t period_ns = board ? LP_PEEK(&board->period_ns) : 0;
    if (!info || !context || info->si_code != SI_TIMER ||
        info->si_value.sival_int != LP_TIMER_MARK || !period_ns)
        return;
    bool unwinds = LP_PEEK(&board->unwinds);
    lp_timer_slot *slot = take_slot(board, unwinds ? LP_SAW_SAMPLE : LP_SAW_FRAME_CHAIN,
                                    (uint32_t)syscall(SYS_gettid));
    if (!slot) {
        LP_ADD(&board->lost_samples, 1);
        return;
    }
    size_t count =
        lp_os_interrupted_stack(context, unwinds, slot->content.addresses, LP_SAMPLE_DEPTH);
    slot->record.size = count * sizeof(uint64_t);
    slot->record.is_in_kernel = has_just_left_kernel((const ucontext_t *)context);
    slot->record.core = lp_os_current_core();
    slot->record.number = (uint64_t)period_ns * (1 + (uint64_t)info->si_overrun);
    post_slot(board, slot);
}

/* True if the signal is the agent's now. */
static bool claim_timer_signal(int number) {
    struct sigaction action, before;
    if (sigaction(number, NULL, &before))
        return false;
    if (before.sa_handler != SIG_DFL)
        return before.sa_sigaction == on_timer;
    memset(&action, 0, sizeof action);
    action.sa_sigaction = on_timer;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    if (sigaction(number, &action, &before))
        return false;
    if (before.sa_handler != SIG_DFL)
        sigaction(number, &before, NULL);
    return before.sa_handler == SIG_DFL;
}

/* Programs count real-time signals up from the lowest, and Valgrind takes the highest. */
static int find_timer_signal(int present) {
    if (present && claim_timer_signal(present))
        return present;
    if (claim_timer_signal(SIGURG))
        return SIGURG;
    for (int number = SIGRTMAX - 1; number > (SIGRTMIN + SIGRTMAX) / 2; number--)
        if (claim_timer_signal(number))
            return number;
    return 0;
}

/* What pthread_getcpuclockid gives, for a thread that is known only by its number. */
static clockid_t processor_clock_of(uint32_t thread) {
    return (clockid_t)(~thread << 3 | 6);
}

static void stop_timer(lp_timed_thread *thread) {
    if (thread->timer >= 0)
        syscall(SYS_timer_delete, thread->timer);
    thread->timer = -1;
}

static void start_timer(const lp_agent *agent, lp_timed_thread *thread) {
    struct sigevent event;
    memset(&event, 0, sizeof event);
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = agent->signal_number;
    event.sigev_value.sival_int = LP_TIMER_MARK;
#ifdef sigev_notify_thread_id
    event.sigev_notify_thread_id = (pid_t)thread->id;
#else
    event._sigev_un._tid = (pid_t)thread->id;
#endif
    struct timespec period = {agent->period_ns / LP_SECOND, agent->period_ns % LP_SECOND};
    struct itimerspec schedule = {period, period};
    if (syscall(SYS_timer_create, processor_clock_of(thread->id), &event, &thread->timer))
        thread->timer = -1;
    else
        syscall(SYS_timer_settime, thread->timer, 0, &schedule, NULL);
}

/* While a thread is in sigwait, the signals that it waits for show as not blocked. */
static bool would_take_signal(const lp_timed_thread *thread, const char *status, int number) {
    const char *mask = strstr(status, "\nSigBlk:\t");
    char call[32];
    if (!number || (mask && strtoull(mask + strlen("\nSigBlk:\t"), NULL, 16) >> (number - 1) & 1))
        return false;
    if (thread->timer >= 0)
        return true;
    lp_linux_read_thread_file(thread->id, "syscall", call, sizeof call);
    return strtol(call, NULL, 10) != SYS_rt_sigtimedwait;
}

/* Threads are listed in the order of their starts, as they are kept here. */
static lp_timed_thread *find_timed_thread(lp_agent *agent, uint32_t id) {
    for (size_t tried = 0; tried < agent->count; tried++) {
        lp_timed_thread *thread = &agent->threads[agent->next_guess++ % agent->count];
        if (thread->id == id)
            return thread;
    }
    if (agent->count == LP_MAX_TIMED_THREADS)
        return NULL;
    lp_timed_thread fresh = {id, -1, -1, false, false, ""};
    agent->threads[agent->count] = fresh;
    return &agent->threads[agent->count++];
}

static void post_time_without_stack(lp_timer_board *board, uint32_t thread, int64_t ns) {
    lp_timer_slot *slot = take_slot(board, LP_SAW_SAMPLE, thread);
    if (!slot)
        return;
    slot->content.addresses[0] = LP_CUT_ADDRESS;
    slot->record.size = sizeof(uint64_t);
    slot->record.core = UINT32_MAX; /* one less than none */
    slot->record.number = (uint64_t)ns;
    post_slot(board, slot);
}

/* Nothing about a thread that has not run can have changed, but for a name that another gave it. */
static void tend_thread(void *context, uint32_t process, uint32_t id) {
    lp_agent *agent = (lp_agent *)context;
    lp_timed_thread *thread = find_timed_thread(agent, id);
    struct timespec used = {0, 0};
    if (!thread)
        return;
    thread->is_present = true;
    clock_gettime(processor_clock_of(id), &used);
    if (used.tv_sec * LP_SECOND + used.tv_nsec == thread->processor_ns &&
        (agent->passes + id) % LP_PASSES_PER_NAME_CHECK)
        return;
    const int64_t before_ns = thread->processor_ns;
    thread->processor_ns = used.tv_sec * LP_SECOND + used.tv_nsec;
    if (thread->is_programs && thread->timer < 0 && agent->signal_number && before_ns >= 0 &&
        thread->processor_ns - before_ns >= agent->period_ns / 2)
        post_time_without_stack(agent->board, id, thread->processor_ns - before_ns);
    char name[sizeof thread->name], status[4096];
    lp_os_name_of(id, name, sizeof name);
    thread->is_programs = !lp_linux_is_profilers_thread(process, id, name) &&
                          lp_linux_read_thread_file(id, "status", status, sizeof status) &&
                          !strstr(status, "\nState:\tZ");
    if (thread->is_programs && strcmp(name, thread->name) != 0)
        post_news(agent->board, LP_SAW_NAME, id, name);
    memcpy(thread->name, name, sizeof name);
    if (!thread->is_programs || !would_take_signal(thread, status, agent->signal_number))
        stop_timer(thread);
    else if (thread->timer < 0)
        start_timer(agent, thread);
}

static void forget_absent_threads(lp_agent *agent) {
    size_t kept = 0;
    agent->program_lives = false;
    for (size_t i = 0; i < agent->count; i++) {
        lp_timed_thread thread = agent->threads[i];
        if (!thread.is_present) {
            stop_timer(&thread);
            post_news(agent->board, LP_SAW_DEATH, thread.id, NULL);
            continue;
        }
        agent->program_lives = agent->program_lives || thread.is_programs;
        thread.is_present = false;
        agent->threads[kept++] = thread;
    }
    agent->count = kept;
    agent->next_guess = 0;
}

static void tend_timers(lp_agent *agent, int64_t period_ns) {
    int signal_number = period_ns ? find_timer_signal(agent->signal_number) : 0;
    if (period_ns != agent->period_ns || signal_number != agent->signal_number)
        for (size_t i = 0; i < agent->count; i++) {
            stop_timer(&agent->threads[i]);
            agent->threads[i].processor_ns = -1;
            agent->threads[i].name[0] = '\0';
        }
    agent->passes++;
    agent->period_ns = period_ns;
    agent->signal_number = signal_number;
    if (period_ns && !signal_number && !agent->has_complained) {
        agent->has_complained = true;
        post_news(agent->board, LP_SAW_NO_FREE_SIGNAL, (uint32_t)getpid(), NULL);
    }
    if (lp_linux_each_thread((uint32_t)getpid(), tend_thread, agent))
        forget_absent_threads(agent);
}

static void join_board(lp_agent *agent, uint32_t outer_process) {
    const uint32_t process = (uint32_t)getpid();
    LP_POKE(&agents_outer_process, outer_process == process ? 0 : outer_process);
    LP_RELEASE(&agents_board, agent->board); /* pairs with the acquire in on_timer */
    post_news(agent->board, LP_SAW_AGENT, process, NULL);
}

/* If the main thread left by pthread_exit, the agent must not keep the process alive. */
static void tend_timers_until_done(lp_agent *agent) {
    lp_timer_board *board = agent->board;
    for (agent->program_lives = true; agent->program_lives;) {
        /* Pairs with the adds in wake_agents and lp_timer_stop_agent. */
        uint32_t changes = LP_LOAD(&board->changes);
        if (LP_PEEK(&board->is_closed) || !LP_PEEK(&agents_process))
            break;
        tend_timers(agent, LP_PEEK(&board->period_ns));
        lp_os_wait(&board->changes, changes, agent->period_ns ? LP_AGENT_PERIOD_NS : LP_SECOND / 4);
    }
    tend_timers(agent, 0);
}

static void release_keeper(lp_agent *agent, uint32_t ending_thread) {
    /* Pairs with the acquire in outlive_agent. */
    LP_RELEASE(&agent->ending_thread, ending_thread);
    lp_os_wake(&agent->ending_thread);
}

static void *run_agent(void *argument) {
    lp_agent *agent = (lp_agent *)argument;
    prctl(PR_SET_NAME, LP_TIMER_THREAD_NAME);
    lp_linux_leave_programs_descriptors();
    uint32_t outer_process;
    if (!agent->board && (agent->board = lp_timer_request_board(agent->address, &outer_process)))
        join_board(agent, outer_process);
    while (!LP_PEEK(&agent->keeper_is_named))
        lp_os_wait(&agent->keeper_is_named, 0, LP_SECOND);
    if (agent->board)
        tend_timers_until_done(agent);
    release_keeper(agent, (uint32_t)syscall(SYS_gettid));
    return NULL;
}

/* Not by a join. The agent ends just as the process does, and ThreadSanitizer fails a program that
 * exits between the end of a thread and its join. */
static void outlive_agent(lp_agent *agent) {
    uint32_t thread;
    while (!(thread = LP_ACQUIRE(&agent->ending_thread))) /* pairs with the release in run_agent */
        lp_os_wait(&agent->ending_thread, 0, 60 * LP_SECOND);
    while (!lp_os_thread_has_ended(thread))
        lp_os_wait(&agent->ending_thread, thread, LP_MILLISECOND);
}

/* The last thread to end runs the program's exit handlers, and they need its descriptors. */
static void *keep_descriptors_for_agent(void *argument) {
    lp_agent *agent = (lp_agent *)argument;
    prctl(PR_SET_NAME, LP_TIMER_THREAD_NAME);
    LP_POKE(&agent->keeper_is_named, 1);
    lp_os_wake(&agent->keeper_is_named);
    outlive_agent(agent);
    munmap(agent, sizeof *agent);
    return NULL;
}

/* A process may hold several copies of this code, so an agent is known by its thread's name. */
static void look_for_agent(void *is_found, uint32_t process, uint32_t thread) {
    char name[LP_THREAD_NAME_SIZE + 1];
    (void)process;
    lp_os_name_of(thread, name, sizeof name);
    if (strcmp(name, LP_TIMER_THREAD_NAME) == 0)
        *(bool *)is_found = true;
}

static bool process_has_agent(void) {
    bool has_agent = false;
    lp_linux_each_thread((uint32_t)getpid(), look_for_agent, &has_agent);
    return has_agent;
}

/* It is named from here too, for another copy that looks at once. */
static int start_agent_thread(void *(*run)(void *), size_t stack_bytes, lp_agent *agent) {
    pthread_t thread;
    int error = lp_start_small_worker(&thread, stack_bytes, run, agent);
    if (error)
        return error;
    if (!lp_linux_proc_is_foreign())
        pthread_setname_np(thread, LP_TIMER_THREAD_NAME);
    pthread_detach(thread);
    return 0;
}

/* Both threads start from here, since starting one allocates, and a thread that allocates gets an
 * arena of many megabytes. */
int lp_os_start_timer_agent(const char *address) {
    LP_KEEP_ERRNO;
    if (!lp_linux_number_in_proc((uint32_t)getpid()))
        return ENOENT;
    if (process_has_agent())
        return 0;
    void *memory = mmap(NULL, sizeof(lp_agent), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return errno;
    lp_agent *agent = (lp_agent *)memory;
    snprintf(agent->address, sizeof agent->address, "%s", address);
    LP_POKE(&agents_board, (lp_timer_board *)NULL);
    LP_POKE(&agents_process, (uint32_t)getpid());
    agent->board = lp_timer_open_board(address);
    if (agent->board)
        join_board(agent, 0);
    int error = agent->board || lp_timer_can_request_board(address)
                    ? start_agent_thread(keep_descriptors_for_agent, LP_KEEPER_STACK_BYTES, agent)
                    : EACCES;
    if (error)
        munmap(agent, sizeof *agent);
    else if ((error = start_agent_thread(run_agent, LP_AGENT_STACK_BYTES, agent)) != 0)
        release_keeper(agent, INT32_MAX); /* which no thread has */
    return error;
}

static lp_timer_board *board_of_own_agent(void) {
    /* Pairs with the release in join_board. */
    return LP_PEEK(&agents_process) == (uint32_t)getpid() ? LP_ACQUIRE(&agents_board) : NULL;
}

static void post_name(void *board, const lp_sampler_record *named) {
    post_news((lp_timer_board *)board, LP_SAW_NAME, named->thread, (const char *)named->bytes);
}

void lp_timer_report_names(void) {
    lp_timer_board *board = board_of_own_agent();
    lp_sampler_record_sink sink = {post_name, board};
    if (board && LP_PEEK(&board->period_ns))
        lp_os_survey_threads((uint32_t)getpid(), 0, &sink);
}

bool lp_timer_stop_agent(void) {
    LP_KEEP_ERRNO;
    lp_timer_board *board = board_of_own_agent();
    uint32_t process = (uint32_t)getpid(), never = 0;
    if (!LP_REPLACE(&agents_process, &process, 0))
        return false;
    if (board) {
        LP_ADD(&board->changes, 1); /* pairs with the load in tend_timers_until_done */
        lp_os_wake(&board->changes);
    }
    while (process_has_agent())
        lp_os_wait(&never, 0, LP_MILLISECOND);
    return true;
}
