/* Call stacks on zones, messages and memory events. Include <lapse/lapse.h>.
 *
 * `depth` is how many frames to record, innermost first, or 0 for none. Functions that were inlined
 * come on top of that. A stack that ends before either that depth or its thread's outermost
 * function is marked as cut short, as is one that would pass LAPSE_MAX_STACK_DEPTH. `from` is null
 * for a stack that starts in the calling function; a wrapper leaves itself out by passing
 * LAPSE_CALLER.
 *
 * Optimised code needs no frame pointers. No stack is taken while nothing is recorded. On Linux
 * these take no lock, so they too are safe inside malloc and in signal handlers. */
#ifndef LAPSE_STACKS_H
#define LAPSE_STACKS_H

#include "events.h"

/* Where the function that this stands in was called from. That function must not be inlined. */
#ifdef LAPSE_DETAIL_GNU
#define LAPSE_CALLER __builtin_return_address(0)
#else
#include <intrin.h>
#define LAPSE_CALLER _ReturnAddress()
#endif

#ifdef LAPSE_ENABLE

/* The stack is taken before the zone begins, so that its time is not the zone's. */
LAPSE_API lapse_token lapse_begin_with_stack(lapse_site *site, unsigned depth, const void *from);
/* A note for an open zone of any kind. The last one counts. */
LAPSE_API void lapse_zone_stack(lapse_token zone, unsigned depth, const void *from);

/* For an interpreter. A call is a line in a script's function, which starts at `function_line`. Its
 * id lasts as long as the process, and equal calls have the same one. */
LAPSE_API lapse_id lapse_script_call_define(const char *function, const char *file,
                                            uint32_t function_line, uint32_t line);
/* As lapse_zone_stack, with such calls in place of the thread's own, innermost first. */
LAPSE_API void lapse_zone_script_stack(lapse_token zone, const lapse_id *calls, unsigned count);

LAPSE_API void lapse_message_with_stack(lapse_severity severity, uint32_t color, const char *text,
                                        size_t size, unsigned depth, const void *from);
LAPSE_API void lapse_alloc_with_stack(lapse_id pool, const void *address, size_t size,
                                      unsigned depth, const void *from);
LAPSE_API void lapse_free_with_stack(lapse_id pool, const void *address, unsigned depth,
                                     const void *from);
LAPSE_API void lapse_free_all_with_stack(lapse_id pool, unsigned depth, const void *from);

#endif

#include "detail/stacks.h"

#define LAPSE_ZONE_STACK(name, depth) LAPSE_ZONE_STACK_AS(LAPSE_DETAIL_UNIQUE, name, depth)
#define LAPSE_ZONE_STACK_AS(z, name, depth) LAPSE_DETAIL_WITH_STACK(SCOPED, z, name, depth)
#define LAPSE_BEGIN_STACK(z, name, depth) LAPSE_DETAIL_WITH_STACK(EXPLICIT, z, name, depth)

#define LAPSE_MESSAGE_STACK(text, depth) \
    lapse_message_with_stack(LAPSE_INFO, 0, text, LAPSE_TERMINATED, depth, NULL)
#define LAPSE_ALLOC_STACK(address, size, depth) \
    lapse_alloc_with_stack(0, address, size, depth, NULL)
#define LAPSE_FREE_STACK(address, depth) lapse_free_with_stack(0, address, depth, NULL)

#endif
