#include "server/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

int lp_give_final_name(const char *temporary, const char *path, bool overwrite) {
    if (!overwrite) {
        if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
            return 0;
        /* Network file systems lack the flag; there, looking first is the best to be had. */
        if (access(path, F_OK) == 0)
            return EEXIST;
    }
    return rename(temporary, path) == 0 ? 0 : errno;
}

int lp_write_whole_file(const char *path, bool overwrite, int (*write)(void *context, FILE *file),
                        void *context) {
    static atomic_uint written;
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !overwrite))
        return S_ISREG(status.st_mode) ? EEXIST : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.part-%d-%u", path, getpid(), written++) >=
        PATH_MAX)
        return ENAMETOOLONG;
    FILE *file = fopen(temporary, "wxe");
    if (!file)
        return errno;
    int cause = write(context, file);
    if (fclose(file) != 0 && !cause)
        cause = errno;
    if (!cause)
        cause = lp_give_final_name(temporary, path, overwrite);
    if (cause)
        unlink(temporary);
    return cause;
}
