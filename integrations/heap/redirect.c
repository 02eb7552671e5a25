#include "redirect.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct dl_phdr_info loaded_module;

typedef struct redirecting {
    uintptr_t address;
    const lp_redirection *all;
    size_t count;
    loaded_module library; /* the one that holds the address */
} redirecting;

static lp_code_range range_of(const loaded_module *module) {
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            start = LP_MIN(start, segment->p_vaddr);
            end = LP_MAX(end, segment->p_vaddr + segment->p_memsz);
        }
    }
    return end ? (lp_code_range){module->dlpi_addr + start, end - start} : (lp_code_range){0, 0};
}

static bool holds(const loaded_module *module, uintptr_t address) {
    lp_code_range range = range_of(module);
    return address - range.start < range.size;
}

static int take_library(loaded_module *module, size_t size, void *context) {
    redirecting *job = context;
    (void)size;
    if (holds(module, job->address))
        job->library = *module;
    return job->library.dlpi_phnum != 0;
}

lp_code_range lp_range_of_module(const void *address) {
    redirecting job = {.address = (uintptr_t)address};
    dl_iterate_phdr(take_library, &job);
    return range_of(&job.library);
}

/* 0 if it has no such entry. */
static uintptr_t dynamic_value(const loaded_module *module, ElfW(Sxword) tag) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* glibc adds the bias to these where it can write them. */
static void *dynamic_table(const loaded_module *module, ElfW(Sxword) tag) {
    uintptr_t value = dynamic_value(module, tag);
    return (void *)(!value || holds(module, value) ? value : value + module->dlpi_addr);
}

static int protection_at(const loaded_module *module, uintptr_t address, uintptr_t page_size) {
    int protection = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= (start & -page_size) &&
            address < (end & -page_size))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void overwrite(const loaded_module *module, uintptr_t *place, uintptr_t value) {
    const uintptr_t page_size = (uintptr_t)getpagesize();
    void *page = (void *)((uintptr_t)place & -page_size);
    int protection = protection_at(module, (uintptr_t)place, page_size);
    if (mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return;
    *place = value;
    mprotect(page, page_size, protection);
}

/* The old hash table states it. The GNU one ends with the last chain, whose last entry is odd. */
static size_t symbol_count(const loaded_module *module) {
    const uint32_t *old = dynamic_table(module, DT_HASH), *gnu = dynamic_table(module, DT_GNU_HASH);
    if (!gnu)
        return old ? old[1] : 0;
    const uint32_t bucket_count = gnu[0], first = gnu[1];
    const uint32_t *buckets = gnu + 4 + gnu[2] * (sizeof(uintptr_t) / sizeof *gnu);
    uint32_t last = 0;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = LP_MAX(last, buckets[i]);
    if (last < first)
        return first;
    while (!(buckets[bucket_count + last - first] & 1))
        last++;
    return last + 1;
}

static void change_symbols(const redirecting *job) {
    const loaded_module *library = &job->library;
    ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    for (size_t i = symbol_count(library); i-- > 0;) {
        if (symbols[i].st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbols[i].st_info) != STT_FUNC)
            continue;
        for (const lp_redirection *one = job->all; one < job->all + job->count; one++) {
            if (*one->original || strcmp(names + symbols[i].st_name, one->name) != 0)
                continue;
            *one->original = (void *)(library->dlpi_addr + symbols[i].st_value);
            overwrite(library, &symbols[i].st_value,
                      (uintptr_t)one->replacement - library->dlpi_addr);
        }
    }
}

static void change_bindings_in(const redirecting *job, const loaded_module *module,
                               const ElfW(Rela) * relocations, size_t size) {
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    const lp_code_range library = range_of(&job->library);
    for (size_t i = 0; relocations && i < size / sizeof *relocations; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        uintptr_t *place = (uintptr_t *)(module->dlpi_addr + relocations[i].r_offset);
        if (!symbol || symbols[symbol].st_shndx == SHN_ABS || (uintptr_t)place % sizeof *place ||
            *place - library.start >= library.size)
            continue;
        for (const lp_redirection *one = job->all; one < job->all + job->count; one++)
            if (*place == (uintptr_t)*one->original &&
                strcmp(names + symbols[symbol].st_name, one->name) == 0)
                overwrite(module, place, (uintptr_t)one->replacement);
    }
}

static int change_bindings(loaded_module *module, size_t size, void *context) {
    (void)size;
    change_bindings_in(context, module, dynamic_table(module, DT_RELA),
                       dynamic_value(module, DT_RELASZ));
    if (dynamic_value(module, DT_PLTREL) == DT_RELA)
        change_bindings_in(context, module, dynamic_table(module, DT_JMPREL),
                           dynamic_value(module, DT_PLTRELSZ));
    return 0;
}

void lp_redirect(const void *in_library, const lp_redirection *all, size_t count) {
    redirecting job = {.address = (uintptr_t)in_library, .all = all, .count = count};
    if (!dl_iterate_phdr(take_library, &job))
        return;
    change_symbols(&job);
    dl_iterate_phdr(change_bindings, &job);
}
