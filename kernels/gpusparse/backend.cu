// SPDX-License-Identifier: MIT
// The CUDA back end's table, and its copies: within the device, and of a few words to the host.
#include "survey.cuh"

namespace gsp
{
namespace
{

constexpr unsigned copy_rows = 4;

__device__ uint4 flipped(uint4 unit, uint64_t flip)
{
    const auto low = static_cast<uint32_t>(flip), high = static_cast<uint32_t>(flip >> 32);

    return {unit.x ^ low, unit.y ^ high, unit.z ^ low, unit.w ^ high};
}

template <class Unit>
__device__ Unit flipped(Unit unit, uint64_t flip)
{
    return unit ^ static_cast<Unit>(flip);
}

template <class Unit>
__device__ void copy_units(const gsp_span &span)
{
    const auto *from = static_cast<const Unit *>(span.from);
    auto *to = static_cast<Unit *>(span.to);
    const uint64_t units = span.bytes / sizeof(Unit), odd = units * sizeof(Unit) + threadIdx.x;
    constexpr uint64_t tile = threads * copy_rows;

    for (uint64_t first = blockIdx.x * tile + threadIdx.x; first < units;
         first += gridDim.x * tile) {
        Unit held[copy_rows];

#pragma unroll
        for (unsigned row = 0; row < copy_rows; row++)
            if (first + row * threads < units)
                held[row] = from[first + row * threads];
#pragma unroll
        for (unsigned row = 0; row < copy_rows; row++)
            if (first + row * threads < units)
                to[first + row * threads] = flipped(held[row], span.flip);
    }
    if (blockIdx.x == 0 && odd < span.bytes)
        static_cast<uint8_t *>(span.to)[odd] =
            flipped(static_cast<const uint8_t *>(span.from)[odd], span.flip >> odd % 8 * 8);
}

__global__ void __launch_bounds__(threads) copy_kernel(const __grid_constant__ gsp_copy_job job)
{
    const gsp_span span = job.spans[blockIdx.y];
    const uintptr_t addresses =
        reinterpret_cast<uintptr_t>(span.to) | reinterpret_cast<uintptr_t>(span.from);

    wait_for_earlier_kernels();
    if (addresses % 16 == 0)
        copy_units<uint4>(span);
    else if (addresses % 8 == 0)
        copy_units<uint64_t>(span);
    else if (addresses % 4 == 0)
        copy_units<uint32_t>(span);
    else
        copy_units<uint8_t>(span);
}

__global__ void __launch_bounds__(threads) zero_kernel(uint4 *units, uint64_t count)
{
    const uint64_t i = static_cast<uint64_t>(blockIdx.x) * threads + threadIdx.x;

    wait_for_earlier_kernels();
    if (i < count)
        units[i] = {};
}

__global__ void post_kernel(gpuvec_mailbox *mailbox, uint64_t ticket, const uint64_t *words,
                            unsigned count)
{
    wait_for_earlier_kernels();
    for (unsigned i = warp_size + threadIdx.x; i < count; i += blockDim.x)
        mailbox->words[i] = words[i];
    __syncthreads();
    if (warp() == 0)
        deliver(mailbox, ticket, words, count);
}

} // namespace

gpuvec_status copy(gpuvec_context *ctx, const gsp_copy_job *job)
{
    uint64_t bytes = 0;

    for (uint32_t i = 0; i < job->count; i++)
        bytes = gsp_max(bytes, job->spans[i].bytes);
    return cuda_call(ctx, [&](cudaStream_t stream) {
        const dim3 grid(blocks_for(bytes, threads * copy_rows * sizeof(uint4)), job->count);

        return launch_chained(copy_kernel, {grid, threads}, stream, *job);
    });
}

cudaError_t zero(void *memory, size_t bytes, cudaStream_t stream)
{
    const uint64_t count = bytes / sizeof(uint4);

    return launch_chained(zero_kernel, {blocks_for(count, threads), threads}, stream,
                          static_cast<uint4 *>(memory), count);
}

gpuvec_status post(gpuvec_context *ctx, const void *words, size_t bytes, uint64_t *ticket)
{
    gpuvec_mailbox *mailbox = gpuvec_private_mailbox(ctx, ticket);

    const auto count = static_cast<unsigned>(bytes / sizeof(uint64_t));

    return cuda_call(ctx, [&](cudaStream_t stream) {
        return launch_chained(post_kernel, {1, count > warp_size ? threads : warp_size}, stream,
                              mailbox, *ticket, static_cast<const uint64_t *>(words), count);
    });
}

gpuvec_status fetch(gpuvec_context *ctx, void *host, const void *words, size_t bytes)
{
    uint64_t ticket = 0;
    const gpuvec_status status = post(ctx, words, bytes, &ticket);

    return status == GPUVEC_OK
               ? gsp_collect(ctx, gpuvec_private_mailbox_of(ctx, ticket), ticket, host, bytes)
               : status;
}

} // namespace gsp

#define STEP(name) .name = gsp::run_##name,

const gsp_backend *gsp_cuda_backend(void)
{
    static const gsp_backend backend = {
        GSP_STEPS(STEP).copy = gsp::copy,
        .fetch = gsp::fetch,
        .post = gsp::post,
        .survey_bytes = sizeof(gsp::counted_survey),
        .survey = gsp::survey,
        .condense = gsp::condense,
        .sort_bytes = gsp::sort_bytes,
        .sort = gsp::sort,
        .sort_small = gsp::sort_small,
        .distinct_bytes = gsp::distinct_bytes,
        .sort_distinct = gsp::sort_distinct,
        .partition = gsp::partition,
        .plan_words = gsp::plan_words,
        .plan = gsp::plan,
        .absorb_words = gsp::absorb_words,
        .absorb = gsp::absorb,
        .merge_words = gsp::merge_words,
        .merge = gsp::merge,
        .flush_tiny = gsp::flush_tiny,
    };

    return &backend;
}
