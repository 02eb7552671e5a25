/* From one frame to its caller's, on the thread's own stack or on a copy of one.
 *
 * Finding a row of call frame information takes a search and an interpreter. But nearly every row
 * is a register and four offsets, which fit in a word, and those are kept in a cache that all
 * threads share without a lock. A step is then a look-up and three reads. Code with no table is
 * taken to have a frame pointer. */
#ifndef LAPSE_OS_LINUX_UNWIND_H
#define LAPSE_OS_LINUX_UNWIND_H

#include "cfi.h"

typedef struct lp_unwinding {
    /* `stack` is for the addresses from stack_address, or null if those are this process's own. */
    lp_thread_copy thread;
    uint64_t stack_address;
    /* Is asked about a word outside the stack, and makes that hold it if it can. May be null. */
    bool (*reach)(struct lp_unwinding *unwinding, uint64_t address);
    bool is_interrupted; /* the pc is an instruction's, not a return address */
    bool is_guessing;    /* some step had no table, or the stack may be damaged */
    bool was_guessed;    /* the last step had no table */
    bool is_whole;       /* it has found that the frame is the thread's outermost */
} lp_unwinding;

/* An address within the instruction that the frame is at. */
static inline uint64_t lp_unwinding_address(const lp_unwinding *unwinding) {
    return unwinding->thread.pc - !unwinding->is_interrupted;
}

/* `table`, which may be null, is that of the module there. False if it finds no caller. */
bool lp_unwind_step(lp_unwinding *unwinding, const lp_os_unwind_table *table, uint64_t bias);
/* On the thread's own stack, from a frame that has been visited: takes the usual steps, for as long
 * as they stay in the code from `start` and in the part of the stack that is known, and visits the
 * frames that they lead to. It may take none. False if the visitor wants no more. */
bool lp_unwind_within(lp_unwinding *unwinding, const lp_os_unwind_table *table, uint64_t bias,
                      uint64_t start, uint64_t size, lp_os_frame_visitor *visit, void *context);
/* As lp_unwind_step, for a function that has been called and has done nothing yet. */
bool lp_unwind_call(lp_unwinding *unwinding);
/* Whether it was interrupted in such a function, which its module's table leaves out. Some linkers'
 * stubs for calls between modules are like that, and the frame pointer would skip their caller. */
bool lp_unwinding_is_in_stub(const lp_unwinding *unwinding, lp_os_table_finder *find,
                             void *context);
/* For a copy of a stack without its frame pointer: sets that, if the function keeps one and its
 * code tells where. */
bool lp_search_for_frame(lp_unwinding *unwinding, lp_os_table_finder *find, lp_os_code_reader *read,
                         void *context);

#endif
