/* lapse locks. A history is a list of steps such as "10aW": at 10 ns, thread a begins to wait.
 * W waits, O obtains, R releases, G gives up, M marks, L obtains and will report the release late;
 * in lower case, shared. S suspends and U resumes the thread, or the process, which is p. */
#include "analysis/answers.h"

#include <ctype.h>

static void write_history(const char *steps) {
    static const char letters[] = "WORGMSUL";
    static const lapse_event_type types[] = {LAPSE_EVENT_LOCK_WAIT,    LAPSE_EVENT_LOCK_OBTAIN,
                                             LAPSE_EVENT_LOCK_RELEASE, LAPSE_EVENT_LOCK_GIVE_UP,
                                             LAPSE_EVENT_LOCK_MARK,    LAPSE_EVENT_SUSPEND,
                                             LAPSE_EVENT_RESUME,       LAPSE_EVENT_LOCK_OBTAIN};
    trace_builder *b = trace_builder_create("t");
    lapse_id owner = trace_builder_process(b, "test", 1), threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = trace_builder_thread(b, (char[]){(char)('a' + i), 0});
    lapse_id lock = trace_builder_define(b, LAPSE_DEFINES_LOCK, "queue");
    lapse_id zone = trace_builder_site(b, "work"), mark = trace_builder_site(b, "marked");
    for (char *at; *steps; steps = at + 2) {
        lapse_event event = {.time = strtol(steps, &at, 10), .number = 0x10, .zone_site = zone};
        event.track = at[0] == 'p' ? owner : threads[at[0] - 'a'];
        event.type = types[strchr(letters, toupper(at[1])) - letters];
        event.flags = islower(at[1]) ? LAPSE_LOCK_SHARED : 0;
        event.flags |= toupper(at[1]) == 'L' ? LAPSE_LOCK_LATE_RELEASE : 0;
        event.subject = at[1] == 'M' ? mark : lock;
        trace_builder_event(b, &event);
    }
    add_named_zone(b, threads[0], "work", 0, 100);
    trace_builder_close(b, true);
}

#define TOTALS "holds threads contended wait_ns hold_ns"

TEST(says_who_waited_behind_whom) {
    write_history("0aW 0aO 1aM 10bW 15cW 30aR 30bO 70bR 70cO 75cR");
    ask("locks t");
    assert_answer("locks", "name address " TOTALS " max_wait_ns max_hold_ns",
                  "queue 0x10 3 3 2 75 75 55 40");
    assert_answer("waits", "thread behind wait_ns longest_holder_zone",
                  "c b 55 work (test.c:1); b a 20 marked (test.c:1)");
    assert_answer("warnings", "kind", "");
    ask("locks t --thread b --from 20ns --to 50ns");
    assert_answer("locks", TOTALS, "1 1 1 10 20");
    assert_contains(printed_by("locks t --waits --format csv"), "\r\nqueue,0x10,1,c,b,1,55,55,15,");
    assert_contains(printed_by("locks t --name other"), "No locks match");
}

TEST(gives_the_state_at_a_moment) {
    write_history("0ao 5bo 10cW 20ar 30br 30cO 40cR");
    ask("locks t --at 15ns");
    assert_answer("state", "thread state mode since_ns blocks behind",
                  "a holds shared 0 c ; b holds shared 5 c ; c waits exclusive 10  a, b");
    ask("locks t --at 30ns");
    assert_answer("state", "thread state", "c holds");
    ask("locks t --at 40ns");
    assert_answer("state", "thread", "");
    ask("locks t");
    assert_answer("waits", "thread behind", "c b");
}

TEST(nests_recursive_holds_and_counts_failed_tries) {
    write_history("0aO 10aW 10aO 15bG 20aR 25bW 35bG 50aR");
    ask("locks t");
    assert_answer("locks", TOTALS " gave_up", "2 2 2 10 50 2");
    assert_answer("warnings", "kind", "");
}

TEST(shows_threads_stuck_at_the_end) {
    write_history("0aO 10bW");
    ask("locks t");
    assert_answer("locks", TOTALS " still_waiting", "1 2 1 90 100 1");
    assert_contains(printed_by("locks t"), "still waiting when the trace ended");
}

static void assert_warnings(const char *history, const char *expected) {
    write_history(history);
    ask("info t");
    assert_answer("warnings", "kind count", expected);
}

TEST(warns_once_of_each_mistake) {
    assert_warnings("0aR 5aR 10aO 20aR", "lock_release_without_obtain 2");
    assert_contains(answer("warnings", "text"), "Lock queue");
    assert_contains(answer("warnings", "text"), "in work (test.c:1)");
    assert_warnings("0aO 10bR 20cO 30cR", "lock_released_by_other_thread 1");
    assert_warnings("0aO 10bO 20bR 30aR 40cO 50cR", "lock_obtained_while_held 1");
    assert_warnings("0aO 10ar", "lock_mode_mismatch 1");
    assert_warnings("0aW 10aW 20aO 30aR", "lock_wait_unended 1");
}

TEST(lets_an_obtain_overtake_a_late_release) {
    assert_warnings("0al 5bl 10cW 20cL 30ar 31br 40aL 50cR 60aR", "");
    assert_warnings("0aO 10bL 20bR 30aR", "lock_obtained_while_held 1");
    assert_warnings("0aL 5bW 10bL 20bR 30aR", "");
    ask("locks t");
    assert_answer("locks", TOTALS, "2 2 1 5 20");
}

TEST(takes_nothing_across_a_pause_as_a_mistake) {
    assert_warnings("10pS 20pU 30aR", "");
    assert_warnings("0aW 10pS 20pU 30aW 30aO 40aR", "");
    assert_warnings("0aO 10aS 20bO 30bR 40aU", "");
    assert_warnings("0aO 10pS 20pU 30bO 40bR", "");
    ask("locks t");
    assert_answer("locks", TOTALS, "2 2 0 0 20");
    assert_warnings("10pS 20pU 30aO 40bO", "lock_obtained_while_held 1");
}

TEST(knows_a_lock_by_address_and_declaration) {
    trace_builder *b = trace_builder_create("t");
    lapse_definition kind = {.kind = LAPSE_DEFINES_LOCK,
                             .name = "old",
                             .detail = "",
                             .file = "q.c",
                             .line = 3,
                             .parent = trace_builder_process(b, "test", 1)};
    lapse_id thread = trace_builder_thread(b, "");
    lapse_id old = lp_encoder_define(trace_builder_encoder(b), &kind);
    kind.name = "new";
    lapse_id renamed = lp_encoder_define(trace_builder_encoder(b), &kind);
    add_event(b, LAPSE_EVENT_LOCK_OBTAIN, thread, 0, old, 1);
    add_event(b, LAPSE_EVENT_LOCK_RELEASE, thread, 30, renamed, 1);
    add_event(b, LAPSE_EVENT_LOCK_OBTAIN, thread, 40, old, 2);
    add_event(b, LAPSE_EVENT_LOCK_RELEASE, thread, 50, old, 2);
    trace_builder_close(b, true);
    ask("locks t");
    assert_answer("locks", "name address file line hold_ns", "new 0x1 q.c 3 30; old 0x2 q.c 3 10");
    assert_answer("warnings", "kind", "");
}

TEST(clips_both_tables_to_a_range) {
    write_history("0aO 10bW 60aR 60bO 70bR");
    ask("locks t --from 20ns --to 50ns");
    assert_answer("locks", TOTALS " max_wait_ns", "1 2 1 30 30 30");
    assert_answer("waits", "count wait_ns max_wait_ns longest_start_ns", "1 30 30 20");
}

TEST(sums_short_lived_locks_in_bounded_memory) {
    enum {
        LOCKS = 400000
    };
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    /* Both have one declaration, so any lock might turn out to be renamed. */
    lapse_id brief = trace_builder_define(b, LAPSE_DEFINES_LOCK, "brief");
    lapse_id named = trace_builder_define(b, LAPSE_DEFINES_LOCK, "named");
    add_event(b, LAPSE_EVENT_LOCK_OBTAIN, thread, 0, brief, 1);
    for (int64_t i = 0; i < LOCKS; i++) {
        uint64_t address = i % 1000 ? 16 + (uint64_t)i : 2;
        add_event(b, LAPSE_EVENT_LOCK_OBTAIN, thread, 10 * i, brief, address);
        add_event(b, LAPSE_EVENT_LOCK_RELEASE, thread, 10 * i + 3, brief, address);
    }
    add_event(b, LAPSE_EVENT_LOCK_RELEASE, thread, 10LL * LOCKS, named, 1);
    trace_builder_close(b, true);
    setenv("LAPSE_READER_MEMORY", "48M", 1);
    ask("locks t --limit 3");
    unsetenv("LAPSE_READER_MEMORY");
    assert_answer("locks", "name address holds hold_ns",
                  "named 0x1 1 4000000; brief null 398602 1195806; brief 0x2 400 1200");
    assert_answer("warnings", "kind", "");
}
