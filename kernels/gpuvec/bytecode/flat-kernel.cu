// SPDX-License-Identifier: MIT
// The bytecode kernel for the commonest map passes: pieces of one row, with any whole reductions.
#include "flat-tile.cuh"
#include "gpuvec/program/opcodes.h"

namespace gvec
{
namespace
{

GVEC_STEP void begin_reductions(const gvec_word *words, gvec_code code)
{
    const flat_interpreter machine(spilled_slots{});

    interpreted_piece{machine, code}.begin(words);
}

__device__ __noinline__ void end_reductions(const gvec_word *words, uint32_t piece, uint32_t number)
{
    const flat_interpreter machine(spilled_slots{});
    const gvec_code code = flat_code(words + piece);

    interpreted_piece{machine, code}.end(words, place_block(words + piece, code, number));
}

__device__ __noinline__ void run_any_tile(const gvec_word *words, uint32_t piece, int64_t column,
                                          bool is_whole)
{
    flat_tile<true>(words, {0, 0}, piece, column, is_whole, 0).run(flat_code(words + piece));
}

// A pass with no inline piece gets a kernel that has more registers for its calls.
template <bool HasInlinePiece>
__global__ void __launch_bounds__(GVEC_LANES, HasInlinePiece ? 7 : 6)
    interpret_flat(const __grid_constant__ pass_words pass, const uint64_t inline_pieces)
{
    const gvec_word *words = pass.words;
    uint32_t piece = GVEC_MAP_PIECES;
    uint32_t number = blockIdx.x;
    uint64_t inline_from_here = inline_pieces;

    if (gvec_pass_is_held(words))
        return;
#pragma unroll 1
    for (; blockIdx.x >= words[piece + GVEC_PIECE_END_BLOCK]; piece += GVEC_PIECE_WORDS) {
        number = blockIdx.x - static_cast<uint32_t>(words[piece + GVEC_PIECE_END_BLOCK]);
        inline_from_here >>= 1;
    }

    const gvec_code code = flat_code(words + piece);
    const gvec_geometry geometry = gvec_piece_geometry(words + piece, code);
    int64_t column = number * gvec_block_columns(&geometry);
    const int64_t end = gvec_min_i64(column + gvec_block_columns(&geometry), geometry.columns);
    // A block has no loads in flight while it computes, so it prefetches for itself or a later one.
    const int32_t ahead = GVEC_TILE * (code.walk == GVEC_WALK_WHOLE ? 1
                                       : code.count <= 8            ? 512
                                                                    : 128);
    const int64_t last_to_prefetch =
        (code.walk == GVEC_WALK_WHOLE ? end : geometry.columns) - ahead - GVEC_TILE;
    const auto slots = slot_file<GVEC_LANES>(0, 0).held_in_register();

    if (code.walk == GVEC_WALK_WHOLE)
        begin_reductions(words, code);
#pragma unroll 1
    for (; HasInlinePiece && inline_from_here & 1 && column + GVEC_TILE <= end; column += GVEC_TILE)
        flat_tile<false>(words, slots, piece, column, true, column <= last_to_prefetch ? ahead : 0)
            .run(code);
#pragma unroll 1
    for (; column < end; column += GVEC_TILE) {
        if (HasInlinePiece)
            run_any_tile(words, piece, column, column + GVEC_TILE <= end);
        else
            flat_tile<true>(words, slots, piece, column, column + GVEC_TILE <= end, 0).run(code);
    }
    if (code.walk == GVEC_WALK_WHOLE)
        end_reductions(words, piece, number);
}

} // namespace

bool runs_inline(gvec_instruction in)
{
    switch (in.opcode) {
    case GVEC_LOAD:
        return is_plain_access(in) || in.layout == GVEC_LAYOUT_CONSTANT;
    case GVEC_STORE:
        return is_plain_access(in);
    case GVEC_REDUCE:
        return is_plain_reduction(in);
    case GVEC_SELECT:
        return true;
    default:
        return gvec_operations[in.opcode].name && gvec_operations[in.opcode].cost <= GVEC_COST_SLOW;
    }
}

const void *bytecode_flat_kernel(bool has_inline_piece)
{
    return gpu::address_of(has_inline_piece ? interpret_flat<true> : interpret_flat<false>);
}

} // namespace gvec
