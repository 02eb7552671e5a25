#include "elf_symbols.h"

#include "mappings.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;

struct lp_elf_slot {
    uintptr_t address;
    const char *name;
};

typedef struct symbol_table {
    const elf_symbol *entries;
    size_t count;
    const char *names;
    size_t names_size;
} symbol_table;

/* Null unless the whole array lies in the file. Its items are aligned like addresses, or bytes. */
static const void *array_at(const lp_elf_symbols *symbols, size_t offset, size_t count,
                            size_t item_size) {
    if (offset > symbols->file_size || count > (symbols->file_size - offset) / item_size ||
        (item_size > 1 && offset % sizeof(uintptr_t)))
        return NULL;
    return symbols->file + offset;
}

static symbol_table find_table(const lp_elf_symbols *symbols, uint32_t type) {
    const symbol_table none = {NULL, 0, NULL, 0};
    const elf_header *header = array_at(symbols, 0, 1, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_shentsize != sizeof(elf_section))
        return none;
    const elf_section *sections =
        array_at(symbols, header->e_shoff, header->e_shnum, sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != type || sections[i].sh_link >= header->e_shnum)
            continue;
        const elf_section *names = &sections[sections[i].sh_link];
        symbol_table table = {.count = sections[i].sh_size / sizeof(elf_symbol),
                              .names = array_at(symbols, names->sh_offset, names->sh_size, 1),
                              .names_size = names->sh_size};
        table.entries = array_at(symbols, sections[i].sh_offset, table.count, sizeof(elf_symbol));
        if (table.entries && table.names && table.names_size && !table.names[table.names_size - 1])
            return table;
    }
    return none;
}

static struct lp_elf_slot *slot_for(const lp_elf_symbols *symbols, uintptr_t address) {
    size_t at = (size_t)(address * UINT64_C(0x9E3779B97F4A7C15) >> 32) % symbols->slot_count;
    while (symbols->slots[at].name && symbols->slots[at].address != address)
        at = (at + 1) % symbols->slot_count;
    return &symbols->slots[at];
}

/* Undefined functions count if they have an address: that is how an executable that is not
 * position-independent stands in for a library's function. Of several names the first stays. */
static void add_functions(lp_elf_symbols *symbols, symbol_table table) {
    for (size_t i = 0; i < table.count; i++) {
        const elf_symbol *entry = &table.entries[i];
        if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || !entry->st_value || !entry->st_name ||
            entry->st_name >= table.names_size)
            continue;
        struct lp_elf_slot *slot = slot_for(symbols, entry->st_value);
        if (!slot->name)
            *slot = (struct lp_elf_slot){entry->st_value, table.names + entry->st_name};
    }
}

static lp_elf_symbols map_file(const char *path) {
    lp_elf_symbols symbols = {NULL, 0, NULL, 0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return symbols;
    struct stat status;
    if (fstat(fd, &status) == 0) {
        void *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (file != MAP_FAILED) {
            symbols.file = file;
            symbols.file_size = (size_t)status.st_size;
        }
    }
    close(fd);
    return symbols;
}

lp_elf_symbols lp_elf_symbols_open(const char *path) {
    lp_elf_symbols symbols = map_file(path);
    symbol_table exported = find_table(&symbols, SHT_DYNSYM);
    symbol_table all = find_table(&symbols, SHT_SYMTAB);
    symbols.slot_count = 2 * (exported.count + all.count) + 1;
    symbols.slots = lp_map_zeroed(symbols.slot_count * sizeof *symbols.slots);
    if (symbols.slots) {
        add_functions(&symbols, exported);
        add_functions(&symbols, all);
    }
    return symbols;
}

void lp_elf_symbols_close(lp_elf_symbols *symbols) {
    if (symbols->slots)
        munmap(symbols->slots, symbols->slot_count * sizeof *symbols->slots);
    if (symbols->file)
        munmap((void *)symbols->file, symbols->file_size);
    *symbols = (lp_elf_symbols){NULL, 0, NULL, 0};
}

const char *lp_elf_symbols_find(const lp_elf_symbols *symbols, uintptr_t address) {
    return symbols->slots ? slot_for(symbols, address)->name : NULL;
}
