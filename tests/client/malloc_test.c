/* A program that tracks its own malloc, under a lock, from the first call to the last. */
#include "scenario.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void __libc_free(void *ptr);

/* The parameters have the names that the C library gives them. */
#define EXPORTED __attribute__((visibility("default")))

static pthread_mutex_t allocator_lock = PTHREAD_MUTEX_INITIALIZER;

static void *tracked(void *ptr, size_t size) {
    pthread_mutex_lock(&allocator_lock);
    LAPSE_ZONE("allocator");
    LAPSE_ALLOC(ptr, size);
    pthread_mutex_unlock(&allocator_lock);
    return ptr;
}

EXPORTED void *malloc(size_t size) {
    return tracked(__libc_malloc(size), size);
}
EXPORTED void *calloc(size_t nmemb, size_t size) {
    return tracked(__libc_calloc(nmemb, size), nmemb * size);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    LAPSE_FREE(ptr);
    return tracked(__libc_realloc(ptr, size), size);
}

EXPORTED void free(void *ptr) {
    LAPSE_FREE(ptr);
    __libc_free(ptr);
}

static void allocate(int index) {
    for (int i = 0; i < 5000; i++) {
        void *volatile ptr = malloc(12340 + (size_t)index);
        free(ptr);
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
