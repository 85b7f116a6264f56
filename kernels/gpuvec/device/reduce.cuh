// SPDX-License-Identifier: MIT
// Reductions within a block, in the order that program/geometry.h lays down.
//
// A Reducer has has_index, identity(), and combine(a, b) for two of gvec_partial.
#pragma once

#include "map.cuh"
#include "memory.cuh"

namespace gvec
{

// A lane's result; or that and ARGMIN's index; or one result for each of a quad's columns.
struct accumulator {
    gvec_word cell[GVEC_QUAD];
};

template <class Reducer>
GVEC_STEP accumulator empty_accumulator(Reducer reducer)
{
    const gvec_partial identity = reducer.identity();

    return {{identity.value, reducer.has_index ? identity.index : identity.value, identity.value,
             identity.value}};
}

template <class Reducer>
GVEC_STEP gvec_word combine(Reducer reducer, gvec_word a, gvec_word b)
{
    return reducer.combine({a, 0}, {b, 0}).value;
}

template <class Reducer, class Cursor, class Values>
GVEC_STEP void add_quads(Reducer reducer, const Cursor &at, const Values &values, accumulator &sum)
{
    GVEC_EACH (quad, Cursor::count / GVEC_QUAD) {
        gvec_word term[GVEC_QUAD];

        GVEC_EACH (i, GVEC_QUAD)
            term[i] = at.has(quad * GVEC_QUAD + i) ? values[quad * GVEC_QUAD + i]
                                                   : reducer.identity().value;
        if (at.quad_rows) {
            GVEC_EACH (i, GVEC_QUAD)
                sum.cell[i] = combine(reducer, sum.cell[i], term[i]);
        } else {
            sum.cell[0] = combine(reducer, sum.cell[0],
                                  combine(reducer, combine(reducer, term[0], term[1]),
                                          combine(reducer, term[2], term[3])));
        }
    }
}

// Key is a signed type that holds every key.
template <class Key = int64_t, class Cursor, class Values>
GVEC_STEP void find_least(const gvec_word *record, const Cursor &at, const Values &keys,
                          accumulator &sum)
{
    const uint64_t first = record[GVEC_AT_FIRST_INDEX] + at.row * at.row_length + at.column;
    Key key = Key(keys[0]);
    int32_t column = 0;

    // Items ascend, so a tie needs no look at their indices, and the first is present if any is.
    GVEC_EACH (i, Cursor::count) {
        const bool is_less = at.has(i) && Key(keys[i]) < key;

        key = is_less ? Key(keys[i]) : key;
        column = is_less ? at.columns_to(i) : column;
    }
    if (!at.has(0))
        return;

    const gvec_partial least =
        gvec_first_least({sum.cell[0], sum.cell[1]}, {gvec_word_i64(key), first + column});

    sum.cell[0] = least.value;
    sum.cell[1] = least.index;
}

GVEC_STEP gvec_word from_lane_across(gvec_word word, uint32_t distance)
{
    __shared__ gvec_word exchange[GVEC_LANES];

    if (distance < gpu::warp_size)
        return gpu::shuffle_xor(word, distance);
    __syncthreads();
    exchange[threadIdx.x] = word;
    __syncthreads();
    return exchange[threadIdx.x ^ distance];
}

// Folds the lanes whose numbers differ only in bits first_bit to end_bit - 1. Each gets the result.
template <class Reducer>
GVEC_STEP gvec_word fold_lanes(Reducer reducer, gvec_word mine, uint32_t first_bit,
                               uint32_t end_bit)
{
    for (uint32_t bit = first_bit; bit < end_bit; bit++)
        mine = combine(reducer, mine, from_lane_across(mine, 1U << bit));
    return mine;
}

// Folds a block's lanes in two halves, with a barrier between them that many folds can share.
struct warp_results {
    gvec_partial of[GVEC_LANES / gpu::warp_size];
    static_assert(sizeof of == 4 * sizeof(gvec_partial), "join takes four");

    template <class Reducer>
    GVEC_STEP void fold(Reducer reducer, gvec_partial mine)
    {
        GVEC_EACH (bit, int32_t{gpu::warp_size_log2})
            mine = reducer.combine(
                mine, {gpu::shuffle_xor(mine.value, 1U << bit),
                       reducer.has_index ? gpu::shuffle_xor(mine.index, 1U << bit) : 0});
        if (gpu::lane() == 0)
            of[gpu::warp()] = mine;
    }
    template <class Reducer>
    GVEC_STEP gvec_partial join(Reducer reducer) const
    {
        return reducer.combine(reducer.combine(of[0], of[1]), reducer.combine(of[2], of[3]));
    }
};

// Each thread gets the fold of the whole block.
template <class Reducer>
GVEC_STEP gvec_partial fold_block(Reducer reducer, gvec_partial mine)
{
    [[maybe_unused]] __shared__ warp_results warps; // CUDA 12.0 takes it for unused

    __syncthreads();
    warps.fold(reducer, mine);
    __syncthreads();
    return warps.join(reducer);
}

template <class Reducer>
GVEC_STEP void write_column_results(Reducer reducer, const gvec_word *words, gvec_instruction in,
                                    const block_place &block, accumulator sum)
{
    const gvec_geometry &geometry = block.geometry;
    const gvec_word *record = words + in.c;
    const int64_t column = block.across * gvec_block_columns(&geometry) + threadIdx.x * GVEC_QUAD;
    const gvec_word address =
        record[GVEC_AT_ADDRESS] + (column + block.down * record[GVEC_AT_BLOCK_STRIDE]) * 8;

    GVEC_EACH (i, GVEC_QUAD)
        sum.cell[i] = fold_lanes(reducer, sum.cell[i], geometry.width_log2, GVEC_LANES_LOG2);
    if (threadIdx.x >> geometry.width_log2)
        return;
    if (!in.layout && record[GVEC_AT_LINE_STRIDE] == 1 && address % 16 == 0 &&
        column + GVEC_QUAD <= geometry.columns) {
        memory_at<packet<uint64_t>>(address) = {{sum.cell[0], sum.cell[1]}};
        memory_at<packet<uint64_t>>(address + 16) = {{sum.cell[2], sum.cell[3]}};
        return;
    }
    GVEC_EACH (i, GVEC_QUAD)
        if (column + i < geometry.columns)
            gvec_write_line_result(words, in, column + i, block.down, sum.cell[i]);
}

GVEC_STEP void write_block_result(const gvec_word *words, gvec_instruction in,
                                  const block_place &block, gvec_partial result)
{
    gvec_word *kept =
        gvec_block_result(words, in, block.down * block.geometry.blocks_across + block.across);

    kept[0] = result.value;
    if (in.type == GVEC_ARGMIN)
        kept[1] = result.index;
}

template <class Reducer>
GVEC_STEP void write_row_results(Reducer reducer, const gvec_word *words, gvec_instruction in,
                                 const block_place &block, const accumulator &sum)
{
    const uint32_t bits = block.geometry.width_log2;
    const gvec_word result = fold_lanes(reducer, sum.cell[0], 0, bits);
    const int64_t row = block.down * gvec_block_rows(&block.geometry) + (threadIdx.x >> bits);

    if ((threadIdx.x & ((1U << bits) - 1)) == 0 && row < block.geometry.rows)
        gvec_write_line_result(words, in, row, block.across, result);
}

// The first result is loaded by itself, so that a short vector skips the loop.
template <class Reducer>
GVEC_STEP gvec_partial fold_share_of_blocks(Reducer reducer, gvec_word address, int64_t count)
{
    constexpr int32_t in_flight = 16;
    const int32_t words = reducer.has_index ? 2 : 1;
    const gvec_word stride = GVEC_LANES * words * sizeof(gvec_word);
    const gvec_word *kept = &memory_at<const gvec_word>(address) + threadIdx.x * words;
    const gvec_partial identity = reducer.identity();
    gvec_partial mine = identity;
    int32_t left = int32_t((count + GVEC_LANES - 1 - threadIdx.x) >> GVEC_LANES_LOG2);

    if (left)
        mine = {kept[0], reducer.has_index ? kept[1] : 0};
#pragma unroll 1
    for (left--, kept += GVEC_LANES * words; left > 0; left -= in_flight) {
        const uint32_t present = left < in_flight ? (1U << left) - 1 : ~0U;
        gvec_word values[in_flight], indices[in_flight];

        GVEC_EACH (i, in_flight) {
            values[i] = identity.value;
            indices[i] = identity.index;
        }
        GVEC_EACH (quad, in_flight / GVEC_QUAD) {
            const int32_t i = quad * GVEC_QUAD;

            gpu::load_some(kept, stride, present >> i, values + i);
            if (reducer.has_index)
                gpu::load_some(kept + 1, stride, present >> i, indices + i);
            kept += GVEC_QUAD * GVEC_LANES * words;
        }
        GVEC_EACH (i, in_flight)
            mine = reducer.combine(mine, {values[i], indices[i]});
    }
    return mine;
}

// The whole block folds the count results that a whole reduction's blocks left at that address.
template <class Reducer>
GVEC_STEP gvec_word finish(Reducer reducer, gvec_word address, int64_t count)
{
    const gvec_partial result = fold_block(reducer, fold_share_of_blocks(reducer, address, count));

    return reducer.has_index ? result.index : result.value;
}

} // namespace gvec
