// SPDX-License-Identifier: MIT
// Instantiates CUB's work on runs of equal keys.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "cub-pairs.cuh"

namespace bench
{

template <class Key, class T, class Reducer>
void cub_fold_runs(cub_room &room, pairs<Key, T> in, pairs<Key, T> out, int n, Reducer reducer)
{
    require(cub::DeviceReduce::ReduceByKey(room.scratch.get(), room.bytes, in.keys, out.keys,
                                           in.values, out.values, cub_room::count(), reducer, n,
                                           room.stream));
}

template <class Key>
void cub_find_runs(cub_room &room, const Key *sorted, pairs<Key, uint32_t> out, int n)
{
    require(cub::DeviceSelect::UniqueByKey(room.scratch.get(), room.bytes, sorted,
                                           thrust::counting_iterator<uint32_t>(0), out.keys,
                                           out.values, cub_room::count(), n, room.stream));
}

#define INSTANTIATE(Key, T)                                                                        \
    template void cub_fold_runs(cub_room &, pairs<Key, T>, pairs<Key, T>, int, add_values);        \
    template void cub_fold_runs(cub_room &, pairs<Key, T>, pairs<Key, T>, int, larger_magnitude)
INSTANTIATE(uint32_t, float);
INSTANTIATE(uint32_t, double);
INSTANTIATE(uint64_t, float);
INSTANTIATE(uint64_t, double);
template void cub_find_runs(cub_room &, const uint32_t *, pairs<uint32_t, uint32_t>, int);
template void cub_find_runs(cub_room &, const uint64_t *, pairs<uint64_t, uint32_t>, int);

} // namespace bench
