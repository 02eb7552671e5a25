#include "symbols/plt.h"

#include "store/demangle.h"
#include "text/text.h"

#include <stdlib.h>

#define USUAL_STUB_BYTES 16

/* `jmp *slot(%rip)`, perhaps after endbr64 and the prefix bnd. */
static uint64_t slot_of_x86_stub(lp_input code, uint64_t address) {
    size_t at = code.left >= 4 && memcmp(code.at, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += at < code.left && code.at[at] == 0xf2;
    lp_get_bytes(&code, at);
    if (code.left < 6 || lp_get_unsigned(&code, 2) != 0x25ff)
        return 0;
    return address + at + 6 + (uint64_t)(int32_t)lp_get_unsigned(&code, 4);
}

/* `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after `bti c`. */
static uint64_t slot_of_arm_stub(lp_input code, uint64_t address) {
    uint64_t adrp = lp_get_unsigned(&code, 4);
    if (adrp == 0xd503245f) {
        adrp = lp_get_unsigned(&code, 4);
        address += 4;
    }
    uint64_t ldr = lp_get_unsigned(&code, 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
        return 0;
    const uint64_t sign = 1u << 20, pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    return (((address >> 12) + (pages ^ sign) - sign) << 12) + (ldr >> 10 & 0xfff) * 8;
}

/* Adds to `stubs`, with their slots as values. Those for aarch64 have no one size. */
static void find_stubs(Elf_Scn *section, unsigned machine, lp_ranges *stubs) {
    GElf_Shdr head;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || !gelf_getshdr(section, &head))
        return;
    const size_t step = machine == EM_AARCH64 ? 4 : head.sh_entsize == 8 ? 8 : USUAL_STUB_BYTES;
    for (size_t at = 0; at < data->d_size;) {
        lp_input code = lp_input_of((const uint8_t *)data->d_buf + at, data->d_size - at);
        uint64_t start = head.sh_addr + at;
        uint64_t slot =
            machine == EM_AARCH64 ? slot_of_arm_stub(code, start) : slot_of_x86_stub(code, start);
        size_t size = slot && machine == EM_AARCH64 ? USUAL_STUB_BYTES : step;
        if (slot)
            lp_ranges_add(stubs, start, start + size, slot);
        at += size;
    }
}

/* From malloc, or null. A relocation with no symbol runs a function that picks the target. */
static char *target_of(const lp_elf_file *file, const GElf_Shdr *relocations,
                       const GElf_Rela *entry, const lp_symbol_table *functions) {
    const char *source;
    if (!GELF_R_SYM(entry->r_info))
        return lp_symbol_table_find(functions, (uint64_t)entry->r_addend, &source);
    Elf_Scn *symbols = elf_getscn(file->elf, relocations->sh_link);
    GElf_Shdr head;
    GElf_Sym symbol;
    const char *name =
        gelf_getshdr(symbols, &head) &&
                gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(entry->r_info), &symbol)
            ? elf_strptr(file->elf, head.sh_link, symbol.st_name)
            : NULL;
    char *demangled = name ? lp_demangle_symbol(name) : NULL;
    return demangled || !name ? demangled : strdup(name);
}

/* `by_slot` leads to the stubs. */
static void name_stubs(lp_plt *plt, const lp_elf_file *file, Elf_Scn *section,
                       const lp_map *by_slot, const lp_symbol_table *functions) {
    GElf_Shdr head;
    GElf_Rela entry;
    if (!gelf_getshdr(section, &head) || head.sh_type != SHT_RELA || !(head.sh_flags & SHF_ALLOC))
        return;
    Elf_Data *entries = elf_getdata(section, NULL);
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        const uint64_t *found = lp_map_find(by_slot, entry.r_offset);
        char *target = found ? target_of(file, &head, &entry, functions) : NULL;
        if (!target)
            continue;
        const lp_range *stub = (const lp_range *)(uintptr_t)*found;
        size_t name = plt->names.size;
        lp_put_format(&plt->names, "%s@plt%c", target, '\0');
        if (!plt->names.failed)
            lp_ranges_add(&plt->stubs, stub->start, stub->end, name);
        free(target);
    }
}

void lp_plt_read(lp_plt *plt, const lp_elf_file *file, const lp_symbol_table *functions) {
    GElf_Ehdr head;
    if (!gelf_getehdr(file->elf, &head) ||
        (head.e_machine != EM_X86_64 && head.e_machine != EM_AARCH64))
        return;
    lp_ranges stubs = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = lp_elf_section_name(file, section);
        if (strncmp(name, ".plt", strlen(".plt")) == 0 || strcmp(name, ".iplt") == 0)
            find_stubs(section, head.e_machine, &stubs);
    }
    lp_map by_slot = {0};
    for (size_t i = 0; i < stubs.count; i++) {
        uint64_t *stub = lp_map_insert(&by_slot, stubs.ranges[i].value);
        if (stub)
            *stub = (uintptr_t)&stubs.ranges[i];
    }
    for (Elf_Scn *section = NULL; stubs.count && (section = elf_nextscn(file->elf, section));)
        name_stubs(plt, file, section, &by_slot, functions);
    lp_ranges_sort(&plt->stubs);
    lp_map_free(&by_slot);
    free(stubs.ranges);
}

const char *lp_plt_name(const lp_plt *plt, const lp_range *stub) {
    return (const char *)plt->names.bytes + stub->value;
}

void lp_plt_free(lp_plt *plt) {
    free(plt->stubs.ranges);
    lp_buffer_free(&plt->names);
}
