/* Reads a file of JSON a value at a time, so that it may be of any size and a fault costs one
 * value.
 *
 * It holds a window on the text, twice: the library parses one copy in place. If that fails, the
 * value is repaired from the other copy and parsed again. What lies between values is left to the
 * caller. */
#ifndef LAPSE_CONVERT_JSON_READER_H
#define LAPSE_CONVERT_JSON_READER_H

#include "convert/json/library.h"

typedef struct lp_json_reader lp_json_reader;

/* Null if memory runs out. */
lp_json_reader *lp_json_reader_create(lp_input_file *source);
/* False if memory ran out at any point; the text then seemed to end. */
bool lp_json_reader_close(lp_json_reader *reader);

/* The next few kilobytes, or all that is left. It lasts until the next call of this or of
 * lp_json_read. */
lapse_text lp_json_ahead(lp_json_reader *reader);
void lp_json_skip(lp_json_reader *reader, size_t size);
/* Goes back by one byte, which is to read as `c`. */
void lp_json_put_back(lp_json_reader *reader, char c);

/* How many bytes of text lie behind. */
uint64_t lp_json_position(const lp_json_reader *reader);
/* The offset in the source of a position ahead, or within the value last read. It may be slow. */
uint64_t lp_json_source_offset(const lp_json_reader *reader, uint64_t position);

typedef struct lp_json_fault {
    const char *cause; /* a sentence; null if the value was read */
    uint64_t position;
    bool is_cut; /* the text ends inside the value */
} lp_json_fault;

/* Tells the visitor the object, array or string that lies ahead, and moves past what it has told.
 * After a fault it moves on by one byte, since whole values may have been taken for a part of the
 * broken one; or to the fault, if looking again would take much longer than the file deserves. */
lp_json_fault lp_json_read(lp_json_reader *reader, const lp_json_visitor *visitor, void *context);

#endif
