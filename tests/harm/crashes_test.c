/* Crashes with the program's locks taken, and faults that are no crash. */
#include "client/scenario.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define CRASHES "select group_concat(signal) from state_events where kind = 'crash'"
#define ZONES "select count(*) from zones where name = 'good'"
#define SNAPSHOT "snapshot-1.lapse"
/* The sanitizers' own handlers would turn a fault into an exit. */
#define PLAIN "ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0 "

static bool asks_for(const char *word) {
    return strstr(program_argument, word) != NULL;
}

static void make_varied_data(void) {
    char name[32];
    for (int i = 0; i < 3000; i++) {
        snprintf(name, sizeof name, "site %d", i);
        lapse_end(lapse_begin_with_stack(lapse_site_define(&(lapse_site){.name = name}), 4, NULL));
        lapse_plot(lapse_plot_define(name), i);
    }
}

static int free_twice(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)module, (void)size, (void)unused;
    flockfile(stdout);
    flockfile(stderr);
    char *volatile block = malloc(5000), *volatile guard = malloc(5000);
    make_varied_data();
    make_zones(31000);
    free(block);
    free(block); /* NOLINT(clang-analyzer-unix.Malloc): the crash */
    return guard != NULL;
}

PROGRAM(crashes_with_all_locks) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dl_iterate_phdr(free_twice, NULL);
}

TEST(a_crash_is_saved_without_the_programs_heap_or_loader) {
    if (IS_SANITIZED) /* they have a malloc of their own */
        skip();
    for (int samples = 0; samples < 2; samples++) {
        remove(SNAPSHOT);
        start_recording(IN_PROGRAM,
                        samples ? "MALLOC_ARENA_MAX=1 LAPSE_FLIGHT=8M LAPSE_CPU_SAMPLES=1"
                                : "MALLOC_ARENA_MAX=1 LAPSE_FLIGHT=8M",
                        "crashes_with_all_locks");
        assert_int_equal(process_wait(&recorded), 128 + SIGABRT);
        for (int i = 0; i < 2; i++) {
            expect_in(i ? TRACE : SNAPSHOT, CRASHES, "6");
            expect_in(i ? TRACE : SNAPSHOT, ZONES, "31000");
        }
    }
}

static char *barrier;
static sigjmp_buf escape;

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): programs do all this */
static void on_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_addr == barrier && asks_for("jumps"))
        siglongjmp(escape, 1);
    if (info->si_addr == barrier) {
        mprotect(barrier, 4096, PROT_READ | PROT_WRITE);
        return;
    }
    if (asks_for("slowly")) {
        make_zones(1);
        sleep_ms(200);
    }
    if (asks_for("aborts"))
        abort();
    if (asks_for("_exits"))
        _exit(3);
    if (asks_for("exits"))
        exit(3);
    signal(number, SIG_DFL);
    if (asks_for("raises"))
        raise(number);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */

PROGRAM(has_faults) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    action.sa_flags |=
        (asks_for("once") ? SA_RESETHAND : 0) | (asks_for("nodefer") ? SA_NODEFER : 0);
    sigaction(SIGSEGV, &action, NULL);
    barrier = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    make_zones(1000);
    for (volatile int i = asks_for("survives") ? asks_for("once") ? 1 : 100 : 0; i > 0; i--) {
        mprotect(barrier, 4096, PROT_NONE);
        if (!sigsetjmp(escape, 1))
            *(volatile char *)barrier = 1;
    }
    if (asks_for("leaves"))
        _exit(0);
    make_zones(30000);
    LAPSE_ZONE_IF_SLOWER("doomed", 1000000000000);
    volatile uintptr_t nowhere = 0x1230;
    if (asks_for("crashes"))
        *(volatile int *)nowhere = 1;
}

static void run_with_faults(int where, const char *how, int status) {
    char program[128];
    snprintf(program, sizeof program, "has_faults %s", how);
    remove(SNAPSHOT);
    start_recording(where, PLAIN "LAPSE_FLIGHT=8M", program);
    assert_int_equal(process_wait(&recorded), status);
    assert_false(file_exists("snapshot-2.lapse") && !strstr(how, "aborts"));
}

TEST(a_fault_that_the_program_survives_is_no_crash) {
    static const char *const ways[] = {"survives", "survives,jumps", "survives,once",
                                       "survives,once,leaves"};
    for (int way = 0; way < 4; way++) {
        FOR_EACH_HOST(where) {
            run_with_faults(where, ways[way], 0);
            expect("select signal from state_events where kind = 'crash'", "");
            expect(ZONES, way == 3 ? "1000" : "31000");
            expect("select count(*) from zones where name = 'doomed'", "0");
            expect("select text from warnings where kind != 'incomplete'", "");
            assert_false(file_exists(SNAPSHOT));
        }
    }
}

static void expect_crash(const char *how, int status, const char *signals) {
    FOR_EACH_HOST(where) {
        run_with_faults(where, how, status);
        expect(CRASHES, signals);
        for (int i = 0; i < 2; i++) {
            const char *trace = i ? TRACE : SNAPSHOT;
            expect_in(trace, ZONES,
                      strstr(how, "slowly") && (i || where == IN_RECORDER) ? "31001" : "31000");
            expect_in(trace,
                      "select address, text, stack_id is not null from state_events "
                      "where signal = 11",
                      "4656,doomed,1");
            expect_in(trace, "select unfinished from zones where name = 'doomed'", "1");
        }
        remove("snapshot-2.lapse");
    }
}

TEST(and_a_later_one_that_it_does_not_is) {
    expect_crash("survives,crashes", 128 + SIGSEGV, "11");
    expect_crash("survives,jumps,crashes,raises", 128 + SIGSEGV, "11");
    expect_crash("survives,once,crashes", 128 + SIGSEGV, "11");
}

TEST(however_its_handler_ends_the_process) {
    if (IS_SANITIZED) /* they object to these calls in a handler */
        skip();
    expect_crash("survives,crashes,aborts", 128 + SIGABRT, "\"11,6\"");
    expect_crash("survives,crashes,exits", 3, "11");
    expect_crash("crashes,_exits", 3, "11");
    expect_crash("crashes,slowly,_exits", 3, "11");
    expect_crash("crashes,nodefer,raises", 128 + SIGSEGV, "11");
}
