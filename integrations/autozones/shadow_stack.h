/* Each thread's instrumented calls that have not returned, with the tokens of their zones. A thread
 * gets its shadow stack at its first call while recording, and loses it when it exits. */
#ifndef LP_AUTOZONES_SHADOW_STACK_H
#define LP_AUTOZONES_SHADOW_STACK_H

#include "mappings.h"

#include <lapse/lapse.h>

/* Where a call lies on the machine stack, against the call before it. */
typedef enum lp_placement {
    LP_SOMEWHERE_BELOW,
    LP_RIGHT_BELOW, /* no other frame is in between */
    LP_INLINED
} lp_placement;

/* A call that was inlined has the `sp` and `return_address` of the frame that holds it. */
typedef struct lp_call {
    uintptr_t function;
    uintptr_t sp; /* the frame's stack pointer on entry; 0 if that tells nothing of its life */
    uintptr_t return_address;
    uintptr_t hook_site; /* where the entry hook was called from */
    lapse_token zone;
    lp_placement placement;
} lp_call;

enum {
    LP_SHADOW_STACK_CALLS = 32 * LAPSE_MAX_DEPTH
};

typedef struct lp_shadow_stack {
    lp_call *top;
    const lapse_detail_local *locals; /* the thread's, which spares the hooks a second search */
    uintptr_t stack_start, stack_end; /* of the thread's own */
    uintptr_t lowest_sp;    /* while a hook runs on that stack, its stack pointer; else the start */
    bool is_in_nested_hook; /* one runs on another stack, or has interrupted the first */
    bool has_seen_exit;
    /* The first outlives every real call. The last stands for all calls that do not fit. */
    lp_call calls[LP_SHADOW_STACK_CALLS];
} lp_shadow_stack;

/* In place of a thread's shadow stack: its hooks do nothing. */
#define LP_HOOKS_CLOSED ((lp_shadow_stack *)1)

/* lapse/detail/self.h says why it is reached like this. */
#ifdef __x86_64__
extern __attribute__((visibility("hidden"))) intptr_t lp_shadow_stack_offset;
LAPSE_DETAIL_COLD intptr_t lp_locate_shadow_stack(void);
#define lp_this_shadow_stack                                                 \
    (*(lp_shadow_stack **)lapse_detail_thread_local(&lp_shadow_stack_offset, \
                                                    lp_locate_shadow_stack))

/* False where finding it takes a call. */
static inline bool lp_has_shadow_stack_at_hand(lp_shadow_stack **stack) {
    intptr_t offset = __atomic_load_n(&lp_shadow_stack_offset, __ATOMIC_RELAXED);
    if (__builtin_expect(!offset, 0))
        return false;
    __asm__ __volatile__("mov {%%fs:(%1), %0|%0, fs:[%1]}" : "=r"(*stack) : "r"(offset));
    return true;
}
#else
extern __attribute__((visibility("hidden"))) __thread lp_shadow_stack *lp_own_shadow_stack;
#define lp_this_shadow_stack lp_own_shadow_stack

static inline bool lp_has_shadow_stack_at_hand(lp_shadow_stack **stack) {
    *stack = lp_own_shadow_stack;
    return true;
}
#endif

static inline bool lp_is_shadow_stack(const lp_shadow_stack *stack) {
    return (uintptr_t)stack > (uintptr_t)LP_HOOKS_CLOSED;
}

/* Sets lp_this_shadow_stack, which is null, and returns it. */
lp_shadow_stack *lp_shadow_stack_create(void);

#endif
