/* An open ELF file, and what tells it from other builds. */
#ifndef LAPSE_SYMBOLS_ELF_FILE_H
#define LAPSE_SYMBOLS_ELF_FILE_H

#include "base/bytes.h"

#include <gelf.h>

/* A zeroed struct is closed. What is read of it may be changed, in memory only. */
typedef struct lp_elf_file {
    Elf *elf;
    int fd;     /* or -1 */
    void *copy; /* of a module that has no file, or is for Windows */
    uint64_t
        origin; /* where a module for Windows was linked to start; locations count from there */
    int64_t modified_ns;
    uint64_t size;
    char *path;
} lp_elf_file;

/* Returns 0 or an errno value: ENOEXEC for what is neither ELF nor PE. "[vdso]" is this kernel's.
 */
int lp_elf_open(lp_elf_file *file, const char *path);
/* Gives up the descriptor. What has been read stays. */
void lp_elf_finish_reading(lp_elf_file *file);
void lp_elf_close(lp_elf_file *file);

/* `build_id` is in hexadecimal; "" matches a file that has none. */
bool lp_elf_has_build_id(const lp_elf_file *file, const char *build_id);
/* The checksum by which a module without a build id names its debug file. */
bool lp_elf_has_checksum(const lp_elf_file *file, uint32_t checksum);
/* The first section of a type, such as SHT_SYMTAB; or null. */
Elf_Scn *lp_elf_section(const lp_elf_file *file, uint32_t type);
/* Empty if it has none, or no content. */
const char *lp_elf_section_name(const lp_elf_file *file, Elf_Scn *section);
bool lp_elf_has_debug_info(const lp_elf_file *file);
/* Appends what is loaded at an address, and gives the number of the file's machine; or 0. */
unsigned lp_elf_read_code(const lp_elf_file *file, uint64_t address, uint64_t size,
                          lp_buffer *code);

#endif
