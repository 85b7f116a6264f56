// SPDX-License-Identifier: MIT
// One tile of a fold by key. Only run counts pass from tile to tile while the kernel runs: values
// are joined afterwards in a fixed order, so that timing cannot change their bits.
#ifndef GVEC_DEVICE_FOLD_KEYS_CUH
#define GVEC_DEVICE_FOLD_KEYS_CUH

#ifndef __CUDACC_RTC__
#include "fold-tile.cuh"
#endif

namespace gvec
{

// A tile's entry starts as 0. It then holds the runs that start in the tile, or in it and before.
constexpr uint64_t count_is_own = 1ULL << 62;
constexpr uint64_t count_is_total = 1ULL << 63;
constexpr uint64_t count_bits = count_is_own - 1;

// Decoupled look-back (Merrill and Garland), by one warp. Gives the runs that start before the
// tile.
GVEC_STEP int64_t look_back(const volatile uint64_t *counts, int64_t tile)
{
    // Reading more entries at once, or more often, slows down the tiles that write them.
    constexpr uint32_t nanoseconds_between_looks = 100;
    const uint32_t lane = threadIdx.x % warp_threads;
    uint64_t sum = 0;
    uint32_t totals = 0;

    for (int64_t other = tile - 1 - lane; !totals; other -= warp_threads) {
        uint64_t entry = other < 0 ? count_is_total : counts[other];

        while (__any_sync(whole_warp, entry == 0)) {
            __nanosleep(nanoseconds_between_looks);
            if (entry == 0)
                entry = counts[other];
        }
        totals = __ballot_sync(whole_warp, entry >= count_is_total);
        if (!(totals & ((1U << lane) - 1)))
            sum += entry & count_bits;
    }
    GVEC_EACH (level, 5)
        sum += __shfl_xor_sync(whole_warp, sum, 1 << level);
    return static_cast<int64_t>(sum);
}

// Run by the first warp. Leaves the number of the tile's first run in shared.bounds[0].
GVEC_STEP void number_runs(volatile uint64_t *counts, int64_t tile, uint32_t runs,
                           fold_storage &shared)
{
    // A tile with no start needs no number, but a few take one, to keep the others' search short.
    constexpr int64_t totals_at_least_every = 32;

    if (runs == 0 && tile % totals_at_least_every)
        return;

    const int64_t before = look_back(counts, tile);

    if (threadIdx.x == 0) {
        counts[tile] = count_is_total | (before + runs);
        shared.bounds[0] = before;
    }
}

// A bit for each of this thread's items whose key starts a run. Thread 0 holds the keys before.
template <class Fold>
GVEC_STEP uint32_t find_starts(const Fold &fold, const lanes &keys, fold_storage &shared)
{
    const uint32_t warp = threadIdx.x / warp_threads;
    gvec_word previous = __shfl_up_sync(whole_warp, keys.item[GVEC_ITEMS - 1], 1);
    uint32_t starts = 0;

    if (threadIdx.x == 0)
        shared.tally = 0;
    if (threadIdx.x % warp_threads == warp_threads - 1)
        shared.warp_keys[warp] = keys.item[GVEC_ITEMS - 1];
    __syncthreads();
    if (threadIdx.x % warp_threads == 0 && warp)
        previous = shared.warp_keys[warp - 1];
    GVEC_EACH (i, GVEC_ITEMS) {
        starts |= static_cast<uint32_t>(gvec_as_i32(fold.equal(previous, keys.item[i])) == 0) << i;
        previous = keys.item[i];
    }
    return starts;
}

// Counts the starts before this thread's in its warp. Later tiles wait for the tile's count, so the
// last warp to get here publishes it at once.
GVEC_STEP uint32_t count_starts(uint32_t starts, volatile uint64_t &entry, fold_storage &shared)
{
    constexpr uint32_t one_warp = 1 << 16;
    const uint32_t lane = threadIdx.x % warp_threads;
    uint32_t rank = __popc(starts);

    GVEC_EACH (level, 5) {
        const uint32_t before = __shfl_up_sync(whole_warp, rank, 1U << level);

        rank += lane >= 1U << level ? before : 0;
    }
    if (lane == warp_threads - 1) {
        const uint32_t tally = atomicAdd(&shared.tally, one_warp + rank) + rank;

        if (tally / one_warp == fold_warps - 1)
            entry = count_is_own | tally % one_warp;
        shared.warp_starts[threadIdx.x / warp_threads] = rank;
    }
    return rank - __popc(starts);
}

template <class Fold>
GVEC_STEP void fold_keyed_tile(Fold &fold, int64_t tile, volatile uint64_t *counts,
                               fold_storage &shared, gvec_stretch &stretch)
{
    constexpr int32_t first = GVEC_ITEMS;
    const int64_t base = tile * fold_tile - first;
    const int32_t end = static_cast<int32_t>(
        gvec_min_i64(static_cast<int64_t>(fold.words[GVEC_FOLD_ITEMS]) - base, fold_span));
    const uint32_t first_item = items_between(first, first + 1);
    const uint32_t present = items_between(first, end);
    lanes values;
    lanes keys;

    evaluate(fold, base, tile && threadIdx.x == 0 ? all_items : present, values, keys);

    const uint32_t starts = (find_starts(fold, keys, shared) & present) | (tile ? 0 : first_item);
    const uint32_t breaks = starts | first_item;
    uint32_t place = count_starts(starts, counts[tile], shared);
    const segmented_scan scan(fold, values, breaks, shared);
    uint32_t runs = 0;

    __syncthreads();
    GVEC_EACH (warp, fold_warps) {
        place +=
            warp < static_cast<int32_t>(threadIdx.x / warp_threads) ? shared.warp_starts[warp] : 0;
        runs += shared.warp_starts[warp];
    }

    gvec_word folded = scan.carry(fold, shared);

    // A run's key is staged with the fold of what comes before it.
    GVEC_EACH (i, GVEC_ITEMS) {
        if (starts >> i & 1)
            shared.run(place++) = {keys.item[i], folded};
        if (present >> i & 1)
            folded = breaks >> i & 1 ? values.item[i] : fold.combine(folded, values.item[i]);
    }
    if (items_between(end - 1, end))
        shared.run(place).before = folded;
    if (threadIdx.x < warp_threads)
        number_runs(counts, tile, runs, shared);
    __syncthreads();

    const int64_t position = runs ? shared.bounds[0] : 0;

#pragma unroll 2
    for (uint32_t run = threadIdx.x; run < runs; run += fold_threads) {
        const staged_run staged = shared.run(run);

        gvec_fold_write(fold.words, GVEC_FOLD_KEYS, fold.form().key_size, position + run,
                        fold.convert_key(staged.key, 0));
        if (run)
            write_value(fold, position + run - 1, staged.before);
    }
    if (first_item)
        stretch = {shared.run(0).before, shared.run(runs).before, position + runs - 1,
                   (starts & 1 ? 0U : GVEC_HAS_LEAD) |
                       (runs ? GVEC_HAS_START | GVEC_HAS_TRAIL : 0U)};
}

} // namespace gvec

#endif
