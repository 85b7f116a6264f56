// SPDX-License-Identifier: MIT
// Stands in for as much of CUDA's runtime as the files with kernels call. There is one device. Work
// is done before the call that queues it returns, so streams mean nothing.
#pragma once

#include <string.h>

#include "grid.h"

#define CUDART_VERSION 12000

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorCooperativeLaunchTooLarge = 720,
    cudaErrorNotSupported = 801,
    cudaErrorUnknown = 999
};

using cudaStream_t = struct CUstream_st *;

namespace emulator
{

// Those of an H100.
constexpr int architecture = 90, multiprocessors = 132;
constexpr int shared_bytes_unasked = 48 << 10, most_shared_bytes = 227 << 10;

// cudaLaunchKernel has only addresses, so it must first be told how to call the kernel.
void declare_kernel(const void *kernel, kernel_caller call);
cudaError_t allow_shared_bytes(const void *kernel, int bytes);
cudaError_t launch(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                   size_t shared_bytes, bool starts_early);

} // namespace emulator

// ---- Errors. Each call returns its own, and none is kept ----

const char *cudaGetErrorString(cudaError_t error);

inline cudaError_t cudaPeekAtLastError()
{
    return cudaSuccess;
}

inline cudaError_t cudaGetLastError()
{
    return cudaSuccess;
}

// ---- The device ----

// An attribute's number is its value.
enum cudaDeviceAttr {
    cudaDevAttrMaxSharedMemoryPerBlockOptin = emulator::most_shared_bytes
};

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int)
{
    *value = attribute;
    return cudaSuccess;
}

inline cudaError_t cudaGetDevice(int *device)
{
    *device = 0;
    return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t)
{
    memset(to, byte, bytes);
    return cudaSuccess;
}

// ---- Kernels ----

struct cudaFuncAttributes {
};

inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, const void *)
{
    return cudaSuccess;
}

inline cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                                    size_t shared_bytes, cudaStream_t)
{
    return emulator::launch(kernel, blocks, threads, arguments, shared_bytes, false);
}
