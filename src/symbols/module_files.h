/* Finds the files that describe one build of a module, on this machine only.
 *
 * A file is taken only if it has the module's build id. A module without one is told by the time
 * at which its file was modified, and its debug file by the checksum that it gives for that. */
#ifndef LAPSE_SYMBOLS_MODULE_FILES_H
#define LAPSE_SYMBOLS_MODULE_FILES_H

#include "base/bytes.h"
#include "symbols/elf_file.h"

#include <lapse/model.h>

/* Either may be closed. */
typedef struct lp_module_files {
    lp_elf_file own, debug;
    int error; /* why `own` is closed: an errno value, or ESTALE for another build */
} lp_module_files;

/* `folders`, with colons between them, are searched before /usr/lib/debug. `roots` is strings, each
 * with its NUL: other places where the module's path may start. */
lp_module_files lp_find_module_files(const lapse_definition *recorded, const char *folders,
                                     lp_input roots);

#endif
