/* One libFuzzer program for all our parsers: `fuzz --target=NAME [libFuzzer's arguments]`. With
 * --make-seeds it only fills the folder "corpus" and writes "dictionary"; with no target it lists
 * them. It needs a working folder of its own. scripts/fuzz runs it. */
#ifndef LAPSE_TESTS_FUZZ_FUZZ_H
#define LAPSE_TESTS_FUZZ_FUZZ_H

#include "base/bytes.h"

#include <lapse/reader.h>

typedef struct fuzz_target {
    const char *name;
    void (*run)(lapse_text input);
    /* Calls fuzz_add_seed. */
    void (*make_seeds)(void);
    const char *words; /* for the dictionary, with spaces between them; may be null */
    /* Null for libFuzzer's own. Returns the new size. */
    size_t (*mutate)(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed);
} fuzz_target;

extern const fuzz_target fuzz_chrome, fuzz_cpu_profile, fuzz_perf, fuzz_perfetto, fuzz_prof,
    fuzz_switches, fuzz_program, fuzz_reader, fuzz_http, fuzz_modules, fuzz_blocks;

void fuzz_add_seed(lapse_text seed);
/* The same, and frees it. */
void fuzz_take_seed(lp_buffer seed);

/* A file in memory with these bytes, which lasts until the next call. */
const char *fuzz_file_of(lapse_text bytes);

/* A promise of the code under test. Breaking it is a finding, like a crash. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Reads all of a trace through lapse/reader.h, and requires what that header promises. */
void fuzz_read_trace(lapse_trace *trace);

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
/* Changes one of the blocks among the bytes, beneath its checksums and its compression. */
size_t fuzz_mutate_blocks(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed);

#endif
