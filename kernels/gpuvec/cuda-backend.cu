// SPDX-License-Identifier: MIT
// The CUDA back end's table, and opening and closing a context on a device.
#include "cuda-backend.h"

#include <link.h>
#include <sys/auxv.h>

#include <atomic>
#include <cstdio>

#include "call.cuh"
#include "cuda-memory.cuh"
#include "cuda-pool.cuh"
#include "cuda-stream.cuh"
#include "driver.cuh"
#include "idleness.cuh"
#include "launch-fold.cuh"
#include "launch-loop.cuh"
#include "launch.cuh"
#include "modules.cuh"
#include "sort/launch-sort.cuh"

namespace gvec
{
namespace
{

constexpr int32_t oldest_architecture = CUDART_VERSION < 13000 ? 70 : 75;

gpuvec_status no_device(gpuvec_context *ctx, cudaError_t error)
{
    const gpuvec_status status = GPUVEC_ERROR_NO_DEVICE;
    int driver = 0;

    cudaDriverGetVersion(&driver);
    forget(error);
    if (driver == 0)
        return gpuvec_private_fail(ctx, status, "no GPU can be used: no NVIDIA driver was found");
    if (error == cudaErrorInsufficientDriver)
        return gpuvec_private_fail(ctx, status,
                                   "no GPU can be used: the NVIDIA driver is for CUDA %d.%d, and "
                                   "this libgpuvec needs one for CUDA %d or later",
                                   driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (ctx->gpu.architecture && ctx->gpu.architecture < oldest_architecture)
        return gpuvec_private_fail(
            ctx, status,
            "no GPU can be used: this one has compute capability %d.%d, and a libgpuvec "
            "built with CUDA %d needs %d.%d or later",
            ctx->gpu.architecture / 10, ctx->gpu.architecture % 10, CUDART_VERSION / 1000,
            oldest_architecture / 10, oldest_architecture % 10);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction)
        return gpuvec_private_fail(ctx, status,
                                   "no GPU can be used: this libgpuvec has no code for compute "
                                   "capability %d.%d; build it with --with-cuda-arch=%d",
                                   ctx->gpu.architecture / 10, ctx->gpu.architecture % 10,
                                   ctx->gpu.architecture);
    return gpuvec_private_fail(ctx, status, "no GPU can be used: %s", cudaGetErrorString(error));
}

// A program that is started through ld.so has no base either, but names its interpreter.
bool is_static_program()
{
    const auto judge_first = [](dl_phdr_info *program, size_t, void *) {
        for (size_t i = 0; i < program->dlpi_phnum; i++)
            if (program->dlpi_phdr[i].p_type == PT_INTERP)
                return -1;
        return 1;
    };

    return getauxval(AT_BASE) == 0 && dl_iterate_phdr(judge_first, nullptr) == 1;
}

gpuvec_status choose_device(gpuvec_context *ctx)
{
    static std::atomic<int64_t> started_at_fork{-1};
    int64_t started = -1;
    int count = 0;

    // There the driver cannot start, and the runtime crashes when it tries.
    if (is_static_program())
        return gpuvec_private_fail(
            ctx, GPUVEC_ERROR_NO_DEVICE,
            "no GPU can be used: the NVIDIA driver does not work in a program "
            "that is linked with -static; link the C library dynamically");
    if (!started_at_fork.compare_exchange_strong(started, ctx->fork_count) &&
        started != ctx->fork_count)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_NO_DEVICE,
                                   "no GPU can be used: CUDA was started before a fork");

    cudaError_t error = cudaGetDeviceCount(&count);

    if (error == cudaSuccess && ctx->options.device < 0 && ctx->options.has_local_rank && count > 0)
        ctx->options.device = ctx->options.local_rank % count;
    if (error == cudaSuccess && ctx->options.device < 0)
        error = cudaGetDevice(&ctx->options.device);
    if (error != cudaSuccess)
        return no_device(ctx, error);
    if (ctx->options.device >= count)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_NO_DEVICE,
                                   "no GPU can be used: device %d was asked for, and there are %d",
                                   ctx->options.device, count);
    return GPUVEC_OK;
}

// The thread's own CUDA context if that is on the device, and else the device's primary one, which
// is never released: as with the runtime's own, making it again would take long.
cudaError_t choose_driver_context(gpuvec_context *ctx)
{
    CUcontext context = nullptr;
    CUdevice wanted = 0;
    CUdevice current = 0;
    cudaError_t error = GVEC_DRIVER(cuDeviceGet)(&wanted, ctx->options.device);

    if (error == cudaSuccess)
        error = GVEC_DRIVER(cuCtxGetCurrent)(&context);
    if (error == cudaSuccess &&
        (!context || GVEC_DRIVER(cuCtxGetDevice)(&current) != cudaSuccess || current != wanted))
        error = GVEC_DRIVER(cuDevicePrimaryCtxRetain)(&context, wanted);
    ctx->gpu.driver_context = context;
    return error;
}

cudaError_t describe_device(gpuvec_context *ctx)
{
    const device_scope scope(ctx);
    cudaDeviceProp device = {};
    cudaError_t error = scope.error == cudaSuccess
                            ? cudaGetDeviceProperties(&device, ctx->options.device)
                            : scope.error;

    ctx->gpu.architecture = device.major * 10 + device.minor;
    ctx->gpu.toolkit = CUDART_VERSION;
    ctx->gpu.processors = device.multiProcessorCount;
    ctx->gpu.shared_bytes = static_cast<int32_t>(device.sharedMemPerBlockOptin);
    ctx->gpu.memory_bytes = device.totalGlobalMem;
    snprintf(ctx->description, sizeof ctx->description, "cuda (%.80s)", device.name);
    if (error == cudaSuccess)
        error = prepare_idleness_probe();
    return error == cudaSuccess ? prepare_bytecode(ctx->gpu) : error;
}

gpuvec_status start_device(gpuvec_context *ctx)
{
    cudaError_t error = choose_driver_context(ctx);

    if (error == cudaSuccess)
        error = describe_device(ctx);
    return error == cudaSuccess || error == cudaErrorMemoryAllocation ? status_of(ctx, error)
                                                                      : no_device(ctx, error);
}

cudaError_t make_stream_and_inbox(gpuvec_context *ctx)
{
    cudaError_t error = open_stream(ctx);

    if (error == cudaSuccess)
        error = cudaHostAlloc(&ctx->inbox, sizeof *ctx->inbox, cudaHostAllocMapped);
    if (error == cudaSuccess)
        *ctx->inbox = {};
    if (error == cudaSuccess && !ctx->options.has_allocator)
        join_pool(ctx);
    return error;
}

gpuvec_status open_gpu(gpuvec_context *ctx, const gpuvec_options *)
{
    gpuvec_status status = choose_device(ctx);
    void *memory = nullptr;

    if (status != GPUVEC_OK)
        return status;

    const relaxed_capture relaxed;

    status = start_device(ctx);
    if (status != GPUVEC_OK)
        return status;

    const device_scope scope(ctx);

    if (ctx->options.has_stream)
        status = gpuvec_private_refuse_capture(ctx, "allocate memory");
    if (status == GPUVEC_OK)
        status = status_of(ctx, make_stream_and_inbox(ctx));
    if (status == GPUVEC_OK)
        status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_DEVICE, sizeof *ctx->control, &memory);
    if (status != GPUVEC_OK)
        return status;

    const gvec_control control = {{0, &ctx->inbox->fault}, 0, GVEC_GATE_OPEN, {}, {}, 0};

    ctx->control = static_cast<gvec_control *>(memory);
    return copy(ctx, ctx->control, &control, sizeof control, GPUVEC_COPY_FROM_HOST);
}

void close_gpu(gpuvec_context *ctx)
{
    if (is_inherited(ctx) || !(ctx->inbox || ctx->gpu.owns_stream || ctx->gpu.last_work))
        return;

    const device_scope scope(ctx);
    const relaxed_capture relaxed;

    gpuvec_private_free(ctx, GPUVEC_MEMORY_DEVICE, ctx->control, sizeof *ctx->control);
    drain(ctx);
    succeeded(cudaFreeHost(ctx->inbox));
    if (ctx->gpu.memory_pool)
        leave_pool(ctx);
    close_stream(ctx);
}

} // namespace
} // namespace gvec

const gvec_backend *gvec_cuda_backend(void)
{
    using namespace gvec;
    static constexpr gvec_backend backend = {GPUVEC_BACKEND_CUDA,
                                             open_gpu,
                                             close_gpu,
                                             on_device,
                                             allocate,
                                             release,
                                             await_borrowers,
                                             trim,
                                             take_zeroed,
                                             check_foreign,
                                             copy,
                                             zero,
                                             wait_for,
                                             drain,
                                             capturing,
                                             order_streams,
                                             {{map_workspace, launch_map},
                                              {fold_workspace, launch_fold},
                                              {fold_workspace, launch_fold},
                                              {fold_workspace, launch_fold},
                                              {fold_workspace, launch_fold},
                                              {sort_workspace, launch_sort},
                                              {nullptr, launch_loop}},
                                             load_module,
                                             unload_module,
                                             holds_loop,
                                             is_idle,
                                             allocate_pinned,
                                             release_pinned};

    return &backend;
}
