#include "symbols/resolver.h"

#include "base/cut_text.h"
#include "base/map.h"
#include "os/stacks.h"
#include "store/budget.h"
#include "store/calls.h"
#include "symbols/debug_info.h"
#include "symbols/module_files.h"
#include "symbols/pdb_file.h"
#include "symbols/plt.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Sections are unpacked, and libdw's tables of lines are far larger than their encoding. */
#define MEMORY_PER_FILE_BYTE 16

struct lp_binary {
    lp_module_files files;
    lp_symbol_table table;
    lp_debug_sections sections;
    lp_debug_info *debug_info; /* or null */
    lp_pdb *pdb;               /* likewise */
    char *name_from_table;
    char module_name[256];
    lp_os_module own;
    lp_os_unwind_table *unwind_table; /* read at the first need; may be null */
    bool has_read_unwind_table;
    lp_plt plt; /* likewise */
    bool has_read_plt;
    lp_offset_name offset_name;
    char problem[1024];
};

struct lp_resolver {
    lp_map binaries; /* by a hash of the module */
    lp_buffer roots; /* strings */
};

lp_resolver *lp_resolver_create(void) {
    return calloc(1, sizeof(lp_resolver));
}

void lp_resolver_destroy(lp_resolver *resolver) {
    if (!resolver)
        return;
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&resolver->binaries, &position));) {
        lp_binary *binary = (lp_binary *)(uintptr_t)entry->value;
        lp_debug_info_close(binary->debug_info);
        lp_pdb_close(binary->pdb);
        lp_debug_sections_close(&binary->sections);
        lp_symbol_table_free(&binary->table);
        lp_plt_free(&binary->plt);
        lp_elf_close(&binary->files.own);
        lp_elf_close(&binary->files.debug);
        free(binary->name_from_table);
        lp_free(binary->unwind_table);
        free(binary);
    }
    lp_map_free(&resolver->binaries);
    lp_buffer_free(&resolver->roots);
    free(resolver);
}

void lp_resolver_add_root(lp_resolver *resolver, const char *root) {
    for (lp_input known = lp_input_of(resolver->roots.bytes, resolver->roots.size); known.left;)
        if (strcmp(lp_get_c_string(&known), root) == 0)
            return;
    lp_put_c_string(&resolver->roots, root);
}

static void describe_problem(lp_binary *binary, const lapse_definition *module) {
    int error = binary->files.error;
    (void)snprintf(binary->problem, sizeof binary->problem,
                   "%.600s %s%s, so its code shows as offsets; " LP_DEBUG_PATH_VARIABLE
                   " can name a folder with the build that ran%s%.128s%s",
                   module->file[0] ? module->file : module->name,
                   error == ESTALE    ? "has changed since it ran"
                   : error == ENOEXEC ? "is not an ELF file"
                                      : "cannot be read: ",
                   error == ESTALE || error == ENOEXEC ? "" : strerror(error),
                   module->detail[0] ? " (build id " : "", module->detail,
                   module->detail[0] ? ")" : "");
}

static void read_binary(const lp_resolver *resolver, lp_binary *binary,
                        const lapse_definition *module) {
    const char *folders = getenv(LP_DEBUG_PATH_VARIABLE);
    if (strcmp(module->file, LP_KERNEL_MODULE) == 0)
        return;
    binary->files = lp_find_module_files(module, folders ? folders : "",
                                         lp_input_of(resolver->roots.bytes, resolver->roots.size));
    lp_elf_file *own = &binary->files.own, *debug = &binary->files.debug;
    if (!lp_binary_is_found(binary)) {
        describe_problem(binary, module);
        return;
    }
    (void)snprintf(binary->module_name, sizeof binary->module_name, "%s", module->name);
    (void)snprintf(binary->own.path, sizeof binary->own.path, "%s", own->elf ? own->path : "");
    (void)snprintf(binary->own.build_id, sizeof binary->own.build_id, "%s", module->detail);
    binary->own.modified_ns = module->number;
    lp_budget_allow_more(MEMORY_PER_FILE_BYTE * (own->size + debug->size));
    if (!lp_symbol_table_read(&binary->table, debug, SHT_SYMTAB) &&
        !lp_symbol_table_read(&binary->table, own, SHT_SYMTAB))
        lp_symbol_table_read(&binary->table, own, SHT_DYNSYM);
    lp_debug_sections_open(&binary->sections, debug->elf ? debug : own);
    binary->debug_info = lp_debug_info_open(&binary->sections);
    if (binary->sections.problem)
        (void)snprintf(binary->problem, sizeof binary->problem,
                       "the debug information of %.600s %s, so its lines are missing", module->file,
                       binary->sections.problem);
    if (own->elf)
        binary->pdb =
            lp_pdb_open(own, folders ? folders : "", binary->problem, sizeof binary->problem);
    lp_elf_finish_reading(own);
    lp_elf_finish_reading(debug);
}

lp_binary *lp_resolver_open(lp_resolver *resolver, const lapse_definition *module) {
    uint64_t hash =
        lp_hash_string(lp_hash_string((uint64_t)module->number, module->detail), module->file);
    const uint64_t *known = lp_map_find(&resolver->binaries, hash);
    if (known)
        return (lp_binary *)(uintptr_t)*known;
    lp_binary *binary = calloc(1, sizeof *binary);
    uint64_t *place = binary ? lp_map_insert(&resolver->binaries, hash) : NULL;
    if (!place) {
        free(binary);
        return NULL;
    }
    *place = (uintptr_t)binary;
    read_binary(resolver, binary, module);
    return binary;
}

bool lp_binary_is_found(const lp_binary *binary) {
    return binary->files.own.elf || binary->files.debug.elf;
}

const char *lp_binary_problem(const lp_binary *binary) {
    return binary->problem[0] ? binary->problem : NULL;
}

static bool find_unwound_function(lp_binary *binary, uint64_t address, uint64_t *start,
                                  uint64_t *size) {
    if (!binary->has_read_unwind_table)
        binary->unwind_table = lp_os_read_unwind_table(&binary->own, "");
    binary->has_read_unwind_table = true;
    return binary->unwind_table && lp_os_function_at(binary->unwind_table, address, start, size);
}

/* False if it is gone, or has been replaced. */
static bool open_again(const lp_binary *binary, lp_elf_file *file) {
    const lp_elf_file *known = &binary->files.own;
    if (!known->elf || lp_elf_open(file, known->path) != 0)
        return false;
    if (file->size == known->size && file->modified_ns == known->modified_ns)
        return true;
    lp_elf_close(file);
    return false;
}

static const lp_range *find_stub(lp_binary *binary, uint64_t address) {
    lp_elf_file file;
    if (!binary->has_read_plt && open_again(binary, &file)) {
        lp_plt_read(&binary->plt, &file, &binary->table);
        lp_elf_close(&file);
    }
    binary->has_read_plt = true;
    return lp_ranges_find(&binary->plt.stubs, address);
}

void lp_binary_find(lp_binary *binary, uint64_t address, lp_symbol_list *list) {
    list->count = 0;
    if (binary->pdb)
        lp_pdb_find(binary->pdb, address, list);
    address += (binary->files.debug.elf ? binary->files.debug : binary->files.own).origin;
    if (binary->debug_info && (list->count == 0 || !list->symbols[0].function))
        lp_debug_info_find(binary->debug_info, address, list);
    if (list->count == 0)
        list->symbols[list->count++] = (lp_symbol_record){0};
    for (uint32_t i = 0; i + 1 < list->count; i++)
        if (!list->symbols[i].function)
            list->symbols[i].function = "(inlined)";
    lp_symbol_record *outermost = &list->symbols[list->count - 1];
    if (outermost->function)
        return;
    free(binary->name_from_table);
    outermost->function = binary->name_from_table =
        lp_symbol_table_find(&binary->table, address, &outermost->function_file);
    if (outermost->function)
        return;
    const lp_range *stub = find_stub(binary, address);
    if (stub) {
        outermost->function = lp_plt_name(&binary->plt, stub);
        return;
    }
    uint64_t start, size;
    list->count = find_unwound_function(binary, address, &start, &size);
    if (!list->count)
        return;
    binary->offset_name = lp_name_by_offset(binary->module_name, start);
    list->symbols[0] = (lp_symbol_record){.function = binary->offset_name.text};
}

bool lp_binary_extent(lp_binary *binary, uint64_t address, uint64_t *start, uint64_t *size) {
    const lp_range *named = lp_ranges_find(&binary->table.functions, address);
    named = named ? named : find_stub(binary, address);
    if (!named)
        return find_unwound_function(binary, address, start, size);
    *start = named->start;
    *size = named->end - named->start;
    return true;
}

unsigned lp_binary_read_code(const lp_binary *binary, uint64_t address, uint64_t size,
                             lp_buffer *code) {
    lp_elf_file file;
    if (!open_again(binary, &file))
        return 0;
    unsigned machine = lp_elf_read_code(&file, address, size, code);
    lp_elf_close(&file);
    return machine;
}
