// SPDX-License-Identifier: MIT
// The bytecode kernel for whole folds, and folds by key.
#include "fold.cuh"
#include "gpuvec/device/fold-keys.cuh"

namespace gvec
{
namespace
{

// There are fewer blocks than tiles if the slots are spilled. A keyed tile waits for earlier ones,
// and a block may not start until another ends, so they then draw their tiles in order.
GVEC_STEP int64_t next_tile(const interpreted_fold &fold, const fold_layout &layout,
                            int64_t by_stride)
{
    __shared__ int64_t drawn;

    if (gridDim.x == layout.tiles || fold.form().segments != GVEC_SEGMENTS_BY_KEY)
        return by_stride;
    if (threadIdx.x == 0)
        drawn = atomicAdd(
            &memory_at<unsigned long long>(fold.words[GVEC_PASS_WORKSPACE] + layout.drawn_tiles),
            1ULL);
    __syncthreads();
    return drawn;
}

struct any_tiles {
    static GVEC_STEP void fold(const interpreted_fold &fold, const fold_layout &layout,
                               int64_t block, fold_storage &shared, gvec_stretch &of_block)
    {
        gvec_stretch *stretches = &of_block - block;

#pragma unroll 1
        for (int64_t turn = block;; turn += gridDim.x) {
            const int64_t tile = next_tile(fold, layout, turn);

            if (tile >= layout.tiles)
                return;
            if (fold.form().segments == GVEC_SEGMENTS_BY_KEY)
                fold_keyed_tile(fold, layout, tile, shared, stretches[tile]);
            else
                fold_plain_tile(fold, layout, tile, shared, stretches[tile]);
            if (gridDim.x == layout.tiles)
                return;
            __syncthreads();
        }
    }
};

__global__ void __launch_bounds__(fold_threads, 2)
    interpret_fold(const __grid_constant__ pass_words pass, const fold_layout layout,
                   const fold_phase phase, const spilled_slots spilled)
{
    run_fold<any_tiles>(interpreted_fold(pass.words, spilled), layout, phase);
}

} // namespace

const void *bytecode_fold_kernel()
{
    return gpu::address_of(interpret_fold);
}

} // namespace gvec
