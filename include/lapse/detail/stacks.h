/* What the names of stacks.h expand to. Not part of the contract. */
#ifndef LAPSE_DETAIL_STACKS_H
#define LAPSE_DETAIL_STACKS_H

#ifdef LAPSE_ENABLE

#define LAPSE_DETAIL_WITH_STACK(form, z, name, depth) \
    LAPSE_SITE(LAPSE_DETAIL_SITE_OF(z), name);        \
    LAPSE_DETAIL_##form(z, lapse_begin_with_stack(&LAPSE_DETAIL_SITE_OF(z), depth, NULL))

/* A call that comes last in a function would become a jump, and the function would be missing from
 * the stack. This comes after it, and does nothing. */
LAPSE_DETAIL_INLINE void lapse_detail_keep_frame(void) {
#ifdef LAPSE_DETAIL_GNU
    __asm__ __volatile__("");
#else
    __nop();
#endif
}

#define LAPSE_DETAIL_IN_FRAME(call) (call, lapse_detail_keep_frame())

#define lapse_zone_stack(...) LAPSE_DETAIL_IN_FRAME(lapse_zone_stack(__VA_ARGS__))
#define lapse_message_with_stack(...) LAPSE_DETAIL_IN_FRAME(lapse_message_with_stack(__VA_ARGS__))
#define lapse_alloc_with_stack(...) LAPSE_DETAIL_IN_FRAME(lapse_alloc_with_stack(__VA_ARGS__))
#define lapse_free_with_stack(...) LAPSE_DETAIL_IN_FRAME(lapse_free_with_stack(__VA_ARGS__))
#define lapse_free_all_with_stack(...) LAPSE_DETAIL_IN_FRAME(lapse_free_all_with_stack(__VA_ARGS__))

#else

#define LAPSE_DETAIL_WITH_STACK(form, z, name, depth) LAPSE_DETAIL_NO_ZONE(z, depth)

#define lapse_begin_with_stack(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_zone_stack(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_script_call_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_zone_script_stack(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_message_with_stack(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_alloc_with_stack(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_free_with_stack(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_free_all_with_stack(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif

#endif
