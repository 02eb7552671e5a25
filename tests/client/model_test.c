/* Random programs against a plain model of what must be recorded.
 *
 * Real threads take turns, in an order drawn from the seed, so that one manual clock and one model
 * can follow them all; the drain runs freely beside them. The model builds a tree and prunes it,
 * and shares no code with the client. */
#include "scenario.h"
#include "support/commands.h"

enum {
    THREADS = 4,
    SITES = 12,
    ACTIONS = 30000,
    MAX_OPEN = 12,
    SEEDS = 6
};

typedef struct node {
    int site;
    int64_t begin, end, threshold;
    bool is_recorded, suppresses, is_discardable, is_discarded, has_text;
    struct node *first_child, *next_sibling;
    lapse_token token;
} node;

typedef struct model_thread {
    node root;
    node *open[MAX_OPEN];
    int depth;
    bool is_suspended;
} model_thread;

static model_thread threads[THREADS];
static node nodes[2 * ACTIONS];
static lapse_site *sites[SITES];
static lapse_status statuses[SITES];
static int64_t site_thresholds[SITES], now;
static long discarded[SITES];
static bool is_suspended;
static int node_count, actions_left = ACTIONS, turn;
static uint64_t random_state;
static pthread_mutex_t baton = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t baton_passed = PTHREAD_COND_INITIALIZER;

static int draw(int bound) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (int)((random_state >> 33) % (uint64_t)bound);
}

static node *model_begin(model_thread *thread, int site, int64_t threshold) {
    node *zone = &nodes[node_count++], *parent = &thread->root;
    bool is_suppressed = false;
    for (int i = 0; i < thread->depth; i++) {
        is_suppressed |= thread->open[i]->suppresses;
        parent = thread->open[i]->is_recorded ? thread->open[i] : parent;
    }
    lapse_status status = statuses[site];
    bool is_running = !is_suspended && !thread->is_suspended;
    bool is_forced = status == LAPSE_FORCE_ON || status == LAPSE_FORCE_ON_WITHOUT_CHILDREN;
    bool is_on = status != LAPSE_OFF && status != LAPSE_OFF_WITH_DESCENDANTS;
    *zone = (node){.site = site,
                   .begin = now,
                   .threshold = site_thresholds[site] >= 0 ? site_thresholds[site] : threshold};
    zone->is_recorded = is_running && is_on && (is_forced || !is_suppressed);
    zone->suppresses =
        is_running && status != LAPSE_ON && status != LAPSE_OFF && status != LAPSE_FORCE_ON;
    if (zone->is_recorded) {
        zone->next_sibling = parent->first_child;
        parent->first_child = zone;
    }
    return thread->open[thread->depth++] = zone;
}

static node *model_end(model_thread *thread) {
    node *zone = thread->open[--thread->depth];
    zone->end = now;
    if (draw(6) == 0 && (zone->is_discardable || !zone->first_child)) {
        zone->is_discarded = true;
        lapse_discard(zone->token);
    }
    return zone;
}

static void begin_something(model_thread *thread) {
    int site = draw(SITES), form = draw(5);
    int64_t threshold = form == 0 ? draw(400) : 0;
    node *zone = model_begin(thread, site, threshold);
    zone->is_discardable = form == 1;
    zone->token = form == 0   ? lapse_begin_if_slower(sites[site], threshold)
                  : form == 1 ? lapse_begin_discardable(sites[site])
                              : lapse_begin(sites[site]);
    zone->has_text = draw(4) == 0;
    if (zone->has_text)
        lapse_zone_textf(zone->token, "t%d", (int)(zone - nodes));
}

static void change_something(model_thread *thread) {
    int site = draw(SITES), what = draw(20);
    if (what < 4) {
        is_suspended = what == 0;
        (is_suspended ? lapse_suspend : lapse_resume)();
    } else if (what < 8) {
        thread->is_suspended = what == 4;
        (thread->is_suspended ? lapse_suspend_thread : lapse_resume_thread)();
    } else if (what < 14) {
        statuses[site] = draw(2) ? LAPSE_ON : (lapse_status)draw(6);
        lapse_set_status(sites[site]->name, statuses[site]);
    } else if (what < 19) {
        site_thresholds[site] = draw(3) ? LAPSE_NO_THRESHOLD : draw(200);
        lapse_set_min_duration(sites[site]->name, site_thresholds[site]);
    } else {
        lapse_flush();
    }
}

static void act(model_thread *thread) {
    int what = draw(100);
    int64_t ns = draw(2000) ? draw(30) : 50000000;
    now += ns;
    pass(ns);
    if (what < 6) {
        change_something(thread);
    } else if (what < 14 && thread->depth) {
        lapse_token ending = model_end(thread)->token;
        int site = draw(SITES);
        node *zone = model_begin(thread, site, 0);
        zone->token = lapse_next(ending, sites[site]);
    } else if (thread->depth == MAX_OPEN || (what < 60 && thread->depth)) {
        lapse_end(model_end(thread)->token);
    } else {
        begin_something(thread);
    }
}

static void take_turns(int index) {
    char name[2] = {(char)('a' + index), '\0'};
    lapse_thread_name(name);
    pthread_mutex_lock(&baton);
    while (actions_left > 0) {
        if (turn != index) {
            pthread_cond_wait(&baton_passed, &baton);
            continue;
        }
        for (int count = 1 + draw(20); count && actions_left > 0; count--, actions_left--)
            act(&threads[index]);
        turn = draw(THREADS);
        pthread_cond_broadcast(&baton_passed);
    }
    while (turn % THREADS != index)
        pthread_cond_wait(&baton_passed, &baton);
    while (threads[index].depth)
        lapse_end(model_end(&threads[index])->token);
    turn++;
    pthread_cond_broadcast(&baton_passed);
    pthread_mutex_unlock(&baton);
}

static void write_rows(FILE *file, const node *parent, int thread, int depth, bool is_gone) {
    for (const node *zone = parent->first_child; zone; zone = zone->next_sibling) {
        bool goes = is_gone || zone->is_discarded || zone->end - zone->begin < zone->threshold;
        discarded[zone->site] += goes;
        if (!goes) {
            fprintf(file, "%c %d s%d %lld %lld ", 'a' + thread, depth, zone->site,
                    (long long)zone->begin, (long long)zone->end);
            fprintf(file, zone->has_text ? "t%d\r\n" : "none\r\n", (int)(zone - nodes));
        }
        write_rows(file, zone, thread, depth + 1, goes);
    }
}

PROGRAM(random_zones) {
    random_state = strtoull(program_argument, NULL, 10);
    for (int i = 0; i < SITES; i++) {
        char name[8];
        snprintf(name, sizeof name, "s%d", i);
        statuses[i] = i < 6 ? (lapse_status)i : LAPSE_ON;
        site_thresholds[i] = LAPSE_NO_THRESHOLD;
        sites[i] = lapse_site_define(&(lapse_site){.name = name, .status = (uint16_t)statuses[i]});
    }
    run_on_threads(THREADS, take_turns);
    FILE *file = fopen("expected", "w");
    fputs("row\r\n", file);
    for (int i = 0; i < THREADS; i++)
        write_rows(file, &threads[i].root, i, 0, false);
    for (int i = 0; i < SITES; i++)
        if (discarded[i])
            fprintf(file, "s%d discarded %ld\r\n", i, discarded[i]);
    fclose(file);
}

TEST(random_programs_give_the_tree_that_the_model_predicts) {
    FILE *sql = fopen("rows.sql", "w");
    fputs("select printf('%s %d %s %d %d %s', thread, depth, name, start_ns, end_ns, "
          "coalesce(text, 'none')) as row from zones "
          "union all select printf('%s discarded %d', name, sum(count)) from discards where count "
          "group by name union all select text from warnings",
          sql);
    fclose(sql);
    for (int seed = 1; seed <= SEEDS; seed++) {
        char program[32];
        snprintf(program, sizeof program, "random_zones %d", seed);
        record(seed % 2, seed % 3 ? MANUAL : MANUAL " LAPSE_POOL=64K", program);
        assert_in_range(reported("info " TRACE, "zones"), 1000, ACTIONS);
        expect_success("sh -c '" LAPSE_PROGRAM " query " TRACE
                       " - --format csv <rows.sql | sort >found; sort expected | diff - found'");
    }
}
