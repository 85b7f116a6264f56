// SPDX-License-Identifier: MIT
// The bytecode kernel for map passes.
#include "device/map.cuh"
#include "device/scatter.cuh"
#include "interpreter.cuh"

namespace gvec
{
namespace
{

struct interpreted_piece {
    const interpreter<GVEC_LANES> &machine;
    gvec_code code;

    GVEC_STEP bool by_column() const
    {
        return code.walk == GVEC_WALK_COLUMNS;
    }

    template <class Action>
    GVEC_STEP void each_reduction(const gvec_word *words, Action action) const
    {
#pragma unroll 1
        for (uint32_t at = code.first; code.walk != GVEC_WALK_MAP && at < code.first + code.count;
             at++) {
            const gvec_instruction in = gvec_decode_instruction(words[at]);

            if (in.opcode == GVEC_REDUCE)
                action(in);
        }
    }

    GVEC_STEP void begin(const gvec_word *words) const
    {
        each_reduction(words, [&](gvec_instruction in) {
            machine.slots.write_sum(in.target, by_column(), empty_accumulator(in));
        });
    }

    GVEC_STEP void run(const gvec_word *words, const cursor &at) const
    {
        machine.run(words, code, at, [&](gvec_instruction in, lanes &a) {
            if (in.opcode == GVEC_STORE) {
                store(words, in, at, a);
            } else if (in.opcode == GVEC_REDUCE) {
                accumulator sum = machine.slots.read_sum(in.target, by_column());

                accumulate(words, in, at, a, sum);
                machine.slots.write_sum(in.target, by_column(), sum);
            } else if (in.opcode == GVEC_SCATTER) {
                scatter(words, in, at, a, machine.operand(words, in.b));
            } else {
                a = finish(words, in, at);
            }
            return in.opcode == GVEC_FINISH;
        });
    }

    GVEC_STEP void end(const gvec_word *words, const block_place &block) const
    {
        each_reduction(words, [&](gvec_instruction in) {
            write_results(words, in, block, machine.slots.read_sum(in.target, by_column()));
        });
    }
};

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
