/* The function names of an ELF file, by address. The file is mapped, and a hash table over its
 * symbol tables is built once. Every offset in it is checked, and nothing calls malloc. */
#ifndef LP_AUTOZONES_ELF_SYMBOLS_H
#define LP_AUTOZONES_ELF_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

/* All zero is a valid table with no names. */
typedef struct lp_elf_symbols {
    const char *file;
    size_t file_size;
    struct lp_elf_slot *slots;
    size_t slot_count;
} lp_elf_symbols;

/* A file that is missing, foreign or damaged gives a table with fewer names or none. */
lp_elf_symbols lp_elf_symbols_open(const char *path);
void lp_elf_symbols_close(lp_elf_symbols *symbols);

/* The function that starts at `address`, as the file counts addresses, or null. */
const char *lp_elf_symbols_find(const lp_elf_symbols *symbols, uintptr_t address);

#endif
