/* Allocations whose figures are known. */
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept[10000];

NAMED void leak(void) {
    for (int i = 0; i < 10; i++)
        kept[9000 + i] = malloc(100000);
}

static void free_kept(int count) {
    for (int i = 0; i < count; i++)
        free(kept[i]);
}

NAMED void swell(void) {
    for (int i = 0; i < 100; i++)
        kept[i] = malloc(50000);
    free_kept(100);
}

NAMED void hoard(void) {
    for (int i = 0; i < 8000; i++)
        kept[i] = malloc(16);
    free_kept(8000);
}

NAMED void churn(int count, size_t size) {
    for (int i = 0; i < count; i++) {
        kept[0] = malloc(size);
        free(kept[0]);
    }
}

/* Each of four functions leads by one measure. */
NAMED void measures(void) {
    leak();
    swell();
    hoard();
    churn(5000, 64);
}

NAMED void family(void) {
    void *aligned;
    MUST(posix_memalign(&aligned, 256, 1001) == 0 && (uintptr_t)aligned % 256 == 0);
    kept[0] = aligned;
    kept[1] = calloc(2, 501);
    kept[2] = realloc(NULL, 1003);
    kept[2] = realloc(kept[2], 1004);
    kept[2] = reallocarray(kept[2], 5, 201);
    kept[3] = memalign(64, 1006);
    kept[4] = valloc(1007);
    kept[5] = aligned_alloc(16, 1008);
    kept[6] = strdup("sixteen letters.");
    free_kept(7);

    /* What fails is no allocation, and frees nothing. */
    volatile size_t too_much = SIZE_MAX / 2;
    kept[0] = malloc(1009);
    errno = 0;
    MUST(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 4));
    MUST(!realloc(kept[0], too_much) && posix_memalign(&aligned, 3, 8) == EINVAL);
}

NAMED void untouched(void) {
    errno = EDOM;
    churn(100000, 24);
    MUST(errno == EDOM);
    MUST(!dlsym(RTLD_DEFAULT, "mallocx") && !dlsym(RTLD_DEFAULT, "_Znwm"));
    exit(42);
}

NAMED void mappings(void) {
    const size_t page = 65536;
    const int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *holed = mmap(NULL, 10 * page, access, flags, -1, 0);
    MUST(munmap(holed + 4 * page, 2 * page) == 0);
    char *grown = mremap(mmap(NULL, page, access, flags, -1, 0), page, 20 * page, MREMAP_MAYMOVE);
    MUST(munmap(grown, 20 * page) == 0);
    char *reserved = mmap(NULL, 100 * page, PROT_NONE, flags, -1, 0);
    MUST(mmap(reserved, 3 * page, access, flags | MAP_FIXED, -1, 0) == reserved);
    char *file = mmap(NULL, page, PROT_READ, MAP_PRIVATE, open("/proc/self/exe", O_RDONLY), 0);
    MUST(mremap(file, page, 2 * page, MREMAP_MAYMOVE) != MAP_FAILED);
}

/* Each frees what another allocated, and soon gets that address itself. */
NAMED void *swap_blocks(void *unused) {
    for (unsigned i = 0; i < 50000; i++)
        free(__atomic_exchange_n(&kept[i % 4], malloc(777), __ATOMIC_ACQ_REL));
    return unused;
}

NAMED void threads(void) {
    pthread_t all[4];
    for (int i = 0; i < 4; i++)
        MUST(pthread_create(&all[i], NULL, swap_blocks, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
    free_kept(4);
}

NAMED void forks(void) {
    leak();
    if (fork() == 0) {
        free(kept[9000]);
        churn(300, 64);
        _exit(0);
    }
    int status;
    MUST(wait(&status) > 0 && status == 0);
}

NAMED void long_run(void) {
    churn(400000, 1000);
    leak();
}

typedef void *allocating(size_t size, int flags);
typedef void freeing(void *block, int flags);

NAMED void own_calls(void) {
    const int is_jemalloc = dlsym(RTLD_DEFAULT, "mallocx") != NULL;
    allocating *get = (allocating *)dlsym(RTLD_DEFAULT, is_jemalloc ? "mallocx" : "mi_malloc");
    freeing *put = (freeing *)dlsym(RTLD_DEFAULT, is_jemalloc ? "dallocx" : "mi_free");
    MUST(get && put);
    put(get(2001, 0), 0);
    free(get(2002, 0));
    put(malloc(2003), 0);
}

int main(int argc, char **argv) {
    RUN_IF_ASKED(measures);
    RUN_IF_ASKED(family);
    RUN_IF_ASKED(untouched);
    RUN_IF_ASKED(mappings);
    RUN_IF_ASKED(threads);
    RUN_IF_ASKED(forks);
    RUN_IF_ASKED(long_run);
    RUN_IF_ASKED(own_calls);
    return 2;
}
