// SPDX-License-Identifier: MIT
// Instantiates cub::DeviceRadixSort for unsigned keys.
#include <cub/device/device_radix_sort.cuh>

#include "cub-pairs.cuh"

namespace bench
{

template <class Key, class Word>
void cub_sort_bits(cub_room &room, pairs<Key, Word> in, pairs<Key, Word> out, int n, int bits)
{
    require(cub::DeviceRadixSort::SortPairs(room.scratch.get(), room.bytes, in.keys, out.keys,
                                            in.values, out.values, n, 0, bits, room.stream));
}

#define INSTANTIATE(Key, Word)                                                                     \
    template void cub_sort_bits(cub_room &, pairs<Key, Word>, pairs<Key, Word>, int, int)
INSTANTIATE(uint32_t, uint32_t);
INSTANTIATE(uint32_t, uint64_t);
INSTANTIATE(uint64_t, uint32_t);
INSTANTIATE(uint64_t, uint64_t);

} // namespace bench
