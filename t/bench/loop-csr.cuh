// SPDX-License-Identifier: MIT
// Sparse matrices in CSR form, made on the device, and cuSPARSE's product with one.
#pragma once

#include <cusparse.h>

#include "contest.cuh"

namespace bench
{

// The pattern of the contest's problem. Each row's columns ascend.
struct csr_pattern {
    explicit csr_pattern(const contest &on);

    size_t rows, columns;
    array<int32_t> offsets, col;
};

// Returns the call y = A x, with its analysis done. T is float or double.
template <class T>
std::function<void()> cusparse_product(const contest &on, cusparseSpMVAlg_t algorithm,
                                       const csr_pattern &pattern, const array<T> &value,
                                       const array<T> &x, const array<T> &y);

} // namespace bench
