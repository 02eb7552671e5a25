/* The processes that started this one, as far as the system shows them. Nothing here allocates or
 * changes errno. */
#ifndef LAPSE_OS_ANCESTORS_H
#define LAPSE_OS_ANCESTORS_H

#include <stdbool.h>
#include <stdint.h>

/* 0 if it has none, or that cannot be told. */
uint32_t lp_os_parent_of(uint32_t process);
bool lp_os_reads_a_terminal(uint32_t process);

typedef enum lp_word_list {
    LP_ARGUMENTS,
    LP_FIRST_ENVIRONMENT /* as NAME=VALUE, without what the process has changed since */
} lp_word_list;

enum {
    LP_WORD_SIZE = 320
};

/* Words are cut to LP_WORD_SIZE. False if the list may not be read. */
bool lp_os_each_word_of(uint32_t process, lp_word_list list,
                        void (*visit)(void *context, const char *word), void *context);

#endif
