// SPDX-License-Identifier: MIT
// Stages a batch's keys, and on the way surveys them and counts their bytes for the sort.
#include "survey.cuh"

namespace gsp
{
namespace
{

// Each ends with atomics on the same words, for each byte of the codes.
template <class Staged>
constexpr unsigned most_blocks = 4096 / sizeof(Staged);

__device__ void add_to(gsp_survey *all, const gsp_survey &seen)
{
    gsp_atomic_max(&all->not_lowest, seen.not_lowest);
    gsp_atomic_max(&all->highest, seen.highest);
    atomicOr(reinterpret_cast<unsigned long long *>(&all->differing), seen.differing);
    if (seen.unsorted)
        gsp_atomic_max(&all->unsorted, 1);
}

__device__ gsp_survey survey_of_warp(gsp_survey seen)
{
    const auto highest = [](uint64_t a, uint64_t b) { return gsp_max(a, b); };

    seen.not_lowest = across_warp(seen.not_lowest, highest);
    seen.highest = across_warp(seen.highest, highest);
    seen.differing = across_warp(seen.differing, [](uint64_t a, uint64_t b) { return a | b; });
    seen.unsorted = any_lane(seen.unsorted != 0);
    return seen;
}

// It is a barrier.
__device__ void report(gsp_survey *all, gsp_survey seen)
{
    __shared__ gsp_survey by_warp[warps];

    seen = survey_of_warp(seen);
    if (lane() == 0)
        by_warp[warp()] = seen;
    __syncthreads();
    if (warp() != 0)
        return;
    seen = survey_of_warp(by_warp[lane() % warps]);
    if (lane() == 0)
        add_to(all, seen);
    if (lane() == 0 && blockIdx.x == 0)
        all->first = seen.first;
}

template <class Staged>
__device__ void count_bytes(uint32_t (&counts)[sizeof(Staged)][digits], Staged code)
{
#pragma unroll
    for (unsigned byte = 0; byte < sizeof(Staged); byte++)
        atomicAdd(&counts[byte][static_cast<unsigned>(code >> 8 * byte) % digits], 1);
}

template <class Staged>
__device__ void report_counts(gsp_survey *all, const uint32_t (&counts)[sizeof(Staged)][digits])
{
    auto *totals = reinterpret_cast<counted_survey *>(all)->counts + counts_of<Staged>;

#pragma unroll
    for (unsigned byte = 0; byte < sizeof(Staged); byte++)
        if (counts[byte][threadIdx.x])
            atomicAdd(&totals[byte][threadIdx.x], counts[byte][threadIdx.x]);
}

// Equal keys would queue for any update of shared memory but an increment, so the levels are
// counted.
using level_counts = uint32_t[GSP_LEVELS][GSP_PARTS];

__device__ void count_level(level_counts &counts, uint64_t mixed)
{
    atomicAdd(&counts[gsp_level_of(mixed)][gsp_part_of(mixed)], 1);
}

__device__ void report_census(gsp_survey *all, const level_counts &counts)
{
    static_assert(GSP_PARTS == threads, "a thread reports a part");
    gsp_census &census = reinterpret_cast<counted_survey *>(all)->census;
    uint32_t items = 0, levels = 0;

#pragma unroll
    for (unsigned level = 0; level < GSP_LEVELS; level++) {
        items += counts[level][threadIdx.x];
        levels |= (counts[level][threadIdx.x] ? 1U : 0U) << level;
    }
    if (items) {
        atomicAdd(&census.items[threadIdx.x], items);
        atomicOr(&census.levels[threadIdx.x], levels);
    }
}

// With Staged narrower than Key, this is the attempt at low words: a warp gives up when it meets
// another high word. The second launch then does the whole job, or finds that there is no need.
// Of ranks, the sort needs only the counts.
template <class Key, class Staged, bool ranks>
__global__ void __launch_bounds__(threads) survey_kernel(const gsp_survey_job job, Staged *staged)
{
    __shared__ uint32_t counts[sizeof(Staged)][digits];
    constexpr bool narrows = sizeof(Staged) < sizeof(Key);
    const bool takes_census = sizeof(Staged) == 8 && job.takes_census;
    level_counts &levels = *dynamic_shared<level_counts>();
    const auto *keys = static_cast<const Key *>(job.keys);
    const auto sign = static_cast<Key>(gpusparse_sign_bit_(job.key_type));

    const auto code_of = [&](Key key) -> Key {
        return ranks ? gsp_rank_of(job.ranks, key) : key ^ sign;
    };

    wait_for_earlier_kernels();
    if (!narrows && job.low_words && gsp_shares_high_word(job.survey))
        return;
    const Key first = code_of(keys[0]);
    Key lowest = first, highest = first, differing = 0;
    bool unsorted = false;

    // Where keys from all over the batch already tell, every block gives up at once.
    const uint64_t sampled = narrows ? code_of(keys[lane() * job.count / warp_size]) ^ first : 0;

    if (any_lane(sampled > UINT32_MAX)) {
        if (blockIdx.x == 0)
            report(job.survey, {first, ~static_cast<uint64_t>(first), first, sampled, false});
        return;
    }
    for (auto &of_byte : counts)
        of_byte[threadIdx.x] = 0;
    if (takes_census)
        for (auto &of_level : levels)
            of_level[threadIdx.x] = 0;
    __syncthreads();
    for (uint64_t start = blockIdx.x * most_tile + warp() * most_rows * warp_size;
         start < job.count; start += gridDim.x * most_tile) {
        // Places past the end repeat the last key.
        const auto last = static_cast<uint32_t>(job.count - 1 - start);
        Key codes[most_rows], above = first;

#pragma unroll
        for (unsigned row = 0; row < most_rows; row++)
            codes[row] = code_of((keys + start)[min(row * warp_size + lane(), last)]);
        if (lane() == warp_size - 1 && start)
            above = code_of(keys[start - 1]);
#pragma unroll
        for (unsigned row = 0; row < most_rows; row++) {
            const Key code = codes[row];
            const Key previous = ranks ? code
                                       : shuffle(lane() == warp_size - 1 ? above : code,
                                                 (lane() + warp_size - 1) % warp_size);

            lowest = code < lowest ? code : lowest;
            highest = code > highest ? code : highest;
            differing |= code ^ first;
            unsorted |= code < previous;
            above = code;
            if (row * warp_size + lane() > last)
                continue;
            count_bytes(counts, static_cast<Staged>(code));
            if (takes_census)
                count_level(levels, gsp_mix(code ^ first));
            if (staged)
                (staged + start)[row * warp_size + lane()] = static_cast<Staged>(code);
        }
        if (narrows && any_lane(differing > UINT32_MAX))
            break;
    }
    if (ranks)
        __syncthreads();
    else
        report(job.survey, {first, ~static_cast<uint64_t>(lowest), highest, differing, unsorted});
    report_counts<Staged>(job.survey, counts);
    if (takes_census)
        report_census(job.survey, levels);
}

template <class Key, class Staged, bool ranks = false>
cudaError_t launch_survey(const gsp_survey_job &job, void *staged, cudaStream_t stream)
{
    const kernel_shape shape = {blocks_for(job.count, most_tile, most_blocks<Staged>), threads,
                                sizeof(Staged) == 8 && job.takes_census ? sizeof(level_counts) : 0};

    return launch_chained(survey_kernel<Key, Staged, ranks>, shape, stream, job,
                          static_cast<Staged *>(staged));
}

} // namespace

gpuvec_status survey(gpuvec_context *ctx, const gsp_survey_job *job)
{
    return cuda_call(ctx, [&](cudaStream_t stream) {
        cudaError_t error = zero(job->survey, sizeof(counted_survey), stream);

        if (error == cudaSuccess && job->low_words)
            error = launch_survey<uint64_t, uint32_t>(*job, job->low_words, stream);
        if (error != cudaSuccess)
            return error;
        if (job->ranks.data)
            return launch_survey<uint32_t, uint32_t, true>(*job, job->codes, stream);
        return gpusparse_is_wide_(job->key_type)
                   ? launch_survey<uint64_t, uint64_t>(*job, job->codes, stream)
                   : launch_survey<uint32_t, uint32_t>(*job, job->codes, stream);
    });
}

} // namespace gsp
