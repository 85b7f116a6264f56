// SPDX-License-Identifier: MIT
// The frame of a segmented fold. Each tile writes the segments that lie inside it, and leaves a
// stretch. A tree of joins, whose shape depends on the number of tiles alone, then finishes the
// rest.
#pragma once

#include "common/hand-over.cuh"
#include "fold-tile.cuh"

namespace gvec
{

template <class Fold>
GVEC_DEFINE_JOIN(join, const Fold &, combine_values, write_value, fold_of_nothing)

// Lane 0 gets the join of the warp's stretches.
template <class Fold>
GVEC_STEP gvec_stretch join_warp(const Fold &fold, gvec_stretch mine)
{
#pragma unroll 1
    for (uint32_t distance = 1; distance < gpu::warp_size; distance *= 2) {
        const gvec_stretch right = {
            gpu::shuffle_down(mine.lead, distance), gpu::shuffle_down(mine.trail, distance),
            gpu::shuffle_down(mine.position, distance), gpu::shuffle_down(mine.has, distance)};

        if ((threadIdx.x & (2 * distance - 1)) == 0)
            mine = join(fold, mine, right);
    }
    return mine;
}

// Thread 0 gets the join of all.
template <class Fold>
GVEC_STEP gvec_stretch join_block(const Fold &fold, const gvec_stretch *stretches, int64_t count)
{
    __shared__ gvec_stretch of_warps[fold_warps];
    const int64_t each = gvec_divide_up(count, fold_threads);
    const int64_t end = gvec_min_i64((threadIdx.x + 1) * each, count);
    gvec_stretch mine = {};

#pragma unroll 1
    for (int64_t i = threadIdx.x * each; i < end; i++)
        mine = join(fold, mine, stretches[i]);
    mine = join_warp(fold, mine);
    if (count <= gpu::warp_size)
        return mine;
    if (gpu::lane() == 0)
        of_warps[gpu::warp()] = mine;
    __syncthreads();
    return join_warp(fold, threadIdx.x < fold_warps ? of_warps[threadIdx.x] : gvec_stretch{});
}

// Tiles::fold(fold, layout, block, shared, stretch) folds the tiles that fall to a block. More than
// one group of tiles takes a second launch, with a block for each group.
template <class Tiles, class Fold>
GVEC_STEP void run_fold(const Fold &fold, const fold_layout &layout, fold_phase phase)
{
    const gvec_word workspace = fold.words[GVEC_PASS_WORKSPACE];
    gvec_stretch *stretches = &memory_at<gvec_stretch>(workspace);
    int64_t count = layout.tiles;

    if (phase == fold_phase::joins) {
        const int64_t first = int64_t{blockIdx.x} * fold_threads;
        const gvec_stretch group =
            join_block(fold, stretches + first, gvec_min_i64(count - first, fold_threads));

        stretches = &memory_at<gvec_stretch>(workspace + layout.group_stretches);
        count = layout.groups;
        if (threadIdx.x == 0)
            stretches[blockIdx.x] = group;
    } else {
        __shared__ fold_storage shared;

        Tiles::fold(fold, layout, int64_t{blockIdx.x}, shared, stretches[blockIdx.x]);
        if (layout.groups > 1)
            return;
    }
    if (!gpu::is_last_block(&gvec_pass_control(fold.words)->finished_blocks))
        return;

    const gvec_stretch all = join_block(fold, stretches, count);

    if (threadIdx.x == 0 && fold.form().segments == GVEC_SEGMENTS_ONE)
        write_value(fold, 0, all.lead);
    if (threadIdx.x == 0 && fold.form().segments == GVEC_SEGMENTS_BY_KEY) {
        write_value(fold, all.position, all.trail);
        gvec_fold_report_count(fold.words, all.position + 1);
    }
}

} // namespace gvec
