/* Automatic zones: the two functions that -finstrument-functions calls on every entry and exit.
 *
 * Entry pushes a call on the thread's shadow stack and begins its zone; exit pops and ends it.
 * longjmp, and an exception under clang, leave frames without their exit hooks, so each hook first
 * ends the calls that the machine stack shows to be abandoned. In doubt a call is taken to be
 * alive: it then ends with its parent at the latest.
 *
 * Stack pointers can be compared only on the thread's own stack, and the shadow stack cannot be
 * judged while a hook is changing it. So a hook on a fiber or an alternate signal stack, or one
 * that interrupted another, is unanchored: it pushes calls with no stack pointer and pops only such
 * calls. A hook inside it does nothing, which ends the recursion if libc is instrumented.
 *
 * Whatever is unusual is a tail call that also finishes the hook, so that the usual way through
 * saves no registers. */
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

static lapse_token begin_zone(uintptr_t function) {
    lapse_site site = {.id = lp_site_cache_find(function)};
    if (!site.id && lapse_is_recording())
        site.id = lp_name_function(function);
    return site.id ? lapse_begin(&site) : 0;
}

/* The slot is claimed before it is filled, so that a signal handler takes the next one. */
INLINE lp_call *push(lp_shadow_stack *stack, lp_call *top, lp_call call) {
    lp_call *slot = top + 1;
    stack->top = slot;
    SIGNAL_FENCE();
    *slot = call;
    return slot;
}

OUT_OF_LINE void push_or_overflow(lp_shadow_stack *stack, lp_call call) {
    lp_call *marker = overflow_marker(stack);
    if (stack->top + 1 < marker) {
        lp_call *slot = push(stack, stack->top, call);
        slot->zone = begin_zone(call.function);
        return;
    }
    if (stack->top < marker) {
        stack->top = marker;
        *marker = (lp_call){.sp = call.sp};
    }
    /* This deep it is not kept, but it is counted as lost. */
    lapse_end(begin_zone(call.function));
}

/* ---- The start and the end of a hook on the thread's own stack ---- */

/* False if it is unanchored. A hook that seems to be running below this one was left by siglongjmp.
 */
INLINE bool begin_hook(lp_shadow_stack *stack, uintptr_t sp) {
    if (!LIKELY(sp >= stack->lowest_sp) || !LIKELY(sp < stack->stack_end))
        return false;
    stack->lowest_sp = sp;
    stack->is_in_nested_hook = false;
    SIGNAL_FENCE();
    return true;
}

INLINE void end_hook(lp_shadow_stack *stack) {
    SIGNAL_FENCE();
    stack->lowest_sp = stack->stack_start;
}

OUT_OF_LINE void begin_zone_again(uint64_t cursor, lp_call *call, lp_shadow_stack *stack) {
    lapse_detail_give_back(cursor, 1);
    call->zone = begin_zone(call->function);
    end_hook(stack);
}

INLINE void begin_zone_and_end_hook(lp_shadow_stack *stack, lp_call *call, uintptr_t function) {
    uint64_t cursor = LAPSE_DETAIL_NOTHING_RESERVED;
#ifdef LAPSE_DETAIL_HAS_INLINE_PATH
    lp_site_slot *known;
    lapse_detail_start start;
    lapse_detail_slot slot;
    if (!LIKELY(lp_site_cache_probe(function, &known))) {
        begin_zone_again(cursor, call, stack);
        return;
    }
    if (lapse_detail_may_begin(stack->locals, &known->site, &start)) {
        if (lapse_detail_reserve(start.thread, 1, &slot)) {
            call->zone = lapse_detail_commit_begin(&start, &slot);
            end_hook(stack);
            return;
        }
        cursor = slot.cursor;
    } else if (lapse_detail_is_closed(&start)) {
        end_hook(stack);
        return;
    }
#else
    (void)function;
#endif
    begin_zone_again(cursor, call, stack);
}

OUT_OF_LINE void end_zone_again(lapse_token zone, uint64_t cursor, lp_call *call,
                                lp_shadow_stack *stack) {
    lapse_detail_end_again(zone, cursor);
    SIGNAL_FENCE();
    stack->top = call - 1;
    end_hook(stack);
}

INLINE void pop_and_end_hook(lp_shadow_stack *stack, lp_call *top) {
    const lapse_token zone = top->zone;
    top->zone = 0;
#ifdef LAPSE_DETAIL_HAS_INLINE_PATH
    lapse_detail_slot slot;
    lapse_detail_thread *thread = stack->locals->thread;
    if (zone && !lapse_detail_ends_inline(thread, zone)) {
        end_zone_again(zone, LAPSE_DETAIL_NOTHING_RESERVED, top, stack);
        return;
    }
    if (zone && !lapse_detail_try_end(thread, zone, &slot)) {
        end_zone_again(zone, slot.cursor, top, stack);
        return;
    }
    SIGNAL_FENCE();
    stack->top = top - 1;
    end_hook(stack);
#else
    end_zone_again(zone, LAPSE_DETAIL_NOTHING_RESERVED, top, stack);
#endif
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

OUT_OF_LINE void repair_and_enter(uintptr_t function, uintptr_t return_address, uintptr_t sp,
                                  uintptr_t hook_site, lp_shadow_stack *stack) {
    lp_call call = {function, sp, return_address, hook_site, 0, LP_SOMEWHERE_BELOW};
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
    end_hook(stack);
}

INLINE void enter(lp_shadow_stack *stack, lp_call call) {
    lp_call *top = stack->top;
    if (LIKELY(is_called_by(call, top)))
        call.placement = LP_RIGHT_BELOW;
    else if (call.sp == top->sp && is_inlined_in(call, find_earlier_entry(call, top)))
        call.placement = LP_INLINED;
    if (LIKELY(call.placement != LP_SOMEWHERE_BELOW && top < overflow_marker(stack) - 1)) {
        begin_zone_and_end_hook(stack, push(stack, top, call), call.function);
    } else {
        repair_and_enter(call.function, call.return_address, call.sp, call.hook_site, stack);
    }
}

/* ---- Which call an exit belongs to ---- */

static void pop_what_is_left(lp_shadow_stack *stack, uintptr_t function, uintptr_t sp,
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

OUT_OF_LINE void repair_and_leave(uintptr_t function, bool is_tail_call, uintptr_t sp,
                                  lp_shadow_stack *stack) {
    pop_what_is_left(stack, function, sp, is_tail_call);
    end_hook(stack);
}

INLINE void leave(lp_shadow_stack *stack, uintptr_t function, uintptr_t sp, bool is_tail_call) {
    lp_call *top = stack->top;
    if (LIKELY(top->function == function) &&
        LIKELY(top->sp == sp || (is_tail_call && top[-1].sp == sp)))
        pop_and_end_hook(stack, top);
    else
        repair_and_leave(function, is_tail_call, sp, stack);
}

/* ---- Unanchored hooks ---- */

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

INLINE void enter_on(lp_shadow_stack *stack, uintptr_t function, uintptr_t return_address,
                     uintptr_t sp, uintptr_t hook_site) {
    if (begin_hook(stack, sp))
        enter(stack, (lp_call){function, sp, return_address, hook_site, 0, LP_SOMEWHERE_BELOW});
    else
        enter_as_nested(stack, function);
}

OUT_OF_LINE void find_stack_and_enter(uintptr_t function, uintptr_t return_address, uintptr_t sp,
                                      uintptr_t hook_site) {
    lp_shadow_stack *stack = lp_this_shadow_stack;
    if (!stack && lapse_is_recording())
        stack = lp_shadow_stack_create();
    if (lp_is_shadow_stack(stack))
        enter_on(stack, function, return_address, sp, hook_site);
}

INLINE void leave_on(lp_shadow_stack *stack, uintptr_t function, uintptr_t sp, bool is_tail_call) {
    if (begin_hook(stack, sp))
        leave(stack, function, sp, is_tail_call);
    else
        leave_as_nested(stack, function);
}

OUT_OF_LINE void find_stack_and_leave(uintptr_t function, bool is_tail_call, uintptr_t sp) {
    lp_shadow_stack *stack = lp_this_shadow_stack;
    if (lp_is_shadow_stack(stack))
        leave_on(stack, function, sp, is_tail_call);
}

LAPSE_API __attribute__((no_instrument_function)) void
__cyg_profile_func_enter(void *function, void *return_address) {
    lp_shadow_stack *stack;
    const uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa(),
                    hook_site = (uintptr_t)__builtin_return_address(0);
    if (lp_has_shadow_stack_at_hand(&stack) && LIKELY(lp_is_shadow_stack(stack)))
        enter_on(stack, (uintptr_t)function, (uintptr_t)return_address, sp, hook_site);
    else
        find_stack_and_enter((uintptr_t)function, (uintptr_t)return_address, sp, hook_site);
}

LAPSE_API __attribute__((no_instrument_function)) void
__cyg_profile_func_exit(void *function, void *return_address) {
    lp_shadow_stack *stack;
    const uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa();
    const bool is_tail_call = __builtin_return_address(0) == return_address;
    if (!lp_has_shadow_stack_at_hand(&stack))
        find_stack_and_leave((uintptr_t)function, is_tail_call, sp);
    else if (LIKELY(lp_is_shadow_stack(stack)))
        leave_on(stack, (uintptr_t)function, sp, is_tail_call);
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
