/* The process of `lapse record`: its signals, an output that nobody reads, programs that leave
 * others behind, and more of them than it has descriptors. */
#include "capture/pool/pool.h"
#include "scenario.h"
#include "support/commands.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#define GOOD "select count(*) from zones where name = 'good'"
#define RECORD LAPSE_PROGRAM " record -o " TRACE

/* Prints [N] for each signal, and ends with its input. */
PROGRAM(hears) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (strcmp(program_argument, "apart") == 0)
        REQUIRE(setsid() > 0);
    make_zones(3);
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    printf("process %d ready\n", (int)getpid());
    for (char byte; fflush(stdout) == 0 && read(STDIN_FILENO, &byte, 1) != 0;) {
        int number = sigtimedwait(&all, NULL, &(struct timespec){0, 1000000});
        if (number > 0)
            printf("[%d]", number);
    }
}

static pid_t await_program(void) {
    process_await(&recorded, " ready");
    return (pid_t)strtol(process_await(&recorded, "process "), NULL, 10);
}

static void await_signal(int number) {
    char text[16];
    snprintf(text, sizeof text, "[%d]", number);
    process_await(&recorded, text);
}

static void signal_recorder(int number) {
    kill(recorded.pid, number);
}

static void signal_group(int number) {
    kill(-recorded.pid, number);
}

/* The recorder and its children, one by one, as a scheduler does. The recorder is stopped
 * meanwhile, since this test may be held up for any time. */
static void signal_job(int number) {
    expect_success("pgrep -P %d", (int)recorded.pid);
    process_stop(&recorded);
    kill(recorded.pid, number);
    char *rest = ran.output;
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        kill(child, number);
    kill(recorded.pid, SIGCONT);
}

/* The recorder keeps the order, so whatever it would repeat comes before the last one. */
static void expect_each_signal_once(const char *program, void (*send)(int)) {
    const int passed_on[] = {SIGINT,  SIGTERM,  SIGHUP,       SIGQUIT,     SIGABRT,
                             SIGUSR1, SIGUSR2,  SIGALRM,      SIGURG,      SIGXCPU,
                             SIGPWR,  SIGWINCH, SIGRTMIN + 1, SIGRTMIN + 2};
    const int count = sizeof passed_on / sizeof *passed_on;
    char expected[256] = "";
    start_recording(IN_RECORDER, "", program);
    await_program();
    for (int i = 0; i < count; i++) {
        (i == count - 1 ? signal_recorder : send)(passed_on[i]);
        await_signal(passed_on[i]);
        sprintf(expected + strlen(expected), "[%d]", passed_on[i]);
    }
    assert_int_equal(process_wait(&recorded), 0);
    assert_string_equal(strchr(recorded.output, '['), expected);
    expect(GOOD, "3");
}

TEST(a_signal_arrives_once_whoever_it_was_sent_to) {
    static void (*const ways[])(int) = {signal_recorder, signal_group, signal_job};
    for (int i = 0; i < 3; i++) {
        expect_each_signal_once("hears", ways[i]);
        expect_each_signal_once("hears apart", ways[i]);
    }
}

TEST(a_signal_for_the_group_does_not_hide_a_later_one) {
    start_recording(IN_RECORDER, "", "hears");
    await_program();
    signal_group(SIGTERM);
    await_signal(SIGTERM);
    signal_recorder(SIGUSR1);
    process_await(&recorded, "[15][10]");
    sleep_ms(100);
    signal_recorder(SIGUSR2);
    await_signal(SIGUSR2);
    signal_recorder(SIGTERM);
    process_await(&recorded, "[15][10][12][15]");
    assert_int_equal(process_wait(&recorded), 0);
}

TEST(only_the_recorder_goes_by_its_name) {
    start_recording(IN_RECORDER, "", "hears");
    await_program();
    expect_exit(1, "pgrep -P %d -x lapse", (int)recorded.pid);
    expect_exit(1, "pgrep -P %d -f 'lapse record'", (int)recorded.pid);
    assert_int_equal(process_wait(&recorded), 0);
}

TEST(ctrl_c_at_a_terminal_arrives_once) {
    process_start(&recorded, "script -qec 'exec " RECORD " -q -- %s hears' /dev/null", self);
    await_program();
    process_tell(&recorded, "\003");
    await_signal(SIGINT);
    sleep_ms(200);
    process_tell(&recorded, "\004");
    assert_int_equal(process_wait(&recorded), 0);
    assert_null(strstr(strstr(recorded.output, "[2]") + 1, "[2]"));
}

PROGRAM(idles) {
    make_zones(3);
    printf("process %d ready\n", (int)getpid());
    fflush(stdout);
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK); /* TSan runs no handler during a read */
    for (char byte; read(STDIN_FILENO, &byte, 1) != 0;)
        sleep_ms(1);
}

/* The program takes it too, unless it keeps the signal from its handler as "hears" does. */
TEST(a_snapshot_signal_for_the_group_takes_one_snapshot) {
    for (int is_deaf = 0; is_deaf < 2; is_deaf++) {
        remove("snapshot-1.lapse");
        start_recording(IN_RECORDER, "LAPSE_FLIGHT=1M LAPSE_SNAPSHOT_SIGNAL=USR2",
                        is_deaf ? "hears" : "idles");
        await_program();
        signal_group(SIGUSR2);
        process_await(&recorded, "snapshot-1.lapse");
        assert_int_equal(process_wait(&recorded), 0);
        assert_false(file_exists("snapshot-2.lapse"));
    }
}

/* Far more than a pipe holds, and then it waits. */
PROGRAM(floods) {
    for (uint64_t i = 0; i < 100000; i++) {
        LAPSE_ZONE_AS(zone, "good");
        lapse_zone_value(zone, (int64_t)(i * i * 0x9e3779b97f4a7c15u));
    }
    printf("process %d ready\n", (int)getpid());
    fflush(stdout);
    await_input();
}

static void start_into_pipe(const char *name, process *recorder) {
    assert_int_equal(mkfifo(name, 0600), 0);
    process_start(recorder, LAPSE_PROGRAM " record -o %s -- %s floods", name, self);
}

TEST(an_unread_pipe_holds_up_neither_signals_nor_the_end) {
    static process unopened, full, ending;
    start_into_pipe("unopened", &unopened);
    start_into_pipe("full", &full);
    start_into_pipe("ending", &ending);
    int reader = open("full", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    process_await(&ending, "ready");
    process_tell(&ending, "\n");
    process *const stopped[] = {&unopened, &full};
    for (int i = 0; i < 2; i++) {
        process_await(stopped[i], "ready");
        kill(stopped[i]->pid, SIGTERM);
    }
    for (int i = 0; i < 2; i++) {
        process_await(stopped[i], "ended on signal 15");
        assert_int_equal(process_wait(stopped[i]), 128 + SIGTERM);
        assert_contains(stopped[i]->error, "nothing reads it");
    }
    assert_int_equal(process_wait(&ending), 2);
    assert_contains(ending.error, "nothing reads it");
    close(reader);
}

TEST(a_pipe_that_is_read_late_gets_everything) {
    static process reader;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    for (int i = 0; i < 2; i++) {
        process_start(&recorded, "%s %s floods",
                      i ? "LAPSE_OUTPUT=pipe" : LAPSE_PROGRAM " record -o pipe --", self);
        await_program();
        process_start(&reader, "dd if=pipe of=" TRACE);
        assert_int_equal(process_wait(&recorded), 0);
        assert_int_equal(process_wait(&reader), 0);
        expect(GOOD, "100000");
    }
}

static void make_file(const char *path) {
    fclose(fopen(path, "w"));
}

/* As daemons did before there was daemon(3), and with "again" as those that run themselves anew. */
PROGRAM(becomes_a_daemon) {
    make_zones(1000);
    if (fork())
        _exit(7);
    setsid();
    if (fork())
        _exit(0);
    closefrom(0);
    await_file("go");
    if (strcmp(program_argument, "again") == 0)
        execl(self, self, "serves", (char *)NULL);
    make_zones(2000);
    lapse_flush();
    make_file("done");
}

PROGRAM(serves) {
    make_zones(2000);
    lapse_flush();
    make_file("done");
    if (*program_argument) {
        await_file(program_argument);
        make_file("stopped");
    }
}

static void let_daemon_finish(void) {
    make_file("go");
    await_file("done");
    remove("go");
    remove("done");
}

TEST(the_recorder_follows_a_daemon_in_the_background) {
    /* `cat` ends only when nobody holds its pipe. */
    process_start(&recorded,
                  "sh -c '(" RECORD " --sample -- %s becomes_a_daemon again; echo status $?) 2>&1 "
                  "3>&1 | cat'",
                  self);
    assert_int_equal(process_wait(&recorded), 0);
    assert_contains(recorded.output, "status 7");
    assert_contains(recorded.output, "recording goes on in the background");
    expect(GOOD, "1000");
    expect_exit(2, RECORD " -f -- true");
    let_daemon_finish();
    wait_until(reported("info " TRACE, "complete"));
    expect(GOOD, "3000");
}

TEST(a_program_that_a_script_leaves_behind_is_recorded_until_the_recorder_is_told_to_stop) {
    expect_exit(3, RECORD " -- sh -c '%s serves stop & exit 3'", self);
    assert_contains(ran.error, "or after: kill ");
    await_file("done");
    kill((pid_t)strtol(strstr(ran.error, "kill ") + 5, NULL, 10), SIGTERM);
    wait_until(reported("info " TRACE, "complete"));
    expect(GOOD, "2000");
    make_file("stop");
    await_file("stopped");
}

TEST(what_is_left_behind_without_instrumentation_is_not_followed) {
    process_start(&recorded, RECORD " -- sh -c 'exec 3<&0; cat <&3 & %s serves'", self);
    process_await(&recorded, "wrote " TRACE);
    assert_int_equal(process_wait(&recorded), 0);
    assert_null(strstr(recorded.error, "background"));
}

TEST(a_daemon_that_drains_itself_loses_nothing) {
    start_recording(IN_PROGRAM, "TSAN_OPTIONS=die_after_fork=0", "becomes_a_daemon");
    assert_int_equal(process_wait(&recorded), 7);
    let_daemon_finish();
    expect(GOOD, "3000");
}

enum {
    CROWD = 100
};

/* All live at once. One in ten replaces its program, and none is reaped before the end. */
PROGRAM(crowds) {
    int gate[2], arrivals[2];
    char byte = 0;
    REQUIRE(pipe(gate) == 0 && pipe(arrivals) == 0);
    for (int i = 0; i < CROWD; i++) {
        if (fork())
            continue;
        close(gate[1]);
        make_zones(1);
        REQUIRE(lapse_flush() == 0 && write(arrivals[1], &byte, 1) == 1);
        REQUIRE(read(gate[0], &byte, 1) == 0);
        if (i % 10 == 0)
            execl(self, self, "serves", (char *)NULL);
        make_zones(2000);
        exit(0);
    }
    for (int i = 0; i < CROWD; i++)
        REQUIRE(read(arrivals[0], &byte, 1) == 1);
    close(gate[1]);
    for (int status; wait(&status) > 0;)
        REQUIRE(status == 0);
}

TEST(there_may_be_more_processes_than_descriptors) {
    expect_success("prlimit --nofile=64 " RECORD " -q -- %s crowds", self);
    assert_string_equal(ran.error, "");
    assert_int_equal(reported("info " TRACE, "zones"), CROWD * 2001);
    assert_true(reported("info " TRACE, "complete"));
    expect_no_warnings();
}

/* It also greets as a process that was built with another Lapse. */
PROGRAM(has_a_stranger) {
    char *address;
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    lp_greeting greeting = {.secret = strtoull(getenv(LP_RECORDER_VARIABLE), &address, 16),
                            .version = LP_POOL_VERSION + 1};
    int size = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%s", address + 1);
    int link = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    REQUIRE(connect(link, (struct sockaddr *)&name,
                    (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)size) == 0);
    REQUIRE(send(link, &greeting, sizeof greeting, 0) > 0);
    make_zones(1);
}

TEST(a_process_that_cannot_be_recorded_is_counted_in_the_trace) {
    start_recording(IN_RECORDER, "", "has_a_stranger");
    assert_int_equal(process_wait(&recorded), 2);
    assert_contains(recorded.error, "use the matching lapse");
    expect("select kind, count from warnings", "unrecorded_processes,1");
}
