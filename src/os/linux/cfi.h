/* Call frame information: the .eh_frame tables that compilers emit for exceptions, also for C.
 *
 * For each instruction they give a row: how to find the canonical frame address (CFA), which is the
 * caller's stack pointer, and from that the caller's registers. Of those only the few are followed
 * that compilers and libc's assembly base a CFA on. Tables are not trusted: reads stay within them.
 * The formats are in the DWARF standard (6.4) and the Linux Standard Base ("Exception Frames"). */
#ifndef LAPSE_OS_LINUX_CFI_H
#define LAPSE_OS_LINUX_CFI_H

#include "../../base/bytes.h"
#include "../stacks.h"

/* As DWARF numbers them. */
#ifdef __aarch64__
enum {
    LP_STACK_POINTER = 31,
    LP_FRAME_POINTER = 29,
    LP_RETURN_ADDRESS = 30,
    LP_BASE_POINTER = 19
};
#else
enum {
    LP_STACK_POINTER = 7,
    LP_FRAME_POINTER = 6,
    LP_RETURN_ADDRESS = 16,
    LP_BASE_POINTER = 3
};
#endif

#define LP_FOLLOWED_REGISTERS 3

static inline unsigned lp_followed_register(unsigned place) {
    return place == 0 ? LP_RETURN_ADDRESS : place == 1 ? LP_FRAME_POINTER : LP_BASE_POINTER;
}

/* A piece of a module that holds .eh_frame_hdr and .eh_frame. Addresses are as linked. */
struct lp_os_unwind_table {
    const uint8_t *bytes;
    size_t size;
    uint64_t address; /* of the bytes */
    uint64_t index;   /* that of .eh_frame_hdr */
    uint64_t entry;   /* where the module starts to run, if it is a program; else 0 */
    uint64_t key;     /* a hash that differs between tables */
};

typedef enum lp_cfi_way {
    LP_CFI_UNCHANGED,
    LP_CFI_UNKNOWN,
    LP_CFI_AT_OFFSET, /* from the CFA */
    LP_CFI_IS_OFFSET,
    LP_CFI_IS_REGISTER, /* plus the offset */
    LP_CFI_AT_EXPRESSION,
    LP_CFI_IS_EXPRESSION
} lp_cfi_way;

typedef struct lp_cfi_rule {
    lp_cfi_way way;
    uint32_t number; /* of the register, or of bytes in the expression */
    int64_t offset;
    const uint8_t *expression;
} lp_cfi_rule;

typedef struct lp_cfi_row {
    lp_cfi_rule cfa;
    lp_cfi_rule rules[LP_FOLLOWED_REGISTERS];
    bool is_signal_frame; /* its "caller" was interrupted, and did not call */
} lp_cfi_row;

/* False if the table does not cover the address, or makes no sense. */
bool lp_cfi_find_row(const lp_os_unwind_table *table, uint64_t address, lp_cfi_row *row);
/* Where .eh_frame starts, for a table that so far holds only the head of its index; or 0. */
uint64_t lp_cfi_frames_address(const lp_os_unwind_table *table);
/* For a table that holds only .eh_frame, as gcc links a static program: puts an index after it, and
 * adds that to the table. There must be room for as many bytes again, and LP_CFI_INDEX_HEAD. */
#define LP_CFI_INDEX_HEAD 16
void lp_cfi_append_index(lp_os_unwind_table *table, uint8_t *end);

/* Numbers as DWARF has them. An unsigned LEB128 is a varint. */
int64_t lp_cfi_signed(lp_input *input, unsigned width);
int64_t lp_cfi_signed_leb(lp_input *input);

#endif
