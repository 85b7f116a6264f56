// SPDX-License-Identifier: MIT
// Loads, launches and unloads compiled code. It calls the driver: the runtime can only from 12.8.
#include "modules.cuh"

#include <new>

#include "cuda-stream.cuh"
#include "driver.cuh"

namespace gvec
{
namespace
{

struct compiled_module {
    CUlibrary library;
    CUfunction function;
    uint32_t most_blocks_together = UINT32_MAX;
};

cudaError_t open_module(const void *code, compiled_module &module)
{
    CUkernel kernel = nullptr;
    cudaError_t error = GVEC_DRIVER(cuLibraryLoadData)(&module.library, code, nullptr, nullptr, 0U,
                                                       nullptr, nullptr, 0U);

    if (error != cudaSuccess)
        return error;
    error = GVEC_DRIVER(cuLibraryGetKernel)(&kernel, module.library, "gvec_compiled");
    // This puts the code on the GPU, which would otherwise happen at its first launch.
    if (error == cudaSuccess)
        error = GVEC_DRIVER(cuKernelGetFunction)(&module.function, kernel);
    if (error != cudaSuccess)
        GVEC_DRIVER(cuLibraryUnload)(module.library);
    return error;
}

} // namespace

void *load_module(gpuvec_context *ctx, const void *code, const char **cause)
{
    const device_scope scope(ctx);
    const relaxed_capture relaxed;
    // This is no part of any call's work, so it does not go through the allocator, or fail a call.
    compiled_module *module = new (std::nothrow) compiled_module();
    const cudaError_t error = !module                      ? cudaErrorMemoryAllocation
                              : scope.error != cudaSuccess ? scope.error
                                                           : open_module(code, *module);

    if (error == cudaSuccess)
        return module;
    delete module;
    *cause = error == cudaErrorInvalidKernelImage
                 ? "the driver cannot load this NVRTC's code; use an NVRTC that is no newer than it"
                 : cudaGetErrorString(error);
    return nullptr;
}

void unload_module(gpuvec_context *ctx, void *module)
{
    const auto *kept = static_cast<const compiled_module *>(module);

    if (!is_inherited(ctx)) {
        const device_scope scope(ctx);
        const relaxed_capture relaxed;

        drain(ctx);
        GVEC_DRIVER(cuLibraryUnload)(kept->library);
    }
    delete kept;
}

cudaError_t launch_module(const void *module, uint64_t blocks, uint32_t threads,
                          uint32_t shared_bytes, void **arguments, cudaStream_t stream)
{
    return GVEC_DRIVER(cuLaunchKernel)(static_cast<const compiled_module *>(module)->function,
                                       static_cast<uint32_t>(blocks), 1U, 1U, threads, 1U, 1U,
                                       shared_bytes, stream, arguments, nullptr);
}

uint32_t blocks_per_processor(const void *module, uint32_t threads, uint32_t shared_bytes)
{
    int blocks = 0;

    GVEC_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)
    (&blocks, static_cast<const compiled_module *>(module)->function, static_cast<int>(threads),
     size_t{shared_bytes});
    return blocks > 0 ? blocks : 1;
}

cudaError_t launch_together(const void *module, uint32_t blocks, uint32_t threads,
                            uint32_t shared_bytes, void **arguments, cudaStream_t stream)
{
    return GVEC_DRIVER(cuLaunchCooperativeKernel)(
        static_cast<const compiled_module *>(module)->function, blocks, 1U, 1U, threads, 1U, 1U,
        shared_bytes, stream, arguments);
}

uint32_t &most_blocks_together(void *module)
{
    return static_cast<compiled_module *>(module)->most_blocks_together;
}

} // namespace gvec
