/* What the folder of a job's ranks needs from the system beyond standard C. As in os.h, functions
 * that can fail return 0 or an errno value. */
#ifndef LAPSE_OS_FOLDERS_H
#define LAPSE_OS_FOLDERS_H

#include <stdbool.h>
#include <stdio.h>

typedef enum lp_path_kind {
    LP_PATH_NOTHING,
    LP_PATH_FILE,
    LP_PATH_FOLDER,
    LP_PATH_DEVICE /* or a pipe */
} lp_path_kind;

/* These may change errno, and allocate. */
lp_path_kind lp_os_path_kind(const char *path);
/* EEXIST if the name is taken. */
int lp_os_make_folder(const char *path);
/* Calls `visit` with each name in a folder, which may remove it. */
void lp_os_list_folder(const char *path, void (*visit)(void *context, const char *name),
                       void *context);
/* Takes from others than the owner what `permissions`, which are a file's, do not grant. */
void lp_os_restrict_access(const char *path, unsigned permissions);

/* As fopen with "wbx" or "rb", remove and rename, which on Windows would not take UTF-8. */
int lp_os_open_stream(FILE **stream, const char *path, bool is_new);
int lp_os_remove(const char *path);
int lp_os_rename(const char *from, const char *to);

#endif
