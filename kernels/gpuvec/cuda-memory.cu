// SPDX-License-Identifier: MIT
// Device memory. It comes from the library's pool, in the order of the stream and with no wait,
// unless the caller has set an allocator or the device has no pools.
#include "cuda-memory.cuh"

#include "call.cuh"
#include "cuda-backend.h"
#include "cuda-pool.cuh"
#include "cuda-stream.cuh"
#include "driver.cuh"

namespace gvec
{
namespace
{

// An atomic update of a narrow element touches all of its 32 bits.
size_t in_whole_words(size_t bytes)
{
    return bytes <= SIZE_MAX - 3 ? (bytes + 3) / 4 * 4 : bytes;
}

} // namespace

gpuvec_status allocate(gpuvec_context *ctx, size_t bytes, void **pointer)
{
    const gpuvec_status status = gpuvec_private_refuse_capture(ctx, "allocate memory");

    if (status != GPUVEC_OK)
        return status;
    if (ctx->gpu.memory_pool)
        return take_from_pool(ctx, in_whole_words(bytes), pointer);
    return cuda_call(ctx, [=](cudaStream_t) {
        *pointer = ctx->options.allocate(ctx->options.user, GPUVEC_MEMORY_DEVICE, bytes);
        return cudaSuccess;
    });
}

void release(gpuvec_context *ctx, void *pointer, size_t bytes)
{
    if (is_inherited(ctx))
        return;
    if (ctx->gpu.memory_pool)
        return give_to_pool(ctx, pointer, in_whole_words(bytes));

    const device_scope scope(ctx);
    const relaxed_capture relaxed;

    drain(ctx);
    ctx->options.release(ctx->options.user, GPUVEC_MEMORY_DEVICE, pointer, bytes);
}

gpuvec_status allocate_pinned(gpuvec_context *ctx, size_t bytes, void **pointer)
{
    return cuda_call(ctx, [=](cudaStream_t) { return cudaMallocHost(pointer, bytes); });
}

void release_pinned(gpuvec_context *ctx, void *pointer)
{
    if (is_inherited(ctx))
        return;

    const device_scope scope(ctx);
    const relaxed_capture relaxed;

    drain(ctx);
    succeeded(cudaFreeHost(pointer));
}

// PyTorch deletes a tensor while its kernels on it are queued, on streams that are unknown here.
// cudaFree waits for those, but the pool would hand the memory out again at once.
void await_borrowers(gpuvec_context *ctx)
{
    if (is_inherited(ctx) || !ctx->gpu.memory_pool)
        return;

    const device_scope scope(ctx);
    const relaxed_capture relaxed;

    wait_for_device();
}

void trim(gpuvec_context *ctx)
{
    if (ctx->gpu.memory_pool)
        trim_pool(ctx);
}

gpuvec_status check_foreign(gpuvec_context *ctx, const void *pointer)
{
    cudaPointerAttributes attributes = {};
    const gpuvec_status status = cuda_call(
        ctx, [&](cudaStream_t) { return cudaPointerGetAttributes(&attributes, pointer); });

    if (status != GPUVEC_OK || attributes.type == cudaMemoryTypeManaged)
        return status;
    if (attributes.type != cudaMemoryTypeDevice)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "data is host memory, but a GPU context needs device memory");
    if (attributes.device != ctx->options.device)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "data is on device %d, but the context is on device %d",
                                   attributes.device, ctx->options.device);
    return GPUVEC_OK;
}

gpuvec_status copy(gpuvec_context *ctx, void *target, const void *source, size_t bytes,
                   gpuvec_copy_direction direction)
{
    const gpuvec_status status = direction == GPUVEC_COPY_WITHIN
                                     ? GPUVEC_OK
                                     : gpuvec_private_refuse_capture(ctx, "use host memory");

    return status != GPUVEC_OK ? status : cuda_call(ctx, [=](cudaStream_t stream) {
        const cudaError_t error = cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream);

        return error == cudaSuccess && direction == GPUVEC_COPY_FROM_HOST
                   ? cudaStreamSynchronize(stream)
                   : error;
    });
}

gpuvec_status zero(gpuvec_context *ctx, void *target, size_t bytes)
{
    return cuda_call(
        ctx, [=](cudaStream_t stream) { return cudaMemsetAsync(target, 0, bytes, stream); });
}

} // namespace gvec

void *gvec_cuda_allocate(size_t bytes)
{
    const gvec::relaxed_capture relaxed;
    void *pointer = nullptr;
    int device = 0;

    if (succeeded(cudaMalloc(&pointer, gvec::in_whole_words(bytes))))
        return pointer;
    if (!succeeded(cudaGetDevice(&device)))
        return nullptr;
    gvec::reclaim_pool(device);
    return succeeded(cudaMalloc(&pointer, gvec::in_whole_words(bytes))) ? pointer : nullptr;
}

void gvec_cuda_release(void *pointer)
{
    const gvec::relaxed_capture relaxed;

    succeeded(cudaFree(pointer));
}
