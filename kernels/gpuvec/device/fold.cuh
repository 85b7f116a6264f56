// SPDX-License-Identifier: MIT
// The segmented fold. Each tile writes the segments that lie inside it, and leaves a stretch. A
// tree of joins, whose shape depends on the number of tiles alone, then finishes the rest.
#ifndef GVEC_DEVICE_FOLD_CUH
#define GVEC_DEVICE_FOLD_CUH

#ifndef __CUDACC_RTC__
#include "fold-keys.cuh"
#include "fold-offsets.cuh"
#endif

namespace gvec
{

// More than one group of tiles takes a second launch, with a block for each group.
enum class fold_phase : uint32_t {
    tiles,
    groups
};

template <class Fold>
GVEC_DEFINE_JOIN(join, const Fold &, combine_values, write_value)

// Lane 0 gets the join of the warp's stretches.
template <class Fold>
GVEC_STEP gvec_stretch join_warp(const Fold &fold, gvec_stretch mine)
{
#pragma unroll 1
    for (uint32_t distance = 1; distance < warp_threads; distance *= 2) {
        const gvec_stretch right = {__shfl_down_sync(whole_warp, mine.lead, distance),
                                    __shfl_down_sync(whole_warp, mine.trail, distance),
                                    __shfl_down_sync(whole_warp, mine.position, distance),
                                    __shfl_down_sync(whole_warp, mine.has, distance)};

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
    if (count <= warp_threads)
        return mine;
    if (threadIdx.x % warp_threads == 0)
        of_warps[threadIdx.x / warp_threads] = mine;
    __syncthreads();
    return join_warp(fold, threadIdx.x < fold_warps ? of_warps[threadIdx.x] : gvec_stretch{});
}

template <class Fold>
GVEC_STEP void fold_one_tile(Fold &fold, const fold_layout &layout, int64_t tile)
{
    __shared__ fold_storage shared;
    const gvec_word workspace = fold.words[GVEC_PASS_WORKSPACE];
    gvec_stretch &stretch = (&memory_at<gvec_stretch>(workspace))[tile];

    if (fold.form().segments == GVEC_SEGMENTS_BY_KEY)
        fold_keyed_tile(fold, tile, &memory_at<volatile uint64_t>(workspace + layout.run_counts),
                        shared, stretch);
    else if (fold.form().segments == GVEC_SEGMENTS_BY_OFFSET)
        fold_segmented_tile(fold, tile, layout.tiles, shared, stretch);
    else
        fold_plain_tile(fold, tile, shared, stretch);
}

template <class Fold>
GVEC_STEP void run_fold(Fold &fold, const fold_layout &layout, fold_phase phase)
{
    const gvec_word workspace = fold.words[GVEC_PASS_WORKSPACE];
    gvec_stretch *stretches = &memory_at<gvec_stretch>(workspace);
    int64_t count = layout.tiles;

    if (phase == fold_phase::groups) {
        const int64_t first = int64_t{blockIdx.x} * fold_threads;
        const gvec_stretch group =
            join_block(fold, stretches + first, gvec_min_i64(count - first, fold_threads));

        stretches = &memory_at<gvec_stretch>(workspace + layout.group_stretches);
        count = layout.groups;
        if (threadIdx.x == 0)
            stretches[blockIdx.x] = group;
    } else {
        // Only the bytecode kernel, when its slots are in the workspace, has fewer blocks than
        // tiles.
        for (int64_t tile = blockIdx.x;; __syncthreads()) {
            fold_one_tile(fold, layout, tile);
            tile += gridDim.x;
            if (Fold::specialised || tile >= layout.tiles)
                break;
        }
        if (layout.groups > 1)
            return;
    }
    if (!is_last_block(fold.words))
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

#endif
