/* Functions and lines from the PDB file of a Windows module, by asking LLVM's llvm-symbolizer. */
#ifndef LAPSE_SYMBOLS_PDB_FILE_H
#define LAPSE_SYMBOLS_PDB_FILE_H

#include "format/stack_records.h"
#include "symbols/elf_file.h"

typedef struct lp_pdb lp_pdb;

/* Looks beside the module, where it was linked, and in `folders`, which have colons between them.
 * Null if it is not there, or with a sentence in `problem` if it is there and of no use. */
lp_pdb *lp_pdb_open(const lp_elf_file *module, const char *folders, char *problem, size_t capacity);
void lp_pdb_close(lp_pdb *pdb);

/* The address counts from the module's start. The list may come out empty. Its strings last until
 * the next call. */
void lp_pdb_find(lp_pdb *pdb, uint64_t address, lp_symbol_list *list);

#endif
