// SPDX-License-Identifier: MIT
// Sorts a small batch in one launch.
#include "common/rank.cuh"
#include "tiles.cuh"

namespace gsp
{
namespace
{

template <class Key>
__global__ void __launch_bounds__(rank_warps *warp_size)
    rank_kernel(const __grid_constant__ gsp_sort_job job)
{
    wait_for_earlier_kernels();

    const auto code_in = [&](unsigned row) {
        const unsigned item = row * warp_size + lane();

        return item < job.count ? static_cast<const Key *>(job.from.keys)[item] : ~Key{0};
    };
    const unsigned item = blockIdx.x * warp_size + lane();
    const Key own = code_in(blockIdx.x);
    const bool stores = warp() == 0 && item < job.count;
    const uint64_t payload = stores ? gsp_payload_at(job.from, gsp_payload_size(&job), item) : 0;

    if (blockIdx.x == 0)
        for (unsigned i = threadIdx.x; i < job.zeroed_words; i += blockDim.x)
            job.zeroed[i] = 0;

    const unsigned rank = rank_in_row<Key>(gridDim.x, code_in);

    if (stores) {
        static_cast<Key *>(job.sorted.keys)[rank] = own;
        gsp_put(job.sorted.payloads, gsp_payload_size(&job), rank, payload);
    }
}

} // namespace

gpuvec_status sort_small(gpuvec_context *ctx, gsp_sort_job *job)
{
    job->sorted = job->rooms[0];
    return cuda_call(ctx, [&](cudaStream_t stream) {
        const auto kernel = job->key_size == 4 ? rank_kernel<uint32_t> : rank_kernel<uint64_t>;

        return launch_chained(kernel, {blocks_for(job->count, warp_size), rank_warps * warp_size},
                              stream, *job);
    });
}

} // namespace gsp
