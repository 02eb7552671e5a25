/* `test_soak [SECONDS]`: two programs start and end threads, suspend, and take snapshots, while
 * readers attach and fetch snapshots too. One drains itself, and one runs under `lapse record`.
 * Every trace that comes of it must be exact, and no process may grow.
 *
 * The default of two seconds only shows that it works; scripts/soak runs it for ten minutes. */
#include "store/store.h"
#include "support/process.h"

#include <dirent.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <cmocka.h>

#define LAPSE "'" LAPSE_PROGRAM "' "
#define RING "256K"

enum {
    /* The ring has to fill, and the heap to settle, before the first that counts. */
    PERIODS = 5,
    SHORTEST_PERIOD_SECONDS = 20,
    ALLOWED_GROWTH_KIB = 1024
};

/* The least seen in a period, which leaves out what an attach or a snapshot holds for a moment. */
typedef struct usage {
    long kib, descriptors;
} usage;

typedef struct watched {
    const char *name;
    pid_t pid;
    usage periods[PERIODS];
} watched;

typedef struct program {
    const char *name;
    process process;
    int port;
    unsigned attaches, snapshots;
} program;

static long seconds = 2;

typedef struct contents {
    uint64_t gated, racing, serial, messages, suspends;
    int64_t first_serial;
} contents;

/* Whatever part of the run it has, none of that may be missing or there twice. */
static contents check_trace(const char *path) {
    lapse_error error;
    lapse_trace *trace = lp_store_open(path, LAPSE_OPEN_VERIFY, &error);
    if (!trace)
        fail_msg("%s", error.text);
    contents found = {0};
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(zones));) {
        const char *name = lapse_trace_definition(trace, zone->site)->name;
        if (zone->flags & LAPSE_ZONE_UNFINISHED)
            continue;
        found.gated += strcmp(name, "gated") == 0;
        found.racing += strcmp(name, "racing") == 0;
        if (strcmp(name, "serial") != 0)
            continue;
        assert_non_null(zone->notes);
        if (!found.serial)
            found.first_serial = zone->notes->value;
        assert_int_equal(zone->notes->value, found.first_serial + (int64_t)found.serial++);
    }
    lapse_zones_close(zones);
    found.messages = lapse_trace_count_events(trace, 0, LAPSE_EVENT_MESSAGE);
    found.suspends = lapse_trace_count_events(trace, 0, LAPSE_EVENT_SUSPEND);
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    if (lapse_trace_warning(trace, 0))
        fail_msg("%s: %s", path, lapse_trace_warning(trace, 0)->text);
    assert_true(info->complete && !info->lost_zones && !info->lost_events);
    assert_int_equal(info->zones, found.gated + found.racing + found.serial);
    lapse_trace_close(trace);
    assert_int_equal(remove(path), 0);
    return found;
}

static long number_after(const char *text, const char *word) {
    const char *found = strstr(text, word);
    return found ? strtol(found + strlen(word), NULL, 10) : -1;
}

static usage usage_of(pid_t pid) {
    char path[64], status[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    FILE *file = fopen(path, "r");
    assert_true(file && fread(status, 1, sizeof status - 1, file) && fclose(file) == 0);
    usage now = {number_after(status, "RssAnon:") + number_after(status, "RssShmem:"), 0};
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    assert_non_null(folder);
    while (readdir(folder))
        now.descriptors++;
    closedir(folder);
    return now;
}

static void measure(watched *one, long period) {
    usage now = usage_of(one->pid), *least = &one->periods[period];
    least->descriptors = least->kib ? LP_MIN(least->descriptors, now.descriptors) : now.descriptors;
    least->kib = least->kib ? LP_MIN(least->kib, now.kib) : now.kib;
}

static bool report_whether_flat(const watched *one) {
    printf("%-22s KiB (descriptors):", one->name);
    for (int i = 0; i < PERIODS; i++)
        printf(" %ld (%ld)", one->periods[i].kib, one->periods[i].descriptors);
    printf("\n");
    const usage *early = &one->periods[1], *late = &one->periods[PERIODS - 1];
    return late->kib <= early->kib + ALLOWED_GROWTH_KIB && late->descriptors <= early->descriptors;
}

/* Returns the pid of the subject itself. */
static pid_t start(program *one, const char *prefix) {
    process_start(&one->process, "%s '" SUBJECT "' " LAPSE "%s", prefix, one->name);
    one->port = (int)number_after(process_await(&one->process, "listening on 127.0.0.1"), ":");
    char line[16];
    snprintf(line, sizeof line, "%d\n", one->port);
    process_tell(&one->process, line);
    return (pid_t)number_after(process_await(&one->process, "pid"), " ");
}

/* Every fourth reader is killed, and leaves the program to find that out. */
static void attach(program *one) {
    static process reader;
    process_start(&reader, LAPSE "record -f -o attached.lapse --connect %d", one->port);
    process_await(&reader, "attached to");
    sleep_ms(300);
    bool is_killed = one->attaches++ % 4 == 1;
    kill(reader.pid, is_killed ? SIGKILL : SIGINT);
    assert_int_equal(process_wait(&reader), is_killed ? 128 + SIGKILL : 0);
    if (!is_killed)
        assert_true(check_trace("attached.lapse").serial > 0);
}

static void check_snapshots(program *one) {
    static process run;
    if (process_run(&run, LAPSE "control --connect %d snapshot fetched.lapse", one->port) != 0)
        fail_msg("%s", run.error);
    assert_true(check_trace("fetched.lapse").serial > 0);
    one->snapshots++;
    char own[64];
    snprintf(own, sizeof own, "%s-snapshot.lapse", one->name);
    if (rename(own, "own.lapse") == 0) {
        assert_true(check_trace("own.lapse").serial > 0);
        one->snapshots++;
    }
}

static void finish(program *one) {
    if (process_wait(&one->process) != 0)
        fail_msg("%s", one->process.error);
    const char *said = strstr(one->process.output, "gated");
    printf("%s: attaches %u snapshots %u %s", one->name, one->attaches, one->snapshots, said);
    char path[64];
    snprintf(path, sizeof path, "%s.lapse", one->name);
    contents whole = check_trace(path);
    assert_int_equal(whole.first_serial, 1);
    assert_int_equal(whole.gated, number_after(said, "gated"));
    assert_int_equal(whole.racing, number_after(said, "racing"));
    assert_int_equal(whole.serial, number_after(said, "serial"));
    assert_int_equal(whole.messages, number_after(said, "messages"));
    assert_int_equal(whole.suspends, number_after(said, "suspends"));
}

static void counts_stay_exact_and_memory_flat(void **state) {
    (void)state;
    static program programs[] = {{.name = "alone"}, {.name = "recorded"}};
    watched processes[] = {
        {.name = "program that drains"}, {.name = "recorded program"}, {.name = "recorder"}};
    processes[0].pid =
        start(&programs[0], "LAPSE_OUTPUT=alone.lapse LAPSE_LISTEN=0 LAPSE_FLIGHT=" RING);
    processes[1].pid =
        start(&programs[1], LAPSE "record -o recorded.lapse --listen 0 --flight " RING " --");
    processes[2].pid = programs[1].process.pid;

    for (time_t begin = time(NULL), passed = 0; passed < seconds; passed = time(NULL) - begin) {
        for (int i = 0; i < 2; i++) {
            attach(&programs[i]);
            check_snapshots(&programs[i]);
        }
        sleep_ms(300);
        for (int i = 0; i < 3; i++)
            measure(&processes[i], passed * PERIODS / seconds);
    }
    for (int i = 0; i < 2; i++)
        finish(&programs[i]);
    bool is_flat = true;
    for (int i = 0; i < 3 && seconds >= (long)PERIODS * SHORTEST_PERIOD_SECONDS; i++)
        is_flat &= report_whether_flat(&processes[i]);
    assert_true(is_flat);
}

int main(int count, char **words) {
    if (count > 1)
        seconds = LP_MAX(strtol(words[1], NULL, 10), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_stay_exact_and_memory_flat)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
