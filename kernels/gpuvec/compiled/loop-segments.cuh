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

template <class Fold>
GVEC_STEP void segments_in_loop(whole_grid &grid, const Fold &fold)
{
    const span_layout layout = span_layout_of(fold.words, fold.form());
    const span_folder<Fold> folder(fold, layout);
    const int64_t warp = blockIdx.x * loop_warps + gpu::uniform_warp(),
                  warps = gridDim.x * loop_warps;
    bool cuts = false;

#pragma unroll 1
    for (int64_t share = warp; share < layout.spans * layout.groups; share += warps)
        cuts |= folder.fold_share(share, chunk_of_warp());
    if (!grid.meet<false, false>(cuts, [] {}))
        return;
    folder.join_all_cuts(warp, warps);
    grid.meet<false, false>(false, [] {});
}

} // namespace gvec
