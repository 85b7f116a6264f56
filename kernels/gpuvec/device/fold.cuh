// SPDX-License-Identifier: MIT
// What the passes with a fold's header share.
//
// A Fold has words, form(), the pass's four operators, is_compiled, a scan's origin and run(cursor,
// values, keys). Three more do as run does: run_whole where all items are present, run_some where
// few threads have all, and run_items with the least code.
#pragma once

#include "memory.cuh"

namespace gvec
{

constexpr int32_t fold_threads = 256;
constexpr int32_t fold_warps = fold_threads / gpu::warp_size;

// What one warp evaluates at once.
constexpr int32_t chunk_items = gpu::warp_size * GVEC_ITEMS;

// Lanes may use items that lie a multiple of 16 apart, so every 17th word is spare.
struct chunk_memory {
    static constexpr int32_t spacing = 16;

    gvec_word words[chunk_items + chunk_items / spacing];

    static GVEC_STEP int32_t word_of(uint32_t item)
    {
        return static_cast<int32_t>(item + item / spacing);
    }
    GVEC_STEP gvec_word &operator[](uint32_t item)
    {
        return words[word_of(item)];
    }
};

// A long fold takes a second launch, which joins what the first left unfinished.
enum class fold_phase : uint32_t {
    tiles,
    joins
};

// Items that are absent are 0.
template <class Fold>
GVEC_STEP void evaluate_at(const Fold &fold, const cursor &at, lanes &values, lanes &keys)
{
    values = keys = splat(0);
    if (at.present)
        fold.run(at, values, keys);
}

// Of a thread's items, which lie step apart, those within the next count.
GVEC_STEP uint32_t items_within(int32_t count, int32_t step)
{
    return (1U << min(max(count + step - 1, 0) / step, int32_t{GVEC_ITEMS})) - 1;
}

} // namespace gvec
