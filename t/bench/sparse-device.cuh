// SPDX-License-Identifier: MIT
// Arrays of keys and values on the GPU, as the sparse benchmark's contenders share them.
#pragma once

#include <cuda_runtime.h>

#include "bench.h"

template <class T>
class device_array
{
  public:
    explicit device_array(size_t count)
    {
        BENCH_CUDA(cudaMalloc(&data, (count ? count : 1) * sizeof(T)));
    }
    ~device_array()
    {
        cudaFree(data);
    }
    device_array(const device_array &) = delete;
    device_array &operator=(const device_array &) = delete;

    T *data = nullptr;
};

// Keys, with a row of width values for each.
struct pairs {
    int64_t *keys;
    float *values;
    size_t count;
    size_t width;

    pairs slice(size_t first, size_t length) const
    {
        return {keys + first, values + first * width, length, width};
    }
};

class pair_storage : public pairs
{
  public:
    pair_storage(size_t capacity, size_t row_width)
        : key_memory(capacity), value_memory(capacity * row_width)
    {
        static_cast<pairs &>(*this) = {key_memory.data, value_memory.data, capacity, row_width};
    }

  private:
    device_array<int64_t> key_memory;
    device_array<float> value_memory;
};

inline void drain()
{
    BENCH_CUDA(cudaDeviceSynchronize());
}
