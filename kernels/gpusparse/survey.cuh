// SPDX-License-Identifier: MIT
// What a survey on the GPU leaves for the radix sort.
#pragma once

#include "tiles.cuh"

namespace gsp
{

constexpr unsigned digits = 256;

// Where the counts of such keys start. A survey may try low words, and then take whole codes.
template <class Key>
constexpr unsigned counts_of = sizeof(Key) == 4 ? 0 : 4;

struct alignas(128) counted_survey {
    gsp_census census;
    alignas(128) uint32_t counts[4 + 8][digits]; // by byte, how many codes have each value there
};

} // namespace gsp
