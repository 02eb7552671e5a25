/* The call in a stack that its program's author would look for. */
#ifndef LAPSE_KINDS_WAITS_OWN_CALL_H
#define LAPSE_KINDS_WAITS_OWN_CALL_H

#include <lapse/reader.h>

/* The innermost that is not the C library's or a runtime's, or else the innermost of all. Null for
 * stack 0. */
const lapse_symbol *lp_own_call(const lapse_trace *trace, lapse_stack_id stack);

#endif
