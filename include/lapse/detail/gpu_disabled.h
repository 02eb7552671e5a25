/* The functions of gpu.h without LAPSE_ENABLE. Not part of the contract. */
#ifndef LAPSE_DETAIL_GPU_DISABLED_H
#define LAPSE_DETAIL_GPU_DISABLED_H

#include "disabled.h"

#define lapse_gpu_queue_define(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_gpu_queue_name(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_calibrate(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_disjoint(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_submit(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_64(), __VA_ARGS__)
#define lapse_gpu_began(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_ended(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_report(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_cancel(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gpu_lose(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_frame_image(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif
