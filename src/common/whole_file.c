#include "common/whole_file.h"

#include "os/tools/files.h"

#include <errno.h>

static ssize_t write_bytes(void *file, const char *bytes, size_t size) {
    int error = lp_os_write_file(file, bytes, size);
    if (!error)
        return (ssize_t)size;
    errno = error;
    return 0;
}

int lp_open_whole_file(lp_os_file *file, const char *path, bool overwrite, FILE **stream) {
    int error = lp_os_create_file(file, path, LP_FILE_WHOLE | (overwrite ? LP_FILE_REPLACES : 0));
    if (error)
        return error;
    *stream = fopencookie(file, "w", (cookie_io_functions_t){.write = write_bytes});
    if (*stream)
        return 0;
    lp_os_abandon_file(file);
    return ENOMEM;
}

int lp_close_whole_file(lp_os_file *file, FILE *stream, int write_error) {
    bool has_failed = ferror(stream);
    int error = fclose(stream) ? errno : has_failed ? EIO : 0;
    if (!write_error && !error)
        return lp_os_close_file(file);
    lp_os_abandon_file(file);
    return write_error ? write_error : error;
}

int lp_write_whole_file(const char *path, bool overwrite, int (*write)(void *context, FILE *file),
                        void *context) {
    if (lp_os_is_other_than_file(path))
        return lp_os_status_of(LP_HERE, path).kind == LP_PATH_FOLDER ? EISDIR : EINVAL;
    lp_os_file file;
    FILE *stream;
    int error = lp_open_whole_file(&file, path, overwrite, &stream);
    return error ? error : lp_close_whole_file(&file, stream, write(context, stream));
}
