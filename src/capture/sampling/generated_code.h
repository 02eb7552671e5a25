/* Names for the code that one process generates, from its perf map: a line "START SIZE NAME" for
 * each function, in hexadecimal, of which a later one replaces those that it overlaps.
 *
 * The map is read as it grows, since addresses are used again. A function's location is made from
 * its name, so it is one location wherever and in whichever process the code lies. Some runtimes
 * write their map only as they end, so addresses that had no name are then looked up once more. */
#ifndef LAPSE_CAPTURE_SAMPLING_GENERATED_CODE_H
#define LAPSE_CAPTURE_SAMPLING_GENERATED_CODE_H

#include "../../format/encoder.h"

typedef struct lp_generated_code lp_generated_code;

/* Null if memory runs out. A forked child also has the code of `parent`, which may be null. */
lp_generated_code *lp_generated_code_create(lp_encoder *encoder, uint32_t process_id,
                                            lp_generated_code *parent);
void lp_generated_code_release(lp_generated_code *code);

typedef enum lp_generated_kind {
    LP_NOT_LISTED,
    LP_LISTED_FUNCTION,
    LP_LISTED_TRAMPOLINE /* one of Python's, which stands for a function that is interpreted */
} lp_generated_kind;

lp_generated_kind lp_generated_code_kind(lp_generated_code *code, uint64_t address);
/* For any address that lies in no module. 0 if memory runs out. */
lapse_location_id lp_generated_code_locate(lp_generated_code *code, uint64_t address);

#endif
