/* The instructions of a function, with their source lines, as text. That is how a trace embeds them
 * (docs/format.md), so it needs neither the binary nor a disassembler where it is read. */
#ifndef LAPSE_SYMBOLS_LISTING_H
#define LAPSE_SYMBOLS_LISTING_H

#include "format/encoder.h"
#include "symbols/resolver.h"

#include <lapse/reader.h>

typedef struct lp_instruction {
    uint64_t address, size;
    const char *text;
    const char *file; /* these two are in the function itself */
    int32_t line;
    const char *inlined; /* the innermost function that it came from, or empty */
} lp_instruction;

/* Not generated code, nor the kernel's. */
bool lp_function_has_code(const lapse_trace *trace, const lapse_function *function);
/* Appends the listing that the trace has, or else one of each part of the function that a stack
 * passes through. */
bool lp_list_function(const lapse_trace *trace, lp_resolver *resolver, lapse_function_id function,
                      lp_buffer *listing, lapse_error *error);
/* Takes the next one off a listing that ends in a NUL, which it cuts into strings. */
bool lp_next_instruction(char **listing, lp_instruction *instruction);

bool lp_has_embedded_listing(const lapse_trace *trace, lapse_function_id function);
/* False if memory runs out. */
bool lp_embed_listing(const lapse_trace *trace, lapse_function_id function, lapse_text listing,
                      lp_encoder *encoder);

#endif
