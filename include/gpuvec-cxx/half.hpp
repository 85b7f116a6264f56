// SPDX-License-Identifier: MIT
// The 16-bit floats, as the host holds them. Its arithmetic on them is in float.
#ifndef GPUVEC_CXX_HALF_HPP
#define GPUVEC_CXX_HALF_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gpuvec
{

template <int FractionBits>
struct half_float {
    // cppcheck-suppress uninitMemberVar ; it is trivial, as a float is
    half_float() = default;
    // Rounds to nearest even.
    half_float(double value) : bits(std::isnan(value) ? magnitude : bits_of(std::fabs(value)))
    {
        if (value <= 0 && std::signbit(value))
            bits |= sign;
    }
    operator float() const
    {
        const int size = bits & magnitude, field = std::max(size >> FractionBits, 1);
        const auto steps = static_cast<float>(size - ((field - 1) << FractionBits));
        const float value = size < infinity    ? std::ldexp(steps, field - bias - FractionBits)
                            : size == infinity ? INFINITY
                                               : NAN;

        return bits & sign ? -value : value;
    }

    uint16_t bits;

  private:
    static constexpr uint16_t sign = 0x8000, magnitude = 0x7fff;
    static constexpr uint16_t infinity = magnitude >> FractionBits << FractionBits;
    static constexpr int bias = magnitude >> (FractionBits + 1);

    static uint16_t bits_of(double size)
    {
        const int exponent = size > 0 ? std::max(std::ilogb(size), 1 - bias) : 1 - bias;

        if (exponent > bias)
            return infinity;

        // The leading bit, and any carry, add to the exponent's field.
        const auto steps = static_cast<int>(std::rint(std::ldexp(size, FractionBits - exponent)));

        return static_cast<uint16_t>(((exponent + bias - 1) << FractionBits) + steps);
    }
};

using f16 = half_float<10>;
using bf16 = half_float<7>;

} // namespace gpuvec

#endif
