/* Writes a trace with more of everything than fits, for the browser tests. With "earlier", the slow
 * calls of "step" are as quick as the rest.
 *
 * Rank 0:
 *   main       at 0 ms, 10 x "step" of 20 us, of which the last takes 620 us
 *              at 10 ms, a site with no name, as alpha, beta, alpha, beta and alpha of 1 to 5 ms
 *              at 100 ms, TICKS x "tick", the nth of which takes n + 1 ns, 200 us apart
 *   first      holds "queue" 0-10 ms; has a message with a stack at 5 ms
 *   second     holds "queue" 10-12 ms; then each of LOCKS other locks once
 *   waiter     waits for "queue" 1-12 ms; runs "task" at 20 ms, and from 30 ms without end
 *   helper N   each has its share of SITES sites "zone N", which have a sample each
 *   "balance" is 1500000.95 at 2 ms and 1500003.75 at 8 ms
 * Rank 1 holds its own "queue" at 50 ms, and crashes at 60 ms. Rank N allocates 100 (N + 1) bytes.
 */
#include "support/trace_builder.h"

#include <stdio.h>
#include <string.h>

#define US INT64_C(1000)
#define MS (1000 * US)
#define TICKS 120000
#define SITES 600
#define HELPERS 20
#define LOCKS 18

static trace_builder *builder;

#define DEFINE(what, ...)                             \
    lp_encoder_define(trace_builder_encoder(builder), \
                      &(lapse_definition){.kind = LAPSE_DEFINES_##what, __VA_ARGS__})
#define EVENT(what, on, at, ...) \
    trace_builder_event(         \
        builder, &(lapse_event){.type = LAPSE_EVENT_##what, .track = on, .time = at, __VA_ARGS__})

/* Valid until the next call. */
static const char *numbered(const char *word, int number) {
    static char name[32];
    (void)snprintf(name, sizeof name, "%s %d", word, number);
    return name;
}

static lapse_id define_rank(int rank) {
    return DEFINE(PROCESS, .name = numbered("rank", rank), .file = "solver", .number = 100 + rank,
                  .line = rank, .flags = LAPSE_PROCESS_HAS_RANK);
}

static lapse_id define_thread(lapse_id process, const char *name) {
    static int64_t number;
    return DEFINE(THREAD, .parent = process, .name = name, .number = ++number,
                  .flags = strcmp(name, "main") == 0 ? LAPSE_THREAD_IS_MAIN : 0);
}

static void hold(lapse_id thread, lapse_id lock, int64_t asked, int64_t from, int64_t to) {
    EVENT(LOCK_WAIT, thread, asked, .subject = lock, .number = lock);
    EVENT(LOCK_OBTAIN, thread, from, .subject = lock, .number = lock);
    EVENT(LOCK_RELEASE, thread, to, .subject = lock, .number = lock);
}

static void write_main(lapse_id process, bool earlier) {
    lapse_id thread = define_thread(process, "main"), step = trace_builder_site(builder, "step");
    for (int i = 0; i < 10; i++)
        trace_builder_zone(builder, thread, step, i * MS,
                           i * MS + (i == 9 && !earlier ? 620 : 20) * US);
    lapse_id nameless = DEFINE(SITE, .detail = "run_script", .file = "test.c", .line = 2);
    for (int i = 0; i < 5; i++) {
        const char *name = i % 2 ? "beta" : "alpha";
        trace_builder_begin(builder, thread, nameless, (i + 1) * (10 * MS));
        trace_builder_end_with(builder, thread, (i + 1) * (11 * MS), LP_STEP_END,
                               &(lapse_zone_notes){.name = {name, strlen(name)}});
    }
    lapse_id tick = trace_builder_site(builder, "tick");
    for (int64_t i = 0, at = 100 * MS; i < TICKS; i++, at += 200 * US)
        trace_builder_zone(builder, thread, tick, at, at + i + 1);
    lapse_id balance = DEFINE(PLOT, .parent = process, .name = "balance");
    static const union {
        double value;
        uint64_t bits;
    } points[] = {{1500000.95}, {1500003.75}};
    for (int i = 0; i < 2; i++)
        EVENT(VALUE, thread, (2 + 6 * i) * MS, .subject = balance, .flags = LAPSE_DOUBLE,
              .number = points[i].bits);
    lapse_id pool = DEFINE(MEMORY_POOL, .parent = process);
    EVENT(ALLOCATE, thread, 9 * MS, .subject = pool, .number = 0x1000, .size = 100);
}

static void write_contention(lapse_id process) {
    lapse_id first = define_thread(process, "first"), second = define_thread(process, "second");
    lapse_id waiter = define_thread(process, "waiter"), task = trace_builder_site(builder, "task");
    lapse_id queue = DEFINE(LOCK, .parent = process, .name = "queue");
    hold(first, queue, 0, 0, 10 * MS);
    EVENT(MESSAGE, first, 5 * MS, .flags = LAPSE_ERROR, .text = {"no room", 7},
          .stack = trace_builder_stack(builder, "main;complain"));
    hold(second, queue, 10 * MS, 10 * MS, 12 * MS);
    hold(waiter, queue, 1 * MS, 12 * MS, 13 * MS);
    for (int i = 0; i < LOCKS; i++) {
        lapse_id lock = DEFINE(LOCK, .parent = process, .name = numbered("lock", i),
                               .file = "test.c", .line = 10 + i);
        hold(second, lock, (30 + i) * MS, (30 + i) * MS, (30 + i) * MS + 500 * US);
    }
    trace_builder_zone(builder, waiter, task, 20 * MS, 21 * MS);
    trace_builder_begin(builder, waiter, task, 30 * MS);
    trace_builder_begin(builder, waiter, trace_builder_site(builder, "hang"), 31 * MS);
    trace_builder_zone(builder, waiter, trace_builder_site(builder, "poll"), 39 * MS, 40 * MS);
}

static void write_helpers(lapse_id process) {
    for (int helper = 0; helper < HELPERS; helper++) {
        lapse_id thread = define_thread(process, numbered("helper", helper));
        for (int i = helper; i < SITES; i += HELPERS) {
            int64_t at = 200 * MS + i * MS;
            trace_builder_zone(builder, thread, trace_builder_site(builder, numbered("zone", i)),
                               at, at + 500 * US);
            EVENT(SAMPLE, thread, at + 100 * US,
                  .stack = trace_builder_stack(builder, numbered("work", i)));
        }
    }
}

static void write_other_rank(lapse_id process) {
    lapse_id thread = define_thread(process, "main");
    lapse_id pool = DEFINE(MEMORY_POOL, .parent = process);
    trace_builder_zone(builder, thread, trace_builder_site(builder, "solve"), 40 * MS, 55 * MS);
    hold(thread, DEFINE(LOCK, .parent = process, .name = "queue"), 50 * MS, 50 * MS, 51 * MS);
    EVENT(ALLOCATE, thread, 52 * MS, .subject = pool, .number = 0x1000, .size = 200);
    EVENT(CRASH, thread, 60 * MS, .number = 11,
          .stack = trace_builder_stack(builder, "main;dereference"));
}

int main(int count, char **words) {
    if (count < 2) {
        (void)fputs("usage: write_crowded FILE [earlier]\n", stderr);
        return 2;
    }
    builder = trace_builder_create(words[1]);
    lapse_id process = define_rank(0);
    write_main(process, count > 2);
    write_contention(process);
    write_helpers(process);
    write_other_rank(define_rank(1));
    trace_builder_close(builder, true);
    return 0;
}
