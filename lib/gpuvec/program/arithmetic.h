/* SPDX-License-Identifier: MIT */
/* The arithmetic behind the table of operations, with no undefined behaviour. Generated code gets
 * it only where it is used. */
#ifndef GVEC_PROGRAM_ARITHMETIC_H
#define GVEC_PROGRAM_ARITHMETIC_H

#ifndef __CUDACC_RTC__
#include "scalar.h"
#endif

#define GVEC_DEFINE_SIGNED(k, u, bits)                                                             \
    GVEC_INLINE gvec_##k gvec_negate_##k(gvec_##k a)                                               \
    {                                                                                              \
        return (gvec_##k)(0 - (gvec_##u)a);                                                        \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_abs_##k(gvec_##k a)                                                  \
    {                                                                                              \
        return a < 0 ? gvec_negate_##k(a) : a;                                                     \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_divide_##k(gvec_##k a, gvec_##k b)                                   \
    {                                                                                              \
        return b == 0 ? 0 : b == -1 ? gvec_negate_##k(a) : a / b;                                  \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_remainder_##k(gvec_##k a, gvec_##k b)                                \
    {                                                                                              \
        return b == 0 || b == -1 ? 0 : a % b;                                                      \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_shift_right_##k(gvec_##k a, gvec_##k b)                              \
    {                                                                                              \
        return a >> ((gvec_##u)b < (bits) ? b : (bits)-1);                                         \
    }
GVEC_DEFINE_SIGNED(i32, u32, 32)
GVEC_DEFINE_SIGNED(i64, u64, 64)

#define GVEC_DEFINE_UNSIGNED(k, bits)                                                              \
    GVEC_INLINE gvec_##k gvec_negate_##k(gvec_##k a)                                               \
    {                                                                                              \
        return 0 - a;                                                                              \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_abs_##k(gvec_##k a)                                                  \
    {                                                                                              \
        return a;                                                                                  \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_divide_##k(gvec_##k a, gvec_##k b)                                   \
    {                                                                                              \
        return b == 0 ? 0 : a / b;                                                                 \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_remainder_##k(gvec_##k a, gvec_##k b)                                \
    {                                                                                              \
        return b == 0 ? 0 : a % b;                                                                 \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_shift_right_##k(gvec_##k a, gvec_##k b)                              \
    {                                                                                              \
        return b < (bits) ? a >> b : 0;                                                            \
    }
GVEC_DEFINE_UNSIGNED(u32, 32)
GVEC_DEFINE_UNSIGNED(u64, 64)

#define GVEC_DEFINE_INTEGER(k, bits)                                                               \
    GVEC_INLINE gvec_##k gvec_shift_left_##k(gvec_##k a, gvec_##k b)                               \
    {                                                                                              \
        return (gvec_ring_##k)b < (bits) ? (gvec_##k)((gvec_ring_##k)a << b) : 0;                  \
    }                                                                                              \
    GVEC_INLINE gvec_i32 gvec_to_i32_##k(gvec_##k a)                                               \
    {                                                                                              \
        return (gvec_i32)a;                                                                        \
    }                                                                                              \
    GVEC_INLINE gvec_u32 gvec_to_u32_##k(gvec_##k a)                                               \
    {                                                                                              \
        return (gvec_u32)a;                                                                        \
    }                                                                                              \
    GVEC_INLINE gvec_i64 gvec_to_i64_##k(gvec_##k a)                                               \
    {                                                                                              \
        return (gvec_i64)a;                                                                        \
    }                                                                                              \
    GVEC_INLINE gvec_u64 gvec_to_u64_##k(gvec_##k a)                                               \
    {                                                                                              \
        return (gvec_u64)a;                                                                        \
    }
GVEC_DEFINE_INTEGER(i32, 32)
GVEC_DEFINE_INTEGER(u32, 32)
GVEC_DEFINE_INTEGER(i64, 64)
GVEC_DEFINE_INTEGER(u64, 64)

GVEC_INLINE int64_t gvec_signed_high_product(int64_t a, int64_t b)
{
#ifdef __CUDA_ARCH__
    return __mul64hi(a, b);
#else
    return (int64_t)(__extension__(__int128) a * b >> 64);
#endif
}

/* The first digits of the binary fraction a / b, which is below 1. */
GVEC_INLINE uint64_t gvec_fraction(uint64_t a, uint64_t b, uint32_t digits)
{
    uint64_t fraction = 0;

    for (uint32_t i = 0; i < digits; i++) {
        const uint64_t digit = a >= b - a;

        a += a - (b & (0 - digit));
        fraction += fraction + digit;
    }
    return fraction;
}

/*
 * Division of a by b as a product with m, which is b's reciprocal: Granlund and Montgomery,
 * "Division by invariant integers using multiplication" (1994), figures 4.1 and 5.2. A divisor of 0
 * is taken as 1, which leaves the remainder right.
 */
#define GVEC_DEFINE_RECIPROCALS(s, u, bits, signed_high, unsigned_high)                            \
    GVEC_INLINE gvec_##u gvec_reciprocal_##u(gvec_##u b)                                           \
    {                                                                                              \
        const gvec_##u excess = ((gvec_##u)2 << gvec_top_bit(b - 1)) - b;                          \
        return b < 2 ? 1 : (gvec_##u)gvec_fraction(excess, b, bits) + 1;                           \
    }                                                                                              \
    GVEC_INLINE gvec_##s gvec_reciprocal_##s(gvec_##s b)                                           \
    {                                                                                              \
        const gvec_##u size = (gvec_##u)gvec_abs_##s(b);                                           \
        return size < 2                                                                            \
                   ? 1                                                                             \
                   : (gvec_##s)(gvec_fraction(1ULL << gvec_top_bit(size - 1), size, bits) + 1);    \
    }                                                                                              \
    GVEC_INLINE gvec_##u gvec_quotient_##u(gvec_##u a, gvec_##u size, gvec_##u m)                  \
    {                                                                                              \
        const gvec_##u high = (gvec_##u)(unsigned_high);                                           \
        return (high + ((a - high) >> (size > 1))) >> gvec_top_bit(size - 1);                      \
    }                                                                                              \
    GVEC_INLINE gvec_##u gvec_quotient_##s(gvec_##s a, gvec_##u size, gvec_##s m)                  \
    {                                                                                              \
        const gvec_##s high = (gvec_##s)((gvec_##u)(signed_high) + (gvec_##u)a);                   \
        return (gvec_##u)(high >> gvec_top_bit(size - 1)) + ((gvec_##u)a >> ((bits)-1));           \
    }                                                                                              \
    GVEC_DEFINE_DIVISION_BY(s, u, (b > 0) - (b < 0))                                               \
    GVEC_DEFINE_DIVISION_BY(u, u, b > 0)

#define GVEC_DEFINE_DIVISION_BY(k, u, sign)                                                        \
    GVEC_INLINE gvec_##k gvec_divide_by_##k(gvec_##k a, gvec_##k b, gvec_##k m)                    \
    {                                                                                              \
        const gvec_##u size = (gvec_##u)gvec_abs_##k(b) + (b == 0);                                \
        return (gvec_##k)(gvec_quotient_##k(a, size, m) * (gvec_##u)(sign));                       \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_remainder_by_##k(gvec_##k a, gvec_##k b, gvec_##k m)                 \
    {                                                                                              \
        const gvec_##u size = (gvec_##u)gvec_abs_##k(b) + (b == 0);                                \
        return (gvec_##k)((gvec_##u)a - gvec_quotient_##k(a, size, m) * size);                     \
    }
GVEC_DEFINE_RECIPROCALS(i32, u32, 32, (gvec_i64)a *m >> 32, (gvec_u64)a *m >> 32)
GVEC_DEFINE_RECIPROCALS(i64, u64, 64, gvec_signed_high_product(a, m), gvec_high_product(a, m))

/*
 * limit is the power of two just above the integer's range, which a float holds exactly. NaN is
 * tested first, because CUDA 13.0's ptxas takes abs(a) > least to be true even for NaN.
 */
#define GVEC_DEFINE_SATURATION(k, to, least, greatest, limit)                                      \
    GVEC_INLINE gvec_##to gvec_to_##to##_##k(gvec_##k a)                                           \
    {                                                                                              \
        if (a != a)                                                                                \
            return 0;                                                                              \
        if (a >= (gvec_##k)(limit))                                                                \
            return greatest;                                                                       \
        return a > (gvec_##k)(least) ? (gvec_##to)a : (least);                                     \
    }

/* min and max propagate NaN and put -0 below +0, so that no order of operands changes them. */
#define GVEC_DEFINE_FLOAT(k, f, u)                                                                 \
    GVEC_INLINE gvec_##k gvec_negate_##k(gvec_##k a)                                               \
    {                                                                                              \
        return -a;                                                                                 \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_abs_##k(gvec_##k a)                                                  \
    {                                                                                              \
        return fabs##f(a);                                                                         \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_divide_##k(gvec_##k a, gvec_##k b)                                   \
    {                                                                                              \
        return a / b;                                                                              \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_remainder_##k(gvec_##k a, gvec_##k b)                                \
    {                                                                                              \
        return fmod##f(a, b);                                                                      \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_min_##k(gvec_##k a, gvec_##k b)                                      \
    {                                                                                              \
        const gvec_##k x = a < b ? a : b;                                                          \
        const gvec_##k y = b < a ? b : a;                                                          \
        return gvec_as_##k((gvec_##u)gvec_word_##k(x) | (gvec_##u)gvec_word_##k(y));               \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_max_##k(gvec_##k a, gvec_##k b)                                      \
    {                                                                                              \
        return -gvec_min_##k(-a, -b);                                                              \
    }                                                                                              \
    GVEC_INLINE gvec_i32 gvec_sign_bit_##k(gvec_##k a)                                             \
    {                                                                                              \
        return (gvec_i32)((gvec_##u)gvec_word_##k(a) >> (sizeof a * 8 - 1));                       \
    }                                                                                              \
    GVEC_DEFINE_SATURATION(k, i32, -2147483647 - 1, 2147483647, 2147483648.0)                      \
    GVEC_DEFINE_SATURATION(k, u32, 0, 4294967295U, 4294967296.0)                                   \
    GVEC_DEFINE_SATURATION(k, i64, -9223372036854775807LL - 1, 9223372036854775807LL,              \
                           9223372036854775808.0)                                                  \
    GVEC_DEFINE_SATURATION(k, u64, 0, 18446744073709551615ULL, 18446744073709551616.0)
GVEC_DEFINE_FLOAT(f32, f, u32)
GVEC_DEFINE_FLOAT(f64, , u64)

GVEC_INLINE bool gvec_is_infinite(double a)
{
    return fabs(a) == gvec_as_f64(GVEC_INFINITY_BITS);
}

/* An integer that orders as the number does, with NaN first and both zeros alike. */
#define GVEC_DEFINE_ORDER_KEY(k, f, s, least)                                                      \
    GVEC_INLINE gvec_##s gvec_order_key_##k(gvec_##k a)                                            \
    {                                                                                              \
        const gvec_##s size = gvec_as_##s(gvec_word_##k(fabs##f(a)));                              \
        return a != a ? (least) : a < 0 ? -size : size;                                            \
    }
GVEC_DEFINE_ORDER_KEY(f32, f, i32, -2147483647 - 1)
GVEC_DEFINE_ORDER_KEY(f64, , i64, -9223372036854775807LL - 1)

#endif
