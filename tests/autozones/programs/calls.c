#include "scenarios.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <lapse/lapse.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

static __thread jmp_buf landing;
static volatile int two = 2;
static char **plugins;

APART void leaf(void) {
    USE(0);
}

APART void after(void) {
    leaf();
}

INLINED void inlined(void) {
    leaf();
}

/* ---- Calls that all return ---- */

APART void recurse(int depth) {
    if (depth > 1)
        recurse(depth - 1);
    USE(0);
}

APART int eight(int a, int b, int c, int d, int e, int f, int g, int h) {
    inlined();
    return two == a ? eight(0, b, c, d, e, f, g, h + a) + 1 : b + c + d + e + f + g + h;
}

APART void grow(int depth) {
    USE(alloca((size_t)two * 100));
    inlined();
    if (depth > 1)
        grow(depth - 1);
    inlined();
}

APART void callback(void) {
    char big[40000];
    USE(big);
}

APART UNSEEN void call_back(void (*volatile function)(void)) {
    function();
    USE(0);
}

APART void nesting(void) {
    inlined();
    recurse(two + 1);
    USE(eight(two, two, two, two, two, two, two, two));
    grow(two);
    call_back(callback);
    LAPSE_ZONE("manual");
    after();
}

APART void too_deep(void) {
    recurse(20000 * two);
    after();
}

APART void keeps_errno(void) {
    errno = EDOM;
    after();
    if (errno != EDOM)
        exit(1);
}

APART void resumer(void) {
    lapse_resume();
    leaf();
}

APART void suspending(void) {
    lapse_suspend();
    after();
    resumer();
    after();
    lapse_suspend();
}

APART void statuses(void) {
    lapse_set_status("after", LAPSE_OFF);
    lapse_set_status("rec*", LAPSE_ON_WITHOUT_CHILDREN);
    lapse_set_min_duration("inlined", 3600000000000);
    after();
    recurse(two);
    inlined();
}

/* ---- longjmp ---- */

APART void thrower(void) {
    longjmp(landing, 1);
}

APART void middle(void) {
    thrower();
    USE(0);
}

APART void big(void) {
    char bytes[4000] = "";
    USE(bytes);
}

INLINED void inlined_middle(void) {
    thrower();
}

#define TRY(call)         \
    if (!setjmp(landing)) \
    call

APART void catcher(void) {
    TRY(middle());
}

APART void jump_then_return(void) {
    catcher();
    after();
}

APART void jump_then_call(void) {
    TRY(middle());
    after();
    TRY(thrower());
    big();
    TRY(middle());
    inlined();
}

APART void jump_in_a_loop(void) {
    for (volatile int i = 0; i < two; i++)
        TRY(thrower());
}

APART void jump_from_inlined(void) {
    for (volatile int i = 0; i < two; i++)
        TRY(inlined_middle());
    after();
}

APART void jump_through_pointers(void) {
    static void (*volatile const steps[])(void) = {thrower, after, thrower, big, middle, thrower};
    for (volatile int i = 0; i < 6; i++)
        TRY(steps[i]());
}

APART void descend(int depth) {
    if (depth == 0)
        thrower();
    if (depth != two) {
        descend(depth - 1);
    } else {
        TRY(descend(depth - 1));
    }
    leaf();
}

APART void jump_within_recursion(void) {
    descend(two + 1);
}

APART UNSEEN void unseen_catcher(void) {
    TRY(middle());
}

INLINED void inlined_caller(void) {
    unseen_catcher();
    leaf();
}

APART void jump_to_unseen_code(void) {
    inlined_caller();
    after();
}

/* ---- Other stacks and threads ---- */

static sigjmp_buf signal_landing;
static char other_stack[1 << 17];

APART void handler(int number) {
    leaf();
    if (number == SIGUSR2)
        siglongjmp(signal_landing, 1);
}

UNSEEN static void handle(int number, void (*with)(int), int flags) {
    sigaction(number, &(struct sigaction){.sa_handler = with, .sa_flags = flags}, NULL);
}

APART void raiser(int number) {
    raise(number);
    leaf();
}

APART void signals(void) {
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    for (volatile int i = 0; i < two; i++) {
        handle(SIGUSR1, handler, i ? SA_ONSTACK : 0);
        handle(SIGUSR2, handler, i ? SA_ONSTACK : 0);
        raiser(SIGUSR1);
        if (!sigsetjmp(signal_landing, 1))
            raiser(SIGUSR2);
    }
    after();
}

static volatile sig_atomic_t ticks;

APART void tick(int number) {
    (void)number;
    if (ticks < 500) {
        ticks = ticks + 1;
        big();
    }
}

APART void signal_storm(void) {
    handle(SIGALRM, tick, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (ticks < 500)
        after();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static ucontext_t scheduler, coroutine;

APART void yield(void) {
    swapcontext(&coroutine, &scheduler);
    leaf();
}

APART void resume(void) {
    swapcontext(&scheduler, &coroutine);
}

APART void coroutines(void) {
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, yield, 0);
    resume();
    after();
    resume();
}

APART void at_thread_exit(void *value) {
    USE(value);
}

APART void *thread(void *key) {
    pthread_setspecific(*(pthread_key_t *)key, key);
    TRY(middle());
    after();
    return NULL;
}

APART void threads(void) {
    pthread_key_t key;
    pthread_key_create(&key, at_thread_exit);
    pthread_t ids[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&ids[i], NULL, thread, &key);
    for (int i = 0; i < 3; i++)
        pthread_join(ids[i], NULL);
}

/* ---- Libraries ---- */

APART void unloading(void) {
    for (char **path = plugins; *path; path++) {
        void *plugin = dlopen(*path, RTLD_NOW);
        if (!plugin)
            exit(1);
        ((void (*)(void))dlsym(plugin, "run_plugin"))();
        dlclose(plugin);
    }
}

UNSEEN int main(int count, char **arguments) {
    plugins = arguments + 2;
    OFFER(nesting)
    OFFER(too_deep)
    OFFER(keeps_errno)
    OFFER(suspending)
    OFFER(statuses)
    OFFER(jump_then_return)
    OFFER(jump_then_call)
    OFFER(jump_in_a_loop)
    OFFER(jump_from_inlined)
    OFFER(jump_through_pointers)
    OFFER(jump_within_recursion)
    OFFER(jump_to_unseen_code)
    OFFER(signals)
    OFFER(signal_storm)
    OFFER(coroutines)
    OFFER(threads)
    OFFER(unloading)
    return 2;
}
