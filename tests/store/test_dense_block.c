/* The dense form of memory events: exact for any events, small for a loop, and safe if damaged. */
#include "format/event_block.h"
#include "support/test.h"

enum {
    MOST_EVENTS = 140000,
    DENSE_SECTIONS = 7
};

static lapse_event events[MOST_EVENTS];
static uint64_t seed = 1;

static uint64_t random_bits(unsigned bits) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return bits ? (seed ^ seed >> 29) >> (64 - bits) : 0;
}

static uint64_t random_below(uint64_t limit) {
    return random_bits(31) % limit;
}

/* Addresses are new, next to each other or used before, so that each way to give one occurs. */
static void invent_events(size_t count) {
    for (size_t i = 0; i < count; i++) {
        const lapse_event *last = &events[i - (i > 0)];
        const uint64_t addresses[] = {
            random_bits((unsigned)random_below(65)), last->number + 16 * random_below(9),
            events[random_below(i + 1)].number, events[i - random_below(LP_MIN(i, 40) + 1)].number};
        const bool is_odd = random_below(20) == 0;
        events[i] = (lapse_event){
            .time = (i ? last->time : -5) + (int64_t)random_bits(random_below(3) ? 0
                                                                 : is_odd        ? 40
                                                                                 : 3),
            .type = is_odd            ? LAPSE_EVENT_FREE_ALL
                    : random_below(2) ? LAPSE_EVENT_FREE
                                      : LAPSE_EVENT_ALLOCATE,
            .subject = (lapse_id)random_bits(is_odd ? 31 : 1),
            .flags = i && is_odd ? (uint32_t)random_bits(32) : LAPSE_MEMORY_IS_AUTOMATIC,
            .zone_site = (lapse_id)random_bits(is_odd ? 31 : 0),
            .stack = (lapse_stack_id)random_bits(is_odd ? 32 : 2),
            .number = addresses[random_below(4)],
            .size = random_bits(random_below(20) ? 6 : 64)};
    }
}

/* Packs events until the block is full, and returns how many. */
static size_t pack(size_t count, lp_packer *packer) {
    lp_event_packer stream = {.header = {.family = LAPSE_FAMILY_MEMORY, .track = 1}};
    size_t taken = 0;
    for (; taken < count && stream.size < LP_EVENT_BLOCK_TARGET; taken++)
        lp_event_packer_add(&stream, &events[taken], events[taken].time);
    assert_true(lp_pack_events(&stream, packer));
    lp_event_packer_free(&stream);
    return taken;
}

static void assert_unpacks(const lp_packer *packer, size_t count) {
    lp_unpacker unpacker = {0};
    lp_event_unpacker stream = {0};
    lapse_event event;
    lp_event_unpacker_start(&stream, &unpacker, packer->block.bytes);
    for (const lapse_event *truth = events; truth < events + count; truth++) {
        assert_true(lp_event_unpacker_next(&stream, &event));
        assert_true(event.time == truth->time && event.type == truth->type &&
                    event.subject == truth->subject && event.flags == truth->flags &&
                    event.zone_site == truth->zone_site && event.stack == truth->stack &&
                    event.number == truth->number && event.size == truth->size);
    }
    assert_false(lp_event_unpacker_next(&stream, &event) || stream.failed);
    lp_event_unpacker_free(&stream);
    lp_unpacker_free(&unpacker);
}

TEST(any_events_come_back_as_they_were) {
    static const size_t counts[] = {1, 2, 126, 127, 128, 513, 5000, MOST_EVENTS};
    lp_packer packer = {0};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        invent_events(counts[i]);
        const size_t taken = pack(counts[i], &packer);
        assert_int_equal(taken, LP_MIN(counts[i], 131071));
        assert_true(lp_has_section(packer.block.bytes, LP_SECTION_DENSE_CODES));
        assert_unpacks(&packer, taken);
    }
    lp_packer_free(&packer);
}

TEST(what_a_program_reports_keeps_the_form_that_every_reader_knows) {
    lp_packer packer = {0};
    invent_events(100);
    for (size_t i = 0; i < 50; i++)
        events[i].flags = 0;
    events[50].flags = LAPSE_MEMORY_IS_AUTOMATIC;
    assert_int_equal(pack(100, &packer), 51);
    assert_false(lp_has_section(packer.block.bytes, LP_SECTION_DENSE_CODES));
    assert_unpacks(&packer, 51);
    lp_packer_free(&packer);
}

TEST(a_loop_takes_a_byte_or_two_for_each_event_even_without_compression) {
    lp_packer packer = {.is_hasty = true};
    for (size_t i = 0; i < 60000; i++)
        events[i] = (lapse_event){.time = (int64_t)i / 1000,
                                  .type = i % 6 < 3 ? LAPSE_EVENT_ALLOCATE : LAPSE_EVENT_FREE,
                                  .flags = LAPSE_MEMORY_IS_AUTOMATIC,
                                  .stack = i % 6 < 3 ? 70000 + i % 3 : 0,
                                  .number = 0x7f0000000000 + i % 3 * 0x12345670,
                                  .size = i % 6 < 3 ? 1000 << i % 3 : 0};
    assert_int_equal(pack(60000, &packer), 60000);
    assert_in_range(packer.block.size, 90000, 91000);
    assert_unpacks(&packer, 60000);
    lp_packer_free(&packer);
}

/* Into `damaged`, with right checksums. */
static void damage(const lp_packer *intact, lp_packer *damaged) {
    lp_block_header header = lp_block_read_header(intact->block.bytes);
    const uint64_t chosen = random_below(DENSE_SECTIONS);
    lp_pack_begin(damaged);
    for (unsigned i = 0; i < DENSE_SECTIONS; i++) {
        const lp_section tag = (lp_section)(LP_SECTION_DENSE_CODES + i);
        const lp_input section = lp_raw_section(intact->block.bytes, tag);
        lp_buffer *copy = &damaged->column;
        assert_true(section.left > 0);
        lp_put_bytes(copy, section.at, section.left);
        for (uint64_t left = i == chosen ? 1 + random_below(4) : 0; left > 0; left--) {
            const size_t at = random_below(copy->size), most = LP_MIN(copy->size - at, 9);
            if (random_below(8))
                memset(copy->bytes + at, (int)random_bits(8), random_below(2) ? 1 : most);
            else
                copy->size = at + 1;
        }
        lp_pack_column(damaged, tag);
    }
    assert_true(lp_pack_finish(damaged, &header));
}

TEST(damage_gives_no_more_events_than_codes_and_no_time_outside_the_block) {
    lp_packer intact = {.is_hasty = true}, damaged = {.is_hasty = true};
    lp_unpacker unpacker = {0};
    lp_event_unpacker stream = {0};
    unsigned failures = 0;
    invent_events(300);
    pack(300, &intact);
    for (int round = 0; round < 3000; round++) {
        damage(&intact, &damaged);
        size_t codes = lp_raw_section(damaged.block.bytes, LP_SECTION_DENSE_CODES).left;
        lp_event_unpacker_start(&stream, &unpacker, damaged.block.bytes);
        int64_t time = events[0].time;
        for (lapse_event event; lp_event_unpacker_next(&stream, &event); time = event.time)
            assert_true(codes-- > 0 && event.time >= time && event.time <= events[299].time &&
                        LAPSE_FAMILY_OF(event.type) == LAPSE_FAMILY_MEMORY);
        failures += stream.failed;
    }
    assert_in_range(failures, 1000, 2999);
    lp_event_unpacker_free(&stream);
    lp_unpacker_free(&unpacker);
    lp_packer_free(&intact);
    lp_packer_free(&damaged);
}
