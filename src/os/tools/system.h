/* What a tool asks about its own process: the terminal, the heap, the machine. */
#ifndef LAPSE_OS_TOOLS_SYSTEM_H
#define LAPSE_OS_TOOLS_SYSTEM_H

#include "os/os.h"

typedef enum lp_standard_stream {
    LP_STDOUT = 1,
    LP_STDERR = 2
} lp_standard_stream;

bool lp_os_is_terminal(lp_standard_stream stream);
/* In columns; 0 if it is no terminal. */
unsigned lp_os_terminal_width(lp_standard_stream stream);
bool lp_os_is_in_foreground(lp_standard_stream stream);
/* Past stdio. Returns 0 or an errno value. */
int lp_os_write_output(const void *bytes, size_t size);
void lp_os_discard_output(void);

/* By Unicode's tables, whatever the user's locale. Where the system has none, a character stays as
 * it is and takes one column. */
uint32_t lp_os_lower_case(uint32_t character);
unsigned lp_os_character_width(uint32_t character);

uint64_t lp_os_heap_in_use(void);
/* Gives the system back what is free in the heaps of all threads. */
void lp_os_trim_heap(void);
/* From now on a large block goes back to the system when it is freed. */
void lp_os_return_large_blocks(void);

/* With up to 256 bytes that nobody can guess. False, with errno set, if the system has none. */
bool lp_os_fill_secret(void *bytes, size_t size);
unsigned lp_os_user_id(void);
void lp_os_host_name(char name[256]);
bool lp_os_own_path(char path[LP_PATH_SIZE]);
/* The ELF file that the kernel maps into every process, or null. */
const void *lp_os_kernel_module(size_t *size);

#endif
