/* All that this library needs from the operating system. Each platform has one file. */
#ifndef LAPSE_EASY_SRC_SYSTEM_H
#define LAPSE_EASY_SRC_SYSTEM_H

#include "../../../src/base/atomic.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum easy_lock {
    EASY_CAPTURE_LOCK,
    EASY_REGISTRY_LOCK
} easy_lock;

/* A forked child finds both free, and what the registry's guards whole. */
void lapse_easy_lock(easy_lock lock);
void lapse_easy_unlock(easy_lock lock);
void lapse_easy_call_in_forked_child(void (*call)(void));

uint32_t lapse_easy_process_id(void);
bool lapse_easy_is_first_thread(void);
/* Has `call` run when the calling thread ends. It must be the same for all threads. */
void lapse_easy_call_at_thread_end(void (*call)(void));

/* Makes a temporary file that goes when it is closed or the program ends, and has lapse_start
 * record to it. Returns 0 or an errno value, and in either case the folder's name. */
int lapse_easy_start_spool(int *spool, char *folder, size_t capacity);
/* Returns how much it read, or -1 and sets errno. */
int lapse_easy_read_spool(int spool, void *bytes, int size, int64_t at);
void lapse_easy_close_spool(int spool);
/* As fopen, for writing bytes, and not for child processes. */
FILE *lapse_easy_create_file(const char *path);
/* Opens a regular file for reading, and returns 0 or an errno value. EPERM if it, or a link that is
 * named in its place, belongs to neither this user nor root, or if anyone may write to it. */
int lapse_easy_open_trusted_file(const char *path, FILE **file);

#endif
