#include "demangle.h"

#include <string.h>

/* From the C++ runtime, whose header is not for C. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

char *lp_demangle(const char *name) {
    /* Without the prefix it would be taken for a type, and a function "f" would become "float". */
    int status;
    return strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
}
