/* Who owns an output's name, and what becomes of the file that had it. */
#include "scenario.h"
#include "support/commands.h"

#include <fcntl.h>
#include <sys/stat.h>

#define ZONES "select count(*) from zones"
#define RECORD LAPSE_PROGRAM " record -o " TRACE
#define RANK(job, rank) "LAPSE_JOB=" job " LAPSE_RANK=" rank " "

enum {
    RIVALS = 6
};

static process rivals[RIVALS];

/* As many zones as its argument says. It then waits for the end of its input. */
PROGRAM(stays) {
    make_zones((int)strtol(program_argument, NULL, 10));
    announce("ready");
    await_input();
}

PROGRAM(has_a_child) {
    make_zones(1);
    REQUIRE(system("$SELF stays 1") == 0); /* NOLINT(cert-env33-c) */
}

static const char *shell(const char *command) {
    setenv("SELF", self, 1);
    return run_script(0, "%s", command);
}

TEST(a_name_is_taken_before_anything_is_written) {
    shell("LAPSE_OUTPUT=input.lapse $SELF stays 1");
    process_start(&recorded, RECORD " -- sh -c 'echo started; read go; exec %s stays 5'", self);
    process_await(&recorded, "started");
    expect_failure("another process is writing it", RECORD " -- true");
    expect_failure("another process is writing it", RECORD " -f -- true");
    expect_failure("another process is writing it", RECORD " -f --connect 127.0.0.1:1");
    expect_failure("another process is writing it", LAPSE_PROGRAM " merge input.lapse -fo " TRACE);
    shell("LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " $SELF stays 2");
    assert_contains(ran.error, "being written by another process, so recording to trace-2.lapse");
    assert_int_equal(process_wait(&recorded), 0);
    expect(ZONES, "5");
    expect_in("trace-2.lapse", ZONES, "2");
    assert_string_equal(shell("LC_ALL=C ls -Am"), "input.lapse, trace-2.lapse, trace.lapse\n");
}

TEST(a_command_owns_its_name_too_and_the_next_clears_up_after_a_kill) {
    static char events[200000];
    for (size_t at = 0; at + 64 < sizeof events;)
        at += (size_t)sprintf(events + at, "%c{\"ph\":\"X\",\"ts\":1,\"dur\":1}", at ? ',' : '[');
    shell("LAPSE_OUTPUT=input.lapse $SELF stays 1");
    process_start(&recorded, LAPSE_PROGRAM " import - -o " TRACE);
    process_tell(&recorded, events); /* more than a pipe holds, so it is under way */
    expect_failure("another process is writing it", LAPSE_PROGRAM " merge input.lapse -o " TRACE);
    expect_failure("another process is writing it", RECORD " -- true");
    kill(recorded.pid, SIGKILL);
    process_wait(&recorded);
    assert_false(file_exists(TRACE));
    assert_string_equal(shell("lapse merge input.lapse -o " TRACE " && LC_ALL=C ls -Am"),
                        "input.lapse, trace.lapse\n");
}

/* Rival i makes i + 1 zones. */
static void start_rivals(const char *launcher) {
    for (int i = 0; i < RIVALS; i++)
        process_start(&rivals[i], "sh -c 'read go; exec env %s %s stays %d'", launcher, self,
                      i + 1);
    for (int i = 0; i < RIVALS; i++)
        process_tell(&rivals[i], "\n");
}

static void expect_a_file_from_each_rival(const char *format, int first) {
    unsigned seen = 0;
    for (int i = 0; i < RIVALS; i++)
        assert_int_equal(process_wait(&rivals[i]), 0);
    for (int i = 0; i < RIVALS; i++) {
        char name[32] = TRACE;
        if (i + 1 >= first)
            snprintf(name, sizeof name, format, i + 1);
        seen |= 1u << (ask_number(name, ZONES) - 1);
    }
    assert_int_equal(seen, (1u << RIVALS) - 1);
}

TEST(of_runs_that_start_together_one_gets_the_name) {
    for (int round = 0; round < 4; round++) {
        shell(round % 2 ? "rm -f ./*; : >" TRACE : "rm -f ./*");
        start_rivals("LAPSE_OUTPUT=" TRACE);
        expect_a_file_from_each_rival("trace-%d.lapse", 2);

        shell(round % 2 ? ": >" TRACE : "rm " TRACE);
        start_rivals(RECORD " --");
        int winners = 0, winner = 0;
        for (int i = 0; i < RIVALS; i++)
            if (process_wait(&rivals[i]) == 0)
                winners++, winner = i;
        assert_int_equal(winners, 1);
        assert_int_equal(ask_number(TRACE, ZONES), winner + 1);
    }
}

PROGRAM(snaps) {
    make_zones((int)strtol(program_argument, NULL, 10));
    raise(SIGUSR2);
}

TEST(snapshots_that_are_taken_together_each_get_a_name) {
    for (int i = 0; i < RIVALS; i++)
        process_start(
            &rivals[i],
            "LAPSE_FLIGHT=1M LAPSE_SNAPSHOT_SIGNAL=USR2 sh -c 'read go; exec %s snaps %d'", self,
            i + 1);
    for (int i = 0; i < RIVALS; i++)
        process_tell(&rivals[i], "\n");
    expect_a_file_from_each_rival("snapshot-%d.lapse", 1);
}

PROGRAM(meets_an_owner) {
    REQUIRE(lapse_start(TRACE, 0) == EEXIST);
    REQUIRE(lapse_start(TRACE, LAPSE_OVERWRITE) == EBUSY);
    REQUIRE(lapse_start_flight_recorder(1 << 20) == 0 && lapse_snapshot(TRACE) == EBUSY);
}

/* The child keeps the descriptor. */
PROGRAM(starts_twice) {
    REQUIRE(lapse_start("own.lapse", 0) == 0);
    if (fork() == 0) {
        await_input();
        _exit(0);
    }
    REQUIRE(lapse_stop() == 0 && lapse_start("own.lapse", LAPSE_OVERWRITE) == 0);
    announce("started again");
}

TEST(the_calls_respect_an_owner_for_as_long_as_it_writes) {
    start_recording(IN_PROGRAM, "", "stays 3");
    process_await(&recorded, "ready");
    shell("$SELF meets_an_owner");
    assert_int_equal(process_wait(&recorded), 0);
    expect(ZONES, "3");
    process_start(&recorded, "%s starts_twice", self);
    process_await(&recorded, "started again");
    assert_int_equal(process_wait(&recorded), 0);
}

PROGRAM(starts) {
    REQUIRE(lapse_start(TRACE, LAPSE_OVERWRITE) == 0);
    make_zones(2);
}

PROGRAM(snapshots) {
    REQUIRE(lapse_start_flight_recorder(1 << 20) == 0);
    make_zones(2);
    REQUIRE(lapse_snapshot(TRACE) == 0);
}

TEST(a_replaced_file_keeps_its_mode_and_its_readers_keep_the_old_one) {
    static const char *const ways[] = {
        "lapse record -fo trace.lapse -- $SELF stays 2",
        "lapse record -fo link -- $SELF stays 2",
        "lapse record -fo trace.lapse --embed-sources -- $SELF stays 2",
        "LAPSE_OVERWRITE=1 LAPSE_OUTPUT=trace.lapse $SELF stays 2",
        "$SELF starts",
        "$SELF snapshots",
        "lapse merge two.lapse -fo link",
        "lapse embed-sources two.lapse -fo trace.lapse"};
    shell("LAPSE_OUTPUT=one.lapse $SELF stays 1; LAPSE_OUTPUT=two.lapse $SELF stays 2; ln -s " TRACE
          " link");
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        char command[512];
        snprintf(command, sizeof command,
                 "cp one.lapse " TRACE " && chmod %s " TRACE " && exec 3<" TRACE
                 " && %s >&2 && cmp one.lapse - <&3 && stat -c %%a " TRACE,
                 i % 2 ? "600" : "660", ways[i]);
        assert_string_equal(shell(command), i % 2 ? "600\n" : "660\n");
        expect(ZONES, "2");
    }
    assert_string_equal(shell("LC_ALL=C ls -AFm"), "link@, one.lapse, trace.lapse, two.lapse\n");
}

TEST(so_do_its_owner_and_its_group) {
    if (geteuid() != 0)
        skip();
    assert_string_equal(shell("echo old >" TRACE " && chown 123:456 " TRACE
                              " && lapse record -fo " TRACE
                              " -- $SELF stays 1 >&2 && stat -c %u:%g " TRACE),
                        "123:456\n");
}

TEST(the_files_of_children_and_of_ranks_are_as_private_as_what_they_replace) {
    assert_string_equal(shell("echo old >" TRACE "; chmod 600 " TRACE
                              "; LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE
                              " $SELF has_a_child >&2; stat -c %a " TRACE "*; rm " TRACE ".*"),
                        "600\n600\n");
    assert_string_equal(
        shell(RANK("1", "0") "lapse record -fo " TRACE " -- $SELF stays 1 >&2; stat -c %a " TRACE),
        "700\n");
    shell("chmod 600 " TRACE "/rank-0.lapse; " RANK("2", "1") "lapse record -fo " TRACE
                                                              " -- $SELF stays 1");
    shell(RANK("2", "0") "LAPSE_OUTPUT=" TRACE " $SELF stays 1");
    assert_string_equal(shell("stat -c %a " TRACE "/*.lapse"), "600\n600\n");
}

TEST(a_rank_that_is_replaced_takes_its_children_along) {
    shell("PMI_RANK=0 LAPSE_OUTPUT=" TRACE " $SELF has_a_child");
    expect(ZONES, "2");
    shell("PMI_RANK=0 LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " $SELF stays 5");
    expect(ZONES, "5");
}
