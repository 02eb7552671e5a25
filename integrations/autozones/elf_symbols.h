/* The function names of an ELF file, by address. Its names are mapped, and a hash table over its
 * symbol tables is built once. Every offset in it is checked, and nothing calls malloc. The rest of
 * the file is not mapped, since a program that locks its memory would lock all of that. */
#ifndef LP_AUTOZONES_ELF_SYMBOLS_H
#define LP_AUTOZONES_ELF_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lp_elf_function {
    uintptr_t address;
    const char *name;
    const char *source;    /* the base name of a static function's file; may be empty */
    uint32_t twins_before; /* with this name and this source */
    bool has_twin;         /* another function has this name */
} lp_elf_function;

typedef struct lp_elf_piece {
    const char *bytes;
    size_t size;
} lp_elf_piece;

/* All zero is a valid table with no names. */
typedef struct lp_elf_symbols {
    bool has_file;
    lp_elf_piece names[2]; /* those that it exports, and all */
    lp_elf_function *slots;
    size_t slot_count;
} lp_elf_symbols;

/* A file that is missing, foreign or damaged gives a table with fewer names or none. */
lp_elf_symbols lp_elf_symbols_open(const char *path);
void lp_elf_symbols_close(lp_elf_symbols *symbols);

/* The function that starts at `address`, as the file counts addresses, or null. */
const lp_elf_function *lp_elf_symbols_find(const lp_elf_symbols *symbols, uintptr_t address);

/* Copies the name of the function or variable that holds `address`, and gives how far into it that
 * is. It searches the file anew, and keeps nothing. */
bool lp_elf_name_place(const char *path, uintptr_t address, char *name, size_t capacity,
                       uintptr_t *offset);

#endif
