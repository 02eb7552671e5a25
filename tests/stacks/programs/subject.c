#include "subject.h"

#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static char block[8];

/* Its last call is one that the compiler would make a jump. */
FRAME static void say(const char *text) {
    LAPSE_MESSAGE_STACK(text, 64);
}

__attribute__((constructor(101))) static void before_main(void) {
    if (getenv("SAY_EARLY"))
        say("early");
    STAY();
}

FRAME static void allocate_for_caller(void) {
    lapse_alloc_with_stack(0, block, sizeof block, 2, LAPSE_CALLER);
}

#line 1000
FRAME static void leaf(void) {
    LAPSE_ZONE_STACK("whole", 64);
    LAPSE_BEGIN_STACK(two, "two deep", 2);
    LAPSE_END(two);
    LAPSE_ZONE_STACK("none", 0);
    LAPSE_ZONE_IF_SLOWER_AS(noted, "noted", 0);
    lapse_zone_stack(noted, 1, NULL);
    allocate_for_caller();
    LAPSE_FREE_STACK(block, 1);
    lapse_free_all_with_stack(0, 1, NULL);
    LAPSE_MESSAGE("plain");
}

#line 2000
static INLINED void inlined(void) {
    leaf();
    STAY();
}

#line 3000
FRAME static void outer(void) {
    inlined();
}

FRAME static void basics(void) {
    for (volatile int i = 0; i < 100; i++)
        outer();
    lapse_suspend();
    say("suspended");
    lapse_resume();
}

static int compare(const void *a, const void *b) {
    say("sorting");
    return *(const char *)a - *(const char *)b;
}

FRAME static void realigned(size_t size) {
    _Alignas(256) volatile char aligned[256];
    volatile char *more = alloca(size);
    aligned[0] = more[0] = 1;
    say("realigned");
    more[0] = aligned[0];
}

FRAME static void large(void) {
    volatile char bytes[300000];
    bytes[0] = 64;
    realigned((size_t)bytes[0]);
    STAY();
}

static void on_signal(int number) {
    (void)number;
    say("handler"); /* NOLINT(bugprone-signal-handler): that it is safe is what is tested */
    STAY();
}

FRAME static void recurse(int levels) {
    if (levels)
        recurse(levels - 1);
    else
        LAPSE_MESSAGE_STACK("deep", 1000);
    STAY();
}

static void *on_thread(void *argument) {
    say("thread");
    return argument;
}

static void on_own_stack(void) {
    say("context");
    STAY();
}

FRAME static void shapes(void) {
    char letters[] = {'b', 'a'};
    qsort(letters, 2, 1, compare);
    large();
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    recurse(300);
    pthread_t thread;
    pthread_create(&thread, NULL, on_thread, NULL);
    pthread_join(thread, NULL);
}

FRAME static void switches_stacks(void) {
    static char stack[1 << 16];
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, on_own_stack, 0);
    swapcontext(&here, &there);
}

FRAME static void forks(void) {
    say("parent");
    (void)lapse_flush(); /* a sanitizer's allocator must not be in the drain's use at a fork */
    if (fork() == 0) {
        say("child");
        exit(0);
    }
    wait(NULL);
}

static const char *plug_in_path;

static void from_plug_in(void) {
    say(plug_in_path);
    STAY();
}

/* Prints where each was loaded. */
FRAME static void loads(char **paths) {
    for (; *paths; paths++) {
        void *library = dlopen(plug_in_path = *paths, RTLD_NOW);
        void (*enter)(void (*)(void)) = library ? dlsym(library, "enter") : NULL;
        if (!enter)
            exit(1);
        enter(from_plug_in);
        printf("%p\n", (void *)enter);
        dlclose(library);
    }
}

FRAME static void keeps_saying(void) {
    say("before");
    puts("ready");
    fflush(stdout);
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
        say("before");
        outer();
    }
}

int main(int count, char **words) {
    const char *what = count > 1 ? words[1] : "";
    if (strcmp(what, "basics") == 0 || strcmp(what, "snapshot") == 0)
        basics();
    else if (strcmp(what, "shapes") == 0)
        shapes();
    else if (strcmp(what, "context") == 0)
        switches_stacks();
    else if (strcmp(what, "fork") == 0)
        forks();
    else if (strcmp(what, "load") == 0)
        loads(words + 2);
    else if (strcmp(what, "names") == 0)
        use_names();
    else if (strcmp(what, "crash") == 0)
        crash(words[2]);
    else if (strcmp(what, "wait") == 0)
        keeps_saying();
    return strcmp(what, "snapshot") == 0 ? lapse_snapshot("t.lapse") : 0;
}
