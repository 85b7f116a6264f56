/* SPDX-License-Identifier: MIT */
/* The loops for x86-64 with AVX2. */
#include <immintrin.h>

#define LOOPS gvec_loops_avx2
#define NAME "avx2"
#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_BYTES 32
#define STREAM(to, from) _mm256_stream_si256(to, _mm256_loadu_si256(from))
#define MATH_ABI "d"
#define MATH_f32 "8"
#define MATH_f64 "4"

#include "loops-body.h"
