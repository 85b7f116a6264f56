// SPDX-License-Identifier: MIT
// Launches a map pass, on its compiled kernel or on a bytecode kernel.
#include "launch.cuh"

#include "call.cuh"
#include "common/shared-limit.cuh"
#include "launch-fold.cuh"
#include "modules.cuh"
#include "slot-plan.cuh"

namespace gvec
{
namespace
{

// The shared memory that a bytecode kernel declares, with some to spare. The rest is for slots.
constexpr int32_t map_shared_bytes = 3072;

// A pass that is only an epilogue still needs a block.
uint64_t blocks_of(const gvec_pass &pass)
{
    return std::max<uint64_t>(pass.words[GVEC_MAP_BLOCKS], 1);
}

slot_plan map_slots(const gvec_gpu &gpu, const gvec_pass &pass)
{
    // The kernel's registers let a multiprocessor hold this many.
    constexpr uint64_t resident_blocks = 4;

    return {gpu, pass, GVEC_LANES, map_shared_bytes + static_cast<int32_t>(pass.table_bytes),
            pass.table_bytes ? std::min(blocks_of(pass), resident_blocks * gpu.processors)
                             : blocks_of(pass)};
}

uint64_t inline_pieces_of(const gvec_pass &pass)
{
    const auto is_inline = [](gvec_word word) {
        return runs_inline(gvec_decode_instruction(word));
    };
    uint64_t pieces = 0;

    for (uint32_t i = 0; i < std::min(pass.piece_count, 64U); i++) {
        const gvec_code code = gvec_piece_code(pass.words, i);
        const gvec_word *first = pass.words + code.first;

        pieces |= uint64_t{std::all_of(first, first + code.count, is_inline)} << i;
    }
    return pieces;
}

bool suits_flat_kernel(const gvec_pass &pass, const slot_plan &slots)
{
    if (slots.spills || pass.table_bytes || slots.grid != pass.words[GVEC_MAP_BLOCKS])
        return false;
    for (uint32_t i = 0; i < pass.piece_count; i++) {
        const gvec_code code = gvec_piece_code(pass.words, i);

        if (!code.flat || (code.walk != GVEC_WALK_MAP && code.walk != GVEC_WALK_WHOLE))
            return false;
    }
    return std::none_of(
        pass.words + pass.data_words, pass.words + pass.word_count,
        [](gvec_word word) { return gvec_decode_instruction(word).opcode == GVEC_LOOP; });
}

cudaError_t interpret_map(const gvec_gpu &gpu, const gvec_pass &pass, cudaStream_t stream)
{
    const slot_plan slots = map_slots(gpu, pass);
    pass_words all = padded(pass);
    spilled_slots spilled = slots.spilled_at(pass.words[GVEC_PASS_WORKSPACE]);
    // The flat kernel does not take these two.
    uint32_t piece_count = pass.piece_count, table_bytes = pass.table_bytes;
    const auto launch = [&](const void *kernel, uint32_t blocks, void *second_argument) {
        void *arguments[] = {&all, second_argument, &piece_count, &table_bytes};

        return cudaLaunchKernel(kernel, blocks, GVEC_LANES, arguments,
                                slots.shared_bytes() + table_bytes, stream);
    };

    // The flat kernel has no epilogue. For a short pass, a second launch costs more than it saves.
    if (!suits_flat_kernel(pass, slots) ||
        (pass.words[GVEC_MAP_EPILOGUE] && slots.grid <= uint32_t(gpu.processors)))
        return launch(bytecode_map_kernel(), slots.grid, &spilled);

    uint64_t inline_pieces = inline_pieces_of(pass);
    const cudaError_t error =
        launch(bytecode_flat_kernel(inline_pieces != 0), slots.grid, &inline_pieces);

    if (error != cudaSuccess || !pass.words[GVEC_MAP_EPILOGUE])
        return error;
    // With no blocks left to run, the general kernel goes straight to the epilogue.
    all.words[GVEC_MAP_BLOCKS] = 0;
    return launch(bytecode_map_kernel(), 1, &spilled);
}

// The fewer blocks have tables, the more updates each gathers.
uint64_t compiled_blocks(const gvec_gpu &gpu, const gvec_pass &pass, const void *module)
{
    constexpr uint32_t most_on_processor = 6;

    if (!pass.table_bytes)
        return blocks_of(pass);
    return std::min(blocks_of(pass),
                    uint64_t{std::min(blocks_per_processor(module, GVEC_LANES, pass.table_bytes),
                                      most_on_processor)} *
                        gpu.processors);
}

} // namespace

cudaError_t prepare_bytecode(const gvec_gpu &gpu)
{
    cudaError_t error = prepare_fold_bytecode(gpu);

    for (const void *kernel :
         {bytecode_flat_kernel(true), bytecode_flat_kernel(false), bytecode_map_kernel()})
        if (error == cudaSuccess)
            error = allow_shared_bytes(kernel, gpu.shared_bytes - map_shared_bytes);
    return error;
}

size_t map_workspace(const gpuvec_context *ctx, const gvec_pass *pass)
{
    return map_slots(ctx->gpu, *pass).spilled_bytes();
}

gpuvec_status launch_map(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    return cuda_call(ctx, [=](cudaStream_t stream) {
        const uint64_t blocks = blocks_of(*pass);
        void *arguments[] = {pass->words, gvec_frame_numbers(pass)};

        if (module && pass->frame.kind != GVEC_FRAME_TILES)
            return launch_module(module, pass->frame.blocks, pass->frame.threads, 0, arguments,
                                 stream);
        if (module && blocks <= most_blocks)
            return launch_module(module, compiled_blocks(ctx->gpu, *pass, module), GVEC_LANES,
                                 pass->table_bytes, arguments, stream);
        return interpret_map(ctx->gpu, *pass, stream);
    });
}

} // namespace gvec
