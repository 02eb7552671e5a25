#include "symbols/debug_info.h"

#include "base/map.h"
#include "store/demangle.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>

/* Bounds the descent through a file that lies. */
#define MOST_NESTING 512

typedef struct unit {
    Dwarf_Die lines, entries; /* they differ if the entries are split off into a .dwo file */
    bool is_indexed;
    lp_ranges functions; /* to the place in `all_functions` */
} unit;

struct lp_debug_info {
    uint64_t code_from;
    unit *units;
    size_t unit_count, units_capacity;
    lp_ranges unit_ranges;
    Dwarf_Die *all_functions;
    size_t function_count, functions_capacity;
    lp_map strings; /* from the address of an entry or of a relative path to a string from malloc */
};

/* False if it has none. */
static bool add_ranges_of(const lp_debug_info *info, lp_ranges *ranges, Dwarf_Die *entry,
                          uint64_t value) {
    size_t count = ranges->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start >= info->code_from)
            lp_ranges_add(ranges, start, end, value);
    return ranges->count > count;
}

lp_debug_info *lp_debug_info_open(const lp_debug_sections *sections) {
    Dwarf *dwarf = sections->dwarf;
    lp_debug_info *info = dwarf ? calloc(1, sizeof *info) : NULL;
    if (!info)
        return NULL;
    info->code_from = sections->code_from;
    Dwarf_Die head;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &head, NULL) == 0 &&
                              LP_RESERVE(info->units, info->units_capacity, info->unit_count + 1);)
        if (head.addr && add_ranges_of(info, &info->unit_ranges, &head, info->unit_count))
            info->units[info->unit_count++] = (unit){.lines = head, .entries = head};
    lp_ranges_sort(&info->unit_ranges);
    return info;
}

void lp_debug_info_close(lp_debug_info *info) {
    if (!info)
        return;
    for (size_t i = 0; i < info->unit_count; i++)
        free(info->units[i].functions.ranges);
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&info->strings, &position));)
        free((void *)(uintptr_t)entry->value);
    lp_map_free(&info->strings);
    free(info->units);
    free(info->unit_ranges.ranges);
    free(info->all_functions);
    free(info);
}

/* Functions may lie anywhere: gcc puts a lambda's inside its type, inside the function around it.
 */
static void index_functions(lp_debug_info *info, unit *in, Dwarf_Die *parent, unsigned nesting) {
    Dwarf_Die entry;
    for (int status = nesting < MOST_NESTING ? dwarf_child(parent, &entry) : 1; status == 0;
         status = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram &&
            LP_RESERVE(info->all_functions, info->functions_capacity, info->function_count + 1) &&
            add_ranges_of(info, &in->functions, &entry, info->function_count))
            info->all_functions[info->function_count++] = entry;
        if (tag != DW_TAG_inlined_subroutine)
            index_functions(info, in, &entry, nesting + 1);
    }
}

static void index_unit(lp_debug_info *info, unit *in) {
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(in->lines.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr)
        in->entries = split;
    index_functions(info, in, &in->entries, 0);
    lp_ranges_sort(&in->functions);
    in->is_indexed = true;
}

static const char *kept_string(const lp_debug_info *info, const void *key) {
    const uint64_t *kept = lp_map_find(&info->strings, (uintptr_t)key);
    return kept ? (const char *)(uintptr_t)*kept : NULL;
}

/* Takes over the string, which may be null. Returns it, or null. */
static const char *keep_string(lp_debug_info *info, const void *key, char *string) {
    uint64_t *kept = string ? lp_map_insert(&info->strings, (uintptr_t)key) : NULL;
    if (!kept) {
        free(string);
        return NULL;
    }
    *kept = (uintptr_t)string;
    return string;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static int32_t number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0
               ? (int32_t)number
               : 0;
}

/* A relative path is from where the unit was compiled. If that is relative too, libdw may have put
 * it in front already, and it would not help to find the file. */
static const char *full_path(lp_debug_info *info, Dwarf_Die *head, const char *path) {
    const char *folder = path && path[0] != '/' ? text_of(head, DW_AT_comp_dir) : NULL;
    if (!folder || folder[0] != '/')
        return path;
    const char *known = kept_string(info, path);
    char *joined;
    if (known || asprintf(&joined, "%s/%s", folder, path + (strncmp(path, "./", 2) ? 0 : 2)) < 0)
        return known;
    return keep_string(info, path, joined);
}

/* libdw's dwarf_decl_file refuses the number 0, which since DWARF 5 is the unit's main file. */
static const char *file_of(lp_debug_info *info, Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die head;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &head, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&head, &files, NULL) != 0)
        return NULL;
    return full_path(info, &head, dwarf_filesrc(files, number, NULL, NULL));
}

/* The entry that stands where the source declares the function. */
static Dwarf_Die declaration_of(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    Dwarf_Die next;
    for (int hops = 0; hops < 8 &&
                       (dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) ||
                        dwarf_attr(&entry, DW_AT_specification, &attribute)) &&
                       dwarf_formref_die(&attribute, &next);
         hops++)
        entry = next;
    return entry;
}

static void put_scope(lp_buffer *name, Dwarf_Die *scope) {
    int tag = dwarf_tag(scope);
    const char *own = dwarf_diename(scope);
    if (!own && tag == DW_TAG_lexical_block)
        return;
    if (!own)
        own = tag == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
    lp_put_bytes(name, own, strlen(own));
    lp_put_bytes(name, "::", 2);
}

/* Entries know no parent, but they lie in order, each before its children. */
static char *qualified_name(Dwarf_Die *declaration, const char *own) {
    lp_buffer name = {0};
    Dwarf_Die scope, next;
    bool has_scopes = dwarf_diecu(declaration, &scope, NULL, NULL) != NULL;
    int language = has_scopes ? dwarf_srclang(&scope) : 0;
    has_scopes &= language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11;
    for (unsigned nesting = 0;
         has_scopes && nesting < MOST_NESTING && dwarf_child(&scope, &scope) == 0; nesting++) {
        while (dwarf_siblingof(&scope, &next) == 0 &&
               dwarf_dieoffset(&next) <= dwarf_dieoffset(declaration))
            scope = next;
        if (dwarf_dieoffset(&scope) >= dwarf_dieoffset(declaration))
            break;
        put_scope(&name, &scope);
    }
    lp_put_bytes(&name, own, strlen(own) + 1);
    if (name.failed)
        lp_buffer_free(&name);
    return (char *)name.bytes;
}

/* gcc gives no mangled name to functions that other units cannot call. The symbol table has one
 * only where they were not inlined, and a function should have one name throughout. */
static const char *name_of(lp_debug_info *info, Dwarf_Die *function) {
    Dwarf_Die declaration = declaration_of(*function);
    const char *known = kept_string(info, declaration.addr);
    if (known)
        return known;
    const char *mangled = text_of(function, DW_AT_linkage_name);
    mangled = mangled ? mangled : text_of(function, DW_AT_MIPS_linkage_name);
    const char *own = text_of(function, DW_AT_name);
    char *name = mangled ? lp_demangle_symbol(mangled) : NULL;
    if (!name && own)
        name = qualified_name(&declaration, own);
    return keep_string(info, declaration.addr, name);
}

/* Moves to the function that is inlined into this one at the address, if there is one. */
static bool enter_inlined(Dwarf_Die *scope, uint64_t address, unsigned nesting) {
    Dwarf_Die entry;
    for (int status = nesting < MOST_NESTING ? dwarf_child(scope, &entry) : 1; status == 0;
         status = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        Dwarf_Die inner = entry;
        /* A block may leave its ranges to what is inside it. */
        if (tag == DW_TAG_inlined_subroutine
                ? dwarf_haspc(&entry, address) > 0
                : tag == DW_TAG_lexical_block && enter_inlined(&inner, address, nesting + 1)) {
            *scope = inner;
            return true;
        }
    }
    return false;
}

static void describe_function(lp_debug_info *info, Dwarf_Die *function, lp_symbol_record *symbol) {
    symbol->function = name_of(info, function);
    symbol->function_file = file_of(info, function, DW_AT_decl_file);
    symbol->function_line = number_of(function, DW_AT_decl_line);
}

void lp_debug_info_find(lp_debug_info *info, uint64_t address, lp_symbol_list *list) {
    list->count = 0;
    const lp_range *range = lp_ranges_find(&info->unit_ranges, address);
    if (!range)
        return;
    unit *in = &info->units[range->value];
    if (!in->is_indexed)
        index_unit(info, in);

    /* From the outermost function, filling the list from its end. */
    lp_symbol_record *const end = list->symbols + LAPSE_MAX_INLINE_DEPTH, *symbol = end - 1;
    *symbol = (lp_symbol_record){0};
    range = lp_ranges_find(&in->functions, address);
    bool is_cut = false;
    if (range) {
        Dwarf_Die function = info->all_functions[range->value];
        describe_function(info, &function, symbol);
        while (!is_cut && enter_inlined(&function, address, 0)) {
            symbol->file = file_of(info, &function, DW_AT_call_file);
            symbol->line = number_of(&function, DW_AT_call_line);
            is_cut = symbol == list->symbols;
            if (!is_cut)
                describe_function(info, &function, --symbol);
        }
    }
    if (!is_cut) {
        Dwarf_Line *line = dwarf_getsrc_die(&in->lines, address);
        symbol->file = full_path(info, &in->lines, dwarf_linesrc(line, NULL, NULL));
        symbol->line = 0;
        dwarf_lineno(line, &symbol->line);
    }
    list->count = (uint32_t)(end - symbol);
    memmove(list->symbols, symbol, list->count * sizeof *symbol);
}
