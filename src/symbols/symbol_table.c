#include "symbols/symbol_table.h"

#include "store/demangle.h"

#include <stdlib.h>

/* Of the names for one address, the highest is the one that people know: malloc, not __libc_malloc.
 */
static uint64_t rank_of(const GElf_Sym *symbol, const char *name) {
    uint64_t plainness = 0x7f - LP_MIN(strspn(name, "_"), 0x7f);
    uint64_t brevity = 0xffff - LP_MIN(strlen(name), 0xffff);
    return (uint64_t)(GELF_ST_BIND(symbol->st_info) != STB_LOCAL) << 23 | plainness << 16 | brevity;
}

static bool is_function(const GElf_Sym *symbol, const char *name) {
    unsigned kind = GELF_ST_TYPE(symbol->st_info);
    return (kind == STT_FUNC || kind == STT_GNU_IFUNC) && symbol->st_shndx != SHN_UNDEF && name &&
           name[0];
}

/* Local symbols come first, each after that of its source file. */
static void find_twins(lp_symbol_table *table, const lp_elf_file *file, Elf_Data *symbols,
                       size_t names, const lp_map *name_counts) {
    const char *source = NULL;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol) && GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
         i++) {
        const char *name = elf_strptr(file->elf, names, symbol.st_name);
        source = GELF_ST_TYPE(symbol.st_info) == STT_FILE ? name : source;
        const uint64_t *count =
            is_function(&symbol, name) ? lp_map_find(name_counts, lp_hash_string(0, name)) : NULL;
        uint64_t *twin = count && *count > 1 ? lp_map_insert(&table->twins, symbol.st_value) : NULL;
        if (twin)
            *twin = (uintptr_t)source;
    }
}

bool lp_symbol_table_read(lp_symbol_table *table, const lp_elf_file *file, uint32_t type) {
    Elf_Scn *section = lp_elf_section(file, type);
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Shdr head;
    if (!symbols || !gelf_getshdr(section, &head) ||
        !(table->names = elf_strptr(file->elf, head.sh_link, 0)))
        return false;
    lp_map name_counts = {0};
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, head.sh_link, symbol.st_name);
        if (!is_function(&symbol, name))
            continue;
        lp_ranges_add(&table->functions, symbol.st_value, symbol.st_value + symbol.st_size,
                      rank_of(&symbol, name) << 32 | symbol.st_name);
        uint64_t *count = lp_map_insert(&name_counts, lp_hash_string(0, name));
        if (count)
            ++*count;
    }
    find_twins(table, file, symbols, head.sh_link, &name_counts);
    lp_map_free(&name_counts);
    lp_ranges_sort(&table->functions);
    return true;
}

char *lp_symbol_table_find(const lp_symbol_table *table, uint64_t address, const char **source) {
    const lp_range *function = lp_ranges_find(&table->functions, address);
    const uint64_t *twin = function ? lp_map_find(&table->twins, function->start) : NULL;
    *source = twin ? (const char *)(uintptr_t)*twin : NULL;
    if (!function)
        return NULL;
    /* A dot starts the mark of a part or a variant of the function, as in .cold or .isra.0, and an
     * at sign its version. But Rust has dots within its names, and Go between their parts. */
    static const char *const marks[] = {"@",      ".cold",      ".constprop.", ".isra.",
                                        ".llvm.", ".lto_priv.", ".part."};
    const char *name = table->names + (uint32_t)function->value;
    size_t size = strlen(name);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *mark = strstr(name + 1, marks[i]);
        size = mark ? LP_MIN(size, (size_t)(mark - name)) : size;
    }
    char *plain = strndup(name, size), *demangled = plain ? lp_demangle_symbol(plain) : NULL;
    if (demangled)
        free(plain);
    return demangled ? demangled : plain;
}

void lp_symbol_table_free(lp_symbol_table *table) {
    free(table->functions.ranges);
    lp_map_free(&table->twins);
}
