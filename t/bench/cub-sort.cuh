// SPDX-License-Identifier: MIT
// CUB's radix sorts, compiled once for keys of i32, f32 and f64.
#pragma once

#include "contest.cuh"

namespace bench
{

// Each returns the call, with its scratch. It leaves its inputs as they are, and all must outlive
// it.
template <class T>
std::function<void()> cub_sort(const contest &on, const array<T> &keys, const array<T> &sorted);
template <class T>
std::function<void()> cub_sort_pairs(const contest &on, const array<T> &keys,
                                     const array<T> &sorted, const array<int32_t> &values,
                                     const array<int32_t> &moved);

} // namespace bench
