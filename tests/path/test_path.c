/* The states of threads, critical paths and causes, on traces whose times are exact. */
#include "analysis/answers.h"
#include "text/text.h"

#define PREEMPTED LAPSE_SWITCH_PREEMPTED
#define BLOCKED LAPSE_SWITCH_BLOCKED

static trace_builder *builder;
static lapse_id owner, ui, set;
static uint64_t frame_count;

static void start(bool has_switches) {
    builder = trace_builder_create("t");
    owner = trace_builder_process(builder, "game", 1);
    ui = trace_builder_thread(builder, "main");
    set = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
    frame_count = 0;
    if (has_switches)
        add_event(builder, LAPSE_EVENT_SWITCHES_BEGIN, owner, 0, 0, 0);
}

static void add(lapse_event event) {
    trace_builder_event(builder, &event);
}

static void frame(int64_t begin, int64_t end) {
    add((lapse_event){end, end - begin, frame_count++, .type = LAPSE_EVENT_FRAME, .track = ui,
                      .subject = set});
}

static void zone(lapse_id track, const char *name, int64_t begin, int64_t end) {
    add_named_zone(builder, track, name, begin, end);
}

static void run_from(lapse_id track, int64_t time) {
    add((lapse_event){time, .type = LAPSE_EVENT_SWITCH_IN, .track = track, .core = 1});
}

static void leave_at(lapse_id track, int64_t time, uint32_t why) {
    add((lapse_event){time, .type = LAPSE_EVENT_SWITCH_OUT, .flags = why, .track = track,
                      .core = 1});
}

static void off(lapse_id track, int64_t begin, int64_t end, uint32_t why) {
    leave_at(track, begin, why);
    run_from(track, end);
}

static void exit_at(lapse_id track, int64_t time) {
    add_event(builder, LAPSE_EVENT_EXIT, track, time, 0, 0);
}

/* Ten frames of 2 ms in `solve`. Returns when they end. */
static int64_t usual_frames(void) {
    for (int64_t at = 0; at < 20 * MS; at += 2 * MS) {
        zone(ui, "solve", at, at + 2 * MS);
        frame(at, at + 2 * MS);
    }
    return 20 * MS;
}

static void ask_of_worst(void) {
    trace_builder_close(builder, true);
    ask("frames t --worst 1");
}

#define assert_cause(expected) \
    assert_answer("worst.0", "cause cause_thread cause_zone inferred", expected)
#define assert_sentence(expected) assert_answer("worst.0", "sentence", expected)
#define assert_path(expected) \
    assert_answer("worst.0.path", "thread zone state duration_ns", expected)
#define STATES \
    "running_ns kernel_ns preempted_ns blocked_ns waiting_ns profiler_ns suspended_ns unknown_ns"

TEST(states_add_up_for_a_thread_a_zone_and_in_sql) {
    start(true);
    zone(ui, "early", 0, 45);
    zone(ui, "late", 45, 1000);
    off(ui, 10, 30, PREEMPTED);
    off(ui, 40, 70, BLOCKED);
    off(ui, 100, 104, 0);
    add((lapse_event){80, .number = 15, .type = LAPSE_EVENT_SAMPLE, .track = ui,
                      .flags = LAPSE_SAMPLE_IN_KERNEL});
    add((lapse_event){95, .number = 15, .type = LAPSE_EVENT_SAMPLE, .track = ui});
    add((lapse_event){250, 50, .type = LAPSE_EVENT_STALL, .track = ui});
    add_event(builder, LAPSE_EVENT_SUSPEND, owner, 300, 0, 0);
    add_event(builder, LAPSE_EVENT_RESUME, owner, 360, 0, 0);
    add_event(builder, LAPSE_EVENT_SWITCHES_END, owner, 900, 0, 0);
    trace_builder_close(builder, true);
    ask("threads t");
    assert_answer("threads", "thread total_ns " STATES, "main 1000 721 15 20 30 4 50 60 100");
    ask("threads t --zone early");
    assert_answer("threads", "total_ns " STATES, "45 15 5 20 5 0 0 0 0");
    ask("threads t --from 20ns --to 50ns");
    assert_answer("threads", "total_ns " STATES, "30 5 5 10 10 0 0 0 0");
    assert_string_equal(
        printed_by("query t --format csv 'SELECT state, sum(duration_ns) AS ns FROM thread_states "
                   "GROUP BY 1 ORDER BY 2'"),
        "state,ns\r\nwaiting,4\r\nkernel,15\r\npreempted,20\r\nblocked,30\r\nprofiler,50\r\n"
        "suspended,60\r\nunknown,100\r\nrunning,721\r\n");
}

TEST(says_that_it_cannot_tell_running_from_waiting) {
    start(false);
    int64_t at = usual_frames();
    zone(ui, "solve", at, at + 12 * MS);
    frame(at, at + 12 * MS);
    ask_of_worst();
    assert_cause("unknown main solve false");
    assert_contains(answer("worst.0", "sentence"), "running cannot be told from waiting");
    assert_path("main solve unknown 12000000");
    assert_contains(printed_by("threads t"), "running cannot be told from waiting");
    assert_contains(printed_by("path t"), "running cannot be told from waiting");
}

TEST(blames_more_calls_even_without_switches) {
    start(false);
    int64_t at = usual_frames();
    for (int64_t call = 0; call < 5; call++)
        zone(ui, "solve", at + call * 2 * MS, at + (call + 1) * 2 * MS);
    frame(at, at + 10 * MS);
    ask_of_worst();
    assert_cause("code main solve false");
    assert_contains(answer("worst.0", "sentence"), "in 5 calls, typically 1");
}

TEST(blames_preemption_and_names_the_preemptor) {
    start(true);
    lapse_id hog = trace_builder_thread(builder, "hog");
    int64_t at = usual_frames();
    zone(ui, "solve", at, at + 14 * MS);
    off(ui, at + MS, at + 13 * MS, PREEMPTED);
    run_from(hog, at + MS);
    leave_at(hog, at + 13 * MS, PREEMPTED);
    frame(at, at + 14 * MS);
    ask_of_worst();
    assert_cause("preempted main solve false");
    assert_sentence("main was preempted for 12.0 ms in solve by hog; solve ran for 2.00 ms, "
                    "typically 2.00 ms.");
    assert_answer("worst.0.states", STATES, "2000000 0 12000000 0 0 0 0 0");
}

TEST(blames_work_for_the_preemption_that_comes_with_it) {
    start(true);
    int64_t at = usual_frames();
    zone(ui, "solve", at, at + 30 * MS);
    off(ui, at + 5 * MS, at + 25 * MS, PREEMPTED);
    frame(at, at + 30 * MS);
    ask_of_worst();
    assert_sentence(
        "main ran solve for 10.0 ms, 8.00 ms more than usual; preemption added 20.0 ms.");
    assert_cause("code main solve false");
}

TEST(blames_what_grew_and_not_the_usual_sleep) {
    start(true);
    for (int64_t i = 0, at = 0; i < 10; i++) {
        int64_t work = i == 6 ? 5 * MS : MS;
        zone(ui, "solve", at, at + work);
        zone(ui, "vsync", at + work, at + work + 12 * MS);
        off(ui, at + work, at + work + 12 * MS, BLOCKED);
        frame(at, at + work + 12 * MS);
        at += work + 12 * MS;
    }
    ask_of_worst();
    assert_cause("code main solve false");
}

TEST(blames_the_profiler_and_a_suspension) {
    start(true);
    int64_t at = usual_frames();
    zone(ui, "solve", at, at + 9 * MS);
    add((lapse_event){at + 8 * MS, 7 * MS, .type = LAPSE_EVENT_STALL, .track = ui});
    frame(at, at + 9 * MS);
    add_event(builder, LAPSE_EVENT_SUSPEND, owner, at + 10 * MS, 0, 0);
    add_event(builder, LAPSE_EVENT_RESUME, owner, at + 50 * MS, 0, 0);
    frame(at + 9 * MS, at + 51 * MS);
    ask_of_worst();
    assert_cause("profiler main solve false");
    ask("frames t --explain 11");
    assert_answer("worst.0", "cause", "suspended");
    assert_answer("worst.0.states", "running_ns suspended_ns", "2000000 40000000");
}

static void lock_event(lapse_event_type type, lapse_id track, int64_t time, lapse_id lock) {
    add_event(builder, type, track, time, lock, lock);
}

static void hold(lapse_id track, lapse_id lock, int64_t asked, int64_t obtained, int64_t released) {
    lock_event(LAPSE_EVENT_LOCK_WAIT, track, asked, lock);
    lock_event(LAPSE_EVENT_LOCK_OBTAIN, track, obtained, lock);
    lock_event(LAPSE_EVENT_LOCK_RELEASE, track, released, lock);
}

TEST(follows_two_locks_to_a_hold_from_before_the_frame) {
    start(true);
    lapse_id middle = trace_builder_thread(builder, "middle"),
             last = trace_builder_thread(builder, "last");
    lapse_id outer = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "outer");
    lapse_id inner = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "inner");
    int64_t at = usual_frames();
    zone(last, "stream", 5 * MS, at + 30 * MS);
    hold(last, inner, 5 * MS, 5 * MS, at + 30 * MS);
    zone(middle, "unpack", 10 * MS, at + 32 * MS);
    lock_event(LAPSE_EVENT_LOCK_OBTAIN, middle, 10 * MS, outer);
    hold(middle, inner, 11 * MS, at + 30 * MS, at + 31 * MS);
    lock_event(LAPSE_EVENT_LOCK_RELEASE, middle, at + 32 * MS, outer);
    off(middle, 11 * MS, at + 30 * MS, BLOCKED);
    zone(ui, "solve", at, at + 35 * MS);
    hold(ui, outer, at + MS, at + 33 * MS, at + 34 * MS);
    off(ui, at + MS, at + 33 * MS, BLOCKED);
    frame(at, at + 35 * MS);
    ask_of_worst();
    assert_path("last stream running 30000000; middle unpack running 2000000; "
                "main solve preempted 1000000; main solve running 2000000");
    assert_cause("blocked last stream false");
    assert_sentence(
        "main waited 32.0 ms in solve for the lock outer behind middle, which was blocked in "
        "unpack "
        "on the lock inner behind last, which was running stream for 30.0 ms, 28.0 ms more than "
        "usual.");
}

TEST(names_the_lock_of_a_holder_that_is_itself_the_last_to_finish) {
    start(true);
    lapse_id other = trace_builder_thread(builder, "other");
    lapse_id lock = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "database");
    int64_t at = usual_frames();
    zone(ui, "save", at, at + 12 * MS);
    hold(ui, lock, at, at, at + 11 * MS);
    hold(other, lock, at + MS, at + 11 * MS, at + 12 * MS);
    frame(at, at + 12 * MS);
    ask_of_worst();
    assert_sentence("main ran save for 12.0 ms; it held up other threads with the lock database.");
    assert_answer("worst.0.path", "zone lock", "save database");
}

TEST(leaves_out_what_a_holder_did_before_it_took_the_lock) {
    start(false);
    lapse_id first = trace_builder_thread(builder, "first"),
             second = trace_builder_thread(builder, "second");
    lapse_id lock = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "lock");
    zone(first, "unrelated", 0, 8 * MS);
    zone(first, "a", 8 * MS, 12 * MS);
    hold(first, lock, 8 * MS, 8 * MS, 12 * MS);
    zone(second, "unrelated", 0, 12 * MS);
    zone(second, "b", 12 * MS, 15 * MS);
    /* As Tracy's wrappers record it, the release comes after the next obtain. */
    add((lapse_event){12 * MS, .number = lock, .type = LAPSE_EVENT_LOCK_OBTAIN,
                      .flags = LAPSE_LOCK_LATE_RELEASE, .track = second, .subject = lock});
    lock_event(LAPSE_EVENT_LOCK_RELEASE, second, 15 * MS + 5, lock);
    zone(ui, "solve", 0, 16 * MS);
    hold(ui, lock, 9 * MS, 15 * MS, 16 * MS);
    frame(0, 16 * MS);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_path("main solve unknown 8000000; first a unknown 4000000; second b unknown 3000000; "
                "main solve unknown 1000000");
}

TEST(follows_a_lock_of_which_only_contention_is_recorded) {
    start(false);
    lapse_id holder = trace_builder_thread(builder, "holder");
    lapse_id lock = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "lock");
    zone(holder, "stream", 0, 12 * MS);
    add((lapse_event){12 * MS, .number = lock, .size = 9 * MS, .type = LAPSE_EVENT_LOCK_RELEASE,
                      .flags = LAPSE_LOCK_UNANNOUNCED, .track = holder, .subject = lock});
    hold(ui, lock, 5 * MS, 12 * MS, 13 * MS);
    frame(0, 13 * MS);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_path(
        "main null unknown 3000000; holder stream unknown 9000000; main null unknown 1000000");
    assert_cause("blocked holder stream false");
}

TEST(infers_a_join_and_the_holder_of_a_plain_mutex) {
    start(true);
    lapse_id worker = trace_builder_thread(builder, "Worker"),
             streamer = trace_builder_thread(builder, "Streamer");
    int64_t at = usual_frames();
    off(streamer, MS, at + MS / 2, BLOCKED);
    zone(streamer, "stream", at + MS / 2, at + 60 * MS);
    zone(streamer, "carry on", at + 60 * MS, at + 90 * MS);
    run_from(worker, at + MS);
    zone(worker, "animate", at + MS, at + 61 * MS);
    off(worker, at + 2 * MS, at + 60 * MS + 50 * US, BLOCKED);
    exit_at(worker, at + 61 * MS);
    zone(ui, "solve", at, at + 62 * MS);
    off(ui, at + MS, at + 61 * MS + 40 * US, BLOCKED);
    frame(at, at + 62 * MS);
    ask_of_worst();
    assert_sentence("main waited 60.0 ms for Worker (inferred), which was blocked in animate "
                    "behind Streamer (inferred), which was running stream for 59.5 ms.");
    assert_answer(
        "worst.0.path", "thread state duration_ns inferred",
        "main running 500000 false; Streamer running 59500000 true; Worker preempted 50000 true; "
        "Worker running 950000 true; main preempted 40000 false; main running 960000 false");
}

TEST(finds_no_waker_for_a_sleep_among_busy_threads) {
    start(true);
    lapse_id audio = trace_builder_thread(builder, "audio"),
             busy = trace_builder_thread(builder, "busy");
    int64_t at = usual_frames();
    for (int64_t tick = 0; tick < 60 * MS; tick += 3 * MS) {
        off(audio, tick + 100 * US, tick + 3 * MS, BLOCKED);
        zone(busy, "prefetch", tick, tick + 3 * MS);
    }
    zone(ui, "solve", at, at + 22 * MS);
    off(ui, at + MS, at + 20 * MS, BLOCKED);
    frame(at, at + 22 * MS);
    ask_of_worst();
    assert_sentence(
        "main was blocked in solve for 19.0 ms; without --sample the trace cannot tell on what.");
    assert_cause("blocked main solve false");
}

TEST(takes_no_periodic_thread_for_the_waker_that_got_its_core_just_before) {
    start(true);
    lapse_id audio = trace_builder_thread(builder, "audio");
    int64_t at = usual_frames();
    for (int64_t tick = 0; tick < 18 * MS; tick += 3 * MS)
        off(audio, tick + 100 * US, tick + 3 * MS, BLOCKED);
    off(audio, 19 * MS, at + 20 * MS - 100 * US, BLOCKED);
    leave_at(audio, at + 20 * MS, BLOCKED);
    zone(ui, "solve", at, at + 32 * MS);
    off(ui, at + MS, at + 20 * MS, BLOCKED);
    off(ui, at + 21 * MS, at + 31 * MS, PREEMPTED);
    frame(at, at + 32 * MS);
    ask_of_worst();
    assert_cause("blocked main solve false");
    assert_contains(answer("worst.0", "sentence"), "that may include a wait for a core");
}

static void seen_waiting(lapse_id track, int64_t time, lapse_wait_reason reason, const char *stack,
                         const char *call, lapse_id behind) {
    add((lapse_event){time, .size = behind ? 1000 + behind : 0, .type = LAPSE_EVENT_WAIT,
                      .flags = reason, .track = track, .stack = trace_builder_stack(builder, stack),
                      .text = lp_text_of(call)});
}

TEST(follows_wait_stacks_to_the_code_that_ran) {
    start(true);
    lapse_id worker = trace_builder_thread(builder, "Worker"),
             streamer = trace_builder_thread(builder, "Streamer");
    int64_t at = usual_frames();
    zone(streamer, "stream", at, at + 90 * MS);
    off(streamer, MS, at, BLOCKED);
    for (int64_t time = at + 2 * MS; time < at + 60 * MS; time += 10 * MS)
        add((lapse_event){time, .number = 10 * MS, .type = LAPSE_EVENT_SAMPLE, .track = streamer,
                          .stack = trace_builder_stack(builder, "stream_asset;inflate")});
    run_from(worker, at + MS);
    leave_at(worker, at + 2 * MS, BLOCKED);
    seen_waiting(worker, at + 3 * MS, LAPSE_WAIT_MUTEX, "lookup_asset;pthread_mutex_lock", "futex",
                 streamer);
    run_from(worker, at + 60 * MS);
    exit_at(worker, at + 61 * MS);
    zone(ui, "solve", at, at + 62 * MS);
    off(ui, at + MS, at + 61 * MS, BLOCKED);
    seen_waiting(ui, at + 2 * MS, LAPSE_WAIT_JOIN, "main;pthread_join", "futex", worker);
    frame(at, at + 62 * MS);
    ask_of_worst();
    assert_sentence("main waited 60.0 ms for Worker, which was blocked in lookup_asset behind "
                    "Streamer, which was running stream for 58.0 ms, mostly in inflate.");
    assert_cause("blocked Streamer stream false");
}

TEST(names_the_call_and_tells_the_wait_for_a_core_from_the_sleep) {
    start(true);
    int64_t at = usual_frames();
    zone(ui, "solve", at, at + 22 * MS);
    off(ui, at + MS, at + 21 * MS, BLOCKED);
    seen_waiting(ui, at + 2 * MS, LAPSE_WAIT_FILE, "main;load_level;__read", "read /data/a", 0);
    add_event(builder, LAPSE_EVENT_WAKE_UP, ui, at + 19 * MS, 0, 0);
    frame(at, at + 22 * MS);
    ask_of_worst();
    assert_sentence("main was blocked in solve for 18.0 ms: load_level called read on /data/a.");
    assert_path("main solve running 1000000; main solve blocked 18000000; "
                "main solve preempted 2000000; main solve running 1000000");
}

TEST(follows_a_condition_variable_with_and_without_switches) {
    for (int has_switches = 0; has_switches < 2; has_switches++) {
        start(has_switches);
        lapse_id worker = trace_builder_thread(builder, "worker");
        zone(worker, "decode", 0, 9 * MS);
        add_event(builder, LAPSE_EVENT_CONDITION_NOTIFY, worker, 9 * MS, 0, 77);
        zone(worker, "carry on", 9 * MS, 30 * MS);
        add_event(builder, LAPSE_EVENT_CONDITION_WAIT, ui, 2 * MS, 0, 77);
        if (has_switches)
            off(ui, 2 * MS, 10 * MS, BLOCKED);
        add_event(builder, LAPSE_EVENT_CONDITION_RETURN, ui, 10 * MS, 0, 77);
        frame(0, 10 * MS);
        trace_builder_close(builder, true);
        ask("frames t --explain 0");
        assert_cause("blocked worker decode false");
        assert_answer("worst.0.path", "thread duration_ns", "worker 9000000; main 1000000");
    }
}

TEST(leaves_a_waker_where_it_was_idle_before_the_wait) {
    start(true);
    lapse_id worker = trace_builder_thread(builder, "worker");
    int64_t at = usual_frames();
    zone(ui, "solve", at, at + 32 * MS);
    off(ui, at + 30 * MS, at + 32 * MS, BLOCKED);
    zone(worker, "tick", at, at + MS);
    off(worker, at + MS, at + 30 * MS, BLOCKED);
    zone(worker, "tick", at + 30 * MS, at + 32 * MS);
    off(worker, at + 32 * MS, at + 40 * MS, BLOCKED);
    frame(at, at + 32 * MS);
    ask_of_worst();
    assert_path("main solve running 30000000; worker tick running 2000000");
}

/* The main thread submits for 1 ms, renders for 3 and waits. A worker culls and skins, and then the
 * main thread presents for 2 ms. */
static int64_t frame_with_job(lapse_id worker, int64_t at, int64_t cull_ns) {
    int64_t done = at + 3 * MS + cull_ns;
    zone(ui, "submit", at, at + MS);
    add_event(builder, LAPSE_EVENT_FLOW_BEGIN, ui, at + MS, 0, 7);
    zone(ui, "render", at + MS, at + 4 * MS);
    zone(ui, "wait", at + 4 * MS, done);
    off(ui, at + 4 * MS, done, BLOCKED);
    zone(ui, "present", done, done + 2 * MS);
    run_from(worker, at + MS);
    add_event(builder, LAPSE_EVENT_FLOW_END, worker, at + MS, 0, 7);
    zone(worker, "cull", at + MS, at + MS + cull_ns);
    zone(worker, "skin", at + MS + cull_ns, done);
    leave_at(worker, done, BLOCKED);
    frame(at, done + 2 * MS);
    return done + 2 * MS;
}

TEST(shares_tell_what_is_worth_optimising) {
    start(true);
    lapse_id worker = trace_builder_thread(builder, "worker");
    leave_at(worker, 0, BLOCKED);
    int64_t at = 0;
    for (int i = 0; i < 10; i++)
        at = frame_with_job(worker, at, i == 5 ? 3 * MS : 2 * MS);
    ask_of_worst();
    assert_cause("blocked worker cull true");
    assert_path("main submit running 1000000; worker cull running 3000000; worker skin running "
                "2000000; main present running 2000000");
    ask("path t");
    assert_answer("", "of count total_ns serial_ns", "frame 10 71000000 41000000");
    assert_answer("zones", "name path_ns total_ns",
                  "cull 21000000 21000000; present 20000000 20000000; skin 20000000 20000000; "
                  "submit 10000000 10000000; render 0 30000000; wait 0 11000000");
    ask("path t --zone wait");
    assert_answer("", "of count total_ns", "call 10 11000000");
    assert_answer("longest.path", "thread zone duration_ns", "worker skin 2000000");
}

TEST(a_zone_counts_once_in_a_recursion) {
    start(false);
    lapse_id outer = trace_builder_site(builder, "outer"),
             inner = trace_builder_site(builder, "inner");
    trace_builder_begin(builder, ui, outer, 0);
    trace_builder_begin(builder, ui, inner, MS);
    trace_builder_zone(builder, ui, outer, 2 * MS, 4 * MS);
    trace_builder_end(builder, ui, 5 * MS);
    trace_builder_end(builder, ui, 6 * MS);
    trace_builder_zone(builder, ui, inner, 6 * MS, 7 * MS);
    trace_builder_close(builder, true);
    ask("path t");
    assert_answer("zones", "name path_ns path_total_ns",
                  "outer 4000000 6000000; inner 3000000 5000000");
}

static lapse_id waiting_site(const char *name) {
    lapse_definition site = {.kind = LAPSE_DEFINES_SITE,
                             .flags = LAPSE_SITE_WAITS,
                             .name = name,
                             .detail = "",
                             .file = ""};
    return lp_encoder_define(trace_builder_encoder(builder), &site);
}

TEST(follows_messages_and_collectives) {
    start(false);
    trace_builder_process(builder, "second", 2);
    lapse_id second = trace_builder_thread(builder, "b");
    trace_builder_process(builder, "third", 3);
    lapse_id third = trace_builder_thread(builder, "c");
    lapse_id receive = waiting_site("MPI_Recv"), reduce = waiting_site("MPI_Allreduce");
    zone(third, "load", 0, 6 * MS);
    add_event(builder, LAPSE_EVENT_FLOW_BEGIN, third, 6 * MS, 0, 1);
    trace_builder_zone(builder, third, reduce, 6 * MS, 10 * MS);
    trace_builder_zone(builder, third, reduce, 10 * MS + 5, 13 * MS); /* the next one */
    trace_builder_zone(builder, second, receive, MS, 7 * MS);
    add_event(builder, LAPSE_EVENT_FLOW_END, second, 7 * MS, 0, 1);
    zone(second, "solve", 7 * MS, 10 * MS);
    trace_builder_zone(builder, second, reduce, 10 * MS, 10 * MS + 1);
    zone(ui, "solve", 0, 2 * MS);
    trace_builder_zone(builder, ui, reduce, 2 * MS, 11 * MS);
    frame(0, 11 * MS);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_answer("worst.0.path", "thread zone duration_ns inferred",
                  "c load 6000000 false; b MPI_Recv 1000000 false; b solve 3000000 false; main "
                  "MPI_Allreduce 1000000 false");
}

TEST(follows_a_barrier_and_the_start_of_its_region) {
    start(false);
    lapse_id worker = trace_builder_thread(builder, "OpenMP 1"), barrier = waiting_site("barrier");
    zone(ui, "prepare", 0, 4 * MS);
    zone(ui, "parallel a.c:1", 4 * MS, 5 * MS);
    trace_builder_zone(builder, ui, barrier, 5 * MS, 10 * MS);
    zone(worker, "parallel a.c:1", 4 * MS + 100 * US, 9 * MS);
    trace_builder_zone(builder, worker, barrier, 9 * MS, 10 * MS);
    frame(0, 10 * MS);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_answer("worst.0.path", "thread zone duration_ns",
                  "main prepare 4000000; OpenMP 1 null 100000; OpenMP 1 parallel a.c:1 4900000; "
                  "main barrier 1000000");
}

static lapse_id graphics_queue(void) {
    lapse_definition queue = {.kind = LAPSE_DEFINES_FIBER,
                              .parent = owner,
                              .flags = LAPSE_FIBER_IS_QUEUE,
                              .name = "graphics",
                              .detail = "",
                              .file = ""};
    return lp_encoder_define(trace_builder_encoder(builder), &queue);
}

static void gpu_pass(lapse_id track, const char *name, int64_t submitted, int64_t begin,
                     int64_t end) {
    static uint64_t flow;
    add_event(builder, LAPSE_EVENT_FLOW_BEGIN, ui, submitted, 0, ++flow);
    add_event(builder, LAPSE_EVENT_FLOW_END, track, begin, 0, flow);
    add((lapse_event){begin, begin - submitted, flow, (uint64_t)(end - begin),
                      .type = LAPSE_EVENT_GPU_ZONE, .track = track});
    zone(track, name, begin, end);
}

/* The thread records, the GPU draws two passes, and the thread waits for that in `call`, or in no
 * zone. With a refresh it waits on until the next multiple of that. Frame 6 takes longer. */
static void render(const char *call, int64_t refresh, int64_t more_recording,
                   int64_t more_shadows) {
    start(true);
    lapse_id queue = graphics_queue(), site = call ? waiting_site(call) : 0;
    for (int64_t i = 0, at = 0; i < 10; i++) {
        int64_t submitted = at + 2 * MS + (i == 6 ? more_recording : 0);
        int64_t lit = submitted + 3 * MS + (i == 6 ? more_shadows : 0), done = lit + 4 * MS;
        int64_t end = refresh ? (done / refresh + 1) * refresh : done + 100 * US;
        zone(ui, "record", at, submitted);
        gpu_pass(queue, "shadows", submitted, submitted, lit);
        gpu_pass(queue, "lighting", submitted, lit, done);
        if (site)
            trace_builder_zone(builder, ui, site, submitted, end);
        off(ui, submitted, end, BLOCKED);
        frame(at, end);
        at = end;
    }
    ask_of_worst();
}

#define assert_bound(expected) assert_answer("worst.0", "bound cause cause_zone inferred", expected)

TEST(tells_the_gpu_and_its_pass_from_the_processor) {
    render("vkWaitForFences", 0, 0, 9 * MS);
    assert_bound("gpu gpu shadows false");
    assert_sentence("Bound by the GPU: main waited 16.1 ms for the queue graphics, which was "
                    "running shadows for 12.0 ms, 9.00 ms more than usual.");
    assert_path("main record running 2000000; graphics shadows running 12000000; "
                "graphics lighting running 4000000; main vkWaitForFences blocked 100000");
    ask("path t");
    assert_answer("", "serial_share", "1");
    render(NULL, 0, 0, 9 * MS);
    assert_bound("gpu gpu shadows true");
    render("vkWaitForFences", 0, 9 * MS, 0);
    assert_bound("processor code record false");
}

TEST(blames_a_missed_refresh_on_the_work_and_an_ordinary_frame_on_the_display) {
    render("glXSwapBuffers", 10 * MS, 0, 2 * MS);
    assert_bound("gpu gpu shadows false");
    ask("frames t --explain 3");
    assert_bound("display blocked glXSwapBuffers false");
    assert_sentence(
        "Bound by the display's refresh: main was blocked in glXSwapBuffers for 1.00 ms.");
    render("glXSwapBuffers", 10 * MS, 2 * MS, 0);
    assert_bound("processor code record false");
}

TEST(blames_the_processor_while_commands_are_held_back) {
    start(true);
    lapse_id queue = graphics_queue();
    zone(ui, "draw", 0, 20 * MS);
    gpu_pass(queue, "window", 0, 21 * MS, 24 * MS);
    trace_builder_zone(builder, ui, waiting_site("glXSwapBuffers"), 20 * MS, 24 * MS);
    off(ui, 21 * MS, 24 * MS, BLOCKED);
    frame(0, 24 * MS);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_bound("processor code draw false");
    assert_path("main draw running 20000000; main glXSwapBuffers running 1000000; "
                "graphics window running 3000000");
}

TEST(follows_passes_that_overlap_and_no_fence_that_was_ready) {
    start(false);
    lapse_id queue = graphics_queue(), fence = waiting_site("vkWaitForFences");
    lapse_definition beside = {
        .kind = LAPSE_DEFINES_LANE, .parent = queue, .name = "", .detail = "", .file = ""};
    lapse_id lane = lp_encoder_define(trace_builder_encoder(builder), &beside);
    zone(ui, "record", 0, MS);
    gpu_pass(queue, "shadows", MS, MS, 7 * MS);
    gpu_pass(lane, "lighting", MS, 6 * MS, 9 * MS);
    trace_builder_zone(builder, ui, fence, MS, 9 * MS);
    frame(0, 9 * MS);
    gpu_pass(queue, "lighting", 9 * MS, 9 * MS, 30 * MS);
    zone(ui, "record", 9 * MS, 15 * MS);
    trace_builder_zone(builder, ui, fence, 15 * MS, 15 * MS + 2 * US);
    frame(9 * MS, 15 * MS + 2 * US);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_path("main record unknown 1000000; graphics shadows running 5000000; "
                "graphics lighting running 3000000");
    assert_sentence("Bound by the GPU: main waited 8.00 ms for the queue graphics, which was "
                    "running shadows for 5.00 ms.");
    ask("frames t --explain 1");
    assert_answer("worst.0", "cause_thread cause_zone", "main record");
}

TEST(explains_a_late_frame_of_a_trace_with_many_locks) {
    start(false);
    lapse_id holder = trace_builder_thread(builder, "holder");
    lapse_id busy = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "busy");
    lapse_id held = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "held");
    const int64_t end = 3000 * MS;
    lock_event(LAPSE_EVENT_LOCK_OBTAIN, holder, 0, held);
    for (int64_t at = 0; at < end; at += 10 * US) {
        lock_event(LAPSE_EVENT_LOCK_OBTAIN, ui, at, busy);
        lock_event(LAPSE_EVENT_LOCK_RELEASE, ui, at + US, busy);
    }
    zone(holder, "stream", 0, end + 8 * MS);
    lock_event(LAPSE_EVENT_LOCK_RELEASE, holder, end + 8 * MS, held);
    hold(ui, held, end + MS, end + 8 * MS, end + 9 * MS);
    frame(end, end + 9 * MS);
    trace_builder_close(builder, true);
    ask("frames t --explain 0");
    assert_cause("blocked holder stream false");
    assert_answer("worst.0", "lock_wait_ns", "7000000");
    assert_answer("worst.0.path", "thread lock duration_ns",
                  "holder held 8000000; main null 1000000");
}

enum {
    THREADS = 4
};

/* Nothing here makes sense: locks have several holders, and flows and waits form cycles. */
static int64_t write_nonsense(uint64_t seed, int events) {
    start(seed % 4);
    lapse_id threads[THREADS] = {ui},
             lock = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "lock");
    lapse_id sites[] = {trace_builder_site(builder, "a"), trace_builder_site(builder, "b"),
                        waiting_site("barrier")};
    unsigned depths[THREADS] = {0};
    bool is_off[THREADS] = {false};
    for (int i = 1; i < THREADS; i++)
        threads[i] = trace_builder_thread(builder, "other");
    int64_t now = 0, scale = seed % 3 ? 40 * US : 1;
    for (int i = 0; i < events; i++) {
        now += next_random(&seed) % 3 * scale;
        unsigned who = next_random(&seed) % THREADS, what = next_random(&seed) % 12;
        if (what < 4)
            (is_off[who] = !is_off[who]) ? leave_at(threads[who], now, what % 3)
                                         : run_from(threads[who], now);
        else if (what < 7)
            lock_event(LAPSE_EVENT_LOCK_RELEASE + what - 4, threads[who], now, lock);
        else if (what < 9)
            add_event(builder, what == 7 ? LAPSE_EVENT_FLOW_BEGIN : LAPSE_EVENT_FLOW_END,
                      threads[who], now, 0, next_random(&seed) % 2);
        else if (what == 9 && depths[who] < 3)
            depths[who]++,
                trace_builder_begin(builder, threads[who], sites[next_random(&seed) % 3], now);
        else if (depths[who])
            depths[who]--, trace_builder_end(builder, threads[who], now);
    }
    frame(now / 10, now);
    trace_builder_close(builder, true);
    return now;
}

static int64_t sum_of(const char *numbers) {
    int64_t sum = 0;
    for (char *end; *numbers; numbers = end + strspn(end, "; "))
        sum += strtoll(numbers, &end, 10);
    return sum;
}

TEST(any_path_is_contiguous_and_adds_up) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        int64_t end = write_nonsense(seed, 200), at = end / 10;
        ask("frames t --explain 0");
        assert_int_equal(sum_of(answer("worst.0.states", STATES)), end - at);
        char *next = (char *)answer("worst.0.path", "start_ns duration_ns");
        for (; *next; next += strspn(next, "; ")) {
            assert_int_equal(strtoll(next, &next, 10), at);
            int64_t ns = strtoll(next, &next, 10);
            assert_true(ns > 0);
            at += ns;
        }
        assert_int_equal(at, end);
        ask("path t");
        assert_int_equal(sum_of(answer("zones", "path_ns")), end - end / 10);
    }
}

TEST(a_path_through_many_windows_adds_up) {
    int64_t end = write_nonsense(1, 700000);
    ask("path t");
    assert_int_equal(sum_of(answer("zones", "path_ns")), end - end / 10);
    ask("threads t --thread main");
    assert_int_equal(sum_of(answer("threads", STATES)), sum_of(answer("threads", "total_ns")));
}

TEST(imbalance_tells_preemption_from_work_and_shows_zones_of_one_thread) {
    start(true);
    lapse_id worker = trace_builder_thread(builder, "worker");
    zone(ui, "even", 0, 10 * MS);
    zone(ui, "uneven", 10 * MS, 14 * MS);
    zone(ui, "write results", 14 * MS, 64 * MS);
    zone(ui, "read", 64 * MS, 65 * MS);
    zone(worker, "even", 0, 30 * MS);
    off(worker, 5 * MS, 25 * MS, PREEMPTED);
    zone(worker, "uneven", 30 * MS, 32 * MS);
    zone(worker, "read", 32 * MS, 34 * MS);
    off(worker, 33 * MS, 34 * MS, BLOCKED);
    trace_builder_close(builder, true);
    ask("imbalance t");
    assert_answer("threads",
                  "name kind ran threads slowest_thread running_ns preempted_ns mean_running_ns",
                  "uneven work 2 2 main 4000000 0 3000000; read blocked 2 2 worker 1000000 0 "
                  "1000000; even preempted 2 2 worker 10000000 "
                  "20000000 10000000; "
                  "write results one thread 1 2 main 50000000 0 25000000");
}
