// SPDX-License-Identifier: MIT
// Picks the way to run a sort pass.
#include "launch-sort.cuh"

#include <algorithm>

#include "gpuvec/call.cuh"
#include "job.cuh"

namespace gvec
{
namespace
{

template <class Key>
cudaError_t sort_keys(const gvec_gpu &gpu, const sort_words &pass, carver &memory,
                      const cudaStream_t *stream)
{
    const uint32_t length = pass[GVEC_SORT_LENGTH];

    if (length <= most_ranked || pass[GVEC_SORT_COUNT] < length)
        return sort_slice<Key>(gpu, pass, memory, stream);
    return sort_by_sweeps<Key>(
        gpu, pass,
        {reinterpret_cast<const void *>(pass.words[GVEC_SORT_INPUT]), nullptr, length,
         reinterpret_cast<void *>(pass.words[GVEC_SORT_OUTPUT]), pass[GVEC_SORT_INDEX_SIZE]},
        memory, stream);
}

cudaError_t sort(const gvec_gpu &gpu, const gvec_pass &given, carver &memory,
                 const cudaStream_t *stream)
{
    sort_words pass;

    std::copy_n(given.words, GVEC_SORT_WORDS, pass.words);
    return gvec_kind_is_wide(static_cast<gvec_kind>(pass[GVEC_SORT_KIND]))
               ? sort_keys<uint64_t>(gpu, pass, memory, stream)
               : sort_keys<uint32_t>(gpu, pass, memory, stream);
}

} // namespace

size_t sort_workspace(const gpuvec_context *ctx, const gvec_pass *pass)
{
    carver memory(0);

    sort(ctx->gpu, *pass, memory, nullptr);
    return memory.used;
}

gpuvec_status launch_sort(gpuvec_context *ctx, const gvec_pass *pass, void *)
{
    return cuda_call(ctx, [=](cudaStream_t stream) {
        carver memory(pass->words[GVEC_PASS_WORKSPACE]);

        return sort(ctx->gpu, *pass, memory, &stream);
    });
}

} // namespace gvec
