#include "lines.h"

#include "debug_lines.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static lp_line_finder *find_line;
static uintptr_t runtime_bias;

static int match_module(struct dl_phdr_info *candidate, size_t size, void *wanted) {
    lp_code_in_module *found = wanted;
    (void)size;
    for (unsigned i = 0; i < candidate->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &candidate->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            found->address - (candidate->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            found->bias = candidate->dlpi_addr;
            found->path = candidate->dlpi_name;
            return 1;
        }
    }
    return 0;
}

void lp_lines_start(uintptr_t in_runtime) {
    lp_code_in_module runtime = {.address = in_runtime};
    /* A runtime that is linked into the program cannot be told from it. */
    runtime_bias = dl_iterate_phdr(match_module, &runtime) && *runtime.path ? runtime.bias : 1;
    lp_code_in_module tool = {.address = (uintptr_t)match_module, .path = ""};
    dl_iterate_phdr(match_module, &tool);
    const char *slash = strrchr(tool.path, '/');
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*sliblapse-lines.so",
                   slash ? (int)(slash + 1 - tool.path) : 0, tool.path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library)
        *(void **)&find_line = dlsym(library, "lp_find_debug_line");
}

const void *lp_caller_of_runtime(void) {
    void *frames[16];
    bool was_in_runtime = false;
    for (int i = 0, count = backtrace(frames, sizeof frames / sizeof *frames); i < count; i++) {
        lp_code_in_module found = {.address = (uintptr_t)frames[i] - 1};
        bool is_in_runtime = dl_iterate_phdr(match_module, &found) && found.bias == runtime_bias;
        if (was_in_runtime && !is_in_runtime)
            return frames[i];
        was_in_runtime = is_in_runtime;
    }
    return NULL;
}

bool lp_find_code_place(uintptr_t address, lp_code_place *place) {
    lp_code_in_module found = {.address = address - 1};
    if (!address || !dl_iterate_phdr(match_module, &found) || found.bias == runtime_bias)
        return false;
    *place = (lp_code_place){.offset = found.address - found.bias};
    if (*found.path || readlink("/proc/self/exe", place->file, sizeof place->file - 1) < 0)
        (void)snprintf(place->file, sizeof place->file, "%s", found.path);
    place->problem =
        find_line ? find_line(&found, place) : "cannot be read without liblapse-lines.so and libdw";
    return true;
}
