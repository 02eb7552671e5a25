/* The profiler's messages, which are the same on every platform. */
#include "os.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lp_os_say(const char *format, ...) {
    const int programs_errno = errno;
    char line[LP_LINE_SIZE] = "lapse: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size - 1, format, arguments);
    va_end(arguments);
    for (; line[size]; size++)
        if ((unsigned char)line[size] < ' ' || line[size] == 0x7f)
            line[size] = '?';
    memcpy(line + size, "\n", 2);
    lp_os_write_error(line);
    errno = programs_errno;
}

const char *lp_os_explain_file_error(int error) {
    if (error == EBUSY)
        return "another process is writing it";
    return error == EAGAIN ? "nothing reads it" : strerror(error);
}
