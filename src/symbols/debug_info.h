/* From an address to its function, file, line and inlined functions, by DWARF through libdw.
 *
 * libdw's own look-ups go through a whole unit each time, and need tables that clang leaves out. So
 * the units are indexed on opening, and a unit's functions at the first address in it. Its layer
 * for whole processes, libdwfl, is not used: that is the one that asks debuginfod servers. */
#ifndef LAPSE_SYMBOLS_DEBUG_INFO_H
#define LAPSE_SYMBOLS_DEBUG_INFO_H

#include "format/stack_records.h"
#include "symbols/debug_sections.h"

typedef struct lp_debug_info lp_debug_info;

/* Null if there is none. The sections must stay open. */
lp_debug_info *lp_debug_info_open(const lp_debug_sections *sections);
void lp_debug_info_close(lp_debug_info *info);

/* The list may come out empty, or with a null name for the outermost function, as in assembly. Its
 * strings last until the close. */
void lp_debug_info_find(lp_debug_info *info, uint64_t address, lp_symbol_list *list);

#endif
