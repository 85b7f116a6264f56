// SPDX-License-Identifier: MIT
// The tiles of a scan or a select. They are long, since each must wait for those before it.
#pragma once

#include "fold.cuh"
#include "gpuvec/program/origin.h"

namespace gvec
{

constexpr int32_t chunks_in_warp = GVEC_SCAN_TILE / chunk_items / fold_warps;

// The workspace starts with a counter and the tiles' states. All is 0, unless there is one tile.
struct tile_layout {
    int64_t tiles;
};

constexpr uint32_t states_offset = 16;

// What a thread holds. Chunk i of warp w is number w * chunks_in_warp + i of the tile.
struct long_tile {
    lanes values[chunks_in_warp]; // as they were at Fold::origin
    uint32_t kept;                // a bit for each value whose key is not 0

    // A lane's items lie step apart.
    template <class Fold>
    GVEC_STEP long_tile(const Fold &fold, int64_t tile, int32_t step) : kept(0)
    {
        // A tile that waits for earlier ones has no loads in flight, so it prefetches a later one.
        constexpr int32_t ahead = 120 * GVEC_SCAN_TILE;
        const int64_t left =
            static_cast<int64_t>(fold.words[GVEC_FOLD_ITEMS]) - tile * GVEC_SCAN_TILE;
        const int32_t lane = static_cast<int32_t>(gpu::lane());
        const int32_t own = step == 1 ? lane * GVEC_ITEMS : lane;
        const int32_t first = gpu::warp() * chunks_in_warp * chunk_items + own;
        cursor at = {0,
                     tile * GVEC_SCAN_TILE + first,
                     0,
                     0,
                     GVEC_QUAD * step,
                     step,
                     all_items,
                     false,
                     left >= ahead + GVEC_SCAN_TILE ? ahead + lane * GVEC_ITEMS - own : 0};

        if (Fold::is_compiled && left >= GVEC_SCAN_TILE) {
            GVEC_EACH (chunk, chunks_in_warp) {
                lanes keys = values[chunk] = splat(0);

                fold.run_whole(at, values[chunk], keys);
                finish_chunk<Fold::origin>(chunk, at, keys);
            }
            return;
        }
#pragma unroll(Fold::is_compiled ? chunks_in_warp : 1)
        for (int32_t chunk = 0; chunk < chunks_in_warp; chunk++) {
            lanes keys;

            at.present = items_within(static_cast<int32_t>(gvec_min_i64(left, GVEC_SCAN_TILE)) -
                                          first - chunk * chunk_items,
                                      step);
            keys = values[chunk] = splat(0);
            fold.run_items(at, values[chunk], keys);
            finish_chunk<Fold::origin>(chunk, at, keys);
        }
    }

  private:
    template <uint32_t Origin>
    GVEC_STEP void finish_chunk(int32_t chunk, cursor &at, const lanes &keys)
    {
        GVEC_EACH (i, GVEC_ITEMS) {
            values[chunk].item[i] = gvec_to_origin(Origin, values[chunk].item[i]);
            kept |= uint32_t{at.has(i) && uint32_t(keys.item[i])} << (chunk * GVEC_ITEMS + i);
        }
        at.column += chunk_items;
    }
};

// There are fewer blocks than tiles if a bytecode kernel's slots are spilled. A block may not start
// until another ends, so they then draw their tiles in order. Call it with the block's last tile,
// or -1; it gives -1 at the end.
template <class Fold>
GVEC_STEP int64_t next_long_tile(const Fold &fold, const tile_layout &layout, int64_t last)
{
    __shared__ int64_t drawn;

    if (Fold::is_compiled || gridDim.x == layout.tiles)
        return last < 0 ? int64_t{blockIdx.x} : -1;
    __syncthreads();
    if (threadIdx.x == 0)
        drawn = atomicAdd(&memory_at<unsigned long long>(fold.words[GVEC_PASS_WORKSPACE]), 1ULL);
    __syncthreads();
    return drawn < layout.tiles ? drawn : -1;
}

} // namespace gvec
