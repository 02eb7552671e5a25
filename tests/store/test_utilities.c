/* The small parts that the format is built from. */
#include "base/crc32c.h"
#include "testing.h"

TEST(the_checksum_is_crc32c_on_every_path) {
    assert_int_equal(lp_crc32c((const uint8_t *)"123456789", 9), 0xe3069283);
    random_source random = {.seed = 1};
    uint8_t bytes[300];
    for (size_t size = 0; size < sizeof bytes; size++) {
        bytes[size] = (uint8_t)random_below(&random, 256);
        for (size_t start = 0; start < LP_MIN(size, 8); start++)
            assert_int_equal(lp_crc32c(bytes + start, size - start),
                             lp_crc32c_portable(bytes + start, size - start));
    }
}

TEST(a_block_is_refused_for_any_changed_bit_or_impossible_field) {
    uint8_t block[LP_BLOCK_HEADER_SIZE + 5] = {0};
    lp_block_header header = {.type = 3, .family = 0x1234, .size = sizeof block, .first_time = -1};
    lp_block_write_header(block, &header);
    assert_true(lp_block_is_intact(block, sizeof block) && !lp_block_is_intact(block, 44));
    assert_int_equal(lp_block_read_header(block).family, 0x1234);
    for (size_t bit = 0; bit < 8 * sizeof block; bit++) {
        block[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(lp_block_is_intact(block, sizeof block));
        assert_int_equal(lp_block_size(block), bit / 8 < LP_BLOCK_HEADER_SIZE ? 0 : sizeof block);
        block[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    uint8_t *large = calloc(1, LP_MAX_BLOCK_SIZE + 1);
    lp_block_write_header(large, &(lp_block_header){.size = LP_MAX_BLOCK_SIZE + 1});
    assert_int_equal(lp_block_size(large), 0);
    free(large);
}

TEST(numbers_come_back_and_an_input_that_runs_out_fails) {
    const int64_t values[] = {0, -1, 63, 64, -65, 1 << 14, INT64_MAX, INT64_MIN};
    lp_buffer buffer = {0};
    for (size_t i = 0; i < 8; i++)
        lp_put_signed(&buffer, values[i]);
    lp_put_string(&buffer, "text", 4);
    for (size_t size = 0; size <= buffer.size; size++) {
        lp_input input = lp_input_of(buffer.bytes, size);
        for (size_t i = 0; i < 8; i++) {
            int64_t value = lp_get_signed(&input);
            assert_int_equal(value, input.failed ? 0 : values[i]);
        }
        assert_int_equal(lp_get_string(&input).left, size == buffer.size ? 4 : 0);
        assert_int_equal(input.failed, size != buffer.size);
    }
    lp_buffer_free(&buffer);
}

TEST(the_map_agrees_with_an_array) {
    enum {
        KEYS = 500
    };
    uint64_t values[KEYS] = {0};
    lp_map map = {0};
    random_source random = {.seed = 2};
    for (uint64_t round = 1; round < 50000; round++) {
        uint64_t index = random_below(&random, KEYS), key = index << 40;
        const uint64_t *found = lp_map_find(&map, key);
        assert_int_equal(found ? *found : 0, values[index]);
        if (random_below(&random, 3)) {
            *lp_map_insert(&map, key) = values[index] = round;
        } else {
            assert_int_equal(lp_map_remove(&map, key), values[index] != 0);
            values[index] = 0;
        }
    }
    size_t position = 0, count = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&map, &position)); count++)
        assert_int_equal(entry->value, values[entry->key >> 40]);
    assert_int_equal(count, map.count);
    lp_map_free(&map);
}

static int compare_times(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

TEST(percentiles_of_merged_durations_are_within_one_percent) {
    enum {
        COUNT = 1000
    };
    int64_t times[COUNT];
    lp_durations parts[2] = {{0}};
    random_source random = {.seed = 3};
    assert_int_equal(lp_durations_percentile(&parts[0], 0.5), 0);
    for (size_t i = 0; i < COUNT; i++) {
        times[i] = (int64_t)random_magnitude(&random, i % 2 ? 63 : 20);
        assert_true(lp_durations_add(&parts[i % 2], times[i]));
        uint32_t bucket = lp_durations_bucket(times[i]);
        assert_true(lp_durations_bucket_start(bucket) <= times[i] &&
                    times[i] < lp_durations_bucket_start(bucket + 1));
    }
    assert_true(lp_durations_merge(&parts[0], &parts[1]));
    qsort(times, COUNT, sizeof *times, compare_times);
    for (size_t rank = 1; rank <= COUNT; rank++) {
        int64_t exact = times[rank - 1];
        assert_true(llabs(lp_durations_percentile(&parts[0], (double)rank / COUNT) - exact) <=
                    exact / 100);
    }
    assert_int_equal(lp_durations_percentile(&parts[0], 0), times[0]);
    assert_int_equal(lp_durations_percentile(&parts[0], 1), times[COUNT - 1]);
    lp_durations_free(&parts[0]);
    lp_durations_free(&parts[1]);
}

TEST(sparse_and_dense_histograms_count_alike) {
    uint64_t expected[LP_DURATION_BUCKETS] = {0}, room[LP_DURATION_BUCKETS];
    lp_durations added = {0}, merged = {0};
    random_source random = {.seed = 4};
    for (unsigned size = 1; size < 30000; size += size / 2 + 1) {
        lp_durations part = {0};
        for (unsigned i = 0; i < size; i++) {
            int64_t ns = (int64_t)random_magnitude(&random, size % 63 + 1);
            expected[lp_durations_bucket(ns)]++;
            assert_true(lp_durations_add(&added, ns) && lp_durations_add(&part, ns));
        }
        assert_true(lp_durations_merge(&merged, &part));
        assert_true(size > 16000 || lp_durations_memory(&part) <= 8 + 16 * (size_t)size);
        lp_durations_free(&part);
        size_t bytes = added.bucket_count * sizeof *room;
        assert_memory_equal(lp_durations_counts(&added, room), expected + added.first_bucket,
                            bytes);
        assert_memory_equal(lp_durations_counts(&merged, room), expected + added.first_bucket,
                            bytes);
    }
    assert_true(added.buckets && merged.buckets);
    lp_durations_free(&added);
    lp_durations_free(&merged);
}
