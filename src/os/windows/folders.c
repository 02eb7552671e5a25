/* Folders on Windows. */
#include "../folders.h"
#include "windows.h"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

/* Null, with errno set, if it is no path. */
static const wchar_t *widen_or_fail(const char *path, lp_windows_path *wide) {
    int error = lp_windows_find_path(path, wide);
    if (error)
        errno = error;
    return error ? NULL : wide->to_open;
}

lp_path_kind lp_os_path_kind(const char *path) {
    lp_windows_path wide;
    if (!widen_or_fail(path, &wide))
        return LP_PATH_NOTHING;
    if (wcsncmp(wide.to_open, L"\\\\.\\", 4) == 0)
        return LP_PATH_DEVICE;
    DWORD attributes = GetFileAttributesW(wide.to_open);
    return attributes == INVALID_FILE_ATTRIBUTES   ? LP_PATH_NOTHING
           : attributes & FILE_ATTRIBUTE_DIRECTORY ? LP_PATH_FOLDER
                                                   : LP_PATH_FILE;
}

int lp_os_make_folder(const char *path) {
    lp_windows_path wide;
    int error = lp_windows_find_path(path, &wide);
    return error || CreateDirectoryW(wide.to_open, NULL) ? error : lp_windows_last_error();
}

void lp_os_list_folder(const char *path, void (*visit)(void *context, const char *name),
                       void *context) {
    char name[LP_PATH_SIZE];
    lp_windows_path wide;
    WIN32_FIND_DATAW entry;
    snprintf(name, sizeof name, "%s/*", path);
    HANDLE folder =
        widen_or_fail(name, &wide) ? FindFirstFileW(wide.to_open, &entry) : INVALID_HANDLE_VALUE;
    if (folder == INVALID_HANDLE_VALUE)
        return;
    do {
        lp_windows_narrow(entry.cFileName, name, sizeof name);
        visit(context, name);
    } while (FindNextFileW(folder, &entry));
    FindClose(folder);
}

/* Here what is in a folder inherits its access list. */
void lp_os_restrict_access(const char *path, unsigned permissions) {
    (void)path, (void)permissions;
}

/* The older C runtime has no "x" for fopen. */
int lp_os_open_stream(FILE **stream, const char *path, bool is_new) {
    lp_windows_path wide;
    int how = _O_BINARY | _O_NOINHERIT | (is_new ? _O_WRONLY | _O_CREAT | _O_EXCL : _O_RDONLY);
    int file = widen_or_fail(path, &wide) ? _wopen(wide.to_open, how, _S_IREAD | _S_IWRITE) : -1;
    *stream = file < 0 ? NULL : _fdopen(file, is_new ? "wb" : "rb");
    int error = *stream ? 0 : errno;
    if (file >= 0 && error)
        _close(file);
    return error;
}

int lp_os_remove(const char *path) {
    lp_windows_path wide;
    return widen_or_fail(path, &wide) && _wremove(wide.to_open) == 0 ? 0 : errno;
}

int lp_os_rename(const char *from, const char *to) {
    lp_windows_path wide_from, wide_to;
    return widen_or_fail(from, &wide_from) && widen_or_fail(to, &wide_to) &&
                   _wrename(wide_from.to_open, wide_to.to_open) == 0
               ? 0
               : errno;
}
