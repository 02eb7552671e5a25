/* The command line, SQL and the viewer's server against a plain model, for random runs, ranges and
 * threads. Every answer is brought into the form of sorted rows of words. An argument asks for
 * that many runs. */
#include "analysis/random_run.h"
#include "server/view_client.h"

#include <inttypes.h>
#include <math.h>

#define SCOPES_OF_A_RUN 6
#define MOST_ROWS 2048

/* The last two once failed. */
static const uint64_t usual_seeds[] = {1, 2, 10, 35};
static uint64_t seed_count;
static random_run run;

static struct scope {
    uint64_t seed;
    int64_t from, to;
    lapse_id track; /* or 0 */
    char options[96], parameters[96];
} scope;

#define EACH(type, item, list, count) \
    for (const type *item = run.list; item < run.list + run.count; item++)
#define EACH_ZONE(zone) EACH(run_zone, zone, zones, zone_count)

/* Comparing */

static lp_buffer expected;

#define EXPECT(format, ...) lp_put_format(&expected, format ";", __VA_ARGS__)
#define N " %" PRId64

static int compare_rows(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Rows that have only zeroes after their `keys` are left out, since not every answer lists them. */
static char *in_order(const char *text, unsigned keys) {
    char *copy = strdup(text), *rest = copy, *rows[MOST_ROWS];
    size_t count = 0;
    for (char *row; (row = strsep(&rest, ";"));) {
        row += strspn(row, " ");
        const char *figures = row;
        for (unsigned i = 0; i < keys; i++)
            figures += strcspn(figures, " "), figures += *figures == ' ';
        assert_true(count < MOST_ROWS);
        if (figures[strspn(figures, "0 ")])
            rows[count++] = row;
    }
    qsort((void *)rows, count, sizeof *rows, compare_rows);
    lp_buffer sorted = {0};
    for (size_t i = 0; i < count; i++)
        lp_put_format(&sorted, "%s\n", rows[i]);
    char *result = strdup(lp_buffer_chars(&sorted));
    lp_buffer_free(&sorted);
    free(copy);
    return result;
}

static void agree(const char *question, const char *answered, unsigned keys) {
    char *model = in_order(lp_buffer_chars(&expected), keys), *given = in_order(answered, keys);
    if (strcmp(model, given) != 0) {
        (void)fprintf(stderr, "The model has:\n%s\nThe answer is:\n%s\n", model, given);
        fail_msg("run %" PRIu64 " with %s: %s", scope.seed, scope.options, question);
    }
    free(model);
    free(given);
}

static void command_agrees(const char *command, const char *path, const char *columns,
                           unsigned keys) {
    char arguments[256];
    (void)snprintf(arguments, sizeof arguments, "%s t %s", command, scope.options);
    ask(arguments);
    agree(command, answer(path, columns), keys);
}

/* `picked` gives an array of figures, or an array of those. */
static void reply_agrees(const char *route, const char *picked, unsigned keys) {
    lp_buffer rows = {0};
    for (const char *at = pick(picked); *at; at++)
        if (!strchr("['", *at))
            lp_put_bytes(&rows, *at == ']' ? ";" : *at == ',' ? " " : at, 1);
    agree(route, lp_buffer_chars(&rows), keys);
    lp_buffer_free(&rows);
}

static void route_agrees(const char *route, const char *picked, unsigned keys) {
    assert_ok(GET("%s&%s", route, scope.parameters));
    reply_agrees(route, picked, keys);
}

/* The condition for the thread goes between the two parts. */
static void sql_agrees(const char *before, const char *after, unsigned keys) {
    char sql[768];
    if (scope.track)
        (void)snprintf(sql, sizeof sql, "%s AND thread = 't%u' %s", before, scope.track, after);
    else
        (void)snprintf(sql, sizeof sql, "%s %s", before, after);
    assert_ok(POST(sql, "sql?limit=2000&from=%" PRId64 "&to=%" PRId64, scope.from, scope.to));
    reply_agrees(sql, "rows", keys);
}

/* The model */

static bool is_on_track(lapse_id track) {
    return !scope.track || scope.track == track;
}

static int64_t within(int64_t begin, int64_t end) {
    return LP_MAX(LP_MIN(end, scope.to) - LP_MAX(begin, scope.from), 0);
}

static bool is_counted(const run_zone *zone) {
    return is_on_track(zone->track) && !zone->is_discarded && !zone->is_unfinished &&
           zone->begin >= scope.from && zone->end <= scope.to;
}

static bool is_partial(const run_zone *zone) {
    return is_on_track(zone->track) && !zone->is_discarded && !is_counted(zone);
}

/* Within the range, with discarded children spread evenly over the rest of the zone. */
static int64_t self_of(const run_zone *zone) {
    int64_t own = within(zone->begin, zone->end), all = zone->end - zone->begin;
    EACH_ZONE(child) {
        if (child->parent == zone && !child->is_discarded) {
            own -= within(child->begin, child->end);
            all -= child->end - child->begin;
        }
    }
    return own ? own - llround((double)zone->discarded_ns * ((double)own / (double)all)) : 0;
}

typedef bool zone_test(const run_zone *zone);
typedef void zone_labeller(const run_zone *zone, char *label, size_t size);

typedef struct group {
    char label[96];
    int64_t count, total, self;
} group;

/* A zone adds to its group's total unless it lies in another zone of the group. */
static const group *group_zones(zone_test *is_chosen, zone_labeller *label_of, size_t *count) {
    static group groups[RUN_MOST];
    static const group *group_of[RUN_MOST];
    *count = 0;
    EACH_ZONE(zone) {
        group_of[zone - run.zones] = NULL;
        if (!is_chosen(zone))
            continue;
        groups[*count] = (group){.count = 0};
        label_of(zone, groups[*count].label, sizeof groups->label);
        group *sum = groups;
        while (strcmp(sum->label, groups[*count].label) != 0)
            sum++;
        *count += sum == groups + *count;
        group_of[zone - run.zones] = sum;
        const run_zone *around = zone->parent;
        while (around && group_of[around - run.zones] != sum)
            around = around->parent;
        sum->count++;
        sum->total += around ? 0 : within(zone->begin, zone->end);
        sum->self += self_of(zone);
    }
    return groups;
}

/* `figures` has c for the count, t for the total and s for self time. A label ends at a slash. */
static void expect_groups(zone_test *is_chosen, zone_labeller *label_of, const char *figures) {
    size_t count;
    const group *groups = group_zones(is_chosen, label_of, &count);
    lp_buffer_clear(&expected);
    for (const group *sum = groups; sum < groups + count; sum++) {
        lp_put_bytes(&expected, sum->label, strcspn(sum->label, "/"));
        for (const char *at = figures; *at; at++)
            lp_put_format(&expected, N,
                          *at == 'c'   ? sum->count
                          : *at == 't' ? sum->total
                                       : sum->self);
        lp_put_chars(&expected, ";");
    }
}

#define LABELLER(name, ...)                                            \
    static void name(const run_zone *zone, char *label, size_t size) { \
        (void)snprintf(label, size, __VA_ARGS__);                      \
    }
LABELLER(by_site, "%u", zone->site)
LABELLER(by_row, "%u %s", zone->site, zone->name)
LABELLER(by_row_and_value, "%u %s %d", zone->site, zone->name, zone->value)
LABELLER(by_value, "%d", zone->value)
LABELLER(by_parent, "%u", zone->parent ? zone->parent->site : 0)
LABELLER(by_name, "%s", zone->name)

/* Reads "depth site/path". */
static void by_path(const run_zone *zone, char *label, size_t size) {
    char path[32];
    size_t depth = 0;
    for (const run_zone *at = zone; at; at = at->parent)
        path[depth++] = (char)('A' + at->site);
    (void)snprintf(label, size, "%zu %u/%.*s", depth - 1, zone->site, (int)depth, path);
}

/* The checks */

static bool is_in_time(const run_zone *zone) {
    return is_on_track(zone->track) && !zone->is_discarded;
}

static void check_statistics(void) {
    const char *statistics = "statistics?offset=0&limit=99&sort=name";
    expect_groups(is_counted, by_row, "cts");
    command_agrees("stats", "zones", "line name count total_ns self_ns", 2);
    route_agrees(statistics, "rows.*.{site.id site.name count total_ns self_ns}", 2);
    expect_groups(is_counted, by_row, "cs");
    sql_agrees("SELECT line, name, count(*), sum(self_ns) FROM zones WHERE NOT unfinished AND "
               "start_ns >= :from AND end_ns <= :to",
               "GROUP BY 1, 2", 2);
    expect_groups(is_counted, by_row_and_value, "cts");
    command_agrees("stats --group value", "zones", "line name value count total_ns self_ns", 3);

    expect_groups(is_partial, by_row, "ts");
    agree("stats", answer("partial_zones", "line name total_ns self_ns"), 2);
    route_agrees(statistics, "partial.*.{site.id site.name total_ns self_ns}", 2);
    expect_groups(is_in_time, by_row, "s");
    route_agrees("self_times?limit=99", "rows.*.{site.id site.name self_ns}", 2);
}

static void check_trees(void) {
    expect_groups(is_counted, by_path, "cts");
    command_agrees("stats --tree", "nodes", "depth line count total_ns self_ns", 2);
    expect_groups(is_partial, by_path, "ts");
    agree("stats --tree", answer("nodes", "depth line partial_total_ns partial_self_ns"), 2);
    expect_groups(is_counted, by_path, "ts");
    route_agrees("tree?direction=top_down&parts=1000000", "nodes.*.{0 1 3 4}", 2);
    expect_groups(is_counted, by_site, "cts");
    command_agrees("stats --bottom-up --depth 1", "nodes", "line count total_ns self_ns", 1);
}

static struct {
    lapse_id site;
    int64_t min_ns, max_ns;
} sought;

static bool is_found(const run_zone *zone) {
    return is_counted(zone) && zone->site == sought.site &&
           zone->end - zone->begin >= sought.min_ns && zone->end - zone->begin <= sought.max_ns;
}

static void find_agrees(const char *route, const char *picked, unsigned keys) {
    char question[256];
    (void)snprintf(question, sizeof question, "find/%s&site=%u&min_ns=%" PRId64 "&max_ns=%" PRId64,
                   route, sought.site, sought.min_ns, sought.max_ns);
    route_agrees(question, picked, keys);
}

static void by_nothing(const run_zone *zone, char *label, size_t size) {
    (void)zone, (void)size;
    *label = '\0';
}

static void check_find(lapse_id site, bool is_brushed) {
    const char *groups = "rows.*.{key count total_ns}";
    sought.site = site;
    sought.min_ns = is_brushed ? draw_below(&run, 10) : 0;
    sought.max_ns = is_brushed ? sought.min_ns + draw_below(&run, 200) : INT64_MAX;
    expect_groups(is_found, by_nothing, "ct");
    find_agrees("histogram?bins=9", "{count total_ns}", 0);
    expect_groups(is_found, by_value, "ct");
    find_agrees("groups?offset=0&limit=99&group_by=value", groups, 1);
    expect_groups(is_found, by_parent, "ct");
    find_agrees("groups?offset=0&limit=99&group_by=parent", groups, 1);
    expect_groups(is_found, by_name, "ct");
    find_agrees("groups?offset=0&limit=99&group_by=name", groups, 1);
    if (is_brushed)
        return;
    expect_groups(is_found, by_nothing, "cs");
    find_agrees("histogram?bins=9&self=1", "{count total_ns}", 0);
}

/* The holder that overlapped its wait longest, and of equals the later; 0 if there was none. */
static lapse_id holder_before(const run_hold *waiter) {
    const run_hold *best = NULL;
    int64_t longest = 0;
    EACH(run_hold, holder, holds, hold_count) {
        int64_t overlap = holder->release - LP_MAX(holder->obtain, waiter->wait_begin);
        if (holder->address == waiter->address && holder->obtain < waiter->obtain && overlap > 0 &&
            (!best || overlap > longest || (overlap == longest && holder->obtain > best->obtain))) {
            best = holder;
            longest = overlap;
        }
    }
    return best ? best->track : 0;
}

static bool was_contended(const run_hold *hold) {
    return is_on_track(hold->track) && hold->wait_begin <= scope.to && hold->obtain >= scope.from &&
           holder_before(hold);
}

/* Of one lock, or of a kind for the address 0. */
static void expect_lock(lapse_id kind, uint64_t address) {
    int64_t holds = 0, contended = 0, waited = 0, longest = 0, held = 0;
    EACH(run_hold, hold, holds, hold_count) {
        if (hold->kind != kind || (address && hold->address != address) ||
            !is_on_track(hold->track))
            continue;
        holds += hold->obtain <= scope.to && hold->release >= scope.from;
        contended += was_contended(hold);
        waited += within(hold->wait_begin, hold->obtain);
        longest = LP_MAX(longest, within(hold->wait_begin, hold->obtain));
        held += within(hold->obtain, hold->release);
    }
    EXPECT("l%u" N N N N N, kind, holds, contended, waited, longest, held);
}

static void expect_waits_behind(uint64_t address, lapse_id waiter, lapse_id holder) {
    int64_t count = 0, waited = 0;
    EACH(run_hold, hold, holds, hold_count) {
        if (hold->address == address && hold->track == waiter && was_contended(hold) &&
            holder_before(hold) == holder) {
            count++;
            waited += within(hold->wait_begin, hold->obtain);
        }
    }
    EXPECT("0x%" PRIx64 " t%u t%u" N N, address, waiter, holder, count, waited);
}

static void check_locks(void) {
    lp_buffer_clear(&expected);
    for (uint64_t address = 1; address <= 3; address++)
        expect_lock(run.lock_kinds[address / 3], address);
    command_agrees("locks", "locks", "name holds contended wait_ns max_wait_ns hold_ns", 1);
    sql_agrees("SELECT name, sum(obtained_ns <= :to), sum(behind_thread NOT NULL AND obtained_ns "
               ">= :from), "
               "sum(max(min(obtained_ns, :to) - max(start_ns, :from), 0)), "
               "max(max(min(obtained_ns, :to) - max(start_ns, :from), 0)), "
               "sum(max(min(end_ns, :to) - max(obtained_ns, :from), 0)) "
               "FROM lock_holds WHERE start_ns <= :to AND end_ns >= :from",
               "GROUP BY address", 1);

    lp_buffer_clear(&expected);
    for (size_t i = 0; i < 3 * RUN_THREADS * RUN_THREADS; i++)
        expect_waits_behind(1 + i % 3, run.threads[i / 3 % RUN_THREADS],
                            run.threads[i / 3 / RUN_THREADS]);
    agree("locks --waits", answer("waits", "address thread behind count wait_ns"), 3);

    lp_buffer_clear(&expected);
    for (size_t i = 0; i < 2; i++)
        expect_lock(run.lock_kinds[i], 0);
    route_agrees("locks?offset=0&limit=9",
                 "rows.*.{lock.name holds contended wait_ns max_wait_ns hold_ns}", 1);

    lp_buffer_clear(&expected);
    EACH(run_hold, hold, holds, hold_count) {
        if (hold->kind == run.lock_kinds[0] && was_contended(hold))
            EXPECT("%u %u" N, hold->track, holder_before(hold),
                   within(hold->wait_begin, hold->obtain));
    }
    char route[32];
    (void)snprintf(route, sizeof route, "locks/waits?lock=%u", run.lock_kinds[0]);
    route_agrees(route, "rows.*.{track holder wait_ns}", 0);
}

static int64_t bytes_in_use(int64_t time) {
    int64_t bytes = 0;
    EACH(run_allocation, block, allocations, allocation_count) {
        if (is_on_track(block->track) && block->time >= scope.from && block->time <= time &&
            block->freed > time)
            bytes += block->size;
    }
    return bytes;
}

static void check_memory(void) {
    int64_t count = 0, bytes = 0, peak = 0;
    EACH(run_allocation, block, allocations, allocation_count) {
        if (!is_on_track(block->track) || block->time < scope.from || block->time > scope.to)
            continue;
        count++;
        bytes += block->size;
        peak = LP_MAX(peak, bytes_in_use(block->time));
    }
    lp_buffer_clear(&expected);
    EXPECT(N N N N, count, bytes, bytes_in_use(scope.to), peak);
    command_agrees("memory", "pools", "allocations allocated_bytes live_bytes peak_bytes", 0);
    route_agrees("memory?", "rows.*.{allocations allocated_bytes live_bytes peak_bytes}", 0);
    lp_buffer_clear(&expected);
    EXPECT(N N N, count, bytes, bytes_in_use(scope.to));
    sql_agrees("SELECT count(*), sum(size), sum(size * (freed_ns IS NULL OR freed_ns > :to)) FROM "
               "allocations WHERE time_ns BETWEEN :from AND :to",
               "GROUP BY pool", 0);
}

static bool is_in_range(const run_frame *frame) {
    return frame->begin >= scope.from && frame->end <= scope.to;
}

/* The length of a counted frame that has this share of them at or below it. */
static int64_t frame_percentile(int64_t count, int64_t percent) {
    for (int64_t ns = 0;; ns++) {
        int64_t up_to = 0;
        EACH(run_frame, frame, frames, frame_count) {
            up_to += is_in_range(frame) && !strcmp(frame->left_out, "null") &&
                     frame->end - frame->begin <= ns;
        }
        if (100 * up_to >= percent * count)
            return ns;
    }
}

static void check_frames(void) {
    int64_t count = 0, sum = 0, longest = 0, over = 0, interrupted = 0;
    lp_buffer_clear(&expected);
    EACH(run_frame, frame, frames, frame_count) {
        int64_t ns = frame->end - frame->begin;
        if (!is_in_range(frame))
            continue;
        EXPECT("%td %s" N, frame - run.frames, frame->left_out, ns);
        if (strcmp(frame->left_out, "null") != 0) {
            interrupted += frame != run.frames;
            continue;
        }
        count++;
        sum += ns;
        longest = LP_MAX(longest, ns);
        over += ns > 30;
    }
    command_agrees("frames --list --budget 30ns", "frames", "frame left_out duration_ns", 2);
    sql_agrees("SELECT number, left_out, duration_ns FROM frames WHERE start_ns >= :from AND "
               "end_ns <= :to",
               "", 2);

    lp_buffer_clear(&expected);
    EXPECT(N N N N N N N, count, count ? (2 * sum + count) / (2 * count) : 0, longest, over,
           interrupted, frame_percentile(count, 50), frame_percentile(count, 90));
    agree("frames", answer("", "count mean_ns max_ns over_budget interrupted p50_ns p90_ns"), 0);
    char route[96];
    (void)snprintf(route, sizeof route, "frames/statistics?set=%u&budget_ns=30&limit=0",
                   run.frame_set);
    route_agrees(route, "{count mean_ns max_ns over_budget interrupted p50_ns p90_ns}", 0);
}

static bool is_discarded(const run_zone *zone) {
    return zone->is_discarded;
}

/* What has no range: discards are exact only for the whole, and the details are of one zone. */
static void check_whole(void) {
    expect_groups(is_discarded, by_site, "ct");
    command_agrees("stats", "zones", "line discarded discarded_ns", 1);
    command_agrees("stats --bottom-up --depth 1", "nodes", "line discarded discarded_ns", 1);
    route_agrees("statistics?offset=0&limit=99&sort=name",
                 "rows.*.{site.id discarded discarded_ns}", 1);
    sql_agrees("SELECT site_id, sum(count), sum(total_ns) FROM discards", "GROUP BY 1", 1);

    lp_buffer_clear(&expected);
    EACH(run_frame, frame, frames, frame_count) {
        const char *why = frame->left_out;
        EXPECT("%td %d", frame - run.frames,
               !strcmp(why, "startup") + 2 * !strcmp(why, "suspended") + 4 * !strcmp(why, "gap"));
    }
    assert_ok(GET("frames/bars?set=%u&first=0&group=1&bars=%d", run.frame_set, RUN_MOST));
    reply_agrees("frames/bars", "bars.*.{0 3}", 0);

    for (size_t i = 0; i < 20; i++) {
        const run_zone *zone = &run.zones[draw_below(&run, (int64_t)run.zone_count)];
        int depth = 0;
        for (const run_zone *around = zone->parent; around; around = around->parent)
            depth++;
        if (zone->is_discarded || zone->end - zone->begin < 2)
            continue;
        lp_buffer_clear(&expected);
        EXPECT(N N, self_of(zone), zone->discarded_ns);
        assert_ok(GET("zone?track=%u&depth=%d&at=%" PRId64, zone->track, depth, zone->begin + 1));
        reply_agrees("zone", "zone.{self_ns discarded_children_ns}", 0);
    }
}

static void choose_scope(int64_t from, int64_t to, lapse_id track) {
    scope = (struct scope){.seed = scope.seed, .from = from, .to = to, .track = track};
    int size = snprintf(scope.options, sizeof scope.options,
                        "--from %" PRId64 "ns --to %" PRId64 "ns", from, to);
    if (track)
        (void)snprintf(scope.options + size, sizeof scope.options - (size_t)size, " --thread t%u",
                       track);
    size = snprintf(scope.parameters, sizeof scope.parameters, "from=%" PRId64 "&to=%" PRId64, from,
                    to);
    if (track)
        (void)snprintf(scope.parameters + size, sizeof scope.parameters - (size_t)size, "&track=%u",
                       track);
}

/* As often as not, right where some zone begins or ends. */
static int64_t draw_edge(void) {
    const run_zone *zone = &run.zones[draw_below(&run, (int64_t)run.zone_count)];
    return (draw_below(&run, 2) ? zone->begin : zone->end) + draw_below(&run, 2);
}

static void check_scope(void) {
    check_statistics();
    check_trees();
    for (size_t i = 0; i < RUN_SITES; i++)
        check_find(run.sites[i], draw_below(&run, 2));
    check_locks();
    check_memory();
    if (!scope.track)
        check_frames();
}

TEST(all_answers_agree_with_the_model) {
    for (size_t n = 0; n < (seed_count ? seed_count : sizeof usual_seeds / sizeof *usual_seeds);
         n++) {
        scope.seed = seed_count ? n : usual_seeds[n];
        write_random_run(&run, scope.seed);
        start_server("t");
        choose_scope(0, run.end, 0);
        check_whole();
        check_scope();
        for (unsigned i = 1; i < SCOPES_OF_A_RUN; i++) {
            int64_t one = draw_edge(), other = i == 1   ? one + draw_below(&run, 30)
                                               : i == 2 ? run.end - 9
                                                        : draw_edge();
            choose_scope(LP_MIN(one, other), LP_MAX(one, other),
                         draw_below(&run, 2) ? run.threads[draw_below(&run, RUN_THREADS)] : 0);
            check_scope();
        }
        stop_server();
    }
}

int main(int count, char **words) {
    if (count > 1)
        seed_count = strtoull(words[1], NULL, 10);
    return run_matching_tests(NULL);
}
