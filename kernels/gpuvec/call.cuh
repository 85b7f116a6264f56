// SPDX-License-Identifier: MIT
// The frame around every entry from C into CUDA, in both libraries.
#pragma once

#include <cuda_runtime.h>

#include <new>

#include "gpuvec/private.h"

// Each library has its own static CUDA runtime, so each needs its own copy of this code.
namespace
{

// Makes a device current, and gives the caller's back.
class device_scope
{
  public:
    explicit device_scope(int device)
    {
        int current = device;
        error = cudaGetDevice(&current);
        if (error == cudaSuccess && current != device) {
            error = cudaSetDevice(device);
            previous = current;
        }
    }
    ~device_scope()
    {
        if (previous >= 0)
            cudaSetDevice(previous);
    }
    device_scope(const device_scope &) = delete;
    device_scope &operator=(const device_scope &) = delete;

    cudaError_t error;

  private:
    int previous = -1;
};

// Runs body(stream), which returns a cudaError_t, on the context's device. CUB can throw.
template <class Body>
gpuvec_status cuda_call(gpuvec_context *ctx, Body body)
{
    const device_scope scope(gpuvec_context_device(ctx));
    cudaError_t error = scope.error;

    try {
        if (error == cudaSuccess)
            error = body(static_cast<cudaStream_t>(gpuvec_context_stream(ctx)));
    } catch (const std::bad_alloc &) {
        error = cudaErrorMemoryAllocation;
    } catch (...) {
        error = cudaErrorUnknown;
    }
    if (error == cudaSuccess)
        return GPUVEC_OK;
    cudaGetLastError();
    return gpuvec_private_cuda_failed(ctx, error, cudaGetErrorString(error));
}

} // namespace
