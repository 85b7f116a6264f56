// SPDX-License-Identifier: MIT
// A flush is a chain of short kernels. From sm_90 on, each starts as the last blocks of the one
// before it end, by programmatic dependent launch. An earlier trigger slows the large kernels.
#pragma once

#include <cuda_runtime.h>

namespace gsp
{

// Every thread of a chained kernel calls this first. Until then, earlier work may be unfinished.
__device__ inline void follow_chain()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

// A new GPU may be running code that was built for an old one, in which follow_chain is empty.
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
        answer = attributes.ptxVersion >= 90;
    }
    return device == known_device && answer;
}

struct kernel_shape {
    dim3 blocks;
    unsigned threads;
    size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
cudaError_t launch_chained(void (*kernel)(Parameters...), kernel_shape shape, cudaStream_t stream,
                           const Arguments &...arguments)
{
    cudaLaunchAttribute early = {};

    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;

    const unsigned attributes = can_chain(reinterpret_cast<const void *>(kernel)) ? 1 : 0;
    const cudaLaunchConfig_t config = {shape.blocks, shape.threads, shape.shared_bytes,
                                       stream,       &early,        attributes};

    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

} // namespace gsp
