// SPDX-License-Identifier: MIT
// Takes the place of the CUDA back end's files that have no kernels. Passes go to the real
// launchers. Copies and waits are the CPU back end's.
#include "device-memory.h"
#include "failure.h"
#include "gpuvec/call.cuh"
#include "gpuvec/cuda-backend.h"
#include "gpuvec/launch-fold.cuh"
#include "gpuvec/launch-loop.cuh"
#include "gpuvec/launch.cuh"
#include "gpuvec/modules.cuh"
#include "gpuvec/sort/launch-sort.cuh"

extern "C" {
#include "gpuvec/cpu/cpu-backend.h"
#include "gpuvec/jit/kernels.h"
}

#include <stdio.h>

#include <initializer_list>

namespace
{

gpuvec_status open_device(gpuvec_context *ctx, const gpuvec_options *options)
{
    const gpuvec_status status = gvec_cpu_backend.open(ctx, options);

    ctx->options.device = 0;
    ctx->gpu.architecture = emulator::architecture;
    ctx->gpu.toolkit = CUDART_VERSION;
    ctx->gpu.processors = emulator::multiprocessors;
    ctx->gpu.shared_bytes = emulator::most_shared_bytes;
    snprintf(ctx->description, sizeof ctx->description, "cuda (emulator)");
    if (status != GPUVEC_OK)
        return status;
    return cuda_call(ctx, [=](cudaStream_t) { return gvec::prepare_bytecode(ctx->gpu); });
}

gpuvec_status allocate(gpuvec_context *ctx, size_t bytes, void **pointer)
{
    *pointer = ctx->options.allocate(ctx->options.user, GPUVEC_MEMORY_DEVICE, bytes);
    return GPUVEC_OK;
}

void release(gpuvec_context *ctx, void *pointer, size_t bytes)
{
    ctx->options.release(ctx->options.user, GPUVEC_MEMORY_DEVICE, pointer, bytes);
}

// The library falls back on bytecode without a word, and a test of generated code would then pass.
template <auto launch>
gpuvec_status run_pass(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    if (ctx->options.jit == GPUVEC_JIT_EAGER && !module) {
        char reason[4096];

        gvec_kernel_describe(ctx, pass, reason, sizeof reason);
        emulator::fail(reason);
    }
    return launch(ctx, pass, module);
}

gvec_backend make_backend()
{
    gvec_backend backend = gvec_cpu_backend;

    backend.id = GPUVEC_BACKEND_CUDA;
    backend.open = open_device;
    backend.allocate = allocate;
    backend.release = release;
    backend.executors[GVEC_PASS_MAP] = {gvec::map_workspace, run_pass<gvec::launch_map>};
    backend.executors[GVEC_PASS_FOLD] = {gvec::fold_workspace, run_pass<gvec::launch_fold>};
    for (const gvec_pass_kind kind : {GVEC_PASS_SEGMENTS, GVEC_PASS_SCAN, GVEC_PASS_SELECT})
        backend.executors[kind] = backend.executors[GVEC_PASS_FOLD];
    backend.executors[GVEC_PASS_SORT] = {gvec::sort_workspace, gvec::launch_sort};
    backend.executors[GVEC_PASS_LOOP].run = gvec::launch_loop;
    backend.holds_loop = gvec::holds_loop;
    backend.load = gvec::load_module;
    backend.unload = gvec::unload_module;
    backend.is_idle = [](gpuvec_context *) { return true; };
    return backend;
}

} // namespace

const gvec_backend *gvec_cuda_backend(void)
{
    static const gvec_backend backend = make_backend();

    return &backend;
}

// An atomic update of a narrow element touches all of its 32 bits.
void *gvec_cuda_allocate(size_t bytes)
{
    return emulator::allocate(max(bytes, (bytes + 3) / 4 * 4));
}

void gvec_cuda_release(void *pointer)
{
    if (pointer)
        emulator::release(pointer);
}
