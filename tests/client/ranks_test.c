/* Many processes in one recording: forks under load, and the folders of launched jobs. The
 * launchers here are only their variables; tests/cluster/ has the real mpirun. */
#include "scenario.h"
#include "support/commands.h"

#include <lapse/model.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SLURM(job) "SLURM_JOB_ID=" job " SLURM_STEP_ID=0 SLURM_PROCID"
#define NAMES "select name from processes order by name"

enum {
    FORKS = 24,
    MOST_RANKS = 8
};

static atomic_bool forks_are_over;
static atomic_long busy_zones;

/* Defines sites, starts threads and holds the mailbox, for a fork to come in the middle of. */
static void keep_busy(int index) {
    for (unsigned round = 0; !forks_are_over; round++) {
        char name[32];
        snprintf(name, sizeof name, "site %u", round % 500);
        lapse_site content = {.name = "busy", .function = name};
        lapse_token zone = lapse_begin(lapse_site_define(&content));
        lapse_zone_textf(zone, "%600u", round);
        lapse_end(zone);
        busy_zones++;
        if (index == 0 && round % 64 == 0)
            REQUIRE(lapse_flush() == 0);
        if (round % 64 == 1)
            usleep(100);
    }
}

static void *run_busy_threads(void *unused) {
    run_on_threads(3, keep_busy);
    return unused;
}

PROGRAM(forks_under_load) {
    pthread_t busy;
    LAPSE_ZONE("parent");
    REQUIRE(pthread_create(&busy, NULL, run_busy_threads, NULL) == 0);
    for (int i = 0, status; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0 && i % 2)
            _exit(execl(self, self, "three_zones", (char *)NULL));
        if (child == 0) {
            make_zones(3);
            exit(0);
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    forks_are_over = true;
    pthread_join(busy, NULL);
    printf("%ld\n", (long)busy_zones);
}

PROGRAM(three_zones) {
    make_zones(3);
}

TEST(forks_under_load_neither_hang_nor_repeat_anything) {
    if (IS_SANITIZED) /* their allocators' locks are not safe across such a fork */
        skip();
    FOR_EACH_HOST(where) {
        record(where, "", "forks_under_load");
        expect("select count(*), count(distinct process_id) from zones where name = 'good'",
               "72,24");
        expect("select count(*), count(distinct process_id) from zones where name = 'parent'",
               "1,1");
        assert_int_equal(ask_number(TRACE, "select count(*) from zones where name = 'busy'"),
                         strtol(recorded.output, NULL, 10));
        expect_no_warnings();
    }
}

static process ranks[MOST_RANKS];

static void start_rank(int where, const char *variable, int rank, const char *options,
                       const char *output, const char *program) {
    if (where == IN_RECORDER)
        process_start(&ranks[rank], "%s=%d " LAPSE_PROGRAM " record %s -o %s -- %s %s", variable,
                      rank, options, output, self, program);
    else
        process_start(&ranks[rank], "%s=%d %s LAPSE_OUTPUT=%s %s %s", variable, rank,
                      *options ? "LAPSE_OVERWRITE=1" : "", output, self, program);
}

/* All at once. Each must exit with `status`. */
static void launch(int where, const char *variable, int count, const char *options,
                   const char *output, int status) {
    for (int rank = 0; rank < count; rank++)
        start_rank(where, variable, rank, options, output, "three_zones");
    for (int rank = 0; rank < count; rank++)
        if (process_wait(&ranks[rank]) != status)
            fail_msg("rank %d: status %d: %s", rank, ranks[rank].status, ranks[rank].error);
}

static void expect_files(const char *folder, const char *names) {
    assert_string_equal(expect_success("LC_ALL=C ls -m -w0 %s", folder), names);
}

TEST(each_launcher_gives_a_folder_with_a_file_for_each_rank) {
    static const char *const launchers[] = {
        SLURM("7"), "PMI_SIZE=2 PMI_RANK", "PMIX_NAMESPACE=slurm.pmix.7.0 PMIX_RANK",
        /* mpirun inside an allocation, where every rank has its daemon's task number. */
        SLURM("7") "=5 PMIX_NAMESPACE=123 OMPI_COMM_WORLD_RANK"};
    FOR_EACH_HOST(where) {
        for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
            run_script(0, "rm -rf ./*");
            launch(where, launchers[i], 2, "", TRACE, 0);
            expect_files(TRACE, "job, rank-0.lapse, rank-1.lapse\n");
            expect(NAMES, "test_client_ranks rank 0 | test_client_ranks rank 1");
        }
    }
}

TEST(a_batch_script_is_no_rank) {
    record(IN_RECORDER, "ENVIRONMENT=BATCH SLURM_JOB_ID=7 SLURM_PROCID=0", "three_zones");
    expect(NAMES, "test_client_ranks");
}

TEST(another_job_is_refused_unless_it_replaces_the_whole_folder) {
    launch(IN_RECORDER, SLURM("7"), MOST_RANKS, "", TRACE, 0);
    assert_contains(ranks[0].error, "wrote " TRACE "/rank-0.lapse");
    assert_string_equal(ranks[1].error, "");
    launch(IN_RECORDER, SLURM("8"), 2, "", TRACE, 2);
    assert_contains(ranks[1].error, TRACE " belongs to another job (job 7, step 0)");
    launch(IN_PROGRAM, SLURM("8"), 3, "", TRACE, 0);
    assert_contains(ranks[2].error, "belongs to another job, so recording to trace-2.lapse");
    expect_in("trace-2.lapse", "select count(*) from zones", "9");
    expect("select count(*) from zones", "24");
    launch(IN_RECORDER, SLURM("9"), 5, "-f", TRACE, 0);
    expect("select count(*) from zones", "15");
    launch(IN_PROGRAM, SLURM("10"), 2, "-f", TRACE, 0);
    expect_files(TRACE, "job, rank-0.lapse, rank-1.lapse\n");
}

TEST(jobs_without_a_name_do_not_mix) {
    launch(IN_PROGRAM, "PMI_SIZE=2 PMI_RANK", 2, "", TRACE, 0);
    launch(IN_RECORDER, "PMI_SIZE=2 PMI_RANK", 2, "", TRACE, 2);
    launch(IN_RECORDER, "PMI_SIZE=3 PMI_RANK", 3, "", TRACE, 2);
    launch(IN_PROGRAM, "PMI_SIZE=2 PMI_RANK", 2, "", TRACE, 0);
    expect_files(TRACE, "job, rank-0.lapse, rank-1.lapse\n");
    expect_files("trace-2.lapse", "job, rank-0.lapse, rank-1.lapse\n");
}

TEST(a_file_in_the_folders_place_is_replaced_only_by_force) {
    record(IN_RECORDER, "", "three_zones");
    launch(IN_RECORDER, SLURM("7"), 2, "", TRACE, 2);
    assert_contains(ranks[0].error, "is no folder");
    launch(IN_RECORDER, SLURM("7"), 6, "-f", TRACE, 0);
    expect("select count(*) from zones", "18");
}

TEST(names_take_placeholders) {
    char machine[256] = "", name[400];
    assert_int_equal(gethostname(machine, sizeof machine - 1), 0);
    FOR_EACH_HOST(where) {
        run_script(0, "rm -rf ./*");
        launch(where, SLURM("7"), 2, "", "%j-%h-%%j-%x.lapse", 0);
        snprintf(name, sizeof name, "7-%s-%%j-%%x.lapse", machine);
        expect_files(name, "job, rank-0.lapse, rank-1.lapse\n");
        launch(where, SLURM("7"), 2, "", "%r-%p.lapse", 0);
        snprintf(name, sizeof name, "1-%d.lapse", (int)ranks[1].pid);
        expect_in(name, NAMES, "test_client_ranks rank 1");
    }
}

TEST(only_the_chosen_ranks_record) {
    FOR_EACH_HOST(where) {
        run_script(0, "rm -rf ./*");
        launch(where, "LAPSE_RANKS=1,3-/2,6:6 " SLURM("7"), MOST_RANKS, "", TRACE, 0);
        expect_files(TRACE, "job, rank-1.lapse, rank-3.lapse, rank-5.lapse, rank-6.lapse, "
                            "rank-7.lapse\n");
        assert_string_equal(ranks[0].error, "");
    }
    launch(IN_RECORDER, SLURM("8"), 1, "--ranks 3-1", "other.lapse", 2);
    assert_contains(ranks[0].error, "--ranks: '3-1' is not valid");
}

PROGRAM(waits) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    make_zones(3);
    REQUIRE(lapse_flush() == 0);
    LAPSE_ZONE("waiting");
    announce("ready");
    for (int number = 0; number != SIGTERM && sigwait(&all, &number) == 0; fflush(stdout))
        printf("got %d;\n", number);
}

TEST(the_schedulers_signals_reach_the_program) {
    static const int signals[] = {SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM, SIGURG, SIGINT, SIGTERM};
    start_rank(IN_RECORDER, SLURM("7"), 0, "", TRACE, "waits");
    process_await(&ranks[0], "ready");
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        char answer[16];
        snprintf(answer, sizeof answer, "got %d;", signals[i]);
        kill(ranks[0].pid, signals[i]);
        process_await(&ranks[0], answer);
    }
    assert_int_equal(process_wait(&ranks[0]), 0);
    assert_int_equal(reported("info " TRACE, "complete"), 1);
}

TEST(a_dead_rank_leaves_the_others_usable) {
    FOR_EACH_HOST(where) {
        run_script(0, "rm -rf ./*");
        launch(where, SLURM("7"), 2, "", TRACE, 0);
        start_rank(where, SLURM("7"), 2, "", TRACE, "waits");
        process_await(&ranks[2], "ready");
        kill(-ranks[2].pid, SIGKILL);
        process_wait(&ranks[2]);
        fclose(fopen(TRACE "/rank-3.lapse", "w"));
        expect("select count(*) from zones where name = 'good'", "9");
        expect("select kind from warnings order by 1", "incomplete | unreadable_file");
        expect_success(LAPSE_PROGRAM " merge " TRACE " -o all.lapse");
        expect_in("all.lapse", "select count(*) from zones where name = 'good'", "9");
        assert_int_equal(reported("info all.lapse", "complete"), 0);
    }
}

/* For the manual clock, and for the viewer's tests too. All solve for 100 ms but rank 2, whose
 * second worker takes 300 ms more, and the others then wait for it. Only rank 0 writes. */
static int own_rank;

static void work_as(int thread) {
    char name[16];
    snprintf(name, sizeof name, "OpenMP %d", thread);
    lapse_thread_name(name);
    LAPSE_ZONE("share");
    if (own_rank == 2 && thread == 2) {
        LAPSE_ZONE("refine");
        pass(300000000);
    }
}

static void work_first(void) {
    work_as(1);
}
static void work_second(void) {
    work_as(2);
}

PROGRAM(uneven) {
    static lapse_site receive = {.name = "MPI_Recv", .flags = LAPSE_SITE_WAITS};
    own_rank = (int)strtol(program_argument, NULL, 10);
    lapse_set_rank(own_rank);
    LAPSE_BEGIN(zone, "solve");
    pass(100000000);
    run_on_thread(work_first);
    run_on_thread(work_second);
    LAPSE_NEXT(zone, "exchange");
    lapse_token call = lapse_begin(&receive);
    lapse_zone_textf(call, "peer %d, tag 0, 8 bytes in\npeer 7", own_rank == 2 ? 0 : 2);
    pass(own_rank == 2 ? 1000000 : 300000000 + own_rank);
    LAPSE_END(call);
    LAPSE_END(zone);
    if (own_rank == 0) {
        LAPSE_ZONE("write");
        pass(8000000);
    }
}

static const char *imbalance(const char *options) {
    return expect_success(LAPSE_PROGRAM " imbalance " TRACE " --format csv %s", options);
}

TEST(the_imbalance_report_has_exact_figures) {
    for (int rank = 0; rank < 4; rank++) {
        char program[16];
        snprintf(program, sizeof program, "uneven %d", rank);
        start_rank(IN_PROGRAM, MANUAL " LAPSE_RANK", rank, "", TRACE, program);
        assert_int_equal(process_wait(&ranks[rank]), 0);
    }
    const char *rows = imbalance("");
    assert_contains(rows, "\nsolve,4,4,100000000,175000000,400000000,1.2857");
    assert_contains(rows, "\nwrite,4,1,0,2000000,8000000,3,0,");
    assert_contains(strstr(rows, "\nwrite"), "\nMPI_Recv,4,4,1000000,225250001,300000003,");
    assert_contains(strstr(rows, "\nwrite"), "\nexchange,4,4,1000000,");
    rows = imbalance("--show threads");
    assert_contains(rows, "\nrefine,3,1,0,100000000,300000000,2,OpenMP 2,2,");
    assert_contains(strstr(rows, "\nsolve,"), ",one thread");
    assert_contains(imbalance("--show peers"),
                    "\n2,900000004,3,3,3,300000003,100000000,MPI_Recv\r\n"
                    "0,1000000,1,1,2,1000000,400000000,MPI_Recv\r\n");
    assert_contains(imbalance("--show waits -p '*rank 1'"), "longest_call\r\n1,2,300000001,1,");
    assert_contains(imbalance("--to 200ms -n solve"), "\nsolve,4,3,0,75000000,100000000,");
}

static off_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

PROGRAM(trickles) {
    make_zones(1);
    while (!size_of(TRACE "/rank-0.lapse"))
        sleep_ms(5);
    REQUIRE(lapse_flush() == 0);
    off_t before = size_of(TRACE "/rank-0.lapse");
    for (int i = 0; i < 10; i++) {
        make_zones(10);
        sleep_ms(25);
    }
    REQUIRE(size_of(TRACE "/rank-0.lapse") == before);
}

TEST(a_rank_gathers_what_it_writes) {
    FOR_EACH_HOST(where) {
        run_script(0, "rm -rf ./*");
        start_rank(where, SLURM("7"), 0, "", TRACE, "trickles");
        assert_int_equal(process_wait(&ranks[0]), 0);
        expect("select count(*) from zones", "101");
    }
}

PROGRAM(goes_on_and_on) {
    LAPSE_ZONE("whole run");
    for (uint64_t i = 0; lapse_is_recording(); i++) {
        LAPSE_ZONE_AS(zone, "step");
        lapse_zone_value(zone, (int64_t)(i * i * 0x9e3779b97f4a7c15u));
    }
    make_zones(100);
    announce("ran on");
}

TEST(a_file_ends_cleanly_at_its_size_limit) {
    FOR_EACH_HOST(where) {
        record(where, "LAPSE_MAX_SIZE=2M LAPSE_POOL=1M", "goes_on_and_on");
        assert_contains(recorded.output, "ran on");
        assert_contains(recorded.error, "reached its size limit");
        assert_in_range(size_of(TRACE), 1 << 20, 2 << 20);
        assert_int_equal(reported("info " TRACE, "complete"), 1);
        expect("select kind from warnings where kind != 'stall'", "max_size");
        expect("select name from zones where name != 'step'", "whole run");
    }
}
