/* `test_soak [SECONDS]`: two programs start and end threads, suspend, and take snapshots, while
 * readers attach and fetch snapshots too. One drains itself, and one runs under `lapse record`.
 * Live views follow the second, and a third that has one thread and never suspends. Every trace
 * that comes of it must be exact, and no process may grow, but for what a view has to know of each
 * thread.
 *
 * The default of two seconds only shows that it works; scripts/soak runs it for ten minutes. */
#include "server/view_client.h"
#include "store/store.h"

#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <time.h>

#define RING "256K"

enum {
    /* The ring has to fill, and the heap to settle, before the first that counts. */
    PERIODS = 5,
    SHORTEST_PERIOD_SECONDS = 20,
    ALLOWED_GROWTH_KIB = 1024,
    /* Its definition, where its three blocks are, its row of messages, and its share of the
     * suspensions. */
    VIEWED_THREAD_BYTES = 1024
};

/* The least seen in a period, which leaves out what an attach or a snapshot holds for a moment. */
typedef struct usage {
    long kib, descriptors;
    long threads; /* that a view has to know of */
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
    lapse_trace *trace = open_store(path, LAPSE_OPEN_VERIFY);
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
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    const char *status = read_file(path);
    assert_true(*status);
    usage now = {.kib = number_after(status, "RssAnon:") + number_after(status, "RssShmem:")};
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    assert_non_null(folder);
    while (readdir(folder))
        now.descriptors++;
    closedir(folder);
    return now;
}

static void measure(watched *one, long period, long threads) {
    usage now = usage_of(one->pid), *least = &one->periods[period];
    least->descriptors = least->kib ? LP_MIN(least->descriptors, now.descriptors) : now.descriptors;
    least->threads = !least->kib || now.kib < least->kib ? threads : least->threads;
    least->kib = least->kib ? LP_MIN(least->kib, now.kib) : now.kib;
}

static bool report_whether_flat(const watched *one) {
    printf("%-22s KiB (descriptors):", one->name);
    for (int i = 0; i < PERIODS; i++)
        printf(" %ld (%ld)", one->periods[i].kib, one->periods[i].descriptors);
    const usage *early = &one->periods[1], *late = &one->periods[PERIODS - 1];
    long threads = late->threads - early->threads;
    if (threads)
        printf(", %ld bytes for each of %ld threads", (late->kib - early->kib) * 1024 / threads,
               threads);
    printf("\n");
    /* A view opens a temporary file for each kind of row, but only once it has enough of them. */
    return late->kib <= early->kib + ALLOWED_GROWTH_KIB + threads * VIEWED_THREAD_BYTES / 1024 &&
           late->descriptors <= late[-1].descriptors;
}

typedef struct view {
    view_server server;
    char since[64];
    long threads;
    int64_t main_thread, frames, memory; /* their ids */
} view;

static void draw(const char *rows, int64_t id, int64_t end) {
    if (id)
        assert_ok(GET("timeline/%s?ids=%" PRId64 "&from=%" PRId64 "&to=%" PRId64
                      "&resolution=1000000",
                      rows, id, LP_MAX(end - 1000000000, 0), end + 1));
}

static int64_t first_id(const char *list) {
    char path[32];
    snprintf(path, sizeof path, "%s.#", list);
    int64_t count = pick_number(path);
    snprintf(path, sizeof path, "%s.0.id", list);
    return count ? pick_number(path) : 0;
}

/* Asks what a viewer does while it follows the end, for about a third of a second. */
static void follow(view *shown) {
    server = shown->server;
    for (int i = 0; i < 10; i++) {
        sleep_ms(30);
        assert_ok(GET("trace"));
        int64_t end = pick_number("end");
        shown->threads = (long)pick_number("threads");
        assert_ok(GET("contents?since=%s", shown->since));
        const char *since = pick("since");
        snprintf(shown->since, sizeof shown->since, "%.*s", (int)strlen(since) - 2, since + 1);
        shown->main_thread = shown->main_thread ? shown->main_thread : first_id("tracks");
        shown->frames = first_id("frame_sets");
        shown->memory = first_id("series");
        draw("zones", shown->main_thread, end);
        draw("marks", shown->main_thread, end);
        draw("states", shown->main_thread, end);
        draw("frames", shown->frames, end);
        draw("series", shown->memory, end);
    }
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
    expect_success(LAPSE "control --connect %d snapshot fetched.lapse", one->port);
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

static pid_t start_view(view *shown, const program *one) {
    char arguments[64];
    snprintf(arguments, sizeof arguments, "-o %s-viewed.lapse --connect %d", one->name, one->port);
    start_server(arguments);
    shown->server = server;
    return server.process.pid;
}

static void finish_view(view *shown, const program *one) {
    do
        follow(shown);
    while (!shown->frames);
    stop_server();
    char path[64];
    snprintf(path, sizeof path, "%s-viewed.lapse", one->name);
    assert_true(check_trace(path).serial > 0);
}

TEST(counts_stay_exact_and_memory_flat) {
    static program programs[] = {{.name = "alone"}, {.name = "recorded"}, {.name = "steady"}};
    static view views[2];
    watched processes[] = {{.name = "program that drains"},
                           {.name = "recorded program"},
                           {.name = "recorder"},
                           {.name = "view of many threads"},
                           {.name = "view of one thread"}};
    processes[0].pid =
        start(&programs[0], "LAPSE_OUTPUT=alone.lapse LAPSE_LISTEN=0 LAPSE_FLIGHT=" RING);
    processes[1].pid =
        start(&programs[1], LAPSE "record -o recorded.lapse --listen 0 --flight " RING " --");
    processes[2].pid = programs[1].process.pid;
    start(&programs[2],
          "SOAK_ONE_THREAD=1 LAPSE_OUTPUT=steady.lapse LAPSE_LISTEN=0 LAPSE_FLIGHT=" RING);
    for (int i = 0; i < 2; i++)
        processes[3 + i].pid = start_view(&views[i], &programs[1 + i]);

    for (time_t begin = time(NULL), passed = 0; passed < seconds; passed = time(NULL) - begin) {
        for (int i = 0; i < 2; i++) {
            attach(&programs[i]);
            check_snapshots(&programs[i]);
            follow(&views[i]);
        }
        for (int i = 0; i < 5; i++)
            measure(&processes[i], passed * PERIODS / seconds, i < 3 ? 0 : views[i - 3].threads);
    }
    for (int i = 0; i < 2; i++)
        finish_view(&views[i], &programs[1 + i]);
    for (int i = 0; i < 3; i++)
        finish(&programs[i]);
    bool is_flat = true;
    for (int i = 0; i < 5 && seconds >= (long)PERIODS * SHORTEST_PERIOD_SECONDS; i++)
        is_flat &= report_whether_flat(&processes[i]);
    assert_true(is_flat);
}

int main(int count, char **words) {
    if (count > 1)
        seconds = LP_MAX(strtol(words[1], NULL, 10), 1);
    return run_matching_tests(NULL);
}
