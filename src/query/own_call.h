/* Which call of a stack to show where there is room for one: that which the program's author would
 * look for, and not the C library's or a runtime's, such as operator new or std::mutex::lock. */
#ifndef LAPSE_QUERY_OWN_CALL_H
#define LAPSE_QUERY_OWN_CALL_H

#include "store/calls.h"

/* The innermost, which may be inlined; failing that, the innermost of all. */
lp_call lp_programs_own_call(const lapse_trace *trace, lapse_stack_id stack);
/* The real function that holds it, unless that is a runtime's. */
lp_call lp_programs_own_real_call(const lapse_trace *trace, lapse_stack_id stack);
/* The name of that, or null for no stack. */
const char *lp_programs_own_function(const lapse_trace *trace, lapse_stack_id stack);

#endif
