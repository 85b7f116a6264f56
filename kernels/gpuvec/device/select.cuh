// SPDX-License-Identifier: MIT
// A select in one pass. Neighbouring lanes have neighbouring items, so what they keep lies
// together.
#pragma once

#include "common/look-back.cuh"
#include "long-tile.cuh"

namespace gvec
{

GVEC_INLINE uint64_t select_workspace_bytes(int64_t tiles)
{
    return states_offset + tiles * sizeof(uint64_t);
}

// Where the warp's first kept value goes.
template <class Fold>
GVEC_STEP int64_t place_of_warp(const Fold &fold, const tile_layout &layout, int64_t tile,
                                uint32_t kept)
{
    __shared__ uint32_t of_warps[fold_warps];
    __shared__ int64_t of_earlier_tiles;
    volatile uint64_t *states =
        &memory_at<volatile uint64_t>(fold.words[GVEC_PASS_WORKSPACE] + states_offset);
    const uint32_t of_warp = gpu::warp_sum<uint32_t>(__popc(kept));
    uint32_t before_warp = 0, total = 0;

    if (gpu::lane() == 0)
        of_warps[gpu::warp()] = of_warp;
    __syncthreads();
    GVEC_EACH (warp, fold_warps) {
        before_warp += warp < static_cast<int32_t>(gpu::warp()) ? of_warps[warp] : 0;
        total += of_warps[warp];
    }
    if (gpu::warp() == 0) {
        if (threadIdx.x == 0)
            gpu::publish_count(states[tile], total);

        const int64_t before = gpu::look_back(states, tile);

        if (threadIdx.x == 0) {
            gpu::publish_total(states[tile], before + total);
            of_earlier_tiles = before;
            if (tile == layout.tiles - 1 && !fold.form().counted)
                gvec_fold_report_count(fold.words, before + total);
        }
    }
    __syncthreads();
    return of_earlier_tiles + before_warp;
}

template <class Fold>
GVEC_STEP void select_tile(const Fold &fold, const tile_layout &layout, int64_t tile)
{
    const long_tile held(fold, tile, gpu::warp_size);
    const uint32_t size = fold.form().value_size;
    const gvec_word step = fold.words[GVEC_FOLD_VALUES + 1] * size;
    const int64_t first = place_of_warp(fold, layout, tile, held.kept);
    const gvec_word address = fold.words[GVEC_FOLD_VALUES] + first * step;
    // Only a mask that another stream changes could overrun the output.
    const int32_t room = static_cast<int32_t>(
        gvec_min_i64(static_cast<int64_t>(fold.words[GVEC_FOLD_CAPACITY]) - first, GVEC_SCAN_TILE));
    int32_t done = 0;

    GVEC_EACH (chunk, chunks_in_warp) {
        GVEC_EACH (i, GVEC_ITEMS) {
            const bool keeps = held.kept >> (chunk * GVEC_ITEMS + i) & 1;
            const gpu::lane_mask keeping = gpu::lanes_where(keeps);
            const int32_t place = done + __popc(gpu::before_lane(keeping));

            if (keeps && place < room)
                gvec_write_bits(address + uint32_t(place) * step, size, held.values[chunk].item[i]);
            done += __popc(keeping);
        }
    }
}

template <class Fold>
GVEC_STEP void run_select(const Fold &fold, const tile_layout &layout, fold_phase)
{
    const gvec_word *words = fold.words;

    if (fold.form().counted) {
        const gvec_word count = gvec_read_bits(words[GVEC_FOLD_COUNT], 8);

        if (count > words[GVEC_FOLD_CAPACITY]) {
            if (blockIdx.x == 0 && threadIdx.x == 0)
                gvec_report_fault(&gvec_pass_control(words)->faults, GVEC_FAULT_SHORT_OUTPUT,
                                  static_cast<int64_t>(count),
                                  static_cast<int64_t>(words[GVEC_FOLD_CAPACITY]), 0);
            return;
        }
    }
#pragma unroll 1
    for (int64_t tile = -1; (tile = next_long_tile(fold, layout, tile)) >= 0;)
        select_tile(fold, layout, tile);
}

} // namespace gvec
