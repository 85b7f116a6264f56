/* SPDX-License-Identifier: MIT */
/*
 * Words and the numbers that they hold, valid as C11, as CUDA and for NVRTC.
 *
 * Work is done in six kinds of number. A word holds any of them, a 32-bit one in its low half, and
 * nothing depends on the other half.
 */
#ifndef GVEC_PROGRAM_SCALAR_H
#define GVEC_PROGRAM_SCALAR_H

#ifndef __CUDACC_RTC__
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#endif

#if defined(__CUDACC_RTC__)
#define GVEC_INLINE static __device__ __forceinline__
#elif defined(__CUDACC__)
#define GVEC_INLINE static __host__ __device__ __forceinline__
#else
#define GVEC_INLINE static inline __attribute__((always_inline, unused))
#endif

typedef uint64_t gvec_word;
typedef int32_t gvec_i32;
typedef uint32_t gvec_u32;
typedef int64_t gvec_i64;
typedef uint64_t gvec_u64;
typedef float gvec_f32;
typedef double gvec_f64;

typedef enum gvec_kind {
    GVEC_KIND_i32,
    GVEC_KIND_u32,
    GVEC_KIND_f32,
    GVEC_KIND_i64,
    GVEC_KIND_u64,
    GVEC_KIND_f64,
    GVEC_KINDS
} gvec_kind;

#define GVEC_SIGN_BIT 0x8000000000000000ULL
#define GVEC_INFINITY_BITS 0x7ff0000000000000ULL

GVEC_INLINE bool gvec_kind_is_wide(gvec_kind kind)
{
    return kind >= GVEC_KIND_i64;
}

/* gvec_as_K reads a word, and gvec_word_K makes one. gvec_ring_K is where sums wrap. */
#define GVEC_DEFINE_WORDS(k, bits_type, ring_type)                                                 \
    typedef ring_type gvec_ring_##k;                                                               \
    GVEC_INLINE gvec_##k gvec_as_##k(gvec_word word)                                               \
    {                                                                                              \
        const bits_type bits = (bits_type)word;                                                    \
        gvec_##k value;                                                                            \
        memcpy(&value, &bits, sizeof value);                                                       \
        return value;                                                                              \
    }                                                                                              \
    GVEC_INLINE gvec_word gvec_word_##k(gvec_##k value)                                            \
    {                                                                                              \
        bits_type bits;                                                                            \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return bits;                                                                               \
    }
GVEC_DEFINE_WORDS(i32, uint32_t, uint32_t)
GVEC_DEFINE_WORDS(u32, uint32_t, uint32_t)
GVEC_DEFINE_WORDS(f32, uint32_t, float)
GVEC_DEFINE_WORDS(i64, uint64_t, uint64_t)
GVEC_DEFINE_WORDS(u64, uint64_t, uint64_t)
GVEC_DEFINE_WORDS(f64, uint64_t, double)

#define GVEC_DEFINE_EXTREMES(k)                                                                    \
    GVEC_INLINE gvec_##k gvec_min_##k(gvec_##k a, gvec_##k b)                                      \
    {                                                                                              \
        return a < b ? a : b;                                                                      \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_max_##k(gvec_##k a, gvec_##k b)                                      \
    {                                                                                              \
        return a > b ? a : b;                                                                      \
    }
GVEC_DEFINE_EXTREMES(i32)
GVEC_DEFINE_EXTREMES(u32)
GVEC_DEFINE_EXTREMES(i64)
GVEC_DEFINE_EXTREMES(u64)

GVEC_INLINE uint64_t gvec_high_product(uint64_t a, uint64_t b)
{
#ifdef __CUDA_ARCH__
    return __umul64hi(a, b);
#else
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#endif
}

/* The place of the highest bit that is set, or 0. */
GVEC_INLINE uint32_t gvec_top_bit(uint64_t a)
{
#ifdef __CUDA_ARCH__
    return 63 - __clzll((int64_t)(a | 1));
#else
    return 63 - (uint32_t)__builtin_clzll(a | 1);
#endif
}

GVEC_INLINE uint32_t gvec_popcount(uint64_t a)
{
#ifdef __CUDA_ARCH__
    return __popcll(a);
#else
    return (uint32_t)__builtin_popcountll(a);
#endif
}

#endif
