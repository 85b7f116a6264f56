// SPDX-License-Identifier: MIT
// The frame around every call that queues work on a GPU, in both libraries.
#pragma once

#include <cuda_runtime.h>

#include <new>

#include "gpuvec/private.h"

// Each library has its own static CUDA runtime, so each needs its own copy of this code.
namespace
{

// Clears the runtime's record of a failure of ours, and no error of the caller's.
inline void forget(cudaError_t error)
{
    if (error != cudaSuccess && cudaPeekAtLastError() == error)
        cudaGetLastError();
}

// For a call whose failure there is nobody to tell of. A fatal error comes back at the next one.
inline bool succeeded(cudaError_t error)
{
    forget(error);
    return error == cudaSuccess;
}

inline gpuvec_status status_of(gpuvec_context *ctx, cudaError_t error)
{
    return succeeded(error) ? GPUVEC_OK
                            : gpuvec_private_cuda_failed(ctx, error, cudaGetErrorString(error));
}

template <class Body>
gpuvec_status run_cuda_body(gpuvec_context *ctx, void *body)
{
    cudaError_t error;

    try {
        error = (*static_cast<Body *>(body))(static_cast<cudaStream_t>(gpuvec_context_stream(ctx)));
    } catch (const std::bad_alloc &) {
        error = cudaErrorMemoryAllocation;
    } catch (...) {
        error = cudaErrorUnknown;
    }
    return status_of(ctx, error);
}

// Runs body(stream) on the context's device. It returns the cudaError_t of its own calls, never
// cudaGetLastError's, which in a static link may be the caller's. It may throw.
template <class Body>
gpuvec_status cuda_call(gpuvec_context *ctx, Body body)
{
    return gpuvec_private_on_device(ctx, run_cuda_body<Body>, &body);
}

} // namespace
