// SPDX-License-Identifier: MIT
// A flush is a chain of short kernels. From sm_90 on, each starts as the last blocks of the one
// before it end, by programmatic dependent launch. An earlier trigger slows the large kernels.
#pragma once

#include "common/warp.cuh"

namespace gsp
{

using namespace gpu;

// All kernels are built for the same GPUs, so any one answers for the rest.
inline bool can_chain(const void *kernel)
{
    thread_local int known_device = -1;
    thread_local bool answer = false;
    cudaFuncAttributes attributes;
    int device;

    if (cudaGetDevice(&device) != cudaSuccess)
        return false;
    if (device != known_device && cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess) {
        known_device = device;
        answer = can_start_early(attributes);
    }
    return device == known_device && answer;
}

// What a block of the current device may be allowed.
inline cudaError_t find_most_shared_bytes(int &bytes)
{
    int device = 0;
    const cudaError_t error = cudaGetDevice(&device);

    return error == cudaSuccess
               ? cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device)
               : error;
}

// Every thread of the kernel must call wait_for_earlier_kernels before it touches memory.
template <class... Parameters, class... Arguments>
cudaError_t launch_chained(void (*kernel)(Parameters...), kernel_shape shape, cudaStream_t stream,
                           const Arguments &...arguments)
{
    shape.starts_early = can_chain(address_of(kernel));
    return launch(kernel, shape, stream, arguments...);
}

} // namespace gsp
