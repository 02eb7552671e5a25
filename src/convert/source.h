/* The bytes of a file or a pipe, unpacked if they are gzip, read once from start to end. */
#ifndef LAPSE_CONVERT_SOURCE_H
#define LAPSE_CONVERT_SOURCE_H

#include <lapse/model.h>
#include <stdbool.h>

typedef struct lp_source lp_source;

/* Null with errno set. */
lp_source *lp_source_open(const char *path);
void lp_source_close(lp_source *source);

/* The first few kilobytes, or all if there is less. Looking at them reads nothing. */
lapse_text lp_source_head(const lp_source *source);
/* Whether the bytes are those of a regular file as it lies on disk. */
bool lp_source_is_plain_file(const lp_source *source);

/* Returns less than `size`, which is at most 1 GiB, only at the end or after a failure. */
size_t lp_source_read(lp_source *source, void *bytes, size_t size);
/* How many bytes were returned. */
uint64_t lp_source_offset(const lp_source *source);
/* The most that the part of the file read so far may expand to, in bytes. */
uint64_t lp_source_allowance(const lp_source *source);
/* From 0 to 1; 0 for a pipe. */
double lp_source_progress(const lp_source *source);

/* Null, or why reading failed. */
const char *lp_source_failure(const lp_source *source);
/* Whether packed data ended too early, which is no failure. */
bool lp_source_is_cut(const lp_source *source);

#endif
