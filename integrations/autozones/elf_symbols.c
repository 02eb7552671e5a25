#include "elf_symbols.h"

#include "../../src/base/map.h"
#include "mappings.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;

typedef struct elf_file {
    int fd;
    size_t size;
} elf_file;

/* Empty unless the whole of it lies in the file. */
static lp_elf_piece map_piece(elf_file file, size_t offset, size_t size) {
    size_t lead = offset % (size_t)getpagesize();
    char *pages =
        size && offset <= file.size && size <= file.size - offset
            ? mmap(NULL, lead + size, PROT_READ, MAP_PRIVATE, file.fd, (off_t)(offset - lead))
            : MAP_FAILED;
    return pages == MAP_FAILED ? (lp_elf_piece){NULL, 0} : (lp_elf_piece){pages + lead, size};
}

static void unmap_piece(lp_elf_piece piece) {
    size_t lead = (uintptr_t)piece.bytes % (size_t)getpagesize();
    if (piece.size)
        munmap((void *)(piece.bytes - lead), lead + piece.size);
}

static bool read_section(elf_file file, const elf_header *header, size_t number,
                         elf_section *section) {
    return number < header->e_shnum &&
           pread(file.fd, section, sizeof *section,
                 (off_t)(header->e_shoff + number * sizeof *section)) == sizeof *section;
}

/* Returns the entries, or nothing if there is no sound table of that type. */
static lp_elf_piece map_table(elf_file file, uint32_t type, lp_elf_piece *names) {
    elf_header header;
    elf_section table, strings;
    if (pread(file.fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_shentsize != sizeof table)
        return (lp_elf_piece){NULL, 0};
    for (size_t i = 0; read_section(file, &header, i, &table); i++) {
        if (table.sh_type != type || table.sh_offset % sizeof(uintptr_t) ||
            !read_section(file, &header, table.sh_link, &strings))
            continue;
        *names = map_piece(file, strings.sh_offset, strings.sh_size);
        if (names->size && !names->bytes[names->size - 1])
            return map_piece(file, table.sh_offset, table.sh_size);
        break;
    }
    return (lp_elf_piece){NULL, 0};
}

static lp_elf_function *slot_for(const lp_elf_symbols *symbols, uintptr_t address) {
    size_t at = (size_t)(address * UINT64_C(0x9E3779B97F4A7C15) >> 32) % symbols->slot_count;
    while (symbols->slots[at].name && symbols->slots[at].address != address)
        at = (at + 1) % symbols->slot_count;
    return &symbols->slots[at];
}

/* For finding twins: a table of functions that is never more than half full. */
typedef struct name_index {
    lp_elf_function **slots;
    size_t count;
} name_index;

/* Returns the function that it replaces, which has the same name, and if asked, source; or null. */
static lp_elf_function *put_by_name(name_index index, lp_elf_function *function, bool with_source) {
    size_t at =
        lp_hash_string(lp_hash_string(0, function->name), with_source ? function->source : "") %
        index.count;
    lp_elf_function *known;
    while ((known = index.slots[at]) &&
           (strcmp(known->name, function->name) != 0 ||
            (with_source && strcmp(known->source, function->source) != 0)))
        at = (at + 1) % index.count;
    index.slots[at] = function;
    return known;
}

/* Undefined functions count if they have an address: that is how an executable that is not
 * position-independent stands in for a library's function. Of several names the first stays. Local
 * symbols follow that of their source file, in the order in which the files were linked. */
static void add_functions(lp_elf_symbols *symbols, lp_elf_piece entries, lp_elf_piece names,
                          name_index by_name, name_index by_source) {
    const char *source = "";
    for (size_t i = 0; i < entries.size / sizeof(elf_symbol); i++) {
        const elf_symbol *entry = (const elf_symbol *)(const void *)entries.bytes + i;
        const char *name = entry->st_name < names.size ? names.bytes + entry->st_name : "";
        if (ELF64_ST_BIND(entry->st_info) != STB_LOCAL)
            source = "";
        else if (ELF64_ST_TYPE(entry->st_info) == STT_FILE)
            source = name;
        if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || !entry->st_value || !name[0])
            continue;
        lp_elf_function *function = slot_for(symbols, entry->st_value);
        if (function->name)
            continue;
        *function = (lp_elf_function){entry->st_value, name, source, 0, false};
        lp_elf_function *twin = put_by_name(by_name, function, false);
        if (twin)
            twin->has_twin = function->has_twin = true;
        twin = put_by_name(by_source, function, true);
        function->twins_before = twin ? twin->twins_before + 1 : 0;
    }
}

static void read_functions(lp_elf_symbols *symbols, elf_file file) {
    const lp_elf_piece tables[] = {map_table(file, SHT_DYNSYM, &symbols->names[0]),
                                   map_table(file, SHT_SYMTAB, &symbols->names[1])};
    const size_t count = 2 * ((tables[0].size + tables[1].size) / sizeof(elf_symbol)) + 1;
    symbols->slot_count = count;
    symbols->slots = lp_map_zeroed(count * sizeof *symbols->slots);
    lp_elf_function **indexes = lp_map_zeroed(2 * count * sizeof(void *));
    for (size_t i = 0; i < 2; i++) {
        if (symbols->slots && indexes)
            add_functions(symbols, tables[i], symbols->names[i], (name_index){indexes, count},
                          (name_index){indexes + count, count});
        unmap_piece(tables[i]);
    }
    if (indexes)
        munmap((void *)indexes, 2 * count * sizeof(void *));
}

lp_elf_symbols lp_elf_symbols_open(const char *path) {
    lp_elf_symbols symbols = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    symbols.has_file = fd >= 0 && fstat(fd, &status) == 0;
    if (symbols.has_file)
        read_functions(&symbols, (elf_file){fd, (size_t)status.st_size});
    if (fd >= 0)
        close(fd);
    return symbols;
}

void lp_elf_symbols_close(lp_elf_symbols *symbols) {
    if (symbols->slots)
        munmap(symbols->slots, symbols->slot_count * sizeof *symbols->slots);
    unmap_piece(symbols->names[0]);
    unmap_piece(symbols->names[1]);
    *symbols = (lp_elf_symbols){0};
}

const lp_elf_function *lp_elf_symbols_find(const lp_elf_symbols *symbols, uintptr_t address) {
    const lp_elf_function *function = symbols->slots ? slot_for(symbols, address) : NULL;
    return function && function->name ? function : NULL;
}

static const elf_symbol *find_holder(lp_elf_piece entries, lp_elf_piece names, uintptr_t address) {
    for (size_t i = 0; i < entries.size / sizeof(elf_symbol); i++) {
        const elf_symbol *entry = (const elf_symbol *)(const void *)entries.bytes + i;
        const unsigned type = ELF64_ST_TYPE(entry->st_info);
        if (address - entry->st_value < entry->st_size && entry->st_shndx != SHN_UNDEF &&
            (type == STT_FUNC || type == STT_OBJECT) && entry->st_name < names.size)
            return entry;
    }
    return NULL;
}

bool lp_elf_name_place(const char *path, uintptr_t address, char *name, size_t capacity,
                       uintptr_t *offset) {
    static const uint32_t types[] = {SHT_DYNSYM, SHT_SYMTAB};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    bool is_found = false;
    for (size_t i = 0; i < 2 && !is_found && fd >= 0 && fstat(fd, &status) == 0; i++) {
        lp_elf_piece names = {NULL, 0};
        lp_elf_piece entries = map_table((elf_file){fd, (size_t)status.st_size}, types[i], &names);
        const elf_symbol *holder = find_holder(entries, names, address);
        is_found = holder != NULL;
        if (is_found) {
            const char *text = names.bytes + holder->st_name; /* a version may follow an @ */
            snprintf(name, capacity, "%.*s", (int)strcspn(text, "@"), text);
            *offset = address - holder->st_value;
        }
        unmap_piece(entries);
        unmap_piece(names);
    }
    if (fd >= 0)
        close(fd);
    return is_found;
}
