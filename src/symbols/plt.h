/* The stubs through which a module calls into others, named as objdump names them: memcpy@plt.
 *
 * No symbol covers them. Each jumps through a slot, and the relocation of that slot says to what.
 * Linkers order the stubs as they like, so the slot is read from the stub's code. */
#ifndef LAPSE_SYMBOLS_PLT_H
#define LAPSE_SYMBOLS_PLT_H

#include "symbols/symbol_table.h"

/* A zeroed struct is empty. It does not need its file. */
typedef struct lp_plt {
    lp_ranges stubs; /* the value is where the name starts */
    lp_buffer names;
} lp_plt;

/* `functions` are the module's own, for those that it chooses among at run time. Of machines other
 * than x86-64 and aarch64 it finds no stubs. */
void lp_plt_read(lp_plt *plt, const lp_elf_file *file, const lp_symbol_table *functions);
const char *lp_plt_name(const lp_plt *plt, const lp_range *stub);
void lp_plt_free(lp_plt *plt);

#endif
