// SPDX-License-Identifier: MIT
// The bytecode kernel for any map pass.
#include "interpreted-piece.cuh"

namespace gvec
{
namespace
{

// The epilogue is one more turn of the loop, so that the interpreter is compiled only once.
__global__ void __launch_bounds__(GVEC_LANES, 5)
    interpret_map(const __grid_constant__ pass_words pass, const spilled_slots spilled)
{
    const gvec_word *words = pass.words;
    const interpreter<GVEC_LANES> machine(spilled);
    uint32_t piece = GVEC_MAP_PIECES;
    gvec_word first = 0;

#pragma unroll 1
    for (gvec_word block = blockIdx.x;; block += gridDim.x) {
        const bool is_epilogue = block >= words[GVEC_MAP_BLOCKS];

        if (is_epilogue && !(words[GVEC_MAP_EPILOGUE] && is_last_block(words)))
            return;
        for (; !is_epilogue && block >= words[piece + GVEC_PIECE_END_BLOCK];
             piece += GVEC_PIECE_WORDS)
            first = words[piece + GVEC_PIECE_END_BLOCK];

        const interpreted_piece current = {
            machine,
            gvec_decode_code(words[is_epilogue ? GVEC_MAP_EPILOGUE : piece + GVEC_PIECE_CODE])};

        current.begin(words);
        run_block<false>(words, current.code,
                         is_epilogue ? epilogue_place()
                                     : place_block(words + piece, current.code, block - first),
                         current);
        if (is_epilogue)
            return deliver_ticket(words);
    }
}

} // namespace

const void *bytecode_map_kernel()
{
    return reinterpret_cast<const void *>(interpret_map);
}

} // namespace gvec
