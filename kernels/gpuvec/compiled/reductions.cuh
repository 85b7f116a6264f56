// SPDX-License-Identifier: MIT
// The reductions of generated code.
#pragma once

#include "gpuvec/device/reduce.cuh"
#include "steps.cuh"

namespace gvec
{

// One row of the table of reductions. operation is the name of a GVEC_OPERATION.
#define GVEC_REDUCER(name, operation, identity_bits)                                               \
    struct name {                                                                                  \
        static constexpr bool has_index = false;                                                   \
        GVEC_STEP gvec_partial identity() const                                                    \
        {                                                                                          \
            return {identity_bits, 0};                                                             \
        }                                                                                          \
        GVEC_STEP gvec_partial combine(gvec_partial a, gvec_partial b) const                       \
        {                                                                                          \
            return {operation(a.value, b.value), 0};                                               \
        }                                                                                          \
    };

struct ARGMIN {
    using key = int64_t;
    static constexpr bool has_index = true;

    GVEC_STEP gvec_partial identity() const
    {
        return gvec_identity(GVEC_ARGMIN);
    }
    GVEC_STEP gvec_partial combine(gvec_partial a, gvec_partial b) const
    {
        return gvec_first_least(a, b);
    }
};

// For keys that were widened from 32 bits, which take half the work to compare.
struct narrow_argmin : ARGMIN {
    using key = int32_t;
};

// add_quads, an item at a time. Columns take turns in cell 0. Otherwise cells 2 and 3 hold an item
// and a pair that await their neighbours.
template <class Reducer>
GVEC_STEP void add_item(Reducer reducer, const item_cursor &at, gvec_word value, accumulator &sum)
{
    const gvec_word term = at.has(0) ? value : reducer.identity().value;

    if (at.quad_rows)
        sum = {{sum.cell[1], sum.cell[2], sum.cell[3], combine(reducer, sum.cell[0], term)}};
    else if (at.number % 2 == 0)
        sum.cell[2] = term;
    else if (at.number % GVEC_QUAD == 1)
        sum.cell[3] = combine(reducer, sum.cell[2], term);
    else
        sum.cell[0] = combine(reducer, sum.cell[0],
                              combine(reducer, sum.cell[3], combine(reducer, sum.cell[2], term)));
}

template <class Reducer, class Cursor, class Values>
GVEC_STEP void accumulate(Reducer reducer, const gvec_word *record, const Cursor &at,
                          const Values &values, accumulator &sum)
{
    if constexpr (Reducer::has_index)
        find_least<typename Reducer::key>(record, at, values, sum);
    else if constexpr (Cursor::count == 1)
        add_item(reducer, at, values[0], sum);
    else
        add_quads(reducer, at, values, sum);
}

// Where a piece finishes many reductions, they share their code.
template <class Reducer>
GVEC_CALLED gvec_word call_finish(Reducer reducer, gvec_word address, int64_t count)
{
    return finish(reducer, address, count);
}

// What a piece says of each REDUCE or FINISH. at is the word that holds the instruction.
#define GVEC_ACCUMULATOR(at, Reducer, instruction)                                                 \
    accumulator sum##at = empty_accumulator(Reducer())
#define GVEC_FOLD_WARPS(at, Reducer, instruction)                                                  \
    __shared__ warp_results warps##at;                                                             \
    warps##at.fold(Reducer(), {sum##at.cell[0], sum##at.cell[1]})
#define GVEC_JOIN_WARPS(at, Reducer, instruction)                                                  \
    if (threadIdx.x == 0)                                                                          \
    write_block_result(words, gvec_decode_instruction(instruction), block,                         \
                       warps##at.join(Reducer()))
#define GVEC_WRITE_ROWS(at, Reducer, instruction)                                                  \
    write_row_results(Reducer(), words, gvec_decode_instruction(instruction), block, sum##at)
#define GVEC_WRITE_COLUMNS(at, Reducer, instruction)                                               \
    write_column_results(Reducer(), words, gvec_decode_instruction(instruction), block, sum##at)
#define GVEC_FINISHED(at, Reducer, instruction) gvec_word v##at
#define GVEC_FINISH_WITH(function, at, Reducer, instruction)                                       \
    v##at = function(Reducer(), words[gvec_decode_instruction(instruction).c + GVEC_AT_ADDRESS],   \
                     int64_t(words[gvec_decode_instruction(instruction).c + GVEC_AT_COUNT]))
#define GVEC_FINISH_INLINE(...) GVEC_FINISH_WITH(finish, __VA_ARGS__)
#define GVEC_FINISH_BY_CALL(...) GVEC_FINISH_WITH(call_finish, __VA_ARGS__)

} // namespace gvec
