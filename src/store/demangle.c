/* A few hundred mangled bytes can stand for gigabytes. So libiberty hands the text over in pieces,
 * which allocates nothing and can be left half way. To spare the stack, it refuses a name of more
 * than half of DEMANGLE_RECURSION_LIMIT bytes. */
#include "demangle.h"

#include "base/bytes.h"

#include <lapse/base.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

typedef struct demangling {
    jmp_buf enough;
    size_t size;
    char text[LAPSE_MAX_NAME + 2]; /* a byte too many, so that it is cut like any long name */
} demangling;

static void take_piece(const char *piece, size_t size, void *context) {
    demangling *so_far = context;
    size = LP_MIN(size, sizeof so_far->text - 1 - so_far->size);
    memcpy(so_far->text + so_far->size, piece, size);
    so_far->size += size;
    if (so_far->size == sizeof so_far->text - 1)
        longjmp(so_far->enough, 1);
}

static bool demangle_into(demangling *so_far, const char *name) {
    if (setjmp(so_far->enough))
        return true;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_TYPES, take_piece, so_far) != 0;
}

char *lp_demangle(const char *name) {
    /* Without the prefix it would be taken for a type, and a function "f" would become "float". */
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    demangling so_far;
    so_far.size = 0;
    return demangle_into(&so_far, name) ? strndup(so_far.text, so_far.size) : NULL;
}
