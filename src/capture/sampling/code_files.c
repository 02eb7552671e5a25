#include "code_files.h"

#include <errno.h>

#define LP_KEPT_TABLE_BYTES ((size_t)32 << 20)
/* So that a program that needs more is not read again for each sample. */
#define LP_LEAST_TABLE_LIFE_NS (10 * LP_SECOND)

/* Empty for the drain's own, and for one that is no longer kept. */
static const char *path_of_root(const lp_code_files *files, uint64_t key) {
    for (size_t i = 0; i < LP_KEPT_ROOTS; i++)
        if (files->roots[i] && files->roots[i]->key == key)
            return files->roots[i]->path;
    return "";
}

static void free_root(lp_os_root *root) {
    if (root)
        lp_os_close_root(root);
    lp_free(root);
}

void lp_code_files_find_root(lp_code_files *files, uint32_t process_id, uint64_t *root) {
    lp_os_root *found = files->watcher ? (lp_os_root *)lp_malloc(sizeof *found) : NULL;
    int error = found ? lp_os_open_root(found, process_id) : ENOMEM;
    if (error) {
        *root = error == EEXIST ? 0 : *root;
        lp_free(found);
        return;
    }
    *root = found->key;
    if (path_of_root(files, found->key)[0]) {
        free_root(found);
        return;
    }
    lp_os_root **place = &files->roots[files->roots_seen++ % LP_KEPT_ROOTS];
    free_root(*place);
    *place = found;
    files->watcher(files->watcher_context, found->path);
}

/* The drain's own root counts too: the process may have had it when it mapped the file, and the
 * system's list of mappings gives the paths of a chroot as seen from outside. */
bool lp_code_files_describe(lp_code_files *files, uint64_t root, const lp_os_code_mapping *mapping,
                            lp_code_file *file) {
    const char *root_path = path_of_root(files, root);
    lp_mapped_file found = lp_os_describe_mapping(mapping, root_path, &file->module);
    file->root = root;
    if (root_path[0] && (found == LP_FILE_IS_MISSING || found == LP_FILE_IS_UNSURE)) {
        lp_os_module outside;
        lp_mapped_file found_outside = lp_os_describe_mapping(mapping, "", &outside);
        if (found_outside == LP_FILE_IS_FOUND ||
            (found_outside > found && strncmp(mapping->path, root_path, strlen(root_path)) == 0)) {
            file->module = outside;
            file->root = 0;
        }
    }
    if (found == LP_MAPS_NO_FILE)
        return false;
    const lp_os_module *module = &file->module;
    file->key = lp_hash_string(lp_hash_string((uint64_t)module->modified_ns, module->build_id),
                               module->path);
    return true;
}

const lp_os_unwind_table *lp_code_files_table(lp_code_files *files, const lp_code_file *file) {
    uint64_t *place = lp_map_find(&files->tables, file->key);
    if (!place && (place = lp_map_insert(&files->tables, file->key))) {
        lp_os_unwind_table *table =
            lp_os_read_unwind_table(&file->module, path_of_root(files, file->root));
        files->table_bytes += sizeof(lp_map_entry) + (table ? lp_os_unwind_table_size(table) : 0);
        *place = (uintptr_t)table;
    }
    return place ? (const lp_os_unwind_table *)(uintptr_t)*place : NULL;
}

bool lp_code_files_read(const lp_code_files *files, const lp_code_file *file, uint64_t address,
                        void *bytes, size_t size) {
    return lp_os_read_code(&file->module, path_of_root(files, file->root), address, bytes, size);
}

static void free_tables(lp_code_files *files) {
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&files->tables, &position));)
        lp_free((void *)(uintptr_t)entry->value);
    lp_map_free(&files->tables);
    files->table_bytes = 0;
}

void lp_code_files_trim(lp_code_files *files, int64_t time) {
    if (files->table_bytes <= LP_KEPT_TABLE_BYTES)
        files->tables_kept_since = time;
    else if (time - files->tables_kept_since >= LP_LEAST_TABLE_LIFE_NS)
        free_tables(files);
}

void lp_code_files_free(lp_code_files *files) {
    free_tables(files);
    for (size_t i = 0; i < LP_KEPT_ROOTS; i++)
        free_root(files->roots[i]);
}
