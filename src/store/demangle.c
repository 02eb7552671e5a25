/* A few hundred mangled bytes can stand for gigabytes. So libiberty hands the text over in pieces,
 * which allocates nothing and can be left half way. To spare the stack, it refuses a name of more
 * than half of DEMANGLE_RECURSION_LIMIT bytes. */
#include "store/demangle.h"

#include "base/bytes.h"

#include <lapse/base.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#define OPTIONS (DMGL_PARAMS | DMGL_TYPES)
#define MOST_PARTS_SEARCHED 100000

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

typedef int demangler(const char *name, int options, demangle_callbackref take, void *context);

static bool demangle_into(demangling *so_far, demangler *demangle, const char *name) {
    if (setjmp(so_far->enough))
        return true;
    return demangle(name, OPTIONS, take_piece, so_far) != 0;
}

static char *demangle_by(demangler *demangle, const char *name) {
    demangling so_far;
    so_far.size = 0;
    return demangle_into(&so_far, demangle, name) ? strndup(so_far.text, so_far.size) : NULL;
}

/* Counts a part as often as the name refers to it. Returns what is left, or less than 0. */
static int count_down(const struct demangle_component *part, int left) {
    if (!part || --left < 0)
        return left;
    switch (part->type) {
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return left;
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
    case DEMANGLE_COMPONENT_LAMBDA:
        return count_down(part->u.s_unary_num.sub, left);
    default: /* later types differ between releases, so what they hold is not known */
        return part->type > DEMANGLE_COMPONENT_THROW_SPEC
                   ? -1
                   : count_down(part->u.s_binary.right, count_down(part->u.s_binary.left, left));
    }
}

/* To expand a parameter pack, libiberty first searches all parts below it, and hands nothing over
 * meanwhile. */
static bool may_take_too_long(const char *name) {
    if (!strstr(name, "Dp") && !strstr(name, "sp") && !strstr(name, "sZ"))
        return false;
    if (strlen(name) > DEMANGLE_RECURSION_LIMIT / 2)
        return true;
    void *memory = NULL;
    const struct demangle_component *whole = cplus_demangle_v3_components(name, OPTIONS, &memory);
    if (!whole)
        return true;
    int left = count_down(whole, MOST_PARTS_SEARCHED);
    free(memory);
    return left < 0;
}

char *lp_demangle(const char *name) {
    /* Without the prefix it would be taken for a type, and a function "f" would become "float". */
    if (strncmp(name, "_Z", 2) != 0 || may_take_too_long(name))
        return NULL;
    return demangle_by(cplus_demangle_v3_callback, name);
}

/* Rust comes first, since a name in its older scheme is one of C++ too. */
char *lp_demangle_symbol(const char *name) {
    char *rust = demangle_by(rust_demangle_callback, name);
    return rust ? rust : lp_demangle(name);
}
