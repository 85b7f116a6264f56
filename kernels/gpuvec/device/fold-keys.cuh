// SPDX-License-Identifier: MIT
// One tile of a fold by key. Only run counts pass from tile to tile while the kernel runs: values
// are joined afterwards in a fixed order, so that timing cannot change their bits.
#pragma once

#include "common/look-back.cuh"
#include "fold-join.cuh"

namespace gvec
{

// Run by the first warp. Leaves the number of the tile's first run in shared.first_run.
GVEC_STEP void number_runs(volatile uint64_t *counts, int64_t tile, uint32_t runs,
                           fold_storage &shared)
{
    // A tile with no start needs no number, but a few take one, to keep the others' search short.
    constexpr int64_t totals_at_least_every = 32;

    if (runs == 0 && tile % totals_at_least_every)
        return;

    const int64_t before = gpu::look_back(counts, tile);

    if (threadIdx.x == 0) {
        gpu::publish_total(counts[tile], before + runs);
        shared.first_run = before;
    }
}

// A bit for each of this thread's items whose key starts a run. Thread 0 holds the keys before.
template <class Fold>
GVEC_STEP uint32_t find_starts(const Fold &fold, const lanes &keys, fold_storage &shared)
{
    const uint32_t warp = gpu::warp();
    gvec_word previous = gpu::shuffle_up(keys.item[GVEC_ITEMS - 1], 1);
    uint32_t starts = 0;

    if (threadIdx.x == 0)
        shared.tally = 0;
    if (gpu::lane() == gpu::warp_size - 1)
        shared.warp_keys[warp] = keys.item[GVEC_ITEMS - 1];
    __syncthreads();
    if (gpu::lane() == 0 && warp)
        previous = shared.warp_keys[warp - 1];
    GVEC_EACH (i, GVEC_ITEMS) {
        starts |= static_cast<uint32_t>(gvec_as_i32(fold.equal(previous, keys.item[i])) == 0) << i;
        previous = keys.item[i];
    }
    return starts;
}

// A tile's tally is its starts so far, plus this for each warp that has counted.
constexpr uint32_t one_warp = 1 << 16;

// Counts the starts before this thread's in its warp. Later tiles wait for the tile's count, so the
// last warp to get here publishes it at once.
GVEC_STEP uint32_t count_starts(uint32_t starts, volatile uint64_t &entry, fold_storage &shared)
{
    const uint32_t lane = gpu::lane();
    const uint32_t rank = gpu::sum_through_lane<uint32_t>(__popc(starts));

    if (lane == gpu::warp_size - 1) {
        const uint32_t tally = atomicAdd(&shared.tally, one_warp + rank) + rank;

        if (tally / one_warp == fold_warps - 1)
            gpu::publish_count(entry, tally % one_warp);
        shared.warp_starts[gpu::warp()] = rank;
    }

    const uint32_t earlier = gpu::shuffle_up(rank, 1);

    return lane ? earlier : 0;
}

template <class Fold>
GVEC_STEP void fold_keyed_tile(Fold &fold, const fold_layout &layout, int64_t tile,
                               fold_storage &shared, gvec_stretch &stretch)
{
    constexpr int32_t first = GVEC_ITEMS;
    volatile uint64_t *counts =
        &memory_at<volatile uint64_t>(fold.words[GVEC_PASS_WORKSPACE] + layout.run_counts);
    const int64_t base = tile * fold_tile - first;
    const int32_t end = static_cast<int32_t>(
        gvec_min_i64(static_cast<int64_t>(fold.words[GVEC_FOLD_ITEMS]) - base, fold_span));
    const uint32_t first_item = threadIdx.x == first / GVEC_ITEMS;
    const uint32_t present = items_between(first, end);
    lanes values;
    lanes keys;

    evaluate(fold, base, tile && threadIdx.x == 0 ? all_items : present, values, keys);

    const uint32_t starts = (find_starts(fold, keys, shared) & present) | (tile ? 0 : first_item);
    uint32_t place = count_starts(starts, counts[tile], shared);
    // Where the tile ends among a thread's items, that is staged as one more start. The loop below
    // then needs no other mask, and so spills no key.
    const uint32_t staged = starts | (items_between(end, end + 1) & ~1U);
    const uint32_t breaks = staged | first_item;
    const segmented_scan scan(fold, values, breaks, shared);

    __syncthreads();
    GVEC_EACH (warp, fold_warps)
        place += warp < static_cast<int32_t>(gpu::warp()) ? shared.warp_starts[warp] : 0;

    gvec_word folded = scan.carry(fold, shared);

    // A run's key is staged with the fold of what comes before it.
    GVEC_EACH (i, GVEC_ITEMS) {
        if (staged >> i & 1)
            shared.run(place++) = {keys.item[i], folded};
        folded = breaks >> i & 1 ? values.item[i] : fold.combine(folded, values.item[i]);
    }
    if (static_cast<int32_t>(threadIdx.x + 1) * GVEC_ITEMS == end)
        shared.run(place).before = folded;

    const uint32_t runs = shared.tally % one_warp;

    if (threadIdx.x < gpu::warp_size)
        number_runs(counts, tile, runs, shared);
    __syncthreads();

    const int64_t position = runs ? shared.first_run : 0;

#pragma unroll 2
    for (uint32_t run = threadIdx.x; run < runs; run += fold_threads) {
        const staged_run held = shared.run(run);

        gvec_fold_write(fold.words, GVEC_FOLD_KEYS, fold.form().key_size, position + run,
                        fold.convert_key(held.key, 0));
        if (run)
            write_value(fold, position + run - 1, held.before);
    }
    if (first_item)
        stretch = {shared.run(0).before, shared.run(runs).before, position + runs - 1,
                   (staged & 1 ? 0U : GVEC_HAS_LEAD) |
                       (runs ? GVEC_HAS_START | GVEC_HAS_TRAIL : 0U)};
}

struct keyed_tiles {
    template <class... Arguments>
    static GVEC_STEP void fold(Arguments &&...arguments)
    {
        fold_keyed_tile(arguments...);
    }
};

} // namespace gvec
