// SPDX-License-Identifier: MIT
// Instantiates cub::DeviceScan.
#include "cub-scan.cuh"

#include <cub/device/device_scan.cuh>

namespace bench
{

template <class T>
std::function<void()> cub_scan(const contest &on, gpuvec_scan_kind kind, const array<T> &in,
                               const array<T> &out)
{
    const T *from = in.data();
    T *to = out.data();
    const int n = static_cast<int>(in.length());

    return with_scratch(on, [=, stream = on.stream](void *scratch, size_t &bytes) {
        return kind == GPUVEC_SCAN_INCLUSIVE
                   ? cub::DeviceScan::InclusiveSum(scratch, bytes, from, to, n, stream)
                   : cub::DeviceScan::ExclusiveSum(scratch, bytes, from, to, n, stream);
    });
}

#define INSTANTIATE(T)                                                                             \
    template std::function<void()> cub_scan(const contest &, gpuvec_scan_kind, const array<T> &,   \
                                            const array<T> &)
INSTANTIATE(int32_t);
INSTANTIATE(int64_t);
INSTANTIATE(float);
INSTANTIATE(double);

} // namespace bench
