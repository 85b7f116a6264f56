// SPDX-License-Identifier: MIT
// A piece of a map pass, as the bytecode kernels run it.
#pragma once

#include "tables.cuh"

namespace gvec
{

struct interpreted_piece {
    const interpreter<GVEC_LANES> &machine;
    gvec_code code;
    uint32_t tables_offset = 0;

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
            machine.slots.write_sum(in.target, by_column(),
                                    empty_accumulator(any_reducer(in.type)));
        });
    }

    GVEC_STEP void take_effect(const gvec_word *words, gvec_instruction in, const cursor &at,
                               const lanes &a) const
    {
        if (in.opcode == GVEC_STORE) {
            store_any(words, in, at, a);
        } else if (in.opcode == GVEC_REDUCE) {
            accumulator sum = machine.slots.read_sum(in.target, by_column());

            accumulate_any(words, in, at, a, sum);
            machine.slots.write_sum(in.target, by_column(), sum);
        } else {
            scatter_any(words, in, at, a, machine.operand(words, in.b));
        }
    }

    GVEC_STEP bool own_step(const gvec_word *words, gvec_instruction in, const cursor &at,
                            lanes &a) const
    {
        if (in.opcode == GVEC_FINISH)
            a = finish_any(words, in);
        else if (gvec_has_table(in))
            scatter_to_any_table(words, in, at, a, machine.operand(words, in.b), tables_offset);
        else
            take_effect(words, in, at, a);
        return in.opcode == GVEC_FINISH;
    }

    GVEC_STEP void run(const gvec_word *words, const cursor &at) const
    {
        machine.run<true, true>(words, code, at, *this);
    }

    GVEC_STEP void end(const gvec_word *words, const block_place &block) const
    {
        each_reduction(words, [&](gvec_instruction in) {
            write_results(words, in, block, machine.slots.read_sum(in.target, by_column()));
        });
    }
};

} // namespace gvec
