/* The part of lines.h that reads DWARF. It is a library of its own, liblapse-lines.so, so that the
 * tool also loads on a machine without libdw, and puts none into programs that have no regions. */
#ifndef LAPSE_OPENMP_DEBUG_LINES_H
#define LAPSE_OPENMP_DEBUG_LINES_H

#include "lines.h"

typedef struct lp_code_in_module {
    uintptr_t address, bias;
    const char *path;
} lp_code_in_module;

/* Puts the source file and the line in place of the module that `place` has, if it finds them.
 * Returns why the module's debug information is of no use, as a clause, or null. */
typedef const char *lp_line_finder(const lp_code_in_module *code, lp_code_place *place);
__attribute__((visibility("default"))) lp_line_finder lp_find_debug_line;

#endif
