/* A lock in static storage is named by its symbol. Any other is named by the function in which it
 * is first contended, leaving out those of the C++ library. Symbols are searched in the module's
 * file, which is slow, so both the locks and the calls that have been seen are remembered. What is
 * forgotten may get another name, and readers then go by the last. */
#include "locks.h"

#include "../autozones/elf_symbols.h"
#include "base/map.h"
#include "os/stacks.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>

enum {
    REMEMBERED = 4096,
    NAME_SIZE = 512,
    MOST_LIBRARY_FRAMES = 8,
    IS_LIBRARY_CODE = LP_OVERFLOW_SITE /* an id that no lock has */
};

/* Each is a hash, with the id in place of the low bits. */
static uint64_t known_locks[REMEMBERED], known_calls[REMEMBERED];

static lapse_id recall(const uint64_t *all, uint64_t hash) {
    uint64_t known = LP_ACQUIRE(&all[hash % REMEMBERED]); /* pairs with the release below */
    return (known ^ hash) < LP_MAX_RECORDS ? (lapse_id)(known % LP_MAX_RECORDS) : 0;
}

static lapse_id remember(uint64_t *all, uint64_t hash, lapse_id id) {
    LP_RELEASE(&all[hash % REMEMBERED], hash - hash % LP_MAX_RECORDS + id);
    return id;
}

/* It is mapped, since a thread's stack may be small. */
typedef struct naming {
    lp_os_module module;
    char symbol[NAME_SIZE], name[2 * NAME_SIZE];
} naming;

static bool is_library_function(const char *symbol) {
    static const char *const marks[] = {"__gthread_", "__glibcxx_", "__libcpp_"};
    bool is_marked = strncmp(symbol, "_ZNSt", 5) == 0 && !strstr(symbol, "_Invoker") &&
                     !strstr(symbol, "_Function_handler");
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        is_marked |= strstr(symbol, marks[i]) != NULL;
    return is_marked;
}

/* 0 if the address is in no module, or is a lock's that has no symbol. `what` is null for those. */
static lapse_id define_in(naming *room, uintptr_t address, const char *what) {
    if (!lp_os_describe_own_module(address, &room->module))
        return 0;
    const char *path = room->module.path, *slash = strrchr(path, '/');
    uintptr_t place = address - room->module.bias, offset;
    bool is_executable = room->module.bias == _r_debug.r_map->l_addr;
    bool has_symbol = lp_elf_name_place(is_executable ? "/proc/self/exe" : path, place,
                                        room->symbol, sizeof room->symbol, &offset);
    if (what && has_symbol && is_library_function(room->symbol))
        return IS_LIBRARY_CODE;
    if (what && has_symbol)
        snprintf(room->name, sizeof room->name, "%s in %s", what, room->symbol);
    else if (what)
        snprintf(room->name, sizeof room->name, "%s at %.255s+0x%" PRIxPTR, what,
                 slash ? slash + 1 : path, place);
    else if (has_symbol && offset)
        snprintf(room->name, sizeof room->name, "%s+0x%" PRIxPTR, room->symbol, offset);
    else if (has_symbol)
        snprintf(room->name, sizeof room->name, "%s", room->symbol);
    else
        return 0;
    const lp_record *record = lp_define(
        LP_RECORD_LOCK, &(lapse_site){.name = room->name, .flags = LAPSE_LOCK_IS_AUTOMATIC});
    return record ? record->site.id : 0;
}

static lapse_id define_by_address(uintptr_t address, const char *what) {
    const int programs_errno = errno;
    lp_os_interruptions saved;
    lp_os_mapping room;
    if (lp_os_map(&room, sizeof(naming), false))
        return 0;
    lp_os_block_interruptions(&saved);
    lapse_id id = define_in(room.base, address, what);
    lp_os_restore_interruptions(&saved);
    lp_os_unmap(&room);
    errno = programs_errno;
    return id;
}

typedef struct call_search {
    const char *what;
    unsigned frames;
    lapse_id id;
} call_search;

static bool name_by_frame(void *context, const lp_os_frame *frame) {
    call_search *search = context;
    uint64_t hash = lp_hash_number(frame->module + (uintptr_t)search->what, frame->address);
    search->id = frame->module ? recall(known_calls, hash) : 0;
    if (!search->id && frame->module)
        search->id = remember(known_calls, hash, define_by_address(frame->address, search->what));
    return search->id == IS_LIBRARY_CODE && ++search->frames < MOST_LIBRARY_FRAMES;
}

static lapse_id define_by_call(lp_lock_type type, const void *from) {
    static const char *const words[] = {"mutex", "rwlock", "condition"};
    call_search search = {.what = words[type]};
    lp_os_walk_stack(from, name_by_frame, &search);
    if (search.id && search.id != IS_LIBRARY_CODE)
        return search.id;
    const lp_record *record = lp_define(
        LP_RECORD_LOCK, &(lapse_site){.name = words[type], .flags = LAPSE_LOCK_IS_AUTOMATIC});
    return record ? record->site.id : 0;
}

/* Of two threads that name a lock at once, the first counts. */
lapse_id lp_kind_of_lock(const void *lock, lp_lock_type type, const void *from) {
    const uint64_t hash = lp_hash_number(type, (uintptr_t)lock);
    lapse_id id = recall(known_locks, hash);
    if (id)
        return id;
    id = define_by_address((uintptr_t)lock, NULL);
    id = id ? id : define_by_call(type, from);
    lapse_id first = recall(known_locks, hash);
    return first ? first : remember(known_locks, hash, id);
}
