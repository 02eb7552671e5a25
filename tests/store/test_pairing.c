/* What the writer's one pass makes of a block against what a reader makes of its bytes, on seeded
 * random blocks. */
#include "format/lod.h"
#include "format/zone_packer.h"
#include "format/zone_unpacker.h"
#include "index/summary.h"
#include "support/test.h"

enum {
    BLOCKS = 400,
    MOST_SITES = 2 * LP_MOST_COUNTED_SITES
};

static uint64_t seed;

static uint32_t roll(uint32_t sides) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 33) % sides;
}

static uint32_t pick(uint32_t a, uint32_t b, uint32_t c) {
    return roll(3) ? roll(2) ? a : b : c;
}

/* An unfinished zone does not end in a block that is packed early. */
static lp_steps make_steps(uint32_t depth, int64_t *time, bool with_unfinished) {
    static uint32_t steps[LP_MAX_STEPS];
    static int64_t times[LP_MAX_STEPS];
    static lp_step_notes notes[LP_MAX_STEPS];
    lp_steps block = {.track = 1, .steps = steps, .times = times, .notes = notes};
    block.count = 1 + roll(pick(10, 2000, LP_MAX_STEPS));
    const uint32_t sites = pick(1, 10, MOST_SITES), deepest = pick(3, 30, LAPSE_MAX_DEPTH),
                   pace = pick(2, 40, 600), oddity = pick(10, 1000, 1000000),
                   rise = pick(45, 50, 60), repeats = pick(0, 50, 95);
    bool is_repeating = false;
    for (uint32_t i = 0; i < block.count; i++) {
        times[i] = *time += roll(roll(500) ? pace : 100000);
        const bool follows_leaf =
            i > 1 && steps[i - 1] >= LP_STEP_END && steps[i - 2] < LP_STEP_END;
        const bool is_repeated = is_repeating;
        is_repeating = follows_leaf && roll(100) < repeats;
        if (is_repeating || !depth || (!is_repeated && depth < deepest && roll(100) < rise)) {
            steps[i] = is_repeating ? steps[i - 2] : 1 + roll(sites);
            depth++;
            continue;
        }
        depth--;
        steps[i] = roll(oddity)                                 ? LP_STEP_END
                   : i && steps[i - 1] < LP_STEP_END && roll(2) ? LP_STEP_RETRACT
                   : with_unfinished && roll(2)                 ? LP_STEP_END_UNFINISHED
                                                                : LP_STEP_END_REPAIRED;
        if (roll(oddity) == 0 && steps[i] != LP_STEP_RETRACT)
            notes[block.note_count++] =
                (lp_step_notes){.step = i,
                                .notes = {.name = {"name", roll(5)}, .color = roll(3)},
                                .discarded_ns = with_unfinished && roll(300) == 0 ? roll(50) : 0};
    }
    return block;
}

static void assert_buffers_equal(lp_buffer *a, lp_buffer *b) {
    assert_int_equal(a->size, b->size);
    assert_memory_equal(a->bytes, b->bytes, a->size);
    lp_buffer_free(a);
    lp_buffer_free(b);
}

/* Sums of squares depend on the order of adding. */
static void put_and_free(lp_buffer *records, lp_summary *summary, double *squares) {
    size_t position = 0;
    assert_false(summary->failed);
    for (const lp_map_entry *entry; (entry = lp_map_next(&summary->sites, &position));) {
        *squares += lp_summary_at(entry)->durations.sum_of_squares;
        lp_summary_at(entry)->durations.sum_of_squares = 0;
    }
    lp_put_summary(records, summary);
    lp_summary_free(summary);
}

static void assert_summaries_equal(lp_summary *written, lp_summary *read) {
    lp_buffer a = {0}, b = {0};
    double a_squares = 0, b_squares = 0;
    put_and_free(&a, written, &a_squares);
    put_and_free(&b, read, &b_squares);
    assert_buffers_equal(&a, &b);
    assert_true(a_squares >= b_squares * (1 - 1e-9) && a_squares <= b_squares * (1 + 1e-9));
}

static void assert_lods_equal(const lp_lod *written, const lp_zone_block *read) {
    static lp_lod lod;
    lp_buffer a = {0}, b = {0};
    assert_true(lp_lod_of_block(&lod, read));
    lp_put_lod(&a, written);
    lp_put_lod(&b, &lod);
    assert_buffers_equal(&a, &b);
    lp_lod_free(&lod);
}

static void assert_same_open_zones(const lp_open_zones *a, const lp_open_zones *b) {
    assert_int_equal(a->depth, b->depth);
    for (uint32_t i = 0; i < a->depth; i++)
        assert_memory_equal(&a->zones[i], &b->zones[i],
                            offsetof(lp_open_zone, site) + sizeof(lapse_id));
}

typedef enum way {
    AT_ONCE,
    EARLY,
    HASTILY
} way;

static void check_blocks(way how) {
    static lp_zone_unpacker unpacker;
    static lp_early_block early;
    lp_zone_packer *zones = lp_zone_packer_create();
    lp_packer packer = {.is_hasty = how == HASTILY};
    lp_open_zones open = {0}, left_open = {0};
    lp_short_zones short_zones = {0};
    lp_summary written_sums = {0}, read_sums = {0};
    lp_zone_block read = {0};
    int64_t time = 0;
    seed = how;
    assert_true(lp_zone_packer_allow(zones, MOST_SITES));
    for (int i = 1; i <= BLOCKS; i++) {
        lp_steps steps = make_steps(open.depth, &time, how == AT_ONCE);
        const lp_zone_block *written;
        if (how == AT_ONCE) {
            written = lp_pack_zones(zones, &packer, &steps, &open, &short_zones);
        } else {
            assert_true(lp_open_zones_copy(&early.before, &open));
            written = lp_pack_zones_early(zones, &packer, &steps, &early, &short_zones);
            assert_true(lp_complete_early_block(&early, &packer, &open));
            for (uint32_t level = early.still_open; level < early.before.depth; level++)
                lp_summary_add_earlier_sums(&written_sums, &early.before.zones[level]);
        }
        assert_non_null(written);
        /* This also holds the block stats against the zones. */
        assert_true(lp_unpack_zones(&unpacker, packer.block.bytes, &read));
        assert_same_open_zones(&read.inherited, &left_open);
        assert_true(lp_replay_open_zones(&unpacker.replay, &read, &left_open));
        assert_same_open_zones(&open, &left_open);
        if (how == HASTILY)
            continue;
        assert_lods_equal(written->lod, &read);
        lp_summary_add_block(&written_sums, written);
        lp_summary_add_block(&read_sums, &read);
        if (i % 10 == 0) {
            lp_summary_take_short_zones(&written_sums, &short_zones);
            assert_summaries_equal(&written_sums, &read_sums);
        }
    }
    lp_summary_free(&written_sums);
    lp_zone_block_free(&read);
    lp_short_zones_free(&short_zones);
    free(open.zones);
    free(left_open.zones);
    lp_early_block_free(&early);
    early = (lp_early_block){0};
    lp_packer_free(&packer);
    lp_zone_packer_destroy(zones);
    lp_zone_unpacker_free(&unpacker);
}

TEST(the_index_has_what_a_reader_finds) {
    check_blocks(AT_ONCE);
}

TEST(a_block_may_be_packed_before_the_one_ahead_of_it) {
    check_blocks(EARLY);
}

TEST(a_hasty_block_reads_the_same) {
    check_blocks(HASTILY);
}
