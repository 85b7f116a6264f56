// SPDX-License-Identifier: MIT
// Turns an element's size into a type, for code that only moves bits.
#pragma once

#include <cstddef>
#include <cstdint>

// Calls body with a zero of the unsigned type of that size.
#pragma nv_exec_check_disable
template <class Body>
__host__ __device__ __forceinline__ auto gvec_with_element_size(size_t size, Body body)
{
    if (size == 4)
        return body(uint32_t{});
    if (size == 8)
        return body(uint64_t{});
    return size == 2 ? body(uint16_t{}) : body(uint8_t{});
}
