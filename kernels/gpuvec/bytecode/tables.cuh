// SPDX-License-Identifier: MIT
// Scatters with tables, in the bytecode kernel. The tables follow the slots in shared memory.
#pragma once

#include "gpuvec/device/table.cuh"
#include "interpreter.cuh"

namespace gvec
{

struct any_table_update : any_update {
    bool is_wide;

    // cppcheck-suppress uninitDerivedMemberVar ; the base is an aggregate
    GVEC_STEP explicit any_table_update(gvec_instruction in)
        : any_update{in.target, in.type}, is_wide(in.layout & 1)
    {
    }
    GVEC_STEP gvec_word combine(gvec_word a, gvec_word b) const
    {
        return apply_any(opcode, a, b, 0);
    }
};

GVEC_STEP block_table<any_table_update> table_at(const gvec_word *words, gvec_instruction in,
                                                 uint32_t tables_offset)
{
    return {any_table_update(in), words + in.c, gpu::dynamic_shared<char>() + tables_offset};
}

// An item whose index is bad has the address 0.
static __device__ __noinline__ void take_in_table(const gvec_word *words, gvec_word instruction,
                                                  uint32_t tables_offset, lanes addresses,
                                                  lanes values)
{
    const auto table = table_at(words, gvec_decode_instruction(instruction), tables_offset);

#pragma unroll 1
    for (int32_t i = 0; i < GVEC_ITEMS; i++) {
        if (addresses.item[i] && table.is_tagged())
            table.take_if_hot(addresses.item[i], values.item[i], i % GVEC_QUAD == 0);
        else if (addresses.item[i])
            table.take(addresses.item[i], values.item[i]);
    }
}

GVEC_STEP void scatter_to_any_table(const gvec_word *words, gvec_instruction in, const cursor &at,
                                    const lanes &index, const lanes &values, uint32_t tables_offset)
{
    lanes addresses = splat(0);

    for_each_target(in.type, words + in.c, at, index.item,
                    [&](int32_t i, gvec_word address) { addresses.item[i] = address; });
    take_in_table(words, gvec_encode_instruction(in), tables_offset, addresses, values);
}

// For all of a block's threads.
[[maybe_unused]] static __device__ __noinline__ void
tend_tables(const gvec_word *words, uint32_t piece_count, uint32_t tables_offset, bool flushes)
{
    __syncthreads();
    for (uint32_t piece = 0; piece < piece_count; piece++) {
        const gvec_code code = gvec_piece_code(words, piece);

        for (uint32_t at = code.first; at < code.first + code.count; at++) {
            const gvec_instruction in = gvec_decode_instruction(words[at]);

            if (gvec_has_table(in) && flushes)
                table_at(words, in, tables_offset).flush();
            else if (gvec_has_table(in))
                table_at(words, in, tables_offset).clear();
        }
    }
    __syncthreads();
}

} // namespace gvec
