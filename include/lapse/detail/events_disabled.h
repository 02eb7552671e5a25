/* The functions of events.h without LAPSE_ENABLE. Not part of the contract. */
#ifndef LAPSE_DETAIL_EVENTS_DISABLED_H
#define LAPSE_DETAIL_EVENTS_DISABLED_H

#include "disabled.h"

LAPSE_DETAIL_STUB lapse_frame_times lapse_detail_no_frame_times(void) {
    lapse_frame_times none = {0, 0, 0, 0};
    return none;
}

#define lapse_frame_set_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_frame(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_frame_begin(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_frame_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_get_frame_times(...) LAPSE_DETAIL_GIVES(lapse_detail_no_frame_times(), __VA_ARGS__)
#define lapse_message(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_messagef(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_instant(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_about(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_set_rank(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_clock_reading(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_plot_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_plot_configure(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_plot(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_value(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_array(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_memory_pool_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_alloc(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_free(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_free_all(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_flow_begin(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_flow_step(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_flow_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_warn(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif
