#include "lines.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
#define DWARF_CALLS(X) \
    X(attr) X(begin) X(child) X(end) X(formaddr) X(formstring) X(get_units) X(getlocation) \
    X(getsrc_die) X(getsrclines) X(haspc) X(lineaddr) X(lineendsequence) X(lineno) X(linesrc) \
    X(onesrcline) X(siblingof) X(tag)
/* clang-format on */

#define MOST_SCOPES 64

static struct {
#define DECLARE(name) __typeof__(dwarf_##name) *(name);
    DWARF_CALLS(DECLARE)
#undef DECLARE
} dwarf;

typedef struct module {
    uintptr_t address, bias;
    const char *path;
} module;

static bool has_libdw;
static uintptr_t runtime_bias;
/* Regions come a module at a time, so the last one stays open. */
static char open_path[PATH_MAX];
static int open_file = -1;
static Dwarf *open_dwarf;

static int match_module(struct dl_phdr_info *candidate, size_t size, void *wanted) {
    module *found = wanted;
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
    module runtime = {.address = in_runtime};
    /* A runtime that is linked into the program cannot be told from it. */
    runtime_bias = dl_iterate_phdr(match_module, &runtime) && *runtime.path ? runtime.bias : 1;
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    has_libdw = library != NULL;
#define LOOK_UP(name) \
    has_libdw = has_libdw && (*(void **)&dwarf.name = dlsym(library, "dwarf_" #name)) != NULL;
    DWARF_CALLS(LOOK_UP)
#undef LOOK_UP
}

const void *lp_caller_of_runtime(void) {
    void *frames[16];
    bool was_in_runtime = false;
    for (int i = 0, count = backtrace(frames, sizeof frames / sizeof *frames); i < count; i++) {
        module found = {.address = (uintptr_t)frames[i] - 1};
        bool is_in_runtime = dl_iterate_phdr(match_module, &found) && found.bias == runtime_bias;
        if (was_in_runtime && !is_in_runtime)
            return frames[i];
        was_in_runtime = is_in_runtime;
    }
    return NULL;
}

static Dwarf *dwarf_of(const char *path) {
    if (!has_libdw || strcmp(path, open_path) == 0)
        return open_dwarf;
    if (open_dwarf)
        dwarf.end(open_dwarf);
    if (open_file >= 0)
        close(open_file);
    (void)snprintf(open_path, sizeof open_path, "%s", path);
    open_file = open(path, O_RDONLY | O_CLOEXEC);
    open_dwarf = open_file < 0 ? NULL : dwarf.begin(open_file, DWARF_C_READ);
    return open_dwarf;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    const char *text = dwarf.formstring(dwarf.attr(entry, name, &attribute));
    return text ? text : "";
}

/* DWARF 5 gave these things standard names. */
static Dwarf_Attribute *either(Dwarf_Die *entry, unsigned name, unsigned older_name,
                               Dwarf_Attribute *found) {
    return dwarf.attr(entry, name, found) ? found : dwarf.attr(entry, older_name, found);
}

static Dwarf_Addr first_address_passed(Dwarf_Die *call) {
    Dwarf_Die argument;
    for (int none = dwarf.child(call, &argument); !none;
         none = dwarf.siblingof(&argument, &argument)) {
        Dwarf_Attribute value;
        Dwarf_Op *steps;
        size_t count;
        if (either(&argument, DW_AT_call_value, DW_AT_GNU_call_site_value, &value) &&
            dwarf.getlocation(&value, &steps, &count) == 0 && count == 1 &&
            steps->atom == DW_OP_addr)
            return steps->number;
    }
    return 0;
}

/* As optimised code describes its calls; 0 if it does not. */
static Dwarf_Addr described_argument(Dwarf_Die *scope, Dwarf_Addr returns_to, int depth) {
    Dwarf_Die entry;
    Dwarf_Addr found = 0;
    for (int none = depth == MOST_SCOPES || dwarf.child(scope, &entry); !none && !found;
         none = dwarf.siblingof(&entry, &entry)) {
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        int tag = dwarf.tag(&entry);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            found = described_argument(&entry, returns_to, depth + 1);
        else if (dwarf.formaddr(either(&entry, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
                                &address) == 0 &&
                 address == returns_to)
            found = first_address_passed(&entry);
    }
    return found;
}

/* As code that is not optimised loads it, just before a call; 0 if it does not. */
static Dwarf_Addr loaded_argument(const module *code) {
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
    if (!wanted || dwarf.getsrclines(unit, &rows, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf.onesrcline(rows, i);
        Dwarf_Addr address;
        bool is_end;
        if (dwarf.lineaddr(row, &address) == 0 && address == wanted &&
            dwarf.lineendsequence(row, &is_end) == 0 && !is_end)
            return row;
    }
    return NULL;
}

/* gcc leaves the call that starts a region on the line of whatever came before it. The pragma's
 * line is that of the region's body, a function whose address is the call's first argument. */
static Dwarf_Line *row_of_call(Dwarf_Die *unit, const module *code) {
    Dwarf_Addr call = code->address - code->bias;
    Dwarf_Line *row = NULL;
    if (strncmp(text_of(unit, DW_AT_producer), "GNU", 3) == 0) {
        Dwarf_Addr body = described_argument(unit, call + 1, 0);
        row = first_row_at(unit, body ? body : loaded_argument(code));
    }
    return row ? row : dwarf.getsrc_die(unit, call);
}

/* Unit by unit, since clang writes no table of their addresses. */
static void find_line(Dwarf *debug, const module *code, lp_code_place *place) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf.get_units(debug, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Line *row = dwarf.haspc(&unit, place->offset) > 0 ? row_of_call(&unit, code) : NULL;
        const char *file = row ? dwarf.linesrc(row, NULL, NULL) : NULL;
        int line;
        if (!file || dwarf.lineno(row, &line) != 0 || line <= 0)
            continue;
        const char *folder = text_of(&unit, DW_AT_comp_dir);
        bool needs_folder = *file != '/' && *folder == '/';
        (void)snprintf(place->file, sizeof place->file, "%s%s%s", needs_folder ? folder : "",
                       needs_folder ? "/" : "", file);
        place->line = (uint32_t)line;
        return;
    }
}

bool lp_find_code_place(uintptr_t address, lp_code_place *place) {
    module found = {.address = address - 1};
    if (!address || !dl_iterate_phdr(match_module, &found) || found.bias == runtime_bias)
        return false;
    *place = (lp_code_place){.offset = found.address - found.bias};
    if (*found.path || readlink("/proc/self/exe", place->file, sizeof place->file - 1) < 0)
        (void)snprintf(place->file, sizeof place->file, "%s", found.path);
    Dwarf *debug = dwarf_of(place->file);
    if (debug)
        find_line(debug, &found, place);
    return true;
}
