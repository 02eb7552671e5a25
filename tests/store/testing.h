/* What every test of the store includes. */
#ifndef LAPSE_TESTS_STORE_TESTING_H
#define LAPSE_TESTS_STORE_TESTING_H

#include "format/block.h"
#include "support/test.h"
#include "support/trace_builder.h"

/* The sanitizers make the large tests many times slower, and find nothing more at full size. */
#define SCALE (IS_SANITIZED ? 10 : 1)

#define LP_ALL_DEPTHS ((lp_depths){0, LAPSE_MAX_DEPTH})

typedef struct random_source {
    uint64_t seed, draws;
} random_source;

static inline uint64_t random_below(random_source *random, uint64_t limit) {
    return lp_hash_number(random->seed, random->draws++) % limit;
}

/* Of any magnitude up to `bits`, each as likely as the others. */
static inline uint64_t random_magnitude(random_source *random, unsigned bits) {
    return random_below(random, UINT64_MAX) >> (63 - random_below(random, bits));
}

#endif
