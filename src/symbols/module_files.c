#include "symbols/module_files.h"

#include "base/cut_text.h"
#include "symbols/pe_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

typedef struct search {
    const lapse_definition *module;
    const char *root; /* of all paths that are tried */
    lp_module_files found;
    const char *link; /* the name that the module gives for its debug file, or null */
    uint32_t link_checksum;
} search;

static bool is_same_build(const lapse_definition *module, const lp_elf_file *file) {
    return lp_elf_has_build_id(file, module->detail) &&
           (module->detail[0] || module->number == file->modified_ns);
}

static void take_own_file(search *self, const lp_elf_file *file) {
    self->found.own = *file;
    self->found.error = 0;
    self->link = dwelf_elf_gnu_debuglink(file->elf, &self->link_checksum);
}

LAPSE_PRINTF(2, 3) static void try_path(search *self, const char *format, ...) {
    if (self->found.debug.elf || lp_elf_has_debug_info(&self->found.own))
        return;
    char path[LP_PATH_SIZE];
    va_list arguments;
    size_t size = LP_MIN(strlen(self->root), sizeof path - 1);
    memcpy(path, self->root, size);
    va_start(arguments, format);
    size += (size_t)vsnprintf(path + size, sizeof path - size, format, arguments);
    va_end(arguments);
    lp_elf_file file;
    if (size >= sizeof path || lp_elf_open(&file, path) != 0)
        return;
    bool matches = is_same_build(self->module, &file) ||
                   ((!self->module->detail[0] || file.origin) && self->link &&
                    lp_elf_has_checksum(&file, self->link_checksum));
    const lp_elf_file *own = &self->found.own;
    if (matches && (lp_elf_has_debug_info(&file) || (own->elf && !lp_elf_section(own, SHT_SYMTAB) &&
                                                     lp_elf_section(&file, SHT_SYMTAB))))
        self->found.debug = file;
    else if (matches && !own->elf)
        take_own_file(self, &file);
    else
        lp_elf_close(&file);
}

static void try_folder(search *self, const char *folder, int size) {
    const lapse_definition *module = self->module;
    if (strlen(module->detail) > 2)
        try_path(self, "%.*s/.build-id/%.2s/%s.debug", size, folder, module->detail,
                 module->detail + 2);
    try_path(self, "%.*s/%s", size, folder, module->name);
    try_path(self, "%.*s/%s.debug", size, folder, module->name);
    try_path(self, "%.*s/%s", size, folder, module->file);
    if (self->link)
        try_path(self, "%.*s/%s", size, folder, self->link);
}

/* The places are those of gdb. */
static void try_link(search *self) {
    const char *path = self->module->file, *slash = strrchr(path, '/');
    int size = slash ? (int)(slash + 1 - path) : 0;
    try_path(self, "%.*s%s", size, path, self->link);
    try_path(self, "%.*s.debug/%s", size, path, self->link);
    try_path(self, SYSTEM_FOLDER "%.*s%s", size, path, self->link);
}

static void try_usual_places(search *self) {
    try_folder(self, SYSTEM_FOLDER, sizeof SYSTEM_FOLDER - 1);
    if (self->link)
        try_link(self);
    try_path(self, "%s.debug", self->module->file);
}

lp_module_files lp_find_module_files(const lapse_definition *recorded, const char *folders,
                                     lp_input roots) {
    char local_path[LP_PATH_SIZE];
    lapse_definition here = *recorded;
    const lapse_definition *module = &here;
    here.file = lp_pe_local_path(recorded->file, local_path);
    search self = {.module = module, .root = ""};
    lp_elf_file file;
    self.found.error = lp_elf_open(&file, module->file);
    if (!self.found.error && is_same_build(module, &file)) {
        take_own_file(&self, &file);
    } else if (!self.found.error) {
        self.found.error = ESTALE;
        lp_elf_close(&file);
    }
    for (lp_input rest = roots; rest.left && !self.found.own.elf;) {
        self.root = lp_get_c_string(&rest);
        try_path(&self, "%s", module->file);
    }
    self.root = "";
    for (size_t size; *folders; folders += size + (folders[size] == ':')) {
        size = strcspn(folders, ":");
        if (size)
            try_folder(&self, folders, (int)size);
    }
    try_usual_places(&self);
    while (roots.left) {
        self.root = lp_get_c_string(&roots);
        try_usual_places(&self);
    }
    return self.found;
}
