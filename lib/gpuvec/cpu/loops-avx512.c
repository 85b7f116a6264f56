/* SPDX-License-Identifier: MIT */
/* The loops for x86-64 with AVX-512. */
#include <immintrin.h>

#define LOOPS gvec_loops_avx512
#define NAME "avx512"
#define TARGET __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,fma")))
#define VECTOR_BYTES 64
#define STREAM(to, from) _mm512_stream_si512(to, _mm512_loadu_si512(from))
#define MATH_ABI "e"
#define MATH_f32 "16"
#define MATH_f64 "8"

#include "loops-body.h"
