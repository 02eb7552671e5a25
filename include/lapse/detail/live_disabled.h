/* The functions of live.h without LAPSE_ENABLE. Not part of the contract. */
#ifndef LAPSE_DETAIL_LIVE_DISABLED_H
#define LAPSE_DETAIL_LIVE_DISABLED_H

#include "disabled.h"

#define lapse_listen(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_stop_listening() ((void)0)
#define lapse_is_listening() lapse_detail_int(0)
#define lapse_is_connected() lapse_detail_int(0)
#define lapse_connection_count() lapse_detail_zero_64()
#define lapse_parameter_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_parameter_value(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_signed(), __VA_ARGS__)

#endif
