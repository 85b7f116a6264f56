// SPDX-License-Identifier: MIT
// The bytecode kernel for any map pass.
#include "piece.cuh"

namespace gvec
{
namespace
{

// The epilogue's one element belongs to thread 0.
GVEC_STEP block_place epilogue_place()
{
    return {{1, 1, GVEC_STEPS_AT_ONCE, 1, GVEC_LANES_LOG2, GVEC_WALK_MAP}, 0, 0};
}

GVEC_STEP void run_block(const gvec_word *words, const interpreted_piece &piece,
                         const block_place &block)
{
    piece.begin(words);
#pragma unroll 1
    for (tile_walk walk(piece.code, block); walk.goes_on(); walk.advance()) {
        cursor at = walk.place(piece.code);

        at.in_pairs = at.in_pairs && walk.fits(1);
        if (!walk.fits(1))
            at.present = items_inside(at, block.geometry);
        piece.run(words, at);
    }
    piece.end(words, block);
}

// The epilogue, and a piece that follows another, are further turns of the loop, so that the
// interpreter is compiled only once.
__global__ void __launch_bounds__(GVEC_LANES, 4)
    interpret_map(const __grid_constant__ pass_words pass, const spilled_slots spilled,
                  const uint32_t piece_count, const uint32_t table_bytes)
{
    const gvec_word *words = pass.words;
    const uint32_t pieces_end = GVEC_MAP_PIECES + piece_count * GVEC_PIECE_WORDS;
    const interpreter<GVEC_LANES> machine(spilled);
    const uint32_t tables_offset = spilled.address ? 0 : spilled.block_bytes;
    uint32_t leader = GVEC_MAP_PIECES;
    uint32_t past_leader = 0; // in words
    gvec_word first = 0;

    if (gvec_pass_is_held(words))
        return;
    if (table_bytes)
        tend_tables(words, piece_count, tables_offset, false);
#pragma unroll 1
    for (gvec_word block = blockIdx.x;;) {
        const bool is_epilogue = block >= words[GVEC_MAP_BLOCKS];

        if (is_epilogue && table_bytes)
            tend_tables(words, piece_count, tables_offset, true);
        if (is_epilogue && !(words[GVEC_MAP_EPILOGUE] && runs_epilogue(words)))
            return;
        for (; !is_epilogue && block >= words[leader + GVEC_PIECE_END_BLOCK];
             leader += GVEC_PIECE_WORDS)
            first = words[leader + GVEC_PIECE_END_BLOCK];

        const uint32_t piece = leader + past_leader;
        const uint32_t next = piece + GVEC_PIECE_WORDS;
        const interpreted_piece current = {
            machine,
            gvec_decode_code(words[is_epilogue ? GVEC_MAP_EPILOGUE : piece + GVEC_PIECE_CODE]),
            tables_offset};

        run_block(words, current,
                  is_epilogue ? epilogue_place()
                              : place_block(words + piece, current.code, block - first));
        if (is_epilogue)
            return end_epilogue(words);
        if (next < pieces_end && gvec_decode_code(words[next + GVEC_PIECE_CODE]).follows) {
            past_leader += GVEC_PIECE_WORDS;
            __syncthreads();
        } else {
            past_leader = 0;
            block += gridDim.x;
        }
    }
}

} // namespace

const void *bytecode_map_kernel()
{
    return gpu::address_of(interpret_map);
}

} // namespace gvec
