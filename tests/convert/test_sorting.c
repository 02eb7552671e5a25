#include "support.h"

#include "convert/lanes.h"
#include "convert/sorter.h"

#include <errno.h>

static int compare(const lp_sort_record *a, const lp_sort_record *b) {
    int64_t differences[] = {(int64_t)a->group - b->group, a->major - b->major, a->minor - b->minor,
                             a->order - b->order};
    for (size_t i = 0; i < 4; i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void sort_random_records(uint32_t count) {
    lp_sorter *sorter = lp_sorter_create(LP_SORTER_MIN_MEMORY + 100000);
    uint64_t seed = count;
    for (uint32_t number = 0; number < count; number++) {
        lp_sort_record record = {(int64_t)random_below(&seed, 50) - 25, random_below(&seed, 3),
                                 random_below(&seed, 2), random_below(&seed, 5) * 70001,
                                 number % 9000 == 77 ? LP_SORTER_MAX_BODY : 5 + number % 30};
        uint8_t *body = lp_sorter_add(sorter, &record);
        memcpy(body, &number, 4);
        body[record.size - 1] = (uint8_t)number;
    }
    lp_sort_record last = {.major = -99};
    uint32_t last_number = 0, seen = 0;
    uint64_t sum = 0;
    for (const lp_sort_record *record; (record = lp_sorter_next(sorter)); seen++) {
        const uint8_t *body = lp_record_body(record);
        uint32_t number;
        memcpy(&number, body, 4);
        assert_int_equal(body[record->size - 1], (uint8_t)number);
        assert_true(compare(&last, record) < 0 ||
                    (!compare(&last, record) && last_number < number));
        last = *record;
        sum += last_number = number;
    }
    assert_int_equal(lp_sorter_error(sorter), 0);
    assert_int_equal(seen, count);
    assert_int_equal(2 * sum + count, (uint64_t)count * count);
    assert_string_equal(shell(0, "ls temporary"), "");
    lp_sorter_destroy(sorter);
}

TEST(records_come_back_sorted_and_stable) {
    sort_random_records(0);
    sort_random_records(1);
    sort_random_records(1000);
    sort_random_records(100000); /* many runs */
}

TEST(a_missing_temporary_folder_is_an_error) {
    setenv("TMPDIR", "nowhere", 1);
    lp_sorter *sorter = lp_sorter_create(LP_SORTER_MIN_MEMORY);
    while (lp_sorter_add(sorter, &(lp_sort_record){0}))
        continue;
    assert_int_equal(lp_sorter_error(sorter), ENOENT);
    assert_null(lp_sorter_next(sorter));
    lp_sorter_destroy(sorter);
    setenv("TMPDIR", "temporary", 1);
}

TEST(a_zone_takes_the_first_free_lane) {
    lp_lane_chooser lanes = {0};
    int64_t free_at[400] = {0};
    uint64_t seed = 1;
    for (int64_t begin = 0; begin < 5000; begin++) {
        size_t expected = 0;
        while (free_at[expected] > begin)
            expected++;
        free_at[expected] = begin + random_below(&seed, 300);
        assert_int_equal(lp_lanes_take(&lanes, begin, free_at[expected]), expected);
    }
    for (size_t lane = 0; lane < LP_MAX_LANES; lane++)
        assert_int_equal(lp_lanes_take(&lanes, 9000, 9001), lane);
    assert_true(lp_lanes_take(&lanes, 9000, 9001) == LP_NO_LANE);
    lp_lanes_free(&lanes);
}
