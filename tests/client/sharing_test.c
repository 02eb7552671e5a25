/* Threads whose entries are taken on several workers at once. Only the real clock gives inline
 * entries, so what is compared with a drain inside the program is all but the times. */
#include "scenario.h"

#define REFERENCE "reference.lapse"

enum {
    THREADS = 70, /* more than are shared out at once */
    BUSY_THREADS = 5,
    SITES = 6
};

static lapse_site *sites[SITES];
static lapse_id plot;
static pthread_barrier_t all_have_started;

typedef struct grower {
    uint32_t seed, oddity, event_gap;
    int zones_left, points;
} grower;

static uint32_t roll(grower *own, uint32_t sides) {
    own->seed = own->seed * 1664525u + 1013904223u;
    return (own->seed >> 8) % sides;
}

static void do_something_odd(grower *own, lapse_token zone) {
    switch (roll(own, 6)) {
    case 0:
        lapse_zone_textf(zone, "text %u", roll(own, 1000));
        break;
    case 1:
        lapse_messagef(LAPSE_INFO, 0, "message %u", roll(own, 1000));
        break;
    case 2: {
        const lapse_token unwanted = lapse_begin_discardable(sites[0]);
        lapse_discard(unwanted);
        lapse_end(unwanted);
        break;
    }
    case 3: { /* two that cross */
        const lapse_token outer = lapse_begin(sites[1]), inner = lapse_begin(sites[2]);
        lapse_end(outer);
        lapse_end(inner);
        break;
    }
    case 4:
        lapse_span_end(lapse_span_begin(sites[3], "span"));
        break;
    default:
        lapse_suspend_thread();
        lapse_resume_thread();
    }
}

static void grow(grower *own, int depth) {
    const lapse_token zone = lapse_begin(sites[roll(own, SITES)]);
    own->zones_left--;
    if (!roll(own, own->event_gap))
        lapse_plot(plot, own->points++);
    while (depth < 12 && own->zones_left > 0 && roll(own, 2))
        grow(own, depth + 1);
    if (!roll(own, own->oddity))
        do_something_odd(own, zone);
    lapse_end(zone);
}

static void work(int thread) {
    static const uint32_t oddities[] = {3000, 20000, 1000000, 50, 3000};
    char name[16];
    snprintf(name, sizeof name, "thread %d", thread);
    lapse_thread_name(name);
    grower own = {(uint32_t)thread, oddities[thread % 5], thread % 2 ? 10 : 1000,
                  thread < BUSY_THREADS ? 80000 : 4000, 0};
    pthread_barrier_wait(&all_have_started);
    while (own.zones_left > 0)
        grow(&own, 0);
}

PROGRAM(grows_on_many_threads) {
    static const char names[SITES][2] = {"a", "b", "c", "d", "e", "f"};
    for (int i = 0; i < SITES; i++)
        sites[i] = lapse_site_define(&(lapse_site){.name = names[i]});
    plot = lapse_plot_define("points");
    if (!getenv("LAPSE_OUTPUT"))
        await_file("resting");
    pthread_barrier_init(&all_have_started, NULL, THREADS);
    run_on_threads(THREADS, work);
}

static void expect_the_same(const char *sql) {
    char *right = strdup(ask(REFERENCE, sql));
    assert_true(strlen(right) > 0);
    expect(sql, right);
    free(right);
}

TEST(workers_take_what_one_thread_would) {
    static process recorder;
    run_alone("LAPSE_OUTPUT=" REFERENCE, "grows_on_many_threads");
    assert_int_equal(
        process_run(&recorder, SHARING_RECORDER " " TRACE " %s grows_on_many_threads", self), 0);
    if (strcmp(ask(TRACE, "select value from properties where name = 'clock'"), "counter") == 0)
        assert_true(strtol(recorder.output, NULL, 10) > THREADS);
    expect_the_same("select name, parent, count(*), sum(depth), sum(repaired), sum(unfinished), "
                    "sum(length(text)), sum(substr(thread, 8)) from zones where name != 'span' "
                    "group by 1, 2");
    expect_the_same("select count(*) from zones where name = 'span'");
    expect_the_same("select zone, count(*), sum(value * substr(thread, 8)) from plot_points "
                    "group by 1");
    expect_the_same("select zone, count(*), sum(substr(text, 9)) from messages group by 1");
    expect_the_same(
        "select kind, sum(count) from warnings where kind != 'switches_lost' group by 1");
    expect("select count(*) from (select time_ns - lag(time_ns) over (partition by thread order by "
           "value) as gap from plot_points) where gap < 0",
           "0");
}
