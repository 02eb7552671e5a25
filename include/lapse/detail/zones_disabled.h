/* The functions of zones.h without LAPSE_ENABLE. Not part of the contract. */
#ifndef LAPSE_DETAIL_ZONES_DISABLED_H
#define LAPSE_DETAIL_ZONES_DISABLED_H

#include "disabled.h"

#define lapse_begin(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_next(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_begin_if_slower(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_begin_renamed_if_slower(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_begin_discardable(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_discard(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_site_define(...) LAPSE_DETAIL_GIVES(lapse_detail_no_site(), __VA_ARGS__)
#define lapse_site_is_recording(...) LAPSE_DETAIL_GIVES(lapse_detail_int(0), __VA_ARGS__)
#define lapse_zone_name(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_text(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_namef(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_textf(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_vnamef(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_vtextf(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_value(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_zone_color(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_now() lapse_detail_zero_signed()
#define lapse_zone_at(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_span_begin(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_64(), __VA_ARGS__)
#define lapse_span_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_thread_name(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_thread_group(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_fiber_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_fiber_enter(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_fiber_leave() ((void)0)

#endif
