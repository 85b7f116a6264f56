// SPDX-License-Identifier: MIT
// Moves both parts of a complex element with one instruction.
#pragma once

#include "steps.cuh"

namespace gvec
{

template <class Bits>
struct alignas(2 * sizeof(Bits)) both_parts {
    Bits real, imaginary;
};

template <class Bits, class Access, class Cursor>
GVEC_STEP void load_pairs(Access source, const Cursor &at, Bits *real, Bits *imaginary)
{
    const auto from = places_of(source, at, sizeof(Bits));

    GVEC_EACH (i, Cursor::count) {
        both_parts<Bits> element = {0, 0};

        if (at.has(i))
            element = memory_at<const both_parts<Bits>>(from[i]);
        real[i] = element.real;
        imaginary[i] = element.imaginary;
    }
}

// The compiler would cut an assignment of both_parts in two.
GVEC_STEP void store_pair(gvec_word address, uint64_t real, uint64_t imaginary)
{
    gpu::store_at_once(
        &memory_at<uint4>(address),
        {uint32_t(real), uint32_t(real >> 32), uint32_t(imaginary), uint32_t(imaginary >> 32)});
}

GVEC_STEP void store_pair(gvec_word address, uint32_t real, uint32_t imaginary)
{
    memory_at<uint64_t>(address) = real | uint64_t(imaginary) << 32;
}

template <class Bits, class Access, class Cursor, class Real, class Imaginary>
GVEC_STEP void store_pairs(Access target, const Cursor &at, const Real &real,
                           const Imaginary &imaginary)
{
    const auto to = places_of(target, at, sizeof(Bits));

    GVEC_EACH (i, Cursor::count)
        if (at.has(i))
            store_pair(to[i], Bits(real[i]), Bits(imaginary[i]));
}

} // namespace gvec
