/* Records against a plain array, under seeded adds and removals. */
#include "analysis/answers.h"
#include "common/containers.h"

#define KEYS 500

typedef struct record {
    uint32_t key, value;
} record;

TEST(records_agree_with_an_array) {
    lp_records records = LP_RECORDS_OF(uint32_t, record);
    uint32_t values[KEYS] = {0};
    size_t count = 0;
    uint64_t random = 1;
    for (uint32_t step = 1; step < 100000; step++) {
        uint32_t key = next_random(&random) % KEYS;
        record *found = lp_records_find(&records, &key);
        assert_int_equal(found ? found->value : 0, values[key]);
        if (found && next_random(&random) % 2) {
            lp_records_remove(&records, found);
            values[key] = 0;
            count--;
        } else {
            count += !found;
            ((record *)lp_records_get(&records, &key))->value = values[key] = step;
        }
        assert_int_equal(records.count, count);
    }
    lp_records_free(&records);
}
