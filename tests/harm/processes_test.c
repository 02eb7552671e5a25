/* Locked memory, and children that are made in every way. */
#include "client/scenario.h"
#include "support/commands.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static long mapped_kib(void) {
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtol(text, NULL, 10) * sysconf(_SC_PAGESIZE) / 1024;
}

static void limit_locked_memory(long kib) {
    struct rlimit limit = {(rlim_t)kib * 1024, (rlim_t)kib * 1024};
    if (setrlimit(RLIMIT_MEMLOCK, &limit))
        exit(77);
    REQUIRE(geteuid() != 0 || setuid(65534) == 0);
}

PROGRAM(locks_memory) {
    make_zones(1);
    LAPSE_FRAME();
    limit_locked_memory(6 << 10);
    REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
}

TEST(a_program_that_is_not_recorded_can_lock_its_memory) {
    if (IS_SANITIZED || process_run(&ran, "%s locks_memory", self) == 77)
        skip();
    assert_int_equal(ran.status, 0);
}

PROGRAM(measures_itself) {
    make_zones(3000000);
    printf("%ld", mapped_kib());
}

TEST(one_that_is_maps_little_more_than_its_pool) {
    if (IS_SANITIZED)
        skip();
    FOR_EACH_HOST(where) {
        record(where, "LAPSE_POOL=4M", "measures_itself");
        assert_in_range(strtol(recorded.output, NULL, 10), 1,
                        (where == IN_RECORDER ? 12 : 20) << 10);
    }
}

static void make_sites(int count) {
    char name[32];
    for (int i = 0; i < count; i++) {
        snprintf(name, sizeof name, "site %d", i);
        lapse_end(lapse_begin(lapse_site_define(&(lapse_site){.name = name})));
    }
}

PROGRAM(locks_memory_and_records) {
    make_zones(1);
    limit_locked_memory(mapped_kib() + 1200);
    REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    make_sites(30000);
    REQUIRE(mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

TEST(the_pool_grows_without_taking_the_programs_locked_memory) {
    if (IS_SANITIZED)
        skip();
    start_recording(IN_RECORDER, "", "locks_memory_and_records");
    if (process_wait(&recorded) == 77)
        skip();
    assert_int_equal(recorded.status, 0);
    expect("select count(distinct name) from zones", "30001");
}

PROGRAM(runs_out_of_addresses) {
    make_zones(1);
    rlim_t bytes = (rlim_t)(mapped_kib() + 64) * 1024;
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
    make_zones(1000000);
    make_sites(5000);
}

TEST(and_makes_do_when_it_can_get_no_more) {
    if (IS_SANITIZED)
        skip();
    record(IN_RECORDER, "", "runs_out_of_addresses");
    expect("select count(*), sum(name = '(too many sites)') > 0 from zones", "1005001,1");
}

static void await_child(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, __WALL) == child && status == 0);
}

PROGRAM(forks_with_definitions) {
    char name[32];
    for (int i = 0; i < 100000; i++) {
        snprintf(name, sizeof name, "plot %d", i);
        lapse_plot_define(name);
    }
    lapse_id last = lapse_plot_define(name);
    pid_t child = fork();
    if (child) {
        await_child(child);
        return;
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    REQUIRE(lapse_plot_define(name) == last && lapse_plot_define("new") == last + 1);
    lapse_plot(last, 5);
    printf("%ld", usage.ru_minflt);
}

/* They take 3,000 pages. */
TEST(an_unrecorded_fork_touches_no_definitions) {
    run_alone("", "forks_with_definitions");
    if (!IS_SANITIZED)
        assert_in_range(strtol(recorded.output, NULL, 10), 1, 200);
    FOR_EACH_HOST(where) {
        record(where, "TSAN_OPTIONS=die_after_fork=0", "forks_with_definitions");
        expect("select name, value from plot_points", "plot 99999,5");
    }
}

static void work_on_new_thread(void) {
    LAPSE_ZONE("thread of the child");
}

static int work_in_child(void *zone) {
    if (strcmp(program_argument, "thread-first") == 0)
        run_on_thread(work_on_new_thread);
    lapse_end(*(lapse_token *)zone);
    make_zones(200000);
    REQUIRE(lapse_flush() == 0);
    _exit(0);
}

PROGRAM(forks_without_handlers) {
    static char stack[1 << 20];
    lapse_thread_name("forker");
    make_zones(10);
    LAPSE_BEGIN(zone, "around");
    pid_t child;
    if (strcmp(program_argument, "clone") == 0)
        child = clone(work_in_child, stack + sizeof stack, 0, &zone);
    else if (strcmp(program_argument, "syscall") == 0)
        child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    else
        child = _Fork();
    if (!child)
        work_in_child(&zone);
    make_zones(200000);
    LAPSE_END(zone);
    await_child(child);
}

TEST(a_child_has_its_own_pool_however_it_was_made) {
    static const char *const ways[] = {"_Fork", "clone", "syscall", "thread-first"};
    char program[64];
    if (IS_SANITIZED) /* they know only of fork */
        skip();
    for (int way = 0; way < 4; way++) {
        snprintf(program, sizeof program, "forks_without_handlers %s", ways[way]);
        FOR_EACH_HOST(where) {
            record(where, "LAPSE_POOL=256K", program);
            expect("select count(*), max(depth) from zones where name = 'good' group by process_id "
                   "order by 1",
                   "200000,0 | 200010,1");
            if (way < 3)
                expect("select distinct thread from zones", "forker");
            expect("select text from warnings where kind != 'incomplete'", "");
            process_run(&ran, "rm -f " TRACE ".*");
        }
    }
}

PROGRAM(becomes_a_daemon) {
    make_zones(1000);
    if (fork())
        _exit(0);
    make_zones(2000);
    REQUIRE(lapse_flush() == 0);
    announce("done");
}

TEST(a_parent_that_leaves_right_after_its_fork_loses_nothing) {
    start_recording(IN_PROGRAM, "TSAN_OPTIONS=die_after_fork=0", "becomes_a_daemon");
    process_await(&recorded, "done");
    expect("select count(*) from zones group by process_id order by 1", "1000 | 2000");
    process_wait(&recorded);
}
