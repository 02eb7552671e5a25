#include "os/tools/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *lp_temporary_folder(void) {
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* For file systems without O_TMPFILE, such as NFS. */
static int create_and_unlink(void) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/lapse-XXXXXX", lp_temporary_folder()) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

FILE *lp_temporary_file(void) {
    int fd = open(lp_temporary_folder(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        fd = create_and_unlink();
    if (fd < 0)
        return NULL;
    FILE *file = fdopen(fd, "w+");
    if (!file) {
        close(fd);
        errno = ENOMEM;
    }
    return file;
}
