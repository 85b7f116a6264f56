// SPDX-License-Identifier: MIT
// Instantiates cub::DeviceMerge, or with a CUB before 2.8 Thrust's merge.
#include <cub/version.cuh>
#if CUB_VERSION >= 200800
#include <cub/device/device_merge.cuh>
#else
#include <thrust/execution_policy.h>
#include <thrust/merge.h>
#endif

#include "cub-pairs.cuh"

namespace bench
{

template <class Key, class Word>
void cub_merge(cub_room &room, pairs<Key, Word> a, int a_count, pairs<Key, Word> b, int b_count,
               pairs<Key, Word> out)
{
#if CUB_VERSION >= 200800
    require(cub::DeviceMerge::MergePairs(room.scratch.get(), room.bytes, a.keys, a.values, a_count,
                                         b.keys, b.values, b_count, out.keys, out.values,
                                         cuda::std::less<Key>{}, room.stream));
#else
    thrust::merge_by_key(thrust::cuda::par_nosync.on(room.stream), a.keys, a.keys + a_count, b.keys,
                         b.keys + b_count, a.values, b.values, out.keys, out.values);
#endif
}

#define INSTANTIATE(Key, Word)                                                                     \
    template void cub_merge(cub_room &, pairs<Key, Word>, int, pairs<Key, Word>, int,              \
                            pairs<Key, Word>)
INSTANTIATE(uint32_t, uint32_t);
INSTANTIATE(uint32_t, uint64_t);
INSTANTIATE(uint64_t, uint32_t);
INSTANTIATE(uint64_t, uint64_t);

} // namespace bench
