// SPDX-License-Identifier: MIT
// Condenses a batch, with the grouping of steps/totals.h. A block is a group.
#include "common/shared-limit.cuh"
#include "keepers.cuh"

namespace gsp
{
namespace
{

template <class Keeper>
__global__ void __launch_bounds__(Keeper::most_threads, 1024 / Keeper::most_threads)
    condense_kernel(const __grid_constant__ gsp_condense_job job, const slice elements)
{
    const group_work work(job, elements);
    const gsp_code_table table = gsp_table_of_part(job.table, work.group.part);
    uint64_t *const results =
        job.by_group + uint64_t{work.group.index} * work.room * job.width + elements.first;

    for (uint32_t i = threadIdx.x; i < gsp_group_totals(work.room, work.width); i += blockDim.x)
        work.totals[i] = job.identity;
    work.table.clear();
    wait_for_earlier_kernels();
    if (work.group.index == 0 && threadIdx.x == 0)
        gsp_list_first_code(&table);
    __syncthreads();
    if (work.group.count && !Keeper::run(work)) {
        if (threadIdx.x == 0)
            gsp_atomic_max(table.others, work.room);
        return;
    }

    const uint32_t *own_numbers = work.table.translate(table);

    for (uint32_t i = threadIdx.x; i < work.room * work.width; i += blockDim.x) {
        const uint32_t number = i / work.width, element = i % work.width;

        results[number * job.width + element] =
            own_numbers[number] == work.room ? job.identity
                                             : Keeper::result(work, own_numbers[number], element);
    }
}

template <fold_kind kind>
auto kernel_for(uint32_t room, uint32_t width)
{
    constexpr uint32_t large = GSP_MOST_GROUP_WIDTH, small = large / 2;
    const bool is_small = gsp_team_for(width) == small;

    switch (gsp_keeper_for(room, width)) {
    case GSP_STRAND_WARPS:
        return condense_kernel<strand_warps<kind>>;
    case GSP_STRAND_TEAMS:
        return is_small ? condense_kernel<strand_teams<kind, small>>
                        : condense_kernel<strand_teams<kind, large>>;
    default:
        return is_small ? condense_kernel<element_warps<kind, small>>
                        : condense_kernel<element_warps<kind, large>>;
    }
}

// At least two blocks should fit, with what the driver adds to each.
int percent_for_gathering(uint32_t block_bytes, int most_bytes)
{
    const uint64_t for_two = gsp_divide_up(2 * (block_bytes + 1024) * 100, most_bytes + 1024);

    return static_cast<int>(gsp_min(gsp_max(for_two, GSP_GATHERING_PERCENT), 100));
}

template <fold_kind kind>
cudaError_t launch_slices(const gsp_condense_job &job, cudaStream_t stream)
{
    constexpr uint32_t element_bytes = sizeof(typename folder<kind>::Bits);
    const uint32_t room = job.table.room;
    const dim3 grid(job.grouping.first_shares[job.grouping.parts], job.grouping.rounds);
    int most_bytes = 0;
    cudaError_t error = find_most_shared_bytes(most_bytes);
    const bool fits = gsp_group_bytes(room, job.width, element_bytes) <=
                      gsp_max(gsp_min(most_bytes, job.most_group_bytes), GSP_GROUP_BYTES);

    for (slice elements = {0, fits ? job.width : gsp_slice_of(job.width)};
         error == cudaSuccess && elements.width;
         elements = {elements.width, job.width - elements.first - elements.width}) {
        const auto kernel = kernel_for<kind>(room, elements.width);
        const uint32_t bytes = gsp_group_bytes(room, elements.width, element_bytes);

        // The same for every job, since other threads may be about to launch the kernel.
        error = allow_shared_bytes(address_of(kernel), most_bytes);
        if (error == cudaSuccess && job.width > 1)
            error = prefer_shared_percent(
                address_of(kernel), job.order ? percent_for_gathering(bytes, most_bytes) : -1);
        if (error == cudaSuccess)
            error = launch_chained(kernel,
                                   {grid, gsp_group_warps(room, elements.width) * warp_size, bytes},
                                   stream, job, elements);
    }
    return error;
}

template <fold_kind kind>
gpuvec_status launch_as(gpuvec_context *ctx, const gsp_condense_job &job)
{
    return cuda_call(ctx, [&](cudaStream_t stream) { return launch_slices<kind>(job, stream); });
}

} // namespace

gpuvec_status condense(gpuvec_context *ctx, const gsp_condense_job *job)
{
    const bool is_extreme = job->reducer == GSP_MIN || job->reducer == GSP_MAX;

    if (job->values && job->size < 4)
        return launch_as<fold_kind::any>(ctx, *job);
    if (job->reducer == GSP_SUM && job->values && job->type == GPUVEC_F32)
        return launch_as<fold_kind::sum_f32>(ctx, *job);
    if (job->reducer == GSP_SUM && job->values && job->type == GPUVEC_F64)
        return launch_as<fold_kind::sum_f64>(ctx, *job);
    if (job->reducer == GSP_SUM && !gvec_type_is_float(job->type))
        return launch_as<fold_kind::sum_integers>(ctx, *job);
    if (!is_extreme)
        return launch_as<fold_kind::any>(ctx, *job);
    return gvec_type_is_float(job->type) ? launch_as<fold_kind::float_extreme>(ctx, *job)
                                         : launch_as<fold_kind::integer_extreme>(ctx, *job);
}

} // namespace gsp
