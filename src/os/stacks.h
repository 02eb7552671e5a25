/* Call stacks, and the executables and libraries that their addresses lie in.
 *
 * In a list of addresses the first is that of an instruction, and the others are return addresses.
 * A walk that does not get to the thread's outermost function ends with a frame at LP_CUT_ADDRESS.
 * Nothing here changes errno, and only what says so allocates. */
#ifndef LAPSE_OS_STACKS_H
#define LAPSE_OS_STACKS_H

#include "../format/stack_records.h"
#include "os.h"

/* That frame, as a list of addresses has it. */
#define LP_CUT_RETURN_ADDRESS (LP_CUT_ADDRESS + 1)

typedef struct lp_os_module {
    uint64_t bias;       /* added to an address as linked, it gives that in the process */
    int64_t modified_ns; /* of the file, if it has no build id and that is known; else 0 */
    char build_id[129];  /* in hexadecimal; may be empty */
    char path[LP_PATH_SIZE];
} lp_os_module;

/* The calling thread. These take no lock, so they work inside malloc and in signal handlers, and a
 * damaged stack only ends the walk. */

typedef struct lp_os_frame {
    uintptr_t address; /* within the instruction: for a caller, its return address less one */
    uintptr_t bias;
    /* A hash that is the same for as long as a module stays loaded, and differs for another that
     * takes its place. 0 for code in no module. */
    uint64_t module;
} lp_os_frame;

/* Gets the innermost frame first, and returns whether it wants the next. */
typedef bool lp_os_frame_visitor(void *context, const lp_os_frame *frame);

/* Starts at the frame that `from`, a return address that is on the stack, leads back to. */
void lp_os_walk_stack(const void *from, lp_os_frame_visitor *visit, void *context);
/* Starts where a signal or a fault came; `interrupted` is what the system gave the handler. */
void lp_os_walk_interrupted(const void *interrupted, lp_os_frame_visitor *visit, void *context);
/* The same as a list of addresses, or without `uses_tables`, what the frame pointers
 * lead to. Returns how many. */
size_t lp_os_interrupted_stack(const void *interrupted, bool uses_tables, uint64_t *addresses,
                               size_t most);
/* False if the address is in no module. It is slow. */
bool lp_os_describe_own_module(uintptr_t address, lp_os_module *module);

/* Any process, as seen from outside */

typedef struct lp_os_code_mapping {
    uint64_t start, size, file_offset;
    uint64_t device, inode;
    const char *path; /* as the system gives it, also for what is no file */
} lp_os_code_mapping;

/* Visits its executable mappings, until `visit` returns false. */
void lp_os_list_mappings(uint32_t process_id,
                         bool (*visit)(void *context, const lp_os_code_mapping *mapping),
                         void *context);

/* Where the paths of a process start that is in a chroot or has mounts of its own. */
typedef struct lp_os_root {
    uint64_t key;       /* a hash that differs between roots */
    int folder, mounts; /* descriptors that make it outlast its processes, or -1 */
    char path[LP_PATH_SIZE];
} lp_os_root;

/* EEXIST if that is the caller's own root. */
int lp_os_open_root(lp_os_root *root, uint32_t process_id);
void lp_os_close_root(lp_os_root *root);

typedef enum lp_mapped_file {
    LP_MAPS_NO_FILE,
    LP_FILE_IS_MISSING, /* or another is in its place; the module gets only its path */
    LP_FILE_IS_UNSURE,  /* the file system does not tell whether it is the one that was mapped */
    LP_FILE_IS_FOUND
} lp_mapped_file;

/* From the file as it is now. Here and below, `root` is the path of a root, or empty. */
lp_mapped_file lp_os_describe_mapping(const lp_os_code_mapping *mapping, const char *root,
                                      lp_os_module *module);

#define LP_REGISTERS 33

/* A thread at one moment. */
typedef struct lp_thread_copy {
    uint64_t pc;
    uint64_t registers[LP_REGISTERS]; /* as DWARF numbers them */
    uint64_t known;                   /* a bit for each; the stack pointer's must be set */
    const void *stack;                /* from the stack pointer up */
    size_t stack_size;
    /* The return addresses that its frame pointers led to, also beyond that copy of the stack. */
    const uint64_t *chain;
    size_t chain_length;
} lp_thread_copy;

/* What says how to get from each of a module's instructions to its caller. */
typedef struct lp_os_unwind_table lp_os_unwind_table;

/* From malloc, for free. Null if the module has none, or its file has changed. */
lp_os_unwind_table *lp_os_read_unwind_table(const lp_os_module *module, const char *root);
/* At an address as linked. False if there is none, or the file has changed. */
bool lp_os_read_code(const lp_os_module *module, const char *root, uint64_t address, void *bytes,
                     size_t size);
size_t lp_os_unwind_table_size(const lp_os_unwind_table *table);
/* Whether the function at that address, as linked, is one in which threads begin. */
bool lp_os_is_outermost(const lp_os_unwind_table *table, uint64_t address);

/* The function around that address, or the part of it that lies in one piece. False if the table
 * has none. */
bool lp_os_function_at(const lp_os_unwind_table *table, uint64_t address, uint64_t *start,
                       uint64_t *size);
/* Stands for that of code which only makes room for 16 bytes, with the return address, and calls.
 */
const lp_os_unwind_table *lp_os_trampoline_table(void);

/* The table of the module at an address, and the module's bias; or null. */
typedef const lp_os_unwind_table *lp_os_table_finder(void *context, uint64_t address,
                                                     uint64_t *bias);

/* Reads the code at an address of the process. */
typedef bool lp_os_code_reader(void *context, uint64_t address, void *bytes, size_t size);

/* Returns how many addresses it found. `read` may be null, and is for copies that lack registers.
 */
size_t lp_os_unwind_copy(const lp_thread_copy *thread, lp_os_table_finder *find,
                         lp_os_code_reader *read, void *context, uint64_t *addresses, size_t most);

#endif
