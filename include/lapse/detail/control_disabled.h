/* The functions of control.h without LAPSE_ENABLE. Not part of the contract. */
#ifndef LAPSE_DETAIL_CONTROL_DISABLED_H
#define LAPSE_DETAIL_CONTROL_DISABLED_H

#include "disabled.h"

#define lapse_suspend() ((void)0)
#define lapse_resume() ((void)0)
#define lapse_suspend_thread() ((void)0)
#define lapse_resume_thread() ((void)0)
#define lapse_is_suspended() lapse_detail_int(0)
#define lapse_is_recording() lapse_detail_int(0)
#define lapse_set_status(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_set_min_duration(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_record_cpu_samples(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_record_context_switches(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_set_sample_rate(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_start(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_flush() lapse_detail_int(ENOSYS)
#define lapse_stop() lapse_detail_int(ENOSYS)
#define lapse_start_flight_recorder(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_snapshot(...) LAPSE_DETAIL_GIVES(lapse_detail_int(ENOSYS), __VA_ARGS__)
#define lapse_ignore_budgets(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_last_record_count() lapse_detail_zero_64()

#endif
