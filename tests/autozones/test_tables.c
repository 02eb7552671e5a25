/* The two tables behind automatic zones: a file's symbols, and the cache of sites. */
#include "autozones/elf_symbols.h"
#include "autozones/site_cache.h"
#include "support/test.h"

#include <cmocka.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static bool lies_in(lp_elf_piece piece, const char *name) {
    return (uintptr_t)name + strlen(name) - (uintptr_t)piece.bytes < piece.size;
}

/* Reads every name, so that one outside the file would show. */
static bool has_name(const char *path, const char *wanted) {
    lp_elf_symbols symbols = lp_elf_symbols_open(path);
    bool is_found = false;
    for (uintptr_t address = 0; address < 0x4000; address++) {
        const lp_elf_function *function = lp_elf_symbols_find(&symbols, address);
        if (!function)
            continue;
        assert_true(lies_in(symbols.names[0], function->name) ||
                    lies_in(symbols.names[1], function->name));
        is_found |= strcmp(function->name, wanted) == 0;
    }
    lp_elf_symbols_close(&symbols);
    return is_found;
}

static bool copy_has_name(const char *bytes, size_t size, const char *wanted) {
    int copy = memfd_create("copy", 0);
    assert_int_equal(write(copy, bytes, size), size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    bool is_found = has_name(path, wanted);
    close(copy);
    return is_found;
}

TEST(what_is_not_a_module_has_no_names) {
    assert_false(has_name("missing.so", "run_plugin"));
    assert_false(has_name(".", "run_plugin"));
    assert_false(copy_has_name("", 0, "run_plugin"));
    assert_false(has_name(__FILE__, "run_plugin"));
}

TEST(damaged_modules_are_read_within_bounds) {
    static _Alignas(ElfW(Ehdr)) char original[1 << 20];
    FILE *file = fopen(PLUGIN, "rb");
    size_t size = fread(original, 1, sizeof original, file);
    fclose(file);
    assert_true(copy_has_name(original, size, "work_of_one"));
    assert_false(copy_has_name(original, size / 2, "work_of_one"));

    size_t sections_at = ((const ElfW(Ehdr) *)original)->e_shoff;
    char *damaged = malloc(size);
    unsigned seed = 1, survivors = 0;
    for (int trial = 0; trial < 300; trial++) {
        memcpy(damaged, original, size);
        damaged[(size_t)rand_r(&seed) % sizeof(ElfW(Ehdr))] = (char)rand_r(&seed);
        for (int i = 0; i < 40; i++)
            damaged[sections_at + (size_t)rand_r(&seed) % (size - sections_at)] =
                (char)rand_r(&seed);
        survivors += copy_has_name(damaged, size, "work_of_one");
    }
    assert_in_range(survivors, 1, 299);
    free(damaged);
}

TEST(the_cache_grows_and_forgets) {
    enum {
        COUNT = 50000
    };
    assert_int_equal(lp_site_cache_find(16), 0);
    for (uintptr_t i = 1; i < COUNT; i++)
        lp_site_cache_add(16 * i, (lapse_id)i);
    lp_site_cache_forget((lp_address_range){1600, 1600});
    lp_site_cache_add(2400, COUNT);
    for (uintptr_t i = 1; i < COUNT; i++) {
        uintptr_t expected = i == 150 ? COUNT : i >= 100 && i < 200 ? 0 : i;
        assert_int_equal(lp_site_cache_find(16 * i), expected);
        assert_int_equal(lp_site_cache_find(16 * i + 1), 0);
    }
}
