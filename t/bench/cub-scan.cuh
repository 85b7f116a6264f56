// SPDX-License-Identifier: MIT
// CUB's running sums, compiled once for i32, i64, f32 and f64.
#pragma once

#include "contest.cuh"

namespace bench
{

// Returns the call, with its scratch. in and out may be the same.
template <class T>
std::function<void()> cub_scan(const contest &on, gpuvec_scan_kind kind, const array<T> &in,
                               const array<T> &out);

} // namespace bench
