/* A program that tracks its own malloc, under a lock, from the first call to the last. */
#include "scenario.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *address, size_t size);
void __libc_free(void *address);

#define EXPORTED __attribute__((visibility("default")))

static pthread_mutex_t allocator_lock = PTHREAD_MUTEX_INITIALIZER;

static void *tracked(void *address, size_t size) {
    pthread_mutex_lock(&allocator_lock);
    LAPSE_ZONE("allocator");
    LAPSE_ALLOC(address, size);
    pthread_mutex_unlock(&allocator_lock);
    return address;
}

EXPORTED void *malloc(size_t size) {
    return tracked(__libc_malloc(size), size);
}
EXPORTED void *calloc(size_t count, size_t size) {
    return tracked(__libc_calloc(count, size), count * size);
}

EXPORTED void *realloc(void *address, size_t size) {
    LAPSE_FREE(address);
    return tracked(__libc_realloc(address, size), size);
}

EXPORTED void free(void *address) {
    LAPSE_FREE(address);
    __libc_free(address);
}

static void allocate(int index) {
    for (int i = 0; i < 5000; i++) {
        void *volatile address = malloc(12340 + (size_t)index);
        free(address);
    }
}

PROGRAM(allocates) {
    run_on_threads(4, allocate);
}

TEST(events_from_inside_malloc) {
    FOR_EACH_HOST(where) {
        record(where, "", "allocates");
        expect("select count(*), count(freed_ns), min(zone) from allocations where size between "
               "12340 and 12343",
               "20000,20000,allocator");
        assert_int_equal(reported("info " TRACE, "threads"), 5);
    }
}
