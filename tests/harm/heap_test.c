/* The heap of Lapse's own threads, and the sort that goes with it. */
#include "client/client.h"
#include "support/test.h"

enum {
    BLOCKS = 400
};

static size_t random_size(unsigned *seed) {
    const size_t at_the_limit = (1 << 18) - 64;
    int kind = rand_r(seed) % 50;
    return kind ? (size_t)rand_r(seed) % ((size_t)2 << kind % 20)
                : at_the_limit + (size_t)rand_r(seed) % 128;
}

static void expect_filled(const uint8_t *block, size_t size, uint8_t value) {
    assert_true(!size || (block[0] == value && memcmp(block, block + 1, size - 1) == 0));
}

TEST(blocks_keep_their_content_and_never_overlap) {
    static uint8_t *blocks[BLOCKS];
    static size_t sizes[BLOCKS];
    unsigned seed = 1;
    for (int step = 0; step < 10000; step++) {
        const int i = rand_r(&seed) % BLOCKS;
        size_t size = random_size(&seed);
        expect_filled(blocks[i], sizes[i], (uint8_t)i);
        if (blocks[i] && step % 2) {
            blocks[i] = lp_heap.realloc(blocks[i], size);
            expect_filled(blocks[i], size < sizes[i] ? size : sizes[i], (uint8_t)i);
        } else {
            if (blocks[i])
                lp_heap.free(blocks[i]);
            blocks[i] = lp_heap.calloc(size, 1);
            expect_filled(blocks[i], size, 0);
        }
        assert_true(blocks[i] && (uintptr_t)blocks[i] % 16 == 0);
        memset(blocks[i], i, sizes[i] = size);
    }
    for (int i = 0; i < BLOCKS; i++)
        lp_heap.free(blocks[i]);
    assert_null(lp_heap.calloc(SIZE_MAX / 2, 4));
    assert_null(lp_heap.realloc(NULL, SIZE_MAX - 8));
}

static int compare_keys(const void *a, const void *b, void *unused) {
    (void)unused;
    return *(const int *)a - *(const int *)b;
}

static void *refuse(void *memory, size_t size) {
    (void)memory, (void)size;
    return NULL;
}

static const lp_allocator *without_memory(void) {
    static const lp_allocator refusing = {NULL, refuse, NULL};
    return &refusing;
}

TEST(sorting_is_stable_with_or_without_memory) {
    int items[200][3];
    unsigned seed = 2;
    for (int count = 0; count < 200; count++) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            items[i][0] = rand_r(&seed) % 50;
            items[i][1] = items[i][2] = i;
        }
        lp_choose_allocators_by(count % 2 ? without_memory : NULL);
        lp_sort(items, (size_t)count, sizeof *items, compare_keys, NULL);
        for (int i = 0; i < count; sum += items[i++][2])
            assert_true(!i ||
                        items[i - 1][0] * 200 + items[i - 1][1] < items[i][0] * 200 + items[i][1]);
        assert_int_equal(sum, count * (count - 1) / 2);
    }
    lp_choose_allocators_by(NULL);
}
