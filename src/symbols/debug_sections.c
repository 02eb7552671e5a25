#include "symbols/debug_sections.h"

#include "base/bytes.h"

#include <dwarf.h>
#include <stdlib.h>
#ifdef LAPSE_HAVE_ZSTD
#include <zstd.h>
#endif

/* ELFCOMPRESS_ZSTD, which headers before glibc 2.37 lack. */
#define COMPRESSED_BY_ZSTD 2
/* Bounds what a file that lies can make this take. */
#define MOST_UNPACKED_PER_BYTE 4096

static bool unpack_zstd(lp_debug_sections *sections, Elf *elf, Elf_Scn *section) {
#ifdef LAPSE_HAVE_ZSTD
    GElf_Shdr head;
    GElf_Chdr packing;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getshdr(section, &head) || !gelf_getchdr(section, &packing) ||
        packing.ch_type != COMPRESSED_BY_ZSTD ||
        packing.ch_size / MOST_UNPACKED_PER_BYTE > data->d_size ||
        !LP_RESERVE(sections->unpacked, sections->unpacked_capacity, sections->unpacked_count + 1))
        return false;
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *bytes = sections->unpacked[sections->unpacked_count++] = malloc(packing.ch_size);
    if (!bytes || ZSTD_decompress(bytes, packing.ch_size, (const char *)data->d_buf + skipped,
                                  data->d_size - skipped) != packing.ch_size)
        return false;
    data->d_buf = bytes;
    data->d_size = packing.ch_size;
    data->d_type = ELF_T_BYTE;
    head.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, &head);
#else
    (void)sections, (void)elf, (void)section;
    return false;
#endif
}

/* Some linkers use the highest addresses in place of 0, from where the lines would wrap round. */
static void move_if_dropped(lp_input operand, uint64_t code_from) {
    uint8_t *bytes = (uint8_t *)operand.at;
    size_t size = operand.left;
    if (size != 4 && size != 8)
        return;
    uint64_t address = lp_get_unsigned(&operand, size);
    if (address >= code_from && address < (UINT64_MAX >> (64 - 8 * size)) - 1)
        return;
    memset(bytes, 0, size);
    bytes[size - 1] = 0xe0;
}

/* The layout is that of the DWARF standard, 6.2.4 and 6.2.5. */
static void move_lines_of_unit(lp_input program, size_t offset_size, uint64_t code_from) {
    uint64_t version = lp_get_unsigned(&program, 2);
    lp_get_bytes(&program, version >= 5 ? 2 : 0);
    lp_input head = lp_get_bytes(&program, lp_get_unsigned(&program, offset_size));
    lp_get_bytes(&head, version >= 4 ? 5 : 4);
    lp_input operand_counts = lp_get_bytes(&head, lp_get_unsigned(&head, 1) - 1);
    while (program.left && !head.failed) {
        uint64_t opcode = lp_get_unsigned(&program, 1);
        if (opcode == 0) {
            lp_input extended = lp_get_string(&program);
            if (lp_get_unsigned(&extended, 1) == DW_LNE_set_address)
                move_if_dropped(extended, code_from);
        } else if (opcode == DW_LNS_fixed_advance_pc) {
            lp_get_bytes(&program, 2);
        } else if (opcode <= operand_counts.left) {
            for (unsigned i = 0; i < operand_counts.at[opcode - 1]; i++)
                lp_get_varint(&program);
        }
    }
}

/* Moves the lines of dropped code far above all that is live. */
static void move_dropped_lines(const Elf_Data *lines, uint64_t code_from) {
    for (lp_input rest = lp_input_of(lines->d_buf, lines->d_buf ? lines->d_size : 0); rest.left;) {
        uint64_t size = lp_get_unsigned(&rest, 4);
        bool is_wide = size == UINT32_MAX;
        move_lines_of_unit(lp_get_bytes(&rest, is_wide ? lp_get_unsigned(&rest, 8) : size),
                           is_wide ? 8 : 4, code_from);
    }
}

/* Returns the section with the lines, or null. */
static Elf_Scn *look_at_sections(lp_debug_sections *sections, const lp_elf_file *file) {
    Elf_Scn *lines = NULL;
    GElf_Shdr head;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = lp_elf_section_name(file, section);
        if (!gelf_getshdr(section, &head))
            continue;
        if ((head.sh_flags & SHF_EXECINSTR) && head.sh_addr)
            sections->code_from =
                sections->code_from ? LP_MIN(sections->code_from, head.sh_addr) : head.sh_addr;
        if (strncmp(name, ".debug_", strlen(".debug_")) == 0 && (head.sh_flags & SHF_COMPRESSED) &&
            elf_compress(section, 0, 0) < 0 && !unpack_zstd(sections, file->elf, section))
            sections->problem = "is compressed in a way that this lapse cannot read, or is damaged";
        else if (strcmp(name, ".debug_line") == 0 ||
                 (strcmp(name, ".zdebug_line") == 0 && elf_compress_gnu(section, 0, 0) > 0))
            lines = section;
    }
    return lines;
}

void lp_debug_sections_open(lp_debug_sections *sections, const lp_elf_file *file) {
    *sections = (lp_debug_sections){0};
    if (!lp_elf_has_debug_info(file))
        return;
    const Elf_Data *lines = elf_getdata(look_at_sections(sections, file), NULL);
    sections->code_from = LP_MAX(sections->code_from, 1);
    if (lines)
        move_dropped_lines(lines, sections->code_from);
    sections->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    Dwarf_CU *first;
    if (!sections->problem &&
        (!lines || dwarf_get_units(sections->dwarf, NULL, &first, NULL, NULL, NULL, NULL) != 0))
        sections->problem = "is damaged, or of a kind that this lapse cannot read";
}

void lp_debug_sections_close(lp_debug_sections *sections) {
    dwarf_end(sections->dwarf);
    for (size_t i = 0; i < sections->unpacked_count; i++)
        free(sections->unpacked[i]);
    free((void *)sections->unpacked);
    *sections = (lp_debug_sections){0};
}
