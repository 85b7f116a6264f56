/* SPDX-License-Identifier: MIT */
/*
 * The normal quantile of (bits + 1/2) / 2^n, for n random bits. Its values must not change.
 *
 * It is x * g(depth), where x = 2p - 1 and depth = -log2(1 - x^2), after Giles, "Approximating the
 * erfinv function" (2011). g is one polynomial in the depth for all but 1 value in 500, and another
 * in its square root for the tails. The logarithm is a polynomial too, so that every step is exact
 * or rounds once, and every executor gives the same bits.
 */
#ifndef GVEC_PROGRAM_NORMAL_H
#define GVEC_PROGRAM_NORMAL_H

#include "scalar.h"

/* Unrolled loops keep their constants out of memory, and let the CPU's loops be vectorised. */
#if defined(__CUDA_ARCH__)
#define GVEC_UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define GVEC_UNROLLED
#else
#define GVEC_UNROLLED _Pragma("GCC unroll 64")
#endif

/* From scripts/fit-normal.py. */
#define GVEC_LOG2_TERMS_f32                                                                        \
    0.123109683F, -0.205861881F, 0.216078222F, -0.239169881F, 0.287903249F, -0.360693276F,         \
        0.480910748F, -0.721347451F, 1.44269502F
#define GVEC_CENTRE_TERMS_f32                                                                      \
    -3.71638553e-10F, 4.73781292e-10F, 5.15765386e-08F, -4.06292799e-07F, -2.21962614e-06F,        \
        6.79770383e-05F, -0.00048027435F, -0.00346931F, 0.239282161F, 2.21791983F
#define GVEC_TAIL_TERMS_f32                                                                        \
    -4.29899774e-06F, 1.51519989e-05F, 7.7210334e-06F, -0.00013293307F, 0.000372911862F,           \
        -0.000720488373F, 0.00128348533F, -0.00249013491F, 0.00446765032F, 1.18453693F,            \
        4.47536182F
#define GVEC_LOG2_TERMS_f64                                                                        \
    -0.03978830998489399, 0.09016475151592583, -0.09800927012017206, 0.08659578792123082,          \
        -0.08720993777639832, 0.09546192048829359, -0.10328697805881594, 0.11106067045372368,      \
        -0.12021472418415513, 0.13114904191374532, -0.14426968875102825, 0.16029961947723084,      \
        -0.18033688006515605, 0.20609928837418917, -0.24044917343568548, 0.28853900820746786,      \
        -0.36067376022272557, 0.4808983469628807, -0.7213475204444806, 1.4426950408889634
#define GVEC_CENTRE_TERMS_f64                                                                      \
    -1.5351641173475754e-23, -6.037071027819576e-23, 3.49085593151113e-21, -5.323371301617344e-21, \
        -3.733153991050212e-19, 2.946982855456971e-18, 1.562126761119088e-17,                      \
        -4.209098722698947e-16, 1.858697616387893e-15, 2.838119969656097e-14,                      \
        -4.3427151984049647e-13, 6.65301550012397e-13, 4.059689572700536e-11,                      \
        -4.195705632868497e-10, -7.443706510236662e-10, 5.232683374167859e-08,                     \
        -3.909484947591409e-07, -2.2240962015541574e-06, 6.789359971532948e-05,                    \
        -0.00048026524020768047, -0.0034691469974189692, 0.23928215611149856, 2.217919810404922
#define GVEC_TAIL_TERMS_f64                                                                        \
    -3.3619340590898805e-20, 5.678728746238829e-19, -3.061609138149452e-18,                        \
        -8.889268685731519e-19, 7.192398559289128e-17, -2.465169926150551e-16,                     \
        2.3794764888033535e-17, 1.1649535014342961e-15, -1.8682748693844544e-15,                   \
        2.1407749650679238e-14, -1.7943878905994384e-13, 5.302853136881656e-13,                    \
        5.539263758274445e-13, -1.0640028859267978e-11, 4.340190817959647e-11,                     \
        -7.356386876949735e-11, -1.6157316889310777e-10, 1.5584454784086638e-09,                   \
        -5.469866997685209e-09, 9.695845381693355e-09, 6.113865056699668e-09,                      \
        -1.1101753416687687e-07, 4.581234944646355e-07, -1.2879496008907302e-06,                   \
        2.904503647819934e-06, -5.98295378278423e-06, 1.3960551116561014e-05,                      \
        -4.4007268813919584e-05, 0.0001651391402358255, -0.0005607873914457764,                    \
        0.000864546605941177, 1.1889951213431367, 5.662697700562169

#define GVEC_DEFINE_POLYNOMIAL(name, k, f, ...)                                                    \
    GVEC_INLINE gvec_##k gvec_##name##_##k(gvec_##k x)                                             \
    {                                                                                              \
        const gvec_##k terms[] = {__VA_ARGS__};                                                    \
        gvec_##k sum = terms[0];                                                                   \
        GVEC_UNROLLED                                                                              \
        for (uint32_t i = 1; i < sizeof terms / sizeof terms[0]; i++)                              \
            sum = fma##f(sum, x, terms[i]);                                                        \
        return sum;                                                                                \
    }

/*
 * unit is 2^-n. The upper half of the range mirrors the lower, so that both tails keep all bits.
 * gvec_normal_depth takes 1 - x^2 as a number of units.
 */
#define GVEC_DEFINE_NORMAL(k, f, u, s, fraction_bits, unit, tail_middle)                           \
    GVEC_DEFINE_POLYNOMIAL(log2_slope, k, f, GVEC_LOG2_TERMS_##k)                                  \
    GVEC_DEFINE_POLYNOMIAL(normal_centre, k, f, GVEC_CENTRE_TERMS_##k)                             \
    GVEC_DEFINE_POLYNOMIAL(normal_tail, k, f, GVEC_TAIL_TERMS_##k)                                 \
    GVEC_INLINE gvec_##k gvec_normal_depth_##k(gvec_##k units)                                     \
    {                                                                                              \
        const gvec_##k root_half = (gvec_##k)0.70710678118654752;                                  \
        const gvec_##u past =                                                                      \
            (gvec_##u)(gvec_word_##k(units) - gvec_word_##k(root_half / (unit)));                  \
        const gvec_##u fraction = past & (((gvec_##u)1 << (fraction_bits)) - 1);                   \
        const gvec_##k excess = gvec_as_##k(fraction + (gvec_##u)gvec_word_##k(root_half)) - 1;    \
        const gvec_i32 exponent = (gvec_i32)((gvec_##s)past >> (fraction_bits));                   \
        return -fma##f(excess, gvec_log2_slope_##k(excess), (gvec_##k)exponent);                   \
    }                                                                                              \
    GVEC_INLINE gvec_##k gvec_normal_##k(gvec_##u bits)                                            \
    {                                                                                              \
        const gvec_##u sign = ~(~(gvec_##u)0 >> 1);                                                \
        const gvec_##u mirror = (gvec_##u)((gvec_##s)bits >> (8 * sizeof bits - 1));               \
        const gvec_##u outside = (2 * bits ^ mirror) | 1;                                          \
        const gvec_##k x = (gvec_##k)(0 - outside) * (unit), rest = (gvec_##k)outside;             \
        const gvec_##k depth = gvec_normal_depth_##k(fma##f(rest, x, rest));                       \
        const gvec_##k slope = depth < 8 ? gvec_normal_centre_##k(depth - 4)                       \
                                         : gvec_normal_tail_##k(sqrt##f(depth) - (tail_middle));   \
        return gvec_as_##k((gvec_##u)gvec_word_##k(x * slope) ^ (~bits & sign));                   \
    }
GVEC_DEFINE_NORMAL(f32, f, u32, i32, 23, 0x1p-32F, 4)
GVEC_DEFINE_NORMAL(f64, , u64, i64, 52, 0x1p-64, 5)

#endif
