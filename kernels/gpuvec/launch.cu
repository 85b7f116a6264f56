// SPDX-License-Identifier: MIT
// Launches a pass, on its compiled kernel or on the bytecode kernel.
#include "launch.cuh"

#include <algorithm>

#include "bytecode.cuh"
#include "call.cuh"
#include "device/fold.cuh"

namespace gvec
{
namespace
{

constexpr uint64_t most_blocks = INT32_MAX;
constexpr int32_t static_shared_bytes = sizeof(fold_storage) + 2048;
constexpr uint64_t most_spilled_bytes = 32 << 20;

struct compiled_module {
    void *library;
    const void *kernel;
};

// How the bytecode kernel runs a pass.
struct launch_shape {
    uint32_t threads;
    uint64_t blocks;       // of work
    uint32_t grid;         // fewer, if the slots are spilled
    uint32_t slot_bytes;   // of one block
    uint64_t slots_offset; // in the workspace
    bool spills;
    fold_layout layout;
};

launch_shape shape_of(const gvec_gpu &gpu, const gvec_pass &pass)
{
    launch_shape shape = {};

    if (pass.kind == GVEC_PASS_FOLD) {
        shape.layout =
            fold_layout_of(pass.words, gvec_decode_fold_form(pass.words[GVEC_FOLD_FORM]));
        shape.threads = fold_threads;
        shape.blocks = static_cast<uint64_t>(shape.layout.tiles);
        shape.slots_offset = (shape.layout.end + 255) / 256 * 256;
    } else {
        shape.threads = GVEC_LANES;
        shape.blocks = pass.words[GVEC_MAP_BLOCKS];
    }
    shape.slot_bytes = pass.slot_rows * shape.threads * GVEC_SLOT_ROW_BYTES;
    shape.spills = shape.slot_bytes > static_cast<uint32_t>(gpu.shared_bytes - static_shared_bytes);

    // A fold's tile waits for earlier ones, so blocks that take several must all run at once.
    const uint64_t room =
        shape.spills ? std::min<uint64_t>(most_spilled_bytes / shape.slot_bytes, gpu.processors)
                     : most_blocks;

    shape.grid = static_cast<uint32_t>(std::min(shape.blocks, room));
    return shape;
}

gvec_code code_of_piece(const gvec_pass &pass, uint32_t piece)
{
    return gvec_decode_code(
        pass.words[GVEC_MAP_PIECES + piece * GVEC_PIECE_WORDS + GVEC_PIECE_CODE]);
}

uint64_t inline_pieces_of(const gvec_pass &pass)
{
    const auto is_inline = [](gvec_word word) {
        return runs_inline(gvec_decode_instruction(word));
    };
    uint64_t pieces = 0;

    for (uint32_t i = 0; i < std::min(pass.piece_count, 64U); i++) {
        const gvec_code code = code_of_piece(pass, i);
        const gvec_word *first = pass.words + code.first;

        pieces |= uint64_t{std::all_of(first, first + code.count, is_inline)} << i;
    }
    return pieces;
}

bool suits_flat_kernel(const gvec_pass &pass, const launch_shape &shape)
{
    if (pass.kind != GVEC_PASS_MAP || shape.spills || shape.blocks > most_blocks)
        return false;
    for (uint32_t i = 0; i < pass.piece_count; i++) {
        const gvec_code code = code_of_piece(pass, i);

        if (!code.flat || (code.walk != GVEC_WALK_MAP && code.walk != GVEC_WALK_WHOLE))
            return false;
    }
    return true;
}

class launcher
{
  public:
    launcher(const gpuvec_context &ctx, const gvec_pass &pass, const compiled_module *module)
        : shape(shape_of(ctx.gpu, pass)), words(pass.words),
          stream(static_cast<cudaStream_t>(ctx.options.stream)), grid(shape.grid)
    {
        if (module && shape.blocks <= most_blocks) {
            kernel = module->kernel;
            grid = static_cast<uint32_t>(shape.blocks);
            return;
        }
        is_flat = suits_flat_kernel(pass, shape);
        inline_pieces = is_flat ? inline_pieces_of(pass) : 0;
        kernel = pass.kind == GVEC_PASS_FOLD ? bytecode_fold_kernel()
                 : is_flat                   ? bytecode_flat_kernel(inline_pieces != 0)
                                             : bytecode_map_kernel();
        words = std::copy_n(pass.words, pass.word_count, padded.words) - pass.word_count;
        std::fill(words + pass.word_count, words + GVEC_PASS_WORDS, 0);
        if (shape.spills)
            spilled = {words[GVEC_PASS_WORKSPACE] + shape.slots_offset, shape.slot_bytes};
        else
            shared_bytes = shape.slot_bytes;
    }

    // A compiled kernel takes all but the last argument.
    cudaError_t map()
    {
        void *arguments[] = {words, &spilled};
        void *flat_arguments[] = {words, &inline_pieces};
        const cudaError_t error =
            cudaLaunchKernel(kernel, grid, shape.threads, is_flat ? flat_arguments : arguments,
                             shared_bytes, stream);

        if (error != cudaSuccess || !is_flat || !words[GVEC_MAP_EPILOGUE])
            return error;
        // With no blocks left to run, the general kernel goes straight to the epilogue.
        words[GVEC_MAP_BLOCKS] = 0;
        return cudaLaunchKernel(bytecode_map_kernel(), 1, shape.threads, arguments, shared_bytes,
                                stream);
    }

    cudaError_t fold()
    {
        fold_phase phase = fold_phase::tiles;
        void *arguments[] = {words, &shape.layout, &phase, &spilled};
        cudaError_t error = clear_run_counts();

        if (error == cudaSuccess)
            error = cudaLaunchKernel(kernel, grid, shape.threads, arguments, shared_bytes, stream);
        if (error != cudaSuccess || shape.layout.groups == 1)
            return error;
        phase = fold_phase::groups;
        return cudaLaunchKernel(kernel, static_cast<uint32_t>(shape.layout.groups), shape.threads,
                                arguments, 0, stream);
    }

  private:
    cudaError_t clear_run_counts() const
    {
        const fold_layout &layout = shape.layout;

        if (layout.tiles == 1 ||
            gvec_decode_fold_form(words[GVEC_FOLD_FORM]).segments != GVEC_SEGMENTS_BY_KEY)
            return cudaSuccess;
        return cudaMemsetAsync(
            reinterpret_cast<void *>(words[GVEC_PASS_WORKSPACE] + layout.run_counts), 0,
            layout.end - layout.run_counts, stream);
    }

    launch_shape shape;
    gvec_word *words;
    cudaStream_t stream;
    uint32_t grid;
    const void *kernel = nullptr;
    bool is_flat = false;
    uint64_t inline_pieces = 0;
    size_t shared_bytes = 0;
    spilled_slots spilled = {};
    pass_words padded; // cppcheck-suppress uninitMemberVar ; a compiled kernel has no use for it
};

cudaError_t open_module(const void *code, compiled_module &module)
{
#if CUDART_VERSION >= 12080
    cudaLibrary_t library = nullptr;
    cudaKernel_t kernel = nullptr;
    cudaFuncAttributes attributes;
    cudaError_t error =
        cudaLibraryLoadData(&library, code, nullptr, nullptr, 0, nullptr, nullptr, 0);

    if (error != cudaSuccess)
        return error;
    error = cudaLibraryGetKernel(&kernel, library, "gvec_compiled");
    // CUDA loads code on first use, which might otherwise fall inside a capture.
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes, kernel);
    if (error != cudaSuccess)
        cudaLibraryUnload(library);
    module = {library, kernel};
    return error;
#else
    (void)code;
    (void)module;
    return cudaErrorNotSupported;
#endif
}

} // namespace

cudaError_t prepare_bytecode(const gvec_gpu &gpu)
{
    cudaError_t error = cudaSuccess;

    for (const void *kernel : {bytecode_flat_kernel(true), bytecode_flat_kernel(false),
                               bytecode_map_kernel(), bytecode_fold_kernel()})
        if (error == cudaSuccess)
            error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         gpu.shared_bytes - static_shared_bytes);
    return error;
}

size_t workspace_for(const gpuvec_context *ctx, const gvec_pass *pass)
{
    const launch_shape shape = shape_of(ctx->gpu, *pass);

    // Such a fold's workspace would pass 80 GB. Asking for more than any card has refuses it.
    if (pass->kind == GVEC_PASS_FOLD && shape.blocks > most_blocks)
        return PTRDIFF_MAX / 2;
    return shape.slots_offset + (shape.spills ? uint64_t{shape.grid} * shape.slot_bytes : 0);
}

gpuvec_status launch_pass(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    return cuda_call(ctx, [=](cudaStream_t) {
        launcher launch(*ctx, *pass, static_cast<const compiled_module *>(module));

        return pass->kind == GVEC_PASS_FOLD ? launch.fold() : launch.map();
    });
}

void *load_module(gpuvec_context *ctx, const void *code, const char **cause)
{
    const device_scope scope(ctx->options.device);
    compiled_module module = {};
    // This is no part of any call's work, so it does not go through the allocator, or fail a call.
    auto *kept = new (std::nothrow) compiled_module;
    const cudaError_t error = kept ? open_module(code, module) : cudaErrorMemoryAllocation;

    if (error == cudaSuccess)
        return &(*kept = module);
    delete kept;
    cudaGetLastError();
    *cause = cudaGetErrorString(error);
    return nullptr;
}

void unload_module(gpuvec_context *ctx, void *module)
{
    const auto *kept = static_cast<const compiled_module *>(module);

#if CUDART_VERSION >= 12080
    ctx->backend->drain(ctx);
    if (ctx->fork_count == gvec_fork_count() &&
        cudaLibraryUnload(static_cast<cudaLibrary_t>(kept->library)) != cudaSuccess)
        cudaGetLastError();
#else
    (void)ctx;
#endif
    delete kept;
}

} // namespace gvec
