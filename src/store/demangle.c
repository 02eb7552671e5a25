#include "demangle.h"

#include "base/bytes.h"

#include <lapse/base.h>
#include <setjmp.h>

/* GCC's demangler as libsupc++ has it: the one behind __cxa_demangle, but handing its text over in
 * pieces and allocating nothing. A few hundred mangled bytes can stand for gigabytes, and this form
 * can be left half way. Returns 0 on success. */
int __gcclibcxx_demangle_callback(const char *name,
                                  void (*take)(const char *piece, size_t size, void *context),
                                  void *context);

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
    return __gcclibcxx_demangle_callback(name, take_piece, so_far) == 0;
}

char *lp_demangle(const char *name) {
    /* Without the prefix it would be taken for a type, and a function "f" would become "float". */
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    demangling so_far;
    so_far.size = 0;
    return demangle_into(&so_far, name) ? strndup(so_far.text, so_far.size) : NULL;
}
