// SPDX-License-Identifier: MIT
// Sorts distinct keys in four short launches, where a radix sort of so few would wait for ten. A
// sorted sample cuts them into buckets, and each key counts the lower ones in its bucket.
#include "common/rank.cuh"
#include "tiles.cuh"

namespace gsp
{
namespace
{

constexpr uint32_t bucket_bits = 12, most_buckets = 1 << bucket_bits;

static_assert(uint64_t{GSP_MOST_DISTINCT} << bucket_bits <= uint64_t{1} << 32, "a ticket fits");

// A bucket holds the keys from its splitter on, and the first those below it too.
struct bucket_work {
    uint64_t splitters[most_buckets];
    uint32_t counts[most_buckets], starts[most_buckets + 1];
};

struct bucket_sort {
    gsp_sort_job job;
    bucket_work *work;
    uint32_t *tickets; // by item: its arrival in its bucket, and the bucket
    uint16_t *homes;   // by place: the bucket
    uint32_t buckets;  // a power of two
};

__device__ uint64_t key_at(const bucket_sort &sort, const gsp_pairs &pairs, uint32_t i)
{
    return gsp_get(pairs.keys, sort.job.key_size == 4 ? 4 : 8, i);
}

__global__ void __launch_bounds__(rank_warps *warp_size)
    split_kernel(const __grid_constant__ bucket_sort sort)
{
    const uint32_t apart = static_cast<uint32_t>(sort.job.count) / sort.buckets;
    const auto sampled_in = [&](unsigned row) {
        const unsigned i = row * warp_size + lane();

        return i < sort.buckets ? key_at(sort, sort.job.from, i * apart) : UINT64_MAX;
    };

    wait_for_earlier_kernels();
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < sort.job.zeroed_words;
         i += gridDim.x * blockDim.x)
        sort.job.zeroed[i] = 0;

    const uint64_t own = sampled_in(blockIdx.x);
    const unsigned rank = rank_in_row<uint64_t>(gridDim.x, sampled_in);

    if (warp() == 0 && rank < sort.buckets) {
        sort.work->splitters[rank] = own;
        sort.work->counts[rank] = 0;
    }
}

__global__ void __launch_bounds__(threads) count_kernel(const __grid_constant__ bucket_sort sort)
{
    // The search's first steps need not wait for memory.
    __shared__ uint64_t coarse[threads];
    const uint32_t item = blockIdx.x * threads + threadIdx.x,
                   apart = max(sort.buckets / threads, 1U);
    uint32_t bucket = 0;

    wait_for_earlier_kernels();

    const uint64_t key = item < sort.job.count ? key_at(sort, sort.job.from, item) : 0;

    if (threadIdx.x < sort.buckets)
        coarse[threadIdx.x] = sort.work->splitters[threadIdx.x * apart];
    __syncthreads();
    if (item >= sort.job.count)
        return;
    for (uint32_t step = sort.buckets / apart / 2; step; step /= 2)
        bucket += coarse[bucket + step] <= key ? step : 0;
    bucket *= apart;
    for (uint32_t step = apart / 2; step; step /= 2)
        bucket += sort.work->splitters[bucket + step] <= key ? step : 0;
    sort.tickets[item] = atomicAdd(&sort.work->counts[bucket], 1) << bucket_bits | bucket;
}

// Each block adds the counts up for itself. It is a barrier.
__device__ void find_starts(const bucket_sort &sort, uint32_t (&starts)[most_buckets])
{
    __shared__ unsigned warp_counts[warps];
    constexpr uint32_t rows = most_buckets / threads;
    uint32_t counts[rows], before = 0;

#pragma unroll
    for (uint32_t row = 0; row < rows; row++)
        counts[row] = place_in_tile(rows, row) < sort.buckets
                          ? sort.work->counts[place_in_tile(rows, row)]
                          : 0;
#pragma unroll
    for (uint32_t &count : counts) {
        const uint32_t sum = sum_through_lane(count);

        count = before + sum - count;
        before += shuffle(sum, warp_size - 1);
    }
    before = count_across_block(warp_counts, before).before_warp;
#pragma unroll
    for (uint32_t row = 0; row < rows; row++)
        starts[place_in_tile(rows, row)] = before + counts[row];
    __syncthreads();
}

__global__ void __launch_bounds__(threads) deal_kernel(const __grid_constant__ bucket_sort sort)
{
    __shared__ uint32_t starts[most_buckets];
    const auto count = static_cast<uint32_t>(sort.job.count);

    wait_for_earlier_kernels();
    find_starts(sort, starts);
    for (uint32_t item = blockIdx.x * threads + threadIdx.x; item <= count;
         item += gridDim.x * threads) {
        if (item <= sort.buckets)
            sort.work->starts[item] = item < sort.buckets ? starts[item] : count;
        if (item == count)
            break;

        const uint32_t bucket = sort.tickets[item] % most_buckets;
        const uint32_t place = starts[bucket] + (sort.tickets[item] >> bucket_bits);

        gsp_put(sort.job.rooms[0].keys, sort.job.key_size, place,
                key_at(sort, sort.job.from, item));
        gsp_put(sort.job.rooms[0].payloads, 4, place, gsp_payload_at(sort.job.from, 4, item));
        sort.homes[place] = static_cast<uint16_t>(bucket);
    }
}

// A block stages the buckets that its places are in, a tile at a time.
__global__ void __launch_bounds__(threads) settle_kernel(const __grid_constant__ bucket_sort sort)
{
    __shared__ uint64_t tile[most_tile];
    const gsp_pairs &dealt = sort.job.rooms[0];
    const uint32_t start = blockIdx.x * threads, *starts = sort.work->starts;
    const uint32_t last = min(start + threads, static_cast<uint32_t>(sort.job.count)) - 1;
    const uint32_t place = min(start + threadIdx.x, last);

    wait_for_earlier_kernels();

    const uint64_t key = key_at(sort, dealt, place), payload = gsp_get(dealt.payloads, 4, place);
    const uint32_t first = starts[sort.homes[place]], stop = starts[sort.homes[place] + 1];
    const uint32_t end = starts[sort.homes[last] + 1];
    uint32_t rank = first;

    for (uint32_t staged = starts[sort.homes[start]]; staged < end; staged += most_tile) {
#pragma unroll
        for (uint32_t i = threadIdx.x; i < most_tile; i += threads)
            if (staged + i < end)
                tile[i] = key_at(sort, dealt, staged + i);
        __syncthreads();
#pragma unroll 8
        for (uint32_t other = max(first, staged); other < min(stop, staged + most_tile); other++)
            rank += tile[other - staged] < key;
        __syncthreads();
    }
    if (start + threadIdx.x <= last) {
        gsp_put(sort.job.rooms[1].keys, sort.job.key_size, rank, key);
        gsp_put(sort.job.rooms[1].payloads, 4, rank, payload);
    }
}

// Sorting the sample costs its square, and settling the keys their square over the buckets.
uint32_t buckets_for(uint64_t keys)
{
    return 1U << gsp_min((2 * gsp_bit_length(keys) + 1) / 3, bucket_bits);
}

} // namespace

size_t distinct_bytes(uint64_t keys)
{
    return sizeof(bucket_work) + keys * (sizeof(uint32_t) + sizeof(uint16_t));
}

gpuvec_status sort_distinct(gpuvec_context *ctx, gsp_sort_job *job)
{
    constexpr unsigned most_dealers = 512;
    auto *const work = static_cast<bucket_work *>(job->work);
    auto *const tickets = reinterpret_cast<uint32_t *>(work + 1);
    const bucket_sort sort = {*job, work, tickets,
                              reinterpret_cast<uint16_t *>(tickets + job->count),
                              buckets_for(job->count)};
    const kernel_shape by_key = {blocks_for(job->count, threads), threads};

    job->sorted = job->rooms[1];
    return cuda_call(ctx, [&](cudaStream_t stream) {
        cudaError_t error = launch_chained(
            split_kernel, {blocks_for(sort.buckets, warp_size), rank_warps * warp_size}, stream,
            sort);

        if (error == cudaSuccess)
            error = launch_chained(count_kernel, by_key, stream, sort);
        if (error == cudaSuccess)
            error = launch_chained(deal_kernel,
                                   {blocks_for(job->count, threads, most_dealers), threads}, stream,
                                   sort);
        return error == cudaSuccess ? launch_chained(settle_kernel, by_key, stream, sort) : error;
    });
}

} // namespace gsp
