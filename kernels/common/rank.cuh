// SPDX-License-Identifier: MIT
// Sorts a few keys in one launch, by counting for each those that go before it. The work is
// quadratic, but the whole GPU shares it, which beats any sort by one block.
#pragma once

#include "warp.cuh"

namespace gpu
{

// A block ranks one row of 32 items, one to a lane. Its warps share out the rows to compare with.
constexpr unsigned rank_warps = 32, staged_rows = 4;

template <bool ties_go_before, class Key>
__device__ inline unsigned count_before(const Key *row, Key own)
{
    unsigned count = 0;

#pragma unroll
    for (unsigned i = 0; i < warp_size; i++)
        count += ties_go_before ? row[i] <= own : row[i] < own;
    return count;
}

template <class Key>
__device__ inline unsigned count_before_in_own_row(const Key *row, Key own)
{
    return count_before<false>(row, own) + __popc(before_lane(lanes_with_same(own)));
}

// All of a block's threads call it, and each gets the stable rank of its lane's key in row
// blockIdx.x. key_in(row) gives the lane's key there, and past the end the highest, which then
// comes last and so counts for nothing.
template <class Key, class Keys>
__device__ unsigned rank_in_row(unsigned rows, Keys key_in)
{
    alignas(16) __shared__ Key staged[rank_warps][staged_rows][warp_size];
    __shared__ unsigned ranks[warp_size];
    const unsigned own_row = blockIdx.x;
    const Key own = key_in(own_row);
    unsigned rank = 0;

    if (warp() == 0)
        ranks[lane()] = 0;
    __syncthreads();
    for (unsigned first = warp(); first < rows; first += rank_warps * staged_rows) {
#pragma unroll
        for (unsigned k = 0; k < staged_rows; k++)
            staged[warp()][k][lane()] = key_in(first + k * rank_warps);
        sync_warp();
#pragma unroll 1
        for (unsigned k = 0, row = first; k < staged_rows && row < rows; k++, row += rank_warps)
            rank += row < own_row   ? count_before<true>(staged[warp()][k], own)
                    : row > own_row ? count_before<false>(staged[warp()][k], own)
                                    : count_before_in_own_row(staged[warp()][k], own);
        sync_warp();
    }
    atomicAdd(&ranks[lane()], rank);
    __syncthreads();
    return ranks[lane()];
}

} // namespace gpu
