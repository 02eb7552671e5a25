/* What every test of the store includes. */
#ifndef LAPSE_TESTS_STORE_TESTING_H
#define LAPSE_TESTS_STORE_TESTING_H

#include "format/block.h"
#include "support/trace_builder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* The sanitizers make the large tests many times slower, and find nothing more at full size. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SCALE 10
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SCALE 10
#endif
#endif
#ifndef SCALE
#define SCALE 1
#endif

#define LP_ALL_DEPTHS ((lp_depths){0, LAPSE_MAX_DEPTH})

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_contains(text, part)                              \
    do {                                                         \
        if (!strstr(text, part))                                 \
            fail_msg("\"%s\" is not in \"%s\"", (part), (text)); \
    } while (0)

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
