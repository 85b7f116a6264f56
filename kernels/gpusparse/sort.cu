// SPDX-License-Identifier: MIT
// A radix sort of pairs, with one sweep for each byte in which the keys differ, lowest first.
#include <type_traits>

#include "common/radix-sweep.cuh"
#include "common/shared-limit.cuh"
#include "survey.cuh"

namespace gsp
{
namespace
{

static_assert(digits == radix::digits, "a survey counts the digits of a sweep");

static_assert(digits == GSP_PARTS, "a partition is one sweep");

// A partition mixes the keys as it reads them.
struct mixed_keys : radix::plain_keys {
    // cppcheck-suppress duplInheritedMember ; here it is known only at run time
    bool encodes = false;
    uint64_t first_code = 0;

    __device__ uint64_t encoded(uint64_t code) const
    {
        return gsp_mix(code ^ first_code);
    }
};

template <class Tiling>
__global__ void __launch_bounds__(Tiling::team, Tiling::blocks)
    sweep_kernel(const __grid_constant__ radix::sweep pass,
                 const __grid_constant__ mixed_keys coding)
{
    using Coding =
        std::conditional_t<sizeof(typename Tiling::Key) == 8, mixed_keys, radix::plain_keys>;

    wait_for_earlier_kernels();
    radix::sweeper<Tiling, Coding>(pass, coding, *dynamic_shared<radix::tile_memory<Tiling>>())
        .run();
}

// The work area has a survey, and then two sets of states, which passes use in turn.
template <class Tiling>
cudaError_t sweep_bytes(gsp_sort_job &job, const mixed_keys &coding, cudaStream_t stream)
{
    using Key = typename Tiling::Key;
    constexpr size_t shared = sizeof(radix::tile_memory<Tiling>);
    const auto *survey = static_cast<const counted_survey *>(
        job.survey ? job.survey : static_cast<const void *>(job.work));
    char *const states = static_cast<char *>(job.work) + sizeof(counted_survey);
    const size_t bytes = radix::state_bytes<Tiling>(job.count);
    cudaError_t error = zero(states, bytes, stream);

    if (error == cudaSuccess && Tiling::length > radix::short_tiles<Key, true>::length)
        error = allow_shared_bytes(gpu::address_of(sweep_kernel<Tiling>), shared);
    job.sorted = job.from;
    for (unsigned byte = 0, room = 0; error == cudaSuccess && byte < sizeof(Key); byte++) {
        const uint64_t unsorted = job.differing >> 8 * byte;
        const bool is_last = unsorted < digits;

        if (unsorted % digits == 0)
            continue;

        const radix::sweep pass = {
            {job.sorted.keys, job.sorted.payloads},
            {job.rooms[room].keys, job.rooms[room].payloads},
            coding.encodes ? survey->census.items : survey->counts[counts_of<Key> + byte],
            reinterpret_cast<uint32_t *>(states + room * bytes),
            is_last ? job.zeroed : reinterpret_cast<uint64_t *>(states + !room * bytes),
            static_cast<uint32_t>(is_last ? job.zeroed_words : bytes / sizeof(uint64_t)),
            static_cast<uint32_t>(job.count),
            8 * byte,
        };

        error = launch_chained(sweep_kernel<Tiling>,
                               {blocks_for(job.count, Tiling::length), Tiling::team, shared},
                               stream, pass, coding);
        job.sorted = job.rooms[room];
        room ^= 1;
    }
    return error;
}

template <class Key, class Payload>
cudaError_t sort_pairs(gsp_sort_job &job, const mixed_keys &coding, cudaStream_t stream)
{
    int shared = 0;
    const cudaError_t error =
        job.count >= radix::fewest_in_long_tiles ? find_most_shared_bytes(shared) : cudaSuccess;

    if (error != cudaSuccess)
        return error;
    return radix::with_tiling<Key, true, Payload>(job.count, shared, [&](auto tiling) {
        return sweep_bytes<decltype(tiling)>(job, coding, stream);
    });
}

gpuvec_status sweep(gpuvec_context *ctx, gsp_sort_job &job, const mixed_keys &coding)
{
    const bool is_wide = job.key_size == 8;

    return cuda_call(ctx, [&](cudaStream_t stream) {
        if (job.has_wide_payloads)
            return is_wide ? sort_pairs<uint64_t, uint64_t>(job, coding, stream)
                           : sort_pairs<uint32_t, uint64_t>(job, coding, stream);
        return is_wide ? sort_pairs<uint64_t, uint32_t>(job, coding, stream)
                       : sort_pairs<uint32_t, uint32_t>(job, coding, stream);
    });
}

} // namespace

size_t sort_bytes(uint64_t items)
{
    return sizeof(counted_survey) + 2 * radix::most_state_bytes(items);
}

gpuvec_status sort(gpuvec_context *ctx, gsp_sort_job *job)
{
    const gpuvec_type type = job->key_size == 8 ? GPUVEC_U64 : GPUVEC_U32;
    const gsp_survey_job own_survey = {
        job->from.keys, static_cast<uint32_t>(type),          job->count, nullptr,
        nullptr,        static_cast<gsp_survey *>(job->work), {},         false,
    };
    const gpuvec_status status = job->survey ? GPUVEC_OK : survey(ctx, &own_survey);

    return status == GPUVEC_OK ? sweep(ctx, *job, {}) : status;
}

gpuvec_status partition(gpuvec_context *ctx, gsp_sort_job *job, uint64_t first_code)
{
    job->differing = ~gsp_low_mask(64 - GSP_PART_BITS);
    return sweep(ctx, *job, {{}, true, first_code});
}

} // namespace gsp
