/* The files of a program's modules: our reader of PE, and the symbol table that it leads to. */
#include "fuzz.h"

#include "symbols/symbol_table.h"

#include <stdlib.h>

enum {
    PE_HEADER_AT = 0x40,
    OPTIONAL_AT = PE_HEADER_AT + 24,
    OPTIONAL_SIZE = 240,
    SECTIONS_AT = OPTIONAL_AT + OPTIONAL_SIZE,
    CODE_AT = 0x200, /* in the file, and as an address */
    EXPORTS_AT = 0x240,
    UNWINDING_AT = 0x2a0,
    SYMBOLS_AT = 0x300,
    NAMES_AT = SYMBOLS_AT + 2 * 18,
    SEED_SIZE = 0x380
};

/* The number of functions whose names can be found by their addresses. */
static size_t read_module(lapse_text input) {
    lp_elf_file file;
    if (lp_elf_open(&file, fuzz_file_of(input)) != 0)
        return 0;
    lp_symbol_table table = {0};
    size_t named = 0;
    REQUIRE(!lp_elf_has_build_id(&file, "no digits"));
    lp_symbol_table_read(&table, &file, SHT_SYMTAB);
    for (size_t i = 0; i < table.functions.count; i++) {
        char *name =
            lp_symbol_table_find(&table, table.functions.ranges[i].start, &(const char *){NULL});
        REQUIRE(!name || name[0]);
        named += name != NULL;
        free(name);
    }
    lp_symbol_table_free(&table);
    lp_elf_close(&file);
    return named;
}

static void run(lapse_text input) {
    read_module(input);
}

/* A DLL with a section of code and one of DWARF, two COFF symbols, an export and an entry for
 * unwinding. Real ones are too large to be fuzzed well. */
static void make_seeds(void) {
    static const struct {
        size_t at;
        const char *text;
    } texts[] = {{0, "MZ"},
                 {PE_HEADER_AT, "PE"},
                 {SECTIONS_AT, ".text"},
                 {SECTIONS_AT + 40, "/4"},
                 {EXPORTS_AT + 56, "exported"},
                 {SYMBOLS_AT, "short"},
                 {NAMES_AT + 4, ".debug_info"},
                 {NAMES_AT + 16, "_ZN4long4nameEv.cold"}};
    static const uint32_t numbers[][2] = {{0x3c, PE_HEADER_AT},
                                          {PE_HEADER_AT + 4, 2 << 16 | 0x8664},
                                          {PE_HEADER_AT + 12, SYMBOLS_AT},
                                          {PE_HEADER_AT + 16, 2},
                                          {PE_HEADER_AT + 20, OPTIONAL_SIZE},
                                          {OPTIONAL_AT + 112, EXPORTS_AT},
                                          {OPTIONAL_AT + 136, UNWINDING_AT},
                                          {OPTIONAL_AT + 140, 12},
                                          {SECTIONS_AT + 8, 0x100},
                                          {SECTIONS_AT + 12, CODE_AT},
                                          {SECTIONS_AT + 16, 0x100},
                                          {SECTIONS_AT + 20, CODE_AT},
                                          {SECTIONS_AT + 36, 0x20000000},
                                          {SECTIONS_AT + 48, 16},
                                          {SECTIONS_AT + 56, 16},
                                          {EXPORTS_AT + 24, 1},
                                          {EXPORTS_AT + 28, EXPORTS_AT + 40},
                                          {EXPORTS_AT + 32, EXPORTS_AT + 44},
                                          {EXPORTS_AT + 36, EXPORTS_AT + 48},
                                          {EXPORTS_AT + 40, CODE_AT + 32},
                                          {EXPORTS_AT + 44, EXPORTS_AT + 56},
                                          {UNWINDING_AT, CODE_AT + 48},
                                          {SYMBOLS_AT + 12, 0x20 << 16 | 1},
                                          {SYMBOLS_AT + 22, 16},
                                          {SYMBOLS_AT + 26, 16},
                                          {SYMBOLS_AT + 30, 0x20 << 16 | 1}};
    uint8_t dll[SEED_SIZE] = {0};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        memcpy(dll + texts[i].at, texts[i].text, strlen(texts[i].text));
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        lp_write_fixed(dll + numbers[i][0], numbers[i][1], sizeof(uint32_t));
    const lapse_text seed = {(const char *)dll, sizeof dll};
    REQUIRE(read_module(seed) == 3);
    fuzz_add_seed(seed);
}

const fuzz_target fuzz_modules = {.name = "modules", .run = run, .make_seeds = make_seeds};
