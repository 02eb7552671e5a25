#include "fuzz.h"
#include "text/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const char *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

static const fuzz_target *const targets[] = {
    &fuzz_chrome,  &fuzz_cpu_profile, &fuzz_perf, &fuzz_perfetto, &fuzz_prof,   &fuzz_switches,
    &fuzz_program, &fuzz_reader,      &fuzz_http, &fuzz_modules,  &fuzz_blocks, NULL};
static const fuzz_target *target;

void fuzz_fail(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: required, but not so: %s\n", file, line, condition);
    abort();
}

void fuzz_add_seed(lapse_text seed) {
    static unsigned count;
    char path[32];
    (void)snprintf(path, sizeof path, "corpus/seed-%03u", count++);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(seed.bytes, 1, seed.size, file) == seed.size && fclose(file) == 0);
}

void fuzz_take_seed(lp_buffer seed) {
    fuzz_add_seed(lp_buffer_text(&seed));
    lp_buffer_free(&seed);
}

const char *fuzz_file_of(lapse_text bytes) {
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    REQUIRE(pwrite(fd, bytes.bytes, bytes.size, 0) == (ssize_t)bytes.size);
    REQUIRE(ftruncate(fd, (off_t)bytes.size) == 0);
    return path;
}

static void write_dictionary(const char *words) {
    FILE *file = fopen("dictionary", "w");
    REQUIRE(file);
    (void)fputs("\"\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\xff\\x7f\"\n\"", file);
    for (const char *at = words ? words : "0"; *at; at++) {
        if (*at == ' ')
            (void)fputs("\"\n\"", file);
        else
            (void)fprintf(file, "\\x%02x", (unsigned char)*at);
    }
    REQUIRE(fputs("\"\n", file) >= 0 && fclose(file) == 0);
}

static const char *option(int count, char **arguments, const char *prefix) {
    for (int i = 1; i < count; i++)
        if (strncmp(arguments[i], prefix, strlen(prefix)) == 0)
            return arguments[i] + strlen(prefix);
    return NULL;
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    const char *name = option(*count, *arguments, "--target=");
    for (size_t i = 0; targets[i]; i++) {
        if (!name)
            puts(targets[i]->name);
        else if (strcmp(name, targets[i]->name) == 0)
            target = targets[i];
    }
    if (!name)
        exit(EXIT_SUCCESS);
    REQUIRE(target);
    if (option(*count, *arguments, "--make-seeds")) {
        target->make_seeds();
        write_dictionary(target->words);
        exit(EXIT_SUCCESS);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
    target->run((lapse_text){bytes, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    return target->mutate ? target->mutate(bytes, size, capacity, seed)
                          : LLVMFuzzerMutate(bytes, size, capacity);
}
