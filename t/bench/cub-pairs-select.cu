// SPDX-License-Identifier: MIT
// Instantiates cub::DeviceSelect::Flagged.
#include <cub/device/device_select.cuh>
#include <thrust/iterator/zip_iterator.h>

#include "cub-pairs.cuh"

namespace bench
{

template <class Word>
void cub_select(cub_room &room, const Word *in, const bool *keep, Word *out, int n)
{
    require(cub::DeviceSelect::Flagged(room.scratch.get(), room.bytes, in, keep, out,
                                       cub_room::count(), n, room.stream));
}

template <class Key, class Word>
void cub_select_pairs(cub_room &room, pairs<Key, Word> in, const bool *keep, pairs<Key, Word> out,
                      int n)
{
    const auto zip = [](pairs<Key, Word> both) {
        return thrust::make_zip_iterator(thrust::make_tuple(both.keys, both.values));
    };

    require(cub::DeviceSelect::Flagged(room.scratch.get(), room.bytes, zip(in), keep, zip(out),
                                       cub_room::count(), n, room.stream));
}

#define INSTANTIATE(Key, Word)                                                                     \
    template void cub_select_pairs(cub_room &, pairs<Key, Word>, const bool *, pairs<Key, Word>,   \
                                   int)
INSTANTIATE(uint32_t, uint32_t);
INSTANTIATE(uint32_t, uint64_t);
INSTANTIATE(uint64_t, uint32_t);
INSTANTIATE(uint64_t, uint64_t);
template void cub_select(cub_room &, const uint32_t *, const bool *, uint32_t *, int);
template void cub_select(cub_room &, const uint64_t *, const bool *, uint64_t *, int);

} // namespace bench
