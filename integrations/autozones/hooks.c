/* Automatic zones: the two functions that -finstrument-functions calls on every entry and exit.
 *
 * Entry pushes a call on the thread's shadow stack and begins its zone; exit pops and ends it.
 * longjmp, and an exception under clang, leave frames without their exit hooks, so each hook first
 * ends the calls that the machine stack shows to be abandoned. In doubt a call is taken to be
 * alive: it then ends with its parent at the latest.
 *
 * Stack pointers can be compared only on the thread's own stack, and the shadow stack cannot be
 * judged while a hook is changing it. So a hook on a fiber or an alternate signal stack, or one
 * that interrupted another, is a "guest": it pushes calls with no stack pointer and pops only such
 * calls. A hook inside a guest does nothing, which ends the recursion if libc is instrumented. */
#include "modules.h"
#include "shadow_stack.h"
#include "site_cache.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))

/* Pairs with the same fence in a signal handler on this thread, which must see the stores to the
 * shadow stack in program order. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#ifdef __x86_64__
#define CALLS_PUSH_RETURN_ADDRESS true
#else
#define CALLS_PUSH_RETURN_ADDRESS false
#endif

enum {
    /* How far into a function its own call of the entry hook may be. */
    MAX_PROLOGUE_BYTES = 256,
    /* How much of a frame is searched for its return address. */
    MAX_SEARCH_BYTES = 16384
};

INLINE lp_call *overflow_marker(lp_shadow_stack *stack) {
    return &stack->calls[LP_SHADOW_STACK_CALLS - 1];
}

INLINE lp_call *frame_of(lp_call *call) {
    while (call->placement == LP_INLINED)
        call--;
    return call;
}

INLINE void end_zone(lp_call *call) {
    lapse_token zone = call->zone;
    call->zone = 0;
    lapse_end(zone);
}

INLINE void pop(lp_shadow_stack *stack) {
    lp_call *call = stack->top;
    end_zone(call);
    SIGNAL_FENCE();
    stack->top = call - 1;
}

INLINE void pop_through(lp_shadow_stack *stack, const lp_call *call) {
    while (stack->top >= call)
        pop(stack);
}

INLINE lapse_token begin_zone(uintptr_t function) {
    lapse_site *site = lp_site_cache_find(function);
    if (!LIKELY(site) && lapse_is_recording())
        site = lp_name_function(function);
    return site ? lapse_begin(site) : 0;
}

/* The slot is claimed before it is filled, so that a signal handler takes the next one. */
INLINE void push(lp_shadow_stack *stack, lp_call call) {
    lp_call *slot = stack->top + 1;
    stack->top = slot;
    SIGNAL_FENCE();
    *slot = call;
    slot->zone = begin_zone(call.function);
}

OUT_OF_LINE void push_or_overflow(lp_shadow_stack *stack, lp_call call) {
    lp_call *marker = overflow_marker(stack);
    if (stack->top + 1 < marker) {
        push(stack, call);
        return;
    }
    if (stack->top < marker) {
        stack->top = marker;
        *marker = (lp_call){.sp = call.sp};
    }
    /* This deep it is not kept, but it is counted as lost. */
    lapse_end(begin_zone(call.function));
}

/* ---- Which calls are alive, as seen from a new one ---- */

/* Whether the frame of `parent` made the call itself, with nothing else pushed. */
LP_READS_FOREIGN_MEMORY static inline bool is_called_by(lp_call call, const lp_call *parent) {
    return CALLS_PUSH_RETURN_ADDRESS && call.sp < parent->sp &&
           ((const uintptr_t *)parent->sp)[-1] == call.return_address;
}

/* Whether the new frame, which reaches up to its return address, may lie wholly below `sp`. */
LP_READS_FOREIGN_MEMORY static bool may_lie_below(lp_call call, uintptr_t sp) {
    if (call.sp >= sp)
        return false;
    if (!CALLS_PUSH_RETURN_ADDRESS)
        return true;
    for (uintptr_t at = call.sp; at < sp; at += sizeof(uintptr_t))
        if (*(const uintptr_t *)at == call.return_address || at - call.sp > MAX_SEARCH_BYTES)
            return true;
    return false;
}

/* Whether the hook was called from the start of the function itself, and so not from a copy that
 * was inlined into the code of `frame`. */
INLINE bool has_own_frame(lp_call call, const lp_call *frame) {
    uintptr_t prologue = call.hook_site - call.function;
    return prologue < MAX_PROLOGUE_BYTES && prologue < call.hook_site - frame->hook_site;
}

/* The call in the frame of `top` that was entered at the same place; else the frame's first. */
INLINE lp_call *find_earlier_entry(lp_call call, lp_call *top) {
    while (top->placement == LP_INLINED && top->hook_site != call.hook_site)
        top--;
    return top;
}

INLINE bool is_inlined_in(lp_call call, const lp_call *frame) {
    return call.return_address == frame->return_address && call.hook_site != frame->hook_site &&
           !has_own_frame(call, frame);
}

/* Whether one place in the parent, calling through a pointer, made both frames. Searching the stack
 * would not tell, since the first leaves copies of the return address about. */
static bool is_sibling_of(lp_call call, lp_call *frame) {
    return frame->placement == LP_RIGHT_BELOW && call.return_address == frame->return_address &&
           frame_of(frame - 1)->hook_site != frame->hook_site;
}

/* Ends the top frame. If the jump landed in the frame before it, what was inlined there is left
 * too, as a function that calls setjmp is never inlined. Those calls stay on the shadow stack in
 * case it was a catch block that was inlined, and their exits are still to come. */
static void abandon(lp_shadow_stack *stack, lp_call *frame) {
    bool landed_there = frame->placement == LP_RIGHT_BELOW;
    pop_through(stack, frame);
    for (lp_call *call = stack->top; landed_there && call->placement == LP_INLINED; call--)
        end_zone(call);
}

OUT_OF_LINE void repair_and_enter(lp_shadow_stack *stack, lp_call call) {
    for (lp_call *frame; (frame = frame_of(stack->top)) != stack->calls; abandon(stack, frame)) {
        if (is_called_by(call, frame)) {
            call.placement = LP_RIGHT_BELOW;
            break;
        }
        if (call.sp <= frame->sp && is_inlined_in(call, frame)) {
            /* Entered a second time, it was abandoned, unless this is a deeper frame after all. */
            lp_call *earlier = find_earlier_entry(call, stack->top);
            if (earlier != frame && call.sp < frame->sp)
                break;
            if (earlier != frame)
                pop_through(stack, earlier);
            call.placement = LP_INLINED;
            call.sp = frame->sp;
            break;
        }
        if (!is_sibling_of(call, frame) && may_lie_below(call, frame->sp))
            break;
    }
    push_or_overflow(stack, call);
}

INLINE void enter(lp_shadow_stack *stack, lp_call call) {
    lp_call *top = stack->top;
    bool is_same_frame = call.sp == top->sp;
    bool is_top_alive = is_same_frame ? is_inlined_in(call, find_earlier_entry(call, top))
                                      : is_called_by(call, top);
    if (LIKELY(is_top_alive && top + 1 < overflow_marker(stack))) {
        call.placement = is_same_frame ? LP_INLINED : LP_RIGHT_BELOW;
        push(stack, call);
    } else {
        repair_and_enter(stack, call);
    }
}

/* ---- Which call an exit belongs to ---- */

OUT_OF_LINE void repair_and_leave(lp_shadow_stack *stack, uintptr_t function, uintptr_t sp,
                                  bool is_tail_call) {
    const lp_call *old_top = stack->top;
    while (stack->top->sp < sp)
        pop(stack);
    /* A hook that was jumped to runs at the caller's stack pointer: that was the call itself. */
    if ((is_tail_call && stack->top != old_top) || stack->top == overflow_marker(stack))
        return;
    /* After alloca the function's frame is further up; else it is the one at `sp`. */
    bool is_at_sp = stack->top->sp == sp;
    for (lp_call *call = stack->top; call != stack->calls && (!is_at_sp || call->sp == sp); call--)
        if (call->function == function) {
            pop_through(stack, call);
            return;
        }
}

INLINE void leave(lp_shadow_stack *stack, uintptr_t function, uintptr_t sp, bool is_tail_call) {
    const lp_call *top = stack->top;
    if (LIKELY(top->function == function && (top->sp == sp || (is_tail_call && top[-1].sp == sp))))
        pop(stack);
    else
        repair_and_leave(stack, function, sp, is_tail_call);
}

/* ---- Guests ---- */

OUT_OF_LINE void enter_as_nested(lp_shadow_stack *stack, uintptr_t function) {
    if (stack->is_in_nested_hook)
        return;
    stack->is_in_nested_hook = true;
    SIGNAL_FENCE();
    push_or_overflow(stack, (lp_call){.function = function});
    SIGNAL_FENCE();
    stack->is_in_nested_hook = false;
}

OUT_OF_LINE void leave_as_nested(lp_shadow_stack *stack, uintptr_t function) {
    if (stack->is_in_nested_hook)
        return;
    stack->is_in_nested_hook = true;
    SIGNAL_FENCE();
    for (lp_call *call = stack->top; call != stack->calls && !call->sp; call--)
        if (call->function == function) {
            pop_through(stack, call);
            break;
        }
    SIGNAL_FENCE();
    stack->is_in_nested_hook = false;
}

/* ---- The hooks ---- */

/* False for a guest. A hook that seems to be running below this one was left by siglongjmp. */
INLINE bool begin_hook(lp_shadow_stack *stack, uintptr_t sp) {
    if (!LIKELY(lp_range_holds(stack->own_stack, sp) && sp >= stack->hook_sp))
        return false;
    stack->hook_sp = sp;
    stack->is_in_nested_hook = false;
    SIGNAL_FENCE();
    return true;
}

INLINE void end_hook(lp_shadow_stack *stack) {
    SIGNAL_FENCE();
    stack->hook_sp = 0;
}

LAPSE_API __attribute__((no_instrument_function)) void
__cyg_profile_func_enter(void *function, void *return_address) {
    lp_shadow_stack *stack = lp_this_shadow_stack;
    if (!LIKELY(lp_is_shadow_stack(stack))) {
        if (!stack && lapse_is_recording())
            stack = lp_shadow_stack_create();
        if (!lp_is_shadow_stack(stack))
            return;
    }
    lp_call call = {.function = (uintptr_t)function,
                    .sp = (uintptr_t)__builtin_dwarf_cfa(),
                    .return_address = (uintptr_t)return_address,
                    .hook_site = (uintptr_t)__builtin_return_address(0)};
    if (begin_hook(stack, call.sp)) {
        enter(stack, call);
        end_hook(stack);
    } else {
        enter_as_nested(stack, call.function);
    }
}

LAPSE_API __attribute__((no_instrument_function)) void
__cyg_profile_func_exit(void *function, void *return_address) {
    lp_shadow_stack *stack = lp_this_shadow_stack;
    if (!LIKELY(lp_is_shadow_stack(stack)))
        return;
    uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa();
    if (begin_hook(stack, sp)) {
        leave(stack, (uintptr_t)function, sp, __builtin_return_address(0) == return_address);
        end_hook(stack);
    } else {
        leave_as_nested(stack, (uintptr_t)function);
    }
}

/* glibc has empty hooks of the same names. A library that was linked with Lapse asks for our own
 * version, so it gets these even in a program that loaded glibc first. One that was linked without
 * Lapse asks for glibc's version, and gets these if the program was linked with it. */
#ifdef LP_GLIBC_HOOK_VERSION
#define GIVE_VERSIONS(hook)                                                \
    LAPSE_API void lp##hook(void *, void *) __attribute__((alias(#hook))); \
    __asm__(".symver lp" #hook ", " #hook "@" LP_GLIBC_HOOK_VERSION "\n"   \
            ".symver " #hook ", " #hook "@@@LAPSE_0")
GIVE_VERSIONS(__cyg_profile_func_enter);
GIVE_VERSIONS(__cyg_profile_func_exit);
#endif
