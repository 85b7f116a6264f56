/* SPDX-License-Identifier: MIT */
/*
 * Conversions between f32 and the bits of an f16 or a bf16. They round to nearest even, and give
 * the NaN that NVIDIA's instructions do. Valid as C11, CUDA and for NVRTC.
 */
#ifndef GVEC_PROGRAM_HALF_H
#define GVEC_PROGRAM_HALF_H

#ifndef __CUDACC_RTC__
#include "scalar.h"
#ifdef __CUDA_ARCH__
#include <gpuvec-cuda/vendor.cuh>
#endif
#endif

enum {
    GVEC_HALF_NAN = 0x7fff,
    GVEC_F16_INFINITY = 0x7c00,
    GVEC_F16_LEAST_NORMAL = 0x400,
    GVEC_F16_DROPPED_BITS = 13,
    GVEC_F16_REBIAS = (127 - 15) << 23
};

/* Shifts right, and rounds to nearest even. */
GVEC_INLINE uint32_t gvec_drop_bits(uint32_t bits, uint32_t count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

GVEC_INLINE uint32_t gvec_pack_f16(float a)
{
#ifdef __CUDA_ARCH__
    if constexpr (gpuvec::detail::vendor::converts_f16)
        return gpuvec::detail::vendor::f16_of(a);
#endif
    const uint32_t bits = (uint32_t)gvec_word_f32(a), size = bits & 0x7fffffff;
    /* The last place of 0.5 is that of a subnormal f16, so the sum does the rounding. */
    const uint32_t small = (uint32_t)(gvec_word_f32(fabsf(a) + 0.5F) - gvec_word_f32(0.5F));
    const uint32_t normal = gvec_min_u32(
        gvec_drop_bits(size - GVEC_F16_REBIAS, GVEC_F16_DROPPED_BITS), GVEC_F16_INFINITY);
    const uint32_t rounded = fabsf(a) < 0x1p-14F ? small : normal;

    return a != a ? (uint32_t)GVEC_HALF_NAN : (bits >> 16 & 0x8000) | rounded;
}

GVEC_INLINE float gvec_unpack_f16(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    if constexpr (gpuvec::detail::vendor::converts_f16)
        return gpuvec::detail::vendor::value_of_f16(bits);
#endif
    const uint32_t size = bits & 0x7fff;
    const uint32_t small = (uint32_t)gvec_word_f32((float)(int32_t)size * 0x1p-24F);
    const uint32_t normal =
        (size << GVEC_F16_DROPPED_BITS) + (size < GVEC_F16_INFINITY ? 1 : 2) * GVEC_F16_REBIAS;
    const uint32_t wide = (bits & 0x8000) << 16 | (size < GVEC_F16_LEAST_NORMAL ? small : normal);

    return gvec_as_f32(size > GVEC_F16_INFINITY ? 0x7fffffff : wide);
}

GVEC_INLINE uint32_t gvec_pack_bf16(float a)
{
#ifdef __CUDA_ARCH__
    if constexpr (gpuvec::detail::vendor::converts_bf16)
        return gpuvec::detail::vendor::bf16_of(a);
#endif
    return a != a ? (uint32_t)GVEC_HALF_NAN : gvec_drop_bits((uint32_t)gvec_word_f32(a), 16);
}

GVEC_INLINE float gvec_unpack_bf16(uint32_t bits)
{
    return gvec_as_f32(bits << 16);
}

/* Towards zero, with the last bit set if anything was lost. Rounding that again, to fewer bits,
 * gives what one rounding would. */
GVEC_INLINE float gvec_round_to_odd(double a)
{
    const float nearest = (float)a;
    const uint32_t bits = (uint32_t)gvec_word_f32(nearest) - (fabs((double)nearest) > fabs(a));

    return gvec_as_f32(bits | ((double)nearest != a));
}

#endif
