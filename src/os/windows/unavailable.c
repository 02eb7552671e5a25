/* What only Linux has: forks, signals, a recorder, and looking at processes from outside. */
#include "../ancestors.h"
#include "../perf_map.h"
#include "../stacks.h"
#include "windows.h"

int lp_os_renew(lp_os_mapping *mapping, lp_os_part *parts, size_t count, size_t kept_count,
                bool shareable) {
    (void)mapping, (void)parts, (void)count, (void)kept_count, (void)shareable;
    return ENOSYS;
}

void lp_os_note_fork(bool ran_fork_handlers) {
    (void)ran_fork_handlers;
}

bool lp_os_parse_signal(const char *text, int *signal_number) {
    (void)text, (void)signal_number;
    return false;
}

void lp_os_catch_signal(int signal_number, void (*handler)(void)) {
    (void)signal_number, (void)handler;
}

/* Wine and WSL hand a recorder's variables on to a Windows program. */
int lp_os_greet_recorder(lp_os_handle *link, const char *address, const void *greeting, size_t size,
                         lp_os_mapping *mapping) {
    (void)link, (void)address, (void)greeting, (void)size, (void)mapping;
    lp_os_say("lapse cannot start a Windows program: run it with LAPSE_OUTPUT or LAPSE_LISTEN");
    return ENOSYS;
}

lp_link_state lp_os_link_state(const lp_os_handle *link) {
    (void)link;
    return LP_LINK_DOWN;
}

void lp_os_list_mappings(uint32_t process_id,
                         bool (*visit)(void *context, const lp_os_code_mapping *mapping),
                         void *context) {
    (void)process_id, (void)visit, (void)context;
}

int lp_os_open_root(lp_os_root *root, uint32_t process_id) {
    (void)root, (void)process_id;
    return ENOSYS;
}

void lp_os_close_root(lp_os_root *root) {
    (void)root;
}

lp_mapped_file lp_os_describe_mapping(const lp_os_code_mapping *mapping, const char *root,
                                      lp_os_module *module) {
    (void)mapping, (void)root, (void)module;
    return LP_MAPS_NO_FILE;
}

lp_os_unwind_table *lp_os_read_unwind_table(const lp_os_module *module, const char *root) {
    (void)module, (void)root;
    return NULL;
}

bool lp_os_read_code(const lp_os_module *module, const char *root, uint64_t address, void *bytes,
                     size_t size) {
    (void)module, (void)root, (void)address, (void)bytes, (void)size;
    return false;
}

size_t lp_os_unwind_table_size(const lp_os_unwind_table *table) {
    (void)table;
    return 0;
}

bool lp_os_is_outermost(const lp_os_unwind_table *table, uint64_t address) {
    (void)table, (void)address;
    return false;
}

size_t lp_os_unwind_copy(const lp_thread_copy *thread, lp_os_table_finder *find,
                         lp_os_code_reader *read, void *context, uint64_t *addresses, size_t most) {
    (void)thread, (void)find, (void)read, (void)context, (void)addresses, (void)most;
    return 0;
}

uint32_t lp_os_parent_of(uint32_t process) {
    (void)process;
    return 0;
}

bool lp_os_reads_a_terminal(uint32_t process) {
    (void)process;
    return false;
}

bool lp_os_each_word_of(uint32_t process, lp_word_list list,
                        void (*visit)(void *context, const char *word), void *context) {
    (void)process, (void)list, (void)visit, (void)context;
    return false;
}

const lp_os_unwind_table *lp_os_trampoline_table(void) {
    return NULL;
}

int lp_os_open_perf_map(lp_os_handle *file, uint32_t process_id, int64_t seen_ns) {
    (void)file, (void)process_id, (void)seen_ns;
    return ENOENT;
}

size_t lp_os_read_perf_map(const lp_os_handle *file, void *bytes, size_t size, uint64_t offset) {
    (void)file, (void)bytes, (void)size, (void)offset;
    return 0;
}

void lp_os_close_perf_map(lp_os_handle *file) {
    (void)file;
}
