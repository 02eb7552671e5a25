/* Other processes, through /proc. */
#include "../ancestors.h"
#include "linux.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The line starts with "PID (NAME) STATE PARENT", and the name may hold anything. */
uint32_t lp_os_parent_of(uint32_t process) {
    LP_KEEP_ERRNO;
    char path[48], line[128];
    snprintf(path, sizeof path, "/proc/%u/stat", (unsigned)process);
    lp_linux_read_text(path, line, sizeof line);
    const char *rest = strrchr(line, ')');
    return rest && strlen(rest) > 4 ? (uint32_t)strtoul(rest + 4, NULL, 10) : 0;
}

bool lp_os_reads_a_terminal(uint32_t process) {
    LP_KEEP_ERRNO;
    static const char terminals[] = "/dev/pts/";
    char path[48], input[sizeof terminals - 1];
    snprintf(path, sizeof path, "/proc/%u/fd/0", (unsigned)process);
    return readlink(path, input, sizeof input) == (ssize_t)sizeof input &&
           memcmp(input, terminals, sizeof input) == 0;
}

bool lp_os_each_word_of(uint32_t process, lp_word_list list,
                        void (*visit)(void *context, const char *word), void *context) {
    LP_KEEP_ERRNO;
    char path[48], piece[2048], word[LP_WORD_SIZE];
    snprintf(path, sizeof path, "/proc/%u/%s", (unsigned)process,
             list == LP_ARGUMENTS ? "cmdline" : "environ");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t length = 0;
    for (ssize_t size; (size = read(file, piece, sizeof piece)) > 0;) {
        for (ssize_t i = 0; i < size; i++) {
            word[length] = piece[i];
            length += length + 1 < sizeof word;
            if (piece[i])
                continue;
            visit(context, word);
            length = 0;
        }
    }
    close(file);
    return true;
}
