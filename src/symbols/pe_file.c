/* The file is read whole, and its DWARF sections stay where they are. An ELF header replaces the
 * DOS one, and the rest is appended: a symbol table, a note with the build id, section headers.
 *
 * Functions come from the COFF symbols that MinGW leaves, and from the exports. Neither has sizes,
 * so each ends where another does, or where the table for unwinding has one begin. Offsets are
 * those of Microsoft's "PE Format". */
#include "symbols/pe_file.h"

#include "os/pe_identity.h"
#include "os/tools/files.h"
#include "symbols/ranges.h"

#include <lapse/model.h>

#include <ctype.h>
#include <errno.h>
#include <libelf.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SECTION_SIZE = 40,
    SYMBOL_SIZE = 18,
    SHORT_NAME_SIZE = 8,
    LONGEST_NAME = 4096,
    MOST_SECTIONS = 96,
    UNWIND_ENTRY_SIZE = 12,
    EXPORT_DIRECTORY = 0,
    EXCEPTION_DIRECTORY = 3,
    DEBUG_DIRECTORY = 6,
    DEBUG_ENTRY_SIZE = 28
};

typedef struct pe_file {
    const uint8_t *bytes;
    size_t size;
    uint64_t header, optional, sections, section_count, symbols, symbol_count;
    lp_ranges starts; /* of all code, as relative addresses. value: a place in `names`, or 0. */
    lp_buffer names, elf_sections;
} pe_file;

typedef struct pe_section {
    uint64_t address, size, offset, stored_size;
    bool is_code;
} pe_section;

/* What lies outside the file reads as zeros. */
static uint64_t number_at(const pe_file *pe, uint64_t offset, size_t size) {
    uint64_t number = 0;
    if (offset < pe->size && size <= pe->size - offset)
        memcpy(&number, pe->bytes + offset, size);
    return number;
}

static lapse_text text_at(const pe_file *pe, uint64_t offset, size_t most) {
    if (offset >= pe->size)
        return (lapse_text){"", 0};
    const char *text = (const char *)pe->bytes + offset;
    return (lapse_text){text, strnlen(text, LP_MIN(most, pe->size - offset))};
}

static lapse_text long_name(const pe_file *pe, uint64_t place) {
    return text_at(pe, pe->symbols + pe->symbol_count * SYMBOL_SIZE + place, LONGEST_NAME);
}

static pe_section section_at(const pe_file *pe, uint64_t index) {
    const uint32_t executable = 0x20000000;
    uint64_t at = pe->sections + index * SECTION_SIZE;
    return (pe_section){.size = number_at(pe, at + 8, 4),
                        .address = number_at(pe, at + 12, 4),
                        .stored_size = number_at(pe, at + 16, 4),
                        .offset = number_at(pe, at + 20, 4),
                        .is_code = number_at(pe, at + 36, 4) & executable};
}

static pe_section section_holding(const pe_file *pe, uint64_t address) {
    for (uint64_t i = 0; i < pe->section_count; i++) {
        pe_section section = section_at(pe, i);
        if (address - section.address < section.size)
            return section;
    }
    return (pe_section){0};
}

static uint64_t offset_of(const pe_file *pe, uint64_t address) {
    pe_section section = section_holding(pe, address);
    return address - section.address < section.stored_size
               ? section.offset + address - section.address
               : pe->size;
}

static uint64_t find_directory(const pe_file *pe, unsigned which, uint64_t *size) {
    uint64_t at = pe->optional + 112 + 8 * which;
    *size = number_at(pe, at + 4, 4);
    return offset_of(pe, number_at(pe, at, 4));
}

/* Many names can point at one long text, which must not make a small file expand without end. */
static uint32_t add_name(pe_file *pe, lapse_text name) {
    size_t place = pe->names.size;
    if (!name.size || place > LP_MIN(2 * pe->size, UINT32_MAX / 2))
        return 0;
    lp_put_bytes(&pe->names, name.bytes, name.size);
    lp_put_bytes(&pe->names, "", 1);
    return (uint32_t)place;
}

static void add_start(pe_file *pe, uint64_t address, lapse_text name) {
    lp_ranges_add(&pe->starts, address, address + 1, add_name(pe, name));
}

static void add_coff_symbols(pe_file *pe) {
    const unsigned function_type = 0x20, external_class = 2;
    for (uint64_t at = pe->symbols, end = LP_MIN(at + pe->symbol_count * SYMBOL_SIZE, pe->size);
         at < end; at += SYMBOL_SIZE * (1 + number_at(pe, at + 17, 1))) {
        uint64_t index = number_at(pe, at + 12, 2) - 1;
        if (index >= pe->section_count || !section_at(pe, index).is_code ||
            (number_at(pe, at + 14, 2) != function_type &&
             number_at(pe, at + 16, 1) != external_class))
            continue;
        add_start(pe, section_at(pe, index).address + number_at(pe, at + 8, 4),
                  number_at(pe, at, 4) ? text_at(pe, at, SHORT_NAME_SIZE)
                                       : long_name(pe, number_at(pe, at + 4, 4)));
    }
}

static void add_exports(pe_file *pe) {
    uint64_t size, directory = find_directory(pe, EXPORT_DIRECTORY, &size);
    uint64_t addresses = offset_of(pe, number_at(pe, directory + 28, 4)),
             names = offset_of(pe, number_at(pe, directory + 32, 4)),
             ordinals = offset_of(pe, number_at(pe, directory + 36, 4));
    for (uint64_t i = 0; i < number_at(pe, directory + 24, 4) && names + 4 * i < pe->size; i++) {
        uint64_t address = number_at(pe, addresses + 4 * number_at(pe, ordinals + 2 * i, 2), 4);
        if (section_holding(pe, address).is_code)
            add_start(pe, address,
                      text_at(pe, offset_of(pe, number_at(pe, names + 4 * i, 4)), LONGEST_NAME));
    }
}

static void add_nameless_starts(pe_file *pe) {
    const lapse_text none = {"", 0};
    uint64_t size, at = find_directory(pe, EXCEPTION_DIRECTORY, &size);
    for (uint64_t end = LP_MIN(at + size, pe->size); at < end; at += UNWIND_ENTRY_SIZE)
        add_start(pe, number_at(pe, at, 4), none);
    for (uint64_t i = 0; i < pe->section_count; i++)
        add_start(pe, section_at(pe, i).address + section_at(pe, i).size, none);
}

static void add_elf_section(pe_file *pe, lapse_text name, Elf64_Shdr head) {
    head.sh_name = add_name(pe, name);
    lp_put_bytes(&pe->elf_sections, &head, sizeof head);
}

/* A name of more than eight bytes is a slash and its place among the symbols' names. */
static void add_debug_sections(pe_file *pe) {
    for (uint64_t i = 0; i < pe->section_count; i++) {
        char field[SHORT_NAME_SIZE + 1] = "";
        lapse_text name = text_at(pe, pe->sections + i * SECTION_SIZE, SHORT_NAME_SIZE);
        memcpy(field, name.bytes, name.size);
        pe_section section = section_at(pe, i);
        uint64_t size = LP_MIN(section.size, section.stored_size);
        if (field[0] == '/' && section.offset + size <= pe->size)
            add_elf_section(pe, long_name(pe, strtoul(field + 1, NULL, 10)),
                            (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                                         .sh_offset = section.offset,
                                         .sh_size = size});
    }
}

/* The record is "RSDS", the PDB's GUID, its age, and its path. */
static void add_pdb_link(pe_file *pe) {
    const uint64_t code_view = 2, signature = 0x53445352;
    uint64_t size, at = find_directory(pe, DEBUG_DIRECTORY, &size);
    for (uint64_t end = LP_MIN(at + size, pe->size); at < end; at += DEBUG_ENTRY_SIZE) {
        const uint64_t record = number_at(pe, at + 24, 4), record_size = number_at(pe, at + 16, 4);
        if (number_at(pe, at + 12, 4) == code_view && number_at(pe, record, 4) == signature &&
            record + record_size <= pe->size) {
            add_elf_section(
                pe, (lapse_text){LP_PDB_LINK_SECTION, sizeof LP_PDB_LINK_SECTION - 1},
                (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_offset = record, .sh_size = record_size});
            return;
        }
    }
}

/* `tail` will follow the file's own bytes. Returns where in the whole its next part starts. */
static uint64_t start_part(const pe_file *pe, lp_buffer *tail) {
    lp_put_bytes(tail, "\0\0\0\0\0\0\0", -(pe->size + tail->size) % 8);
    return pe->size + tail->size;
}

static void end_part(pe_file *pe, const lp_buffer *tail, const char *name, Elf64_Shdr head) {
    head.sh_size = pe->size + tail->size - head.sh_offset;
    add_elf_section(pe, (lapse_text){name, strlen(name)}, head);
}

static void put_symbols(pe_file *pe, uint64_t origin, lp_buffer *tail) {
    uint64_t start = start_part(pe, tail);
    lp_ranges_sort(&pe->starts);
    const lp_range *all = pe->starts.ranges;
    for (size_t i = 0, next = 0; i < pe->starts.count; i++) {
        while (next < pe->starts.count && all[next].start <= all[i].start)
            next++;
        if (!all[i].value || next == pe->starts.count)
            continue;
        Elf64_Sym symbol = {.st_name = (uint32_t)all[i].value,
                            .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                            .st_shndx = SHN_ABS,
                            .st_value = origin + all[i].start,
                            .st_size = all[next].start - all[i].start};
        lp_put_bytes(tail, &symbol, sizeof symbol);
    }
    uint32_t next_but_one = (uint32_t)(pe->elf_sections.size / sizeof(Elf64_Shdr)) + 2;
    end_part(pe, tail, ".symtab",
             (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                          .sh_offset = start,
                          .sh_link = next_but_one,
                          .sh_entsize = sizeof(Elf64_Sym)});
}

static void put_build_id(pe_file *pe, lp_buffer *tail) {
    char id[LP_PE_BUILD_ID_SIZE];
    lp_pe_build_id(id, (uint32_t)number_at(pe, pe->header + 8, 4),
                   (uint32_t)number_at(pe, pe->optional + 56, 4),
                   (uint32_t)number_at(pe, pe->optional + 64, 4));
    uint64_t start = start_part(pe, tail);
    const Elf64_Nhdr note = {sizeof ELF_NOTE_GNU, sizeof id / 2, NT_GNU_BUILD_ID};
    lp_put_bytes(tail, &note, sizeof note);
    lp_put_bytes(tail, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
    for (const char *at = id; *at; at += 2)
        lp_put_bytes(tail, &(uint8_t){(uint8_t)strtoul((char[]){at[0], at[1], 0}, NULL, 16)}, 1);
    end_part(pe, tail, ".note", (Elf64_Shdr){.sh_type = SHT_NOTE, .sh_offset = start});
}

/* One table has the names of both symbols and sections. */
static Elf64_Ehdr put_names_and_sections(pe_file *pe, lp_buffer *tail) {
    uint64_t start = start_part(pe, tail);
    lp_put_bytes(tail, pe->names.bytes, pe->names.size);
    end_part(pe, tail, "", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = start});
    uint16_t count = (uint16_t)(pe->elf_sections.size / sizeof(Elf64_Shdr));
    start = start_part(pe, tail);
    lp_put_bytes(tail, pe->elf_sections.bytes, pe->elf_sections.size);
    return (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = start,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = count,
        .e_shstrndx = (uint16_t)(count - 1)};
}

static bool read_headers(pe_file *pe) {
    const uint64_t signature_for_x64 = 0x866400004550;
    pe->header = number_at(pe, 0x3c, 4);
    pe->section_count = number_at(pe, pe->header + 6, 2);
    pe->symbols = number_at(pe, pe->header + 12, 4);
    pe->symbol_count = number_at(pe, pe->header + 16, 4);
    pe->optional = pe->header + 24;
    pe->sections = pe->optional + number_at(pe, pe->header + 20, 2);
    return number_at(pe, pe->header, 6) == signature_for_x64 && pe->section_count <= MOST_SECTIONS;
}

static int read_whole(int fd, size_t size, lp_buffer *image) {
    char start[2];
    if (size < sizeof(Elf64_Ehdr) || size > UINT32_MAX || lp_os_read_at(fd, start, 2, 0) != 2 ||
        memcmp(start, "MZ", 2) != 0)
        return ENOEXEC;
    if (!lp_buffer_room(image, size))
        return ENOMEM;
    int64_t got = lp_os_read_at(fd, image->bytes, size, 0);
    if (got != (int64_t)size)
        return got < 0 ? errno : ENOEXEC;
    image->size = size;
    return 0;
}

int lp_pe_read_as_elf(int fd, size_t size, lp_buffer *image, uint64_t *origin) {
    int error = read_whole(fd, size, image);
    pe_file pe = {.bytes = image->bytes, .size = size};
    if (error || !read_headers(&pe))
        return error ? error : ENOEXEC;
    lp_buffer tail = {0};
    *origin = number_at(&pe, pe.optional + 24, 8);
    lp_put_bytes(&pe.names, "", 1);
    add_elf_section(&pe, (lapse_text){"", 0}, (Elf64_Shdr){0});
    add_debug_sections(&pe);
    add_pdb_link(&pe);
    add_coff_symbols(&pe);
    add_exports(&pe);
    add_nameless_starts(&pe);
    put_symbols(&pe, *origin, &tail);
    put_build_id(&pe, &tail);
    Elf64_Ehdr head = put_names_and_sections(&pe, &tail);
    memcpy(image->bytes, &head, sizeof head);
    lp_put_bytes(image, tail.bytes, tail.size);
    bool failed = image->failed || tail.failed || pe.names.failed || pe.elf_sections.failed;
    lp_buffer_free(&tail);
    lp_buffer_free(&pe.names);
    lp_buffer_free(&pe.elf_sections);
    free(pe.starts.ranges);
    return failed ? ENOMEM : 0;
}

static bool is_there(int size, const char *path) {
    return size < LP_PATH_SIZE && lp_os_status_of(LP_HERE, path).kind != LP_PATH_NOTHING;
}

const char *lp_pe_local_path(const char *path, char local[LP_PATH_SIZE]) {
    if (strncmp(path, "//wsl", 5) == 0) { /* //wsl.localhost/DISTRIBUTION/... */
        const char *distribution = strchr(path + 2, '/');
        const char *rest = distribution ? strchr(distribution + 1, '/') : NULL;
        return rest ? rest : path;
    }
    if (!isalpha((unsigned char)path[0]) || strncmp(path + 1, ":/", 2) != 0)
        return path;
    int drive = tolower((unsigned char)path[0]);
    const char *rest = path + 2, *wine = getenv("WINEPREFIX"), *home = getenv("HOME");
    if (is_there(snprintf(local, LP_PATH_SIZE, "/mnt/%c%s", drive, rest), local) ||
        is_there(snprintf(local, LP_PATH_SIZE, "%s%s/dosdevices/%c:%s",
                          wine   ? wine
                          : home ? home
                                 : "",
                          wine ? "" : "/.wine", drive, rest),
                 local))
        return local;
    return drive == 'z' ? rest : path; /* Wine's name for the root */
}
