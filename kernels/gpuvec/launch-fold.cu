// SPDX-License-Identifier: MIT
// Launches a pass that has a fold's header, on its compiled kernel or on a bytecode kernel.
#include "launch-fold.cuh"

#include "call.cuh"
#include "common/shared-limit.cuh"
#include "device/fold-join.cuh"
#include "device/scan.cuh"
#include "device/segments.cuh"
#include "device/select.cuh"
#include "modules.cuh"
#include "slot-plan.cuh"

namespace gvec
{
namespace
{

struct bytecode_kernel {
    const void *(*address)();
    int32_t declared_bytes; // of shared memory, with some to spare. The rest is for slots.
};

constexpr bytecode_kernel for_folds = {bytecode_fold_kernel, sizeof(fold_storage) + 2048};
constexpr bytecode_kernel for_segments = {bytecode_segments_kernel,
                                          fold_warps * sizeof(chunk_memory) + 1024};
constexpr bytecode_kernel for_float_sums = {bytecode_float_sums_kernel,
                                            for_segments.declared_bytes};
constexpr bytecode_kernel for_scans = {bytecode_scan_kernel, sizeof(scan_storage) + 1024};
constexpr bytecode_kernel for_selects = {bytecode_select_kernel, 1024};

// How one pass is launched.
struct fold_launch {
    bytecode_kernel kernel;
    const void *ready_made; // nullptr, or a kernel for just this pass, which needs no slots
    union {
        fold_layout tiles;
        span_layout spans;
        tile_layout long_tiles;
    } layout;
    uint64_t blocks;
    uint64_t joining_blocks; // in a second launch, if there are any
    uint64_t workspace_bytes;
    uint64_t cleared_bytes; // at the end of the workspace
};

fold_launch describe_fold(const gvec_pass &pass, gvec_fold_form form)
{
    const fold_layout layout = fold_layout_of(pass.words);
    const bool looks_back = layout.tiles > 1 && form.segments == GVEC_SEGMENTS_BY_KEY;

    return {for_folds,
            nullptr,
            {layout},
            static_cast<uint64_t>(layout.tiles),
            static_cast<uint64_t>(layout.groups > 1 ? layout.groups : 0),
            layout.end,
            looks_back ? layout.end - layout.run_counts : 0};
}

fold_launch describe_segments(const gvec_pass &pass, gvec_fold_form form)
{
    const span_layout layout = span_layout_of(pass.words, form);
    const int64_t ends = layout.spans * static_cast<int64_t>(pass.words[GVEC_FOLD_LINES]);
    const bool adds_floats =
        form.lines == GVEC_LINES_ONE &&
        gvec_plain_operator(pass.words, gvec_decode_code(pass.words[GVEC_FOLD_COMBINE])) ==
            GVEC_ADD_f64;
    fold_launch launch = {adds_floats ? for_float_sums : for_segments,
                          nullptr,
                          {},
                          0,
                          0,
                          ends * sizeof(span_ends),
                          0};

    launch.layout.spans = layout;
    launch.blocks = gvec_divide_up(layout.spans * layout.groups, fold_warps);
    if (layout.spans > 1 && static_cast<uint64_t>(ends) > most_ends_in_one_launch)
        launch.joining_blocks = gvec_divide_up(ends, fold_threads);
    return launch;
}

fold_launch describe_long_tiles(const gvec_pass &pass, bytecode_kernel kernel,
                                const void *ready_made, uint64_t (*workspace_bytes)(int64_t tiles))
{
    const int64_t tiles =
        gvec_divide_up(static_cast<int64_t>(pass.words[GVEC_FOLD_ITEMS]), GVEC_SCAN_TILE);
    const uint64_t bytes = workspace_bytes(tiles);
    fold_launch launch = {kernel, ready_made,           {}, static_cast<uint64_t>(tiles), 0,
                          bytes,  tiles > 1 ? bytes : 0};

    launch.layout.long_tiles = {tiles};
    return launch;
}

fold_launch describe(const gvec_pass &pass)
{
    const gvec_fold_form form = gvec_decode_fold_form(pass.words[GVEC_FOLD_FORM]);

    switch (pass.kind) {
    case GVEC_PASS_SEGMENTS:
        return describe_segments(pass, form);
    case GVEC_PASS_SCAN:
        return describe_long_tiles(pass, for_scans, running_sum_kernel(pass.words),
                                   scan_workspace_bytes);
    case GVEC_PASS_SELECT:
        return describe_long_tiles(pass, for_selects, nullptr, select_workspace_bytes);
    default:
        return describe_fold(pass, form);
    }
}

slot_plan slots_of(const gvec_gpu &gpu, const gvec_pass &pass, const fold_launch &launch)
{
    return {gpu, pass, fold_threads, launch.kernel.declared_bytes, launch.blocks};
}

// In the workspace.
uint64_t slots_offset(const fold_launch &launch)
{
    return (launch.workspace_bytes + 255) / 256 * 256;
}

cudaError_t launch_phase(const gvec_gpu &gpu, const gvec_pass &pass, const void *module,
                         fold_launch launch, fold_phase phase, cudaStream_t stream)
{
    const bool on_tiles = phase == fold_phase::tiles;

    if (module) {
        void *arguments[] = {pass.words, &launch.layout, &phase};

        return launch_module(module, on_tiles ? launch.blocks : launch.joining_blocks, fold_threads,
                             0, arguments, stream);
    }

    pass_words all = padded(pass);
    spilled_slots spilled = {};
    void *arguments[] = {&all, &launch.layout, &phase, &spilled};

    if (launch.ready_made)
        return cudaLaunchKernel(launch.ready_made, static_cast<uint32_t>(launch.blocks),
                                fold_threads, arguments, 0, stream);

    const slot_plan slots = slots_of(gpu, pass, launch);

    spilled = slots.spilled_at(pass.words[GVEC_PASS_WORKSPACE] + slots_offset(launch));
    return cudaLaunchKernel(launch.kernel.address(),
                            on_tiles ? slots.grid : static_cast<uint32_t>(launch.joining_blocks),
                            fold_threads, arguments, on_tiles ? slots.shared_bytes() : 0, stream);
}

} // namespace

cudaError_t prepare_fold_bytecode(const gvec_gpu &gpu)
{
    cudaError_t error = cudaSuccess;

    for (const bytecode_kernel &kernel :
         {for_folds, for_segments, for_float_sums, for_scans, for_selects})
        if (error == cudaSuccess)
            error = allow_shared_bytes(kernel.address(), gpu.shared_bytes - kernel.declared_bytes);
    return error;
}

size_t fold_workspace(const gpuvec_context *ctx, const gvec_pass *pass)
{
    const fold_launch launch = describe(*pass);

    // Such a pass's workspace would be tens of GB. Asking for more than any card has refuses it.
    if (launch.blocks > most_blocks)
        return PTRDIFF_MAX / 2;
    return slots_offset(launch) + slots_of(ctx->gpu, *pass, launch).spilled_bytes();
}

gpuvec_status launch_fold(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    return cuda_call(ctx, [=](cudaStream_t stream) {
        const fold_launch launch = describe(*pass);
        const gvec_word end = pass->words[GVEC_PASS_WORKSPACE] + launch.workspace_bytes;
        cudaError_t error = cudaSuccess;

        if (launch.cleared_bytes)
            error = cudaMemsetAsync(reinterpret_cast<void *>(end - launch.cleared_bytes), 0,
                                    launch.cleared_bytes, stream);
        if (error == cudaSuccess)
            error = launch_phase(ctx->gpu, *pass, module, launch, fold_phase::tiles, stream);
        if (error == cudaSuccess && launch.joining_blocks)
            error = launch_phase(ctx->gpu, *pass, module, launch, fold_phase::joins, stream);
        return error;
    });
}

} // namespace gvec
