/* The functions of locks.h without LAPSE_ENABLE. Not part of the contract. */
#ifndef LAPSE_DETAIL_LOCKS_DISABLED_H
#define LAPSE_DETAIL_LOCKS_DISABLED_H

#include "disabled.h"

#define lapse_lock_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_lock_wait(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_lock_obtain(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_lock_give_up(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_lock_release(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_lock_mark(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_condition_wait(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_condition_return(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_condition_notify(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif
