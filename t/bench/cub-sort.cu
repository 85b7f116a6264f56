// SPDX-License-Identifier: MIT
// Instantiates cub::DeviceRadixSort.
#include "cub-sort.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace bench
{

template <class T>
std::function<void()> cub_sort(const contest &on, const array<T> &keys, const array<T> &sorted)
{
    return with_scratch(on, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data(), sorted.data(),
                                              static_cast<int>(keys.length()), 0, 8 * sizeof(T),
                                              on.stream);
    });
}

template <class T>
std::function<void()> cub_sort_pairs(const contest &on, const array<T> &keys,
                                     const array<T> &sorted, const array<int32_t> &values,
                                     const array<int32_t> &moved)
{
    return with_scratch(on, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(
            scratch, bytes, keys.data(), sorted.data(), values.data(), moved.data(),
            static_cast<int>(keys.length()), 0, 8 * sizeof(T), on.stream);
    });
}

#define INSTANTIATE(T)                                                                             \
    template std::function<void()> cub_sort(const contest &, const array<T> &, const array<T> &);  \
    template std::function<void()> cub_sort_pairs(const contest &, const array<T> &,               \
                                                  const array<T> &, const array<int32_t> &,        \
                                                  const array<int32_t> &)
INSTANTIATE(int32_t);
INSTANTIATE(float);
INSTANTIATE(double);

} // namespace bench
