/* Walking the calling thread's stack.
 *
 * The loader tells nobody of a dlclose, so only the modules that came with the program are
 * remembered by address. For any other, each walk asks it anew, and what is cached goes under a
 * hash of that module's name, place and build id. No page of the stack is read before the kernel
 * has said that it can be. */
#include "../../base/atomic.h"
#include "../../base/map.h"
#include "linux.h"
#include "modules.h"
#include "unwind.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    WALK_PAGE_SIZE = 4096, /* or a multiple of it */
    WALK_KNOWN_PAGES = 2048,
    WALK_MOST_SKIPPED = 32,
    WALK_LASTING_MODULES = 32,
    WALK_MOST_MODULES = 1 << 16
};

typedef struct walk_module {
    uintptr_t start, size, bias;
    const char *name; /* empty for the executable */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    lp_os_unwind_table table; /* its index is 0 if there is none */
} walk_module;

/* The kernel reads the set of signals before it finds that the request makes no sense. */
static bool walk_can_read(uint64_t address) {
    LP_KEEP_ERRNO;
    return address >= WALK_PAGE_SIZE && address <= UINTPTR_MAX / 2 &&
           syscall(SYS_rt_sigprocmask, ~0, (uintptr_t)address, NULL, 8) != 0 && errno != EFAULT;
}

/* The same, or it could be read when that was last asked. */
static bool walk_is_readable(uint64_t address) {
    static uint64_t known_pages[WALK_KNOWN_PAGES];
    uint64_t page = address - address % WALK_PAGE_SIZE;
    uint64_t *known = &known_pages[lp_hash_number(0, page) % WALK_KNOWN_PAGES];
    if (page && LP_PEEK(known) == page)
        return true;
    if (!walk_can_read(page))
        return false;
    LP_POKE(known, page);
    return true;
}

/* A library starts with its headers. The executable's are where the kernel says. */
static void walk_read_headers(walk_module *module, const ElfW(Ehdr) * head) {
    if (!module->name[0]) {
        module->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        module->segment_count = getauxval(AT_PHNUM);
    } else if (memcmp(head->e_ident, ELFMAG, SELFMAG) == 0 &&
               head->e_phoff + head->e_phnum * sizeof *module->segments <= WALK_PAGE_SIZE) {
        module->segments = (const ElfW(Phdr) *)((uintptr_t)head + head->e_phoff);
        module->segment_count = head->e_phnum;
        module->table.entry = head->e_entry;
    }
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE

static bool walk_ask_loader(uintptr_t address, walk_module *module) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    module->start = (uintptr_t)found.dlfo_map_start;
    module->size = (uintptr_t)found.dlfo_map_end - module->start;
    module->bias = found.dlfo_link_map->l_addr;
    module->name = found.dlfo_link_map->l_name;
    walk_read_headers(module, (const ElfW(Ehdr) *)found.dlfo_map_start);
    module->table.index = found.dlfo_eh_frame ? (uintptr_t)found.dlfo_eh_frame - module->bias : 0;
    return true;
}

#else

/* Before glibc 2.35, and in other C libraries, asking the loader takes its lock. So this reads the
 * list that it keeps for debuggers. Another thread may be changing that, but not so as to unload
 * the module that this one runs in. */

static const ElfW(Phdr) * walk_find_segment(const walk_module *module, uint32_t type) {
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    return NULL;
}

static bool walk_take_if_it_holds(walk_module *module, uintptr_t address) {
    const ElfW(Phdr) *index = walk_find_segment(module, PT_GNU_EH_FRAME);
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD ||
            address - module->bias - segment->p_vaddr >= segment->p_memsz)
            continue;
        module->start = module->bias + segment->p_vaddr;
        module->size = segment->p_memsz;
        module->table.index = index ? index->p_vaddr : 0;
        return true;
    }
    return false;
}

static const struct link_map *walk_first_link(const walk_module *executable) {
    const ElfW(Phdr) *dynamic = walk_find_segment(executable, PT_DYNAMIC);
    for (const ElfW(Dyn) *entry = dynamic ? (const ElfW(Dyn) *)(executable->bias + dynamic->p_vaddr)
                                          : NULL;
         entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            return ((const struct r_debug *)entry->d_un.d_ptr)->r_map;
    return NULL;
}

static bool walk_ask_loader(uintptr_t address, walk_module *module) {
    module->name = "";
    walk_read_headers(module, NULL);
    /* The headers follow the file's own, also in a static program, where they say nothing of it. */
    const ElfW(Phdr) *headers = walk_find_segment(module, PT_PHDR);
    const ElfW(Phdr) *first = walk_find_segment(module, PT_LOAD);
    module->bias = (uintptr_t)module->segments -
                   (headers ? headers->p_vaddr : first->p_vaddr + sizeof(ElfW(Ehdr)));
    if (walk_take_if_it_holds(module, address))
        return true;
    const struct link_map *nearest = NULL, *link = walk_first_link(module);
    for (unsigned count = 0; count < WALK_MOST_MODULES && walk_is_readable((uintptr_t)link);
         count++, link = link->l_next)
        if (link->l_addr <= address && (!nearest || link->l_addr > nearest->l_addr))
            nearest = link;
    memset(module, 0, sizeof *module);
    if (!nearest || !walk_can_read(nearest->l_addr))
        return false;
    module->bias = nearest->l_addr;
    module->name = nearest->l_name[0] ? nearest->l_name : "[vdso]";
    walk_read_headers(module, (const ElfW(Ehdr) *)module->bias);
    return walk_take_if_it_holds(module, address);
}

#endif

static lp_input walk_build_id(const walk_module *module) {
    lp_input id = lp_input_of(NULL, 0);
    for (size_t i = 0; i < module->segment_count && !id.left; i++)
        if (module->segments[i].p_type == PT_NOTE)
            id = lp_linux_find_build_id((const void *)(module->bias + module->segments[i].p_vaddr),
                                        &module->segments[i]);
    return id;
}

/* Leaves the module empty if there is none. */
static void walk_find_module(uintptr_t address, walk_module *module) {
    memset(module, 0, sizeof *module);
    if (!walk_ask_loader(address, module)) {
        memset(module, 0, sizeof *module);
        return;
    }
    lp_os_unwind_table *table = &module->table;
    table->key = lp_hash_number(module->bias + module->size, table->index);
    if (module->name[0]) {
        lp_input id = walk_build_id(module);
        table->key = lp_hash_bytes(lp_hash_string(table->key, module->name), id.at, id.left);
    }
    table->key |= 1;
    /* What the loader has mapped is trusted. The table may lie anywhere after the module's first
     * byte, whose address can be null. */
    table->address = 1;
    table->bytes = (const uint8_t *)(module->bias + 1);
    table->size = SIZE_MAX / 2;
}

/* A page that was once part of a stack may be gone, so only a walk that is sure of its way goes by
 * what is remembered. */
static bool walk_reach(lp_unwinding *unwinding, uint64_t address) {
    uint64_t page = address - address % WALK_PAGE_SIZE;
    if (!(unwinding->is_guessing ? walk_can_read(page) : walk_is_readable(page)))
        return false;
    unwinding->stack_address = page;
    unwinding->thread.stack_size = WALK_PAGE_SIZE;
    return true;
}

static void walk_start(lp_unwinding *unwinding) {
    unwinding->thread.pc = 0;
    unwinding->thread.known = 0;
    unwinding->thread.stack = NULL;
    unwinding->thread.stack_size = 0;
    unwinding->stack_address = 0;
    unwinding->reach = walk_reach;
    unwinding->is_interrupted = true;
    unwinding->is_guessing = unwinding->was_guessed = unwinding->is_whole = false;
}

static void walk_set_register(lp_unwinding *unwinding, unsigned number, uint64_t value) {
    unwinding->thread.registers[number] = value;
    unwinding->thread.known |= (uint64_t)1 << number;
}

static void walk_take_context(lp_unwinding *unwinding, const void *interrupted) {
    unwinding->is_interrupted = true;
    const mcontext_t *machine = &((const ucontext_t *)interrupted)->uc_mcontext;
#if defined(__x86_64__)
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
    for (unsigned number = 0; number < sizeof places; number++)
        walk_set_register(unwinding, number, (uint64_t)machine->gregs[places[number]]);
    unwinding->thread.pc = (uint64_t)machine->gregs[REG_RIP];
#elif defined(__aarch64__)
    for (unsigned number = 0; number < LP_STACK_POINTER; number++)
        walk_set_register(unwinding, number, machine->regs[number]);
    walk_set_register(unwinding, LP_STACK_POINTER, machine->sp);
    unwinding->thread.pc = machine->pc;
#else
    (void)machine;
#endif
}

#ifdef __aarch64__
/* A handler returns to two instructions that no table covers, with the signal's details and then
 * the interrupted context on top of the stack. */
static bool walk_leave_handler(lp_unwinding *unwinding, const walk_module *module) {
    static const uint32_t return_from_signal[] = {0xd2801168, 0xd4000001}; /* mov x8, 139; svc 0 */
    uint64_t pc = unwinding->thread.pc;
    uint64_t context = unwinding->thread.registers[LP_STACK_POINTER] + sizeof(siginfo_t);
    if ((module->size && module->start != getauxval(AT_SYSINFO_EHDR)) || !walk_can_read(pc) ||
        memcmp((const void *)pc, return_from_signal, sizeof return_from_signal) != 0 ||
        !walk_can_read(context) || !walk_can_read(context + offsetof(ucontext_t, uc_mcontext.pc)))
        return false;
    walk_take_context(unwinding, (const void *)context);
    return true;
}
#endif

static bool walk_step(lp_unwinding *unwinding, const walk_module *module) {
#ifdef __aarch64__
    if (walk_leave_handler(unwinding, module))
        return true;
#endif
    uint64_t pc = unwinding->thread.pc;
    /* A call through a bad pointer faults where there is no code. */
    if (!module->size && unwinding->is_interrupted && !walk_can_read(pc - pc % 8))
        return lp_unwind_call(unwinding);
    return lp_unwind_step(unwinding, module->table.index ? &module->table : NULL, module->bias);
}

/* Those that the loader lists before itself were loaded at the start, and are never unloaded. */
static struct {
    uint32_t is_taken, count;
    walk_module all[WALK_LASTING_MODULES];
} walk_lasting;

static void walk_list_lasting_modules(void) {
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    LP_KEEP_ERRNO;
    struct dl_find_object loader;
    if (LP_EXCHANGE(&walk_lasting.is_taken, 1) ||
        _dl_find_object((void *)getauxval(AT_BASE), &loader) != 0)
        return;
    const struct link_map *link = loader.dlfo_link_map;
    uint32_t count = 0;
    while (link->l_prev)
        link = link->l_prev;
    for (; link != loader.dlfo_link_map && count < WALK_LASTING_MODULES; link = link->l_next)
        walk_find_module((uintptr_t)link->l_ld, &walk_lasting.all[count++]);
    LP_RELEASE(&walk_lasting.count, count); /* pairs with the acquire below */
#else
    LP_POKE(&walk_lasting.is_taken, 1);
#endif
}

static void walk_enter(walk_module *module, uintptr_t address) {
    if (address - module->start < module->size)
        return;
    if (LP_RARELY(!LP_PEEK(&walk_lasting.is_taken)))
        walk_list_lasting_modules();
    const walk_module *end = walk_lasting.all + LP_ACQUIRE(&walk_lasting.count);
    for (const walk_module *lasting = walk_lasting.all; lasting < end; lasting++)
        if (address - lasting->start < lasting->size) {
            *module = *lasting;
            return;
        }
    walk_find_module(address, module);
}

static bool walk_visit(const lp_unwinding *unwinding, walk_module *module,
                       lp_os_frame_visitor *visit, void *context) {
    uintptr_t address = (uintptr_t)lp_unwinding_address(unwinding);
    walk_enter(module, address);
    lp_os_frame frame = {address, module->bias, module->table.key};
    return visit(context, &frame);
}

static void walk_frames(lp_unwinding *unwinding, walk_module *module, lp_os_frame_visitor *visit,
                        void *context) {
    const lp_os_frame cut = {(uintptr_t)LP_CUT_ADDRESS, 0, 0};
    do {
        if (!walk_visit(unwinding, module, visit, context) ||
            (module->table.index && !lp_unwind_within(unwinding, &module->table, module->bias,
                                                      module->start, module->size, visit, context)))
            return;
    } while (walk_step(unwinding, module));
    if (!unwinding->is_whole)
        visit(context, &cut);
}

__attribute__((always_inline)) static inline void walk_start_here(lp_unwinding *unwinding) {
    uint64_t here[5] = {0, 0, 0, 0, 0};
#if defined(__x86_64__)
    __asm__ __volatile__("mov {%%rsp, %1|%1, rsp}; mov {%%rbp, %2|%2, rbp};"
                         "mov {%%rbx, %3|%3, rbx}; lea {(%%rip), %0|%0, [rip]}"
                         : "=a"(here[0]), "=c"(here[1]), "=d"(here[2]), "=S"(here[3]));
#elif defined(__aarch64__)
    __asm__ __volatile__("mov x9, sp; stp x9, x29, [%0, 8]; stp x19, x30, [%0, 24];"
                         "adr x9, .; str x9, [%0]"
                         :
                         : "r"(here)
                         : "x9", "memory");
    walk_set_register(unwinding, LP_RETURN_ADDRESS, here[4]);
#endif
    unwinding->thread.pc = here[0];
    walk_set_register(unwinding, LP_STACK_POINTER, here[1]);
    walk_set_register(unwinding, LP_FRAME_POINTER, here[2]);
    walk_set_register(unwinding, LP_BASE_POINTER, here[3]);
}

void lp_os_walk_stack(const void *from, lp_os_frame_visitor *visit, void *context) {
    lp_unwinding unwinding;
    walk_start(&unwinding);
    walk_start_here(&unwinding);
    walk_module module;
    memset(&module, 0, sizeof module);
    for (unsigned skipped = 0; unwinding.thread.pc != (uintptr_t)from; skipped++) {
        walk_enter(&module, (uintptr_t)lp_unwinding_address(&unwinding));
        if (skipped == WALK_MOST_SKIPPED || !walk_step(&unwinding, &module)) {
            unwinding.thread.pc = (uintptr_t)from;
            unwinding.thread.known = 0;
            unwinding.is_interrupted = false;
        }
    }
    walk_frames(&unwinding, &module, visit, context);
}

static void walk_start_interrupted(lp_unwinding *unwinding, const void *interrupted) {
    walk_start(unwinding);
    unwinding->is_guessing = true;
    walk_take_context(unwinding, interrupted);
}

static const lp_os_unwind_table *walk_find_table(void *context, uint64_t address, uint64_t *bias) {
    walk_module *module = (walk_module *)context;
    walk_enter(module, (uintptr_t)address);
    *bias = module->bias;
    return module->table.index ? &module->table : NULL;
}

void lp_os_walk_interrupted(const void *interrupted, lp_os_frame_visitor *visit, void *context) {
    lp_unwinding unwinding;
    walk_start_interrupted(&unwinding, interrupted);
    walk_module module;
    memset(&module, 0, sizeof module);
    if (!lp_unwinding_is_in_stub(&unwinding, walk_find_table, &module) ||
        (walk_visit(&unwinding, &module, visit, context) && lp_unwind_call(&unwinding)))
        walk_frames(&unwinding, &module, visit, context);
}

typedef struct walk_list {
    uint64_t *addresses;
    size_t count, most;
} walk_list;

static bool walk_add_address(void *context, const lp_os_frame *frame) {
    walk_list *list = (walk_list *)context;
    bool is_last = list->count + 1 == list->most;
    list->addresses[list->count] =
        is_last ? LP_CUT_RETURN_ADDRESS : (uint64_t)frame->address + (list->count > 0);
    list->count++;
    return !is_last;
}

size_t lp_os_interrupted_stack(const void *interrupted, bool uses_tables, uint64_t *addresses,
                               size_t most) {
    walk_list list = {NULL, 0, most};
    list.addresses = addresses;
    if (uses_tables) {
        lp_os_walk_interrupted(interrupted, walk_add_address, &list);
        return list.count;
    }
    lp_unwinding unwinding;
    walk_start_interrupted(&unwinding, interrupted);
    do
        addresses[list.count++] = unwinding.thread.pc;
    while (list.count < most && lp_unwind_step(&unwinding, NULL, 0));
    return list.count;
}

typedef struct walk_search {
    uintptr_t address;
    lp_input build_id;
    lp_os_module *module;
} walk_search;

static bool walk_take_mapping(void *context, const lp_os_code_mapping *mapping) {
    const walk_search *search = (const walk_search *)context;
    if (search->address - mapping->start < mapping->size && mapping->path[0])
        lp_linux_identify_module(search->module, mapping->path, -1, search->build_id);
    return search->address >= mapping->start + mapping->size;
}

/* The kernel's name for the file is preferred: it is absolute, and the one that samples have. */
bool lp_os_describe_own_module(uintptr_t address, lp_os_module *module) {
    LP_KEEP_ERRNO;
    walk_module loaded;
    walk_find_module(address, &loaded);
    if (!loaded.size)
        return false;
    walk_search search = {address, walk_build_id(&loaded), module};
    const char *name = loaded.name[0] ? loaded.name : (const char *)getauxval(AT_EXECFN);
    module->bias = loaded.bias;
    lp_linux_identify_module(module, name ? name : "", -1, search.build_id);
    lp_os_list_mappings(lp_os_process_id(), walk_take_mapping, &search);
    return true;
}
