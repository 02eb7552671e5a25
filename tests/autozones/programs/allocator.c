/* A program with its own, instrumented malloc, which libc and the profiler get too. */
#include "scenarios.h"

#include <stdint.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default"), noinline))

static _Alignas(16) char arena[256 << 20];
static size_t used;

EXPORTED void *malloc(size_t size) {
    size_t at = __atomic_fetch_add(&used, 16 + (size + 15) / 16 * 16, __ATOMIC_RELAXED);
    if (at + 16 + size > sizeof arena)
        return NULL;
    memcpy(arena + at, &size, sizeof size);
    return arena + at + 16;
}

EXPORTED void *calloc(size_t count, size_t size) {
    void *(*volatile allocate)(size_t) = malloc;
    return allocate(count * size);
}

EXPORTED void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    if (old && block) {
        size_t old_size = *(size_t *)((uintptr_t)old - 16);
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

EXPORTED void free(void *block) {
    USE(block);
}

APART void allocating(void) {
    void *block = malloc(10);
    USE(block);
    free(block);
}

UNSEEN int main(int count, char **arguments) {
    OFFER(allocating)
    return 2;
}
