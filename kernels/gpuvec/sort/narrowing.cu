// SPDX-License-Identifier: MIT
// Sorts that need few elements in order: a short vector, or a short slice of a long one. The host
// launches every round of narrowing that could be needed, and those past the last one do nothing.
#include "common/hand-over.cuh"
#include "common/look-back.cuh"
#include "common/rank.cuh"
#include "job.cuh"

namespace gvec
{
namespace
{

constexpr uint32_t collecting_threads = 256, collecting_warps = collecting_threads / gpu::warp_size;
constexpr uint32_t collecting_rows = 32, collecting_tile = collecting_threads * collecting_rows;
constexpr uint32_t zone_count = 3;

// All zero at first, as are the states of the tiles, which follow.
struct progress {
    uint32_t counts[2][GVEC_NARROWING_DIGITS];
    unsigned long long ones, zeros; // the bits that are so in some code of the two buckets
    gvec_narrowing narrowing;
    gvec_zones zones;
};

template <class Key>
struct slice_plan {
    sort_words pass;
    coding<Key> codes;
    progress *state; // null if all elements are candidates, where they lie
    uint64_t *tile_states;
    Key *candidates;
    uint32_t *positions;
    uint32_t *sorted_positions;

    __device__ const Key *input() const
    {
        return static_cast<const Key *>(gvec_pointer(pass.words[GVEC_SORT_INPUT]));
    }
    __device__ void write(uint32_t place, uint32_t position) const
    {
        const uint32_t index_size = pass[GVEC_SORT_INDEX_SIZE];
        const uint32_t size = index_size ? index_size : sizeof(Key);

        gvec_write_bits(pass.words[GVEC_SORT_OUTPUT] + gvec_word{place} * size, size,
                        index_size ? position : input()[position]);
    }
};

// One warp moves the bucket. Each lane adds up a stretch of the counts, and one walks through its
// own.
__device__ void enter_digit(gvec_bucket &bucket, const uint32_t *counts, uint32_t rank,
                            uint32_t shift)
{
    constexpr uint32_t each = GVEC_NARROWING_DIGITS / gpu::warp_size;
    const gvec_bucket old = bucket;
    uint32_t own = 0;

    for (uint32_t i = 0; i < each; i++)
        own += counts[gpu::lane() * each + (i + gpu::lane()) % each];

    const uint32_t through = old.below + gpu::sum_through_lane(own);

    if (through - own <= rank && rank < through)
        bucket = gvec_enter_digit(old, counts, gpu::lane() * each, through - own, rank, shift);
}

template <class Key>
__global__ void __launch_bounds__(reading_threads, resident_readers)
    narrow(const __grid_constant__ slice_plan<Key> plan)
{
    constexpr uint32_t code_bits = 8 * sizeof(Key);
    __shared__ uint32_t counts[2][GVEC_NARROWING_DIGITS];
    gvec_narrowing &state = plan.state->narrowing;

    if (gvec_pass_is_held(plan.pass.words) || state.finished)
        return;

    const uint32_t shift = gvec_bits_below_digit(code_bits - state.settled_bits);
    const Key open = static_cast<Key>(gvec_low_bits(code_bits - state.settled_bits));
    const Key low = static_cast<Key>(state.ends[0].least),
              high = static_cast<Key>(state.ends[1].least);
    uint32_t *const own_counts = counts[0], *const all_counts = plan.state->counts[0];
    Key ones = 0, zeros = 0;

    for (uint32_t i = threadIdx.x; i < 2 * GVEC_NARROWING_DIGITS; i += reading_threads)
        own_counts[i] = 0;
    __syncthreads();
    for_each_element(plan.input(), plan.pass[GVEC_SORT_LENGTH], [&](Key element) {
        const Key code = plan.codes.rank_of(plan.codes.code_of(element)), bucket = code & ~open;

        if (bucket == low || bucket == high) {
            ones |= code;
            zeros |= ~code;
            atomicAdd(&counts[bucket != low][(code & open) >> shift], 1);
        }
    });
    for (uint32_t distance = 1; distance < gpu::warp_size; distance *= 2) {
        ones |= gpu::shuffle_xor(ones, distance);
        zeros |= gpu::shuffle_xor(zeros, distance);
    }
    if (gpu::lane() == 0 && (ones | zeros)) {
        atomicOr(&plan.state->ones, static_cast<unsigned long long>(ones));
        atomicOr(&plan.state->zeros, static_cast<unsigned long long>(zeros));
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < 2 * GVEC_NARROWING_DIGITS; i += reading_threads)
        if (own_counts[i])
            atomicAdd(&all_counts[i], own_counts[i]);
    if (!gpu::is_last_block(&gvec_pass_control(plan.pass.words)->finished_blocks))
        return;
    for (uint32_t i = threadIdx.x; i < 2 * GVEC_NARROWING_DIGITS; i += reading_threads)
        own_counts[i] = atomicExch(&all_counts[i], 0U);
    __syncthreads();

    const uint32_t first = plan.pass[GVEC_SORT_FIRST], count = plan.pass[GVEC_SORT_COUNT];

    if (gpu::warp() < 2)
        enter_digit(state.ends[gpu::warp()], counts[gpu::warp() && low != high],
                    first + gpu::warp() * (count - 1), shift);
    __syncthreads();
    if (threadIdx.x == 0) {
        const uint64_t all_ones = atomicExch(&plan.state->ones, 0ULL);

        gvec_end_round(&state, code_bits, count, all_ones & atomicExch(&plan.state->zeros, 0ULL),
                       all_ones);
        plan.state->zones = gvec_zones_of(&state, code_bits, first, count);
    }
}

// Most tiles have nothing in a zone, and need no place there. A few find one all the same, to keep
// the others' search short.
__device__ uint32_t count_before_tile(volatile uint64_t *states, uint32_t own)
{
    constexpr uint32_t totals_at_least_every = 32;

    if (gpu::lane() == 0)
        gpu::publish_count(states[blockIdx.x], own);
    if (own == 0 && blockIdx.x % totals_at_least_every)
        return 0;

    const uint64_t before = gpu::look_back(states, static_cast<int32_t>(blockIdx.x));

    if (gpu::lane() == 0)
        gpu::publish_total(states[blockIdx.x], before + own);
    return static_cast<uint32_t>(before);
}

template <class Key>
__global__ void __launch_bounds__(collecting_threads)
    collect(const __grid_constant__ slice_plan<Key> plan)
{
    __shared__ uint32_t of_warps[zone_count][collecting_warps], before_tile[zone_count];

    if (gvec_pass_is_held(plan.pass.words))
        return;

    const gvec_zones &zones = plan.state->zones;
    const Key least = static_cast<Key>(zones.least),
              width = static_cast<Key>(zones.greatest) - least;
    const uint64_t first = uint64_t{blockIdx.x} * collecting_tile +
                           gpu::warp() * collecting_rows * gpu::warp_size + gpu::lane();
    const uint32_t last = plan.pass[GVEC_SORT_LENGTH] - 1;
    uint32_t candidates = 0, in_zone[zone_count] = {};
    const auto code_in = [&](uint32_t row) {
        return rank_at(plan.pass, plan.codes, gvec_min_u64(first + row * gpu::warp_size, last));
    };

#pragma unroll 16
    for (uint32_t row = 0; row < collecting_rows; row++)
        candidates |=
            uint32_t((first + row * gpu::warp_size <= last) & (Key(code_in(row) - least) <= width))
            << row;
    // Reading them again costs less than the registers to keep them.
    if (candidates) {
#pragma unroll 8
        for (uint32_t row = 0; row < collecting_rows; row++) {
            const Key code = code_in(row);

            in_zone[0] |= uint32_t{code <= static_cast<Key>(zones.end_of_first)} << row;
            in_zone[1] |= uint32_t{code < static_cast<Key>(zones.start_of_last)} << row;
        }
        in_zone[2] = candidates & ~in_zone[0] & ~in_zone[1];
        in_zone[1] &= candidates & ~in_zone[0];
        in_zone[0] &= candidates;
    }
#pragma unroll
    for (uint32_t zone = 0; zone < zone_count; zone++) {
        const uint32_t count = gpu::warp_sum<uint32_t>(__popc(in_zone[zone]));

        if (gpu::lane() == 0)
            of_warps[zone][gpu::warp()] = count;
    }
    __syncthreads();
    if (gpu::warp() < zone_count) {
        const uint32_t own = gpu::warp_sum<uint32_t>(
            gpu::lane() < collecting_warps ? of_warps[gpu::warp()][gpu::lane()] : 0);
        const uint32_t before = count_before_tile(plan.tile_states + gpu::warp() * gridDim.x, own);

        if (gpu::lane() == 0)
            before_tile[gpu::warp()] = before;
    }
    __syncthreads();
#pragma unroll
    for (uint32_t zone = 0; zone < zone_count; zone++) {
        uint32_t done = before_tile[zone];

        for (uint32_t warp = 0; warp < gpu::warp(); warp++)
            done += of_warps[zone][warp];
        if (done + of_warps[zone][gpu::warp()] <= zones.skipped[zone] ||
            !of_warps[zone][gpu::warp()] || done >= zones.skipped[zone] + zones.taken[zone])
            continue;
        for (uint32_t row = 0; row < collecting_rows; row++) {
            const gpu::lane_mask lanes = gpu::lanes_where(in_zone[zone] >> row & 1);
            const uint32_t place = done + __popc(gpu::before_lane(lanes)) - zones.skipped[zone];
            const uint32_t position = static_cast<uint32_t>(first) + row * gpu::warp_size;

            if (in_zone[zone] >> row & 1 && place < zones.taken[zone]) {
                plan.candidates[zones.start[zone] + place] =
                    rank_at(plan.pass, plan.codes, position);
                plan.positions[zones.start[zone] + place] = position;
            }
            done += __popc(lanes);
        }
    }
}

template <class Key>
__global__ void __launch_bounds__(gpu::rank_warps *gpu::warp_size)
    rank_candidates(const __grid_constant__ slice_plan<Key> plan)
{
    if (gvec_pass_is_held(plan.pass.words))
        return;

    const uint32_t total = plan.state ? plan.state->zones.total : plan.pass[GVEC_SORT_LENGTH];
    const uint32_t rows = (total + gpu::warp_size - 1) / gpu::warp_size;
    const uint32_t own = blockIdx.x * gpu::warp_size + gpu::lane();

    if (blockIdx.x >= rows)
        return;

    const uint32_t rank = gpu::rank_in_row<Key>(rows, [&](uint32_t row) {
        const uint32_t item = row * gpu::warp_size + gpu::lane();

        return item >= total ? ~Key{0}
               : plan.state  ? plan.candidates[item]
                             : rank_at(plan.pass, plan.codes, item);
    });
    const uint32_t place = rank - (plan.state ? plan.state->zones.before_slice : 0);

    if (gpu::warp() == 0 && own < total && place < plan.pass[GVEC_SORT_COUNT])
        plan.write(place, plan.state ? plan.positions[own] : own);
}

template <class Key>
__global__ void write_slice(const __grid_constant__ slice_plan<Key> plan)
{
    const uint32_t place = blockIdx.x * collecting_threads + threadIdx.x;

    if (!gvec_pass_is_held(plan.pass.words) && place < plan.pass[GVEC_SORT_COUNT])
        plan.write(place, plan.sorted_positions[plan.state->zones.before_slice + place]);
}

template <class Key>
cudaError_t launch_ranks(const slice_plan<Key> &plan, uint32_t most, cudaStream_t stream)
{
    return gpu::launch(
        rank_candidates<Key>,
        {uint32_t(gvec_divide_up(most, gpu::warp_size)), gpu::rank_warps * gpu::warp_size}, stream,
        plan);
}

template <class Key>
cudaError_t find_candidates(const gvec_gpu &gpu, const slice_plan<Key> &plan, uint32_t tiles,
                            cudaStream_t stream)
{
    const char *end = reinterpret_cast<const char *>(plan.tile_states + zone_count * tiles);
    cudaError_t error =
        cudaMemsetAsync(plan.state, 0, end - reinterpret_cast<char *>(plan.state), stream);

    for (uint32_t bits = 0; error == cudaSuccess && bits < 8 * sizeof(Key);
         bits += GVEC_NARROWING_BITS)
        error = gpu::launch(narrow<Key>,
                            {blocks_to_read(gpu, plan.pass[GVEC_SORT_LENGTH]), reading_threads},
                            stream, plan);
    return error == cudaSuccess
               ? gpu::launch(collect<Key>, {tiles, collecting_threads}, stream, plan)
               : error;
}

} // namespace

template <class Key>
cudaError_t sort_slice(const gvec_gpu &gpu, const sort_words &pass, carver &memory,
                       const cudaStream_t *stream)
{
    const uint32_t length = pass[GVEC_SORT_LENGTH], count = pass[GVEC_SORT_COUNT];
    const uint32_t most = gvec_most_candidates(count);
    const uint32_t tiles = static_cast<uint32_t>(gvec_divide_up(length, collecting_tile));
    slice_plan<Key> plan = {pass, coding<Key>(pass), nullptr, nullptr, nullptr, nullptr, nullptr};

    if (count == length)
        return stream ? launch_ranks(plan, length, *stream) : cudaSuccess;
    plan.state = memory.take<progress>(1);
    plan.tile_states = memory.take<uint64_t>(zone_count * tiles);
    plan.candidates = memory.take<Key>(most);
    plan.positions = memory.take<uint32_t>(most);
    if (most <= most_ranked) {
        const cudaError_t error = stream ? find_candidates(gpu, plan, tiles, *stream) : cudaSuccess;

        return stream && error == cudaSuccess ? launch_ranks(plan, most, *stream) : error;
    }
    plan.sorted_positions = memory.take<uint32_t>(most);

    // The sweeps take all the room for candidates, so what is unused must come last.
    cudaError_t error =
        stream ? cudaMemsetAsync(plan.candidates, 0xff, most * sizeof(Key), *stream) : cudaSuccess;

    if (stream && error == cudaSuccess)
        error = cudaMemsetAsync(plan.positions, 0, most * sizeof(uint32_t), *stream);
    if (stream && error == cudaSuccess)
        error = find_candidates(gpu, plan, tiles, *stream);
    if (error == cudaSuccess)
        error = sort_by_sweeps<Key>(
            gpu, pass, {plan.candidates, plan.positions, most, plan.sorted_positions, 4}, memory,
            stream);
    if (!stream || error != cudaSuccess)
        return error;
    return gpu::launch(write_slice<Key>,
                       {uint32_t(gvec_divide_up(count, collecting_threads)), collecting_threads},
                       *stream, plan);
}

template cudaError_t sort_slice<uint32_t>(const gvec_gpu &, const sort_words &, carver &,
                                          const cudaStream_t *);
template cudaError_t sort_slice<uint64_t>(const gvec_gpu &, const sort_words &, carver &,
                                          const cudaStream_t *);

} // namespace gvec
