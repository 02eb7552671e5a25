/* Sampling by bytes: marks fall on the bytes that a thread allocates as a Poisson process, and a
 * block is recorded if it has one. Readers know the chance of that for each size, and weigh by it.
 *
 * The recorded blocks are kept in a set, so that only their frees are written. A bucket that has
 * overflowed answers yes from then on, and readers pass over the frees that match nothing. */
#include "heap.h"

#include "base/map.h"

enum {
    BUCKET_BITS = 16,
    BUCKET_SIZE = 7
};

typedef struct bucket {
    uintptr_t blocks[BUCKET_SIZE];
    uintptr_t has_overflowed;
} bucket;

static bucket *sampled; /* mapped at the first sample */

static LP_PER_THREAD struct {
    uint64_t random;
    double bytes_to_mark;
} own;

/* For 0 < x <= 1, to six digits, without the mathematics library. */
static double logarithm(double x) {
    int halvings = 0;
    for (; x < 0.7071; halvings++)
        x *= 2;
    double z = (x - 1) / (x + 1), square = z * z;
    return 2 * z * (1 + square * (1. / 3 + square * (1. / 5 + square / 7))) -
           halvings * 0.6931471805599453;
}

static double draw_distance(uint32_t mean_bytes) {
    own.random = own.random * 6364136223846793005u + 1442695040888963407u; /* Knuth's generator */
    return -logarithm((double)((own.random >> 11) + 1) / 0x1p53) * mean_bytes;
}

static bucket *bucket_of(bucket *all, const void *block) {
    return &all[lp_hash_number(0, (uintptr_t)block) >> (64 - BUCKET_BITS)];
}

static bucket *map_buckets(void) {
    bucket *all = LP_LOAD(&sampled);
    lp_os_mapping mapping;
    if (all || lp_os_map(&mapping, sizeof *all << BUCKET_BITS, false))
        return all;
    if (!LP_REPLACE(&sampled, &all, (bucket *)mapping.base))
        lp_os_unmap(&mapping);
    return LP_LOAD(&sampled);
}

static bool remember(const void *block) {
    bucket *all = map_buckets();
    if (!all)
        return false;
    bucket *place = bucket_of(all, block);
    for (size_t i = 0; i < BUCKET_SIZE; i++) {
        uintptr_t empty = 0;
        if (LP_REPLACE(&place->blocks[i], &empty, (uintptr_t)block))
            return true;
    }
    LP_POKE(&place->has_overflowed, 1);
    return true;
}

bool lp_sample_allocation(const void *block, size_t size, uint32_t mean_bytes) {
    if (LP_RARELY(!own.random)) {
        own.random = lp_os_random() | 1;
        own.bytes_to_mark = draw_distance(mean_bytes);
    }
    if ((own.bytes_to_mark -= (double)size) >= 0)
        return false;
    own.bytes_to_mark = draw_distance(mean_bytes);
    return size && remember(block);
}

/* Whatever handed the block to this thread also shows it the entry. */
bool lp_sample_free(const void *block) {
    bucket *all = LP_PEEK(&sampled);
    if (!all)
        return false;
    bucket *place = bucket_of(all, block);
    for (size_t i = 0; i < BUCKET_SIZE; i++)
        if (LP_PEEK(&place->blocks[i]) == (uintptr_t)block) {
            LP_POKE(&place->blocks[i], 0);
            return true;
        }
    return LP_PEEK(&place->has_overflowed);
}

void lp_sample_again(const void *block) {
    remember(block);
}
