/* SPDX-License-Identifier: MIT */
/* Loads, stores and atomics by run-time size. All of steps/ is valid as C11 and as CUDA, and is
 * always inlined, so that a caller who fixes a job's fields gets code for that case alone. */
#ifndef GSP_ELEMENTS_H
#define GSP_ELEMENTS_H

#include "gpuvec/program/types.h"

#include <gpusparse-view.h>

#ifdef __CUDA_ARCH__
#define GSP_UNROLL _Pragma("unroll")
#define GSP_KEEP_LOOP _Pragma("unroll 1")
#else
#define GSP_UNROLL
#define GSP_KEEP_LOOP
#endif

GVEC_INLINE uint64_t gsp_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

GVEC_INLINE uint64_t gsp_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

GVEC_INLINE uint64_t gsp_divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

GVEC_INLINE uint32_t gsp_bit_length(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return 64 - (uint32_t)__clzll((long long)bits);
#else
    return bits ? 64 - (uint32_t)__builtin_clzll(bits) : 0;
#endif
}

GVEC_INLINE uint64_t gsp_low_mask(uint32_t bits)
{
    return bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* The row of element i. A 64-bit division is slow on a GPU, and seldom needed. */
GVEC_INLINE uint64_t gsp_row_of(uint64_t i, uint64_t width)
{
    if (width == 1)
        return i;
    return (i | width) >> 32 ? i / width : (uint32_t)i / (uint32_t)width;
}

GVEC_INLINE uint64_t gsp_get(const void *array, uint32_t size, uint64_t i)
{
    switch (size) {
    case 1:
        return ((const uint8_t *)array)[i];
    case 2:
        return ((const uint16_t *)array)[i];
    case 4:
        return ((const uint32_t *)array)[i];
    default:
        return ((const uint64_t *)array)[i];
    }
}

GVEC_INLINE void gsp_put(void *array, uint32_t size, uint64_t i, uint64_t bits)
{
    switch (size) {
    case 1:
        ((uint8_t *)array)[i] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)array)[i] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array)[i] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array)[i] = bits;
    }
}

/* What a column's elements read as where nothing is stored. */
typedef struct gsp_background {
    uint64_t bits;
    const void *row; /* NULL, or in place of bits, an element for each of the column's */
} gsp_background;

GVEC_INLINE uint64_t gsp_background_at(gsp_background background, uint32_t size, uint64_t element)
{
    return background.row ? gsp_get(background.row, size, element) : background.bits;
}

/* Spelt out, so that the compiler sees that a key has one of two sizes. */
GVEC_INLINE uint32_t gsp_key_size(uint32_t key_type)
{
    return gpusparse_is_wide_(key_type) ? 8 : 4;
}

GVEC_INLINE void gsp_put_key(void *keys, uint32_t key_type, uint64_t slot, uint64_t code)
{
    gsp_put(keys, gsp_key_size(key_type), slot, code ^ gpusparse_sign_bit_(key_type));
}

/* Returns the value before. */
GVEC_INLINE uint64_t gsp_atomic_add(uint64_t *word, uint64_t amount)
{
#ifdef __CUDA_ARCH__
    return atomicAdd((unsigned long long *)word, amount);
#else
    return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
#endif
}

GVEC_INLINE void gsp_atomic_max(uint64_t *word, uint64_t value)
{
#ifdef __CUDA_ARCH__
    atomicMax((unsigned long long *)word, value);
#else
    uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);

    while (seen < value && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
#endif
}

/* Returns the value before. */
GVEC_INLINE uint64_t gsp_atomic_replace_zero(uint64_t *word, uint64_t value)
{
#ifdef __CUDA_ARCH__
    return atomicCAS((unsigned long long *)word, 0ULL, (unsigned long long)value);
#else
    uint64_t seen = 0;

    __atomic_compare_exchange_n(word, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return seen;
#endif
}

/* A word that others may be writing. On a GPU it may come from a cache, and so be an earlier value.
 */
GVEC_INLINE uint64_t gsp_glimpse(const uint64_t *word)
{
#ifdef __CUDA_ARCH__
    return *word;
#else
    return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

/* Returns whether it was set before. */
GVEC_INLINE bool gsp_atomic_set(uint32_t *bits, uint64_t i)
{
#ifdef __CUDA_ARCH__
    return atomicOr(&bits[i / 32], 1U << i % 32) >> i % 32 & 1;
#else
    return __atomic_fetch_or(&bits[i / 32], 1U << i % 32, __ATOMIC_RELAXED) >> i % 32 & 1;
#endif
}

GVEC_INLINE void gsp_atomic_toggle(uint32_t *bits, uint64_t i)
{
#ifdef __CUDA_ARCH__
    atomicXor(&bits[i / 32], 1U << i % 32);
#else
    __atomic_fetch_xor(&bits[i / 32], 1U << i % 32, __ATOMIC_RELAXED);
#endif
}

#endif
