/* The files that code was mapped from, for all the processes that one drain samples.
 *
 * A path means a file only together with the root of the process that gave it, and only until that
 * file is replaced. So a file is taken only if it is the very one that was mapped. Unwind tables
 * are read once for all processes. */
#ifndef LAPSE_CAPTURE_SAMPLING_CODE_FILES_H
#define LAPSE_CAPTURE_SAMPLING_CODE_FILES_H

#include "../../base/map.h"
#include "../../os/stacks.h"

enum {
    LP_KEPT_ROOTS = 16
};

/* Gets the path of each root but the drain's own, before any module there is defined. */
typedef void lp_root_watcher(void *context, const char *root);

/* A zeroed struct is empty. */
typedef struct lp_code_files {
    lp_root_watcher *watcher; /* without one, no other root is looked at */
    void *watcher_context;
    lp_os_root *roots[LP_KEPT_ROOTS]; /* the oldest makes room */
    size_t roots_seen;
    lp_map tables; /* by the key of their file; 0 if it has none */
    size_t table_bytes;
    int64_t tables_kept_since;
} lp_code_files;

typedef struct lp_code_file {
    uint64_t key;  /* the same for equal builds at equal paths */
    uint64_t root; /* its key, or 0 for the drain's own */
    lp_os_module module;
} lp_code_file;

/* Sets `*root` to the key of the process's, unless that is out of reach, as when it has ended. */
void lp_code_files_find_root(lp_code_files *files, uint32_t process_id, uint64_t *root);
/* False if the mapping is of no file. */
bool lp_code_files_describe(lp_code_files *files, uint64_t root, const lp_os_code_mapping *mapping,
                            lp_code_file *file);
/* Null if it has none. It lasts until the next lp_code_files_trim. */
const lp_os_unwind_table *lp_code_files_table(lp_code_files *files, const lp_code_file *file);
/* As lp_os_read_code. */
bool lp_code_files_read(const lp_code_files *files, const lp_code_file *file, uint64_t address,
                        void *bytes, size_t size);
/* Frees the tables if they have come to take much memory. */
void lp_code_files_trim(lp_code_files *files, int64_t time);
void lp_code_files_free(lp_code_files *files);

#endif
