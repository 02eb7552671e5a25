#include "debug_lines.h"

#include "symbols/debug_sections.h"

#include <dwarf.h>
#include <stdio.h>
#include <string.h>

#define MOST_SCOPES 64

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr(entry, name, &attribute));
    return text ? text : "";
}

/* DWARF 5 gave these things standard names. */
static Dwarf_Attribute *either(Dwarf_Die *entry, unsigned name, unsigned older_name,
                               Dwarf_Attribute *found) {
    return dwarf_attr(entry, name, found) ? found : dwarf_attr(entry, older_name, found);
}

static Dwarf_Addr first_address_passed(Dwarf_Die *call) {
    Dwarf_Die argument;
    for (int none = dwarf_child(call, &argument); !none;
         none = dwarf_siblingof(&argument, &argument)) {
        Dwarf_Attribute value;
        Dwarf_Op *steps;
        size_t count;
        if (either(&argument, DW_AT_call_value, DW_AT_GNU_call_site_value, &value) &&
            dwarf_getlocation(&value, &steps, &count) == 0 && count == 1 &&
            steps->atom == DW_OP_addr)
            return steps->number;
    }
    return 0;
}

/* As optimised code describes its calls; 0 if it does not. */
static Dwarf_Addr described_argument(Dwarf_Die *scope, Dwarf_Addr returns_to, int depth) {
    Dwarf_Die entry;
    Dwarf_Addr found = 0;
    for (int none = depth == MOST_SCOPES || dwarf_child(scope, &entry); !none && !found;
         none = dwarf_siblingof(&entry, &entry)) {
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        int tag = dwarf_tag(&entry);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            found = described_argument(&entry, returns_to, depth + 1);
        else if (dwarf_formaddr(either(&entry, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
                                &address) == 0 &&
                 address == returns_to)
            found = first_address_passed(&entry);
    }
    return found;
}

/* As code that is not optimised loads it, just before a call; 0 if it does not. */
static Dwarf_Addr loaded_argument(const lp_code_in_module *code) {
#ifdef __x86_64__
    const unsigned char *call = (const unsigned char *)code->address - 4;
    int32_t operand;
    if (*call == 0xe8 && memcmp(call - 10, "\x48\x8d\x05", 3) == 0 &&
        memcmp(call - 3, "\x48\x89\xc7", 3) == 0) { /* lea X(%rip), %rax; mov %rax, %rdi */
        memcpy(&operand, call - 7, sizeof operand);
        return (uintptr_t)(call - 3 + operand) - code->bias;
    }
    memcpy(&operand, call - 4, sizeof operand);
    if (*call == 0xe8 && call[-5] == 0xbf && !code->bias) /* mov $X, %edi */
        return (uint32_t)operand;
#else
    (void)code;
#endif
    return 0;
}

static Dwarf_Line *first_row_at(Dwarf_Die *unit, Dwarf_Addr wanted) {
    Dwarf_Lines *rows;
    size_t count;
    if (!wanted || dwarf_getsrclines(unit, &rows, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address;
        bool is_end;
        if (dwarf_lineaddr(row, &address) == 0 && address == wanted &&
            dwarf_lineendsequence(row, &is_end) == 0 && !is_end)
            return row;
    }
    return NULL;
}

/* gcc leaves the call that starts a region on the line of whatever came before it. The pragma's
 * line is that of the region's body, a function whose address is the call's first argument. */
static Dwarf_Line *row_of_call(Dwarf_Die *unit, const lp_code_in_module *code) {
    Dwarf_Addr call = code->address - code->bias;
    Dwarf_Line *row = NULL;
    if (strncmp(text_of(unit, DW_AT_producer), "GNU", 3) == 0) {
        Dwarf_Addr body = described_argument(unit, call + 1, 0);
        row = first_row_at(unit, body ? body : loaded_argument(code));
    }
    return row ? row : dwarf_getsrc_die(unit, call);
}

/* Unit by unit, since clang writes no table of their addresses. */
static void find_line(Dwarf *debug, const lp_code_in_module *code, lp_code_place *place) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(debug, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Line *row = dwarf_haspc(&unit, place->offset) > 0 ? row_of_call(&unit, code) : NULL;
        const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
        int line;
        if (!file || dwarf_lineno(row, &line) != 0 || line <= 0)
            continue;
        const char *folder = text_of(&unit, DW_AT_comp_dir);
        bool needs_folder = *file != '/' && *folder == '/';
        (void)snprintf(place->file, sizeof place->file, "%s%s%s", needs_folder ? folder : "",
                       needs_folder ? "/" : "", file);
        place->line = (uint32_t)line;
        return;
    }
}

/* Regions come a module at a time, so the last one stays open. */
const char *lp_find_debug_line(const lp_code_in_module *code, lp_code_place *place) {
    static char path[PATH_MAX];
    static lp_elf_file file;
    static lp_debug_sections sections;
    if (strcmp(place->file, path) != 0) {
        lp_debug_sections_close(&sections);
        lp_elf_close(&file);
        memcpy(path, place->file, sizeof path);
        if (lp_elf_open(&file, path) == 0)
            lp_debug_sections_open(&sections, &file);
        lp_elf_finish_reading(&file);
    }
    if (sections.dwarf)
        find_line(sections.dwarf, code, place);
    return sections.problem;
}
