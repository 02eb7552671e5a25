/* Going on after whoever started this process has seen it exit. */
#include "os/tools/processes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* All that Lapse opens closes on exec, so any other descriptor was inherited. */
static void close_inherited_descriptors(void) {
    DIR *list = opendir("/proc/self/fd");
    if (!list)
        return;
    for (const struct dirent *entry; (entry = readdir(list));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
    closedir(list);
}

/* Messages still go to a terminal or a file. Of a pipe, somebody waits for the end. */
static void give_up_standard_streams(void) {
    struct stat status;
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) == 0 && fstat(stream, &status) == 0 &&
            (stream != STDERR_FILENO || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
            dup2(nowhere, stream);
    close(nowhere);
}

int lp_os_fork_into_background(void) {
    int done[2];
    if (pipe2(done, O_CLOEXEC))
        return -1;
    pid_t child = fork();
    if (child == 0) {
        setsid();
        close_inherited_descriptors();
        give_up_standard_streams();
    }
    close(done[1]);
    char nothing;
    if (child > 0)
        TEMP_FAILURE_RETRY(read(done[0], &nothing, 1));
    close(done[0]);
    return child;
}
