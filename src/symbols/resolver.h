/* Looks up the symbols of addresses in modules, and keeps each module's files for the next.
 * One thread at a time may use it. It reads only files of this machine. */
#ifndef LAPSE_SYMBOLS_RESOLVER_H
#define LAPSE_SYMBOLS_RESOLVER_H

#include "format/stack_records.h"

/* Folders with binaries and debug files, with colons between them. */
#define LP_DEBUG_PATH_VARIABLE "LAPSE_DEBUG_PATH"

typedef struct lp_resolver lp_resolver;
typedef struct lp_binary lp_binary;

/* These two give null if memory runs out. A binary lasts as long as its resolver. */
lp_resolver *lp_resolver_create(void);
lp_binary *lp_resolver_open(lp_resolver *resolver, const lapse_definition *module);
void lp_resolver_destroy(lp_resolver *resolver);
/* Modules that are opened from now on are also looked for with this in front of their paths. */
void lp_resolver_add_root(lp_resolver *resolver, const char *root);

/* Whether a file of this build was found. */
bool lp_binary_is_found(const lp_binary *binary);
/* A sentence on why not, or on why its debug information is of no use; else null. */
const char *lp_binary_problem(const lp_binary *binary);
/* Stripped code is named by the offset at which its function starts, and where no unwind table says
 * that, the list is empty. Its strings, some null, last until the next call. */
void lp_binary_find(lp_binary *binary, uint64_t address, lp_symbol_list *list);
/* The function around an address, or the part of it that lies in one piece. False if that is not
 * known. */
bool lp_binary_extent(lp_binary *binary, uint64_t address, uint64_t *start, uint64_t *size);
/* Appends so much of its code, and gives ELF's number for its machine; or 0 if the code is not
 * there, as when only a debug file was found. */
unsigned lp_binary_read_code(const lp_binary *binary, uint64_t address, uint64_t size,
                             lp_buffer *code);

#endif
