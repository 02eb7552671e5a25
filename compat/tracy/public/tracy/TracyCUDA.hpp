// Tracy's macros for CUDA. They build and run, but record nothing except a warning.
#ifndef LAPSE_TRACY_CUDA_HPP
#define LAPSE_TRACY_CUDA_HPP

#include "../lapse_tracy/gpu_unrecorded.hpp"

namespace tracy {
class CUDACtx : public detail::GpuContext {};
} // namespace tracy

#define TracyCUDAContext() LAPSE_TRACY_GPU_CREATE(CUDACtx, 0)
#define TracyCUDAContextDestroy(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCUDAContextName(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCUDAStartProfiling(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCUDAStopProfiling(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)
#define TracyCUDACollect(...) LAPSE_TRACY_GPU_CALL(__VA_ARGS__)

#endif
