/* The functions of an ELF symbol table, by address. It is all there is without debug information.
 */
#ifndef LAPSE_SYMBOLS_SYMBOL_TABLE_H
#define LAPSE_SYMBOLS_SYMBOL_TABLE_H

#include "base/map.h"
#include "symbols/elf_file.h"
#include "symbols/ranges.h"

/* A zeroed struct is empty. It needs its file to stay open. */
typedef struct lp_symbol_table {
    lp_ranges functions;
    const char *names;
    lp_map twins; /* from the start of a static function that shares its name, to its source file */
} lp_symbol_table;

/* `type` is SHT_SYMTAB or SHT_DYNSYM. False if the file has no such table. */
bool lp_symbol_table_read(lp_symbol_table *table, const lp_elf_file *file, uint32_t type);
/* From malloc, demangled; null unless the address lies within a function. `*source` gets the name
 * of its source file, if that is needed to tell it from another; else null. */
char *lp_symbol_table_find(const lp_symbol_table *table, uint64_t address, const char **source);
void lp_symbol_table_free(lp_symbol_table *table);

#endif
