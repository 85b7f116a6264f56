// SPDX-License-Identifier: MIT
// What a whole fold and a fold by key share: the tiles, the workspace, and a block's segmented
// scan. Each has a type whose function folds one tile, and gives the stretch that the tile leaves.
#pragma once

#include "fold.cuh"
#include "gpuvec/program/stretch.h"

namespace gvec
{

constexpr int32_t fold_span = fold_threads * GVEC_ITEMS;
// One thread's items are spare, for the key before the tile.
constexpr int32_t fold_tile = fold_span - GVEC_ITEMS;

// Byte offsets in the workspace, which starts with a stretch for each tile.
struct fold_layout {
    int64_t tiles;
    int64_t groups; // of fold_threads tiles
    uint64_t group_stretches;
    uint64_t run_counts;
    uint64_t drawn_tiles; // a counter, which follows the run counts and is cleared with them
    uint64_t end;
};

GVEC_INLINE fold_layout fold_layout_of(const gvec_word *words)
{
    const uint64_t tiles = (words[GVEC_FOLD_ITEMS] + fold_tile - 1) / fold_tile;
    const uint64_t groups = (tiles + fold_threads - 1) / fold_threads;
    const uint64_t run_counts = (tiles + groups) * sizeof(gvec_stretch);
    const uint64_t drawn_tiles = run_counts + tiles * sizeof(uint64_t);

    return {static_cast<int64_t>(tiles),
            static_cast<int64_t>(groups),
            tiles * sizeof(gvec_stretch),
            run_counts,
            drawn_tiles,
            drawn_tiles + sizeof(uint64_t)};
}

struct alignas(16) staged_run {
    gvec_word key;
    gvec_word before;
};

struct fold_storage {
    staged_run runs[fold_span];
    gvec_word warp_values[fold_warps];
    gvec_word warp_keys[fold_warps];
    gpu::lane_mask warp_breaks[fold_warps];
    alignas(16) uint32_t warp_starts[fold_warps];
    int64_t first_run;
    uint32_t tally;

    // Threads write eight neighbours each, which would otherwise meet in the same banks.
    GVEC_STEP staged_run &run(uint32_t i)
    {
        return runs[i ^ (i >> 3 & 7)];
    }
};

// The bits of this thread's items that lie from first to end, counted from the block's first item.
GVEC_STEP uint32_t items_between(int32_t first, int32_t end)
{
    const int32_t mine = static_cast<int32_t>(threadIdx.x) * GVEC_ITEMS;

    return (1U << min(max(end - mine, 0), int32_t{GVEC_ITEMS})) -
           (1U << min(max(first - mine, 0), int32_t{GVEC_ITEMS}));
}

template <class Fold>
GVEC_STEP void evaluate(Fold &fold, int64_t base, uint32_t present, lanes &values, lanes &keys)
{
    // A tile that waits for earlier ones has no loads in flight, so it prefetches a later one.
    constexpr int32_t ahead = 128 * fold_tile;
    const bool goes_on =
        base + ahead + fold_span <= static_cast<int64_t>(fold.words[GVEC_FOLD_ITEMS]);
    const cursor at = {0,
                       base + threadIdx.x * GVEC_ITEMS,
                       0,
                       0,
                       GVEC_QUAD,
                       1,
                       present,
                       false,
                       goes_on ? ahead : 0};

    evaluate_at(fold, at, values, keys);
}

// Operators have no identity, so a scan starts afresh at each break, and a tile's first item is
// one. What it computes outside the tile's items is never used.
class segmented_scan
{
  public:
    // A barrier comes between this and carry().
    template <class Fold>
    GVEC_STEP segmented_scan(const Fold &fold, const lanes &values, uint32_t breaks,
                             fold_storage &shared)
    {
        const uint32_t lane = gpu::lane();
        const gpu::lane_mask breaking = gpu::lanes_where(breaks != 0);
        const gpu::lane_mask up_to_me = breaking & gpu::all_lanes >> (gpu::warp_size - 1 - lane);
        const uint32_t reach = lane - (gpu::warp_size - 1 - __clz(static_cast<int>(up_to_me | 1)));
        gvec_word mine = values.item[0];

        GVEC_EACH (i, GVEC_ITEMS - 1)
            mine =
                breaks >> (i + 1) & 1 ? values.item[i + 1] : fold.combine(mine, values.item[i + 1]);
        GVEC_EACH (level, int32_t{gpu::warp_size_log2}) {
            const gvec_word before = gpu::shuffle_up(mine, 1U << level);

            if (1U << level <= reach)
                mine = fold.combine(before, mine);
        }
        if (lane == gpu::warp_size - 1) {
            shared.warp_values[gpu::warp()] = mine;
            shared.warp_breaks[gpu::warp()] = breaking;
        }
        within_warp = gpu::shuffle_up(mine, 1);
        broken = gpu::before_lane(breaking) != 0;
    }

    // The fold from the last break before this thread's items up to them.
    template <class Fold>
    GVEC_STEP gvec_word carry(const Fold &fold, const fold_storage &shared) const
    {
        const bool first_lane = gpu::lane() == 0;
        gvec_word carried = within_warp;
        bool empty = first_lane;
        bool complete = broken;

        for (int32_t warp = gpu::warp(); warp-- && !complete; empty = false) {
            carried =
                empty ? shared.warp_values[warp] : fold.combine(shared.warp_values[warp], carried);
            complete = shared.warp_breaks[warp] != 0;
        }
        return carried;
    }

  private:
    gvec_word within_warp;
    bool broken;
};

template <class Fold>
GVEC_STEP gvec_word combine_values(const Fold &fold, gvec_word a, gvec_word b)
{
    return fold.combine(a, b);
}

template <class Fold>
GVEC_STEP void write_value(const Fold &fold, int64_t position, gvec_word value)
{
    gvec_fold_write(fold.words, GVEC_FOLD_VALUES, fold.form().value_size, position,
                    fold.convert_value(value, 0));
}

template <class Fold>
GVEC_STEP gvec_word fold_of_nothing(const Fold &)
{
    return 0;
}

// A tile of a whole fold has no starts, so it is all lead.
template <class Fold>
GVEC_STEP void fold_plain_tile(Fold &fold, const fold_layout &, int64_t tile, fold_storage &shared,
                               gvec_stretch &stretch)
{
    const int64_t base = tile * fold_tile;
    const int32_t end = static_cast<int32_t>(
        gvec_min_i64(static_cast<int64_t>(fold.words[GVEC_FOLD_ITEMS]) - base, fold_tile));
    const uint32_t present = items_between(0, end);
    lanes values;
    lanes keys;

    evaluate(fold, base, present, values, keys);

    const segmented_scan scan(fold, values, items_between(0, 1), shared);

    __syncthreads();
    if (!items_between(end - 1, end))
        return;

    gvec_word folded =
        threadIdx.x ? fold.combine(scan.carry(fold, shared), values.item[0]) : values.item[0];

    GVEC_EACH (i, GVEC_ITEMS - 1)
        if (present >> (i + 1) & 1)
            folded = fold.combine(folded, values.item[i + 1]);
    stretch = {folded, 0, 0, GVEC_HAS_LEAD};
}

struct plain_tiles {
    template <class... Arguments>
    static GVEC_STEP void fold(Arguments &&...arguments)
    {
        fold_plain_tile(arguments...);
    }
};

} // namespace gvec
