/* The quickest way to take plain begins and ends against the portable one, on seeded random words
 * with every kind of reason to stop. */
#include "capture/drain/plain_steps.h"
#include "support/test.h"

enum {
    RUNS = 20000,
    MOST_WORDS = 1500,
    IDS = 40,
    UNKNOWN_ID = IDS - 1
};

static uint64_t seed;

static uint32_t roll(uint32_t sides) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 33) % sides;
}

typedef struct held_track {
    lp_track track;
    uint32_t steps[MOST_WORDS + 1];
    int64_t times[MOST_WORDS + 1];
    lp_stack_entry stack[LAPSE_MAX_DEPTH];
} held_track;

static void start_track(held_track *held, size_t depth, size_t marked, int64_t time) {
    held->track = (lp_track){.steps = held->steps,
                             .times = held->times,
                             .stack = held->stack,
                             .depth = depth,
                             .stack_capacity = LAPSE_MAX_DEPTH,
                             .written = LAPSE_MAX_DEPTH,
                             .time = time};
    for (size_t i = 0; i < depth; i++)
        held->stack[i] = (lp_stack_entry){.slot = (uint32_t)i * LP_NEXT_SLOT,
                                          .marks = i == marked ? LP_MARK_NOTES : 0,
                                          .position = i,
                                          .site = 1};
}

static uint32_t odd_tag(uint32_t tag, uint32_t slot) {
    const uint32_t tags[] = {0,
                             UNKNOWN_ID,
                             IDS,
                             LAPSE_DETAIL_THRESHOLD_TAG,
                             LP_TOKEN_RECORDED,
                             tag ^ LP_NEXT_SLOT,
                             tag ^ 1 << LP_SLOT_SHIFT,
                             LP_TOKEN_RECORDED | (slot + (roll(16) - 12) * LP_NEXT_SLOT)};
    return tags[roll(sizeof tags / sizeof *tags)];
}

static void make_words(uint64_t *words, const lp_word_run *run, size_t depth, uint32_t ticks) {
    static uint32_t open[LAPSE_MAX_DEPTH + MOST_WORDS + 1];
    const uint32_t oddity = roll(2) ? 500 : 1000000, rise = 35 + roll(30),
                   pace = roll(4) ? 100 : 1000000;
    for (size_t i = 0; i < depth; i++)
        open[i] = (uint32_t)i * LP_NEXT_SLOT;
    for (uint32_t i = 0; i <= run->count; i++) {
        uint32_t tag = 1 + roll(UNKNOWN_ID - 1);
        if (!depth || roll(100) < rise)
            open[depth++] = run->slot + i * LP_NEXT_SLOT;
        else
            tag = LP_TOKEN_RECORDED | open[--depth] | 5;
        if (depth > 1 && !roll(oddity)) { /* two zones will cross */
            const uint32_t inner = open[depth - 1];
            open[depth - 1] = open[depth - 2];
            open[depth - 2] = inner;
        }
        if (depth && !roll(oddity)) /* one will lack its end */
            depth--;
        ticks += roll(oddity) ? roll(pace) : 0 - roll(pace);
        words[i] = (uint64_t)ticks << 32 |
                   (roll(oddity) ? tag : odd_tag(tag, run->slot + i * LP_NEXT_SLOT));
    }
}

static void assert_tracks_equal(const lp_track *a, const lp_track *b) {
    assert_int_equal(a->count, b->count);
    assert_int_equal(a->time, b->time);
    assert_memory_equal(a->steps, b->steps, a->count * sizeof *a->steps);
    assert_memory_equal(a->times, b->times, a->count * sizeof *a->times);
    assert_int_equal(a->depth, b->depth);
    for (size_t i = 0; i < a->depth; i++)
        assert_memory_equal(&a->stack[i], &b->stack[i],
                            offsetof(lp_stack_entry, site) + sizeof(lapse_id));
}

TEST(both_ways_take_the_same_steps) {
    static held_track quick, portable;
    static uint64_t words[MOST_WORDS + 1];
    lapse_id ids[IDS] = {0};
    for (lapse_id id = 1; id < UNKNOWN_ID; id++)
        ids[id] = id + 100;
    size_t taken = 0;
    for (int i = 0; i < RUNS; i++) {
        const uint32_t ticks = roll(2) ? roll(1000) : 2 * roll(INT32_MAX);
        const int64_t since_line = roll(4) ? roll(100000) : 4 * (int64_t)roll(INT32_MAX) - 1000;
        const lp_word_run run = {
            words,
            roll(MOST_WORDS),
            (roll(1000) + LAPSE_MAX_DEPTH) * LP_NEXT_SLOT | 7 << LP_SLOT_SHIFT,
            roll(2) ? UINT32_MAX : ticks + roll(100000),
            {(uint64_t)(ticks - since_line), 1000000, LP_SLOPE_OF_ONE / (25 + roll(4000)) * 1000},
            ids,
            IDS};
        const size_t depth = roll(3) ? roll(20) : LAPSE_MAX_DEPTH - roll(30), marked = roll(60);
        const int64_t time = roll(10) ? 0 : lp_ticks_to_ns(&run.line, ticks + roll(10000));
        make_words(words, &run, depth, ticks);
        start_track(&quick, depth, marked, time);
        start_track(&portable, depth, marked, time);
        assert_int_equal(lp_take_plain_steps(&quick.track, &run),
                         lp_take_plain_steps_portably(&portable.track, &run));
        assert_tracks_equal(&quick.track, &portable.track);
        taken += quick.track.count;
    }
    assert_true(taken > (size_t)RUNS * MOST_WORDS / 10);
}
