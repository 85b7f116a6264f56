// SPDX-License-Identifier: MIT
// Fills and copies device memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include "machine.h"

namespace
{

constexpr unsigned fill_threads = 256;

cudaStream_t stream_of(gpuvec_context *ctx)
{
    return static_cast<cudaStream_t>(gpuvec_context_stream(ctx));
}

template <class T>
__global__ void fill_kernel(void *data, size_t n, gpuvec_type type, operand which)
{
    const size_t i = size_t{blockIdx.x} * fill_threads + threadIdx.x;

    if (i < n)
        static_cast<T *>(data)[i] = static_cast<T>(operand_element(type, which, i));
}

void fill(const operands *on, operand which)
{
    const size_t n = problem_elements(on->problem);
    const gpuvec_type type = on->problem->type;
    const auto blocks = static_cast<unsigned>((n + fill_threads - 1) / fill_threads);
    const auto kernel = type == GPUVEC_F32   ? fill_kernel<float>
                        : type == GPUVEC_F64 ? fill_kernel<double>
                        : type == GPUVEC_F16 ? fill_kernel<__half>
                        : type == GPUVEC_I32 ? fill_kernel<int32_t>
                                             : fill_kernel<int64_t>;

    kernel<<<blocks, fill_threads, 0, stream_of(on->ctx)>>>(on->data[which], n, type, which);
    BENCH_CUDA(cudaGetLastError());
}

void copy(gpuvec_context *ctx, void *to, const void *from, size_t bytes)
{
    BENCH_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_of(ctx)));
}

void drain(gpuvec_context *ctx)
{
    BENCH_CUDA(cudaStreamSynchronize(stream_of(ctx)));
}

} // namespace

const machine machine_gpu = {GPUVEC_BACKEND_CUDA, fill, copy, drain};
