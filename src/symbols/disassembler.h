/* Machine code as text: x86-64 by Zydis, in Intel's syntax, and aarch64 by Capstone. Capstone could
 * do both, but it loses its place at many of the newer vector instructions of x86. A build may lack
 * either library. */
#ifndef LAPSE_SYMBOLS_DISASSEMBLER_H
#define LAPSE_SYMBOLS_DISASSEMBLER_H

#include "base/bytes.h"

typedef struct lp_decoded {
    uint64_t address;
    uint64_t target; /* of a direct call or jump, or 0 */
    size_t size;
    const char *text;
} lp_decoded;

typedef void lp_decoded_visitor(void *context, const lp_decoded *instruction);

/* `machine` is ELF's number for it. Bytes that make no instruction are shown as data. False if this
 * build cannot read that machine's code. */
bool lp_disassemble(unsigned machine, lp_input code, uint64_t address, lp_decoded_visitor *visit,
                    void *context);

#endif
