/* Windows executables and DLLs, which libdw cannot read, made into ELF files, which it can. */
#ifndef LAPSE_SYMBOLS_PE_FILE_H
#define LAPSE_SYMBOLS_PE_FILE_H

#include "base/bytes.h"
#include "os/os.h"

/* The section of the result that holds the CodeView record, which names a PDB file. */
#define LP_PDB_LINK_SECTION ".codeview"

/* Fills `image` with the file's DWARF, its functions and its build id, as an ELF file. Addresses in
 * that count from `*origin`. Returns 0 or an errno value: ENOEXEC unless it is a PE file for x64.
 */
int lp_pe_read_as_elf(int fd, size_t size, lp_buffer *image, uint64_t *origin);

/* Where a path of Windows' leads on this machine, through WSL or Wine. It stays as it is if it is
 * none, or nothing is there. */
const char *lp_pe_local_path(const char *path, char local[LP_PATH_SIZE]);

#endif
