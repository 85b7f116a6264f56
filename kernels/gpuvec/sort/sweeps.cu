// SPDX-License-Identifier: MIT
// The radix sort of a sort pass. One launch counts every byte's digits, and notes the bytes in
// which the codes differ. The host cannot know those, so it launches a sweep for each byte, and the
// sweeps work out for themselves whether to run, and between which arrays.
#include "common/hand-over.cuh"
#include "common/shared-limit.cuh"
#include "job.cuh"

namespace gvec
{
namespace
{

using namespace gpu::radix;

// All zero at first, as are the first sweep's states, which follow.
struct census {
    uint32_t counts[8][digits];
    uint32_t differing_bytes; // a bit for each, and at least one
};

template <class Key>
struct sweeps_plan {
    sort_words pass;
    coding<Key> codes;
    sweeps_job job;
    census *counted;
    uint32_t *states[2];
    uint32_t state_words;
    key_arrays rooms[2]; // the sweeps use them in turn, so that the last would write the first
};

template <class Key>
__global__ void __launch_bounds__(reading_threads, resident_readers)
    count_digits(const __grid_constant__ sweeps_plan<Key> plan)
{
    __shared__ uint32_t counts[sizeof(Key)][digits];
    const Key *keys = static_cast<const Key *>(plan.job.keys);
    const auto rank_of = [&](Key key) {
        return plan.job.payloads ? key : plan.codes.rank_of(plan.codes.code_of(key));
    };

    if (gvec_pass_is_held(plan.pass.words))
        return;
    for (uint32_t i = threadIdx.x; i < sizeof(Key) * digits; i += reading_threads)
        counts[i / digits][i % digits] = 0;
    __syncthreads();
    for_each_element(keys, plan.job.count, [&](Key key) {
        key = rank_of(key);
#pragma unroll
        for (uint32_t byte = 0; byte < sizeof(Key); byte++)
            atomicAdd(&counts[byte][(key >> 8 * byte) % digits], 1);
    });
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < sizeof(Key) * digits; i += reading_threads)
        if (counts[i / digits][i % digits])
            atomicAdd(&plan.counted->counts[i / digits][i % digits],
                      counts[i / digits][i % digits]);
    if (!gpu::is_last_block(&gvec_pass_control(plan.pass.words)->finished_blocks) || gpu::warp())
        return;

    const uint32_t byte = gpu::lane() % sizeof(Key);
    const uint32_t like_first =
        gpu::load_relaxed(&plan.counted->counts[byte][(rank_of(keys[0]) >> 8 * byte) % digits]);
    const uint32_t differing = gpu::lanes_where(gpu::lane() == byte && like_first < plan.job.count);

    if (threadIdx.x == 0)
        plan.counted->differing_bytes = differing ? differing : 1;
}

// With positions for payloads, both zeros can have one code. Otherwise a zero must keep its sign.
template <class Key, bool Carries>
struct coded_keys {
    const sweeps_plan<Key> &plan;
    bool encodes, finishes;

    __device__ Key encoded(Key element) const
    {
        const Key code = plan.codes.code_of(element);

        return Carries ? plan.codes.rank_of(code) : code;
    }
    __device__ Key ranked(Key code) const
    {
        return Carries ? code : plan.codes.rank_of(code);
    }
    __device__ void finish(uint32_t place, Key code, uint32_t position) const
    {
        if (!Carries)
            static_cast<Key *>(plan.job.output)[place] = plan.codes.element_of(code);
        else if (plan.job.index_size == 4)
            static_cast<uint32_t *>(plan.job.output)[place] = position;
        else
            static_cast<uint64_t *>(plan.job.output)[place] = position;
    }
};

template <class Tiling>
__global__ void __launch_bounds__(Tiling::team, Tiling::blocks)
    sweep_byte(const __grid_constant__ sweeps_plan<typename Tiling::Key> plan, const uint32_t byte)
{
    using Coding = coded_keys<typename Tiling::Key, Tiling::carries>;

    if (gvec_pass_is_held(plan.pass.words) || !(plan.counted->differing_bytes >> byte & 1))
        return;

    const uint32_t differing = plan.counted->differing_bytes;
    const uint32_t earlier = __popc(differing & ((1U << byte) - 1)),
                   later = __popc(differing >> byte) - 1;
    const key_arrays input = {const_cast<void *>(plan.job.keys),
                              const_cast<uint32_t *>(plan.job.payloads)};
    const sweep pass = {earlier ? plan.rooms[(later + 1) % 2] : input,
                        plan.rooms[later % 2],
                        plan.counted->counts[byte],
                        plan.states[earlier % 2],
                        reinterpret_cast<uint64_t *>(plan.states[(earlier + 1) % 2]),
                        later ? plan.state_words : 0,
                        plan.job.count,
                        8 * byte};
    const Coding coding = {plan, !earlier && !plan.job.payloads, !later};

    sweeper<Tiling, Coding>(pass, coding, *gpu::dynamic_shared<tile_memory<Tiling>>()).run();
}

template <class Tiling>
cudaError_t launch_sweeps(const gvec_gpu &gpu, sweeps_plan<typename Tiling::Key> plan,
                          cudaStream_t stream)
{
    using Key = typename Tiling::Key;
    constexpr size_t shared = sizeof(tile_memory<Tiling>);
    const size_t bytes = state_bytes<Tiling>(plan.job.count);
    const char *first_states = reinterpret_cast<const char *>(plan.states[0]);
    cudaError_t error = cudaMemsetAsync(
        plan.counted, 0, first_states + bytes - reinterpret_cast<const char *>(plan.counted),
        stream);

    plan.state_words = static_cast<uint32_t>(bytes / sizeof(uint64_t));
    if (error == cudaSuccess && Tiling::length > short_tiles<Key, Tiling::carries>::length)
        error = allow_shared_bytes(gpu::address_of(sweep_byte<Tiling>), shared);
    if (error == cudaSuccess)
        error = gpu::launch(count_digits<Key>,
                            {blocks_to_read(gpu, plan.job.count), reading_threads}, stream, plan);
    for (uint32_t byte = 0; error == cudaSuccess && byte < sizeof(Key); byte++)
        error = gpu::launch(sweep_byte<Tiling>,
                            {tiles_for<Tiling>(plan.job.count), Tiling::team, shared}, stream, plan,
                            byte);
    return error;
}

} // namespace

template <class Key>
cudaError_t sort_by_sweeps(const gvec_gpu &gpu, const sort_words &pass, const sweeps_job &job,
                           carver &memory, const cudaStream_t *stream)
{
    sweeps_plan<Key> plan = {pass, coding<Key>(pass), job, memory.take<census>(1), {}, 0, {}};
    const auto launch = [&](auto tiling) {
        return launch_sweeps<decltype(tiling)>(gpu, plan, *stream);
    };

    for (uint32_t *&states : plan.states)
        states = memory.take<uint32_t>(most_state_bytes(job.count) / sizeof(uint32_t));
    plan.rooms[0].keys = job.index_size ? memory.take<Key>(job.count) : job.output;
    plan.rooms[1].keys = memory.take<Key>(job.count);
    if (job.index_size) {
        plan.rooms[0].payloads = static_cast<uint32_t *>(job.output);
        plan.rooms[1].payloads = memory.take<uint32_t>(job.count);
    }
    if (!stream)
        return cudaSuccess;
    return job.index_size ? with_tiling<Key, true>(job.count, gpu.shared_bytes, launch)
                          : with_tiling<Key, false>(job.count, gpu.shared_bytes, launch);
}

template cudaError_t sort_by_sweeps<uint32_t>(const gvec_gpu &, const sort_words &,
                                              const sweeps_job &, carver &, const cudaStream_t *);
template cudaError_t sort_by_sweeps<uint64_t>(const gvec_gpu &, const sort_words &,
                                              const sweeps_job &, carver &, const cudaStream_t *);

} // namespace gvec
