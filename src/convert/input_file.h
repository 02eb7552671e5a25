/* The bytes of a file or a pipe, unpacked if they are gzip, read once from start to end. */
#ifndef LAPSE_CONVERT_INPUT_FILE_H
#define LAPSE_CONVERT_INPUT_FILE_H

#include <lapse/model.h>
#include <stdbool.h>

typedef struct lp_input_file lp_input_file;

/* Null with errno set. */
lp_input_file *lp_input_file_open(const char *path);
void lp_input_file_close(lp_input_file *source);

/* The first few kilobytes, or all if there is less. Looking at them reads nothing. */
lapse_text lp_input_file_head(const lp_input_file *source);
/* -1 unless the bytes are those of a regular file as it lies on disk. */
int lp_input_file_plain_descriptor(const lp_input_file *source);

/* Returns less than `size`, which is at most 1 GiB, only at the end or after a failure. */
size_t lp_input_file_read(lp_input_file *source, void *bytes, size_t size);
/* How many bytes were returned. */
uint64_t lp_input_file_offset(const lp_input_file *source);
/* The most that the part of the file read so far may expand to, in bytes. */
uint64_t lp_input_file_allowance(const lp_input_file *source);
/* From 0 to 1; 0 for a pipe. */
double lp_input_file_progress(const lp_input_file *source);

/* Null, or why reading failed. */
const char *lp_input_file_failure(const lp_input_file *source);
/* Whether packed data ended too early, which is no failure. */
bool lp_input_file_is_cut(const lp_input_file *source);

#endif
