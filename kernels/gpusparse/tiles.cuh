// SPDX-License-Identifier: MIT
// How kernels share a job out in tiles, count within a tile, and count across tiles.
#pragma once

#include "chain.cuh"
#include "entries.cuh"

namespace gsp
{

// A tile is up to most_rows elements for each thread. Each warp takes a stretch of its own.
constexpr unsigned warp_size = 32, all_lanes = ~0U;
constexpr unsigned threads = 256, warps = threads / warp_size;
constexpr unsigned most_rows = 8, most_tile = threads * most_rows;

// The blocks to ask for in launch bounds. A multiprocessor of sm_75 holds only 1024 threads.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr unsigned resident_blocks = 4;
#else
constexpr unsigned resident_blocks = 5;
#endif

// Short jobs get short tiles, so that they still fill the GPU.
inline unsigned rows_for(uint64_t count)
{
    constexpr uint64_t blocks_in_flight = 1024;

    return static_cast<unsigned>(
        gsp_min(gsp_max(count / (threads * blocks_in_flight), 1), most_rows));
}

inline unsigned blocks_for(uint64_t count, uint64_t per_block, uint64_t most = INT32_MAX)
{
    return static_cast<unsigned>(gsp_min(gsp_divide_up(count, per_block), most));
}

__device__ inline unsigned lane()
{
    return threadIdx.x % warp_size;
}

__device__ inline unsigned warp()
{
    return threadIdx.x / warp_size;
}

__device__ inline unsigned place_in_tile(unsigned rows, unsigned row)
{
    return (warp() * rows + row) * warp_size + lane();
}

__device__ inline unsigned count_before_lane(unsigned ballot)
{
    return __popc(ballot & ((1U << lane()) - 1));
}

template <class T, class Combine>
__device__ inline T across_warp(T value, Combine combine)
{
#pragma unroll
    for (unsigned distance = warp_size / 2; distance; distance /= 2)
        value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
    return value;
}

template <class T>
__device__ inline T warp_sum(T value)
{
    return across_warp(value, [](T a, T b) { return a + b; });
}

#if __CUDA_ARCH__ >= 800
template <>
__device__ inline unsigned warp_sum(unsigned value)
{
    return __reduce_add_sync(all_lanes, value);
}
#endif

// For words through which blocks of one launch tell each other something.
__device__ inline uint32_t load_relaxed(const uint32_t *word)
{
    uint32_t value;

    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

__device__ inline void store_relaxed(uint32_t *word, uint32_t value)
{
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

// A tile that waits for earlier ones has no loads in flight, so it first prefetches a later one.
constexpr unsigned tiles_ahead = 96;

// One thread starts to bring elements into the cache, on GPUs that can.
template <class T>
__device__ inline void prefetch([[maybe_unused]] const T *first, [[maybe_unused]] unsigned count)
{
#if __CUDA_ARCH__ >= 900
    const uintptr_t start = gsp_divide_up(reinterpret_cast<uintptr_t>(first), 16) * 16;
    const uintptr_t stop = reinterpret_cast<uintptr_t>(first + count) / 16 * 16;

    if (start < stop)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start),
                     "r"(static_cast<unsigned>(stop - start)));
#endif
}

struct block_count {
    unsigned before_warp, total;
};

// Adds up a count of each warp's. It is a barrier, and counts must not be written again before the
// next one.
__device__ inline block_count count_across_block(unsigned (&counts)[warps], unsigned own)
{
    block_count sum = {0, 0};

    if (lane() == 0)
        counts[warp()] = own;
    __syncthreads();
#pragma unroll
    for (unsigned other = 0; other < warps; other++) {
        sum.before_warp += other < warp() ? counts[other] : 0;
        sum.total += counts[other];
    }
    return sum;
}

// Given a bit for each place of a full tile, counts those before this warp's stretch.
__device__ inline unsigned count_bits_before_warp(const unsigned (&bits)[most_tile / warp_size])
{
    static_assert(most_tile == 2 * warp_size * warp_size, "each lane counts two words");
    const unsigned first_word = warp() * most_rows, second = warp_size + lane();

    return warp_sum<unsigned>((lane() < first_word ? __popc(bits[lane()]) : 0) +
                              (second < first_word ? __popc(bits[second]) : 0));
}

// The sum of the earlier blocks' counts, by decoupled look-back. One whole warp of each block calls
// it. states has a word for each block, zero at the launch.
__device__ inline uint64_t count_before_block(volatile uint64_t *states, uint64_t own)
{
    constexpr uint64_t is_own = 1ULL << 62, is_running_total = 1ULL << 63;
    uint64_t before = 0;
    unsigned totals = 0;

    if (lane() == 0)
        states[blockIdx.x] = is_own | own;
    for (int block = static_cast<int>(blockIdx.x - 1 - lane()); !totals; block -= warp_size) {
        uint64_t state = block < 0 ? is_running_total : states[block];

        while (__any_sync(all_lanes, !state)) {
            __nanosleep(100);
            if (!state)
                state = states[block];
        }
        totals = __ballot_sync(all_lanes, state >= is_running_total);
        before += count_before_lane(totals) ? 0 : state & (is_own - 1);
    }
    before = warp_sum(before);
    if (lane() == 0)
        states[blockIdx.x] = is_running_total | (before + own);
    return before;
}

// One whole warp hands up to 32 words to the host.
__device__ inline void deliver(gpuvec_mailbox *mailbox, uint64_t ticket,
                               const volatile uint64_t *words, unsigned count)
{
    if (lane() < count)
        mailbox->words[lane()] = words[lane()];
    __threadfence_system();
    __syncwarp();
    if (lane() == 0)
        *static_cast<volatile uint64_t *>(&mailbox->delivered) = ticket;
}

} // namespace gsp
