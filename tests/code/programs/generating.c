/* Generates code as a runtime does. The argument says how it tells of that. */
#include "spin.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first counts its argument down. The second calls its argument, as Python's trampolines do. */
#ifdef __aarch64__
static const unsigned loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0},
                      trampoline[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#else
static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3},
                           trampoline[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd7,
                                           0x48, 0x83, 0xc4, 8, 0xc3};
#endif

static char *page, path[64];

static void generate(const void *code, size_t size) {
    memcpy(page, code, size);
    __builtin___clear_cache(page, page + size);
}

static void list_as(const char *name) {
    FILE *map = fopen(path, "a");
    fprintf(map, "%lx 40 %s\n", (unsigned long)page, name);
    fclose(map);
}

static void run_loop(void) {
    FOR_MS(60)((void (*)(long))(size_t)page)(1000000);
}

__attribute__((noinline)) static void interpret(void) {
    FOR_MS(60) churn(100000);
}

/* A map has no times, so the recorder has to have read its samples before the code is replaced. */
static void await_input(void) {
    puts("ran");
    fflush(stdout);
    (void)getchar();
}

int main(int count, char **arguments) {
    const char *way = arguments[count - 1];
    page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    printf("%s\n", path);
    unlink(path);
    generate(loop, sizeof loop);
    if (strcmp(way, "again") == 0) {
        list_as("first");
        run_loop();
        await_input();
        list_as("second\r");
        run_loop();
    } else if (strcmp(way, "late") == 0) {
        run_loop();
        list_as("void Game.update(int)");
    } else if (strcmp(way, "fork") == 0) {
        list_as("inherited");
        run_loop();
        await_input();
        if (fork() == 0)
            run_loop();
        wait(NULL);
    } else if (strcmp(way, "python") == 0) {
        generate(trampoline, sizeof trampoline);
        list_as("py::World.step:/src/my game.py");
        ((void (*)(void (*)(void)))(size_t)page)(interpret);
    } else {
        if (strcmp(way, "link") == 0 && symlink(strcat(getcwd((char[4200]){0}, 4096), "/m"), path))
            return 1;
        list_as("planted");
        if (strcmp(way, "foreign") == 0 && chown(path, 12345, 12345))
            return 1;
        if (strcmp(way, "stale") == 0) {
            struct timespec long_ago[2] = {{1000, 0}, {1000, 0}};
            utimensat(AT_FDCWD, path, long_ago, 0);
        }
        run_loop();
    }
    return 0;
}
