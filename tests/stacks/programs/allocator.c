/* Takes a stack in every malloc, those of the loader and of libc's start included, and fails if
 * that allocates in turn. */
#include <lapse/lapse.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);

static __thread int is_inside;

void *malloc(size_t size) {
    if (is_inside++)
        abort();
    void *block = __libc_malloc(size);
    lapse_alloc_with_stack(0, block, size, 32, LAPSE_CALLER);
    is_inside--;
    return block;
}

static void *volatile kept;

__attribute__((constructor(101))) static void before_main(void) {
    kept = malloc(1001);
}

__attribute__((noinline)) static void wants_memory(void) {
    kept = malloc(1002);
}

int main(void) {
    wants_memory();
    return dlopen("libm.so.6", RTLD_NOW) == NULL;
}
