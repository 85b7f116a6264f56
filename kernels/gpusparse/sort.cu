// SPDX-License-Identifier: MIT
// CUB's radix sort, in its only two instantiations.
#include "entries.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace gsp
{
namespace
{

// With no work area, CUB only says how large one must be.
template <class Key>
cudaError_t sort_pairs(gsp_sort_job &job, void *work, cudaStream_t stream)
{
    cub::DoubleBuffer<Key> keys(static_cast<Key *>(job.keys[0]), static_cast<Key *>(job.keys[1]));
    cub::DoubleBuffer<uint32_t> payloads(job.payloads[0], job.payloads[1]);
    const cudaError_t error = cub::DeviceRadixSort::SortPairs(
        work, job.work_bytes, keys, payloads, static_cast<uint32_t>(job.count),
        static_cast<int>(job.low_bit), static_cast<int>(job.high_bit), stream);

    job.result = keys.selector;
    return error;
}

gpuvec_status run(gpuvec_context *ctx, gsp_sort_job &job, void *work)
{
    return cuda_call(ctx, [&](cudaStream_t stream) {
        return job.key_size == 4 ? sort_pairs<uint32_t>(job, work, stream)
                                 : sort_pairs<uint64_t>(job, work, stream);
    });
}

} // namespace

gpuvec_status measure_sort(gpuvec_context *ctx, gsp_sort_job *job)
{
    return run(ctx, *job, nullptr);
}

gpuvec_status sort(gpuvec_context *ctx, gsp_sort_job *job)
{
    return run(ctx, *job, job->work);
}

} // namespace gsp
