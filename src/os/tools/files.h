/* Reading files, for the tools; os.h has the writing of them.
 *
 * An open file or folder is a descriptor, which no program that is started inherits. Unlike in
 * os.h, a failure is -1, false or LP_PATH_NOTHING, with the cause in errno. */
#ifndef LAPSE_OS_TOOLS_FILES_H
#define LAPSE_OS_TOOLS_FILES_H

#include "os/folders.h"
#include "os/os.h"

/* In place of a folder: the working one. */
#define LP_HERE (-100)
#define LP_NAME_SIZE 256

typedef struct lp_os_status {
    lp_path_kind kind;
    bool is_private; /* this user's, and closed to all others */
    uint64_t size, device, inode;
    int64_t modified_ns;
} lp_os_status;

lp_os_status lp_os_status_of(int folder, const char *path);
/* A link is not followed, and counts as a device. */
lp_os_status lp_os_status_of_name(int folder, const char *path);
lp_os_status lp_os_status_of_open(int file);

static inline bool lp_os_is_other_than_file(const char *path) {
    lp_path_kind kind = lp_os_status_of(LP_HERE, path).kind;
    return kind != LP_PATH_NOTHING && kind != LP_PATH_FILE;
}

/* For reading. Only the second waits for a pipe to have a writer, or data. */
int lp_os_open(int folder, const char *path);
int lp_os_open_input(const char *path);
/* For reading and writing a file that exists. */
int lp_os_open_to_change(const char *path);
/* The first shares the position and the locks. The second is for reading, and shares nothing. */
int lp_os_duplicate(int file);
int lp_os_reopen(int file);
/* A path by which a program that this one starts can open it too. */
void lp_os_path_for_others(int file, char path[LP_PATH_SIZE]);
/* Does nothing for -1. */
void lp_os_close(int file);

/* Returns how many bytes there were, or -1 if an error came before the first. */
int64_t lp_os_read_at(int file, void *bytes, size_t size, uint64_t offset);
bool lp_os_write_at(int file, const void *bytes, size_t size, uint64_t offset);
bool lp_os_truncate(int file, uint64_t size);

/* A pin keeps a file readable with neither a descriptor nor a name. Null is none. */
void *lp_os_pin(int file);
size_t lp_os_read_pinned(void *pin, void *bytes, size_t size, uint64_t offset);
void lp_os_unpin(void *pin);

/* In order of name, with numbers by value. */
void lp_os_list_in_order(int folder, void (*visit)(void *context, const char *name), void *context);
/* The absolute path of what exists, with links resolved. */
bool lp_os_resolve(const char *path, char resolved[LP_PATH_SIZE]);
/* The last path that matches a shell's pattern, with links resolved. */
bool lp_os_find_last(const char *pattern, char path[LP_PATH_SIZE]);
bool lp_os_make_private_folder(const char *path);
/* As private, and new: the XXXXXX at the end of `path` is replaced. */
bool lp_os_make_unique_folder(char *path);
bool lp_os_make_link(const char *path, const char *target);
bool lp_os_may_write(const char *path);
/* By how many bytes an open file could grow, as far as the file system and the limit on a file's
 * size tell; 0 if they do not. */
uint64_t lp_os_room_to_grow(int file);

/* Makes the file if need be, and waits until no other process has it. Closing gives it up. */
int lp_os_open_lock(const char *path);
/* While it stays open, lp_os_remove_unless_held spares it. */
void lp_os_hold(int file);
bool lp_os_remove_unless_held(int folder, const char *name);
/* Whether any process has it open for writing, as far as can be told. */
bool lp_os_is_being_written(int file);

#endif
