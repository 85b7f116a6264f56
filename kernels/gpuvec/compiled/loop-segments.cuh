// SPDX-License-Identifier: MIT
// A fold by offset within a loop that is one launch.
#pragma once

#include "fold-kernel.cuh"
#include "gpuvec/device/segments.cuh"
#include "loop-kernel.cuh"

namespace gvec
{

constexpr int32_t loop_warps = GVEC_LANES / gpu::warp_size;

// All the folds of a loop use the same.
GVEC_STEP chunk_memory &chunk_of_warp()
{
    __shared__ chunk_memory chunks[loop_warps];

    return chunks[gpu::uniform_warp()];
}

// found lasts from round to round, and starts as -1. Offsets seldom change, so it saves a search.
template <class Fold>
GVEC_STEP void segments_in_loop(whole_grid &grid, const Fold &fold, int64_t &found)
{
    const span_layout layout = span_layout_of(fold.words, fold.form());
    const all_spans<Fold> all(fold, layout);
    const span_folder<Fold> folder(all);
    const int64_t warp = blockIdx.x * loop_warps + gpu::uniform_warp(),
                  warps = gridDim.x * loop_warps;
    bool cuts = false;

#pragma unroll 1
    for (int64_t share = warp; share < layout.spans * layout.groups; share += warps) {
        found = layout.spans * layout.groups <= warps ? found : -1;
        cuts |= folder.fold_share(share, chunk_of_warp(), found);
    }
    if (!grid.meet(cuts))
        return;
    join_all_cuts(all, warp, warps);
    grid.meet(false);
}

} // namespace gvec
