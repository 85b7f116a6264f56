// SPDX-License-Identifier: MIT
// A thread's place in its warp. Both libraries' kernels reach the vendor's header through this one.
//
// The headers of this folder are valid for NVRTC too, which is given them as one text.
#ifndef GPU_WARP_CUH
#define GPU_WARP_CUH

#ifndef __CUDACC_RTC__
#include <gpuvec-cuda/vendor.cuh>
#endif

namespace gpu
{

using namespace gpuvec::detail::vendor;

__device__ __forceinline__ uint32_t lane()
{
    return threadIdx.x % warp_size;
}

__device__ __forceinline__ uint32_t warp()
{
    return threadIdx.x / warp_size;
}

// The same, as a warp call. The compiler then knows that the lanes agree on it, and keeps what
// follows from it in registers that they share.
__device__ __forceinline__ uint32_t uniform_warp()
{
    return shuffle(warp(), 0);
}

// Those of the lanes that come before this one.
__device__ __forceinline__ lane_mask before_lane(lane_mask lanes)
{
    return lanes & ((lane_mask{1} << lane()) - 1);
}

// The last of the lanes, of which there is at least one.
__device__ __forceinline__ uint32_t last_of(lane_mask lanes)
{
    return warp_size - 1 - __clz(static_cast<int>(lanes));
}

// The sum of this lane's count and those of the lanes before it. It is a warp call.
template <class Count>
__device__ __forceinline__ Count sum_through_lane(Count sum)
{
#pragma unroll
    for (uint32_t distance = 1; distance < warp_size; distance *= 2) {
        const Count earlier = shuffle_up(sum, distance);

        sum += lane() >= distance ? earlier : 0;
    }
    return sum;
}

} // namespace gpu

#endif
