/* Folders on Linux. */
#include "../folders.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

lp_path_kind lp_os_path_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return LP_PATH_NOTHING;
    return S_ISREG(status.st_mode)   ? LP_PATH_FILE
           : S_ISDIR(status.st_mode) ? LP_PATH_FOLDER
                                     : LP_PATH_DEVICE;
}

int lp_os_make_folder(const char *path) {
    return mkdir(path, 0777) ? errno : 0;
}

void lp_os_list_folder(const char *path, void (*visit)(void *context, const char *name),
                       void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != 0;)
        visit(context, entry->d_name);
    closedir(folder);
}

void lp_os_restrict_access(const char *path, unsigned permissions) {
    struct stat status;
    unsigned kept = 07700u | permissions | (permissions & 044u) >> 2;
    if (stat(path, &status) == 0 && (status.st_mode & 0777u & ~kept))
        chmod(path, status.st_mode & kept);
}

int lp_os_open_stream(FILE **stream, const char *path, bool is_new) {
    *stream = fopen(path, is_new ? "wbxe" : "rbe");
    return *stream ? 0 : errno;
}

int lp_os_remove(const char *path) {
    return remove(path) ? errno : 0;
}

int lp_os_rename(const char *from, const char *to) {
    return rename(from, to) ? errno : 0;
}
