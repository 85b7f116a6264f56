// SPDX-License-Identifier: MIT
// Sets how much shared memory a kernel may have, and how much it would like.
#pragma once

#include "driver-call.cuh"

// Even when it succeeds, cudaFuncSetAttribute clears the last error, which may be the caller's.
static inline cudaError_t set_attribute(const void *kernel, cudaFuncAttribute attribute,
                                        CUfunction_attribute in_driver, int value)
{
    if (cudaPeekAtLastError() == cudaSuccess)
        return cudaFuncSetAttribute(kernel, attribute, value);

    cudaFunction_t function = nullptr;
    const cudaError_t error = cudaGetFuncBySymbol(&function, kernel);

    return error != cudaSuccess ? error
                                : GVEC_DRIVER(cuFuncSetAttribute)(function, in_driver, value);
}

static inline cudaError_t allow_shared_bytes(const void *kernel, int bytes)
{
    return set_attribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
}

// Of a multiprocessor's, or -1 for the driver's choice. It is only a hint.
static inline cudaError_t prefer_shared_percent(const void *kernel, int percent)
{
    return set_attribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                         CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent);
}
