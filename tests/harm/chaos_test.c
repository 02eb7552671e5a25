/* All the troubles together, from a seed: signals whose handlers return, stay or jump away; forks;
 * cancelled threads; a stopped recorder; and an end by exit, kill or crash.
 *
 * Each thread or child is an actor, which counts its zones in a file that the test reads. A zone is
 * counted before its begin and again after it, since a jump or a kill may come in between. */
#include "client/scenario.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    THREADS = 4,
    CHILDREN = 4,
    ACTORS = THREADS + CHILDREN,
    TROUBLES = 150,
    SEEDS = 12
};

enum ending {
    EXITS,
    ABORTS,
    FAULTS,
    IS_KILLED
};

typedef struct tally {
    long tried, begun, jumps;
} tally;

static tally *tallies;
static unsigned seed;
static int is_over;
static _Thread_local tally *own;
static _Thread_local sigjmp_buf escape;
static _Thread_local volatile sig_atomic_t may_jump;

#define COUNT(field) __atomic_fetch_add(&own->field, 1, __ATOMIC_RELAXED)

__attribute__((noinline)) static void nest(unsigned shape) {
    static const char text[2500] = "text";
    COUNT(tried);
    LAPSE_SITE(site, "zone");
    lapse_token zone = shape % 5 ? lapse_begin(&site) : lapse_begin_if_slower(&site, 0);
    COUNT(begun);
    if (shape % 64 == 1)
        lapse_zone_text(zone, text, shape % sizeof text);
    if (shape % 16 == 2)
        LAPSE_PLOT("shape", shape);
    for (unsigned i = 0; i < shape % 3; i++)
        nest(shape / (4 + i));
    lapse_end(zone);
}

static void record_and_return(int number) {
    if (own)
        nest((unsigned)number * 1234);
}

static void record_and_stay(int number) {
    sig_atomic_t could_jump = may_jump;
    may_jump = 0;
    for (int i = 0; own && i < 300; i++)
        nest((unsigned)(number + i));
    sleep_ms(5);
    may_jump = could_jump;
}

static void jump_away(int number) {
    if (!may_jump)
        return;
    may_jump = 0;
    COUNT(jumps);
    siglongjmp(escape, number);
}

static void take_part(int actor) {
    char name[16];
    snprintf(name, sizeof name, "actor %d", actor);
    lapse_thread_name(name);
    own = &tallies[actor];
}

static void work_unless_interrupted(unsigned *random, bool jumps) {
    if (sigsetjmp(escape, 1))
        return;
    may_jump = jumps;
    for (int i = 0; i < 100; i++)
        nest((unsigned)rand_r(random) % 4096);
    may_jump = 0;
}

static void do_job(unsigned *random, bool jumps) {
    COUNT(tried);
    LAPSE_ZONE("job");
    COUNT(begun);
    work_unless_interrupted(random, jumps);
}

/* The first two never jump, so their counts are exact. */
static void *act(void *argument) {
    const int actor = (int)(intptr_t)argument;
    unsigned random = seed * ACTORS + (unsigned)actor;
    take_part(actor);
    for (int jobs = 0; !__atomic_load_n(&is_over, __ATOMIC_RELAXED); jobs++) {
        if (jobs < 300)
            do_job(&random, actor >= 2);
        else
            sleep_ms(1);
        pthread_testcancel();
    }
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return NULL;
}

static void have_child(int actor, unsigned *random) {
    int status;
    pid_t child = rand_r(random) % 2 ? fork() : _Fork();
    if (!child) {
        take_part(actor);
        for (int i = 0; i < 20; i++)
            do_job(random, false);
        if (getenv("LAPSE_OUTPUT"))
            lapse_flush();
        raise(SIGKILL);
    }
    REQUIRE(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGKILL);
}

static enum ending ending_of(unsigned number) {
    return (enum ending)(number / 2 % (number % 2 == IN_RECORDER ? 4 : 3));
}

PROGRAM(chaos) {
    static const int signals[] = {SIGUSR1, SIGUSR1, SIGUSR2, SIGALRM, SIGALRM, SIGALRM};
    unsigned random = seed = (unsigned)strtoul(program_argument, NULL, 10);
    int file = open("tallies", O_RDWR | O_CREAT | O_TRUNC, 0600), children = 0;
    REQUIRE(ftruncate(file, sizeof(tally[ACTORS])) == 0);
    tallies = mmap(NULL, sizeof(tally[ACTORS]), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGUSR1, record_and_return);
    signal(SIGUSR2, record_and_stay);
    signal(SIGALRM, jump_away);
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, act, (void *)i) == 0);
    announce("ready");
    for (int i = 0; i < TROUBLES; i++) {
        bool is_last_cancelled = i > TROUBLES / 2;
        pthread_kill(threads[rand_r(&random) % (THREADS - is_last_cancelled)],
                     signals[rand_r(&random) % 6]);
        if (i == TROUBLES / 2)
            pthread_cancel(threads[THREADS - 1]);
        if (rand_r(&random) % 30 == 0 && children < CHILDREN)
            have_child(THREADS + children++, &random);
        usleep((unsigned)rand_r(&random) % 500);
    }
    announce("ending");
    if (ending_of(seed) == IS_KILLED)
        raise(SIGKILL);
    __atomic_store_n(&is_over, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    volatile uintptr_t nowhere = 0x1230;
    if (ending_of(seed) == FAULTS)
        *(volatile int *)nowhere = 1;
    if (ending_of(seed) == ABORTS)
        abort();
    exit(5);
}

static void check_actor(unsigned number, int actor, const tally *counted, bool may_drop) {
    char sql[400];
    snprintf(sql, sizeof sql,
             "select coalesce(sum(lost_zones), 0) from state_events where thread = 'actor %d'",
             actor);
    long long lost = ask_number(TRACE, sql);
    snprintf(sql, sizeof sql, "select count(*) from zones where thread = 'actor %d'", actor);
    long long kept = ask_number(TRACE, sql);
    if (kept + lost < counted->begun || kept + lost > counted->tried || (lost && !may_drop))
        fail_msg("seed %u, actor %d: %lld kept and %lld lost, of %ld to %ld", number, actor, kept,
                 lost, counted->begun, counted->tried);
    if (actor < 2 && ending_of(number) != IS_KILLED)
        assert_int_equal(counted->begun, counted->tried);
}

TEST(kept_plus_lost_is_emitted_and_the_program_ends_as_it_would) {
    static const char *const settings[] = {"", "LAPSE_POOL=128K",
                                           "LAPSE_POOL=64K LAPSE_OVERFLOW=drop"};
    static const int statuses[] = {5, 128 + SIGABRT, 128 + SIGSEGV, 128 + SIGKILL};
    static const char *const crashes[] = {"", "6", "11", "9"};
    const char *asked = getenv("CHAOS_SEEDS");
    if (IS_SANITIZED) /* they hold signals back, and know only of fork */
        skip();
    for (unsigned number = 0; number < (asked ? strtoul(asked, NULL, 10) : SEEDS); number++) {
        char program[32];
        const unsigned setting = (number / 2 + number / 6) % 3;
        snprintf(program, sizeof program, "chaos %u", number);
        process_run(&recorded, "rm -f " TRACE ".*");
        start_recording((int)number % 2, settings[setting], program);
        process_await(&recorded, "ready");
        if (number % 4 == IN_RECORDER) {
            kill(recorded.pid, SIGSTOP);
            sleep_ms(30);
            kill(recorded.pid, SIGCONT);
        }
        assert_int_equal(process_wait(&recorded), statuses[ending_of(number)]);
        assert_string_equal(recorded.output, "ready\nending\n");
        tally counted[ACTORS];
        FILE *file = fopen("tallies", "rb");
        assert_int_equal(fread(counted, sizeof counted, 1, file), 1);
        fclose(file);
        for (int actor = 0; actor < ACTORS; actor++)
            check_actor(number, actor, &counted[actor], setting == 2);
        expect("select signal from state_events where kind = 'crash'", crashes[ending_of(number)]);
        if (setting != 2)
            expect("select count(*) from zones where thread in ('actor 0', 'actor 1') and repaired",
                   "0");
    }
}
