/* A module's symbols are read at the first call into it. The loader tells nobody of a dlclose, but
 * the library's own finaliser runs the exit handlers that were registered under its __dso_handle,
 * as for C++ destructors. One such handler drops the library's functions from the site cache. */
#include "modules.h"

#include "elf_symbols.h"
#include "quiet.h"
#include "site_cache.h"

#include <inttypes.h>
#include <lapse/model.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* From the C++ ABI: libc exports it, but no C header declares it. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *dso_handle);

enum {
    MAX_HANDLE_CANDIDATES = 16
};

/* What the loader says of the module that holds `address`. */
typedef struct loaded_module {
    uintptr_t address;
    lp_address_range range;
    uintptr_t bias;
    const char *name; /* empty for the executable */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    unsigned long long unloads; /* of any library, so far */
} loaded_module;

/* Never freed: the next module at the same place takes it over. */
typedef struct module {
    struct module *next;
    lp_address_range range;
    unsigned long long unloads;
    bool is_watched;
    lp_elf_symbols symbols;
    char path[PATH_MAX];
} module;

static module *modules;

/* Guards `modules` and writes to the site cache. It holds the process id, so that the child of a
 * fork can tell that the holder did not come along. */
static pid_t lock_holder;

static void lock(void) {
    const pid_t self = getpid();
    pid_t holder;
    /* Pairs with the store in unlock. */
    while ((holder = __atomic_exchange_n(&lock_holder, self, __ATOMIC_ACQUIRE)) == self)
        nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
    if (holder)
        modules = NULL; /* one may be half read */
}

static void unlock(void) {
    /* Pairs with the exchange in lock. */
    __atomic_store_n(&lock_holder, 0, __ATOMIC_RELEASE);
}

static int take_if_it_holds(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    loaded_module *loaded = context;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        /* Loadable segments are in order of address. */
        if (!end)
            start = info->dlpi_addr + segment->p_vaddr;
        end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    if (loaded->address < start || loaded->address >= end)
        return 0;
    loaded->range = (lp_address_range){start, end - start};
    loaded->bias = info->dlpi_addr;
    loaded->name = info->dlpi_name;
    loaded->segments = info->dlpi_phdr;
    loaded->segment_count = info->dlpi_phnum;
    loaded->unloads = info->dlpi_subs;
    return 1;
}

/* The kernel's name for the file is preferred: it survives chdir, and a file that was replaced
 * since it was loaded fails to open under it, so it is not misread. */
static void read_module(module *known, const loaded_module *loaded) {
    known->range = loaded->range;
    known->unloads = loaded->unloads;
    snprintf(known->path, sizeof known->path, "%s", loaded->name);
    lp_find_mapping(loaded->range.start, known->path, sizeof known->path);
    lp_elf_symbols_close(&known->symbols);
    known->symbols = lp_elf_symbols_open(known->path);
    if (!known->symbols.has_file && !loaded->name[0])
        known->symbols = lp_elf_symbols_open("/proc/self/exe");
}

static module *find_module(const loaded_module *loaded) {
    module *known = modules;
    while (known && known->range.start != loaded->range.start)
        known = known->next;
    if (known && known->unloads == loaded->unloads)
        return known;
    if (!known) {
        known = lp_map_zeroed(sizeof *known);
        if (!known)
            return NULL;
        known->next = modules;
        modules = known;
    }
    read_module(known, loaded);
    return known;
}

static void forget_module(void *context) {
    module *known = context;
    lp_quiet quiet;
    lp_quiet_begin(&quiet);
    lock();
    lp_site_cache_forget(known->range);
    known->is_watched = false;
    unlock();
    lp_quiet_end(&quiet);
}

/* A library's __dso_handle points to itself, which finds it even if the library is stripped. The
 * few other words that do so, such as the heads of empty lists, do no harm. */
LP_READS_FOREIGN_MEMORY static void watch_for_unload(module *known, const loaded_module *loaded) {
    int candidates = 0;
    for (size_t i = 0; i < loaded->segment_count; i++) {
        const ElfW(Phdr) *segment = &loaded->segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uintptr_t start = loaded->bias + segment->p_vaddr;
        void **end = (void **)((start + segment->p_filesz) & -sizeof(void *));
        for (void **word = (void **)(start & -sizeof(void *)); word < end; word++)
            if (*word == word && candidates++ < MAX_HANDLE_CANDIDATES)
                __cxa_atexit(forget_module, known, word);
    }
}

/* Sites with equal texts are one. So for a twin the module is followed by what tells it from the
 * others and stays the same in the next build, as in "app(parse.c)" or "app(util.c#2)". */
static const char *file_of(const module *known, const lp_elf_function *function) {
    static char file[PATH_MAX + NAME_MAX + 16]; /* under the lock */
    char number[16] = "";
    if (!function || !function->has_twin || !(function->source[0] || function->twins_before))
        return known->path;
    if (function->twins_before)
        snprintf(number, sizeof number, "#%" PRIu32, function->twins_before + 1);
    snprintf(file, sizeof file, "%s(%.*s%s)", known->path, NAME_MAX - 4, function->source, number);
    return file;
}

static lapse_site *define_site(const module *known, uintptr_t offset) {
    char unnamed[NAME_MAX + 32];
    const lp_elf_function *function = lp_elf_symbols_find(&known->symbols, offset);
    const char *name = function ? function->name : unnamed;
    if (!function) {
        const char *slash = strrchr(known->path, '/');
        snprintf(unnamed, sizeof unnamed, "%.*s+0x%" PRIxPTR, NAME_MAX,
                 slash ? slash + 1 : known->path, offset);
    }
    return lapse_site_define(&(lapse_site){.name = name,
                                           .function = name,
                                           .file = file_of(known, function),
                                           .flags = LAPSE_SITE_IS_AUTOMATIC});
}

lapse_id lp_name_function(uintptr_t function) {
    lp_quiet quiet;
    lp_quiet_begin(&quiet);
    /* The loader's lock and that of the exit handlers are never taken while holding ours. */
    loaded_module loaded = {.address = function, .name = "?"};
    dl_iterate_phdr(take_if_it_holds, &loaded);

    lock();
    module *known = find_module(&loaded);
    lapse_id site = 0;
    bool needs_watching = false;
    if (known) {
        site = define_site(known, function - loaded.bias)->id;
        lp_site_cache_add(function, site);
        needs_watching = !known->is_watched && loaded.name[0];
        known->is_watched = true;
    }
    unlock();

    if (needs_watching)
        watch_for_unload(known, &loaded);
    lp_quiet_end(&quiet);
    return site;
}
