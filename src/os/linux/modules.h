/* What the readers of modules in memory and in files share. */
#ifndef LAPSE_OS_LINUX_MODULES_H
#define LAPSE_OS_LINUX_MODULES_H

#include "../../base/bytes.h"
#include "../stacks.h"

#include <link.h>

/* The build id among the notes of a PT_NOTE segment; empty if there is none. */
lp_input lp_linux_find_build_id(const void *notes, const ElfW(Phdr) * segment);
/* Sets the module's path, and its build id or else its time: that of `file`, or if that is -1, of
 * the file at the path. */
void lp_linux_identify_module(lp_os_module *module, const char *path, int file, lp_input build_id);

#endif
