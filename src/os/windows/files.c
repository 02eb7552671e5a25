/* Trace files on Windows. A handle has 32 significant bits, so it fits where a descriptor goes. */
#include "windows.h"

#include <string.h>

int lp_windows_last_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EACCES;
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_FILE_TOO_LARGE:
        return EFBIG;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
        return EINVAL;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    default:
        return EIO;
    }
}

/* A path past MAX_PATH needs \\?\ before its drive, or \\?\UNC\ for the \\ of its server. */
static const wchar_t *lift_length_limit(wchar_t *full) {
    bool is_on_server = full[0] == L'\\';
    if (wcslen(full) < MAX_PATH || (is_on_server && (full[2] == L'?' || full[2] == L'.')))
        return full;
    const wchar_t *prefix = is_on_server ? L"\\\\?\\UNC" : L"\\\\?\\";
    wchar_t *start = full + is_on_server - wcslen(prefix);
    memcpy(start, prefix, wcslen(prefix) * sizeof *prefix);
    return start;
}

int lp_windows_find_path(const char *path, lp_windows_path *found) {
    wchar_t wide[LP_PATH_SIZE], *full = found->room + LP_PREFIX_ROOM;
    if (!path || !*path)
        return EINVAL;
    if (strlen(path) >= LP_PATH_SIZE)
        return ENAMETOOLONG;
    DWORD units = lp_windows_widen(path, wide, LP_PATH_SIZE)
                      ? GetFullPathNameW(wide, LP_PATH_SIZE, full, NULL)
                      : 0;
    if (!units)
        return lp_windows_last_error();
    if (units >= LP_PATH_SIZE || !lp_windows_narrow_path(full, found->absolute, LP_PATH_SIZE))
        return ENAMETOOLONG;
    found->to_open = lift_length_limit(full);
    return 0;
}

int lp_os_absolute_path(const char *path, char absolute[LP_PATH_SIZE]) {
    LP_KEEP_ERRORS;
    lp_windows_path found;
    int error = lp_windows_find_path(path, &found);
    if (!error)
        memcpy(absolute, found.absolute, strlen(found.absolute) + 1);
    return error;
}

static HANDLE handle_of_file(const lp_os_file *file) {
    return (HANDLE)(intptr_t)file->handle.descriptor;
}

/* Others may read, rename and delete it meanwhile, as on Linux, but not write to it. No reader of
 * traces runs here, so an older file is replaced in place, which keeps its access list. */
int lp_os_create_file_as(lp_os_file *file, const char *path, unsigned flags, unsigned permissions) {
    LP_KEEP_ERRORS;
    (void)permissions;
    memset(file, 0, sizeof *file);
    file->handle.descriptor = -1;
    file->flags = flags;
    lp_windows_path found;
    int error = lp_windows_find_path(path, &found);
    if (error)
        return error;
    memcpy(file->path, found.absolute, strlen(found.absolute) + 1);
    HANDLE handle = CreateFileW(found.to_open, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                NULL, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    file->is_in_use = handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
    if (file->is_in_use)
        return flags & LP_FILE_REPLACES ? EBUSY : EEXIST;
    if (handle == INVALID_HANDLE_VALUE)
        return lp_windows_last_error();
    file->was_created = GetLastError() != ERROR_ALREADY_EXISTS;
    file->handle.descriptor = (int)(intptr_t)handle;
    file->is_device = GetFileType(handle) != FILE_TYPE_DISK;
    LARGE_INTEGER size;
    file->is_pending = !file->is_device && GetFileSizeEx(handle, &size) && size.QuadPart > 0;
    if (file->is_pending && !(flags & LP_FILE_REPLACES)) {
        lp_os_close_file(file);
        return EEXIST;
    }
    return 0;
}

unsigned lp_os_permissions(const char *path) {
    (void)path;
    return LP_USUAL_PERMISSIONS;
}

int lp_os_write_file(lp_os_file *file, const void *bytes, size_t size) {
    LP_KEEP_ERRORS;
    if (file->is_pending && !SetEndOfFile(handle_of_file(file)))
        return lp_windows_last_error();
    file->is_pending = false;
    for (const char *rest = (const char *)bytes; size;) {
        DWORD written, piece = size < 1u << 30 ? (DWORD)size : 1u << 30;
        if (!WriteFile(handle_of_file(file), rest, piece, &written, NULL))
            return lp_windows_last_error();
        rest += written;
        size -= written;
    }
    return 0;
}

int lp_os_shorten_file(lp_os_file *file, size_t by) {
    LP_KEEP_ERRORS;
    LARGE_INTEGER back;
    back.QuadPart = -(LONGLONG)by;
    return SetFilePointerEx(handle_of_file(file), back, NULL, FILE_END) &&
                   SetEndOfFile(handle_of_file(file))
               ? 0
               : lp_windows_last_error();
}

int lp_os_close_file(lp_os_file *file) {
    LP_KEEP_ERRORS;
    bool is_open = file->handle.descriptor != -1;
    int error = is_open && !CloseHandle(handle_of_file(file)) ? lp_windows_last_error() : 0;
    file->handle.descriptor = -1;
    return error;
}

void lp_os_abandon_file(lp_os_file *file) {
    LP_KEEP_ERRORS;
    lp_windows_path found;
    if (file->was_created && !lp_windows_find_path(file->path, &found))
        DeleteFileW(found.to_open);
    file->was_created = false;
    lp_os_close_file(file);
}

void lp_os_leave_file(lp_os_file *file) {
    lp_os_close_file(file);
}

/* There is no folder here that all users share, so the owner is not looked at. */