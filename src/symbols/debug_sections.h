/* Opens a file's DWARF, after mending in memory what libdw would misread or pass over.
 *
 * It unpacks zstd only from elfutils 0.189 on. And a linker leaves the lines of the functions that
 * it drops, as if they began at address 0. libdw sorts all of a unit's lines by address, so those
 * of a large dropped function would end up among those of the live ones. */
#ifndef LAPSE_SYMBOLS_DEBUG_SECTIONS_H
#define LAPSE_SYMBOLS_DEBUG_SECTIONS_H

#include "symbols/elf_file.h"

#include <elfutils/libdw.h>

/* A zeroed struct is closed. */
typedef struct lp_debug_sections {
    Dwarf *dwarf;        /* null if the file has none that can be read */
    uint64_t code_from;  /* anything lower was dropped */
    const char *problem; /* why not all can be read, as a clause; or null */
    void **unpacked;
    size_t unpacked_count, unpacked_capacity;
} lp_debug_sections;

/* Once for a file, which must stay open until the close. */
void lp_debug_sections_open(lp_debug_sections *sections, const lp_elf_file *file);
void lp_debug_sections_close(lp_debug_sections *sections);

#endif
